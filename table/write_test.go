package table

import (
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
)

func written(t testing.TB, format string, parts int, columns ...*Column) string {
	t.Helper()
	var out strings.Builder
	table, err := New(columns...)
	if err != nil {
		t.Fatal(err)
	}
	w, err := NewWriter(&out, format)
	if err != nil {
		t.Fatal(err)
	}
	for range parts {
		if err := w.Write(table); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestWrite(t *testing.T) {
	columns := []*Column{
		Numbers("x", []float64{math.NaN(), math.Inf(-1)}),
		Categories("c", []string{`a"b`, ""}),
		Times("t", []time.Time{{}, time.Unix(1, 5e8)}),
	}
	rows := ",\"a\"\"b\",\n-Inf,,1970-01-01T00:00:01.5Z\n"
	check(t, written(t, "csv", 2, columns...), nil, "x,c,t\n"+rows+rows)
	check(t, written(t, "jsonl", 1, columns...), nil,
		`{"x":null,"c":"a\"b","t":null}`+"\n"+`{"x":"-Infinity","c":null,"t":"1970-01-01T00:00:01.5Z"}`+"\n")
	check(t, written(t, "json", 2, Numbers("x", []float64{1})), nil, "[\n"+`{"x":1},`+"\n"+`{"x":1}`+"\n]\n")
	check(t, written(t, "json", 2, Numbers("x", nil)), nil, "[]\n")
	check(t, written(t, "tsv", 1, Numbers("a", nil), Numbers("b", nil)), nil, "a\tb\n")
	check(t, written(t, "csv", 1, Numbers("a", []float64{math.NaN()})), nil, "a\n\"\"\n")
}

func TestTextCannotBecomeAFormula(t *testing.T) {
	for text, want := range map[string]string{
		"=1+1": "'=1+1", "@SUM(A1)": "'@SUM(A1)", "+A1": "'+A1", "-2+3": "'-2+3", "\u00a0=1": "'\u00a0=1", "\t1": "\"'\t1\"",
		"a;=1": `"a;=1"`, "-5": "-5", "-1.5e-07": "-1.5e-07", "a=b": "a=b",
	} {
		check(t, written(t, "csv", 1, Categories(text, []string{text})), nil, want+"\n"+want+"\n")
	}
}

func TestNumbersReadBackExactly(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	values := []float64{math.MaxFloat64, math.SmallestNonzeroFloat64, 1.234, 1e20}
	for range 100_000 {
		values = append(values, random.NormFloat64()*math.Pow10(random.IntN(40)-15))
	}
	for _, format := range []string{"csv", "tsv", "json", "jsonl"} {
		c := mustRead(t, written(t, format, 1, Numbers("x", values)), Options{}).Columns()[0]
		if !slices.Equal(c.Floats(), values) {
			t.Errorf("%s changed the numbers (%v)", format, c.Err())
		}
	}
}

func TestWriterErrors(t *testing.T) {
	a, _ := New(Numbers("a", []float64{1}))
	b, _ := New(Categories("a", []string{"x"}))
	w, _ := NewWriter(io.Discard, "csv")
	check(t, "", errors.Join(w.Write(a), w.Write(b)), "!columns differ")

	r, pipe := io.Pipe()
	_ = r.Close()
	w, _ = NewWriter(pipe, "csv")
	if !errors.Is(w.Write(a), io.ErrClosedPipe) || !errors.Is(w.Close(), io.ErrClosedPipe) {
		t.Error("a closed pipe was not reported by both Write and Close")
	}
	_, err := NewWriter(io.Discard, "parquet")
	check(t, "", err, "!mixden/table/parquet")
}

func BenchmarkWriteCSV(b *testing.B) {
	const rows = 100_000
	table, _ := fromFunc(
		[]string{"mean", "sd", "q0.05", "q0.5", "q0.95"},
		rows,
		func(int, int) float64 { return rand.NormFloat64() },
	)
	w, _ := NewWriter(io.Discard, "csv")
	for b.Loop() {
		_ = w.Write(table)
	}
	b.ReportMetric(rows*float64(b.N)/b.Elapsed().Seconds(), "rows/s")
}
