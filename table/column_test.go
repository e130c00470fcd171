package table

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"
)

func count(n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintln(&text, i)
	}
	return text.String()
}

var valueCases = []readCase{
	{name: "markers", text: "x\n1\nNA\nn/a\n?\n-\nNone\n#N/A\nnan\n", want: "x#1|||||||"},
	{
		name: "marker by value",
		text: "x;y\n-200,0;a\n1,5;-200\n",
		opts: Options{Missing: []string{"-200", "a"}},
		want: "x#|1.5 y#|",
	},
	{name: "spellings", text: "x\n.5\n3504.\n1E3\n1.5e-07\n5-\n007\n", want: "x#0.5|3504|1000|1.5e-07|-5|7"},
	{name: "thousands", text: "x|y\n1'234.5|12,34,567\n1 000|1,000\n", want: "x#1234.5|1000 y#1234567|1000"},
	{name: "percent", text: "x\n7.1%\n50 %\n0\n", want: "x#0.071|0.5|0"},
	{name: "percent and not", text: "x\n7%\n12\n", want: `!f:3: column "x": "12" is not in the unit of "7%"`},
	{name: "two currencies", text: "x\n$7\n8\n€12\n", want: `!"€12" is not in the unit of "$7"`},
	{
		name: "open comma",
		text: "x\ty\n1,234\t1\n",
		want: `!f:2: column "x": "1,234" could be 1234 or 1.234; pass --decimal`,
	},
	{name: "open point, semicolons", text: "x;y\n1.234;1\n", want: "!--decimal"},
	{name: "open point, tabs", text: "x\ty\n1.234\t1\n", want: "x#1.234 y#1"},
	{name: "mark told", text: "x;y\n1.234;1\n", opts: Options{Decimal: ","}, want: "x#1234 y#1"},
	{name: "mark from another column", text: "x;y\n1,234;0.5\n", want: "x#1234 y#0.5"},
	{
		name: "two marks",
		text: "x;y\n1.5;1\n2.5;1\n3,5;1\n",
		want: `!f:4: column "x": "3,5" is not a number with the decimal mark "."`,
	},
	{
		name: "stray word",
		text: "x\n1\n2\n12x\n",
		want: `!f:4: column "x": "12x" is not a number; correct it, or pass --missing "12x"`,
	},
	{name: "common stray word", text: "x\n" + count(40) + strings.Repeat("<LOD\n", 30), want: `!"<LOD" is not a number`},
	{name: "rare category", text: "x\n" + strings.Repeat("1\n2\n", 20) + "5+\n5+\n", want: "!--categorical"},
	{name: "common category", text: "x\n2\n4\n5more\n5more\n", want: "x$2|4|5more|5more"},
	{name: "infinity", text: "x\n1\n1e999\n", want: "!not a finite number"},
	{name: "postcodes", text: "x\n02134\n10001\n", want: "x$02134|10001"},
	{name: "Namibia", text: "x,y\nUS,NA\nNA,1\n", want: "x$US|NA y#|1"},
	{name: "R's NA", text: "x\nmale\nNA\nNone\n", want: "x$male||None"},
	{name: "NA beside blanks", text: "x,y\nPeru,1\nNA,2\n,3\n", want: "x$Peru|NA| y#1|2|3"},
	{name: "codes that differ by case", text: "x\na\nA\n", want: "x$a|A"},
}

func TestValues(t *testing.T) { runCases(t, valueCases) }

// stored returns the spec of a file's first column, as a model file gives it back.
func stored(t *testing.T, c *Column) (spec Spec) {
	t.Helper()
	text, err := json.Marshal(c.Spec())
	if err == nil {
		err = json.Unmarshal(text, &spec)
	}
	if err != nil {
		t.Fatal(err)
	}
	return spec
}

func TestLaterFilesReadAsTheTrainingFileDid(t *testing.T) {
	for _, c := range []struct{ name, training, later, want string }{
		{"decimal comma", "x\n1,5\n", "x\n1,234\n", "1.234"},
		{"thousands point", "x\n1,5\n", "x\n1.230\n", "1230"},
		{"thousands comma", "x\n1.5\n", "x\n1,234\n", "1234"},
		{"the column knows better", "x\n1,5\n", "x\n1.234\n0.5\n", "1.234|0.5"},
		{"the file knows better", "x\n1,5\n", "x\ty\n1.234\t0.5\n", "1.234"},
		{"commas know better", "x\n1,5\n", "x,y\n1.234,1\n", "1.234"},
		{"nobody knows", "x\n1\n", "x\n1,234\n", "!--decimal"},
		{"date order", "x\n04/13/2024\n", "x\n03/04/2024\n", "2024-03-04"},
		{"ISO gives no order", "x\n2024-04-13\n", "x\n03/04/2024\n", "!--date-order"},
		{"time of day", "x\n18.00.00\n", "x,y\n10.10.10,25/01/2024\n", "1970-01-01T10:10:10Z"},
		{"numbers for times", "x\n2024-04-13\n", "x\n2024\n202403\n20240315\n45294.5\n1700000000\n",
			"2024-01-01|2024-03-01|2024-03-15|2024-01-03T12:00:00Z|2023-11-14T22:13:20Z"},
		{"Namibia", "x\nUS\nNA\n", "x\nNA\n", "NA"},
		{"not Namibia", "x\nmale\nNA\n", "x\nNA\nUS\n", "|US"},
		{"codes", "x\na\nb\n", "x\n1.10\n1.0\n007\n1E5\n", "1.10|1|007|1E5"},
		{"typed codes", "x\na\nb\n", `{"x":1.0}{"x":12345678901234567890}`, "1|12345678901234567890"},
		{"word for number", "x\n1\n", "x\nnone\nten\n", `!f:3: column "x": "ten" is not a number`},
		{"nothing for number", "x\n1\n", "x,y\nNA,1\n", ""},
		{"nothing for time", "x\n2024-01-01\n", "x,y\n,1\n", ""},
		{"nothing for category", "x\na\n", "x,y\n,1\n", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			spec := stored(t, mustRead(t, c.training, Options{}).Columns()[0])
			for _, opts := range []Options{{}, {Specs: []Spec{spec}}, {Verbatim: []string{"x"}}} {
				got := ""
				later, err := mustRead(t, c.later, opts).Columns()[0].As(spec)
				if err == nil {
					got = showCells(later)
				}
				check(t, got, err, c.want)
			}
		})
	}
}

func TestSpecsAsHints(t *testing.T) {
	columns := mustRead(t, "y,id,full name,x\n1,1,a,2\n", Options{}).Columns()
	model := Options{Specs: []Spec{columns[2].Spec(), columns[3].Spec(), columns[0].Spec()}, Targets: []string{"y"}}
	runCases(t, []readCase{
		{"all columns", "5,6,b,7\n", "y#5 column2#6 full name$b x#7", model},
		{"inputs only", "8,7\n", "full name$8 x#7", model},
		{"either of two", "5,b,7\n", "!cannot be matched to the model's", model},
		{"a name with a space", "full name\nAnn Lee\nBo Li\n", "full name$Ann Lee|Bo Li", model},
		{"empty rows are questions", "x,full name\n,\n1,a\n\n,\n", "x#|1| full name$|a|", model},
		{"padding is not", "x,full name\n1,a\n,\n,\n", "x#1 full name$a", model},
	})
}

func TestAsForColumnsInMemory(t *testing.T) {
	noon := time.Date(2024, 7, 1, 12, 0, 0, 0, time.UTC)
	for _, c := range []struct {
		column *Column
		spec   Spec
		want   string
	}{
		{Numbers("x", []float64{1, 2.5, math.NaN()}), Spec{Kind: Category}, "1|2.5|"},
		{Numbers("x", []float64{1, -200}), Spec{Missing: []string{"-200"}}, "1|"},
		{Numbers("x", []float64{1, math.Inf(1)}), Spec{}, `!row 2: column "x": "+Inf" is not a finite number`},
		{Numbers("x", []float64{1}), Spec{Kind: 9}, "!not a kind"},
		{Numbers("x", []float64{1}), Spec{Kind: Time}, "!not a date"},
		{Categories("x", []string{"1.5", "NA", ""}), Spec{}, "1.5||"},
		{Categories("x", []string{"a", "NA", "?"}), Spec{Kind: Category}, "a|NA|?"},
		{Categories("x", []string{"2024-07-01 12:00"}), Spec{Kind: Time, Zone: "Asia/Tokyo"}, "2024-07-01T03:00:00Z"},
		{Times("x", []time.Time{noon, {}}), Spec{Kind: Time, Zone: "Asia/Tokyo"}, "2024-07-01T12:00:00Z|"},
		{Times("x", []time.Time{noon}), Spec{}, "!not a number"},
		{Times("x", []time.Time{{}}), Spec{}, ""},
	} {
		got := ""
		converted, err := c.column.As(c.spec)
		if err == nil {
			got = showCells(converted)
		}
		check(t, got, err, c.want)
	}
}

func TestAFaultyColumnKeepsItsText(t *testing.T) {
	c := mustRead(t, "x,y\n1.50,1\noops,2\n,3\n", Options{}).Columns()[0]
	if c.Err() == nil || c.Missing() != 1 || showCells(c) != "1.5|oops|" {
		t.Errorf("got %s with %d missing and the error %v", showCells(c), c.Missing(), c.Err())
	}
	if _, err := c.As(Spec{Kind: Category}); err != nil {
		t.Error(err)
	}
}

func TestCategoryLimit(t *testing.T) {
	c := &Column{spec: Spec{Name: "id", Kind: Category}, levels: make([]string, MaxCategories+1)}
	_, err := c.As(c.Spec())
	check(t, "", err, "!over the limit of 1000000")
}

func TestVerbatim(t *testing.T) {
	text := "id,n\n007,1\n12345678901234567890,2\n 1.50e+3,\nNA,4\n"
	columns := mustRead(t, text, Options{Verbatim: []string{"ID", "n"}}).Columns()
	check(t, showCells(columns[0]), columns[0].Err(), "7|12345678901234567000|1500|")
	check(t, showCells(columns[0].Verbatim()), nil, "007|12345678901234567890| 1.50e+3|NA")
	if n := columns[1].Verbatim(); n.Kind() != Number || showCells(n) != "1|2||4" {
		t.Errorf("plain numbers became the %v %s", n.Kind(), showCells(n))
	}
}
