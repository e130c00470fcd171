package series

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/mixden/mixden/internal/nn"
)

func generate(n int, seed uint64, value func(i float64, rng *rand.Rand) float64) []float64 {
	rng := rand.New(rand.NewPCG(seed, 0))
	values := make([]float64, n)
	for i := range values {
		values[i] = value(float64(i), rng)
	}
	return values
}

func sine(i, period float64) float64 { return math.Sin(2 * math.Pi * i / period) }

func TestFindSeasons(t *testing.T) {
	var walk float64
	wander := func(_ float64, r *rand.Rand) float64 {
		walk += r.NormFloat64()
		return walk
	}
	noisy := func(mean func(i float64) float64) func(float64, *rand.Rand) float64 {
		return func(i float64, r *rand.Rand) float64 { return mean(i) + r.NormFloat64() }
	}
	for name, c := range map[string]struct {
		value           func(i float64, rng *rand.Rand) float64
		suggested, want []int
	}{
		"noise":        {noisy(func(float64) float64 { return 0 }), nil, nil},
		"a walk":       {wander, nil, nil},
		"a trend":      {noisy(func(i float64) float64 { return i }), []int{12}, nil},
		"one on trend": {noisy(func(i float64) float64 { return i + 2*sine(i, 17) }), nil, []int{17}},
		"two":          {noisy(func(i float64) float64 { return 3*sine(i, 24) + 2*sine(i, 168) }), nil, []int{24, 168}},
		"suggested":    {noisy(func(i float64) float64 { return sine(i, 7) }), []int{5, 7}, []int{7}},
	} {
		if got := FindSeasons([][]float64{generate(2000, 1, c.value)}, c.suggested); !slices.Equal(got, c.want) {
			t.Errorf("%s: the seasons are %v, want %v", name, got, c.want)
		}
	}
}

// The series has a gap, strays and a break, whose mending looks ahead unless Until prevents it.
func TestARowKnowsNothingAfterItsOrigin(t *testing.T) {
	y := generate(
		120,
		2,
		func(i float64, r *rand.Rand) float64 { return sine(i, 6) + 0.1*r.NormFloat64() + 50*math.Floor(i/70) },
	)
	y[0] = math.NaN()
	y[30] = math.NaN()
	y[31] = math.NaN()
	y[4] = 99
	y[50] = -99
	y[90] = 999
	y[91] = 999
	past := make([]float32, len(y))
	for i := range past {
		past[i] = float32(i) / 10
	}
	d := &Design{Horizon: 15, Window: 8, Seasons: []int{3, 6}, Typical: []float64{1}}
	if err := d.Prepare(Layout{Lowest: []float64{-3}, Past: nn.Inputs{Numbers: 1}}); err != nil {
		t.Fatal(err)
	}
	track := func(steps int) *Track {
		return d.Track(Series{Values: [][]float64{y[:steps]}, Past: Columns{1, past[:steps]}})
	}
	whole := track(len(y))
	path := d.EmptyPath()
	path.weights = slices.Repeat(
		[]float64{0.1},
		d.Horizon*d.regressors,
	)
	path.spreads = slices.Repeat(
		[]float64{1},
		2*d.Horizon,
	)
	if breaks := whole.Findings(0).Breaks; len(breaks) != 1 || breaks[0].Step != 70 {
		t.Errorf("the breaks are %v, want one at 70", breaks)
	}
	encode := func(q Question) ([]float32, Anchor) {
		row := make([]float32, d.Inputs(true).Width())
		anchors := make([]Anchor, 1)
		d.Encode(row, anchors, q, path)
		return row, anchors[0]
	}
	for origin := 1; origin < len(y); origin++ {
		for lead := 1; lead <= d.Horizon; lead++ {
			got, anchor := encode(Question{d.Until(whole, origin), origin, lead})
			if want, wanted := encode(Question{track(origin + 1), origin, lead}); !slices.Equal(got, want) || anchor != wanted {
				t.Fatalf("origin %d, lead %d: later steps change the row", origin, lead)
			}
		}
	}
}

func TestTheGuessContinuesATrendAndASeasonExactly(t *testing.T) {
	truth := func(i float64, _ *rand.Rand) float64 { return 3 + 0.5*i + 4*sine(i, 12) }
	d := &Design{Seasons: []int{12}, Typical: []float64{1}}
	f := &d.Track(Series{Values: [][]float64{generate(40, 0, truth)}}).filters[0]
	for lead := 1; lead <= 30; lead++ {
		if got, want := f.guess(39, lead), truth(float64(39+lead), nil); math.Abs(got-want) > 1e-9 {
			t.Fatalf("lead %d: the guess is %v, want %v", lead, got, want)
		}
	}
}

// The errors have the size 1, and follow a regressor of the size 0.001 by chance.
func TestARegressorThatWasNearZeroIsPenalised(t *testing.T) {
	const rows, size, correlation = 100, 0.001, 0.2
	product := rows * size * correlation
	s := sums{size: 2, stride: 3, prior: []float64{0, 0}}
	s.total = []float64{rows, 0, 0, 0, rows * size * size, product, 0, product, rows}
	if weight := s.solve(Blocks, 10)[1]; math.Abs(weight) > 0.1 {
		t.Errorf("its weight is %.3g, want about 0; least squares gives 200", weight)
	}
}

func TestTheFirstValueBarelyMovesTheDrift(t *testing.T) {
	values := slices.Repeat([]float64{45}, 20)
	values[0] = 80
	f := newFilter(nil, Clock{})
	f.run(values)
	if drift := f.at(19).slowDrift; math.Abs(drift) > 0.25 {
		t.Errorf("the drift is %.3g, want about 0; the mean change is -1.8", drift)
	}
}
