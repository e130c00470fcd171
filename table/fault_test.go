package table

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
)

func TestAdviceFitsTheCase(t *testing.T) {
	for _, c := range []struct {
		cells string
		kind  Kind
		want  string
	}{
		{"1 2 x", Number, `correct it, or pass --missing "x"`},
		{"1 <LOD <LOD <LOD <LOD", Number, `correct it, or pass --missing "<LOD"`},
		{"1kg 2kg NA", Number, acceptedForms[Number]},
		{"0 1kg 2kg 3kg 4kg", Number, acceptedForms[Number]},
		{"2021-01-01 soon", Time, `correct it, or pass --missing "soon"`},
		{"KW01/21 KW02/21", Time, acceptedForms[Time]},
	} {
		_, err := Categories("x", strings.Fields(c.cells)).As(Spec{Kind: c.kind})
		if cell, ok := errors.AsType[*CellError](err); !ok || cell.Advice != c.want {
			t.Errorf("%s: got %v, want the advice: %s", c.cells, err, c.want)
		}
	}
}

func TestALongCellMattersOnlyIfItsColumnIsUsed(t *testing.T) {
	table := mustRead(t, "x,text\n1,a\n2,"+strings.Repeat("b", MaxCellBytes+1)+"\n3,c\n", Options{})
	check(t, showCells(table.columns[0]), table.columns[0].Err(), "1|2|3")

	const want = `!f:3: column "text": the cell is longer than the limit`
	twice, _ := Concat(table.Take([]int{2, 1}), table)
	for _, c := range []*Column{table.columns[1], twice.columns[1]} {
		_, err := c.As(Spec{Kind: Category})
		check(t, "", err, want)
		copied, _ := New(c.Verbatim())
		w, _ := NewWriter(io.Discard, "csv")
		check(t, "", w.Write(copied), want)
	}
	got, err := show(table.Take([]int{0, 2}))
	check(t, got, err, "x#1|3 text$a|c")
}

func TestHiddenMissingValuesAreNotedOnce(t *testing.T) {
	const text = "r,c,t\n#DIV/0!,a,9999-12-31\n#DIV/0!,#REF!,2024-01-01\n#NUM!,b,9999-12-31\n1,c,2024-01-02\n"
	table, err := joined(scanned(text, Options{}, 3))
	if err != nil {
		t.Fatal(err)
	}
	got, err := show(table)
	check(t, got, err, "r#|||1 c$a||b|c t@|2024-01-01||2024-01-02")
	if notes := table.Source().Notes; len(notes) != 3 || !strings.Contains(notes[0], "such as #DIV/0!") {
		t.Errorf("got the notes %q, want one for each column", notes)
	}
}

func TestARowOfUnitsGetsNoAnswer(t *testing.T) {
	model := Options{Specs: []Spec{{Name: "x"}, {Name: "shop", Kind: Category}, {Name: "y"}}, Targets: []string{"y"}}
	runCases(t, []readCase{
		{"under the target", "x,shop,y\n-,,kg\n1,a,\n", `!f:2: the row has "kg" in column "y"`, model},
		{"under an unused column", "x,shop,z\n,name,[m]\n1,a,5\n", `!f:2: the row has "[m]" in column "z"`, model},
		{"under an input", "x,shop\nm,\n1,a\n2,b\n", "!if it gives units, remove it", model},
		{"a blank question", "x,shop,note\n,a,hello\n1,b,there\n", "x#|1 shop$a|b note$hello|there", model},
	})
}

func TestIndexesAreRowNames(t *testing.T) {
	for header, want := range map[string]string{
		",x,y,z":                     "rownames",
		",,y,z":                      "rownames column2",
		"g,,y,z":                     "column2",
		"g,Unnamed: 1,y,z":           "Unnamed: 1",
		"g,x,__index_level_1__,z":    "__index_level_1__",
		"g,x,,z":                     "",
		"Unnamed: 0.1,Unnamed: 0,y,": "Unnamed: 0.1 Unnamed: 0",
	} {
		var text strings.Builder
		fmt.Fprintln(&text, header)
		for row := range 20 {
			fmt.Fprintf(&text, "a,%d,%d,0.5\n", 3*row, row%3)
		}
		var got []string
		for _, c := range mustRead(t, text.String(), Options{Header: WithHeader}).columns {
			if c.IsRowNames() {
				got = append(got, c.Name())
			}
		}
		check(t, strings.Join(got, " "), nil, want)
	}
}

func TestLabeled(t *testing.T) {
	table, _ := New(Categories("x", []string{"1", "two"}))
	taken := table.Labeled("rows").Take([]int{1, 0})
	_, err := taken.columns[0].As(Spec{})
	check(t, "", err, `!rows[1]: column "x": "two" is not a number`)
	check(t, taken.Where(1), nil, "rows[0]")
}
