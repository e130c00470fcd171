package table

import (
	"iter"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// scanned is inChunks for text that can be read twice, as a file can.
func scanned(text string, opts Options, cells int) iter.Seq2[*Table, error] {
	opts.Name = "f"
	return opts.tables(extent{chunk.rows, cells, chunk.bytes}, opts.section(strings.NewReader(text), int64(len(text))))
}

// checkAgreement compares each chunk with the same rows of the whole table.
func checkAgreement(t *testing.T, chunks iter.Seq2[*Table, error], all *Table) {
	t.Helper()
	faulty := make([]bool, len(all.columns))
	start := 0
	for part, err := range chunks {
		if err != nil || !slices.Equal(part.headings(), all.headings()) {
			t.Fatalf("got %v and the error %v, want the columns %v", part, err, all.headings())
		}
		for j, c := range part.columns {
			faulty[j] = faulty[j] || c.Err() != nil
			for row := 0; row < c.Len() && all.columns[j].Err() == nil; row++ {
				if got, want := c.Text(row), all.columns[j].Text(start+row); got != want {
					t.Fatalf("%s: column %s has %q, want %q", part.Where(row), c.Name(), got, want)
				}
			}
		}
		start += part.Len()
	}
	for j, c := range all.columns {
		if faulty[j] != (c.Err() != nil) {
			t.Fatalf("column %s is faulty in chunks: %v; whole: %v", c.Name(), faulty[j], c.Err())
		}
	}
	if start != all.Len() {
		t.Fatalf("got %d rows, want %d", start, all.Len())
	}
}

var settledLate = []readCase{
	{name: "categories after blanks", text: "x,y\n,1\n,2\n,3\na,4\nb,5\n", want: "x$|||a|b y#1|2|3|4|5"},
	{name: "times after blanks", text: "x,y\n,1\n,2\n2024-01-02,3\n", want: "x@||2024-01-02 y#1|2|3"},
	{name: "words after digits", text: "x,y\n1,1\n2,2\nred,3\nblue,4\n", want: "x$1|2|red|blue y#1|2|3|4"},
	{name: "a code", text: "x,y\n90210,1\n10001,2\n02134,3\n", want: "x$90210|10001|02134 y#1|2|3"},
	{name: "a mark", text: "x;y\n1.234;1\n2.345;2\n0,5;3\n", want: "x#1234|2345|0.5 y#1|2|3"},
	{name: "a mark elsewhere", text: "x;y\n1,234;1\n2;2\n3;0.5\n", want: "x#1234|2|3 y#1|2|0.5"},
	{
		name: "an order",
		text: "x,y\n01/02/2024,1\n02/02/2024,2\n02/13/2024,3\n",
		want: "x@2024-01-02|2024-02-02|2024-02-13 y#1|2|3",
	},
	{name: "Namibia", text: "x,y\nNA,1\nNA,2\nUS,3\nDE,4\n", want: "x$NA|NA|US|DE y#1|2|3|4"},
	{name: "an unnamed column", text: "x,,y\n1,,1\n2,,2\n3,7,3\n", want: "x#1|2|3 column2#||7 y#1|2|3"},
	{name: "a last column", text: "1,1,\n2,2,\n3,3,3\n", want: "column1#1|2|3 column2#1|2|3 column3#||3"},
	{name: "a key", text: `{"x":1,"y":1} {"x":2} {"x":3} {"z":"a"}`, want: "x#1|2|3| y#1||| z$|||a"},
}

func TestLaterRowsSettleEarlierChunks(t *testing.T) {
	runCases(t, settledLate)
	for _, c := range settledLate {
		t.Run(c.name, func(t *testing.T) { checkAgreement(t, scanned(c.text, c.opts, 4), mustRead(t, c.text, c.opts)) })
	}
}

func TestEveryChunkHasTheSpecOfTheWhole(t *testing.T) {
	const text = "n;t;c\n1;;NA\n2;;NA\n0,5;25/03/2024;US\n"
	all := mustRead(t, text, Options{})
	for part, err := range scanned(text, Options{}, 3) {
		for j, c := range all.columns {
			if err != nil || !reflect.DeepEqual(part.columns[j].Spec(), c.Spec()) {
				t.Fatalf("got %+v and %v, want %+v", part.columns[j].Spec(), err, c.Spec())
			}
		}
	}
}

func TestAFileOverrulesAModelInChunksToo(t *testing.T) {
	for text, spec := range map[string]Spec{
		"x,y\n01/02/2024,1\n02/03/2024,2\n25/03/2024,3\n": {Name: "x", Kind: Time, DateOrder: "mdy"},
		"x;y\n1;1\n2;2\n1,234;3\n4;4\n0,5;5\n":            {Name: "x", Decimal: "."},
		`{"y":1} {"y":2} {"y":3} {"y":4} {"y":5} {"x":6}`: {Name: "x"},
	} {
		opts := Options{Specs: []Spec{spec}}
		checkAgreement(t, scanned(text, opts, 4), mustRead(t, text, opts))
	}
}

// Each column draws on a few families of cells, in runs, so that its start often misleads.
func TestChunksAgreeWithTheWholeOnRandomFiles(t *testing.T) {
	families := [][]string{
		{""}, {"NA"}, {"1", "2", "30"}, {"0.5", "1.25"}, {"0,5"}, {"1.234"}, {"1,234"}, {"02134"}, {"US", "DE"},
		{"red"}, {"01/02/2024"}, {"25/02/2024"}, {"02/25/2024"}, {"2024-03-04"}, {"10.10.10"}, {"18.30.00"},
		{"Jan-20", "Feb-20", "Mar-20"}, {"Jan-99"}, {"5%"}, {"$5"}, {"#REF!"}, {"2021-W07"},
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 1500 {
		lines := slices.Repeat([]string{"k"}, 12)
		for range 3 {
			family := families[random.IntN(len(families))]
			for i := range lines {
				if random.IntN(6) == 0 {
					family = families[random.IntN(len(families))]
				}
				lines[i] += ";" + family[random.IntN(len(family))]
			}
		}
		text := "key;a;b;c\n" + strings.Join(lines, "\n")
		opts := Options{Header: WithHeader, Delimiter: ";"}
		t.Run(text, func(t *testing.T) { checkAgreement(t, scanned(text, opts, 8), mustRead(t, text, opts)) })
	}
}

// FuzzScan checks that a file means the same in chunks as it does whole.
func FuzzScan(f *testing.F) {
	for _, c := range slices.Concat(layoutCases, valueCases, timeCases, settledLate) {
		if len(c.text) < 1000 {
			f.Add(c.text, uint8(4))
		}
	}
	f.Fuzz(func(t *testing.T, text string, cells uint8) {
		if all, err := (Options{Name: "f"}).Read(strings.NewReader(text)); err == nil {
			checkAgreement(t, scanned(text, Options{}, int(cells)), all)
		}
	})
}
