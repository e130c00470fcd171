package xlsx

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/mixden/mixden/table"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// build returns a workbook with a cover page, and the rows at B3 of the sheet Data.
func build(t testing.TB, rows [][]any, edit func(*excelize.File) error) []byte {
	t.Helper()
	f := excelize.NewFile()
	must(t, f.SetCellValue("Sheet1", "A1", "About this file"))
	_, err := f.NewSheet("Data")
	must(t, err)
	for i, row := range rows {
		must(t, f.SetSheetRow("Data", fmt.Sprint("B", i+3), &row))
	}
	if edit != nil {
		must(t, edit(f))
	}
	buffer, err := f.WriteToBuffer()
	must(t, err)
	return buffer.Bytes()
}

// rewrite edits the XML of the sheet Data.
func rewrite(t testing.TB, file []byte, edit func(string) string) []byte {
	t.Helper()
	archive, err := zip.NewReader(bytes.NewReader(file), int64(len(file)))
	must(t, err)
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, part := range archive.File {
		if !strings.HasSuffix(part.Name, "sheet2.xml") {
			must(t, w.Copy(part))
			continue
		}
		r, err := part.Open()
		must(t, err)
		text, err := io.ReadAll(r)
		must(t, err)
		dst, err := w.Create(part.Name)
		must(t, err)
		_, err = io.WriteString(dst, edit(string(text)))
		must(t, err)
	}
	must(t, w.Close())
	return out.Bytes()
}

// read spells a workbook's table, or its error.
func read(file []byte, opts table.Options) string {
	t, err := opts.Read(bytes.NewReader(file))
	if err != nil {
		return err.Error()
	}
	var text strings.Builder
	for _, c := range t.Columns() {
		if c.Err() != nil {
			return c.Err().Error()
		}
		fmt.Fprint(&text, c.Name(), " ", c.Kind())
		for row := range c.Len() {
			fmt.Fprint(&text, "|", c.Text(row))
		}
		text.WriteString("\n")
	}
	return text.String()
}

func format(code, cell string) func(*excelize.File) error {
	return func(f *excelize.File) error {
		style, err := f.NewStyle(&excelize.Style{CustomNumFmt: &code})
		if err != nil {
			return err
		}
		return f.SetCellStyle("Data", cell, cell, style)
	}
}

var pairs = [][]any{{"x", "y"}, {1, 2}, {3, 4}}

func TestRead(t *testing.T) {
	day := time.Date(2024, 3, 4, 10, 30, 0, 0, time.UTC)
	file := build(t, [][]any{
		{"Title"},
		{"when", "x", "zip", "ok", "german"},
		{day, 1.234, "02134", true, "1,5"},
		{},
		{day.AddDate(0, 0, 1), 0.75, 10001, false},
	}, format("0%", "C5"))
	file = rewrite(t, file, func(s string) string { return strings.Replace(s, "0.75", "0.33333333333333331", 1) })
	const want = `when time|2024-03-04T10:30:00Z|2024-03-05T10:30:00Z
x number|1.234|0.3333333333333333
zip category|02134|10001
ok category|true|false
german number|1.5|
`
	for _, sheet := range []string{"", "data", "2"} {
		if got := read(file, table.Options{Sheet: sheet}); got != want {
			t.Errorf("sheet %q: got\n%swant\n%s", sheet, got, want)
		}
	}
}

func TestNumberFormats(t *testing.T) {
	for code, want := range map[string]string{
		`dd/mm/yyyy`:         "time|2024-01-03T12:00:00Z",
		`[$-409]mmm\-yy;@`:   "time|2024-01-03T12:00:00Z",
		`0.0 "days"`:         "number|45294.5",
		`[Red]0.00\ \h`:      "number|45294.5",
		`[h]:mm`:             "number|45294.5",
		`#,##0.00 [$USD]`:    "number|45294.5",
		`0.00E+00;(General)`: "number|45294.5",
	} {
		got := read(build(t, [][]any{{"x"}, {45294.5}}, format(code, "B4")), table.Options{Sheet: "Data"})
		if got != "x "+want+"\n" {
			t.Errorf("%s: got %s, want %s", code, got, want)
		}
	}
}

func TestErrors(t *testing.T) {
	good := build(t, pairs, nil)
	for want, file := range map[string][]byte{
		`input:5: column "y": "oops" is not a number`: build(t, [][]any{{"x", "y"}, {1, 2}, {3, "oops"}, {5, 6}}, nil),
		"is damaged (zip": good[:len(good)/2],
		"is damaged (XML": rewrite(t, good, func(s string) string { return s[:strings.LastIndex(s, "<row")] }),
		"out of order":    rewrite(t, good, func(s string) string { return strings.Replace(s, `<row r="5"`, `<row r="2"`, 1) }),
		"cell C5 has a formula but no saved value": rewrite(t, good, func(s string) string { return strings.Replace(s, "<v>4</v>", "<f>B5+1</f><v/>", 1) }),
		"unpacks to over":                          rewrite(t, good, func(s string) string { return s + strings.Repeat(" ", 33<<20) }),
	} {
		if got := read(file, table.Options{}); !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	if got := read(good, table.Options{Sheet: "Date"}); !strings.Contains(got, `--sheet one of ["Sheet1" "Data"]`) {
		t.Errorf("got %s for a mistyped sheet", got)
	}
}

// FuzzSheet varies a sheet's XML, since changes to the archive fail its checksum.
func FuzzSheet(f *testing.F) {
	file := build(f, pairs, nil)
	rewrite(f, file, func(sheet string) string {
		f.Add(sheet)
		return sheet
	})
	f.Fuzz(func(t *testing.T, sheet string) {
		read(rewrite(t, file, func(string) string { return sheet }), table.Options{})
	})
}
