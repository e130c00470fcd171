package glm

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"

	"github.com/mixden/mixden/internal/nn"
)

// shapeVariance is that of the prior on each parameter of a law.
const shapeVariance = 9

// An estimate is a regression with given terms and a given law, on its way to the mode of its posterior.
type estimate struct {
	family family
	data   *nn.Data
	rows   []int32

	blocks []block
	law    Law
	// determined is the number of the location's coefficients that the data determine.
	determined float64
	evidence   float64
}

// A block is one predictor of an estimate.
type block struct {
	Predictor
	design    *design
	variances []float64 // of each coefficient's prior
	root      root      // of their posterior
}

func (e *estimate) newBlock(p Predictor) block {
	b := block{Predictor: p, design: newDesign(p.Terms, e.data, e.rows), variances: []float64{interceptVariance}}
	b.Coefficients = slices.Clone(p.Coefficients)
	for i := range p.Terms {
		b.variances = append(b.variances, slices.Repeat([]float64{p.Terms[i].variance}, p.Terms[i].width())...)
	}
	return b
}

func (e *estimate) clone() *estimate {
	c := *e
	c.blocks = slices.Clone(e.blocks)
	for j := range c.blocks {
		c.blocks[j].Coefficients = slices.Clone(e.blocks[j].Coefficients)
	}
	c.law.Shape = slices.Clone(e.law.Shape)
	return &c
}

// A point holds each row's predictors under the present coefficients, and the likelihood's gradient there.
type point struct {
	predictors, byPredictor [][]float64 // [predictor][row]
	byShape                 []float64
	logLikelihood           float64
}

func (e *estimate) newPoint() *point {
	p := &point{byShape: make([]float64, len(e.law.Shape))}
	for range e.blocks {
		p.predictors = append(p.predictors, make([]float64, len(e.rows)))
		p.byPredictor = append(p.byPredictor, make([]float64, len(e.rows)))
	}
	return p
}

func (e *estimate) evaluate(p *point) *point {
	for j, b := range e.blocks {
		b.design.times(p.predictors[j], b.Coefficients)
	}
	p.logLikelihood = e.family.score(p.predictors, e.law, p.byPredictor, p.byShape)
	return p
}

// information returns minus the second derivative of each row's log-likelihood by one predictor, from the
// difference of two gradients. Where that is small beside the gradient, as for an outlier, it is raised so that
// Newton's step stays within a few units.
func (e *estimate) information(at *point, predictor int) []float64 {
	const step, longest = 0.05, 10
	moved := e.newPoint()
	copy(moved.predictors, at.predictors)
	moved.predictors[predictor] = slices.Clone(at.predictors[predictor])
	units := make([]float64, len(e.rows))
	for row := range units {
		units[row] = e.family.unit(at.predictors, predictor, row)
		moved.predictors[predictor][row] += step * units[row]
	}
	e.family.score(moved.predictors, e.law, moved.byPredictor, moved.byShape)
	information := make([]float64, len(e.rows))
	for row, slope := range at.byPredictor[predictor] {
		information[row] = (slope - moved.byPredictor[predictor][row]) / (step * units[row])
		information[row] = max(information[row], math.Abs(slope)/(longest*max(units[row], 1)), 0)
	}
	return information
}

// curve sets each block's posterior at a point. The blocks are taken to be independent.
func (e *estimate) curve(at *point) {
	for j := range e.blocks {
		b := &e.blocks[j]
		gram := b.design.gram(e.information(at, j))
		for i, variance := range b.variances {
			gram[i][i] += 1 / variance
		}
		b.root = newRoot(len(gram), func(i, k int) float64 { return gram[i][k] })
	}
	e.determined = 0
	for i, variance := range e.blocks[location].variances {
		e.determined += 1 - e.blocks[location].root.covariance(i, i)/variance
	}
	// Only rows in bounded cells hold the scale back, and some must be left to do that.
	e.determined = min(e.determined, 0.8*e.family.bounded())
}

// logPrior returns the log density of the coefficients and the shape, but for its constant.
func (e *estimate) logPrior() float64 {
	sum := floats.Dot(e.law.Shape, e.law.Shape) / shapeVariance
	for _, b := range e.blocks {
		for i, c := range b.Coefficients {
			sum += c * c / b.variances[i]
		}
	}
	return -sum / 2
}

// converge climbs to the mode, and sets the posterior and the evidence there.
func (e *estimate) converge() {
	const mostClimbs = 6
	at := e.evaluate(e.newPoint())
	e.curve(at)
	for range mostClimbs {
		gain := e.climb(at)
		e.curve(at)
		if gain < 5+0.02*float64(len(e.rows)) { // the curvature that guided it was still about right
			break
		}
	}
	e.evidence = at.logLikelihood + e.logPrior()
	e.evidence -= float64(len(e.law.Shape)) * math.Log(float64(len(e.rows))) / 2
	e.evidence -= e.family.price(e.law)
	for _, b := range e.blocks {
		e.evidence -= b.price + b.root.logDet/2
		for _, variance := range b.variances {
			e.evidence -= math.Log(variance) / 2
		}
	}
	if math.IsNaN(e.evidence) {
		e.evidence = math.Inf(-1)
	}
}

// climb goes up the posterior by L-BFGS, in coordinates that the blocks' roots make about round. It leaves the point
// at the top, and returns the gain.
func (e *estimate) climb(at *point) float64 {
	origin := e.clone()
	size := len(e.law.Shape)
	for _, b := range e.blocks {
		size += len(b.Coefficients)
	}
	var last, slopes []float64
	var loss float64
	visit := func(x []float64) {
		if !slices.Equal(x, last) {
			last = append(last[:0], x...)
			e.moveFrom(origin, x)
			loss, slopes = e.loss(e.evaluate(at))
		}
	}
	problem := optimize.Problem{
		Func: func(x []float64) float64 {
			visit(x)
			return loss
		},
		Grad: func(gradient, x []float64) {
			visit(x)
			copy(gradient, slopes)
		},
	}
	best := make([]float64, size)
	before := problem.Func(best)
	settings := &optimize.Settings{
		GradientThreshold: 0.03,
		FuncEvaluations:   60,
		Converger:         &optimize.FunctionConverge{Absolute: 0.01, Iterations: 3},
	}
	// Near the top, the rounding of float32 can fail a line search. The best point so far is then the answer.
	result, _ := optimize.Minimize(problem, best, settings, &optimize.LBFGS{Linesearcher: &optimize.MoreThuente{}})
	if result != nil && result.F < before {
		best = result.X
	}
	return before - problem.Func(best)
}

// shapeUnit is about the posterior standard deviation of a parameter of a law.
func (e *estimate) shapeUnit() float64 { return 1 / math.Sqrt(1+0.1*float64(len(e.rows))) }

// moveFrom sets the coefficients and the shape to those of the origin, plus a step in round coordinates.
func (e *estimate) moveFrom(origin *estimate, step []float64) {
	for j, b := range e.blocks {
		step = step[copy(b.Coefficients, step):]
		b.root.apply(blas.NoTrans, b.Coefficients)
		floats.Add(b.Coefficients, origin.blocks[j].Coefficients)
	}
	floats.AddScaledTo(e.law.Shape, origin.law.Shape, e.shapeUnit(), step)
}

// loss returns minus the log posterior at a point, and its gradient in round coordinates. Each coefficient that
// the data determine takes one row's worth from the residuals, so the scale is raised to make up for that.
func (e *estimate) loss(at *point) (loss float64, gradient []float64) {
	loss = -at.logLikelihood - e.logPrior()
	for j, b := range e.blocks {
		slopes := b.design.dots(at.byPredictor[j])
		for i, c := range b.Coefficients {
			slopes[i] = c/b.variances[i] - slopes[i]
		}
		if j == e.family.scale() {
			loss -= e.determined * b.Coefficients[0]
			slopes[0] -= e.determined
		}
		b.root.apply(blas.Trans, slopes)
		gradient = append(gradient, slopes...)
	}
	for i, x := range e.law.Shape {
		gradient = append(gradient, e.shapeUnit()*(x/shapeVariance-at.byShape[i]))
	}
	// It is a mixture's narrowest component that has to be raised. Else the first would widen for the reward alone.
	if i := e.law.narrowest(); i >= 0 {
		loss -= e.determined * e.law.Shape[i]
		gradient[len(gradient)-len(e.law.Shape)+i] -= e.shapeUnit() * e.determined
	}
	if math.IsNaN(loss + floats.Sum(gradient)) {
		return math.MaxFloat32, make([]float64, len(gradient))
	}
	return loss, gradient
}
