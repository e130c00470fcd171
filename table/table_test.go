package table

import (
	"errors"
	"testing"
)

func TestFold(t *testing.T) {
	for _, same := range [][2]string{
		{" Area  M2 ", "area\u00a0m²"}, {"Zu\u0308rich", "ZÜRICH"}, {"Straße", "STRASSE"},
		{"02134", "2134.00"}, {"1,50", "1.5"}, {"TRUE", "true"},
	} {
		if Fold(same[0]) != Fold(same[1]) {
			t.Errorf("%q differ", same)
		}
	}
	for _, distinct := range [][2]string{
		{"10", "1"}, {"-1", "1"}, {"1,000", "1"}, {"Zurich", "Zürich"}, {"12345678901234567890", "12345678901234567891"},
	} {
		if Fold(distinct[0]) == Fold(distinct[1]) {
			t.Errorf("%q match", distinct)
		}
	}
}

func TestColumnByName(t *testing.T) {
	table := mustRead(t, "Price,ab,AB,Weight (g)\n1,2,3,4\n", Options{})
	for name, want := range map[string]string{
		"PRICE\u00a0": "Price",
		"AB":          "AB",
		"Ab":          `!could be column "ab" or "AB"`,
		"pirce":       `!f: no column "pirce"; did you mean "Price"?`,
		"weight":      `!did you mean "Weight (g)"?`,
		"z":           `!the columns are "Price", "ab"`,
	} {
		got := ""
		c, err := table.Column(name)
		if err == nil {
			got = c.Name()
		}
		check(t, got, err, want)
	}
	if _, err := table.Column("z"); !errors.Is(err, ErrNoColumn) {
		t.Errorf("%v is not ErrNoColumn", err)
	}
}

func TestTakeKeepsDecisionsAndPlaces(t *testing.T) {
	table := mustRead(t, "x;t;c\n1,5;13/04/2024;US\n\n1,234;03/04/2024;NA\n", Options{})
	taken := table.Take([]int{1, 1})
	got, err := show(taken)
	check(t, got, err, "x#1.234|1.234 t@2024-04-03|2024-04-03 c$NA|NA")
	check(t, taken.Where(0), nil, "f:4")

	// The rows that were left behind still outweigh a model's spec.
	x, err := taken.Columns()[0].As(Spec{Decimal: "."})
	if err != nil || x.Floats()[0] != 1.234 {
		t.Errorf("got %v, %v", x, err)
	}
}

type identity int

func (n identity) Dims() (int, int)  { return int(n), int(n) }
func (identity) At(i, j int) float64 { return map[bool]float64{true: 1}[i == j] }

func TestTablesInMemory(t *testing.T) {
	table, err := FromMatrix([]string{"a", "b"}, identity(2))
	if err != nil {
		t.Fatal(err)
	}
	got, err := show(table.Take([]int{1}))
	check(t, got, err, "a#0 b#1")
	check(t, table.Take([]int{1}).Where(0), nil, "row 2")

	values := []float64{1}
	a := Numbers("a", values)
	values[0] = 2
	check(t, a.Text(0), nil, "1")

	_, err = New(a, a)
	check(t, "", err, `!two columns are named "a"`)
	_, err = New(a, Categories("b", nil))
	check(t, "", err, `!column "b" has 0 rows`)
	_, err = New(nil)
	check(t, "", err, "!is nil")
	_, err = FromRows([]string{"a"}, [][]float64{{1}, {1, 2}})
	check(t, "", err, "!row 2 has 2 values for 1 name")
}
