package table

import (
	"bytes"
	"encoding/csv"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// FuzzRead checks that any bytes give an error or a table that is sound.
func FuzzRead(f *testing.F) {
	for _, text := range sameTable {
		f.Add([]byte(text), uint8(0))
	}
	for i, c := range slices.Concat(layoutCases, valueCases, timeCases) {
		if len(c.text) < 1000 {
			f.Add([]byte(c.text), uint8(i))
		}
	}
	options := []Options{
		{},
		{Header: WithHeader, Decimal: ",", DateOrder: "ymd", Verbatim: []string{"x"}},
		{Header: WithoutHeader, Delimiter: "space", Missing: []string{"1", "a"}},
		{Skip: 1, Encoding: "windows-1252"},
		{
			Specs:   []Spec{{Name: "x", Position: 1, Width: 3}, {Name: "y", Kind: Time, Position: 3, Width: 3}},
			Targets: []string{"y"},
		},
		{Format: "jsonl"},
	}
	f.Fuzz(func(t *testing.T, data []byte, choice uint8) {
		table, err := options[int(choice)%len(options)].Read(bytes.NewReader(data))
		if err != nil {
			return
		}
		if _, err := New(table.Columns()...); err != nil {
			t.Fatal(err)
		}
		first := table.Take(make([]int, min(table.Len(), 1)))
		for j, c := range table.Columns() {
			for _, kind := range []Kind{Number, Category, Time} {
				if converted, err := c.As(Spec{Kind: kind}); err == nil {
					checkSound(t, converted, table.Len())
				}
			}
			if c.Err() == nil && first.Len() > 0 && first.Columns()[j].Text(0) != c.Text(0) {
				t.Fatalf("%q alone reads as %q", c.Text(0), first.Columns()[j].Text(0))
			}
			written(t, "csv", 1, c.Verbatim())
		}
	})
}

func checkSound(t *testing.T, c *Column, rows int) {
	missing := 0
	for row := range rows {
		if c.Text(row) == "" {
			missing++
		}
	}
	if c.Len() != rows || c.Missing() != missing ||
		slices.ContainsFunc(c.Floats(), func(v float64) bool { return math.IsInf(v, 0) }) {
		t.Fatalf("the %v column %s claims %d rows with %d missing", c.Kind(), showCells(c), c.Len(), c.Missing())
	}
}

// FuzzSplit compares the splitter with encoding/csv, on all that the latter accepts.
func FuzzSplit(f *testing.F) {
	for _, text := range []string{tidy, "a,\"b\"\"\r\nc\",\r\n\n\"\",x", ",\n ,a long enough cell\x01\t,é"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		reader := csv.NewReader(strings.NewReader(text))
		reader.FieldsPerRecord = -1
		want, err := reader.ReadAll()
		if err != nil || strings.Count(text, "\r") != strings.Count(text, "\r\n") {
			t.Skip() // a bare CR ends a line here, but not there
		}
		var got [][]string
		s := newSplitter(',')
		for data := []byte(text); len(data) > 0; {
			row, n, _, err := s.split(nil, data, true)
			if err != nil {
				t.Fatal(err)
			}
			var texts []string
			for _, cell := range row {
				texts = append(texts, string(cell.Text))
			}
			// A line of padding is blank here, but one cell there.
			if padding := strings.TrimRight(string(data[:n]), "\r\n"); len(row) == 0 && padding != "" {
				texts = []string{padding}
			}
			if data = data[n:]; texts != nil {
				got = append(got, texts)
			}
		}
		if !reflect.DeepEqual(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

// checkPlain compares parsePlain with strconv, and checks that a number of up to
// 15 digits is spelled again as it was.
func checkPlain(t *testing.T, text string) {
	got, s, ok := parsePlain([]byte(text))
	if !ok {
		return
	}
	want, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	if err != nil || math.Float64bits(got) != math.Float64bits(want) {
		t.Fatalf("%s is %v, want %v (%v)", text, got, want, err)
	}
	c := cells{values: []float64{got}, shapes: []shape{s}}
	if s != shapeExponent && len(text) <= exactDigits && c.text(0) != text {
		t.Fatalf("%s is spelled %s", text, c.text(0))
	}
}

func FuzzParsePlain(f *testing.F) {
	for _, text := range []string{
		"0", "-0.0", "1,50", "1.5e-07", "0.000000000000000000", "9.999999999999999999",
		"0.1234567:", "1.5e1_0",
		"562949953421312.0625", "562949953421312.0626", "562949953421312.1875"} { // ties, and just above
		f.Add(text)
	}
	f.Fuzz(checkPlain)
}

func TestLongNumbersAreCorrectlyRounded(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 300_000 {
		digits := strconv.FormatUint(1e18+random.Uint64N(9e18), 10)[:16+random.IntN(4)]
		whole := 1 + random.IntN(exactDigits)
		checkPlain(t, digits[:whole]+"."+digits[whole:])
		checkPlain(t, "-0."+strings.Repeat("0", whole)+digits[whole+1:])
	}
}
