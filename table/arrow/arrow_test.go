package arrow

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"os"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/mixden/mixden/table"
	_ "github.com/mixden/mixden/table/parquet"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func encode(format string, tables ...*table.Table) []byte {
	var out bytes.Buffer
	w := must(table.NewWriter(&out, format))
	for _, t := range tables {
		must(0, w.Write(t))
	}
	return must(&out, w.Close()).Bytes()
}

func TestReadsWhatPyarrowWrote(t *testing.T) {
	const want = "int,id,half,single,double,money,flag,text," +
		"view,level,day,clock,zoned,local,uuid,place.x,nothing,span\n" +
		"-7,18446744073709551615,0.5,0.1,0.3333333333333333,-12.34,true,café,longer than twelve bytes,red," +
		"2024-03-15,18:05:00,2024-03-15T12:00:00.25Z,2024-03-15T12:00:00.25," +
		"00000000-0000-0000-0000-000000000abc,1.5,,86400\n,,,,,,,,,,,,,,,,,\n"
	for _, path := range []string{"testdata/columns.arrows", "testdata/columns.feather"} {
		read := must(table.Options{Zone: "Europe/Paris"}.ReadFile(path))
		var spelled []*table.Column
		for _, c := range read.Columns() {
			spelled = append(spelled, c.Verbatim())
		}
		if got := string(encode("csv", must(table.New(spelled...)))); got != want {
			t.Errorf("%s:\ngot  %s\nwant %s", path, got, want)
		}
		zoned, local := must(read.Column("zoned")).Floats()[0], must(read.Column("local")).Floats()[0]
		if zoned-local != 3600 {
			t.Errorf("%s: noon in Paris is %v seconds before noon in UTC", path, zoned-local)
		}
		if notes := read.Source().Notes; len(notes) != 1 {
			t.Errorf("%s: got the notes %q, want one for the list", path, notes)
		}
	}
}

func TestTypesSayWhatCellsDoNot(t *testing.T) {
	for _, path := range []string{"testdata/declared.feather", "testdata/declared.parquet"} {
		var got []string
		for _, c := range must(table.ReadFile(path)).Columns() {
			got = append(got, fmt.Sprint(c.Kind(), c.Levels(), c.Spec().Zone))
		}
		const want = "category [7 8]|category [NA Chad]|time []Asia/Tokyo|time []|time []"
		if strings.Join(got, "|") != want {
			t.Errorf("%s: got %q, want %s", path, got, want)
		}
	}
}

var mixed = must(table.New(
	table.Numbers("x", []float64{0.1, math.NaN(), -3e200}),
	table.Categories("name", []string{"a", "b", ""}),
	table.Times("at", []time.Time{{}, time.Unix(1e9, 5000), time.Unix(-1e9, 0)})))

func TestRoundTrip(t *testing.T) {
	none := mixed.Take(nil)
	for _, parts := range [][]*table.Table{{mixed, none, mixed}, {none}} {
		for _, format := range []string{"arrow", "feather"} {
			read := must(table.Read(bytes.NewReader(encode(format, parts...))))
			if got, want := encode("csv", read), encode("csv", parts...); !bytes.Equal(got, want) {
				t.Errorf("%s: got %s, want %s", format, got, want)
			}
		}
	}
}

func TestAFileIsReadByItsFooter(t *testing.T) {
	file := encode("feather", mixed)
	// Blank out the schema's message, which only a reader from the front would need.
	const start = 8
	clear(file[start:][:8+binary.LittleEndian.Uint32(file[start+4:])])
	if got, want := encode("csv", must(table.Read(bytes.NewReader(file)))), encode("csv", mixed); !bytes.Equal(got, want) {
		t.Errorf("got %s, want %s", got, want)
	}
}

// The sender waits for each answer, so a reader that wanted more would never end.
func TestEachBatchComesBeforeTheNextIsSent(t *testing.T) {
	r, pipe := io.Pipe()
	answered, one := make(chan struct{}), must(table.New(table.Numbers("x", []float64{1})))
	go func() {
		w := must(table.NewWriter(pipe, "arrow"))
		for range 3 {
			must(0, w.Write(one))
			<-answered
		}
		pipe.CloseWithError(w.Close())
	}()
	row := 0
	for chunk, err := range (table.Options{Specs: []table.Spec{{Name: "x"}}}).ReadChunks(r) {
		if row++; err != nil || chunk.Len() != 1 || chunk.Where(0) != fmt.Sprint("input: row ", row) {
			t.Fatalf("got %v and %v", chunk, err)
		}
		answered <- struct{}{}
	}
}

func TestRefusesWhatWouldLoseRows(t *testing.T) {
	stream, file := encode("arrow", mixed), must(os.ReadFile("testdata/columns.feather"))
	unended, _, _ := bytes.Cut(file, []byte(streamMagic+"\x00\x00\x00\x00"))
	for want, data := range map[string][]byte{
		"cut short":  stream[:len(stream)-20],
		"one stream": append(bytes.Clone(stream), stream...),
		"damaged":    unended,
	} {
		if _, err := table.Read(bytes.NewReader(data)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// Unchecked, a count of two billion ends the process for want of memory.
func TestSurvivesAHugeCountAnywhere(t *testing.T) {
	for _, path := range []string{"testdata/columns.arrows", "testdata/columns.feather"} {
		sound := must(os.ReadFile(path))
		for i := 0; i+4 <= len(sound); i += 4 {
			data := bytes.Clone(sound)
			copy(data[i:], "\xf0\xff\xff\x7f")
			if read, err := table.Read(bytes.NewReader(data)); err == nil && read.Len() != 2 {
				t.Errorf("%s: damage at byte %d gave %d rows", path, i, read.Len())
			}
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(must(os.ReadFile("testdata/columns.arrows")))
	f.Add(must(os.ReadFile("testdata/columns.feather")))
	f.Add(encode("feather", mixed))
	f.Fuzz(func(_ *testing.T, data []byte) { _, _ = table.Read(bytes.NewReader(data)) })
}
