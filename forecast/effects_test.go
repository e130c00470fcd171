package forecast_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/mixden/mixden/forecast"
	"github.com/mixden/mixden/table"
)

func TestRarePromotionsAreEffectsAndNoStrays(t *testing.T) {
	t.Parallel()
	const days, horizon = 193, 7
	on := []int{9, 33, 52, 81, 104, 127, 150, 172, 196}
	depth := func(i int) float64 { return float64(1+slices.Index(on, i)%3) * 10 } // 0 on other days
	numbers := func(usual float64, value func(int) float64) *table.Column {
		values := slices.Repeat([]float64{usual}, days+horizon)
		for _, day := range on {
			values[day] = value(day)
		}
		return table.Numbers("promo", values)
	}
	one := func(int) float64 { return 1 }
	tripled := func(i int) float64 { return weekly(i) * (1 + 2*min(depth(i), 1)) }
	names := generate(days+horizon, func(i int) string { return []string{"", "sale"}[min(int(depth(i)), 1)] })
	for name, c := range map[string]struct {
		column *table.Column
		mean   func(int) float64
	}{
		"0 or 1":          {numbers(0, one), tripled},
		"blank or 1":      {numbers(math.NaN(), one), tripled},
		"blank or a name": {table.Categories("promo", names), tripled},
		"blank or a size": {numbers(math.NaN(), depth), func(i int) float64 { return weekly(i) * (1 + depth(i)/10) }},
	} {
		p := process{daily, c.mean, days + horizon, horizon, 0.04}
		all := p.history(1, c.column)
		p.steps = days
		config := quick(horizon)
		config.Known = []string{"promo"}
		model := must(forecast.Fit(t.Context(), all.Take(upTo(days)), config))
		next := must(model.Forecast(t.Context(), all.Take(upTo(days)), all))
		within(t, name+": the worst miss", p.worstMiss(next), 0, 0.12)
	}
}

func TestDatesAndHolidaysHaveEffects(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		days     int
		holidays string
		factor   float64
		falls    func(day time.Time) bool
	}{
		"the month's end": {380, "", 3, func(d time.Time) bool { return d.AddDate(0, 0, 1).Day() == 1 }},
		"a payday":        {200, "", 2, func(d time.Time) bool { return d.Day() == 25 }},
		"a rush before Christmas": {1070, "", 4, func(d time.Time) bool {
			return d.Month() == time.December && d.Day() >= 18 && d.Day() <= 23
		}},
		"Thanksgiving": {1045, "US", 0.3, func(d time.Time) bool {
			return d.Month() == time.November && d.Weekday() == time.Thursday && (d.Day()-1)/7 == 3
		}},
	} {
		p := process{time: daily, steps: c.days, horizon: 21, noise: 0.05}
		p.mean = func(i int) float64 {
			if c.falls(daily(i)) {
				return c.factor * weekly(i)
			}
			return weekly(i)
		}
		if !slices.ContainsFunc(upTo(p.horizon), func(step int) bool { return c.falls(daily(p.steps + step)) }) {
			t.Fatalf("%s isn't within the horizon", name)
		}
		config := quick(p.horizon)
		config.Holidays = c.holidays
		within(t, name+": the worst miss", p.worstMiss(pretrained(t, p.history(1), config)), 0, 0.15)
	}
}

func TestStatedOffsetsSetTheLocalClock(t *testing.T) {
	t.Parallel()
	berlin := must(time.LoadLocation("Europe/Berlin"))
	hourly := func(i int) time.Time { return time.Date(2024, 3, 11, i, 0, 0, 0, time.UTC).In(berlin) }
	p := process{time: hourly, steps: 21 * 24, horizon: 24, noise: 0.04} // the clocks go forward on its last day
	p.mean = func(i int) float64 {
		if hour := hourly(i).Hour(); hour >= 8 && hour < 18 {
			return 200
		}
		return 80
	}
	stamps := table.Categories("t", generate(p.steps, func(i int) string { return hourly(i).Format(time.RFC3339) }))
	data := must(table.New(stamps, must(p.history(1).Column("y"))))
	within(t, "the worst miss", p.worstMiss(pretrained(t, data, quick(p.horizon))), 0, 0.15)
}
