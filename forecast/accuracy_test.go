package forecast_test

import (
	"flag"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/mixden/mixden/forecast"
	"github.com/mixden/mixden/table"
)

// monthly returns a wandering level with a trend, a season and noise. Odd seeds multiply them, and even ones add.
func monthly(n int, seed uint64) []float64 {
	rng := newRand(seed)
	slope := 0.1 + 0.5*rng.Float64()
	wander := 1.5 * rng.Float64()
	noise := 1 + 3*rng.Float64()
	phase := rng.Float64()
	level := 100.0
	return generate(n, func(i int) float64 {
		level += slope + wander*rng.NormFloat64()
		turn := 2 * math.Pi * (float64(i)/12 + phase)
		rest := 10*math.Sin(turn) + 4*math.Cos(2*turn) + noise*rng.NormFloat64()
		if seed%2 == 1 {
			return level * (1 + rest/100)
		}
		return level + rest
	})
}

var monthlySeries = flag.Int("series", 3, "the number of monthly series of each length")

func TestShortMonthlySeriesBeatTheSeasonalNaiveForecast(t *testing.T) {
	t.Parallel()
	each := float64(*monthlySeries)
	var allRatios, allFirst, allLast float64
	for _, n := range []int{100, 200, 400} {
		var logRatio, first, last float64
		for seed := range uint64(each) {
			data := months(monthly(n+36, uint64(n)+seed))
			model := must(forecast.Fit(t.Context(), data.Take(upTo(n)), forecast.Config{Horizon: 12}))
			e := must(model.Evaluate(t.Context(), data, 13))
			logRatio += math.Log(e.CRPS/e.NaiveCRPS) / each
			first += e.Targets[0].Steps[0].Coverage90 / each
			last += e.Targets[0].Steps[11].Coverage90 / each
		}
		t.Logf("%d points: CRPS %.2f of the naive forecast's, coverage %.2f and %.2f", n, math.Exp(logRatio), first, last)
		allRatios += logRatio / 3
		allFirst += first / 3
		allLast += last / 3
	}
	within(t, "CRPS over the naive forecast's", math.Exp(allRatios), 0.5, 0.9)
	within(t, "coverage of the first step", allFirst, 0.83, 0.97)
	within(t, "coverage of the last step", allLast, 0.8, 0.97)
}

func TestRegimesGiveTwoModesAndPathsThatStay(t *testing.T) {
	t.Parallel()
	const switching, horizon = 0.04, 20
	rng := newRand(1)
	regime := 5.0
	y := generate(4000, func(i int) float64 {
		if rng.Float64() < switching && i < 3990 {
			regime = -regime
		}
		return regime + 0.5*rng.NormFloat64()
	})
	data := steps(table.Numbers("y", y))
	config := byStep(horizon)
	config.Options.Effort = 0.4
	next := must(must(forecast.Fit(t.Context(), data, config)).Forecast(t.Context(), data, nil))
	modes := next.At(horizon - 1).Modes()
	if len(modes) != 2 {
		t.Fatalf("the modes are %v, want two", modes)
	}
	for _, mode := range modes {
		within(t, "a mode's distance from 0", math.Abs(mode.Value), 4, 6)
		stay := 0.5 + math.Copysign(math.Pow(1-2*switching, horizon), mode.Value*regime)/2
		within(t, "its mass", mode.Mass, stay-0.2, stay+0.2)
	}
	paths := must(next.Paths(t.Context(), 0, 500, 1))
	var switches, between float64
	for i := range paths.Len() {
		path := paths.Path(i, 0)
		for step := 1; step < horizon; step++ {
			if path[step]*path[step-1] < 0 {
				switches++
			}
			if math.Abs(path[step]) < 2.5 {
				between++
			}
		}
	}
	t.Logf("modes %v; %.3f of the steps switch", modes, switches/500/(horizon-1))
	within(t, "the share of steps that switch", switches/500/(horizon-1), 0.02, 0.08) // independent steps would give 0.4
	within(t, "the share between the regimes", between/500/(horizon-1), 0, 0.06)
}

// For y' = φy + noise, the forecast and the total over the horizon are normal, with known moments.
func TestAnAutoregressionGivesItsOwnStepsAndTotal(t *testing.T) {
	t.Parallel()
	const phi, horizon = 0.8, 10
	rng := newRand(2)
	last := 0.0
	data := steps(
		table.Numbers("y", generate(4000, func(int) float64 { last = phi*last + rng.NormFloat64(); return last })),
	)
	next := must(must(forecast.Fit(t.Context(), data, byStep(horizon))).Forecast(t.Context(), data, nil))
	var mean, variance, totalMean, totalVariance float64 = last, 0, 0, 0
	for step := range horizon {
		mean = phi * mean
		variance = phi*phi*variance + 1
		totalMean += mean
		totalVariance += math.Pow((1-math.Pow(phi, float64(step+1)))/(1-phi), 2)
		within(t, "a step's mean", next.At(step).Mean(), mean-0.4, mean+0.4)
		within(t, "its sd over the true one", next.At(step).StdDev()/math.Sqrt(variance), 0.8, 1.2)
	}
	paths := must(next.Paths(t.Context(), 0, 2000, 1))
	total := paths.Total(0, 0, horizon)
	within(t, "the total's mean", total.Mean(), totalMean-3, totalMean+3)
	within(
		t,
		"its sd over the true one",
		total.StdDev()/math.Sqrt(totalVariance),
		0.8,
		1.2,
	) // independent steps would give 0.43
	if modes := total.Modes(); len(modes) != 1 {
		t.Errorf("the total has the modes %v, want one", modes)
	}
	for _, p := range []float64{0.05, 0.5, 0.95} {
		want := next.At(3).Quantile(p)
		within(t, "a quantile of one step of the paths", paths.Total(0, 3, 4).Quantile(p), want-0.05, want+0.05)
		within(t, "that of the maximum", paths.Max(0, 0, horizon).Quantile(p), want, math.Inf(1))
		within(t, "that of the minimum", paths.Min(0, 0, horizon).Quantile(p), math.Inf(-1), want)
	}
	if again := must(
		next.Paths(t.Context(), 0, 2000, 1),
	); !slices.Equal(again.Path(7, 0), paths.Path(7, 0)) ||
		!math.IsNaN(paths.Total(0, 2, 11).Mean()) {
		t.Error("one seed must give the same paths, and a span past the horizon NaN")
	}
}

func TestANewLevelOrScaleDoesNotBreakTheForecast(t *testing.T) {
	t.Parallel()
	model := must(forecast.Fit(t.Context(), steps(table.Numbers("y", wave(600, 1))), byStep(12)))
	if seasons := model.Info().Seasons; !slices.Equal(seasons, []int{12}) {
		t.Errorf("the seasons are %v, want 12", seasons)
	}
	for name, c := range map[string]struct {
		from        int
		gain, shift float64
	}{"another scale": {0, 1000, 0}, "another level": {0, 1, 5000}, "a recent jump": {590, 1, 300}} {
		y := wave(600, 2)
		for i := c.from; i < len(y); i++ {
			y[i] = c.gain*y[i] + c.shift
		}
		next := must(model.Forecast(t.Context(), steps(table.Numbers("y", y)), nil))
		for step, median := range medians(next) {
			truth := 100 + 10*math.Sin(2*math.Pi*float64(step)/12)
			within(t, name+": the median's error", (median-c.shift)/c.gain-truth, -2.5, 2.5)
			within(t, name+": the sd", next.At(step).StdDev()/c.gain, 0.7, 2)
		}
	}
}

func TestOtherColumnsAndOtherSeriesHelp(t *testing.T) {
	t.Parallel()
	// Sales follow a promotion that is known in advance, and visits three steps earlier; returns follow sales.
	const stores, length, horizon = 30, 120, 3
	rng := newRand(3)
	n := stores * length
	size := func(row int) float64 { return math.Pow(10, float64(row/length%4)) }
	visits := generate(
		n,
		func(int) float64 { return rng.NormFloat64() },
	)
	promotion := generate(
		n,
		func(int) string { return []string{"none", "sale"}[rng.IntN(2)] },
	)
	expected := func(row int) float64 {
		return 20 + 2*visits[max(row-3, 0)] + map[string]float64{"sale": 5}[promotion[row]]
	}
	noise := generate(n, func(int) float64 { return 0.5 * rng.NormFloat64() })
	data := must(
		table.New(
			table.Categories("store", generate(n, func(row int) string { return fmt.Sprint("s", row/length) })),
			table.Numbers("t", generate(n, func(row int) float64 { return float64(row % length) })),
			table.Numbers("area", generate(n, size)),
			table.Numbers("visits", visits),
			table.Categories("promotion", promotion),
			table.Numbers("sales", generate(n, func(row int) float64 { return size(row) * (expected(row) + noise[row]) })),
			table.Numbers(
				"returns",
				generate(n, func(row int) float64 { return size(row) * (10 + noise[row] + 0.1*rng.NormFloat64()) }),
			),
		),
	)
	early := func(row int) bool { return row%length < length-horizon }
	history := data.Take(
		slices.DeleteFunc(upTo(n), func(row int) bool { return !early(row) }),
	)
	future := data.Take(
		slices.DeleteFunc(upTo(n), early),
	)
	config := byStep(horizon)
	config.Series = "store"
	config.Targets = []string{
		"sales",
		"returns",
	}
	config.Known = []string{
		"promotion",
	}
	config.Options.Effort = 0.5
	model := must(forecast.Fit(t.Context(), history, config))
	if info := model.Info(); fmt.Sprint(info.Known, info.Past, info.Static) != "[promotion] [visits] [area]" {
		t.Errorf("the known, past and static columns are %v, %v and %v", info.Known, info.Past, info.Static)
	}
	next := must(model.Forecast(t.Context(), history, future))
	var miss, correlation float64
	for i, median := range medians(next) {
		row := i/horizon*length + length - horizon + i%horizon
		c := next.Joint(i).Covariance()
		miss += math.Abs(median/size(row)-expected(row)) / float64(next.Len())
		correlation += c.At(0, 1) / math.Sqrt(c.At(0, 0)*c.At(1, 1)) / float64(next.Len())
	}
	within(t, "the mean error", miss, 0, 0.6) // 2.7 with neither column
	within(t, "the targets' correlation", correlation, 0.4, 1)

	_, err := model.Forecast(t.Context(), history, future.Take(upTo(future.Len()-2)))
	mentions(t, err, `"promotion"`, `series "s29"`, "118, 119")
}

func TestASeriesThatIsZeroButForOneDayAMonth(t *testing.T) {
	t.Parallel()
	rng := newRand(4)
	data := steps(table.Numbers("y", generate(900, func(i int) float64 {
		if i%30 == 7 {
			return 100 + 10*rng.NormFloat64()
		}
		return 0
	})))
	model := must(forecast.Fit(t.Context(), data, byStep(30)))
	next := must(model.Forecast(t.Context(), data, nil))
	for step := range next.Len() {
		if m := next.At(step); step == 7 {
			within(t, "the median on the day", m.Median(), 80, 120)
		} else {
			within(t, "the chance of 0", m.CDF(0), 0.85, 1)
			within(t, "the least value", m.Quantile(1e-9), 0, 0)
		}
	}
	paths := must(next.Paths(t.Context(), 0, 300, 0))
	within(t, "the month's median total", paths.Total(0, 0, 30).Median(), 80, 125)
	within(t, "the chance of nothing in a quiet spell", paths.Total(0, 10, 13).CDF(0), 0.7, 1)
}
