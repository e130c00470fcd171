package pool

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/classical"
	"github.com/mixden/mixden/internal/expect"
	"github.com/mixden/mixden/internal/limits"
)

// normal returns the quantiles of a normal distribution on a grid.
func normal(grid Grid, mean, sd float64) []float64 {
	quantiles := slices.Clone(grid.Scores)
	for i, score := range quantiles {
		quantiles[i] = mean + sd*score
	}
	return quantiles
}

// newBacktest returns so many forecasts of one step of standard normal noise, the same each time.
func newBacktest(tasks int, answers forecasts) *Backtest {
	rng := rand.New(rand.NewPCG(1, 0))
	s := &Series{History: History{Limits: limits.None, Scale: &classical.Scale{}}}
	for range tasks + 1 {
		s.Values = append(s.Values, rng.NormFloat64())
	}
	b := &Backtest{horizon: 1, Series: make([]int, tasks), answers: slices.Repeat([]forecasts{answers}, tasks)}
	for i := range tasks {
		b.Tasks = append(b.Tasks, Task{Series: s, Length: tasks - i})
	}
	return b
}

func TestWeightsFollowTheBacktestAsFarAsItIsLong(t *testing.T) {
	answers := forecasts{network: normal(BacktestGrid, 0.5, 1), theta: normal(BacktestGrid, 0, 1)}
	usual := members[theta].weight / (members[theta].weight + members[network].weight)
	for tasks, want := range map[int]float64{1: usual, 2000: 1} {
		var p Pool
		p.Weigh(newBacktest(tasks, answers))
		expect.Near(t, "the better member's share", p.Share("theta"), want, 0.15)
		expect.Near(t, "the weight of a member that was never validated", p.Weights[Fitted], 0, 0)
	}
}

func TestTheWidthMendsMembersThatAreTooSure(t *testing.T) {
	var p Pool
	p.Weigh(newBacktest(4000, forecasts{network: normal(BacktestGrid, 0, 0.5)}))
	expect.Near(t, "the width", p.Width, 2, 0.15)
}

func TestTheGradientMatchesFiniteDifferences(t *testing.T) {
	const delta = 1e-7
	o := newObjective(newBacktest(50, forecasts{network: normal(BacktestGrid, 1, 2), theta: normal(BacktestGrid, 0, 1)}))
	lossAt := func(x parameters, gradient *parameters) float64 {
		return o.addTask(gradient, 3, o.weights(&x).among(&o.answers[3]), math.Exp(x[memberCount]))
	}
	var gradient parameters
	here := lossAt(parameters{}, &gradient)
	for i, slope := range gradient {
		var moved parameters
		moved[i] = delta
		expect.Near(t, "a slope", slope, (lossAt(moved, new(parameters))-here)/delta, 1e-5)
	}
}

func TestCautiousMembersGainOnlyOnTrendsOverYears(t *testing.T) {
	some := []float64{0}
	answers := forecasts{network: some, theta: some, linearTrend: some}
	trend := []float64{1, 2, 3, 4, 5}
	for _, c := range []struct {
		values        []float64
		horizon       int
		perYear, want float64
	}{
		{trend, 3, 1, 0.7},
		{trend, 20, 1, 0.25},
		{trend, 12, 12, 1},
		{trend, 20, 0, 1},
		{[]float64{1, 2, 3, 2, 1}, 20, 1, 1},
	} {
		p := Pool{PerYear: c.perYear, Weights: map[string]float64{members[network].name: 1}}
		task := Task{Series: &Series{History: History{Values: c.values, Scale: &classical.Scale{}}}, Length: 5}
		expect.Near(t, "the network's share", p.shares(task, &answers, c.horizon)[network], c.want, 1e-9)
	}
}

func TestACurveKeepsItsQuantilesAndItsMassOnALimit(t *testing.T) {
	truth := distuv.Normal{Mu: 1, Sigma: 2}
	curve := Curve(normal(CurveGrid, truth.Mu, truth.Sigma))
	var j dist.Joint
	Single.Joint(&j, []*Curve{&curve}, []dist.Transform{{}})
	for _, level := range []float64{0.01, 0.2, 0.5, 0.95} {
		expect.Near(t, "a quantile", j.Marginal(0).Quantile(level), truth.Quantile(level), 0.02)
	}
	for i, y := range curve {
		curve[i] = max(y, 0)
	}
	Single.Joint(&j, []*Curve{&curve}, []dist.Transform{{Min: new(0.0)}})
	expect.Near(t, "the mass on 0", j.Marginal(0).CDF(0), truth.CDF(0), 0.05)
}

func TestALayoutHasItsCorrelation(t *testing.T) {
	curve := Curve(normal(CurveGrid, 0, 1))
	var j dist.Joint
	NewLayout(
		mat.NewSymDense(2, []float64{1, -0.6, -0.6, 1}),
	).Joint(&j, []*Curve{&curve, &curve}, make([]dist.Transform, 2))
	expect.Near(t, "the covariance", j.Covariance().At(0, 1), -0.6, 0.05)
	expect.Near(t, "a variance", j.Covariance().At(1, 1), 1, 0.05)
}
