package pool

import (
	"cmp"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mixden/mixden/dist"
)

// A Grid is a list of probability levels, with the median in the middle, and their normal scores.
type Grid struct {
	Levels, Scores []float64
	masses         []float64 // the probability that lies nearest to each score
}

func newGrid(scores []float64) Grid {
	g := Grid{Scores: scores}
	below := 0.0
	for i, score := range scores {
		upTo := 1.0
		if i+1 < len(scores) {
			upTo = distuv.UnitNormal.CDF((score + scores[i+1]) / 2)
		}
		g.Levels = append(g.Levels, distuv.UnitNormal.CDF(score))
		g.masses = append(g.masses, upTo-below)
		below = upTo
	}
	return g
}

// A Curve holds a forecast's quantiles at the levels of CurveGrid.
type Curve [nodes]float64

// A Curve's normal scores are evenly spaced around 0.
const (
	nodes   = 23
	spacing = 0.3
)

// CurveGrid holds the levels of a Curve, from 0.05% to 99.95%.
var CurveGrid = newGrid(floats.Span(make([]float64, nodes), -spacing*(nodes-1)/2, spacing*(nodes-1)/2))

// Median returns the middle quantile.
func (c *Curve) Median() float64 { return c[nodes/2] }

// Width returns the distance between the outermost quantiles, in standard deviations of a normal distribution.
func (c *Curve) Width() float64 { return (c[nodes-1] - c[0]) / (spacing * (nodes - 1)) }

// at returns the quantile at a normal score and the curve's slope there. The slope at a node is the harmonic mean of
// those on its two sides, which keeps ties and gaps sharp.
func (c *Curve) at(score float64) (y, slope float64) {
	place := min(max(score/spacing+nodes/2, 0), nodes-1)
	node := int(math.Round(place))
	below := c[max(node, 1)] - c[max(node, 1)-1]
	above := c[min(node+1, nodes-1)] - c[min(node+1, nodes-1)-1]
	if below > 0 && above > 0 {
		slope = 2 / (1/below + 1/above) / spacing
	}
	switch beyond := place - float64(node); {
	case beyond > 1e-9:
		return c[node] + beyond*above, slope
	case beyond < -1e-9:
		return c[node] + beyond*below, slope
	}
	return c[node], slope
}

// A Layout is a mixture of narrow Gaussians that is all but normal, with a dimension for each target. Moving each
// component along the targets' curves gives a mixture with their quantiles, and with the Layout's correlations.
type Layout struct {
	weights []float64
	scores  [][]float64 // [component][target]
	// factor is the lower Cholesky factor of each component's covariance: [target][target].
	factor [][]float64
}

// kernelWidth is the standard deviation of a Layout's components. Next to the spacing, it leaves no ripple.
const kernelWidth = 0.2

// Single is the Layout of one target.
var Single = func() *Layout {
	l := &Layout{factor: [][]float64{{kernelWidth}}}
	for _, score := range CurveGrid.Scores {
		l.weights = append(l.weights, math.Exp(-score*score/(2*(1-kernelWidth*kernelWidth))))
		l.scores = append(l.scores, []float64{score})
	}
	floats.Scale(1/floats.Sum(l.weights), l.weights)
	return l
}()

// NewLayout returns the Layout of targets with the given correlations. If no distribution has them, the targets are
// independent.
func NewLayout(correlations *mat.SymDense) *Layout {
	const components, width = 128, 0.35
	targets := correlations.SymmetricDim()
	var lower mat.Matrix = mat.NewDiagDense(targets, floats.Span(make([]float64, targets), 1, 1))
	var cholesky mat.Cholesky
	if cholesky.Factorize(correlations) {
		var factor mat.TriDense
		cholesky.LTo(&factor)
		lower = &factor
	}
	// Orthogonal draws have no correlation by chance. Each target's draws are then replaced, rank for rank, by evenly
	// likely scores, as in Iman and Conover's method.
	rng := rand.New(rand.NewPCG(1, 1))
	draws := mat.NewDense(max(components, targets), targets, nil)
	draws.Apply(func(_, _ int, _ float64) float64 { return rng.NormFloat64() }, draws)
	var qr mat.QR
	var q, correlated mat.Dense
	qr.Factorize(draws)
	qr.QTo(&q)
	correlated.Mul(q.Slice(0, components, 0, targets), lower.T())

	l := &Layout{weights: floats.Span(make([]float64, components), 1.0/components, 1.0/components)}
	for range components {
		l.scores = append(l.scores, make([]float64, targets))
	}
	order := make([]int, components)
	for target := range targets {
		floats.Argsort(mat.Col(nil, target, &correlated), order)
		for rank, k := range order {
			l.scores[k][target] = math.Sqrt(1-width*width) * distuv.UnitNormal.Quantile((float64(rank)+0.5)/components)
		}
		row := mat.Row(nil, target, lower)
		floats.Scale(width, row)
		l.factor = append(l.factor, row)
	}
	return l
}

// sharp is the latent scale of a component that stands for one value.
const sharp = 1e-6

// Joint sets j to the distribution whose targets have the given curves, and the steps and limits of the given rules.
// It reuses j's arrays, but for the Transforms.
func (l *Layout) Joint(j *dist.Joint, curves []*Curve, rules []dist.Transform) {
	*j = dist.Joint{
		Weights: append(j.Weights[:0], l.weights...), Members: j.Members[:0],
		Centers: j.Centers[:0], Scales: j.Scales[:0], Lower: j.Lower[:0], Doubts: j.Doubts[:0],
	}
	if l == Single && curves[0][0] == curves[0].Median() {
		copy(j.Weights, CurveGrid.masses) // most of its components are sharp, and add no width of their own
	}
	for target, curve := range curves {
		t := rules[target]
		t.Warp = nil
		t.Center = curve.Median()
		t.Spread = cmp.Or(max(curve.Width(), 1e-8*math.Abs(t.Center), t.Step/10), 1e-6)
		j.Transforms = append(j.Transforms, &t)
	}
	for _, scores := range l.scores {
		j.Members = append(j.Members, 0)
		for target, t := range j.Transforms {
			y, slope := curves[target].at(scores[target])
			slope = max(slope/t.Spread, sharp)
			j.Centers = append(j.Centers, latent(t, y))
			j.Scales = append(j.Scales, slope*l.factor[target][target])
			j.Doubts = append(j.Doubts, 0)
			for _, x := range l.factor[target][:target] {
				j.Lower = append(j.Lower, slope*x)
			}
		}
	}
}

// latent returns the centre of a component at y, under a linear transform. All of a sharp one on a limit lies beyond
// it.
func latent(t *dist.Transform, y float64) float64 {
	z := (y - t.Center) / t.Spread
	switch {
	case t.Min != nil && y <= *t.Min:
		return z - 100*sharp
	case t.Max != nil && y >= *t.Max:
		return z + 100*sharp
	}
	return z
}
