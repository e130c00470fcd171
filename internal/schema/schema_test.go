package schema

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/mixden/mixden/table"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// generate returns a table of so many lines of CSV.
func generate(header string, rows int, line func(row int, r *rand.Rand) string) *table.Table {
	rng := rand.New(rand.NewPCG(1, 2))
	lines := []string{header}
	for row := range rows {
		lines = append(lines, line(row, rng))
	}
	return must(table.Read(strings.NewReader(strings.Join(lines, "\n") + "\n")))
}

// learn learns the schema of a table, from chunks of so many rows.
func learn(data *table.Table, chunk int, opts Options) (*Learned, error) {
	rows := make([]int, data.Len())
	for row := range rows {
		rows[row] = row
	}
	s := &Summary{}
	for part := range slices.Chunk(rows, chunk) {
		if _, err := s.Add(data.Take(part)); err != nil {
			return nil, err
		}
	}
	return s.Learn(opts)
}

var inferred = Options{Soft: true, Infer: true}

func encoded(l *Learned, data *table.Table, row int) []float32 {
	raw := Row(make([]float64, len(l.Encoder.Inputs)), must(l.ReadInputs(data)), row)
	inputs := make([]float32, l.Encoder.Layout().Width())
	l.Encoder.Encode(inputs, raw, 0)
	return inputs
}

func TestChunksGiveTheSchemaOfTheWhole(t *testing.T) {
	data := generate("x,flag,shop,day,y", 2000, func(row int, r *rand.Rand) string {
		flag, y := 0, r.ExpFloat64()
		if row == 1990 { // only the last chunk has the flag, and a negative target
			flag, y = 1, -1
		}
		return fmt.Sprintf("%g,%d,s%d,2024-%02d-01,%g", r.NormFloat64(), flag, row/40, 1+row%12, y)
	})
	whole := must(learn(data, 2000, inferred))
	if len(whole.Encoder.Inputs) != 4 || whole.Transforms[0].Min != nil && *whole.Transforms[0].Min > -1 {
		t.Errorf("left out %v, with the rules %q", whole.LeftOut, RulesOf(whole.Transforms[0]))
	}
	for _, chunk := range []int{7, 300} {
		got, want := must(json.Marshal(must(learn(data, chunk, inferred)).Schema)), must(json.Marshal(whole.Schema))
		if !slices.Equal(got, want) {
			t.Errorf("chunks of %d give\n%s\nand the whole\n%s", chunk, got, want)
		}
	}
}

func TestRulesAreFoundFromTheValues(t *testing.T) {
	for want, draw := range map[string]func(r *rand.Rand) float64{
		"":                          func(r *rand.Rand) float64 { return r.NormFloat64() },
		"whole numbers, at least 0": func(r *rand.Rand) float64 { return math.Floor(3 * r.ExpFloat64()) },
		"in steps of 0.25":          func(r *rand.Rand) float64 { return math.Round(20*r.NormFloat64()) / 4 },
		"at least 0":                func(r *rand.Rand) float64 { return max(r.NormFloat64(), 0) },
		"at least -1, at most 2":    func(r *rand.Rand) float64 { return min(max(2*r.NormFloat64(), -1), 2) },
		"often exactly 0.123":       func(r *rand.Rand) float64 { return []float64{0.123, r.NormFloat64()}[r.IntN(2)] },
		"whole numbers, at least 1, at most 5": func(r *rand.Rand) float64 {
			return min(max(math.Round(4+0.9*r.NormFloat64()), 1), 5)
		},
		"at least 0, at most 100": func(r *rand.Rand) float64 { return 100 * r.Float64() },
	} {
		data := generate("y", 2000, func(_ int, r *rand.Rand) string { return fmt.Sprint(draw(r)) })
		if got := RulesOf(must(learn(data, 2000, inferred)).Transforms[0]); got != want {
			t.Errorf("found %q, want %q", got, want)
		}
	}
}

func TestAFewAmountsHaveALimitAtZero(t *testing.T) {
	even := SummarizeTarget([]float64{1.1, 2.3, 2.9, 3.4, 3.8, 4.1, 4.5, 4.8, 5.2, 5.7, 6.3, 7.5})
	undetected := even
	undetected.Below = tallyOf(slices.Repeat([]float64{1}, 12))
	for name, c := range map[string]struct {
		summary TargetSummary
		limited bool
	}{
		"counts":                  {SummarizeTarget([]float64{0, 1, 1, 2, 2, 2, 3, 3, 4, 5}), true},
		"skewed":                  {SummarizeTarget([]float64{0.2, 0.5, 0.7, 1.1, 1.6, 2.5, 4.2, 7.9, 15, 48}), true},
		"even":                    {even, false},
		"below a detection limit": {undetected, true},
	} {
		target := must(numberTarget(c.summary, Rules{}, inferred, true))
		if limited := target.Min != nil && *target.Min == 0; limited != c.limited {
			t.Errorf("%s: the rules are %q", name, RulesOf(&target.Transform))
		}
	}
}

func TestAStrayIsFencedOffAndAHeavyTailIsNot(t *testing.T) {
	for name, c := range map[string]struct {
		draw   func(row int, r *rand.Rand) float64
		strays int
	}{
		"a typing error": {func(row int, r *rand.Rand) float64 { return r.NormFloat64() + 1e6*float64(row/999) }, 1},
		"log-normal":     {func(_ int, r *rand.Rand) float64 { return math.Exp(2 * r.NormFloat64()) }, 0},
	} {
		data := generate("y", 1000, func(row int, r *rand.Rand) string { return fmt.Sprint(c.draw(row, r)) })
		l := must(learn(data, 100, inferred))
		if notes := must(l.Admit(data, must(l.Read(data)).Observed)); len(notes) != c.strays {
			t.Errorf("%s: the notes are %q", name, notes)
		}
	}
}

func TestAnExtendedSchemaEncodesTheEarlierRowsAsBefore(t *testing.T) {
	line := func(firstShop, year int) func(int, *rand.Rand) string {
		return func(row int, r *rand.Rand) string {
			shop := []string{"", fmt.Sprint("once", year, row), fmt.Sprint("s", firstShop+row%3)}[min(row%10, 2)]
			return fmt.Sprintf("%g,%s,%d-%02d-01,%g", r.NormFloat64(), shop, year, 1+row%12, r.NormFloat64())
		}
	}
	old, more := generate("x,shop,day,y", 200, line(0, 2023)), generate("x,shop,day,y", 200, line(2, 2024))
	earlier := must(learn(old, 200, Options{}))
	later := must(learn(more, 200, Options{Earlier: &Earlier{Schema: &earlier.Schema}}))
	for row := range old.Len() {
		if got, want := encoded(later, old, row), encoded(earlier, old, row); !slices.Equal(got, want) {
			t.Fatalf("row %d is encoded as %v, and was %v", row, got, want)
		}
	}
	shop := slices.Index(later.Encoder.Sources(), 1)
	trend := slices.Index(later.Encoder.Sources(), 2)
	var codes []float32
	for row := range more.Len() {
		codes = append(codes, encoded(later, more, row)[shop])
	}
	slices.Sort(codes)
	// One old shop, the rare ones, the blanks, and two new shops.
	codes = slices.Compact(codes)
	if len(codes) != 5 || !slices.Equal(codes[1:], []float32{3, 4, 5, 6}) {
		t.Errorf("the new rows have the codes %v", codes)
	}
	if encoded(later, more, 11)[trend] <= encoded(later, more, 0)[trend] {
		t.Error("the trend stands still in the new period")
	}
}
