package glm

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/expect"
	"github.com/mixden/mixden/internal/nn"
)

var inf = math.Inf(1)

// generate returns a problem with standard normal inputs, and the cells that draw gives.
func generate(rows, inputs int, draw func(rng *rand.Rand, x []float32) (low, high float64)) *Problem {
	rng := rand.New(rand.NewPCG(1, uint64(rows)))
	p := &Problem{Data: nn.NewData(rows, inputs, 1, false), Inputs: nn.Inputs{Numbers: inputs}}
	for row := range rows {
		x := p.Data.Inputs(row)
		for j := range x {
			x[j] = float32(rng.NormFloat64())
		}
		low, high := draw(rng, x)
		p.Data.SetCell(row, 0, float32(low), float32(high))
	}
	return p
}

func fit(t *testing.T, p *Problem) *Model {
	t.Helper()
	m, err := Fit(t.Context(), p, p.Data.Rows())
	if err != nil {
		t.Fatal(err)
	}
	text, err := json.Marshal(m)
	if err != nil {
		t.Fatal(err)
	}
	saved := &Model{}
	if err := json.Unmarshal(text, saved); err != nil {
		t.Fatal(err)
	}
	if err := saved.Check(); err != nil {
		t.Fatal(err)
	}
	return saved
}

// predict returns the distribution for one row of inputs, from both sides of the posterior.
func predict(m *Model, transform *dist.Transform, inputs ...float32) dist.Mixture {
	data := nn.NewData(1, m.Inputs.Width(), 0, false)
	copy(data.Inputs(0), inputs)
	result := dist.Mixture{Transform: transform}
	for _, side := range Sides {
		mixture, doubts := m.NewPass(side).Forward(data, []int32{0})
		for k := range mixture.Weight() {
			c := dist.Component{Weight: float64(mixture.Weight()[k][0]) / 2, Center: float64(mixture.Center(0)[k][0])}
			c.Scale = float64(mixture.Scale(0)[k][0])
			if head := m.Head(); k < head.Smooth() {
				c.Scale = math.Sqrt(c.Scale*c.Scale + float64(doubts[k][0]))
			}
			result.Components = append(result.Components, c)
		}
	}
	return result
}

func inputsOf(p Predictor) (inputs []int) {
	for _, term := range p.Terms {
		inputs = append(inputs, term.Input)
	}
	slices.Sort(inputs)
	return inputs
}

func TestAClearLineIsLeastSquares(t *testing.T) {
	const rows, inputs = 20, 3
	p := generate(rows, inputs, func(rng *rand.Rand, x []float32) (float64, float64) {
		y := float64(0.7*x[0]-0.5*x[1]+0.4*x[2]) + 0.02*rng.NormFloat64()
		return y, y
	})
	design := mat.NewDense(rows, 1+inputs, nil)
	targets := mat.NewVecDense(rows, nil)
	for row := range rows {
		design.Set(row, 0, 1)
		for j, x := range p.Data.Inputs(row) {
			design.Set(row, 1+j, float64(x))
		}
		targets.SetVec(row, float64(p.Data.Middle(int32(row), 0)))
	}
	var coefficients, residuals, solved mat.VecDense
	var gram mat.Dense
	gram.Mul(design.T(), design)
	at := mat.NewVecDense(4, []float64{1, 2, -1, 1})
	if coefficients.SolveVec(design, targets) != nil || solved.SolveVec(&gram, at) != nil {
		t.Fatal("least squares failed")
	}
	residuals.MulVec(design, &coefficients)
	residuals.SubVec(&residuals, targets)
	freedom := float64(rows - 1 - inputs)
	scale := math.Sqrt(mat.Dot(&residuals, &residuals) / freedom * (1 + mat.Dot(at, &solved)))
	want := distuv.StudentsT{Mu: mat.Dot(at, &coefficients), Sigma: scale, Nu: freedom}

	got := predict(fit(t, p), nil, 2, -1, 1)
	for _, level := range []float64{0.05, 0.5, 0.95} {
		expect.Near(t, "a quantile", got.Quantile(level), want.Quantile(level), 0.12*scale)
	}
}

func TestThreeInputsAreFoundAmongMoreColumnsThanRows(t *testing.T) {
	m := fit(t, generate(100, 400, func(rng *rand.Rand, x []float32) (float64, float64) {
		y := float64(0.7*x[10]-0.5*x[200]+0.4*x[377]) + 0.15*rng.NormFloat64()
		return y, y
	}))
	if got := inputsOf(m.Targets[0].Predictors[location]); !slices.Equal(got, []int{10, 200, 377}) {
		t.Errorf("the inputs are %v", got)
	}
	expect.Near(t, "sd", predict(m, nil).StdDev(), 0.15, 0.03)
}

func TestACurveAndAChangingSpreadAreFound(t *testing.T) {
	m := fit(t, generate(1500, 3, func(rng *rand.Rand, x []float32) (float64, float64) {
		y := math.Sin(2*float64(x[0])) + 0.2*math.Exp(0.5*float64(x[1]))*rng.NormFloat64()
		return y, y
	}))
	got := predict(m, nil, 0.8, 1, 0)
	expect.Near(t, "mean", got.Mean(), math.Sin(1.6), 0.05)
	expect.Near(t, "sd", got.StdDev(), 0.2*math.Exp(0.5), 0.03)
}

func TestCensoredWeibullLifetimesGoOnPastTheStudy(t *testing.T) {
	m := fit(t, generate(4000, 1, func(rng *rand.Rand, x []float32) (float64, float64) {
		logLife := 0.4*float64(x[0]) + math.Log(rng.ExpFloat64())/1.5
		if logLife > -0.3 {
			return -0.3, inf
		}
		return logLife, logLife
	}))
	if m.Targets[0].Law.Name != weibull {
		t.Errorf("the law is %v", m.Targets[0].Law)
	}
	expect.Near(t, "survival", predict(m, nil, 0).Survival(0.4), math.Exp(-math.Exp(1.5*0.4)), 0.03)
}

func TestTheWeibullLawIsNearTheTruth(t *testing.T) {
	sd := math.Pi / math.Sqrt(6)
	var m dist.Mixture
	for _, c := range (Law{Name: weibull}).components() {
		m.Components = append(m.Components,
			dist.Component{Weight: math.Exp(c.logWeight), Center: c.center, Scale: math.Exp(c.logScale)})
	}
	for z := -6.0; z < 3; z += 0.1 {
		expect.Near(t, "CDF", m.CDF(z), -math.Expm1(-math.Exp(z*sd-0.5772156649)), 0.002)
	}
}

func TestHeavyTailsGetAMixture(t *testing.T) {
	m := fit(t, generate(1000, 2, func(rng *rand.Rand, x []float32) (float64, float64) {
		y := 0.3*float64(x[0]) + 0.02*rng.NormFloat64()/math.Abs(rng.NormFloat64())
		return y, y
	}))
	got := predict(m, nil, 1, 0)
	expect.Near(t, "median", got.Median(), 0.3, 0.004)
	expect.Near(t, "upper quartile", got.Quantile(0.75), 0.32, 0.005)
}

func TestAPointMassGetsALogisticRegression(t *testing.T) {
	p := generate(3000, 2, func(rng *rand.Rand, x []float32) (float64, float64) {
		if rng.Float64() < logistic(1+float64(x[1])) {
			return -inf, -20
		}
		y := 0.5*float64(x[0]) + 0.8*rng.NormFloat64()
		return y, y
	})
	p.Masses = []float64{-21}
	got := predict(fit(t, p), nil, 1, -1)
	expect.Near(t, "the mass", got.CDF(-20), 0.5, 0.03)
	expect.Near(t, "the mean of the rest", got.MeanBetween(-20, inf), 0.5, 0.1)
}

func TestClassesGetAMultinomialRegression(t *testing.T) {
	p := generate(3000, 1, func(rng *rand.Rand, x []float32) (float64, float64) {
		odds := []float64{1, math.Exp(float64(x[0])), math.Exp(-2 * float64(x[0]))}
		class := distuv.NewCategorical(odds, rng).Rand()
		return class - 0.5, class + 0.5
	})
	p.Masses = []float64{0, 1, 2}
	p.Classes = true
	got := predict(fit(t, p), &dist.Transform{Spread: 1, Step: 1}, 0.5)
	total := 1 + math.Exp(0.5) + math.Exp(-1)
	expect.Near(t, "P(1)", got.Prob(1), math.Exp(0.5)/total, 0.025)
	expect.Near(t, "P(2)", got.Prob(2), math.Exp(-1)/total, 0.025)
}

func TestCountsGetTheirOwnFamily(t *testing.T) {
	transform := &dist.Transform{Spread: 1, Warp: &dist.Warp{Shift: 2, Gain: 1, High: 5000}, Step: 1, Min: new(0.0)}
	for name, truth := range map[string]struct{ rate, dispersion, zeros float64 }{
		"poisson regression":                         {0.5, 0, 0},
		"negative binomial regression":               {200, 0.3, 0},
		"zero-inflated poisson regression":           {4, 0, 0.3},
		"zero-inflated negative binomial regression": {6, 0.3, 0.3},
	} {
		p := generate(3000, 2, func(rng *rand.Rand, x []float32) (float64, float64) {
			mean := truth.rate * math.Exp(0.5*float64(x[0]))
			if truth.dispersion > 0 {
				mean *= distuv.Gamma{Alpha: 1 / truth.dispersion, Beta: 1 / truth.dispersion, Src: rng}.Rand()
			}
			if rng.Float64() < truth.zeros {
				return transform.Cell(0)
			}
			return transform.Cell(distuv.Poisson{Lambda: mean, Src: rng}.Rand())
		})
		p.Transform = transform
		m := fit(t, p)
		if m.Name() != name {
			t.Errorf("%s: got a %s", name, m.Name())
		}
		got := predict(m, transform, 0, 0)
		mean := (1 - truth.zeros) * truth.rate
		sd := math.Sqrt(mean * (1 + truth.rate*(truth.dispersion+truth.zeros)))
		expect.Near(t, name+": mean", got.Mean(), mean, 0.07*sd)
		expect.Near(t, name+": sd", got.StdDev(), sd, 0.05*sd)
	}
}

func TestGradientsMatchFiniteDifferences(t *testing.T) {
	transform := &dist.Transform{Spread: 3, Step: 1, Min: new(0.0)}
	p := generate(50, 1, func(rng *rand.Rand, _ []float32) (float64, float64) {
		return transform.Cell(float64(rng.IntN(5)))
	})
	p.Transform = transform
	p.Masses = []float64{-1}
	rows := p.Data.Rows()
	for _, e := range []*estimate{
		{family: newLatentFamily(p, rows, 0), law: Law{mixture, []float64{-1, 0.4, 0.3, -2, -0.5, 0.6}}},
		{family: newCountFamily(p, rows, true), law: Law{negativeBinomial, []float64{-1}}},
	} {
		e.data, e.rows = p.Data, rows
		for range e.family.start() {
			e.blocks = append(e.blocks, e.newBlock(Predictor{Coefficients: []float64{0.2}}))
		}
		at := e.evaluate(e.newPoint())
		check := func(x *float64, slope float64) {
			const step = 0.01
			*x += step
			above := e.evaluate(e.newPoint()).logLikelihood
			*x -= 2 * step
			below := e.evaluate(e.newPoint()).logLikelihood
			*x += step
			expect.Near(t, e.law.Name, slope, (above-below)/(2*step), 0.01)
		}
		for j, b := range e.blocks {
			check(&b.Coefficients[0], b.design.dots(at.byPredictor[j])[0])
		}
		for i := range e.law.Shape {
			check(&e.law.Shape[i], at.byShape[i])
		}
	}
}

func TestALineWithNoNoiseStaysFinite(t *testing.T) {
	m := fit(t, generate(200, 2, func(_ *rand.Rand, x []float32) (float64, float64) {
		return float64(x[0]), float64(x[0])
	}))
	got := predict(m, nil, 0.5, 0)
	expect.Near(t, "mean", got.Mean(), 0.5, 1e-4)
	expect.Near(t, "sd", got.StdDev(), 0, 1e-4)
}
