package dist

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
)

// JointMode is a peak of a Joint.
type JointMode struct {
	// Values has an element for each target.
	Values []float64 `json:"values"`
	Mass   float64   `json:"mass"`
}

// Modes returns the distinct peaks of the joint density, heaviest first, or nil if j is not valid. Peaks are distinct
// by the rule of [Mixture.Modes], which also gives the answer for a single target.
//
// With more targets, the peaks are found by climbing from each component's centre, and a peak's mass is the weight of
// the components that climb to it. The climb is on the density in the targets' units before rounding and limits, and
// the fall between two peaks is measured along the straight latent line. The lightest components, up to 1% of the mass
// together, could make no distinct peak: they don't climb, and each joins the nearest.
func (j Joint) Modes() []JointMode {
	if j.Dim() == 1 {
		return j.marginalModes()
	}
	if j.Validate() != nil {
		return nil
	}
	l := newLandscape(&j)
	peaks := l.peaks()
	var modes []JointMode
	for _, p := range distinctPeaks(peaks, l.passes(peaks)) {
		modes = append(modes, JointMode{l.summits[p.index].values, p.mass})
	}
	return modes
}

// marginals lend their arrays, which would be most of the garbage of a search for modes.
var marginals = sync.Pool{New: func() any { return new(Mixture) }}

func (j *Joint) marginalModes() (modes []JointMode) {
	m := marginals.Get().(*Mixture)
	defer marginals.Put(m)
	*m = j.MarginalInto(m.Components, 0)
	for _, mode := range m.Modes() {
		modes = append(modes, JointMode{[]float64{mode.Value}, mode.Mass})
	}
	return modes
}

// summit is the end of a climb.
type summit struct {
	z, values []float64
	// precision measures distances around z in local standard deviations.
	precision symmetric
}

func (s *summit) distance(z []float64) float64 {
	gap := make([]float64, 0, usualTargets)
	for i := range z {
		gap = append(gap, z[i]-s.z[i])
	}
	return s.precision.norm(gap)
}

// usualTargets is how many targets there is room for on the stack.
const usualTargets = 8

// peaks climbs from the components, and returns a peak for each of the summits.
func (l *landscape) peaks() (peaks []peak) {
	const lightMass = 0.01
	weights := l.joint.Weights
	sorted := slices.Sorted(slices.Values(weights))
	light := 0
	for mass := sorted[0]; mass < lightMass && light < len(sorted)-1; mass += sorted[light] {
		light++
	}
	for k, weight := range weights {
		if weight < sorted[light] {
			continue
		}
		i := l.climb(k)
		if i == len(peaks) {
			peaks = append(peaks, peak{index: i, height: l.height(l.summits[i].z)})
		}
		peaks[i].mass += weight
	}
	for k, weight := range weights {
		if weight < sorted[light] {
			i, _ := l.nearest(l.center(k))
			peaks[i].mass += weight
		}
	}
	return peaks
}

// nearest returns the index of the summit that is nearest to z, and its distance.
func (l *landscape) nearest(z []float64) (index int, distance float64) {
	distance = math.Inf(1)
	for i := range l.summits {
		if d := l.summits[i].distance(z); d < distance {
			index, distance = i, d
		}
	}
	return index, distance
}

// climb goes up from the centre of component k, and returns the index of the summit that it reaches, which may be new.
func (l *landscape) climb(k int) int {
	const (
		maxSteps = 500
		arrived  = 1e-8 // a step's length, in local standard deviations
		reached  = 0.3  // the distance from a known summit at which the rest of the way is not in doubt
	)
	z := slices.Clone(l.center(k))
	for range maxSteps {
		if i, distance := l.nearest(z); distance < reached {
			return i
		}
		l.bound(z)
		if !(l.aim() > arrived) { // or else the ridge is too sharp for float64, and this is as good as its top
			break
		}
		floats.Add(z, l.step)
	}
	s := summit{z: z, precision: slices.Clone(l.precision)}
	for i, t := range l.joint.Transforms {
		s.values = append(s.values, t.Value(z[i]))
	}
	l.summits = append(l.summits, s)
	return len(l.summits) - 1
}

// aim sets the step from the point of the last bound, and returns its length in local standard deviations.
//
// The step to the bound's top never descends, but crawls where components overlap. So Newton's step takes its place
// where the density is concave and that step is short.
func (l *landscape) aim() float64 {
	const trusted = 0.3
	if !l.shape.kinked() {
		floats.SubTo(l.factor, l.precision, l.scatter)
		if l.factor.solve(l.step, l.gradient) {
			if length := l.precision.norm(l.step); length < trusted {
				return length
			}
		}
	}
	copy(l.factor, l.precision)
	if !l.factor.solve(l.step, l.gradient) {
		return math.NaN()
	}
	return l.precision.norm(l.step)
}

// passes links each peak to the nearest few that are higher, and to any that rounds to the same values.
func (l *landscape) passes(peaks []peak) []pass {
	const neighbours, samples = 3, 16
	var passes []pass
	z := make([]float64, l.joint.Dim())
	distances := make([]float64, len(peaks))
	for from, s := range l.summits {
		var higher []int
		for to, other := range l.summits {
			switch {
			case cmp.Or(cmp.Compare(peaks[to].height, peaks[from].height), to-from) <= 0:
			case slices.Equal(s.values, other.values):
				passes = append(passes, pass{from, to, math.Inf(1)})
			default:
				higher = append(higher, to)
				distances[to] = s.distance(other.z)
			}
		}
		slices.SortStableFunc(higher, func(a, b int) int { return cmp.Compare(distances[a], distances[b]) })
		for _, to := range higher[:min(len(higher), neighbours)] {
			lowest := peaks[from].height
			for sample := 1; sample < samples; sample++ {
				for i := range z {
					z[i] = s.z[i] + (l.summits[to].z[i]-s.z[i])*float64(sample)/samples
				}
				lowest = min(lowest, l.height(z))
			}
			passes = append(passes, pass{from, to, lowest})
		}
	}
	return passes
}
