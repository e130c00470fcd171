package forecast_test

import (
	"math"
	"testing"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/forecast"
	"github.com/mixden/mixden/table"
)

// noisy returns a series of values, each made from its step and a standard normal draw.
func noisy(n int, seed uint64, value func(step, noise float64) float64) *table.Table {
	rng := newRand(seed)
	return steps(table.Numbers("y", generate(n, func(i int) float64 { return value(float64(i), rng.NormFloat64()) })))
}

// ahead fits a series, and forecasts it.
func ahead(t *testing.T, data *table.Table, config forecast.Config) *forecast.Forecast {
	return must(must(forecast.Fit(t.Context(), data, config)).Forecast(t.Context(), data, nil))
}

func TestARuleThatTheHistoryBreaksDoesNotBind(t *testing.T) {
	t.Parallel()
	steady := func(_, e float64) float64 { return 50 + e }
	dropping := func(i, e float64) float64 { return 50 - 70*math.Floor(i/150) + e }
	rating := func(_, e float64) float64 { return min(math.Round(4+e), 5) }
	for name, c := range map[string]struct {
		fitted, later func(step, noise float64) float64
		mean, sd      float64
	}{
		"the minimum": {steady, dropping, -20, 1},
		"the maximum": {rating, func(_, e float64) float64 { return math.Round(40 + e) }, 40, 1},
		"the step":    {rating, func(_, e float64) float64 { return 2.5 + e/20 }, 2.5, 0.05},
	} {
		model := must(forecast.Fit(t.Context(), noisy(150, 1, c.fitted), byStep(2)))
		next := must(model.Forecast(t.Context(), noisy(200, 2, c.later), nil))
		within(t, name+": the mean", next.At(0).Mean(), c.mean-c.sd, c.mean+c.sd)
		within(t, name+": the sd", next.At(0).StdDev(), c.sd/2, 2*c.sd)
		within(t, name+": the total",
			must(next.Paths(t.Context(), 0, 300, 0)).Total(0, 0, 2).Mean()/2, c.mean-c.sd, c.mean+c.sd)
		within(
			t,
			name+": the backtest's last CRPS",
			must(
				model.Evaluate(t.Context(), noisy(900, 2, func(i, e float64) float64 { return c.later(min(i, 199), e) }), 100),
			).CRPS,
			0,
			2*c.sd,
		)
	}
}

func TestATrendPassesOnlyAGuessedMaximum(t *testing.T) {
	t.Parallel()
	rising := noisy(150, 1, func(i, e float64) float64 { return 0.3 + 0.0044*i + 0.003*e })
	within(t, "the mean of a series that rises through 1", ahead(t, rising, byStep(14)).At(13).Mean(), 1.005, 1.03)

	config := byStep(14)
	config.Options.Rules = map[string]mixden.Rules{"y": {Max: new(1.0)}}
	within(t, "the greatest value under a given maximum", ahead(t, rising, config).At(13).Quantile(1-1e-9), 0.98, 1)
}

func TestFallingDemandStopsAtZero(t *testing.T) {
	t.Parallel()
	falling := func(i, e float64) float64 { return 125 - i + e }
	for name, value := range map[string]func(step, noise float64) float64{
		"amounts":           falling,
		"counts":            func(i, e float64) float64 { return math.Round(falling(i, e)) },
		"dwindling demand":  func(i, e float64) float64 { return 100 * math.Exp(-i/25+e/10) },
		"demand that sinks": func(i, e float64) float64 { return (100 - 98*math.Floor(i/100)) * (1 + e/10) },
	} {
		next := ahead(t, noisy(120, 1, value), byStep(12))
		within(t, name+": the least value", next.At(11).Quantile(1e-9), 0, 2)
		within(t, name+": the last mean", next.At(11).Mean(), 0, 3)
		within(t, name+": the first sd", next.At(0).StdDev(), 0.05, 2)
	}

	config := byStep(12)
	config.Options.Rules = map[string]mixden.Rules{"y": {Min: new(math.Inf(-1))}}
	within(t, "the mean with no minimum", ahead(t, noisy(120, 1, falling), config).At(11).Mean(), -8, -3)
}
