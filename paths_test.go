package mixden_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/server"
	"github.com/mixden/mixden/table"
)

// This file crosses each path from a table to an answer with each awkward kind of table. In all of them y is normal
// with sd 1, around 2x plus the level of its shop, once the awkwardness is understood.

// A record is one row, with the texts of its columns.
type record struct{ x, shop, weight, event, y string }

// An awkwardness spoils some rows, and has the settings that make sense of them.
type awkwardness struct {
	config mixden.Config
	spoil  func(r *record, row int, y, noise float64, rng *rand.Rand)
	// question is a row that shows whether it was understood, and the rest is the right answer.
	x, shop  string
	mean, sd float64
}

var awkwardnesses = map[string]awkwardness{
	// Rows above the line are recorded a third as often, and count thrice.
	"weights": {
		config: mixden.Config{Weight: "weight"},
		spoil: func(r *record, _ int, _, noise float64, rng *rand.Rand) {
			if noise > 0 {
				r.weight = []string{"3", "0", "0"}[rng.IntN(3)]
			}
		},
		x: "0.5", shop: "a", mean: 1, sd: 1,
	},
	"strays": {
		spoil: func(r *record, row int, _, _ float64, _ *rand.Rand) {
			if row%1500 == 700 {
				r.y = "1e7"
			}
		},
		x: "0.5", shop: "b", mean: 4, sd: 1,
	},
	"markers": {
		spoil: func(r *record, row int, _, noise float64, _ *rand.Rand) {
			if row%10 == 0 {
				r.x = "-999"
				r.shop = "a"
				r.y = fmt.Sprint(-3 + noise)
			}
		},
		x: "-999", shop: "a", mean: -3, sd: 1,
	},
	"censoring": {
		config: mixden.Config{Censoring: mixden.Censoring{Event: "event"}},
		spoil: func(r *record, _ int, y, _ float64, rng *rand.Rand) {
			if end := 9*rng.Float64() - 1; y > end {
				r.event = "0"
				r.y = fmt.Sprint(end)
			}
		},
		x: "0.5", shop: "b", mean: 4, sd: 1,
	},
	"rare levels": {
		spoil: func(r *record, row int, _, noise float64, _ *rand.Rand) {
			if row%12 == 0 {
				r.x = "0"
				r.shop = fmt.Sprint("stall ", row)
				r.y = fmt.Sprint(-3 + noise)
			}
		},
		x: "0", shop: "a new stall", mean: -3, sd: 1,
	},
}

func (a awkwardness) table(n int, seed uint64) *table.Table {
	rng := rand.New(rand.NewPCG(seed, 0))
	var text strings.Builder
	text.WriteString("x,shop,weight,event,y\n")
	for row := range n {
		x, shop, noise := 2*rng.Float64()-1, rng.IntN(2), rng.NormFloat64()
		y := 2*x + 3*float64(shop) + noise
		r := record{fmt.Sprint(x), "ab"[shop : shop+1], "1", "1", fmt.Sprint(y)}
		a.spoil(&r, row, y, noise, rng)
		fmt.Fprintf(&text, "%s,%s,%s,%s,%s\n", r.x, r.shop, r.weight, r.event, r.y)
	}
	return ok(table.Options{Missing: []string{"-999"}}.Read(strings.NewReader(text.String())))
}

// ask predicts for the question, read as a file is.
func (a awkwardness) ask(t *testing.T, model *mixden.Model) dist.Mixture {
	question := ok(model.ReadOptions().Read(strings.NewReader("x,shop\n" + a.x + "," + a.shop + "\n")))
	return ok(model.Predict(t.Context(), question)).At(0)
}

func (a awkwardness) check(t *testing.T, path string, d dist.Mixture) {
	t.Helper()
	truth := distuv.Normal{Mu: a.mean, Sigma: a.sd}
	for _, level := range []float64{0.1, 0.5, 0.9} {
		about(t, fmt.Sprint(path, ": the quantile ", level), d.Quantile(level), truth.Quantile(level), 0.3)
	}
}

// served returns the mean and the sd that the server gives for the question.
func (a awkwardness) served(t *testing.T, model *mixden.Model) (mean, sd float64) {
	x := strings.Replace(a.x, "-999", "null", 1) // JSON has its own mark for a missing value
	body := fmt.Sprintf(`{"rows": [{"x": %s, "shop": %q}]}`, x, a.shop)
	request := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/v1/predict", strings.NewReader(body))
	request.Header.Set("Content-Type", "application/json")
	response := httptest.NewRecorder()
	ok(server.New(model, server.Options{})).ServeHTTP(response, request)
	var answer struct{ Rows []map[string]float64 }
	if err := json.Unmarshal(response.Body.Bytes(), &answer); err != nil || len(answer.Rows) != 1 {
		t.Fatalf("the server answered %s", response.Body)
	}
	return answer.Rows[0]["y_mean"], answer.Rows[0]["y_sd"]
}

func TestEveryPathGivesOneAnswer(t *testing.T) {
	trains(t)
	for name, a := range awkwardnesses {
		t.Run(name, func(t *testing.T) {
			data := a.table(3000, 1)
			config := a.config
			config.Targets = []string{"y"}
			config.Features = []string{"x", "shop"}
			config.Members = 2
			config.Effort = 0.05
			config.Embeddings = "none"
			config.Components = 1
			model := fit(t, data, config)
			want := a.ask(t, model)
			a.check(t, "Fit", want)

			chunks := inOrder(data, sortedBy(data, "weight"))
			sorted := fit(t, data.Take(sortedBy(data, "weight")), config)
			if !bytes.Equal(saved(ok(mixden.FitStream(t.Context(), chunks, config))), saved(sorted)) {
				t.Error("FitStream in memory gives other bytes than Fit")
			}
			onDisk := config
			onDisk.Memory = 1
			onDisk.Effort = 0.2          // there is only one cycle
			onDisk.Validation = new(0.5) // of a sample of under a thousand rows
			streamed := ok(mixden.FitStream(t.Context(), chunks, onDisk))
			a.check(t, "FitStream from disk", a.ask(t, streamed))
			if got, want := streamed.Info(), model.Info(); got.Rows != want.Rows || len(got.Notes) != len(want.Notes) ||
				!slices.Equal(got.Inputs[1].Levels, want.Inputs[1].Levels) || got.Inputs[0].Blank != want.Inputs[0].Blank {
				t.Errorf("from disk, the fit found\n%s\nand in memory\n%s", got.Summary(), want.Summary())
			}

			planned := config
			planned.Plan = ok(mixden.Search(t.Context(), data, config))
			merged := ok(mixden.Merge(parts(t, planned, func(c mixden.Config) (*mixden.Model, error) {
				return mixden.Fit(t.Context(), data, c)
			})...))
			about(t, "Merge: the sd", a.ask(t, merged).StdDev(), want.StdDev(), 0)

			p := model.NewPredictor()
			p.SetNumber("x", values(csv("x\n"+a.x+"\n"), "x")[0])
			p.SetCategory("shop", a.shop)
			about(t, "Predictor: the mean", ok(p.Predict()).Mean(), want.Mean(), 0)
			if p.Unknown() != (name == "rare levels") {
				t.Errorf("the Predictor says that the row has an unknown value: %v", p.Unknown())
			}

			mean, sd := a.served(t, model)
			about(t, "the server: the mean", mean, want.Mean(), 1e-9)
			about(t, "the server: the sd", sd, want.StdDev(), 1e-9)

			crossed := ok(mixden.CrossValidate(t.Context(), data, config, 2))
			if name == "strays" { // which have no finite price under a light tail
				about(t, "CrossValidate: the coverage", crossed.Coverage90, 0.9, 0.03)
				return
			}
			about(t, "CrossValidate: NLL", crossed.NLL, ok(model.Evaluate(t.Context(), a.table(6000, 2))).NLL, 0.06)
		})
	}
}

func TestAWeightOfTwoIsARepeatedRow(t *testing.T) {
	trains(t)
	data := generate("x w y", 600, 1, func(r *rand.Rand) []float64 {
		x, side := r.Float64(), float64(r.IntN(2))
		return []float64{x, 1 + side, x + 2*side + 0.3*r.NormFloat64()}
	})
	var twice []int
	for row, weight := range values(data, "w") {
		twice = append(twice, slices.Repeat([]int{row}, int(weight))...)
	}
	repeated := data.Take(twice)
	for name, c := range map[string]struct {
		config    mixden.Config
		tolerance float64
	}{
		// This one ends at the maximum of the likelihood, which is the same for both tables.
		"exact":   {mixden.Config{Hidden: []int{0}, Components: 1, Optimizer: "lbfgs", Validation: new(0.0)}, 1e-3},
		"default": {mixden.Config{Effort: 0.3}, 0.04},
	} {
		c.config.Features = []string{"x"}
		byCopies := fit(t, repeated, c.config)
		c.config.Weight = "w"
		byWeights := fit(t, data, c.config)
		for _, y := range []float64{0.5, 1.5, 2.5} {
			about(t, fmt.Sprint(name, ": the CDF at ", y), one(byWeights, 0.5).CDF(y), one(byCopies, 0.5).CDF(y), c.tolerance)
		}
		about(t, name+": the mean", one(byWeights, 0.5).Mean(), 0.5+4./3, 0.1)
		ones := with(repeated, mapped(repeated, "w", func(float64) float64 { return 1 }))
		nll := func(data *table.Table) float64 { return ok(byWeights.Evaluate(t.Context(), data)).NLL }
		about(t, name+": the weighted NLL", nll(data), nll(ones), 1e-9*math.Abs(nll(ones)))
	}
}
