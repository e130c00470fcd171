package table

import (
	"bytes"
	"fmt"
	"iter"
	"os"
	"slices"
	"strings"
	"testing"
)

// inChunks reads text in chunks of a few cells.
func inChunks(text string, opts Options, cells int) iter.Seq2[*Table, error] {
	opts.Name = "f"
	return opts.tables(extent{chunk.rows, cells, chunk.bytes}, opts.stream(strings.NewReader(text)))
}

// joined also fails for a faulty column in any one chunk.
func joined(chunks iter.Seq2[*Table, error]) (*Table, error) {
	var tables []*Table
	for t, err := range chunks {
		if err == nil {
			_, err = show(t)
		}
		if err != nil {
			return nil, err
		}
		tables = append(tables, t)
	}
	return Concat(tables...)
}

func places(t *Table) (all []string) {
	for row := range t.Len() {
		all = append(all, t.Where(row))
	}
	return all
}

func TestChunksHoldTheRowsOfTheWhole(t *testing.T) {
	model := Options{Specs: []Spec{{Name: "name", Kind: Category}, {Name: "x"}}}
	for _, c := range []readCase{
		{name: "title and comments", text: "Sales\n\nname,x\na,1\n# aside\nb,2\n\nc,3\nname,x\nd,4\n"},
		{name: "total", text: "name,x\na,1\nb,2\nc,3\nd,4\nTotal,10\n"},
		{name: "a total that is a category", text: "name,x\nTotal,1\nb,2\nc,3\nd,4\nTotal,10\n"},
		{name: "footnotes", text: "name,x,y\na,1,1\nb,2,2\nc,3,3\n\nSource: us\nSee also\n"},
		{name: "a category after a gap", text: "name,x,y\na,1,1\nb,2,2\nc,3,3\n\na,,\n"},
		{name: "empty questions", text: "name,x\na,1\n,\n,\n,\nb,2\n,\n,\n", opts: model},
		{name: "one column", text: "x\n1\n\n\n2\n3\n\n"},
		{name: "no header", text: "1,2\n3,4\n5,6\n7,8\n"},
		{name: "an early mark", text: "x;y\n0,5;1\n1;2\n1.234;3\n1,234;4\n"},
		{name: "a late mark", text: "x;y\n1;1\n2;2\n3;3\n0,5;4\n1.234;5\n"},
		{name: "a mark in another column", text: "x;y\n0,5;1\n1;2\n2;3\n3;1,234\n"},
		{name: "an early order", text: "day,x\n25/03/2024,1\n26/03/2024,2\n03/04/2024,3\n04/05/2024,4\n"},
		{name: "a late NA", text: "land,x\nUS,1\nDE,2\nFR,3\nNA,4\nUS,5\nNA,6\n"},
		{name: "digits among categories", text: "name,x\na,1\nb,2\n1,3\n2,4\n"},
		{name: "JSON", text: `{"a":1,"b":"x"}` + "\n" + `{"a":2}` + "\n\n" + `{"b":"y"}` + "\n" + `{"b":"z","a":4}`},
	} {
		t.Run(c.name, func(t *testing.T) {
			all := mustRead(t, c.text, c.opts)
			want, _ := show(all)
			for cells := 4; cells <= 8; cells += 4 {
				table, err := joined(inChunks(c.text, c.opts, cells))
				if err != nil {
					t.Fatal(err)
				}
				if got, _ := show(table); got != want || !slices.Equal(places(table), places(all)) {
					t.Errorf("got %s at %v, want %s at %v", got, places(table), want, places(all))
				}
				got, notes := table.Source().Notes, all.Source().Notes
				if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(notes))) {
					t.Errorf("got the notes %q, want %q", got, notes)
				}
			}
		})
	}
}

func TestLaterChunksOfAStreamCannotOverruleTheFirst(t *testing.T) {
	for _, c := range []struct{ text, place, remedy string }{
		{"x;y\n0.5;1\n1.5;2\n0,5;3\n2,5;4\n", "f:4", "--decimal"},
		{"x;y\n1.234 €;0.5\n2;2\n3;3\n0,5 €;4\n", "f:5", "--decimal"},
		{"day,x\n25/03/2024,1\n26/03/2024,2\n03/27/2024,3\n", "f:4", "--date-order"},
		{"day,x\n2024-03-25,1\n2024-03-26,2\n2024,3\n", "f:4", "is not a date"},
		{"x,y\n1,1\n2,2\nred,3\nblue,4\n", "f:4", `--categorical "x"`},
		{"zip,y\n90210,1\n10001,2\n02134,3\n", "f:4", `--categorical "zip"`},
		{"x,y\n$1,1\n$2,2\n€3,3\n", "f:4", "one unit"},
		{"x,y\n1%,1\n2%,2\n3,3\n", "f:4", "one unit"},
		{"x,y\n1,1\n2,2\n3%,3\n", "f:4", "one unit"},
		{"x,,y\n1,,1\n2,,2\n3,7,3\n", "f:4", "name in the header"},
		{`{"x":1,"y":1}` + "\n" + `{"x":2}` + "\n" + `{"x":3}` + "\n" + `{"z":4}`, "f:4", "give the first row that key"},
	} {
		_, err := joined(inChunks(c.text, Options{}, 4))
		if message := fmt.Sprint(err); !strings.HasPrefix(message, c.place+":") || !strings.Contains(message, c.remedy) {
			t.Errorf("%q: got %v, want an error at %s with %s", c.text, err, c.place, c.remedy)
		}
	}
}

func TestAModelDoesWithoutALateKey(t *testing.T) {
	table, err := joined(inChunks(`{"x":1} {"x":2} {"x":3} {"x":4,"aside":1}`, Options{Specs: []Spec{{Name: "x"}}}, 2))
	if err != nil || table.Len() != 4 || len(table.Source().Notes) != 1 {
		t.Fatalf("got %v and %v, want 4 rows and a note", table, err)
	}
}

func TestSeveralFilesAreOneTable(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{"a": "x,y\n,1\n", "b": "y,x\n2,red\n3,blue\n", "c": "x\n1\n"} {
		if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	table, err := joined(Options{}.Chunks("a", "b"))
	if err != nil {
		t.Fatal(err)
	}
	if got, _ := show(table); got != "x$|red|blue y#1|2|3" || !slices.Equal(places(table), []string{"a:2", "b:2", "b:3"}) {
		t.Errorf("got %s at %v", got, places(table))
	}
	if _, err := joined(
		Options{}.Chunks("a", "c"),
	); !strings.Contains(
		fmt.Sprint(err),
		`c: it lacks the column "y" of a`,
	) {
		t.Errorf("got %v", err)
	}
}

func TestChunksReadNoFurtherThanAsked(t *testing.T) {
	input := bytes.NewReader(append([]byte("x,y\n"), bytes.Repeat([]byte("1,2\n"), 4*chunk.cells)...))
	for table, err := range (Options{}).ReadChunks(input) {
		if err != nil || table.Len() != chunk.rows {
			t.Fatalf("got %v and %v", table, err)
		}
		break
	}
	if input.Len() < int(input.Size()/2) {
		t.Errorf("only %d of %d bytes are left", input.Len(), input.Size())
	}
}

func TestConcatKeepsValuesThatWereSpelledApart(t *testing.T) {
	built, _ := New(Numbers("x", []float64{7}))
	table, err := Concat(mustRead(t, "x\n0,5\n1,250\n", Options{}), mustRead(t, "x\n1.5\n", Options{}), built)
	if err != nil {
		t.Fatal(err)
	}
	if got, _ := show(
		table,
	); got != "x#0.5|1.25|1.5|7" ||
		!slices.Equal(places(table), []string{"f:2", "f:3", "f:2", "row 4"}) {
		t.Errorf("got %s at %v", got, places(table))
	}
	if _, err := Concat(built, mustRead(t, "x\na\n", Options{})); err == nil {
		t.Error("joined numbers and categories")
	}
}

// FuzzChunks checks that where both readings succeed, they have the same rows.
func FuzzChunks(f *testing.F) {
	for _, c := range slices.Concat(layoutCases, valueCases, timeCases) {
		if len(c.text) < 1000 {
			f.Add(c.text, uint8(4))
		}
	}
	f.Fuzz(func(t *testing.T, text string, cells uint8) {
		parts, err := joined(inChunks(text, Options{}, int(cells)))
		if err != nil {
			return
		}
		if all := mustRead(t, text, Options{}); !slices.Equal(places(parts), places(all)) {
			t.Fatalf("got the rows %v, want %v", places(parts), places(all))
		}
	})
}
