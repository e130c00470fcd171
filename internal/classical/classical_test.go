package classical

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mixden/mixden/internal/expect"
)

// generate returns n values, each made from its step and a standard normal draw.
func generate(n int, seed uint64, value func(step, noise float64) float64) []float64 {
	rng := rand.New(rand.NewPCG(seed, 0))
	values := make([]float64, n)
	for i := range values {
		values[i] = value(float64(i), rng.NormFloat64())
	}
	return values
}

// autoregressive returns y' = φy + noise.
func autoregressive(n int, phi float64) []float64 {
	y := 0.0
	return generate(n, 1, func(_, e float64) float64 {
		y = phi*y + e
		return y
	})
}

func TestTheScaleMakesTheErrorsAlike(t *testing.T) {
	for want, value := range map[Scale]func(i, e float64) float64{
		{}:           func(i, e float64) float64 { return 20 + 5*i + 3*e },
		Log:          func(i, e float64) float64 { return math.Exp(i/20 + e/20) },
		{logit, 100}: func(i, e float64) float64 { return 100 / (1 + math.Exp(2-i/15+e/8)) },
	} {
		for seed := range uint64(5) {
			if got := ChooseScale(generate(100, seed, value), 1); got != want {
				t.Errorf("seed %d: the scale is %v, want %v", seed, got, want)
			}
		}
		expect.Near(t, "a value there and back", want.From(want.To(42)), 42, 1e-9)
	}
}

func TestChanceSeldomGivesACeiling(t *testing.T) {
	const trials = 200
	for _, n := range []int{5, 24, 60} {
		capped := 0.0
		for seed := range uint64(trials) {
			if ChooseScale(generate(n, seed, func(_, e float64) float64 { return 85 + 5*e }), 1).Ceiling > 0 {
				capped++
			}
		}
		expect.Near(t, "the share of series near 85 that are capped at 100", capped/trials, 0, 0.01)
	}
}

func TestMethodsContinueALine(t *testing.T) {
	line := generate(60, 1, func(i, e float64) float64 { return 10 + 2*i + e/100 })
	line[30] = math.NaN()
	logs := Log.All(line)
	const truth = 10 + 2*69
	expect.Near(t, "the damped trend", DampedTrend(line, 10).Centers[9], truth, 0.1)
	expect.Near(t, "the drift", Drift(line, 10).Centers[9], truth, 0.1)
	expect.Near(t, "theta, at half the slope", Theta(line, Scale{}, 10).Centers[9], truth-10, 0.1)
	expect.Near(t, "the linear trend", Log.From(LinearTrend(logs, Log, DampedTrend(logs, 10)).Centers[9]), truth, 0.1)
	expect.Near(t, "the trendiness", Trendiness(line), 1, 1e-4)
	expect.Near(t, "that of a constant", Trendiness([]float64{3, 3, 3}), 0, 0)
}

func TestARandomWalkSpreadsAsTheRootOfTheLead(t *testing.T) {
	walk := autoregressive(400, 1)
	for name, f := range map[string]*Forecast{
		"damped trend": DampedTrend(walk, 9),
		"theta":        Theta(walk, Scale{}, 9),
		"naive":        SeasonalNaive(walk, 1, 9),
	} {
		expect.Near(t, name+": the first spread", f.Spreads[0], 1, 0.25)
		expect.Near(t, name+": the ninth over that", f.Spreads[8]/f.Spreads[0], 3, 0.4)
	}
}

func TestAnAutoregressionAndItsShocksHaveTheirClosedForms(t *testing.T) {
	const phi = 0.7
	values := autoregressive(2000, phi)
	f := Autoregression(values, 4)
	response := []float64{1, 0, 0, 0}
	FindShocks(values).Propagate(response)
	for h := range 4 {
		decay := math.Pow(phi, float64(h+1))
		expect.Near(t, "a centre", f.Centers[h], decay*values[len(values)-1], 0.2)
		expect.Near(t, "a spread over the first", f.Spreads[h]/f.Spreads[0], math.Sqrt((1-decay*decay)/(1-phi*phi)), 0.05)
		expect.Near(t, "the response to a shock", response[h], decay/phi, 0.06)
	}
}

func TestASeasonIsKeptAndNoiseIsNot(t *testing.T) {
	const start = 5
	sine := func(i float64) float64 { return 4 * math.Sin(2*math.Pi*(i+start)/12) }
	seasons := []Season{{Period: 12}}
	var panel []*Decomposition
	for seed := range uint64(5) {
		values := generate(48, seed, func(i, e float64) float64 { return i/2 + sine(i) + e/10 })
		panel = append(panel, Decompose(values, Scale{}, start, seasons, 12))
	}
	short := Decompose([]float64{sine(46), sine(47)}, Scale{}, start+46, Share(seasons, panel, false), 12)
	for h := range 12 {
		expect.Near(t, "a series' own season", panel[0].Ahead[h], sine(float64(48+h)), 0.25)
		expect.Near(t, "a borrowed one", short.Ahead[h], sine(float64(48+h)), 0.25)
	}
	noise := Decompose(autoregressive(48, 0), Scale{}, 0, seasons, 12)
	expect.Near(t, "the season of noise", floats.Norm(noise.Ahead, math.Inf(1)), 0, 0.35)
}

func TestIntermittentDemandHasItsChanceAndSizes(t *testing.T) {
	values := generate(1000, 1, func(_, e float64) float64 { return 6 * max(math.Copysign(1, e-0.8416), 0) }) // 20% are 6
	quantiles := FitIntermittent(values, 1).AppendQuantiles(nil, 0, []float64{0.5, 0.75, 0.85, 0.99})
	if !Sparse(values) || !floats.EqualApprox(quantiles, []float64{0, 0, 6, 6}, 1e-9) {
		t.Errorf("the quantiles are %v, want 0, 0, 6 and 6", quantiles)
	}
}

func TestDistancesAreStudents(t *testing.T) {
	f := Forecast{Errors: 8}
	for _, score := range []float64{-2, 0.5, 1.6449} {
		want := distuv.StudentsT{Sigma: 0.94, Nu: 8}.Quantile(distuv.UnitNormal.CDF(score))
		expect.Near(t, "a distance", f.Distance(score), want, 0.01)
	}
}

func TestAMovingMeanSkipsGaps(t *testing.T) {
	values := []float64{1, 2, math.NaN(), 6, 10}
	if got := MovingMean(values, 3); !floats.EqualApprox(got, []float64{1.5, 1.5, 4, 8, 8}, 1e-12) {
		t.Errorf("the means are %v", got)
	}
	expect.Near(t, "the naive error", NaiveError(values, 1), stat.Mean([]float64{1, 4}, nil), 1e-12)
}
