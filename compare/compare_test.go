package compare_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/compare"
	"github.com/mixden/mixden/internal/expect"
	mt "github.com/mixden/mixden/internal/modeltest"
	"github.com/mixden/mixden/score"
	"github.com/mixden/mixden/table"
)

// shops has a target that is higher in the north by lift.
func shops(rows int, seed uint64, lift float64) *table.Table {
	return mt.Table(rows, seed, []string{"x", "region", "y"}, func(rng *rand.Rand) mt.Row {
		x, north := rng.NormFloat64(), rng.IntN(2)
		return mt.Row{"x": x, "region": []string{"south", "north"}[north], "y": 2*x + lift*float64(north) + rng.NormFloat64()}
	})
}

func staleAndFresh(t *testing.T) (stale, fresh *mixden.Model) {
	return mt.Fit(t, shops(2000, 1, 0)), mt.Fit(t, shops(2000, 2, 1))
}

func TestDifferencesAreThoseOfAPairedTTest(t *testing.T) {
	stale, fresh := staleAndFresh(t)
	data := shops(500, 3, 1)
	a, b := mt.Must(stale.Predict(t.Context(), data)), mt.Must(fresh.Predict(t.Context(), data))
	var gaps []float64
	for row, y := range mt.Floats(data, "y") {
		gaps = append(gaps, score.CRPS(b.At(row), y)-score.CRPS(a.At(row), y))
	}
	mean, sd := stat.MeanStdDev(gaps, nil)

	result := mt.Must(compare.Models(t.Context(), stale, fresh, data, compare.Options{By: []string{"region", "x"}}))
	crps := result.Scores[1]
	expect.Near(t, "the difference", crps.Difference, mean, 1e-4)
	expect.Near(t, "its standard error", crps.StdErr, sd/math.Sqrt(500), 1e-5)
	expect.Near(t, "the RMSE", result.Scores[2].B, mt.Must(fresh.Evaluate(t.Context(), data)).RMSE, 1e-9)
	expect.Near(t, "the number of slices", float64(len(result.Slices)), 2+5, 0)
	for _, slice := range result.Slices[:2] {
		if got := slice.Scores[1].Better; (got == "b") != (slice.Label == "north") {
			t.Errorf("in the %s, the better model is %q", slice.Label, got)
		}
	}
}

func TestStandardErrorsMatchTheSpreadOverSamples(t *testing.T) {
	stale, fresh := staleAndFresh(t)
	differences := map[string][]float64{}
	errs := map[string][]float64{}
	for seed := range uint64(100) {
		data := shops(100, 10+seed, 1)
		for _, d := range mt.Must(compare.Models(t.Context(), stale, fresh, data, compare.Options{By: []string{}})).Scores {
			differences[d.Score] = append(differences[d.Score], d.Difference)
			errs[d.Score] = append(errs[d.Score], d.StdErr)
		}
	}
	for name := range differences {
		expect.Near(t, name, stat.Mean(errs[name], nil)/stat.StdDev(differences[name], nil), 1, 0.2)
	}
}

func TestCopiesInAGroupCountOnce(t *testing.T) {
	stale, fresh := staleAndFresh(t)
	data := shops(50, 3, 1)
	copies := mt.Must(table.Concat(slices.Repeat([]*table.Table{data}, 4)...))
	want := mt.Must(compare.Models(t.Context(), stale, fresh, data, compare.Options{}))
	got := mt.Must(compare.Models(t.Context(), stale, fresh, copies, compare.Options{Group: "x"}))
	expect.Near(t, "the standard error", got.Scores[0].StdErr, want.Scores[0].StdErr, 1e-9)
}

func TestNoModelIsBetterThanItself(t *testing.T) {
	model := mt.Fit(t, shops(200, 1, 0))
	for _, d := range mt.Must(compare.Models(t.Context(), model, model, shops(50, 3, 0), compare.Options{})).Scores {
		if d.Difference != 0 || d.Better != "" {
			t.Errorf("got %+v", d)
		}
	}
}

func TestRowsThatRecurByChanceAreNoTrainingRows(t *testing.T) {
	coarse := func(seed uint64) *table.Table {
		return mt.Table(3000, seed, []string{"x", "y"}, func(rng *rand.Rand) mt.Row {
			x := float64(rng.IntN(40))
			return mt.Row{"x": x, "y": float64(rng.IntN(20)) + math.Floor(x/8)}
		})
	}
	model := mt.Fit(t, coarse(1))
	for seed, want := range map[uint64]int{1: 2, 2: 0} {
		if notes := mt.Must(
			compare.Models(t.Context(), model, model, coarse(seed), compare.Options{}),
		).Notes; len(
			notes,
		) != want {
			t.Errorf("seed %d: got the notes %q", seed, notes)
		}
	}
}
