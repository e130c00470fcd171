package dist

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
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
// the fall between two peaks is measured along the straight latent line.
func (j Joint) Modes() []JointMode {
	var modes []JointMode
	if j.Dim() == 1 {
		for _, mode := range j.Marginal(0).Modes() {
			modes = append(modes, JointMode{[]float64{mode.Value}, mode.Mass})
		}
		return modes
	}
	if j.Validate() != nil {
		return nil
	}
	l := newLandscape(&j)
	var peaks []peak
	for k, weight := range j.Weights {
		if weight == 0 {
			continue
		}
		i := l.climb(k)
		if i == len(peaks) {
			peaks = append(peaks, peak{index: i, height: l.height(l.summits[i].z)})
		}
		peaks[i].mass += weight
	}
	for _, p := range distinctPeaks(peaks, l.passes(peaks)) {
		modes = append(modes, JointMode{l.summits[p.index].values, p.mass})
	}
	return modes
}

// landscape is the log density of a Joint in the targets' units, as a function of the latent point.
type landscape struct {
	joint   *Joint
	shape   shape
	summits []summit
	// logPeaks is [component]: ln(weight / determinant of the Cholesky factor).
	logPeaks []float64
	// whiteners is [component][target][target]: the inverse of that factor.
	whiteners []float64
	// height leaves here each component's standard coordinates, [component][target], and its term of the density.
	standard, terms []float64
}

// summit is the end of a climb.
type summit struct {
	z, values []float64
	// precision measures distances around z in local standard deviations.
	precision *mat.SymDense
}

func newLandscape(j *Joint) *landscape {
	n, dim := len(j.Weights), j.Dim()
	l := &landscape{
		joint: j, shape: shapes[j.Kernel], logPeaks: make([]float64, n), whiteners: make([]float64, n*dim*dim),
		standard: make([]float64, n*dim), terms: make([]float64, n),
	}
	for k, weight := range j.Weights {
		l.logPeaks[k] = math.Log(weight)
		for i, scale := range j.Scales[k*dim:][:dim] {
			l.logPeaks[k] -= math.Log(scale)
			row := l.whitener(k, i)
			row[i] = 1 / scale
			for column, factor := range j.lowerRow(k, i) {
				floats.AddScaled(row, -factor/scale, l.whitener(k, column))
			}
		}
	}
	return l
}

func (l *landscape) whitener(k, row int) []float64 {
	dim := len(l.joint.Transforms)
	return l.whiteners[(k*dim+row)*dim:][:dim]
}

// height returns the log density at z, and sets terms to the components' responsibilities there.
func (l *landscape) height(z []float64) float64 {
	dim := len(z)
	for k := range l.terms {
		l.terms[k] = l.logPeaks[k]
		for i := range z {
			var x float64
			for column, w := range l.whitener(k, i)[:i+1] {
				x += w * (z[column] - l.joint.Centers[k*dim+column])
			}
			l.standard[k*dim+i] = x
			l.terms[k] += l.shape.logDensity(x)
		}
	}
	highest := floats.Max(l.terms)
	for k, term := range l.terms {
		l.terms[k] = math.Exp(term - highest)
	}
	total := floats.Sum(l.terms)
	floats.Scale(1/total, l.terms)
	height := highest + math.Log(total)
	for i, t := range l.joint.Transforms {
		t = t.orIdentity()
		height -= math.Log(t.untaperedSlope(t.value(grid{}, z[i])))
	}
	return height
}

// bound sets the gradient and precision of a paraboloid that touches the log density at z and stays below it. So a step
// to its top never descends: for Gaussians under linear maps, that is Carreira-Perpiñán's mean shift.
func (l *landscape) bound(z, gradient []float64, precision *mat.SymDense) {
	l.height(z)
	clear(gradient)
	precision.Zero()
	dim := len(z)
	raw := precision.RawSymmetric().Data
	for k, responsibility := range l.terms {
		if responsibility < 1e-14 {
			continue
		}
		for i, x := range l.standard[k*dim:][:dim] {
			weight := responsibility * l.shape.curvature(x)
			row := l.whitener(k, i)[:i+1]
			for a, w := range row {
				gradient[a] -= weight * x * w
				for b := a; b <= i; b++ {
					raw[a*dim+b] += weight * w * row[b]
				}
			}
		}
	}
	for i, t := range l.joint.Transforms {
		if t == nil || t.Warp == nil {
			continue
		}
		y := t.value(grid{}, z[i])
		if u, w := (y-t.Center)/t.Spread, t.Warp; w.Low < u && u < w.High && !t.isAtom(y) {
			gradient[i] -= w.Gain * u / coshAsinh(u)
			raw[i*dim+i] += w.Gain * w.Gain
		}
	}
}

// climb goes up from the centre of component k, and returns the index of the summit that it reaches, which may be new.
func (l *landscape) climb(k int) int {
	const (
		maxSteps = 500
		arrived  = 1e-8 // a step's length, in local standard deviations
		reached  = 0.3  // the distance from a known summit at which the rest of the way is not in doubt
	)
	dim := l.joint.Dim()
	s := summit{z: slices.Clone(l.joint.Centers[k*dim:][:dim]), precision: mat.NewSymDense(dim, nil)}
	gradient := mat.NewVecDense(dim, nil)
	step := mat.NewVecDense(dim, nil)
	var cholesky mat.Cholesky
	for range maxSteps {
		if i := slices.IndexFunc(l.summits, func(known summit) bool { return known.distance(s.z) < reached }); i >= 0 {
			return i
		}
		l.bound(s.z, gradient.RawVector().Data, s.precision)
		if !cholesky.Factorize(s.precision) || cholesky.SolveVecTo(step, gradient) != nil {
			break // The ridge is too sharp for float64, so the centre is as good as its top.
		}
		if !(mat.Dot(step, gradient) > arrived*arrived) {
			break
		}
		floats.Add(s.z, step.RawVector().Data)
	}
	for i, t := range l.joint.Transforms {
		s.values = append(s.values, t.Value(s.z[i]))
	}
	l.summits = append(l.summits, s)
	return len(l.summits) - 1
}

func (s *summit) distance(z []float64) float64 {
	var sum float64
	for a := range z {
		for b := range z {
			sum += (z[a] - s.z[a]) * s.precision.At(a, b) * (z[b] - s.z[b])
		}
	}
	return math.Sqrt(max(sum, 0))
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
