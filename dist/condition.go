package dist

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
)

// LogProb returns the joint log-likelihood of y, in the units of [Mixture.LogProb]. A NaN in y marks a target as
// absent, and that target is marginalised out.
//
// The result is exact unless the components have correlations and two or more of the values have flat cells (grid
// points, limits, point masses). Then the cells are taken in turn, and after each the other targets are taken to be
// Gaussian with their exact conditional mean and covariance (the Mendell–Elston approximation). Its error vanishes as
// the cells become fine, and the masses of a grid still sum to 1.
func (j Joint) LogProb(y []float64) float64 {
	if !j.usable() || len(y) != j.Dim() {
		return math.NaN()
	}
	if len(y) == 1 && !math.IsNaN(y[0]) {
		var buffer [batchSize]Component
		return j.MarginalInto(buffer[:0], 0).LogProb(y[0])
	}
	c := newConditioner(&j, y)
	total := math.Inf(-1)
	for k, weight := range j.Weights {
		total = logAdd(total, math.Log(weight)+c.observe(k))
	}
	for target, value := range y {
		if !math.IsNaN(value) {
			total += j.Transforms[target].LogUnit(value)
		}
	}
	return total
}

// Given returns the distribution of the targets that are NaN in y, in their order, given the values of the others.
//
// It is exact unless the components have correlations and a given value has a flat cell, where it makes the
// approximation of LogProb. The members of an ensemble are reweighted by how likely they find the given values.
func (j Joint) Given(y []float64) (Joint, error) {
	if err := j.Validate(); err != nil {
		return Joint{}, err
	}
	if len(y) != j.Dim() {
		return Joint{}, fmt.Errorf("got %d values for %d targets; use NaN for those that are not given", len(y), j.Dim())
	}
	given := Joint{Kernel: j.Kernel, Weights: make([]float64, len(j.Weights)), Members: append([]int(nil), j.Members...)}
	var rest []int
	for target, value := range y {
		if math.IsNaN(value) {
			rest = append(rest, target)
			given.Transforms = append(given.Transforms, j.Transforms[target])
		}
	}
	if len(rest) == 0 {
		return Joint{}, errors.New("every target is given; leave at least one to predict")
	}
	c := newConditioner(&j, y)
	for k, weight := range j.Weights {
		given.Weights[k] = math.Log(weight) + c.observe(k)
		c.appendRest(&given, k, rest)
	}
	total := floats.LogSumExp(given.Weights)
	if !finite(total) {
		return Joint{}, fmt.Errorf("the given values %v have no probability", y)
	}
	for k, logWeight := range given.Weights {
		given.Weights[k] = math.Exp(logWeight - total)
	}
	floats.Scale(1/floats.Sum(given.Weights), given.Weights) // A huge total leaves few digits in the differences.
	return given, nil
}

// conditioner conditions one component after another on the same observations.
type conditioner struct {
	joint *Joint
	// cells holds the latent cells of the observed targets, points first since conditioning on them is exact.
	cells []observation
	// The current component is center + root X for a standard vector X. root is [target][target], and empty if
	// the targets are independent.
	center, root, direction []float64
}

type observation struct {
	target    int
	low, high float64
}

func newConditioner(j *Joint, y []float64) conditioner {
	dim := len(y)
	c := conditioner{joint: j, cells: make([]observation, 0, dim)}
	var points int
	for target, value := range y {
		if math.IsNaN(value) {
			continue
		}
		low, high := j.Transforms[target].Cell(value)
		o := observation{target, low, high}
		c.cells = append(c.cells, o)
		if low == high {
			copy(c.cells[points+1:], c.cells[points:])
			c.cells[points] = o
			points++
		}
	}
	if len(j.Lower) > 0 {
		memory := make([]float64, dim*(dim+2))
		c.center = memory[:dim]
		c.direction = memory[dim : 2*dim]
		c.root = memory[2*dim:]
	}
	return c
}

func (c *conditioner) row(target int) []float64 { return c.root[target*len(c.center):][:len(c.center)] }

// observe conditions component k on the observations, and returns their latent log-likelihood under it.
func (c *conditioner) observe(k int) (logLikelihood float64) {
	j, s := c.joint, shapes[c.joint.Kernel]
	if len(c.root) == 0 {
		for _, o := range c.cells {
			marginal := j.component(k, o.target)
			logLikelihood += marginal.logLikelihood(s, o.low, o.high)
		}
		return logLikelihood
	}
	dim := j.Dim()
	copy(c.center, j.Centers[k*dim:])
	clear(c.root)
	for target := range dim {
		copy(c.row(target), j.lowerRow(k, target))
		c.row(target)[target] = j.Scales[k*dim+target]
	}
	for _, o := range c.cells {
		marginal := Component{Center: c.center[o.target], Scale: c.aim(o.target)}
		logLikelihood += marginal.logLikelihood(s, o.low, o.high)
		mean, sd := truncatedNormal(marginal.standard(o.low), marginal.standard(o.high))
		for target := range dim {
			c.center[target] += mean * c.shrink(target, sd)
		}
	}
	return logLikelihood
}

// aim sets direction to the unit vector along which X moves a target, and returns that target's standard deviation.
func (c *conditioner) aim(target int) float64 {
	row := c.row(target)
	sd := math.Sqrt(floats.Dot(row, row))
	floats.ScaleTo(c.direction, 1/sd, row)
	return sd
}

// shrink multiplies a target's loading on direction by a factor, and returns the loading that it had. Working on a
// square root of the covariance, as in Potter's filter, keeps it positive at correlations near 1.
func (c *conditioner) shrink(target int, factor float64) float64 {
	loading := floats.Dot(c.row(target), c.direction)
	floats.AddScaled(c.row(target), (factor-1)*loading, c.direction)
	return loading
}

// appendRest appends the marginal of the conditioned component k over the given targets to dst.
func (c *conditioner) appendRest(dst *Joint, k int, targets []int) {
	j := c.joint
	for _, target := range targets {
		before := j.component(k, target)
		after := before
		if len(c.root) > 0 {
			after.Center = c.center[target]
			after.Scale = c.aim(target)
		}
		dst.Centers = append(dst.Centers, after.Center)
		dst.Scales = append(dst.Scales, after.Scale)
		if len(j.Doubts) > 0 { // Doubt keeps its share of the variance.
			ratio := after.Scale / before.Scale
			dst.Doubts = append(dst.Doubts, before.Doubt*ratio*ratio)
		}
	}
	if len(c.root) == 0 {
		return
	}
	// Gram–Schmidt on the rows of root gives the Cholesky factor, a column at a time.
	n := len(targets)
	dst.Lower = append(dst.Lower, make([]float64, triangle(n))...)
	scales := dst.Scales[k*n:]
	factor := dst.Lower[k*triangle(n):]
	for column, target := range targets {
		scales[column] = c.aim(target)
		for row := column + 1; row < n; row++ {
			factor[triangle(row)+column] = c.shrink(targets[row], 0)
		}
	}
}

// truncatedNormal returns the mean and standard deviation of a standard normal variable that lies between two limits.
func truncatedNormal(low, high float64) (mean, sd float64) {
	widest := min((high-low)*(high-low)/12, 1) // the variance of a uniform or of the whole normal
	if low == high || narrow(low, high) {
		return (low + high) / 2, math.Sqrt(widest)
	}
	g := gaussian{}
	logMass := logMassBetween(g, low, high)
	second := 1.0
	for _, end := range [...]struct{ x, sign float64 }{{low, 1}, {high, -1}} {
		if finite(end.x) {
			term := end.sign * math.Exp(g.logDensity(end.x)-logMass)
			mean += term
			second += term * end.x
		}
	}
	if !finite(mean, second) { // So far out that the logarithms have no digits left.
		return clamp(0, low, high), 0
	}
	return clamp(mean, low, high), math.Sqrt(clamp(second-mean*mean, 0, widest))
}
