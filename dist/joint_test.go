package dist_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distmv"

	"github.com/mixden/mixden/dist"
)

func correlated(transforms ...*dist.Transform) dist.Joint {
	return dist.Joint{
		Transforms: transforms,
		Weights:    []float64{0.3, 0.7},
		Centers:    []float64{-1, 0.5, 0, 0.4, -0.2, 1},
		Scales:     []float64{0.5, 0.3, 0.7, 0.8, 0.6, 0.2},
		Lower:      []float64{0.4, -0.3, 0.2, -0.5, 0.1, 0.6},
	}
}

// normal returns component k of j as gonum's distribution.
func normal(j dist.Joint, k int) *distmv.Normal {
	s, l := j.Scales[3*k:], j.Lower[3*k:]
	var covariance mat.SymDense
	covariance.SymOuterK(1, mat.NewDense(3, 3, []float64{s[0], 0, 0, l[0], s[1], 0, l[1], l[2], s[2]}))
	n, _ := distmv.NewNormal(j.Centers[3*k:][:3], &covariance, nil)
	return n
}

func TestJointAgainstGonum(t *testing.T) {
	j := correlated(nil, nil, nil)
	y := []float64{0.2, -0.4, 0.9}
	for _, present := range [][]int{{0, 1, 2}, {1, 2}, {0, 2}, {2}} {
		query := []float64{nan, nan, nan}
		values := []float64(nil)
		for _, target := range present {
			query[target] = y[target]
			values = append(values, y[target])
		}
		var want float64
		for k, weight := range j.Weights {
			marginal, _ := normal(j, k).MarginalNormal(present, nil)
			want += weight * marginal.Prob(values)
		}
		near(t, fmt.Sprint("LogProb", query), j.LogProb(query), math.Log(want), 1e-13)
	}
	near(t, "LogProb of nothing", j.LogProb([]float64{nan, nan, nan}), 0, 1e-15)
}

func TestGivenObeysTheChainRule(t *testing.T) {
	full := correlated(transforms[2].Transform, nil, transforms[5].Transform)
	diagonal := correlated(transforms[7].Transform, transforms[3].Transform, nil)
	diagonal.Lower = nil
	diagonal.Kernel = dist.Laplace
	for _, j := range []dist.Joint{full, diagonal} {
		y := []float64{9, 7, 8.5}
		for target := range y {
			known := []float64{nan, nan, nan}
			known[target] = y[target]
			rest, err := j.Given(known)
			if err != nil {
				t.Fatal(err)
			}
			near(t, "LogProb of one target", j.LogProb(known), j.Marginal(target).LogProb(y[target]), 1e-12)
			near(t, "ln p(a) + ln p(b | a)", j.LogProb(known)+rest.LogProb(slices.Delete(slices.Clone(y), target, target+1)),
				j.LogProb(y), 1e-10)
		}
	}
}

func TestGivenALimitMatchesRejection(t *testing.T) {
	j := correlated(nil, &dist.Transform{Spread: 1, Min: new(0.0)}, nil)
	rest, err := j.Given([]float64{nan, 0, nan})
	if err != nil {
		t.Fatal(err)
	}
	var kept []float64
	for rng := seeded(1); len(kept) < 40000; {
		if y := j.Rand(nil, rng); y[1] == 0 {
			kept = append(kept, y[2])
		}
	}
	mean, sd := stat.MeanStdDev(kept, nil)
	near(t, "Mean", rest.Marginal(1).Mean(), mean, 0.01)
	near(t, "StdDev", rest.Marginal(1).StdDev(), sd, 0.01)
}

func TestJointMassesOnAGridSumToOne(t *testing.T) {
	ratings := transforms[6].Transform
	j := correlated(ratings, ratings, ratings)
	const n = 100000
	draws := make([]float64, 3*n)
	counts := map[[3]float64]float64{}
	j.Sample(draws, seeded(2))
	for y := range slices.Chunk(draws, 3) {
		counts[[3]float64(y)]++
	}
	var total float64
	for i := range 125 {
		y := [3]float64{float64(1 + i%5), float64(1 + i/5%5), float64(1 + i/25)}
		p := math.Exp(j.LogProb(y[:]))
		near(t, fmt.Sprint("mass of ", y), p, counts[y]/n, 0.004)
		total += p
	}
	near(t, "total mass", total, 1, 1e-12)
}

func TestDrawsMatchMeanAndCovariance(t *testing.T) {
	const n = 50000
	for i := range transforms {
		j := correlated(transforms[i].Transform, transforms[(i+1)%len(transforms)].Transform,
			transforms[(i+4)%len(transforms)].Transform)
		if i%4 == 3 {
			j.Lower, j.Kernel = nil, dist.Laplace
		}
		draws := mat.NewDense(n, 3, nil)
		j.Sample(draws.RawMatrix().Data, seeded(3))
		var want mat.SymDense
		stat.CovarianceMatrix(&want, draws, nil)
		got, mean := j.Covariance(), j.Mean(nil)
		for a := range 3 {
			near(t, "mean", mean[a], stat.Mean(mat.Col(nil, a, draws), nil), 0.02*math.Sqrt(want.At(a, a)))
			near(t, "variance", got.At(a, a), j.Marginal(a).Variance(), 0)
			for b := range a {
				near(t, "covariance", got.At(a, b), want.At(a, b), 0.04*math.Sqrt(want.At(a, a)*want.At(b, b)))
			}
		}
	}
}

func TestLogNormalCovariance(t *testing.T) {
	exp := &dist.Transform{Spread: 1 / math.Sinh(20), Warp: &dist.Warp{Shift: 20, Gain: 1, High: 1e20}}
	j := dist.Joint{
		Transforms: []*dist.Transform{exp, exp},
		Weights:    []float64{1},
		Centers:    []float64{0, 0},
		Scales:     []float64{1, 0.6},
		Lower:      []float64{0.8},
	}
	near(t, "covariance", j.Covariance().At(0, 1), math.E*math.Expm1(0.8), 1e-7)
}

func TestCorrelationNearOne(t *testing.T) {
	const rho = 0.999999
	residual := math.Sqrt(1 - rho*rho)
	j := dist.Joint{
		Transforms: make([]*dist.Transform, 2),
		Weights:    []float64{1},
		Centers:    []float64{0, 0},
		Scales:     []float64{1, residual},
		Lower:      []float64{rho},
	}
	near(t, "covariance", j.Covariance().At(0, 1), rho, 1e-15)
	first, err := j.Given([]float64{nan, 2})
	if err != nil {
		t.Fatal(err)
	}
	near(t, "conditional mean", first.Marginal(0).Mean(), 2*rho, 1e-14)
	near(t, "conditional StdDev", first.Marginal(0).StdDev(), residual, 1e-14)
	y := j.Temper(1, 2).Rand(nil, seeded(4))
	near(t, "a tempered draw", y[1], y[0], 10*residual)
}

// elbows is like a prediction of a robot arm's angles: each of many members has both solutions, slightly misplaced.
func elbows(kernel dist.Kernel, members int) dist.Joint {
	rng := seeded(5)
	j := dist.Joint{
		Kernel:     kernel,
		Transforms: []*dist.Transform{{Spread: 1, Warp: &dist.Warp{Gain: 1, Low: -9, High: 9}}, nil},
	}
	for member := range members {
		for _, solution := range [][3]float64{{0.6, math.Asinh(1), 1}, {0.4, math.Asinh(-1), -1}} {
			j.Weights = append(j.Weights, solution[0]/float64(members))
			j.Members = append(j.Members, member)
			j.Centers = append(j.Centers, solution[1]+0.02*rng.NormFloat64(), solution[2]+0.02*rng.NormFloat64())
			j.Scales = append(j.Scales, 0.04, 0.04)
			if kernel == dist.Gaussian {
				j.Lower = append(j.Lower, 0.02)
			}
		}
	}
	return j
}

func TestJointModes(t *testing.T) {
	for _, kernel := range kernels {
		j := elbows(kernel, 15)
		modes := j.Modes()
		if len(modes) != 2 {
			t.Fatalf("%v: the modes are %v", kernel, modes)
		}
		for i, want := range []dist.JointMode{{[]float64{1, 1}, 0.6}, {[]float64{-1, -1}, 0.4}} {
			near(t, "distance from the solution", floats.Distance(modes[i].Values, want.Values, 2), 0, 0.04)
			near(t, "mass", modes[i].Mass, want.Mass, 1e-12)
			for _, step := range [][]float64{{2e-4, 0}, {-2e-4, 0}, {0, 2e-4}, {0, -2e-4}} {
				floats.Add(step, modes[i].Values)
				if j.LogProb(step) > j.LogProb(modes[i].Values) {
					t.Errorf("%v: %v is higher than the mode %v", kernel, step, modes[i])
				}
			}
		}
		for rng, i := seeded(6), 0; i < 1000; i++ {
			if y := j.Rand(nil, rng); y[0]*y[1] < 0 {
				t.Fatalf("the draw %v mixes the two solutions", y)
			}
		}
	}
}

func TestJointOfOneTarget(t *testing.T) {
	j := dist.Joint{
		Transforms: []*dist.Transform{transforms[7].Transform},
		Weights:    []float64{0.4, 0.6},
		Centers:    []float64{-1, 2},
		Scales:     []float64{0.3, 0.2},
	}
	m := j.Marginal(0)
	near(t, "LogProb", j.LogProb([]float64{3}), m.LogProb(3), 1e-13)
	near(t, "Covariance", j.Covariance().At(0, 0), m.Variance(), 0)
	near(t, "Modes", j.Modes()[0].Values[0], m.Mode(), 0)
	near(t, "Rand", j.Rand(nil, seeded(7))[0], m.Rand(seeded(7)), 0)
}

func TestBadJoints(t *testing.T) {
	good := correlated(nil, nil, nil)
	for _, y := range [][]float64{{1}, {1, 2, 3}, {inf, nan, nan}} {
		if _, err := good.Given(y); err == nil {
			t.Errorf("Given(%v) passed", y)
		}
	}
	if !math.IsNaN(good.Marginal(3).Mean()) || !math.IsNaN(good.LogProb(nil)) {
		t.Error("a target that does not exist got an answer")
	}
	for i, spoil := range []func(*dist.Joint){
		func(j *dist.Joint) { *j = dist.Joint{} },
		func(j *dist.Joint) { j.Kernel = dist.Laplace },
		func(j *dist.Joint) { j.Centers = j.Centers[1:] },
		func(j *dist.Joint) { j.Members = []int{0} },
		func(j *dist.Joint) { j.Lower[0] = nan },
		func(j *dist.Joint) { j.Weights[0] = nan },
	} {
		j := correlated(nil, nil, nil)
		spoil(&j)
		j.Mean(nil)
		j.Temper(2, 2).Rand(nil, nil)
		_, err := j.Given([]float64{0, nan, nan})
		if err == nil || j.Validate() == nil || j.Modes() != nil || j.Covariance() != nil ||
			!math.IsNaN(j.LogProb([]float64{0, 0, 0})) {
			t.Errorf("broken joint %d got an answer", i)
		}
	}
}

// Each member of an ensemble has idle components, which lie anywhere. Two that overlap have one top, halfway between.
func TestJointModesAmongIdleAndOverlappingComponents(t *testing.T) {
	j := dist.Joint{
		Transforms: make([]*dist.Transform, 3),
		Weights:    []float64{0.3, 0.3, 0.395},
		Centers:    []float64{-0.99, 0, 0, 0.99, 0, 0, 20, 20, 20},
		Scales:     slices.Repeat([]float64{1}, 9),
	}
	rng := seeded(7)
	for range 50 {
		j.Weights = append(j.Weights, 1e-4)
		j.Centers = append(j.Centers, 30+rng.Float64(), 30*rng.Float64(), 30)
		j.Scales = append(j.Scales, 0.1, 0.1, 0.1)
	}
	modes := j.Modes()
	if len(modes) != 2 {
		t.Fatalf("the modes are %v", modes)
	}
	for i, want := range []dist.JointMode{{[]float64{0, 0, 0}, 0.6}, {[]float64{20, 20, 20}, 0.4}} {
		near(t, "distance from the top", floats.Distance(modes[i].Values, want.Values, 2), 0, 1e-6)
		near(t, "mass", modes[i].Mass, want.Mass, 1e-12)
	}
}

func BenchmarkJoint(b *testing.B) {
	j := elbows(dist.Gaussian, 15)
	b.Run("LogProb", func(b *testing.B) {
		for b.Loop() {
			j.LogProb([]float64{1, 1})
		}
	})
	b.Run("Modes", func(b *testing.B) {
		for b.Loop() {
			j.Modes()
		}
	})
}
