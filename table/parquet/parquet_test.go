package parquet

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/parquet-go/parquet-go"

	"github.com/mixden/mixden/table"
)

func spell(t *table.Table) string {
	var text strings.Builder
	for _, c := range t.Columns() {
		fmt.Fprint(&text, c.Name(), " ", c.Kind())
		for row := range c.Len() {
			fmt.Fprint(&text, "|", c.Text(row))
		}
		text.WriteString("\n")
	}
	return text.String()
}

func sample(t testing.TB, repeats int) (*table.Table, []byte) {
	t.Helper()
	three, err := table.New(
		table.Numbers("z", []float64{1.0 / 3, math.NaN(), 1.234}),
		table.Categories("a", []string{"", "=x", "Zürich"}),
		table.Times("t", []time.Time{time.UnixMicro(1_700_000_000_123_456), time.Unix(0, 0), {}}),
	)
	if err != nil {
		t.Fatal(err)
	}
	var file bytes.Buffer
	w, err := table.NewWriter(&file, table.FormatOf("out.PARQUET"))
	if err != nil {
		t.Fatal(err)
	}
	rows := make([]int, 3*repeats)
	for i := range rows {
		rows[i] = i % 3
	}
	if err := errors.Join(w.Write(three.Take(rows[:repeats])), w.Write(three.Take(rows[repeats:])), w.Close()); err != nil {
		t.Fatal(err)
	}
	return three.Take(rows), file.Bytes()
}

func TestRoundTrip(t *testing.T) {
	for _, repeats := range []int{1, 20_000} {
		want, file := sample(t, repeats)
		got, err := table.Read(bytes.NewReader(file))
		if err != nil {
			t.Fatal(err)
		}
		if spell(got) != spell(want) || got.Where(1) != "input: row 2" {
			t.Errorf("got\n%.300s\nat %s, want\n%.300s", spell(got), got.Where(1), spell(want))
		}
	}
}

func TestTypes(t *testing.T) {
	type inner struct{ N int32 }
	type row struct {
		Small  float32
		Money  int64   `parquet:",decimal(2:18)"`
		Wide   [9]byte `parquet:",decimal(1:20)"`
		Day    int32   `parquet:",date"`
		Local  int64   `parquet:",timestamp(millisecond:local)"`
		ID     uint64
		OK     bool
		Nested inner
		List   []int32
	}
	minusTwo := [9]byte{255, 255, 255, 255, 255, 255, 255, 255, 254}
	var file bytes.Buffer
	if err := parquet.Write(&file, []row{{0.1, -125, minusTwo, 1, 0, math.MaxUint64, true, inner{7}, []int32{1, 2}}}); err != nil {
		t.Fatal(err)
	}
	got, err := table.Options{Zone: "Etc/GMT+1"}.Read(&file)
	if err != nil {
		t.Fatal(err)
	}
	const want = `Small number|0.1
Money number|-1.25
Wide number|-0.2
Day time|1970-01-02T01:00:00Z
Local time|1970-01-01T01:00:00Z
ID number|18446744073709552000
OK category|true
Nested.N number|7
`
	if spell(got) != want {
		t.Errorf("got\n%swant\n%s", spell(got), want)
	}
	if id := got.Columns()[5].Verbatim().Text(0); id != "18446744073709551615" {
		t.Errorf("the id became %s", id)
	}
	if notes := got.Source().Notes; len(notes) != 1 || !strings.Contains(notes[0], `"List"`) {
		t.Errorf("got the notes %q", notes)
	}
}

func TestErrors(t *testing.T) {
	_, good := sample(t, 1)
	var bomb bytes.Buffer
	if err := parquet.Write(&bomb, []struct{ S string }{{strings.Repeat("x", 33<<20)}}, parquet.Compression(&parquet.Zstd),
		parquet.SkipPageBounds("S"), parquet.SkipPageStatistics("S")); err != nil {
		t.Fatal(err)
	}
	for want, file := range map[string][]byte{"cut short": good[:len(good)-1], "unpacks to over": bomb.Bytes()} {
		if _, err := table.Read(bytes.NewReader(file)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %.200v, want an error with %q", err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	_, file := sample(f, 2)
	f.Add(file)
	f.Fuzz(func(_ *testing.T, file []byte) {
		if t, err := table.Read(bytes.NewReader(file)); err == nil {
			spell(t)
		}
	})
}
