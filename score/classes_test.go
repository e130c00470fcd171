package score_test

import (
	"math/rand/v2"
	"testing"

	"github.com/mixden/mixden/internal/expect"
	"github.com/mixden/mixden/score"
)

func TestClassesAgainstScikitLearn(t *testing.T) {
	var cases []struct {
		Rows []score.ClassRow
		Want score.ClassSummary
	}
	readJSON(t, "classes.json", &cases)
	for _, c := range cases {
		got := score.Classes(c.Rows)
		expect.Near(t, "log loss", got.LogLoss, c.Want.LogLoss, 1e-12)
		expect.Near(t, "Brier score", got.Brier, c.Want.Brier, 1e-12)
		expect.Near(t, "accuracy", got.Accuracy, c.Want.Accuracy, 1e-12)
		expect.Near(t, "AUC", got.AUC, c.Want.AUC, 1e-12)
	}
}

func TestReliabilityShowsTheTrueChance(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	rows := make([]score.ClassRow, 20_000)
	for i := range rows {
		p := rng.Float64()
		rows[i] = score.ClassRow{Chances: []float64{1 - p, p}, Weight: 1}
		if rng.Float64() < p*p {
			rows[i].Class = 1
		}
	}
	bins := score.Classes(rows).Reliability
	expect.Near(t, "bins", float64(len(bins)), 10, 0)
	for _, bin := range bins {
		expect.Near(t, "observed share", bin.Observed, bin.Predicted*bin.Predicted, 0.035)
	}
	expect.Near(t, "AUC with one class", score.Classes(rows[:1]).AUC, 0.5, 0)
}
