package forecast

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/empirical"
)

// Paths are possible futures of one series, or of the sum of several, drawn together over the whole horizon.
// Quantiles don't add, so ask these about a total or a peak.
type Paths struct {
	values  []float64 // [path][target][step]
	horizon int
	// rules holds each target's step and limits.
	rules []dist.Transform
}

// Len returns the number of paths.
func (p *Paths) Len() int { return len(p.values) / p.horizon / len(p.rules) }

// Path returns a target's value at each step of one path. The caller must not change them.
func (p *Paths) Path(path, target int) []float64 {
	return p.values[(path*len(p.rules)+target)*p.horizon:][:p.horizon:p.horizon]
}

// add adds another series' paths, one to one.
func (p *Paths) add(other *Paths) {
	floats.Add(p.values, other.values)
	sum := func(a, b *float64) *float64 {
		if a == nil || b == nil {
			return nil
		}
		return new(*a + *b)
	}
	for target, t := range other.rules {
		own := &p.rules[target]
		own.Min = sum(own.Min, t.Min)
		own.Max = sum(own.Max, t.Max)
		own.Origin += t.Origin
		if own.Step != t.Step {
			own.Step = 0
			own.Origin = 0
		}
	}
}

// Total returns the distribution of a target's sum over the steps from one up to another, counted
// from 0 as in a slice. If there is no such target or span, the result's answers are NaN.
func (p *Paths) Total(target, from, to int) dist.Mixture {
	return p.summarise(target, from, to, floats.Sum, to-from)
}

// Max is like Total, for the greatest value within the span.
func (p *Paths) Max(target, from, to int) dist.Mixture {
	return p.summarise(target, from, to, floats.Max, 1)
}

// Min is like Total, for the least value within the span.
func (p *Paths) Min(target, from, to int) dist.Mixture {
	return p.summarise(target, from, to, floats.Min, 1)
}

// summarise returns the distribution of a function of a span, which adds up so many of its values.
func (p *Paths) summarise(target, from, to int, summary func([]float64) float64, terms int) dist.Mixture {
	if target < 0 || target >= len(p.rules) || from < 0 || from >= to || to > p.horizon {
		return dist.Mixture{}
	}
	sample := make([]float64, p.Len())
	for path := range sample {
		sample[path] = summary(p.Path(path, target)[from:to])
	}
	slices.Sort(sample)
	return empirical.Mixture(sample, empirical.SumOf(terms, &p.rules[target]))
}
