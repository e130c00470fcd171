package forecast_test

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mixden/mixden/forecast"
	"github.com/mixden/mixden/table"
)

var (
	yearShape = [12]float64{0.8, 0.7, 0.8, 0.9, 1, 1, 1.1, 1, 0.9, 1, 1.5, 3}
	weekShape = [7]float64{0.8, 0.7, 0.7, 0.7, 0.9, 1.2, 2} // from Sunday
)

func yearly(i int) time.Time  { return time.Date(1990+i, 1, 1, 0, 0, 0, 0, time.UTC) }
func monthOf(i int) time.Time { return time.Date(2020, time.Month(1+i), 1, 0, 0, 0, 0, time.UTC) }
func daily(i int) time.Time   { return time.Date(2020, 1, 1+i, 0, 0, 0, 0, time.UTC) }

// A process is a series with a known mean, and noise in proportion to it.
type process struct {
	time           func(step int) time.Time
	mean           func(step int) float64
	steps, horizon int
	noise          float64
}

// history returns the columns t and y, and any others.
func (p process) history(seed uint64, others ...*table.Column) *table.Table {
	rng := newRand(seed)
	y := generate(p.steps, func(i int) float64 { return p.mean(i) * (1 + p.noise*rng.NormFloat64()) })
	return must(table.New(append(others, table.Times("t", generate(p.steps, p.time)), table.Numbers("y", y))...))
}

// worstMiss returns the greatest error of a mean of the first series, as a share of the true one.
func (p process) worstMiss(next *forecast.Forecast) (worst float64) {
	for step := range p.horizon {
		worst = max(worst, math.Abs(next.At(step).Mean()/p.mean(p.steps+step)-1))
	}
	return worst
}

// quick is the default fit, with less effort.
func quick(horizon int) forecast.Config {
	config := byStep(horizon)
	config.Options.Effort = 0.1
	return config
}

func pretrained(t *testing.T, data *table.Table, config forecast.Config) *forecast.Forecast {
	return must(must(forecast.Pretrained(t.Context(), data, config)).Forecast(t.Context(), data, nil))
}

func seasonal(i int) float64 { return 100 * yearShape[i%12] }
func weekly(i int) float64   { return 100 * weekShape[daily(i).Weekday()] }

func growing(rate float64) func(int) float64 {
	return func(i int) float64 { return 100 * math.Pow(rate, float64(i)) }
}

func TestOrdinarySeriesAreForecastClosely(t *testing.T) {
	t.Parallel()
	newUnit := func(i int) float64 { return weekly(i) * math.Pow(1000, float64(i/200)) }
	for name, c := range map[string]struct {
		process
		tolerance float64
	}{
		"24 months":        {process{monthOf, seasonal, 24, 12, 0.04}, 0.2},
		"25 months":        {process{monthOf, seasonal, 25, 12, 0.04}, 0.2},
		"two weeks":        {process{daily, weekly, 14, 7, 0.04}, 0.2},
		"three values":     {process{monthOf, growing(1), 3, 3, 0.04}, 0.2},
		"monthly growth":   {process{monthOf, growing(1.04), 60, 12, 0.02}, 0.07},
		"yearly growth":    {process{yearly, growing(1.2), 20, 5, 0.01}, 0.1},
		"decay":            {process{monthOf, growing(0.95), 48, 12, 0.02}, 0.08},
		"a change of unit": {process{daily, newUnit, 220, 14, 0.04}, 0.15},
	} {
		for seed := range uint64(3) {
			data := c.history(seed)
			next := pretrained(t, data, quick(c.horizon))
			if seed == 0 {
				next = ahead(t, data, quick(c.horizon))
			}
			within(t, fmt.Sprint(name, ", seed ", seed, ": the worst miss"), c.worstMiss(next), 0, c.tolerance)
		}
	}
}

// panelOf returns a table of named series, each of which holds the values of the steps from its start on.
func panelOf(time func(int) time.Time, starts []int, values [][]float64) *table.Table {
	var text strings.Builder
	text.WriteString("id,t,y\n")
	for series, own := range values {
		for i, y := range own {
			fmt.Fprintf(&text, "s%d,%s,%g\n", series, time(starts[series]+i).Format("2006-01-02"), y)
		}
	}
	return csv(text.String())
}

func panelConfig(horizon int) forecast.Config {
	config := quick(horizon)
	config.Series = "id"
	return config
}

func TestAShortSeriesBorrowsItsPanelsSeason(t *testing.T) {
	t.Parallel()
	for name, p := range map[string]process{
		"months": {monthOf, seasonal, 40, 12, 0.04},
		"days":   {daily, weekly, 60, 14, 0.04},
	} {
		rng := newRand(1)
		starts := []int{p.steps - 3, 0, 0, 0, 0, 0, 0}
		values := generate(len(starts), func(series int) []float64 {
			return generate(p.steps-starts[series], func(i int) float64 {
				return float64(1+series) * p.mean(starts[series]+i) * (1 + p.noise*rng.NormFloat64())
			})
		})
		next := ahead(t, panelOf(p.time, starts, values), panelConfig(p.horizon))
		for step := range p.horizon {
			within(t, name+": the median over the truth", next.At(step).Median()/p.mean(p.steps+step), 0.8, 1.2)
		}
	}
}

func TestOneOldValueSetsNoTrend(t *testing.T) {
	t.Parallel()
	for _, first := range []float64{1, 80, 450} {
		rng := newRand(1)
		y := generate(20, func(int) float64 { return 45 + 3*rng.NormFloat64() })
		y[0] = first
		next := ahead(t, panelOf(yearly, []int{0}, [][]float64{y}), quick(6))
		within(t, fmt.Sprint("the last median after a first value of ", first), next.At(5).Median(), 41, 49)
	}
}

func TestSteadyGrowthGoesOnAmongSeriesThatWander(t *testing.T) {
	t.Parallel()
	p := process{yearly, growing(1.2), 20, 5, 0.01}
	rng := newRand(1)
	values := [][]float64{must(p.history(1).Column("y")).Floats()}
	for range 20 {
		level := 100.0
		values = append(values, generate(p.steps, func(int) float64 {
			level *= math.Exp(0.1 * rng.NormFloat64())
			return level
		}))
	}
	next := pretrained(t, panelOf(yearly, make([]int, len(values)), values), panelConfig(p.horizon))
	within(t, "the worst miss", p.worstMiss(next), 0, 0.1)
}

func TestARunningTotalNeverFallsAndHasNoCap(t *testing.T) {
	t.Parallel()
	const days, horizon, flat = 300, 30, 7
	rng := newRand(1)
	total := 0.0
	data := panelOf(daily, []int{0}, [][]float64{generate(days, func(i int) float64 {
		if rng.Float64() < 0.3 && i < days-flat {
			total += math.Round(30 * rng.ExpFloat64())
		}
		return total
	})})
	next := ahead(t, data, quick(horizon))
	within(t, "the rise over the usual one", (next.At(horizon-1).Mean()-total)/(total*horizon/days), 0.65, 1.35)
	within(t, "the least value", next.At(horizon-1).Quantile(1e-9), total, total+30)
	path := must(next.Paths(t.Context(), 0, 300, 1)).Path(0, 0)
	for step := 1; step < horizon; step++ {
		within(t, "a path's rise", path[step]-path[step-1], 0, total)
	}
}

func TestASaturatingShareStaysBelowItsCeiling(t *testing.T) {
	t.Parallel()
	for _, ceiling := range []float64{1, 100} {
		data := noisy(130, 1, func(i, e float64) float64 { return ceiling / (1 + math.Exp(2-i/25-0.15*e)) })
		last := pretrained(t, data, quick(26)).At(25)
		within(t, "the 95% quantile over the ceiling", last.Quantile(0.95)/ceiling, 0.96, 1)
	}
}

func TestIntermittentDemandKeepsItsMeanAndHasNoDates(t *testing.T) {
	t.Parallel()
	for seed := range uint64(8) {
		rng := newRand(seed)
		y := generate(500, func(int) float64 {
			if rng.Float64() > 0.15 {
				return 0
			}
			return 1 + distuv.Poisson{Lambda: 8 * rng.ExpFloat64(), Src: rng}.Rand()
		})
		data := panelOf(daily, []int{0}, [][]float64{y})
		model := must(forecast.Pretrained(t.Context(), data, quick(7)))
		next := must(model.Forecast(t.Context(), data, nil))
		means := generate(next.Len(), func(step int) float64 { return next.At(step).Mean() })
		within(t, "the mean over the history's", stat.Mean(means, nil)/stat.Mean(y, nil), 0.8, 1.2)
		within(t, "the chance of no demand", next.At(0).CDF(0), 0.75, 0.95)
		if pool := model.Info().Pools[0]; pool.Effects != nil || pool.Backtest == nil {
			t.Errorf("the effects are %v and the backtest is %v, want only a backtest", pool.Effects, pool.Backtest)
		}
	}
}

func TestTheSummaryListsOnlyMembersThatHaveASay(t *testing.T) {
	t.Parallel()
	data := process{monthOf, seasonal, 36, 6, 0.04}.history(1)
	info := must(forecast.Fit(t.Context(), data, quick(6))).Info()
	total := 0.0
	for _, member := range info.Pools[0].Members {
		total += member.Weight
		within(t, member.Name+": the loss", member.Loss, 0.01, 100)
	}
	within(t, "the sum of the weights", total, 1-1e-9, 1+1e-9)
	if info.Body != "none" {
		t.Errorf("the fitted member is %s, though six rows can't validate it", info.Body)
	}
}

func TestSeriesThatMoveTogetherHaveAWideTotal(t *testing.T) {
	t.Parallel()
	const stores, length = 9, 80
	for _, c := range []struct{ common, own, want float64 }{{10, 0.1, 90}, {0, 10, 30}} {
		rng := newRand(1)
		shocks := generate(length, func(int) float64 { return c.common * rng.NormFloat64() })
		values := generate(stores, func(int) []float64 {
			return generate(length, func(i int) float64 { return 100 + shocks[i] + c.own*rng.NormFloat64() })
		})
		next := pretrained(t, panelOf(monthOf, make([]int, stores), values), panelConfig(1))
		total := must(next.Sum(t.Context(), upTo(stores), 1000, 1)).Total(0, 0, 1)
		within(t, "the total's sd over the true one", total.StdDev()/c.want, 0.7, 1.35)
	}
}

func TestAFarTailNeverDecidesTheMean(t *testing.T) {
	t.Parallel()
	next := pretrained(t, months([]float64{0, 0, 4}), forecast.Config{Horizon: 12})
	within(t, "the mean a year after a first sale of 4", next.At(11).Mean(), 0.5, 16)
}
