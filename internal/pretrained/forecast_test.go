package pretrained

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"
)

var (
	year = []float64{0.8, 0.7, 0.8, 0.9, 1, 1, 1.1, 1, 0.9, 1, 1.5, 3}
	week = []float64{0.7, 0.7, 0.7, 0.9, 1.2, 2, 0.8}

	yearly  = History{PerYear: 1}
	monthly = History{Seasons: []int{12}, PerYear: 12}
	daily   = History{Seasons: []int{7, 365}, PerYear: 365.25}
)

// with returns a history of n values on the same clock.
func (h History) with(n int, value func(t int) float64) History {
	h.Values = make([]float64, n)
	for t := range h.Values {
		h.Values[t] = value(t)
	}
	return h
}

func forecastOf(t *testing.T, h History, horizon int) Prediction {
	t.Helper()
	predictions, err := Embedded().Forecast(t.Context(), []History{h}, horizon, 1)
	if err != nil {
		t.Fatal(err)
	}
	return predictions[0]
}

func TestMediansFollowPlainPatternsOnEverySeed(t *testing.T) {
	seasonal := func(t int) float64 { return 100 * year[t%12] }
	for _, c := range []struct {
		name            string
		clock           History
		length, horizon int
		truth           func(t int) float64
		noise, worst    float64 // as shares of the truth
	}{
		{"two years of months", monthly, 24, 12, seasonal, 0.04, 0.15},
		{"29 months", monthly, 29, 12, seasonal, 0.04, 0.15},
		{"three values", monthly, 3, 3, func(int) float64 { return 100 }, 0.04, 0.15},
		{"4% a month", monthly, 60, 12, func(t int) float64 { return math.Pow(1.04, float64(t)) }, 0.02, 0.05},
		{"20% a year", yearly, 20, 5, func(t int) float64 { return math.Pow(1.2, float64(t)) }, 0.01, 0.05},
		{"a line", yearly, 20, 5, func(t int) float64 { return float64(100 + 10*t) }, 0.005, 0.07},
		{"a season of 17", History{Seasons: []int{17}}, 90, 17,
			func(t int) float64 { return 10 + 5*math.Sin(2*math.Pi*float64(t)/17) }, 0.03, 0.1},
		{"a new unit", daily, 320, 14,
			func(t int) float64 { return week[t%7] * (1 + 999*indicator(t >= 300)) }, 0.04, 0.15},
	} {
		for seed := range uint64(20) {
			rng := rand.New(rand.NewPCG(seed, 0))
			history := c.clock.with(c.length, func(t int) float64 { return c.truth(t) * (1 + c.noise*rng.NormFloat64()) })
			next := forecastOf(t, history, c.horizon)
			for step := range c.horizon {
				if got, want := next.At(step).Median(), c.truth(c.length+step); !(math.Abs(got/want-1) < c.worst) {
					t.Errorf("%s, seed %d: step %d is %.4g, want %.4g", c.name, seed, step, got, want)
				}
			}
		}
	}
}

// An autoregression of order 1 with unit shocks has an error variance of 1 + φ² + … + φ^(2(h-1)) at step h.
func TestIntervalsWidenAsAnAutoregressionsDo(t *testing.T) {
	const horizon, z90 = 9, 1.645
	rng := rand.New(rand.NewPCG(1, 0))
	for _, phi := range []float64{0, 0.7, 1} {
		var first, last []float64
		for range 30 {
			var y float64
			next := forecastOf(t, History{}.with(200, func(int) float64 {
				y = phi*y + rng.NormFloat64()
				return y
			}), horizon)
			halfWidth := func(step int) float64 { return (next.At(step).Quantile(0.95) - next.At(step).Quantile(0.05)) / 2 }
			first = append(first, halfWidth(0)/z90)
			last = append(last, halfWidth(horizon-1)/z90)
		}
		var variance float64
		for step := range horizon {
			variance += math.Pow(phi, float64(2*step))
		}
		for _, ratio := range []float64{stat.Mean(first, nil), stat.Mean(last, nil) / math.Sqrt(variance)} {
			if ratio < 0.88 || ratio > 1.2 {
				t.Errorf("φ = %v: an interval is %.2f times as wide as the true one", phi, ratio)
			}
		}
	}
}

func TestSparseDemandKeepsItsZerosAndItsMean(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 0))
	var zeros, means []float64
	for range 20 {
		history := daily.with(300, func(int) float64 { return indicator(rng.Float64() < 0.2) * float64(1+rng.IntN(9)) })
		next := forecastOf(t, history, 7).At(6)
		if q := next.Quantile(0.97); q != math.Round(q) || next.CDF(-1) != 0 {
			t.Fatalf("a count has the quantile %v, and the chance %v of being negative", q, next.CDF(-1))
		}
		zeros = append(zeros, next.CDF(0))
		means = append(means, next.Mean())
	}
	if zero, mean := stat.Mean(zeros, nil), stat.Mean(means, nil); math.Abs(zero-0.8) > 0.04 || math.Abs(mean-1) > 0.2 {
		t.Errorf("the chance of 0 is %.3f and the mean is %.3f, want 0.8 and 1", zero, mean)
	}
}

func TestARunningTotalGoesOnRising(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 0))
	var rises []float64
	for range 40 {
		total := 1000.0
		next := forecastOf(t, daily.with(300, func(int) float64 {
			total += indicator(rng.Float64() < 0.3) * 30 * rng.ExpFloat64()
			return total
		}), 30)
		if lowest := next.At(0).Quantile(1e-6); lowest < total {
			t.Errorf("from %v it can fall to %v", total, lowest)
		}
		rises = append(rises, next.At(29).Median()-total)
	}
	// The true median is about 255. The network allows for a rate that changes, so a recent burst raises its own.
	if mean := stat.Mean(rises, nil); math.Abs(mean-255) > 50 {
		t.Errorf("the median rise is %v on average, from %v to %v", mean, slices.Min(rises), slices.Max(rises))
	}
}

func TestTheUnitOfASeriesDoesNotMatter(t *testing.T) {
	shape := func(t int) float64 { return year[t%12] + 0.1*math.Sin(float64(t*t)) }
	for _, offset := range []float64{0, -1} {
		// The units avoid 1 and 100, which may be the ceilings of shares.
		inUnit := func(unit float64) float64 {
			history := monthly.with(40, func(t int) float64 { return unit * (shape(t) + offset) })
			return forecastOf(t, history, 8).At(7).Quantile(0.9) / unit
		}
		for _, unit := range []float64{1e-200, 1e-9, 1e9, 1e200} {
			if got, want := inUnit(unit), inUnit(1000); !(math.Abs(got/want-1) < 0.01) {
				t.Errorf("in units of %v the forecast is %v, want %v", unit, got, want)
			}
		}
	}
}

func TestOddHistoriesGetValidDistributions(t *testing.T) {
	nan := math.NaN()
	for _, values := range [][]float64{
		{5}, {0}, {-3}, {0, 0, 0, 0}, {7, 7, 7, 7, 7, 7, 7}, {1, 2}, {nan, 4, nan, nan}, {1, nan, nan, nan, 2},
		{1e-300, 1e300, 0, 1}, {-1e300, 1e300}, {1e-310, 2e-310, 1e-310}, append(make([]float64, 500), 1),
		slices.Concat([]float64{1}, slices.Repeat([]float64{nan}, 500), []float64{2}),
	} {
		next := forecastOf(t, History{Values: values, Seasons: []int{12, 0, 2, 2}}, 50)
		for _, step := range []int{0, 49} {
			m := next.At(step)
			if err := m.Validate(); err != nil || !(m.Quantile(0.1) <= m.Quantile(0.9)) {
				t.Errorf("after %v, step %d has the median %v and the error %v", latest(values, 4), step, m.Median(), err)
			}
		}
	}
}

func TestGapsAtTheEndCountAsStepsAhead(t *testing.T) {
	history := monthly.with(40, func(t int) float64 { return year[t%12] + 0.1*math.Sin(float64(t*t)) })
	want := forecastOf(t, history, 3).At(2)
	history.Values = append(history.Values, math.NaN(), math.NaN())
	if got := forecastOf(t, history, 1).At(0); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAForecastDependsOnItsOwnHistoryAlone(t *testing.T) {
	histories, _ := simulated(200)
	together, err := Embedded().Forecast(t.Context(), histories, 13, 3)
	if err != nil {
		t.Fatal(err)
	}
	for i, history := range histories {
		if alone := forecastOf(t, history, 5); !reflect.DeepEqual(alone.At(4), together[i].At(4)) {
			t.Fatalf("history %d gets %v alone, and %v among others", i, alone.At(4), together[i].At(4))
		}
	}
}

func TestForecastRefusesWhatItCannotAnswer(t *testing.T) {
	for _, values := range [][]float64{nil, {math.NaN()}, {1, math.Inf(1)}} {
		if _, err := Embedded().Forecast(t.Context(), []History{{Values: values}}, 1, 1); err == nil {
			t.Errorf("%v was forecast", values)
		}
	}
	one := []History{{Values: []float64{1}}}
	if _, err := Embedded().Forecast(t.Context(), one, 0, 1); err == nil {
		t.Error("a horizon of 0 was accepted")
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Embedded().Forecast(ctx, one, 1, 1); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v after cancelling", err)
	}
}
