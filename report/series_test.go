package report

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/forecast"
	"github.com/mixden/mixden/internal/lists"
	"github.com/mixden/mixden/table"
)

// A clock turns steps into a column of times.
type clock func(steps []int) *table.Column

func dates(date func(step int) time.Time) clock {
	return func(steps []int) *table.Column { return table.Times("at", lists.Map(steps, date)) }
}

func stepNumbers(steps []int) *table.Column {
	return table.Numbers("at", lists.Map(steps, func(step int) float64 { return float64(step) }))
}

var shops = []string{"north", "south", "east", "west"}

// panelOf has a series for each shop, the latest rows first. e is standard normal.
func panelOf(steps int, times clock, value func(shop string, step int, e float64) float64) *table.Table {
	var names []string
	var numbers []int
	var values []float64
	rng := rand.New(rand.NewPCG(4, 0))
	for step := range steps {
		for _, shop := range shops {
			names = append(names, shop)
			numbers = append(numbers, step)
			values = append(values, value(shop, step, rng.NormFloat64()))
		}
	}
	rows := upTo(len(names))
	slices.Reverse(rows)
	return must(table.New(table.Categories("shop", names), times(numbers), table.Numbers("sold", values))).Take(rows)
}

func wave(_ string, step int, e float64) float64 {
	return 20 + 5*math.Sin(2*math.Pi*float64(step)/7) + e
}

func fitPanel(t *testing.T, data *table.Table) *forecast.Model {
	return must(forecast.Fit(t.Context(), data, forecast.Config{
		Time:    []string{"at"},
		Series:  "shop",
		Horizon: 7,
		Options: mixden.Config{Hidden: []int{8}, Epochs: 5, Members: 1},
	}))
}

func TestForecaster(t *testing.T) {
	for name, times := range map[string]clock{
		"days":    dates(func(step int) time.Time { return time.Date(2024, 1, 1+step, 0, 0, 0, 0, time.UTC) }),
		"years":   dates(func(step int) time.Time { return time.Date(1800+step, 1, 1, 0, 0, 0, 0, time.UTC) }),
		"numbers": stepNumbers,
	} {
		t.Run(name, func(t *testing.T) {
			past := panelOf(150, times, wave)
			model := fitPanel(t, past)
			r := reportOn(t, model, panelOf(180, times, wave))
			expectFigures(t, r, "fan fan-2 paths total next steps coverage pit")
			expectMatch(t, r.Sections[0].Intro, "3 of the 4 series")
			if r.Verdict[0].Answer != "Yes" || r.Warnings != nil {
				t.Errorf("on later rows: %v %v", r.Verdict[0], r.Warnings)
			}
			r = must(New(t.Context(), model, past, Options{Series: []string{"East"}}))
			expectMatch(t, must(r.Figure("next")).Title, "in east$")
			if r.Verdict[0].Grade != Unknown || r.Warnings == nil {
				t.Errorf("on the training rows: %v %v", r.Verdict[0], r.Warnings)
			}
			render(t, reportOn(t, must(model.WithHorizon(1)), past.Take([]int{0})))
		})
	}
}

func TestAConstantSeriesIsComparedWithItsLastValue(t *testing.T) {
	constant := func(string, int, float64) float64 { return 7 }
	r := reportOn(t, fitPanel(t, panelOf(60, stepNumbers, constant)), panelOf(80, stepNumbers, constant))
	render(t, r)
	expectMatch(t, r.Verdict[0].text(), "that of repeating the last value is 0")
}

func TestOneSeriesThatGoesWrongIsNamedAndDrawn(t *testing.T) {
	model := fitPanel(t, panelOf(150, stepNumbers, wave))
	later := panelOf(300, stepNumbers, func(shop string, step int, e float64) float64 {
		if shop == "north" && step >= 150 {
			e *= math.Pow(1.04, float64(step-150)) // faster than a forecaster can learn
		}
		return wave(shop, step, e)
	})
	r := reportOn(t, model, later)
	expectMatch(t, r.Verdict[2].text(), "In north, 90% intervals hold")
	expectMatch(t, must(r.Figure("fan-3")).Title, "in north$")
	expectFigures(t, r, "series series-2")
}
