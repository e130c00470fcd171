package mixden_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/table"
)

// drawRows returns a table with the named columns and n rows, each from draw.
func drawRows(t *testing.T, names string, n int, draw func(rng *rand.Rand, i int) []float64) *table.Table {
	t.Helper()
	rng, rows := rand.New(rand.NewPCG(7, uint64(n))), make([][]float64, n)
	for i := range rows {
		rows[i] = draw(rng, i)
	}
	data, err := table.FromRows(strings.Fields(names), rows)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// sineWithGap has x in [-3, -1] and [1, 3].
func sineWithGap(t *testing.T, n int, noise float64) *table.Table {
	return drawRows(t, "x y", n, func(rng *rand.Rand, i int) []float64 {
		x := (1 + 2*rng.Float64()) * float64(i%2*2-1)
		return []float64{x, math.Sin(2*x) + noise*rng.NormFloat64()}
	})
}

func fitPosterior(t *testing.T, data *table.Table, config mixden.Config) *mixden.Model {
	t.Helper()
	model, err := mixden.Fit(t.Context(), data, config)
	if err != nil {
		t.Fatal(err)
	}
	return model
}

// averageAt returns the mean of a statistic of the predictions at some values of x.
func averageAt(t *testing.T, model *mixden.Model, statistic func(dist.Mixture) float64, xs ...float64) (mean float64) {
	t.Helper()
	prediction, err := model.Predict(
		t.Context(),
		drawRows(t, "x", len(xs), func(_ *rand.Rand, i int) []float64 { return xs[i : i+1] }),
	)
	if err != nil {
		t.Fatal(err)
	}
	for i := range xs {
		mean += statistic(prediction.At(i)) / float64(len(xs))
	}
	return mean
}

func wantRatio(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	t.Logf("%s = %.4g, against %.4g", what, got, want)
	if !(math.Abs(got/want-1) <= tolerance) {
		t.Errorf("%s is not within %g of what it should be", what, tolerance)
	}
}

var withinSine = []float64{-2.75, -2.5, -2.25, -2, -1.75, -1.5, -1.25, 1.25, 1.5, 1.75, 2, 2.25, 2.5, 2.75}

func TestPosteriorsWidenAwayFromTheData(t *testing.T) {
	data := sineWithGap(t, 300, 0.1)
	for name, config := range map[string]mixden.Config{
		"bayes":       {Model: "bayes"},
		"one network": {Model: "bayes", Hidden: []int{10}},
		"mdn": {
			Hidden: []int{20}, Activation: "tanh", Components: 2, Optimizer: "lbfgs", Validation: new(0.0), L2: 1e-4,
			Posterior: "auto",
		},
		"mdn, kronecker":  {Hidden: []int{32, 32}, Epochs: 1000, LearningRate: 0.02, Posterior: "kronecker"},
		"mdn, last layer": {Hidden: []int{32, 32}, Epochs: 1000, LearningRate: 0.02, Posterior: "last-layer"},
		"ensemble": {
			Hidden: []int{16, 16}, Epochs: 1000, LearningRate: 0.02, Members: 3, Components: 2, Posterior: "full",
		},
	} {
		t.Run(name, func(t *testing.T) {
			model := fitPosterior(t, data, config)
			wantRatio(t, "noise", averageAt(t, model, dist.Mixture.NoiseSD, withinSine...), 0.1, 0.2)
			within := averageAt(t, model, dist.Mixture.ModelSD, withinSine...)
			for _, x := range []float64{0, -4.5, 4.5} {
				ratio := averageAt(t, model, dist.Mixture.ModelSD, x) / within
				t.Logf("model sd at %g is %.1f times the %.3f within the data", x, ratio, within)
				if !(ratio >= 3) {
					t.Error("want at least 3 times")
				}
			}
		})
	}
}

func TestBayesIsWiderBeyondACubic(t *testing.T) {
	model := fitPosterior(t, drawRows(t, "x y", 100, func(rng *rand.Rand, _ int) []float64 {
		x := 8*rng.Float64() - 4
		return []float64{x, x*x*x + 3*rng.NormFloat64()}
	}), mixden.Config{Model: "bayes"})
	wantRatio(t, "noise", model.Info().Evidence.NoiseSD, 3, 0.2)
	if within, beyond := averageAt(
		t,
		model,
		dist.Mixture.StdDev,
		-2,
		0,
		2,
	), averageAt(
		t,
		model,
		dist.Mixture.StdDev,
		-6,
		6,
	); beyond < 2*within {
		t.Errorf("sd is %g within the data and %g beyond", within, beyond)
	}
}

func TestBayesEndsTheSameFromAnyAlpha(t *testing.T) {
	data := sineWithGap(t, 300, 0.01)
	for _, hidden := range [][]int{nil, {10}} {
		var ends []*mixden.Evidence
		for _, alpha := range []float64{1e-4, 100} {
			e := fitPosterior(t, data, mixden.Config{Model: "bayes", Hidden: hidden, Alpha: alpha}).Info().Evidence
			wantRatio(t, "the first alpha", e.Path[0].Alpha, alpha, 1e-9)
			wantRatio(t, "noise", e.NoiseSD, 0.01, 0.2)
			ends = append(ends, e)
		}
		wantRatio(t, "alpha", ends[0].Alpha, ends[1].Alpha, 0.05)
		wantRatio(t, "beta", ends[0].Beta, ends[1].Beta, 0.01)
		wantRatio(t, "gamma", ends[0].Gamma, ends[1].Gamma, 0.05)
	}
}

func TestBayesFindsEachTargetsNoise(t *testing.T) {
	data := drawRows(t, "x a b", 600, func(rng *rand.Rand, i int) []float64 {
		x := 6*rng.Float64() - 3
		row := []float64{x, math.Sin(x) + 0.01*rng.NormFloat64(), x*x + rng.NormFloat64()}
		if i%4 < 2 {
			row[1+i%4] = math.NaN()
		}
		return row
	})
	e := fitPosterior(t, data, mixden.Config{Model: "bayes", Targets: []string{"a", "b"}}).Info().Evidence
	wantRatio(t, "a's noise", e.Targets[0].NoiseSD, 0.01, 0.2)
	wantRatio(t, "b's noise", e.Targets[1].NoiseSD, 1, 0.2)
}

func TestMoreRowsShrinkOnlyTheModelSD(t *testing.T) {
	few := fitPosterior(t, sineWithGap(t, 500, 0.1), mixden.Config{Model: "bayes", Hidden: []int{8}})
	many := fitPosterior(t, sineWithGap(t, 5000, 0.1), mixden.Config{Model: "bayes", Hidden: []int{8}})
	wantRatio(t, "noise", many.Info().Evidence.NoiseSD, few.Info().Evidence.NoiseSD, 0.1)
	wantRatio(
		t,
		"model sd",
		averageAt(t, many, dist.Mixture.ModelSD, withinSine...),
		averageAt(t, few, dist.Mixture.ModelSD, withinSine...)/math.Sqrt(10),
		0.25,
	)
}

func TestAPosteriorCountsAWeightAsRepeatedRows(t *testing.T) {
	row := func(i int) []float64 { return []float64{float64(i), float64(i + i*i%7)} }
	weighted := fitPosterior(t, drawRows(t, "x y w", 20, func(_ *rand.Rand, i int) []float64 { return append(row(i), 2) }),
		mixden.Config{Model: "bayes", Hidden: []int{0}, Targets: []string{"y"}, Weight: "w"})
	repeated := fitPosterior(t, drawRows(t, "x y", 40, func(_ *rand.Rand, i int) []float64 { return row(i / 2) }),
		mixden.Config{Model: "bayes", Hidden: []int{0}})
	wantRatio(t, "log evidence", weighted.Info().Evidence.LogEvidence, repeated.Info().Evidence.LogEvidence, 1e-5)
	wantRatio(
		t,
		"model sd",
		averageAt(t, weighted, dist.Mixture.ModelSD, 9),
		averageAt(t, repeated, dist.Mixture.ModelSD, 9),
		1e-4,
	)
}

func TestARDSwitchesOffNoiseInputs(t *testing.T) {
	names := "a b c"
	for i := range 10 {
		names += fmt.Sprint(" noise", i)
	}
	data := drawRows(t, names+" y", 400, func(rng *rand.Rand, _ int) (x []float64) {
		for range 13 {
			x = append(x, rng.NormFloat64())
		}
		return append(x, math.Sin(x[0])+math.Tanh(x[1])*x[2]+0.1*rng.NormFloat64())
	})
	relevance := fitPosterior(
		t,
		data,
		mixden.Config{Model: "bayes", Hidden: []int{8}, Prior: "ard"},
	).Info().
		Evidence.Relevance
	if len(relevance) != 13 {
		t.Fatalf("relevance %v", relevance)
	}
	for _, input := range relevance {
		if strings.HasPrefix(input.Column, "noise") != (input.Relevance < 0.02) {
			t.Errorf("%s has relevance %g", input.Column, input.Relevance)
		}
	}
}

func TestBayesOnDegenerateData(t *testing.T) {
	for name, truth := range map[string]func(x float64) float64{
		"no noise": func(x float64) float64 { return 2 * x },
		"constant": func(float64) float64 { return 5 },
		"huge":     func(x float64) float64 { return 1e9 * x },
	} {
		data := drawRows(t, "x y", 100, func(rng *rand.Rand, _ int) []float64 {
			x := rng.Float64()
			return []float64{x, truth(x)}
		})
		for _, config := range []mixden.Config{
			{Epochs: 20}, {Hidden: []int{5}, Prior: "ard"}, {Hidden: []int{5}, Posterior: "kronecker"},
		} {
			config.Model = "bayes"
			model := fitPosterior(t, data, config)
			wantRatio(t, name, averageAt(t, model, dist.Mixture.Mean, 0.5), truth(0.5), 1e-3)
			if sd := averageAt(t, model, dist.Mixture.StdDev, 0.5); !(sd > 0 && sd < 1e-2*truth(0.5)) {
				t.Errorf("%s: sd %g", name, sd)
			}
			if err := model.Write(&bytes.Buffer{}); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
}

func TestPosteriorsAreTheSameOnAnyThreadsAndAfterSaving(t *testing.T) {
	data := sineWithGap(t, 1100, 0.1)
	for _, structure := range []string{"full", "kronecker", "last-layer", "none"} {
		for _, config := range []mixden.Config{{Model: "bayes", Members: 2}, {Components: 2}} {
			config.Hidden, config.Epochs, config.Posterior = []int{12, 12}, 3, structure
			var files [2]bytes.Buffer
			var model *mixden.Model
			for i := range files {
				config.Threads = 1 + 2*i
				model = fitPosterior(t, data, config)
				if err := model.Write(&files[i]); err != nil {
					t.Fatal(err)
				}
			}
			if !slices.Equal(files[0].Bytes(), files[1].Bytes()) {
				t.Errorf("%+v: the files differ", config)
			}
			loaded, err := mixden.Read(&files[0])
			if err != nil {
				t.Fatal(err)
			}
			if before, after := averageAt(
				t,
				model,
				dist.Mixture.ModelSD,
				0,
				2,
			), averageAt(
				t,
				loaded,
				dist.Mixture.ModelSD,
				0,
				2,
			); before != after {
				t.Errorf("%+v: model sd was %g, and is %g after loading", config, before, after)
			}
		}
	}
}

func TestBayesStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var later int
	_, err := mixden.Fit(ctx, sineWithGap(t, 300, 0.1), mixden.Config{Model: "bayes", Progress: func(p mixden.Progress) {
		if ctx.Err() != nil {
			later++
		}
		if p.Network == 2 {
			cancel()
		}
	}})
	var interrupted *mixden.Interrupted
	if !errors.As(err, &interrupted) || !errors.Is(err, context.Canceled) || later > 0 ||
		interrupted.Model.Info().Evidence == nil {
		t.Errorf("got %v after %d more rounds", err, later)
	}
}

func TestBayesRefusals(t *testing.T) {
	data := sineWithGap(t, 50, 0.1)
	for want, config := range map[string]mixden.Config{
		"no --components":                {Model: "bayes", Components: 3},
		"no --dropout":                   {Model: "bayes", Dropout: []float64{0.1}},
		"unknown posterior":              {Posterior: "diagonal"},
		"unknown prior":                  {Model: "bayes", Prior: "flat"},
		"alpha is -1":                    {Model: "bayes", Alpha: -1},
		"need --model bayes":             {Prior: "ard"},
		"last-layer posterior leaves":    {Hidden: []int{4}, Posterior: "last-layer", Prior: "ard"},
		"GiB; choose the posterior kron": {Hidden: []int{500, 500}, Posterior: "full"},
		"over 252001 weights needs":      {Model: "bayes", Hidden: []int{500, 500}, Posterior: "full"},
	} {
		config.Progress = func(mixden.Progress) { t.Errorf("%s: training began", want) }
		if _, err := mixden.Fit(t.Context(), data, config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
