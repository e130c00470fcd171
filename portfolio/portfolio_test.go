package portfolio_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/internal/expect"
	mt "github.com/mixden/mixden/internal/modeltest"
	"github.com/mixden/mixden/portfolio"
	"github.com/mixden/mixden/query"
	"github.com/mixden/mixden/table"
)

var numbers = []string{"a", "b", "c", "d", "e", "f"}

// linear has six numeric inputs, of which a is shifted, and a category. Its noise has an sd of 3.
func linear(rows int, seed uint64, shift float64) *table.Table {
	return mt.Table(rows, seed, append(numbers, "zone", "y"), func(rng *rand.Rand) mt.Row {
		row := mt.Row{"zone": []string{"rare", "usual"}[min(rng.IntN(5), 1)]}
		for _, name := range numbers {
			row[name] = rng.NormFloat64()
		}
		row["a"] = row["a"].(float64) + shift
		row["y"] = 10 + 5*row["a"].(float64) + 3*rng.NormFloat64()
		return row
	})
}

func fill(t *testing.T, model *mixden.Model, opts portfolio.Options, chunks ...*table.Table) *portfolio.Portfolio {
	p := mt.Must(portfolio.New(model, opts))
	for _, chunk := range chunks {
		if err := p.Add(t.Context(), chunk); err != nil {
			t.Fatal(err)
		}
	}
	return p
}

func totalOf(t *testing.T, model *mixden.Model, data *table.Table) portfolio.Total {
	return mt.Must(fill(t, model, portfolio.Options{}, data).Totals(t.Context()))[0][0]
}

// leastSquaresSD returns the textbook sd of the error in a total of new rows, in units of the noise's:
// √(N + g'(X'X)⁻¹g), where g is the sum of their rows of the design matrix.
func leastSquaresSD(training, rows *table.Table) float64 {
	design := func(t *table.Table) *mat.Dense {
		x := mat.NewDense(t.Len(), len(numbers)+2, nil)
		for j, name := range numbers {
			x.SetCol(j, mt.Floats(t, name))
		}
		for row := range t.Len() {
			x.Set(row, len(numbers)+len(mt.Must(t.Column("zone")).Text(row))%2, 1)
		}
		return x
	}
	var gram mat.Dense
	var g, solved mat.VecDense
	gram.Mul(design(training).T(), design(training))
	g.MulVec(design(rows).T(), mat.NewVecDense(rows.Len(), slices.Repeat([]float64{1}, rows.Len())))
	_ = solved.SolveVec(&gram, &g)
	return math.Sqrt(float64(rows.Len()) + mat.Dot(&g, &solved))
}

func TestOneLinearMemberHasTheDoubtOfLeastSquares(t *testing.T) {
	training := linear(600, 1, 0)
	model := mt.Fit(t, training)
	usual := linear(5000, 2, 0)
	var rare []int
	for row := range usual.Len() {
		if mt.Must(usual.Column("zone")).Text(row) == "rare" {
			rare = append(rare, row)
		}
	}
	for name, rows := range map[string]*table.Table{
		"a few rows":        linear(10, 3, 0),
		"many rows":         usual,
		"a rare level":      usual.Take(rare),
		"shifted rows":      linear(2000, 4, 1.5),
		"copies of one row": usual.Take(make([]int, 2000)),
	} {
		total := totalOf(t, model, rows)
		noise := total.Noise / math.Sqrt(float64(rows.Len()))
		expect.Near(t, name+": noise", noise, 3, 0.45)
		sd := noise * leastSquaresSD(training, rows)
		expect.Near(t, name+": sd", total.StdDev(), sd, 0.08*sd)
		expect.Near(t, name+": its parts", math.Hypot(total.Noise, total.Doubt), total.StdDev(), 1e-6*sd)
		means := mt.Must(query.Query{}.Answer(t.Context(), query.FromModel(model, rows)))
		mean := floats.Sum(mt.Floats(means, "y_mean"))
		expect.Near(t, name+": mean", total.Mean(), mean, 1e-6*sd)
		expect.Near(t, name+": quantile", total.Quantile(0.95), mean+1.645*total.StdDev(), 0.04*sd)
	}
}

// With far more training rows than new ones, a total is nearly a sum of independent draws.
func TestRareClaimsAgainstSimulation(t *testing.T) {
	claims := func(rows int, seed uint64) *table.Table {
		return mt.Table(rows, seed, []string{"x", "y"}, func(rng *rand.Rand) mt.Row {
			return mt.Row{"x": rng.Float64(), "y": distuv.Poisson{Lambda: 0.02, Src: rng}.Rand() * rng.ExpFloat64()}
		})
	}
	config := mixden.Config{Hidden: []int{0}, Components: 1, Optimizer: "lbfgs", Validation: new(0.0)}
	config.Rules = map[string]mixden.Rules{"y": {Min: new(0.0)}}
	model := mt.Must(mixden.Fit(t.Context(), claims(20_000, 1), config))
	rng := rand.New(rand.NewPCG(1, 0))
	for _, size := range []int{1, 40, 900} {
		rows := claims(size, 2)
		prediction := mt.Must(model.Predict(t.Context(), rows))
		sums, draws := make([]float64, 10_000), make([]float64, 10_000)
		for row := range size {
			prediction.At(row).Sample(draws, rng)
			floats.Add(sums, draws)
		}
		slices.Sort(sums)
		total := totalOf(t, model, rows)
		expect.Near(t, "the least total", total.Quantile(0), 0, 0)
		for _, level := range []float64{0.05, 0.3, 0.6, 0.9, 0.99} {
			y := stat.Quantile(level, stat.Empirical, sums, nil)
			expect.Near(
				t,
				fmt.Sprint("the CDF of ", size, " rows at ", y),
				total.CDF(y),
				stat.CDF(y, stat.Empirical, sums, nil),
				0.02,
			)
		}
	}
}

func TestGroupsChunksAndThreads(t *testing.T) {
	model := mt.Fit(t, linear(100, 1, 0))
	first, second := linear(700, 2, 0), linear(301, 3, 0)
	whole := mt.Must(table.Concat(first, second))
	answer := func(threads int, chunks ...*table.Table) *table.Table {
		opts := portfolio.Options{By: []string{"zone"}, Draws: 200, Threads: threads}
		return mt.Must(fill(t, model, opts, chunks...).Answer(t.Context(), query.Query{}))
	}
	got, want := answer(3, first, second), answer(1, whole)
	for _, name := range []string{"rows", "y_total_mean", "y_total_sd", "y_total_q0.05"} {
		if !reflect.DeepEqual(mt.Floats(got, name), mt.Floats(want, name)) {
			t.Errorf("%s is %v in chunks, and %v whole", name, mt.Floats(got, name), mt.Floats(want, name))
		}
	}
	expect.Near(t, "the rows of the groups", floats.Sum(mt.Floats(got, "rows")), 1001, 0)
	expect.Near(t, "their means", floats.Sum(mt.Floats(got, "y_total_mean")), totalOf(t, model, whole).Mean(), 1e-3)
}

func TestRefusals(t *testing.T) {
	model := mt.Fit(t, linear(50, 1, 0))
	if _, err := fill(t, model, portfolio.Options{}).Totals(t.Context()); err == nil {
		t.Error("no rows had a total")
	}
	many := mt.Must(portfolio.New(model, portfolio.Options{By: []string{"a"}, Draws: portfolio.MaxDraws}))
	if many.Add(t.Context(), linear(200, 1, 0)) == nil {
		t.Error("too many groups passed")
	}
	if portfolio.Check(query.Query{Stats: []string{"pit"}}) == nil {
		t.Error("a total had a PIT")
	}
}

// A rate that was learned from k events has a relative variance of 1/k, however many coefficients share them.
func TestATotalOfClaimsHasTheDoubtOfAPoissonRegression(t *testing.T) {
	policies := func(rows int, seed uint64, longest float64) *table.Table {
		return mt.Table(rows, seed, append(numbers, "years", "y"), func(rng *rand.Rand) mt.Row {
			years := longest * (0.1 + 0.9*rng.Float64())
			row := mt.Row{"years": years}
			var logRate float64
			for _, name := range numbers {
				row[name] = rng.NormFloat64()
				logRate += 0.3 * row[name].(float64)
			}
			row["y"] = distuv.Poisson{Lambda: years * math.Exp(logRate), Src: rng}.Rand()
			return row
		})
	}
	training := policies(1000, 1, 1)
	model := mt.Must(mixden.Fit(t.Context(), training, mixden.Config{Exposure: "years"}))
	events := floats.Sum(mt.Floats(training, "y"))
	for _, longest := range []float64{1, 20} {
		total := totalOf(t, model, policies(3000, 2, longest))
		sd := math.Sqrt(total.Mean() + total.Mean()*total.Mean()/events)
		expect.Near(t, "sd", total.StdDev(), sd, 0.15*sd)
	}
}
