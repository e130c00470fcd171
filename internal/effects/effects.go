package effects

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/mixden/mixden/internal/classical"
	"github.com/mixden/mixden/internal/series"
)

// A Series is one target's past, and the features over that and over so many steps more.
type Series struct {
	Values   []float64
	Horizon  int
	Features []Feature
	// Relative effects multiply the values, which must not be negative. The others add to them.
	Relative bool
	// Season is the longest season's length, and 0 if there is none.
	Season      int
	StepsPerDay int
	Clock       series.Clock
}

// An Effect is what a feature does to a panel's series. It is stored in the model file.
type Effect struct {
	Name string `json:"name"`
	// Mean is the logarithm of a factor or, if effects aren't relative, a number of the series' standard deviations.
	Mean float64 `json:"mean"`
	// Variance is that among the series.
	Variance float64 `json:"variance"`
}

// Shared lists the effects that a panel's series have in common.
type Shared []Effect

// Clear returns the features' own effects that stand out from their variance, greatest first.
func (s Shared) Clear() Shared {
	s = slices.DeleteFunc(slices.Clone(s), func(e Effect) bool {
		return e.Mean*e.Mean <= 4*e.Variance || strings.HasSuffix(e.Name, flatteningSuffix)
	})
	slices.SortStableFunc(s, func(a, b Effect) int { return cmp.Compare(math.Abs(b.Mean), math.Abs(a.Mean)) })
	return s
}

// An Estimate is the sum of the effects at each step of one series. A nil *Estimate has none.
type Estimate struct {
	relative bool
	unit     float64
	sums     []float64
	doubts   []float64 // the standard deviations of the sums
	own      []Effect  // with the variance of each estimate
	optional map[string]bool
}

// Fit estimates a series' effects, starting from those that its panel showed. It returns nil if there are none.
func Fit(s Series, panel Shared) *Estimate {
	seen := classical.Seen(s.Values)
	if len(s.Features) == 0 || len(seen) == 0 {
		return nil
	}
	mean, sd := stat.PopMeanStdDev(seen, nil)
	if s.Relative && mean == 0 || !s.Relative && sd == 0 {
		return nil
	}
	r := &regression{Series: &s, unit: sd, prior: map[string]Effect{}}
	if slices.Min(seen) <= 0 {
		r.offset = mean / 10
	}
	for _, effect := range panel {
		r.prior[effect.Name] = effect
	}
	chosen := slices.DeleteFunc(slices.Clone(s.Features), func(f Feature) bool {
		_, shared := r.prior[f.Name]
		return f.Optional && !shared
	})
	r.use(chosen)
	// A large effect hides its neighbours, and makes false ones of them. So screening is done twice, and then undone
	// for the features that the regression finds no use for.
	for range 2 {
		residuals, _ := r.residuals()
		found := s.screen(residuals, chosen)
		if len(found) == 0 {
			break
		}
		r.use(append(chosen, found...))
		chosen = r.useful()
		r.use(chosen)
	}
	if len(chosen) == 0 {
		return nil
	}
	return r.estimate()
}

// use solves the regression on some features.
func (r *regression) use(features []Feature) {
	_, profile := r.residuals()
	r.features = slices.Clone(features)
	r.features = append(r.features, r.flattening(profile)...)
	if len(features) > 0 {
		r.solve()
	}
}

// useful returns the features that must stay, and the optional ones with a clear weight.
func (r *regression) useful() (features []Feature) {
	for j, f := range r.features {
		_, shared := r.prior[f.Name]
		distinct := r.weights[j]*r.weights[j] > 12*r.variances[j]
		if !strings.HasSuffix(f.Name, flatteningSuffix) && (!f.Optional || shared || distinct) {
			features = append(features, f)
		}
	}
	return features
}

func (r *regression) estimate() *Estimate {
	steps := len(r.Values) + r.Horizon
	e := &Estimate{relative: r.Relative, unit: r.unit, sums: r.sums(steps), optional: map[string]bool{}}
	e.doubts = make([]float64, steps)
	for j, f := range r.features {
		if len(f.Steps) > 0 && f.Steps[0] < len(r.Values) {
			e.own = append(e.own, Effect{f.Name, r.weights[j], r.variances[j]})
			e.optional[f.Name] = f.Optional
		}
		for i, step := range f.Steps {
			if step < steps && f.Group != "" {
				// An event that was never seen makes the forecast less sure, but not wild.
				e.doubts[step] = min(math.Hypot(e.doubts[step], math.Sqrt(r.variances[j])*f.value(i)), 0.3)
			}
		}
	}
	return e
}

// Remove returns the values without their effects. Where those leave little of a value, it is taken for missing.
func (e *Estimate) Remove(values []float64) []float64 {
	const faintest = -2
	if e == nil {
		return values
	}
	plain := make([]float64, len(values))
	for t, y := range values {
		switch {
		case !e.relative:
			plain[t] = y - e.unit*e.sums[t]
		case e.sums[t] < faintest:
			plain[t] = math.NaN()
		default:
			plain[t] = y * math.Exp(-e.sums[t])
		}
	}
	return plain
}

// Restore puts a step's effects into a forecast's quantiles, which have the given normal scores and the median in
// their middle. It widens them for the error of those effects.
func (e *Estimate) Restore(step int, quantiles, scores []float64) {
	if e == nil || e.sums[step] == 0 && e.doubts[step] == 0 {
		return
	}
	median := quantiles[len(quantiles)/2]
	unit := e.unit
	if e.relative {
		unit = median
	}
	for i, score := range scores {
		distance := math.Hypot(quantiles[i]-median, score*unit*e.doubts[step])
		quantiles[i] = median + math.Copysign(distance, score)
		if e.relative {
			quantiles[i] *= math.Exp(min(e.sums[step], 20))
		} else {
			quantiles[i] += unit * e.sums[step]
		}
	}
}

// Share returns the effects that some series have in common, in order of name. Estimates may be nil.
func Share(estimates []*Estimate) (shared Shared) {
	byName := map[string][]Effect{}
	optional := map[string]bool{}
	for _, e := range estimates {
		if e != nil {
			maps.Copy(optional, e.optional)
			for _, effect := range e.own {
				byName[effect.Name] = append(byName[effect.Name], effect)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		var means, errors []float64
		for _, effect := range byName[name] {
			means = append(means, effect.Mean)
			errors = append(errors, effect.Variance)
		}
		if optional[name] && 2*len(means) <= len(estimates) {
			continue // it belongs to a few series, which will find it again
		}
		mean, variance := stat.PopMeanVariance(means, nil)
		noise := stat.Mean(errors, nil)
		n := float64(len(means))
		// A few series say little about how much others may differ.
		between := max(variance-noise, 0) + (noise+mean*mean/16)/n
		shared = append(shared, Effect{name, mean, between})
	}
	return shared
}

// Relative reports whether the effects multiply the values.
func (e *Estimate) Relative() bool { return e != nil && e.relative }
