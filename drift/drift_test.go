package drift_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/mixden/mixden/drift"
	"github.com/mixden/mixden/internal/expect"
	mt "github.com/mixden/mixden/internal/modeltest"
	"github.com/mixden/mixden/table"
)

// customers returns rows in which twin follows x, after change has had its way with each.
func customers(rows int, seed uint64, change func(mt.Row, *rand.Rand)) *table.Table {
	names := []string{"x", "twin", "idle", "plan", "town", "y"}
	return mt.Table(rows, seed, names, func(rng *rand.Rand) mt.Row {
		x := rng.NormFloat64()
		twin := x + 0.2*rng.NormFloat64()
		row := mt.Row{
			"x":    x,
			"twin": twin,
			"idle": rng.NormFloat64(),
			"plan": []string{"basic", "basic", "basic", "plus"}[rng.IntN(4)],
			"town": fmt.Sprint("town ", int(math.Exp(6*rng.Float64()))),
			"y":    x + twin + rng.NormFloat64(),
		}
		if change != nil {
			change(row, rng)
		}
		return row
	})
}

func TestEachKindOfMoveIsNamed(t *testing.T) {
	model := mt.Fit(t, customers(2000, 1, nil))
	sometimes := func(name string, value any) func(mt.Row, *rand.Rand) {
		return func(row mt.Row, rng *rand.Rand) {
			if rng.IntN(5) == 0 {
				row[name] = value
			}
		}
	}
	for _, c := range []struct {
		name   string
		change func(mt.Row, *rand.Rand)
		moved  string
	}{
		{"a shift", func(row mt.Row, _ *rand.Rand) { row["idle"] = row["idle"].(float64) + 0.5 }, "[idle]"},
		{"a wider spread", func(row mt.Row, _ *rand.Rand) { row["idle"] = 1.6 * row["idle"].(float64) }, "[idle]"},
		{"blanks", sometimes("idle", math.NaN()), "[idle]"},
		{"a new level", sometimes("plan", "gold"), "[plan]"},
		{"another spelling", func(row mt.Row, _ *rand.Rand) { row["plan"] = row["plan"].(string) + " " }, "[]"},
		{"a broken link", func(row mt.Row, _ *rand.Rand) { row["twin"] = -row["twin"].(float64) }, "[y_mean novelty]"},
	} {
		report := mt.Must(drift.Check(t.Context(), model, customers(2000, 2, c.change), drift.Options{}))
		var moved []string
		for _, change := range append(report.Inputs, report.Predictions...) {
			if change.Moved {
				moved = append(moved, change.Name)
			}
		}
		if report.Novelty.Moved {
			moved = append(moved, "novelty")
		}
		if fmt.Sprint(moved) != c.moved || report.Moved != (moved != nil) {
			t.Errorf("after %s, %v moved, and not %s", c.name, moved, c.moved)
		}
	}
}

// For a normal shifted by d standard deviations the PSI is d², of which deciles keep about 96%.
func TestPSIOfAShiftedNormal(t *testing.T) {
	model := mt.Fit(t, customers(300, 1, nil))
	shifted := customers(8000, 2, func(row mt.Row, _ *rand.Rand) { row["idle"] = row["idle"].(float64) + 0.5 })
	report := mt.Must(drift.Check(t.Context(), model, shifted, drift.Options{Reference: customers(8000, 3, nil)}))
	expect.Near(t, "PSI", report.Inputs[0].PSI, 0.96*0.25, 0.03)
	expect.Near(t, "the new mean", report.Inputs[0].Mean.After, 0.5, 0.04)
	expect.Near(t, "the new sd", report.Inputs[0].SD.After, 1, 0.04)
}

func TestFalseAlarmsAreRareAtAnySize(t *testing.T) {
	var alarms, checks float64
	for _, trained := range []int{60, 1000} {
		model := mt.Fit(t, customers(trained, 1, nil))
		for _, rows := range []int{1, 10, 100, 1000} {
			for seed := range uint64(20) {
				report := mt.Must(drift.Check(t.Context(), model, customers(rows, 10+seed, nil), drift.Options{}))
				checks++
				if report.Moved {
					alarms++
					t.Logf("%d rows against %d: %+v", rows, trained, report)
				}
			}
		}
	}
	expect.Near(t, "the share of false alarms", alarms/checks, 0, 0.02)
}
