package xlsx

import (
	"archive/zip"
	"bytes"
	"errors"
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
	return rewritePart(t, file, "sheet2.xml", edit)
}

func replacing(from, to string) func(string) string {
	return func(s string) string { return strings.Replace(s, from, to, 1) }
}

func rewritePart(t testing.TB, file []byte, name string, edit func(string) string) []byte {
	t.Helper()
	archive, err := zip.NewReader(bytes.NewReader(file), int64(len(file)))
	must(t, err)
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, part := range archive.File {
		if !strings.HasSuffix(part.Name, name) {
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
	file = rewrite(t, file, replacing("0.75", "0.33333333333333331"))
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
		"out of order":    rewrite(t, good, replacing(`<row r="5"`, `<row r="2"`)),
		`5: column "y": the cell holds a formula`: rewrite(t, good, replacing("<v>4</v>", "<f>B5+1</f><v/>")),
		"unpacks to over": rewrite(t, good, func(s string) string {
			return s + strings.Repeat(" ", 33<<20)
		}),
	} {
		if got := read(file, table.Options{}); !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	if got := read(good, table.Options{Sheet: "Date"}); !strings.Contains(got, `--sheet one of ["Sheet1" "Data"]`) {
		t.Errorf("got %s for a mistyped sheet", got)
	}
}

func TestCellsAsTheyAreStored(t *testing.T) {
	const uncalculated = `input:5: column "y": the cell holds a formula that was never calculated`
	good := build(t, pairs, nil)
	stale := rewritePart(t, good, "workbook.xml", replacing("<calcPr", `<calcPr fullCalcOnLoad="1"`))
	for _, c := range []struct {
		file       []byte
		cell, want string
	}{
		{good, `><f>B5+1</f><v>4</v>`, "y number|2|4\n"},
		{good, ` t="str"><f>""</f><v></v>`, "y number|2|\n"},
		{good, ` t="str"><f>B5+1</f>`, uncalculated},
		{stale, `><f>B5+1</f><v>0</v>`, uncalculated},
		{stale, `><v>0</v>`, "y number|2|0\n"},
		{good, ` t="e"><f>1/0</f><v>#DIV/0!</v>`, "y number|2|\n"},
		{good, ` t="inlineStr"><is><r><t>1</t></r><r><t>_x0032_</t></r><rPh><t>x</t></rPh></is>`, "y number|2|12\n"},
		{good, ` t="s"><v>99</v>`, "no shared string"},
	} {
		got := read(rewrite(t, c.file, replacing(`"C5"><v>4</v>`, `"C5"`+c.cell)), table.Options{})
		if !strings.Contains(got, c.want) {
			t.Errorf("%s: got %s, want %s", c.cell, got, c.want)
		}
	}
}

func TestAnUncalculatedTotalIsLeftOutLikeAnother(t *testing.T) {
	file := build(t, append(pairs[:3:3], []any{5, 6}, []any{"Total"}), func(f *excelize.File) error {
		return f.SetCellFormula("Data", "C7", "SUM(C4:C6)")
	})
	if got := read(file, table.Options{}); got != "x number|1|3|5\ny number|2|4|6\n" {
		t.Errorf("got %s", got)
	}
}

func TestAWorkbookMayRedefineABuiltInFormat(t *testing.T) {
	for code, want := range map[string]string{"0.0": "number|45294.5", "yyyy-mm-dd": "time|2024-01-03T12:00:00Z"} {
		for _, id := range []string{"41", "50"} {
			file := build(t, [][]any{{"x"}, {45294.5}}, format(code, "B4"))
			file = rewritePart(t, file, "styles.xml", strings.NewReplacer(`"164"`, `"`+id+`"`).Replace)
			if got := read(file, table.Options{Sheet: "Data"}); got != "x "+want+"\n" {
				t.Errorf("%s as format %s: got %s", code, id, got)
			}
		}
	}
}

func TestTimesOfDayRunPastMidnight(t *testing.T) {
	file := build(t, [][]any{{"t"}, {23.0 / 24}, {1}}, func(f *excelize.File) error {
		return errors.Join(format("h:mm", "B4")(f), format("h:mm", "B5")(f))
	})
	if got := read(file, table.Options{Sheet: "Data"}); got != "t time|1970-01-01T23:00:00Z|1970-01-02T00:00:00Z\n" {
		t.Errorf("got %s", got)
	}
}

func TestALongNameAndAHiddenRow(t *testing.T) {
	name := strings.Repeat("long ", 8) + "name"
	file := build(t, pairs, func(f *excelize.File) error { return f.SetRowVisible("Data", 4, false) })
	got, err := table.Read(bytes.NewReader(rewritePart(t, file, "workbook.xml", replacing("Data", name))))
	must(t, err)
	source := got.Source()
	if got.Len() != 2 || source.Sheet != name || !strings.Contains(fmt.Sprint(source.Notes), "hides or filters out 1 of") {
		t.Errorf("got %d rows from %+v", got.Len(), source)
	}
}

// FuzzPart varies the XML of one part, since changes to the archive fail its checksum.
func FuzzPart(f *testing.F) {
	parts := []string{"sheet2.xml", "workbook.xml", "workbook.xml.rels", "styles.xml", "sharedStrings.xml"}
	file := build(f, pairs, format("yyyy-mm-dd", "B4"))
	for i, part := range parts {
		rewritePart(f, file, part, func(text string) string {
			f.Add(text, uint8(i))
			return text
		})
	}
	f.Fuzz(func(t *testing.T, text string, part uint8) {
		read(rewritePart(t, file, parts[int(part)%len(parts)], func(string) string { return text }), table.Options{})
	})
}
