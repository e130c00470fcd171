package forecast_test

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/mixden/mixden/forecast"
	"github.com/mixden/mixden/table"
)

func sawtooth(i float64) float64 { return 20 + 3*math.Mod(i, 7) }

func TestStrayValuesLeaveTheForecastAlone(t *testing.T) {
	t.Parallel()
	const n = 210
	for _, c := range []struct {
		at    []float64
		value float64
	}{
		{[]float64{200}, 9999}, {[]float64{208}, -9999}, {[]float64{203}, 120},
		{[]float64{3}, 9999}, {[]float64{0}, 9999}, {[]float64{90, 204, 205}, 9999},
	} {
		next := ahead(t, noisy(n, 1, func(i, e float64) float64 {
			if slices.Contains(c.at, i) {
				return c.value
			}
			return sawtooth(i) + e
		}), byStep(7))
		for step := range next.Len() {
			m := next.At(step)
			within(t, fmt.Sprint(c, ": the median's error"), m.Median()-sawtooth(float64(step)), -1.5, 1.5)
			within(t, fmt.Sprint(c, ": the width of the 90% interval"), m.Quantile(0.95)-m.Quantile(0.05), 2.2, 5.5)
		}
	}
}

func TestTheLatestStraysMayBeANewLevel(t *testing.T) {
	t.Parallel()
	const n = 200
	shifted := func(i, e float64) float64 { return sawtooth(i) + e + 300*math.Floor(i/n) }
	model := must(forecast.Fit(t.Context(), noisy(n, 1, shifted), byStep(7)))
	for since, want := range []float64{0, 0.25, 0.57, 0.75, 0.84, 0.89, 1, 1} {
		next := must(model.Forecast(t.Context(), noisy(n+since, 1, shifted), nil))
		within(t, fmt.Sprint("the chance of the new level after ", since), next.At(6).Survival(150), want-0.02, want+0.02)
		within(t, "that of a path which keeps to it",
			must(next.Paths(t.Context(), 0, 300, 0)).Min(0, 0, 7).Survival(150), want-0.1, want+0.1)
	}
}

func TestSeasonsKeepToTheLocalClock(t *testing.T) {
	t.Parallel()
	const zone, before = "Europe/Berlin", 30 * 24
	berlin := must(time.LoadLocation(zone))
	truth := func(at time.Time) float64 { return map[bool]float64{false: 10, true: 15}[at.Hour() == 8] }
	for _, change := range []time.Time{
		time.Date(2023, 10, 29, 0, 0, 0, 0, berlin),
		time.Date(2024, 3, 31, 0, 0, 0, 0, berlin),
	} {
		rng := newRand(1)
		times := generate(before+200, func(i int) time.Time { return change.Add(time.Duration(i-before) * time.Hour) })
		data := must(
			table.New(
				table.Times("t", times),
				table.Numbers("y", generate(len(times), func(i int) float64 { return truth(times[i]) + 0.2*rng.NormFloat64() })),
			),
		)
		config := byStep(24)
		config.Options.Timezone = zone
		model := must(forecast.Fit(t.Context(), data.Take(upTo(before)), config))
		for _, since := range []int{0, 5, 20, 30, 72, 170} {
			next := must(model.Forecast(t.Context(), data.Take(upTo(before+since)), nil))
			for step, median := range medians(next) {
				within(t, fmt.Sprint("the error at ", next.Time(step), " from hour ", since),
					median-truth(next.Time(step)), -0.6, 0.6)
			}
		}
		within(t, "the naive forecast's CRPS", must(model.Evaluate(t.Context(), data, 20)).NaiveCRPS, 0.1, 0.2)
	}
}

func TestAnOnOffSeriesKeepsItsSeason(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		n           int
		off, on, sd float64
	}{{203, 0, 8, 0}, {203, 0, 80, 8}, {203, 12.5, 80, 8}, {700, 0, 80, 8}} {
		next := ahead(t, noisy(c.n, 1, func(i, e float64) float64 {
			if math.Mod(i, 7) < 5 {
				return c.on + c.sd*e
			}
			return c.off
		}), byStep(7))
		for step := range next.Len() {
			if m := next.At(step); step < 5 {
				within(t, fmt.Sprint(c, ": the mean when on"), m.Mean(), c.on-0.1-c.sd, c.on+0.1+c.sd)
				within(t, fmt.Sprint(c, ": its sd"), m.StdDev(), 0.75*c.sd, 0.5+1.4*c.sd)
			} else {
				within(t, fmt.Sprint(c, ": the mean when off"), m.Mean(), c.off-0.2, c.off+0.2)
				within(t, fmt.Sprint(c, ": the chance of just that"), m.CDF(c.off+0.01)-m.CDF(c.off-0.01), 0.95, 1)
			}
		}
	}
}
