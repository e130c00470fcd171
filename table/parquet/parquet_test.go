package parquet

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/format"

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
	if err := errors.Join(
		w.Write(three.Take(rows[:repeats])),
		w.Write(three.Take(rows[repeats:])),
		w.Close(),
	); err != nil {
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
	if err := parquet.Write(
		&file,
		[]row{{0.1, -125, minusTwo, 1, 0, math.MaxUint64, true, inner{7}, []int32{1, 2}}},
	); err != nil {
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

func written[T any](t testing.TB, rows []T, metadata ...string) []byte {
	t.Helper()
	var options []parquet.WriterOption
	for pair := range slices.Chunk(metadata, 2) {
		options = append(options, parquet.KeyValueMetadata(pair[0], pair[1]))
	}
	var file bytes.Buffer
	if err := parquet.Write(&file, rows, options...); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

type wait struct{ Wait int64 }

// arrowSchema returns the metadata by which Arrow's writers say that Wait is a duration.
func arrowSchema(t testing.TB, unit arrow.TimeUnit) []string {
	t.Helper()
	var message bytes.Buffer
	schema := arrow.NewSchema([]arrow.Field{{Name: "Wait", Type: &arrow.DurationType{Unit: unit}}}, nil)
	if err := ipc.NewWriter(&message, ipc.WithSchema(schema)).Close(); err != nil {
		t.Fatal(err)
	}
	return []string{"ARROW:schema", base64.StdEncoding.EncodeToString(message.Bytes())}
}

func fiftyMinutes(t testing.TB) map[string][]byte {
	type clock struct {
		Wait int64 `parquet:",time(microsecond)"`
	}
	type interval struct {
		Wait [12]byte `parquet:",interval"`
	}
	const spark = `{"type":"struct","fields":[{"name":"Wait","type":"interval day to second"}]}`
	const pandas = `{"columns":[{"field_name":"Wait","numpy_type":"timedelta64[ns]"}]}`
	return map[string][]byte{
		"seconds":      written(t, []wait{{3e3}}, arrowSchema(t, arrow.Second)...),
		"milliseconds": written(t, []wait{{3e6}}, arrowSchema(t, arrow.Millisecond)...),
		"microseconds": written(t, []wait{{3e9}}, arrowSchema(t, arrow.Microsecond)...),
		"nanoseconds":  written(t, []wait{{3e12}}, arrowSchema(t, arrow.Nanosecond)...),
		"Spark":        written(t, []wait{{3e9}}, "org.apache.spark.sql.parquet.row.metadata", spark),
		"fastparquet":  written(t, []clock{{3e9}}, "pandas", pandas),
		"DuckDB":       written(t, []interval{{[12]byte{8: 0xc0, 9: 0xc6, 10: 0x2d}}}),
	}
}

func TestDurationsAreSeconds(t *testing.T) {
	for name, file := range fiftyMinutes(t) {
		got, err := table.Read(bytes.NewReader(file))
		if err != nil || spell(got) != "Wait number|3000\n" {
			t.Fatalf("%s: got %v and %v", name, got, err)
		}
		column := got.Columns()[0]
		spec := column.Spec()
		if _, err := column.As(spec); err != nil || !spec.Duration {
			t.Errorf("%s: got the spec %+v and %v", name, spec, err)
		}
		spec.Duration = false
		if _, err := column.As(spec); !strings.Contains(fmt.Sprint(err), "in no known unit") {
			t.Errorf("%s: a model of plain numbers got %v", name, err)
		}
	}
}

func TestPeriodsAreTimes(t *testing.T) {
	for frequency, want := range map[string]string{
		"Y-DEC": "1972-01-01", "Q-DEC": "1970-07-01", "M": "1970-03-01", "W-SUN": "1970-01-05", "D": "1970-01-03",
	} {
		pandas := `{"columns":[{"field_name":"Wait","numpy_type":"period[` + frequency + `]"}]}`
		got, err := table.Read(bytes.NewReader(written(t, []wait{{2}}, "pandas", pandas)))
		if err != nil || spell(got) != "Wait time|"+want+"T00:00:00Z\n" {
			t.Errorf("%s: got %v and %v, want %s", frequency, got, err, want)
		}
	}
}

// hadoopLZ4 only claims to be that codec.
type hadoopLZ4 struct{ compress.Codec }

func (hadoopLZ4) CompressionCodec() format.CompressionCodec { return format.Lz4 }

func TestUnsupportedIsNotDamaged(t *testing.T) {
	var file bytes.Buffer
	if err := parquet.Write(&file, []wait{{1}}, parquet.Compression(hadoopLZ4{&parquet.Uncompressed})); err != nil {
		t.Fatal(err)
	}
	for feature, data := range map[string][]byte{"LZ4": file.Bytes(), "encrypted": []byte("PARE\x00\x00")} {
		_, err := table.Read(bytes.NewReader(data))
		if !errors.Is(err, errors.ErrUnsupported) || !strings.Contains(err.Error(), feature) {
			t.Errorf("got %v, want %s to be unsupported", err, feature)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, file := range fiftyMinutes(f) {
		f.Add(file)
	}
	_, file := sample(f, 2)
	f.Add(file)
	f.Fuzz(func(_ *testing.T, file []byte) {
		if t, err := table.Read(bytes.NewReader(file)); err == nil {
			spell(t)
		}
	})
}
