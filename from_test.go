package mixden_test

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/table"
)

// shops returns rows of a wavy law in x, plus a level for each of the named shops. The noise is 0.2.
func shops(n int, seed uint64, names string, raised float64) *table.Table {
	rng := rand.New(rand.NewPCG(seed, 0))
	return rows("shop,x,z,y", n, func(i int, _ *rand.Rand) string {
		shop, x, z := names[i%len(names)], 4*rng.Float64()-2, 4*rng.Float64()-2
		return fmt.Sprintf("%c,%g,%g,%g", shop, x, z, math.Sin(x*z)+float64(shop%3)+raised+0.2*rng.NormFloat64())
	})
}

func rmse(t *testing.T, model *mixden.Model, data *table.Table) float64 {
	t.Helper()
	return ok(model.Evaluate(t.Context(), data)).RMSE
}

// counted fits, and also returns the steps that all the networks took.
func counted(t *testing.T, data *table.Table, config mixden.Config) (model *mixden.Model, steps int) {
	t.Helper()
	last := map[int]int{}
	config.Progress = func(p mixden.Progress) { last[p.Network] = p.Step }
	model = fit(t, data, config)
	for _, step := range last {
		steps += step
	}
	return model, steps
}

func TestGoingOnFromAModel(t *testing.T) {
	trains(t)
	old, fresh := shops(1200, 1, "abc", 0), shops(1500, 9, "abc", 0)
	earlier, fromScratch := counted(t, old, mixden.Config{})
	before := saved(earlier)
	from := mixden.Config{From: reloaded(earlier)}

	few := fit(t, shops(40, 2, "a", 0), from)
	between(t, "RMSE after a few rows of one shop", rmse(t, few, fresh), 0.19, 1.05*rmse(t, earlier, fresh))
	about(t, "the rows inherited", float64(few.Info().InheritedRows), 1200, 0)

	moved, steps := counted(t, shops(600, 3, "abcde", 1), from)
	between(t, "RMSE after a rise and two new shops", rmse(t, reloaded(moved), shops(1500, 9, "abcde", 1)), 0.19, 0.26)
	between(t, "the share of the steps", float64(steps)/float64(fromScratch), 0, 0.6)

	all := ok(table.Concat(old, shops(400, 4, "abcd", 0)))
	appended := fit(t, all, from)
	between(t, "RMSE after more rows", rmse(t, appended, shops(1500, 9, "abcd", 0)), 0.19, 0.24)
	if info := appended.Info(); info.InheritedRows != 0 || info.HeldOut.Rows < 50 || info.HeldOut.Rows > 150 {
		t.Errorf("%d rows are inherited and %d held out, of 400 new ones", info.InheritedRows, info.HeldOut.Rows)
	}

	shuffled := fit(t, all.Take(sortedBy(all, "x")), from)
	between(t, "RMSE with the new rows mixed in", rmse(t, shuffled, shops(1500, 9, "abcd", 0)), 0.19, 0.26)
	if shuffled.Info().HeldOut != nil {
		t.Error("rows that may have been trained on were scored as held out")
	}
	if !bytes.Equal(saved(from.From), before) {
		t.Error("the earlier model has changed")
	}
}

func TestEveryKindOfModelGoesOn(t *testing.T) {
	row := func(r *rand.Rand) []float64 {
		x := r.Float64()
		amount := float64(r.IntN(2)) * math.Exp(x+r.NormFloat64())
		return []float64{x, float64(r.IntN(3)), 1 + r.Float64(), float64(r.IntN(2)), amount, x + r.NormFloat64()}
	}
	const columns = "x class years event amount y"
	old, more := generate(columns, 150, 1, row), generate(columns, 150, 2, row)
	for name, config := range map[string]mixden.Config{
		"plain":     quick(),
		"posterior": {Hidden: []int{4}, Epochs: 3, Posterior: "last-layer"},
		"lbfgs":     {Hidden: []int{0}, Components: 1, Optimizer: "lbfgs", Epochs: 5},
		"classes":   {Targets: []string{"class"}, Classes: true, Effort: 0.02},
		"networks":  {Targets: []string{"class"}, Classes: true, Effort: 0.02, Members: 2},
		"zeros":     {Targets: []string{"amount"}, Effort: 0.02, Members: 2, Components: 2},
		"exposure":  {Targets: []string{"amount"}, Exposure: "years"},
		"censored":  {Censoring: mixden.Censoring{Event: "event"}, Effort: 0.02},
		"monotone":  {Increasing: []string{"x"}, Effort: 0.02},
		"two":       {Targets: []string{"x", "y"}, Effort: 0.02},
	} {
		earlier := reloaded(fit(t, old, config))
		later := reloaded(ok(mixden.Fit(t.Context(), more, mixden.Config{From: earlier, Effort: 0.1})))
		nll := func(m *mixden.Model) float64 { return ok(m.Evaluate(t.Context(), more)).NLL }
		between(t, name+": the change in NLL", nll(later)-nll(earlier), -0.8, 0.02)
	}
}

func TestLaterRowsMoveTheEndOfThePeriod(t *testing.T) {
	trains(t)
	level := func(day int, _ *rand.Rand) float64 { return 0.02*float64(day) + 8*float64(day/300) }
	all := daily(400, level)
	earlier := fit(t, all.Take(sortedBy(all, "day")[:600]), mixden.Config{Members: 3})
	mean, sd := onDay(reloaded(fit(t, all.Take(sortedBy(all, "day")[600:]), mixden.Config{From: earlier})), 380)
	about(t, "the mean", mean, level(380, nil), 0.7)
	about(t, "the sd", sd, 1.1, 0.3)
}

func TestWhatCantGoOnIsRefused(t *testing.T) {
	counts := generate("x y", 60, 1, func(r *rand.Rand) []float64 { return []float64{r.Float64(), float64(r.IntN(9))} })
	earlier := fit(t, counts, mixden.Config{Effort: 0.01})
	bayes := fit(t, counts, mixden.Config{Model: "bayes", Hidden: []int{2}, Epochs: 1})
	for reason, c := range map[string]struct {
		data   *table.Table
		config mixden.Config
	}{
		"Hidden differs":  {counts, mixden.Config{From: earlier, Hidden: []int{4}}},
		"Targets differs": {counts, mixden.Config{From: earlier, Targets: []string{"x"}}},
		"whole numbers":   {with(counts, mapped(counts, "y", math.Sqrt)), mixden.Config{From: earlier}},
		`"x"`:             {ok(table.New(ok(counts.Column("y")))), mixden.Config{From: earlier}},
		"a bayes model":   {counts, mixden.Config{From: bayes}},
	} {
		_, err := mixden.Fit(t.Context(), c.data, c.config)
		refused(t, err, reason)
	}
}

// The clock is a fake one, which only each round of training moves.
func TestATimeLimitLeavesAWholeModelAndItsPlan(t *testing.T) {
	const round = time.Second
	data := shops(300, 1, "abc", 0)
	for name, config := range map[string]mixden.Config{
		"no time":     {Effort: 0.2, TimeLimit: 1},
		"half a race": {Effort: 0.2, TimeLimit: 70 * round},
		"one cycle":   {Effort: 0.2, TimeLimit: 130 * round},
		"plain":       {Hidden: []int{8}, TimeLimit: 5 * round},
	} {
		var model *mixden.Model
		config.Threads = 1
		synctest.Test(t, func(t *testing.T) {
			timed := config
			timed.Progress = func(mixden.Progress) { time.Sleep(round) }
			start := time.Now()
			model = fit(t, data, timed)
			if took := time.Since(start); config.TimeLimit > 60*round && took > config.TimeLimit {
				t.Errorf("%s: the fit took %v of %v", name, took, config.TimeLimit)
			}
		})
		if model.Info().HeldOut == nil {
			t.Errorf("%s: the model has no scores", name)
		}
		path := filepath.Join(t.TempDir(), "model")
		if err := model.Save(path); err != nil {
			t.Fatal(err)
		}
		config.TimeLimit = 0
		config.Plan = ok(mixden.LoadPlan(path))
		if !bytes.Equal(saved(fit(t, data, config)), saved(model)) {
			t.Errorf("%s: its plan gives another model", name)
		}
	}
}
