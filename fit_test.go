package mixden_test

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/table"
)

func TestBadCallsAreRefusedWithTheReason(t *testing.T) {
	data := generate(
		"x w y",
		40,
		1,
		func(r *rand.Rand) []float64 { return []float64{r.Float64(), r.Float64() - 0.1, r.NormFloat64()} },
	)
	for reason, config := range map[string]mixden.Config{
		`"why"`:                         {Targets: []string{"why"}},
		"both a target and an input":    {Features: []string{"x", "y"}},
		"needs the gaussian kernel":     {Kernel: "laplace", Covariance: "full"},
		"choose from relu, silu, tanh":  {Activation: "swish"},
		"3 dropout rates for 2 hidden":  {Hidden: []int{4, 4}, Dropout: []float64{0.1, 0.1, 0.1}},
		"searches along lines":          {Optimizer: "lbfgs", Dropout: []float64{0.1}},
		"the limits are":                {Hidden: []int{60_000, 60_000}},
		"the weight floor is 0.6":       {Components: 2, WeightFloor: 0.6},
		"describe one target":           {Targets: []string{"x", "y"}, Censoring: mixden.Censoring{Event: "w"}},
		"a weight must be a number":     {Weight: "w"},
		"is neither 1 nor 0":            {Censoring: mixden.Censoring{Event: "w"}},
		"said to be truncated":          {Censoring: mixden.Censoring{TruncatedBelow: "0"}},
		"which has no logarithm":        {Transform: "log"},
		"need --adversarial":            {Epsilon: 0.1},
		"the number of epochs is -1":    {Epochs: -1},
		"the validation share is 1":     {Validation: new(1.0)},
		"needs the --checkpoint":        {Resume: true},
		"--checkpoint-every needs":      {CheckpointEvery: 1},
		"--effort has nothing to scale": {Effort: 2, Hidden: []int{8}, Epochs: 3},
		"a hidden layer's width is -3":  {Hidden: []int{-3}},
		"weight decay belongs to adamw": {Optimizer: "sgd", WeightDecay: new(0.1)},
	} {
		_, err := mixden.Fit(t.Context(), data, config)
		refused(t, err, reason)
	}
	_, err := mixden.Fit(t.Context(), data.Take([]int{0, 1, 2}), mixden.Config{})
	refused(t, err, "too few rows: 3")
	_, err = mixden.Fit(t.Context(), nil, mixden.Config{})
	refused(t, err, "nil")
}

func TestTheDefaultFitKeepsEachSetting(t *testing.T) {
	data := generate("x y", 100, 1, line)
	info := fit(
		t,
		data,
		mixden.Config{
			Members:      4,
			Components:   3,
			Kernel:       "laplace",
			Activation:   "tanh",
			Optimizer:    "adam",
			LearningRate: 0.002,
			Epochs:       7,
		},
	).Info()
	if len(info.Members) != 4 {
		t.Errorf("%d members", len(info.Members))
	}
	for _, m := range info.Members {
		if m.Components != 3 || m.Kernel != "laplace" || m.Activation != "tanh" ||
			!strings.Contains(string(m.Training), `"adam","learning_rate":0.002`) {
			t.Errorf("a member is %s, trained by %s", m.Network, m.Training)
		}
		about(t, "its epochs", m.History[len(m.History)-1].Epoch, 7.4, 0.4)
	}
}

func TestTheBestCheckpointIsKept(t *testing.T) {
	var reported []mixden.Loss
	held := generate("x y", 200, 2, line)
	model := fit(
		t,
		generate("x y", 12, 1, line),
		mixden.Config{Hidden: []int{32}, Epochs: 600, LearningRate: 0.02, ValidationData: held,
			Progress: func(p mixden.Progress) { reported = append(reported, p.Loss) }},
	)
	member := model.Info().Members[0]
	if !reflect.DeepEqual(reported, member.History[1:]) {
		t.Error("the callback and the model have different histories")
	}
	nll := ok(model.Evaluate(t.Context(), held)).NLL
	for _, point := range member.History {
		between(t, "a validation loss", *point.Validation, nll-1e-4, 1e38)
	}
	between(t, "the last one's excess", *reported[len(reported)-1].Validation-nll, 0.1, 1e38)
}

func TestAnInterruptedFitKeepsItsBestAndResumes(t *testing.T) {
	data := generate("x y", 100, 1, line)
	for name, config := range map[string]mixden.Config{
		"plain":   {Hidden: []int{8}, Members: 3, Epochs: 40},
		"default": {Effort: 0.05},
	} {
		unbroken := saved(fit(t, data, config))
		for _, stop := range []float64{0.03, 0.3, 0.7} {
			config.Checkpoint, config.Resume = filepath.Join(t.TempDir(), "checkpoint"), false
			ctx, cancel := context.WithCancel(t.Context())
			config.Progress = func(p mixden.Progress) {
				if p.Done > stop {
					cancel()
				}
			}
			config.Targets = []string{"y"}
			_, err := mixden.Fit(ctx, data, config)
			cancel()
			interrupted, is := errors.AsType[*mixden.Interrupted](err)
			if !is || !errors.Is(err, context.Canceled) {
				t.Fatalf("%s at %g: got %v", name, stop, err)
			}
			between(
				t,
				"the kept model's sd",
				one(ok(mixden.Read(bytes.NewReader(saved(interrupted.Model)))), 0).StdDev(),
				0.01,
				3,
			)

			config.Progress, config.Resume = nil, true
			if !bytes.Equal(saved(fit(t, data, config)), unbroken) {
				t.Errorf("%s: resuming from %g gives other bytes", name, stop)
			}
			_, err = mixden.Fit(t.Context(), generate("x y", 100, 2, line), config)
			refused(t, err, "other data")
		}
	}
}

func TestCrossValidationScoresEachRowOnce(t *testing.T) {
	i := 0
	data := generate("x day y", 120, 1, func(r *rand.Rand) []float64 {
		i++
		row := line(r)
		return []float64{row[0], float64(i % 12), row[1]}
	})
	for _, c := range []struct {
		group, by string
		rows      int
	}{{rows: 120}, {group: "day", rows: 120}, {by: "day", rows: 90}} {
		config := mixden.Config{
			Hidden:     []int{0},
			Components: 1,
			Features:   []string{"x"},
			Optimizer:  "lbfgs",
			Validation: new(0.1),
			Group:      c.group,
			ValidateBy: c.by,
		}
		result := ok(mixden.CrossValidate(t.Context(), data, config, 3))
		if result.Rows != c.rows || len(result.Folds) != 3 || result.Folds[1].Rows != c.rows/3 {
			t.Errorf("%+v: %d rows in folds %+v", c, result.Rows, result.Folds)
		}
		about(t, "RMSE", result.RMSE, 0.11, 0.03)
		about(t, "the baseline's", result.Baseline.RMSE, 1.16, 0.15)
	}
}

func TestImportanceAndStressOfALinearModel(t *testing.T) {
	row := func(r *rand.Rand) []float64 {
		x := r.NormFloat64()
		return []float64{r.NormFloat64(), x, x + r.NormFloat64()}
	}
	model := fit(t, generate("idle x y", 3000, 1, row), mixden.Config{Hidden: []int{0}, Components: 1, Optimizer: "lbfgs"})
	fresh := generate("idle x y", 3000, 2, row)
	// Shuffling x triples the squared error, which adds 1 to the NLL.
	importances := ok(model.Importance(t.Context(), fresh))
	if importances[0].Name != "x" {
		t.Errorf("the importances are %v", importances)
	}
	about(t, "x's importance", importances[0].NLL, 1, 0.15)
	about(t, "the idle input's", importances[1].NLL, 0, 0.01)
	// Moving x by d against the residual e adds d·E|e| + d²/2.
	steps := ok(model.Stress(t.Context(), fresh, 0.25, 2))
	about(t, "NLL before the attack", steps[0].NLL, ok(model.Evaluate(t.Context(), fresh)).NLL, 1e-9)
	about(t, "its rise at distance 0.5", steps[2].NLL-steps[0].NLL, 0.5*0.798+0.125, 0.07)
	about(t, "coverage there", steps[2].Coverage90, 0.748, 0.04)
}

func TestAPredictorMatchesPredictAndAllocatesNothing(t *testing.T) {
	data := mixedRows()
	model := fit(t, data, mixden.Config{Targets: []string{"a"}, Ignore: []string{"b", "day"}, Effort: 0.02})
	p := model.NewPredictor()
	p.SetNumber("x", 0.25)
	_, err := p.Predict()
	refused(t, err, `"kind" was never set`)
	p.SetNumber("kind", 1)
	_, err = p.Predict()
	refused(t, err, `"kind" is a category`)

	for _, kind := range []string{"b", "never seen"} {
		want := ok(
			model.Predict(
				t.Context(),
				ok(table.New(table.Numbers("x", []float64{0.25}), table.Categories("kind", []string{kind}))),
			),
		).At(0)
		p.SetCategory("kind", kind)
		if !reflect.DeepEqual(ok(p.Predict()), want) {
			t.Errorf("for %q, the Predictor and Predict differ", kind)
		}
	}
	if allocations := testing.AllocsPerRun(10, func() {
		p.SetNumber("x", 0.5)
		p.SetCategory("kind", "c")
		ok(p.Predict()).Quantile(0.9)
	}); allocations > 0 {
		t.Errorf("a prediction makes %g allocations", allocations)
	}
}
