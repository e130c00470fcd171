// Package empirical turns draws into a [dist.Mixture], so that a simulated total answers every question that a
// prediction does.
package empirical

import (
	"cmp"
	"math"
	"sort"

	"gonum.org/v1/gonum/stat"

	"github.com/mixden/mixden/dist"
)

// Support says which values are possible.
type Support struct {
	// If Step is positive, values are Origin plus a multiple of it.
	Step, Origin float64
	// Min and Max may be infinite.
	Min, Max float64
}

// SumOf returns the Support of the sum of so many values of a target.
func SumOf(terms int, t *dist.Transform) Support {
	n := float64(terms)
	support := Support{Min: n * t.Value(math.Inf(-1)), Max: n * t.Value(math.Inf(1))}
	if t != nil {
		support.Step = t.Step
		support.Origin = n * t.Origin
	}
	return support
}

// sharp is the scale of a component that stands for one value, as a share of the draws' range.
const sharp = 1e-9

// Mixture returns the distribution of some draws, which are in ascending order. A value that many of them have, or
// that lies on a limit, keeps its mass. The rest are smoothed, with up to about 200 components.
func Mixture(sorted []float64, support Support) dist.Mixture {
	t := &dist.Transform{Center: stat.Mean(sorted, nil), Step: support.Step, Origin: support.Origin}
	t.Spread = cmp.Or(sorted[len(sorted)-1]-sorted[0], math.Abs(t.Center), 1)
	if !math.IsInf(support.Min, 0) {
		t.Min = &support.Min
	}
	if !math.IsInf(support.Max, 0) {
		t.Max = &support.Max
	}
	b := builder{latent: make([]float64, len(sorted))}
	for i, y := range sorted {
		b.latent[i] = (min(max(y, support.Min), support.Max) - t.Center) / t.Spread
		if y <= support.Min {
			b.latent[i] -= 100 * sharp // so that all of its component lies on the limit
		} else if y >= support.Max {
			b.latent[i] += 100 * sharp
		}
	}
	start := 0 // of the draws that have no component yet
	for from := 0; from < len(sorted); {
		to := max(sort.Search(len(sorted), func(i int) bool { return b.latent[i] > b.latent[from] }), from+1)
		onLimit := sorted[from] <= support.Min || sorted[from] >= support.Max
		if onLimit || to-from > max(len(sorted)/50, 1) {
			b.addSmooth(start, from)
			b.add(from, to, 0)
			start = to
		}
		from = to
	}
	b.addSmooth(start, len(sorted))
	return dist.Mixture{Components: b.components, Transform: t}
}

// A builder makes a component of each run of ascending latent draws.
type builder struct {
	latent     []float64
	components []dist.Component
}

// add adds the component of one run, whose scale is at least the given one.
func (b *builder) add(from, to int, scale float64) {
	mean, sd := stat.PopMeanStdDev(b.latent[from:to], nil)
	if sd > scale {
		scale = sd
	}
	weight := float64(to-from) / float64(len(b.latent))
	b.components = append(b.components, dist.Component{Weight: weight, Center: mean, Scale: max(scale, sharp)})
}

// addSmooth cuts the draws from start to end into runs, which are shorter in the tails.
func (b *builder) addSmooth(start, end int) {
	const runs, shortest = 200, 4
	n := len(b.latent)
	for from := start; from < end; {
		// As in a t-digest, the runs are even in the arcsine of the level.
		size := max(int(math.Pi/runs*math.Sqrt(float64(from)*float64(n-from))), shortest)
		to := from + size
		if end-to < shortest {
			to = end
		}
		// Reaching over its neighbours smooths the density. The nearer side sets the reach, which keeps gaps sharp.
		middle := (from + to) / 2
		reach := min(int(math.Pow(float64(n), 0.7)), (middle-start)/2, (end-1-middle)/2)
		b.add(from, to, min(b.latent[middle]-b.latent[middle-reach], b.latent[middle+reach]-b.latent[middle])/2)
		from = to
	}
}
