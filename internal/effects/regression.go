package effects

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/mixden/mixden/internal/classical"
)

// A regression relates a series to some of its features.
type regression struct {
	*Series
	// unit is the size of an additive effect of 1. offset keeps zeros out of a relative effect's logarithm.
	unit, offset float64
	prior        map[string]Effect

	features  []Feature
	weights   []float64
	variances []float64 // of the weights
}

// swings returns values less their moving mean and their seasonal profile, which it also returns. The steps at which
// the series is missing are NaN.
func (r *regression) swings(values []float64) (rest, profile []float64) {
	period := max(r.Season, 1)
	rest = slices.Clone(values)
	for t, y := range r.Values {
		if math.IsNaN(y) {
			rest[t] = math.NaN()
		}
	}
	floats.Sub(rest, classical.MovingMean(rest, max(4*period, 20)))
	profile = make([]float64, period)
	if len(rest) < 2*period {
		return rest, profile
	}
	counts := make([]float64, period)
	for t, x := range rest {
		if !math.IsNaN(x) {
			phase := r.phase(t)
			counts[phase]++
			profile[phase] += (x - profile[phase]) / counts[phase]
		}
	}
	for t := range rest {
		rest[t] -= profile[r.phase(t)]
	}
	return rest, profile
}

func (s *Series) phase(step int) int {
	if s.Season < 2 {
		return 0
	}
	return (s.Clock.Shown(step)%s.Season + s.Season) % s.Season
}

// sums returns the total effect at each of the first so many steps.
func (r *regression) sums(steps int) []float64 {
	sums := make([]float64, steps)
	for j := range r.features {
		f := &r.features[j]
		for i, step := range f.Steps {
			if step < steps {
				sums[step] += r.weights[j] * f.value(i)
			}
		}
	}
	return sums
}

// residuals returns the swings that the weights leave, in the units of an effect, and the seasonal profile.
func (r *regression) residuals() (residuals, profile []float64) {
	rest := r.sums(len(r.Values))
	for t, y := range r.Values {
		if r.Relative {
			rest[t] = math.Log(y*math.Exp(-rest[t]) + r.offset)
		} else {
			rest[t] = y/r.unit - rest[t]
		}
	}
	return r.swings(rest)
}

// columns returns the swings of each feature, [feature][step], with 0 where the series is missing.
func (r *regression) columns() *mat.Dense {
	columns := mat.NewDense(len(r.features), len(r.Values), nil)
	for j := range r.features {
		f := &r.features[j]
		column := columns.RawRowView(j)
		for i, step := range f.Steps {
			if step < len(column) {
				column[step] = f.value(i)
			}
		}
		swings, _ := r.swings(column)
		copy(column, zeroed(swings))
	}
	return columns
}

// zeroed puts 0 in place of NaN.
func zeroed(values []float64) []float64 {
	for t, x := range values {
		if math.IsNaN(x) {
			values[t] = 0
		}
	}
	return values
}

// persistence returns the correlation of neighbouring values around 0, if it is positive.
func persistence(values []float64) float64 {
	return max(floats.Dot(values[1:], values[:len(values)-1])/(floats.Dot(values, values)+1e-300), 0)
}

// solve estimates the weights by a few Gauss-Newton steps. Each step also moves a weight's prior variance toward
// its distance from the prior mean, which shrinks weights that may be noise and lets clear ones be.
func (r *regression) solve() {
	const rounds, roughRounds = 6, 2
	n := len(r.features)
	columns := r.columns()
	var gram mat.SymDense
	gram.SymOuterK(1, columns)
	r.weights = make([]float64, n)
	r.variances = make([]float64, n)
	priorVariances := slices.Repeat([]float64{wideVariance}, n)
	seen := float64(len(classical.Seen(r.Values)))
	for round := range rounds {
		residuals, noise := r.workingResiduals(round >= roughRounds)
		noise *= (seen + 1) / max(seen-float64(n+r.Season), seen/4, 1)
		lasting := persistence(residuals)
		precision := mat.NewSymDense(n, nil)
		precision.CopySym(&gram)
		gradient := mat.NewVecDense(n, nil)
		gradient.MulVec(columns, mat.NewVecDense(len(residuals), residuals))
		noises := make([]float64, n)
		for j, f := range r.features {
			// Errors that last are worse for a feature that lasts too.
			both := min(lasting*persistence(columns.RawRowView(j)), 0.95)
			noises[j] = noise * (1 + both) / (1 - both)
			pull := noises[j]/priorVariances[j] + 1e-9
			precision.SetSym(j, j, precision.At(j, j)+pull)
			gradient.SetVec(j, gradient.AtVec(j)-pull*(r.weights[j]-r.prior[f.Name].Mean))
		}
		var factor mat.Cholesky
		var inverse mat.SymDense
		if !factor.Factorize(precision) {
			return
		}
		_ = factor.InverseTo(&inverse) // a poor condition only warns
		var step mat.VecDense
		step.MulVec(&inverse, gradient)
		for j, f := range r.features {
			r.weights[j] += step.AtVec(j)
			r.variances[j] = noises[j] * inverse.At(j, j)
			priorVariances[j] = r.priorVariance(f.Name, r.weights[j], r.variances[j])
		}
	}
}

// wideVariance is the prior variance of an effect that no series has shown.
const wideVariance = 1

// priorVariance returns the variance of a weight's prior, given its estimate. The panel's prior has heavy tails.
func (r *regression) priorVariance(name string, weight, variance float64) float64 {
	const freedom = 4
	prior, shared := r.prior[name]
	distance := weight - prior.Mean
	own := distance*distance + variance
	if shared {
		return (freedom*prior.Variance+own)/(freedom+1) + 1e-12
	}
	return own + 1e-12
}

// workingResiduals returns the residuals, with 0 where the series is missing, and their variance. The refined ones
// are clipped, so that strays don't count, and are ratios, so that a relative effect is right for the mean.
func (r *regression) workingResiduals(refined bool) (residuals []float64, variance float64) {
	const clip = 4
	residuals, _ = r.residuals()
	if refined {
		limit := clip * math.Sqrt(typicalVariance(classical.Seen(residuals)))
		for t, x := range residuals {
			residuals[t] = min(max(x, -limit), limit)
			if r.Relative {
				residuals[t] = math.Expm1(min(residuals[t], 2))
			}
		}
		residuals, _ = r.swings(residuals)
	}
	variance = stat.PopVariance(classical.Seen(residuals), nil)
	if !(variance > 1e-12) {
		variance = 1e-12
	}
	return zeroed(residuals), variance
}

// flattening returns a feature for each group of events: the seasonal profile, on the steps of any of them. A weight
// of -1 says that a holiday is the same on whatever weekday it falls.
func (r *regression) flattening(profile []float64) (features []Feature) {
	if r.Season < 2 {
		return nil
	}
	var groups []string
	steps := map[string][]int{}
	for _, f := range r.features {
		if f.Group != "" && steps[f.Group] == nil {
			groups = append(groups, f.Group)
		}
		steps[f.Group] = append(steps[f.Group], f.Steps...)
	}
	for _, group := range groups {
		f := Feature{Name: group + flatteningSuffix, Steps: slices.Compact(slices.Sorted(slices.Values(steps[group])))}
		for _, step := range f.Steps {
			f.Values = append(f.Values, profile[r.phase(step)])
		}
		features = append(features, f)
	}
	return features
}

const flatteningSuffix = " × the season"
