package table

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"
)

// show spells a table as name#1|2 for numbers, name$a|b for categories and
// name@day|day for times. It fails for any faulty column.
func show(t *Table) (string, error) {
	var columns []string
	for _, c := range t.Columns() {
		if _, err := c.As(c.Spec()); err != nil {
			return "", err
		}
		columns = append(columns, c.Name()+[]string{Number: "#", Category: "$", Time: "@"}[c.Kind()]+showCells(c))
	}
	return strings.Join(columns, " "), nil
}

func showCells(c *Column) string {
	cells := make([]string, c.Len())
	for row := range cells {
		cells[row] = strings.TrimSuffix(c.Text(row), "T00:00:00Z")
	}
	return strings.Join(cells, "|")
}

func mustRead(t *testing.T, text string, opts Options) *Table {
	t.Helper()
	opts.Name = "f"
	table, err := opts.Read(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return table
}

// A readCase wants a table as show spells it, or after "!" a part of an error.
type readCase struct {
	name, text, want string
	opts             Options
}

func check(t *testing.T, got string, err error, want string) {
	t.Helper()
	if part, ok := strings.CutPrefix(want, "!"); ok {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got %q and the error: %v\nwant an error with: %s", got, err, part)
		}
	} else if err != nil || got != want {
		t.Errorf("got  %q and the error: %v\nwant %q", got, err, want)
	}
}

func runCases(t *testing.T, cases []readCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			c.opts.Name = "f"
			got := ""
			table, err := c.opts.Read(iotest.HalfReader(strings.NewReader(c.text)))
			if err == nil {
				got, err = show(table)
			}
			check(t, got, err, c.want)
		})
	}
}

func gzipped(text string) string {
	var packed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return packed.String()
}

const (
	tidy     = "x,city,y\n1.5,New York,10\n-2,Oslo,2000\n"
	tidyWant = "x#1.5|-2 city$New York|Oslo y#10|2000"
)

// sameTable holds the ways to save one table.
var sameTable = map[string]string{
	"tidy":             tidy,
	"no last line end": strings.TrimSpace(tidy),
	"CRLF":             strings.ReplaceAll(tidy, "\n", "\r\n"),
	"CR":               strings.ReplaceAll(tidy, "\n", "\r"),
	"CRCRLF":           strings.ReplaceAll(tidy, "\n", "\r\r\n"),
	"byte-order mark":  "\ufeff" + tidy,
	"UTF-16":           "\xff\xfe" + strings.Join(strings.Split(tidy, ""), "\x00") + "\x00",
	"DOS end":          tidy + "\x1a",
	"gzip":             gzipped(tidy),
	"tabs":             strings.ReplaceAll(tidy, ",", "\t"),
	"pipes":            strings.ReplaceAll(tidy, ",", "|"),
	"padded":           " x , city , y \n 1.5 , \"New York\" , 10\n-2,\u00a0Oslo ,\t2000\n",
	"quoted":           "\"x\",\"city\",\"y\"\n\"1.5\",\"New York\",\"10\"\n\"-2\",\"Oslo\",\"2,000\"\n",
	"semicolons":       "x;city;y\n1,5;New York;10\n-2;Oslo;2.000\n",
	"stray commas":     "x;city;y;;,,,\n1,5;New York;10;;\n-2;Oslo;2000;;,\n;;;;,,,\n",
	"sep line":         "sep=|\n" + strings.ReplaceAll(tidy, ",", "|"),
	"spaces":           "x\tcity y\n 1.5   \"New York\"\t10.\n-2 Oslo   2000  \n",
	"title":            "Prices, by city\nExported 2024-01-01\n\n" + tidy,
	"padded title":     "Prices,,\n,,\n" + tidy,
	"export notes":     "Owner,Ann\nRows,2\n" + tidy,
	"comments":         "# made by, a, script\n" + tidy + "# the end\n",
	"NumPy header":     "# " + tidy,
	"empty rows":       "\nx,city,y\n\n1.5,New York,10\n,,\n \n-2,Oslo,2000\n,,\n\n",
	"empty columns":    ",x,,city,y,\n,1.5,,New York,10,\n,-2,,Oslo,2000,\n",
	"trailing commas":  "x,city,y\n1.5,New York,10,\n-2,Oslo,2000,\n",
	"footnote":         tidy + "Source: a survey\n",
	"padded footnote":  tidy + ",,\nSource: a survey,,\n",
	"totals":           tidy + "Total,,2010\n",
	"joined files":     "x,city,y\n1.5,New York,10\n\ufeffx,city,y\n-2,Oslo,2000\n",
	"Markdown":         "| x | city | y |\n|---|:---|---|\n| 1.5 | New York | 10 |\n| -2 | Oslo | 2000 |\n",
	"JSON Lines":       `{"x":1.5,"city":"New York","y":10}` + "\n" + `{"y":2e3,"X":"-2","city":"\u004fslo"}`,
	"JSON array": "[\n {\n  \"x\": 1.5, \"city\": \"New York\", \"y\": 10.0\n },\n" +
		`{"x":-2,"city":"Oslo","y":2000}]`,
	"gzipped JSON":       gzipped(`{"x":1.5,"city":"New York","y":10}{"x":-2,"city":"Oslo","y":2000}`),
	"JSON by column":     `{"x":{"0":1.5,"7":-2},"city":{"0":"New York","7":"Oslo"},"y":{"0":10,"7":2000}}`,
	"currency":           "x,city,y\n1.5,New York,$10.00\n(2),Oslo,\"$2,000.00\"\n",
	"typeset":            "x;city;y\n+1,5;New York;１０\n−2;Oslo;2\u202f000\n",
	"protected by =\"\"": "x,city,y\n1.5,New York,=\"10\"\n-2,=\"Oslo\",2000\n",
}

func TestWaysToSaveOneTable(t *testing.T) {
	for name, text := range sameTable {
		runCases(t, []readCase{{name: name, text: text, want: tidyWant}})
	}
}

var layoutCases = []readCase{
	{name: "no header", text: "3,?,a\n1,2,b\n", want: "column1#3|1 column2#|2 column3$a|b"},
	{name: "no header under a title", text: "Run 7 of 9\n1,2,3\n4,5,6\n", want: "column1#1|4 column2#2|5 column3#3|6"},
	{name: "no header, stray word", text: "1,2\n3,x\n5,6\n7,8\n", want: `!f:2: column "column2": "x" is not a number`},
	{name: "header forced", text: "1,2\n3,4\n", opts: Options{Header: WithHeader}, want: "1#3 2#4"},
	{name: "header denied", text: "a,b\nc,d\n", opts: Options{Header: WithoutHeader}, want: "column1$a|c column2$b|d"},
	{name: "numbered header", text: "0,1,2\n5,6,7\n", want: "0#5 1#6 2#7"},
	{name: "years as header", text: "land,2019,2020\nChad,5,6\n", want: "land$Chad 2019#5 2020#6"},
	{name: "only text", text: "a,b\nc,d\n", want: "a$c b$d"},
	{name: "only a header", text: "a,b\n", want: "a# b#"},
	{name: "skip", text: "a,\"b\nx,y\n1,2\n", opts: Options{Skip: 1}, want: "x#1 y#2"},
	{name: "write.csv", text: "\"\",\"x\"\n\"1\",5\n\"2\",6\n", want: "rownames#1|2 x#5|6"},
	{name: "write.table", text: "\"x\" \"y\"\n\"a\" 5 1\n\"b\" 6 2\n", want: "rownames$a|b x#5|6 y#1|2"},
	{name: "repeated name", text: "x,x,x_2\n1,2,3\n", want: "x#1 x_3#2 x_2#3"},
	{name: "one column keeps blank lines", text: "x\n1\n\n3\n\"\"\n", want: "x#1||3|"},
	{name: "one column, decimal commas", text: "x\n1,5\n2,5\n", want: "x#1.5|2.5"},
	{name: "one column of times", text: "start time\n2024-01-02 03:04\n", want: "start time@2024-01-02T03:04:00Z"},
	{name: "one column of words", text: "city\nNew York\nSan Jose\n", want: "city$New York|San Jose"},
	{name: "lists in a cell", text: "a,b\nx,1;2;3\ny,4;5;6\n", want: "a$x|y b$1;2;3|4;5;6"},
	{name: "spaces and decimal commas", text: "a b\n1,5 2,5\n3,5 4,5\n", want: "a#1.5|3.5 b#2.5|4.5"},
	{name: "delimiter given", text: "a:b\n1:2\n", opts: Options{Delimiter: ":"}, want: "a#1 b#2"},
	{
		name: "quotes",
		text: "a,b\n\"x\"\"\r\ny\",1\n\"Big\" Joe,2\n5\" pipe,3\n",
		want: "a$x\"\ny|\"Big\" Joe|5\" pipe b#1|2|3",
	},
	{name: "Spark's quotes", text: "a,b\n" + `"x \"y\", \\z",1` + "\n" + `"5\"",2`, want: `a$x "y", \z|5" b#1|2`},
	{name: "a path in quotes", text: "a,b\n" + `"C:\",1` + "\n" + `"D:\",2`, want: `a$C:\|D:\ b#1|2`},
	{name: "one nested row", text: `{"a":{"x":1},"b":{"x":2}}`, want: "a.x#1 b.x#2"},
	{name: "a category named Total", text: "a,b\nTotal,1\nx,2\nTotal,3\n", want: "a$Total|x|Total b#1|2|3"},
	{name: "a sparse last row is no note", text: "a,b\nx,1\n\nx,\n", want: "a$x|x b#1|"},
	{name: "padded header", text: "a,b,,\n1,2\n3,4\n", want: "a#1|3 b#2|4"},
	{name: "sodium", text: "Na\n1\n", want: "Na#1"},
	{name: "a name that starts with #", text: "#a,b\nx,y\nz,w\n", want: "#a$x|z b$y|w"},
	{
		name: "a title as wide as the header",
		text: "Made,today\nx,y\n1,2\n3,4\n",
		want: "!if line 2 is the header, pass --skip 1",
	},
	{name: "encoding", text: "t\xb0,y\n1,2\n", opts: Options{Encoding: "latin1"}, want: "t°#1 y#2"},
	{name: "a column named PAR1", text: "PAR1,y\n1,2\n", want: "PAR1#1 y#2"},
	{
		name: "nested JSON",
		text: `{"a":{"b":1},"c":[1,"]"],"d":true}` + "\n" + `{"e":NaN}`,
		want: `a.b#1| c$[1,"]"]| d$true| e#|`,
	},

	{name: "empty", text: " \n", want: "!f: the file holds no table"},
	{name: "long row", text: "a,b\n1,2\n\"3\n\",4\n1,234,5\n6,7\n", want: "!f:5: the row has 3 fields, but line 1 has 2"},
	{name: "every row long", text: "a,b\n1,234,5\n6,789,5\n", want: "!f:2: the row has 3 fields"},
	{name: "short row", text: "a,b,c\n1,2,3\n4,5\n", want: "!f:3: the row has 2 fields"},
	{name: "cut last row", text: "a,b\nx,1\nx", want: "!f:3: the row has 1 field,"},
	{name: "words inside the table", text: "a,b\n1,2\noops\n3,4\n", want: "!f:3: the row has 1 field,"},
	{name: "open quote", text: "a,b\n1,2\n\"x,2\n\"y\",3\n", want: "!f:3: a quote opens here"},
	{
		name: "not UTF-8",
		text: strings.Repeat("a,b\n", 9000) + "\xe9,1\n",
		want: "!f:9001: the text is not UTF-8; name its encoding, such as --encoding",
	},
	{name: "a mark, then Latin-1", text: "\ufeffa,b\ncaf\xe9,1\n", want: "!f:2: the text is not UTF-8, though"},
	{name: "half a pair of UTF-16", text: "\xff\xfea\x00\n\x00\x00\xd8b\x00", want: "!f:2: the text is not utf-16le"},
	{name: "the wrong encoding", text: "a\n\x81\n", opts: Options{Encoding: "shift_jis"}, want: "!another --encoding"},
	{name: "ORC", text: "ORC\x11\x00", want: "!uses ORC, which is unsupported"},
	{name: "UTF-16, no mark", text: "a\x00,\x00b\x00", want: "!--encoding utf-16le"},
	{name: "unknown encoding", text: tidy, opts: Options{Encoding: "klingon"}, want: "!not a known encoding"},
	{name: "cut gzip", text: gzipped(tidy)[:30], want: "!damaged or cut short"},
	{name: "web page", text: "<!DOCTYPE html>\n<html>", want: "!web page"},
	{name: "xlsx not imported", text: "PK\x03\x04", want: "!mixden/table/xlsx"},
	{name: "Parquet not imported", text: "PAR1\x15", want: "!mixden/table/parquet"},
	{name: "sheet of text", text: tidy, opts: Options{Sheet: "2"}, want: "!--sheet"},
	{name: "bad JSON", text: "{\"a\":1}\n{\"a\":oops}\n", want: `!f:2: the JSON is not valid at "oops}"`},
	{name: "cut JSON", text: "{\"a\":1}\n{\"a\":", want: "!f:2: the JSON object that starts here is never closed"},
	{name: "repeated key", text: `{"a":1,"a":2}`, want: "!occurs twice"},
}

func TestLayouts(t *testing.T) { runCases(t, layoutCases) }

func TestNothingIsDroppedInSilence(t *testing.T) {
	for name, want := range map[string]string{
		"tidy":          "",
		"title":         `skipped 3 lines above the table, from "Prices"`,
		"empty rows":    "left out 6 empty rows",
		"empty columns": "left out 3 empty columns with no name",
		"footnote":      "skipped 1 line of notes below the table",
		"totals":        `left out line 4, which starts with "Total" and sums up the table`,
		"joined files":  "left out 1 repeated header",
	} {
		if got := strings.Join(mustRead(t, sameTable[name], Options{}).Source().Notes, "\n"); got != want {
			t.Errorf("%s: got the notes %q, want %q", name, got, want)
		}
	}
}

// The file is many buffers long, so rows, quotes and line ends straddle them.
func TestLargeFile(t *testing.T) {
	const rows = 100_000
	var text strings.Builder
	text.WriteString("n,label,half\r\n")
	for i := range rows {
		fmt.Fprintf(&text, "%d,\"a\"\"\r\n%d\",%g\r\n", i, i%7, float64(i)/2)
	}
	path := filepath.Join(t.TempDir(), "large.csv")
	if err := os.WriteFile(path, []byte(text.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	table, err := ReadFile(path)
	if err != nil || table.Len() != rows {
		t.Fatalf("got %v, want %d rows", err, rows)
	}
	c := table.Columns()
	for i := range rows {
		if c[0].Floats()[i] != float64(i) || c[1].Text(i) != fmt.Sprint("a\"\n", i%7) || c[2].Floats()[i] != float64(i)/2 {
			t.Fatalf("row %d is %s, %q, %s", i, c[0].Text(i), c[1].Text(i), c[2].Text(i))
		}
	}
	if got, want := table.Where(rows-1), fmt.Sprint(path, ":", 2*rows); got != want {
		t.Errorf("the last row is at %s, want %s", got, want)
	}
}

func TestLimits(t *testing.T) {
	var sparse strings.Builder
	sparse.WriteString("{")
	for j := range 2000 {
		fmt.Fprintf(&sparse, `"k%d":1,`, j)
	}
	sparse.WriteString(`"k":1}` + strings.Repeat("{}", 20_000))
	runCases(t, []readCase{
		{
			name: "line",
			text: "a,b\n" + strings.Repeat("1,2\n", 10) + `"` + strings.Repeat("x", MaxLineBytes),
			want: "!f:12: the row is longer than the limit",
		},
		{name: "columns", text: strings.Repeat("1,", MaxColumns+1), want: "!limit of 100000 columns"},
		{name: "gzip", text: gzipped(strings.Repeat(strings.Repeat("x", 1<<16)+",1\n", 600)), want: "!gzip unpack to over"},
		{name: "cells", text: sparse.String(), want: "!cells, the limit"},
	})
}
