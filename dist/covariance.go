package dist

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// Covariance returns the covariance matrix of the targets, or nil if j is not valid.
//
// A correlation inside a component is integrated numerically unless both Transforms are linear. The error is below
// 1e-4 of the product of the standard deviations, and grows towards 1e-2 for flat stretches at correlations near ±1.
func (j Joint) Covariance() *mat.SymDense {
	if j.Validate() != nil {
		return nil
	}
	if j.Transforms[0].Periodic() {
		return mat.NewSymDense(1, []float64{j.Marginal(0).Variance()})
	}
	axes := make([]axis, j.Dim())
	for target := range axes {
		axes[target].init(j.Marginal(target))
	}
	covariance := mat.NewSymDense(len(axes), nil)
	for a := range axes {
		covariance.SetSym(a, a, axes[a].all.variance())
		for b := range a {
			var sum float64
			for k, weight := range j.Weights {
				between := (axes[a].means[k] - axes[a].all.mean()) * (axes[b].means[k] - axes[b].all.mean())
				sum += weight * (between + axes[a].covariance(&axes[b], k, j.correlation(k, a, b)))
			}
			covariance.SetSym(a, b, sum)
		}
	}
	return covariance
}

// correlation returns the latent correlation of the targets a > b inside component k.
func (j *Joint) correlation(k, a, b int) float64 {
	row := j.lowerRow(k, a)
	if row == nil {
		return 0
	}
	covariance := floats.Dot(row[:b], j.lowerRow(k, b)) + row[b]*j.Scales[k*j.Dim()+b]
	return clamp(covariance/j.component(k, a).Scale/j.component(k, b).Scale, -1, 1)
}

// axis holds the moments of one target, for each component and for all together.
type axis struct {
	integrator
	components []Component
	means, sds []float64
	all        pool
}

func (a *axis) init(m Mixture) {
	a.integrator.init(m)
	a.components = m.Components
	for i := range m.Components {
		mean, variance := a.meanVariance(m.Components[i])
		a.means = append(a.means, mean)
		a.sds = append(a.sds, math.Sqrt(variance))
	}
	a.all = m.pool()
}

// covariance returns the covariance with another target inside the Gaussian component k, by integrating the other's
// conditional mean along this one.
func (a *axis) covariance(other *axis, k int, correlation float64) float64 {
	bound := a.sds[k] * other.sds[k]
	if correlation == 0 || a.transform.IsLinear() && other.transform.IsLinear() {
		return correlation * bound
	}
	c := &a.components[k]
	marginal := other.components[k]
	given := Component{Scale: marginal.Scale * math.Sqrt(max(1-correlation*correlation, 1e-16))}
	var sum float64
	a.expect(c, func(z, value, mass float64) {
		given.Center = marginal.Center + correlation*marginal.Scale*c.standard(z)
		mean, _ := other.meanVariance(given)
		sum += mass * (value - a.means[k]) * (mean - other.means[k])
	})
	return clamp(sum, -bound, bound)
}

// expect visits latent points, with their values and masses, that integrate a function against a component.
func (a *axis) expect(c *Component, visit func(z, value, mass float64)) {
	const maxCells = 500 // More than this are so fine that rounding hardly shows.
	t := a.transform
	reach := a.reach(c.Scale)
	for i := range a.pieces {
		p := &a.pieces[i]
		from := max(p.low, c.Center-reach)
		to := min(p.high, c.Center+reach)
		if !(from < to) {
			continue
		}
		first := a.cellAt(p, from)
		last := a.cellAt(p, to)
		if t.Step == 0 || p.form == flat || !(last-first < maxCells) {
			latentRule(a.shape, c, from, to, p.gain, func(z, mass float64) {
				value, _ := p.at(z)
				visit(z, value, mass)
			})
			continue
		}
		for n := range int(last-first) + 1 {
			k := first + float64(n)
			latentRule(a.shape, c, max(a.edge(p, k-1), from), min(a.edge(p, k), to), 0, func(z, mass float64) {
				visit(z, a.grid.point(k)-t.Center, mass)
			})
		}
	}
}
