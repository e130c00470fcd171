package score_test

import (
	"math"
	"math/rand/v2"
	"sort"
	"testing"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/expect"
	"github.com/mixden/mixden/score"
)

func TestSurvivalAgainstLifelines(t *testing.T) {
	var want struct {
		Centers, Times             []float64
		Events                     []bool
		Concordance                float64
		Steps, Survival, Low, High []float64
	}
	readJSON(t, "survival.json", &want)
	var rows []score.Lifetime
	for i, time := range want.Times {
		row := score.Lifetime{Prediction: normal(want.Centers[i], 5, nil), Low: time, High: time, Weight: 1}
		if !want.Events[i] {
			row.High = math.Inf(1)
		}
		rows = append(rows, row)
	}
	got := score.Survival(rows)
	expect.Near(t, "concordance", got.Concordance, want.Concordance, 1e-12)
	expect.Near(t, "curves", float64(len(got.Curves)), 4, 0)
	for _, point := range got.Curves[0].Points {
		step := sort.Search(len(want.Steps), func(i int) bool { return want.Steps[i] > point.Time }) - 1
		expect.Near(t, "Kaplan-Meier estimate", point.Observed, want.Survival[step], 1e-9)
		expect.Near(t, "its lower limit", point.Low, want.Low[step], 1e-9)
		expect.Near(t, "its upper limit", point.High, want.High[step], 1e-9)
	}
}

// A censoring hides part of what is known of an exact row. It reports whether the row is recorded at all.
type censoring func(row *score.Lifetime, rng *rand.Rand) bool

var censorings = map[string]censoring{
	"right": func(row *score.Lifetime, rng *rand.Rand) bool {
		if end := 2 * rng.NormFloat64(); end < row.Low {
			row.Low, row.High = end, math.Inf(1)
		}
		return true
	},
	"left": func(row *score.Lifetime, _ *rand.Rand) bool {
		if row.High < -0.5 {
			row.Low, row.High = math.Inf(-1), -0.5
		}
		return true
	},
	"interval": func(row *score.Lifetime, _ *rand.Rand) bool {
		row.Low = math.Floor(row.Low)
		row.High = row.Low + 1
		return true
	},
	"late entry": func(row *score.Lifetime, rng *rand.Rand) bool {
		row.Window = &dist.Interval{Low: rng.NormFloat64() - 1, High: math.Inf(1)}
		return row.Window.Contains(row.Low)
	},
}

// lifetimes returns rows whose true scale is 1, and which are predicted with the given one.
func lifetimes(n int, scale float64, censor censoring, rng *rand.Rand) []score.Lifetime {
	var rows []score.Lifetime
	for len(rows) < n {
		center := rng.NormFloat64()
		y := center + rng.NormFloat64()
		row := score.Lifetime{Prediction: normal(center, scale, nil), Low: y, High: y, Weight: 1}
		if censor(&row, rng) {
			rows = append(rows, row)
		}
	}
	return rows
}

func TestConcordanceIsTheCountOfPairs(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	for name, censor := range censorings {
		rows := lifetimes(200, 1, censor, rng)
		lengths := make([]float64, len(rows))
		for i := range rows {
			rows[i].Weight = rng.Float64()
			lengths[i] = math.Round(3 * rows[i].Prediction.Mean())
		}
		var pairs, concordant float64
		for i, first := range rows {
			for j, second := range rows {
				if first.High < second.Low && (second.Window == nil || second.Window.Low < first.High) {
					pairs += first.Weight * second.Weight
					concordant += first.Weight * second.Weight * min(max(lengths[j]-lengths[i]+0.5, 0), 1)
				}
			}
		}
		expect.Near(t, name, score.Concordance(rows, lengths), concordant/pairs, 1e-9)
	}
}

// A true forecast p has the expected Brier score p(1-p), which censoring must not change.
func TestBrierAndCurvesUndoCensoring(t *testing.T) {
	rows := lifetimes(5000, 1, censorings["right"], rand.New(rand.NewPCG(2, 0)))
	got := score.Survival(rows)
	var want score.Estimate
	for _, point := range got.Curves[0].Points {
		for _, row := range rows {
			p := row.Prediction.CDF(point.Time)
			want.Add(p*(1-p), 1)
		}
	}
	expect.Near(t, "Brier score", got.Brier, want.Mean(), 0.05*want.Mean())
	for _, curve := range got.Curves {
		for _, point := range curve.Points {
			expect.Near(t, curve.Group, point.Observed, point.Predicted, 0.04)
		}
	}
}

func TestCalibrationTestHasItsSizeAndPower(t *testing.T) {
	const trials = 100
	rng := rand.New(rand.NewPCG(3, 0))
	rejected := func(scale float64, censor censoring) (share float64) {
		for range trials {
			if score.Survival(lifetimes(200, scale, censor, rng)).Calibration.P < 0.05 {
				share += 1.0 / trials
			}
		}
		return share
	}
	for name, censor := range censorings {
		expect.Near(t, name+": rejections of the truth", rejected(1, censor), 0.05, 0.06)
		expect.Near(t, name+": rejections of a narrow forecast", rejected(0.6, censor), 1, 0.15)
	}
}

func TestSurvivalWithNoEvent(t *testing.T) {
	row := score.Lifetime{Prediction: normal(9, 1, nil), Low: 1, High: math.Inf(1), Weight: 1}
	got := score.Survival([]score.Lifetime{row, row})
	if got.Concordance != 0.5 || got.Calibration.P != 1 || got.Curves != nil {
		t.Errorf("got %+v", got)
	}
}
