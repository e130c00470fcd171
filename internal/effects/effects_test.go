package effects

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/mixden/mixden/internal/expect"
)

func generate[T any](n int, value func(step int) T) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = value(i)
	}
	return values
}

func day(step int) time.Time { return time.Date(2021, 1, 1+step, 0, 0, 0, 0, time.UTC) }

// restored returns what a value becomes with the effects of a step.
func restored(e *Estimate, step int, y float64) float64 {
	quantiles := []float64{y}
	e.Restore(step, quantiles, []float64{0})
	return quantiles[0]
}

// promoted returns a weekly series on a trend, with a promotion every 25 steps from the given one on.
func promoted(seed uint64, first int, effect func(y float64) float64) Series {
	const steps, horizon = 200, 25
	rng := rand.New(rand.NewPCG(seed, 0))
	flags := make([]float64, steps+horizon)
	for step := first; step < len(flags); step += 25 {
		flags[step] = 1
	}
	values := generate(steps, func(step int) float64 {
		y := float64(100+step/4+10*(step%7)) + 2*rng.NormFloat64()
		if flags[step] == 1 {
			return effect(y)
		}
		return y
	})
	return Series{Values: values, Horizon: horizon, Features: []Feature{Flag("promotion", flags)}, Season: 7}
}

func TestAnEffectIsTakenOutAndPutBack(t *testing.T) {
	for relative, effect := range map[bool]func(float64) float64{
		true:  func(y float64) float64 { return 3 * y },
		false: func(y float64) float64 { return y - 400 },
	} {
		s := promoted(1, 10, effect)
		s.Relative = relative
		e := Fit(s, nil)
		expect.Near(t, "a promoted value without its effect", e.Remove(s.Values)[35], 108, 6)
		expect.Near(t, "a forecast with it", restored(e, 210, 150), effect(150), 12)
		expect.Near(t, "one on another day", restored(e, 211, 140), 140, 0)
	}
}

func TestASeriesTakesAnEffectThatItNeverHadFromItsPanel(t *testing.T) {
	double := func(y float64) float64 { return 2 * y }
	fit := func(seed, first int, panel Shared) *Estimate {
		s := promoted(uint64(seed), first, double)
		s.Relative = true
		return Fit(s, panel)
	}
	panel := Share(generate(5, func(seed int) *Estimate { return fit(seed, seed, nil) }))
	expect.Near(t, "the forecast with it", restored(fit(9, 210, panel), 210, 150), 300, 10)
	expect.Near(t, "that with no panel", restored(fit(9, 210, nil), 210, 150), 150, 1e-6)
}

func TestChanceSeldomGivesADateAnEffect(t *testing.T) {
	const days, trials = 750, 20
	dates := Dates(generate(days, day))
	for name, draw := range map[string]func(*rand.Rand) float64{
		"normal noise": func(r *rand.Rand) float64 { return 100 + 5*r.NormFloat64() },
		"skewed noise": func(r *rand.Rand) float64 { return r.ExpFloat64() },
		"a slow item":  func(r *rand.Rand) float64 { return 10 * r.ExpFloat64() * math.Floor(r.Float64()+0.1) },
	} {
		found := 0.0
		for seed := range uint64(trials) {
			rng := rand.New(rand.NewPCG(seed, 0))
			values := generate(days, func(int) float64 { return draw(rng) })
			if Fit(Series{Values: values, Features: dates, Relative: true}, nil) != nil {
				found++
			}
		}
		expect.Near(t, name+": the share of series with an effect", found/trials, 0, 0.15)
	}
}
