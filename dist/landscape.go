package dist

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// landscape is the log density of a Joint in the targets' units, as a function of the latent point.
type landscape struct {
	joint   *Joint
	shape   shape
	summits []summit
	// logPeaks is [component]: ln(weight / determinant of the Cholesky factor).
	logPeaks []float64
	// whiteners is [row][column][component]: the inverse of that factor. centers is [target][component].
	whiteners [][][]float64
	centers   [][]float64

	// height leaves here the components' standard coordinates, [target][component], and their responsibilities.
	standard [][]float64
	terms    []float64
	// bound leaves these. scatter is the covariance of the components' gradients, which the precision leaves out.
	gradient           []float64
	precision, scatter symmetric
	// The rest is scratch.
	step, row, pull []float64
	factor          symmetric
}

func newLandscape(j *Joint) *landscape {
	n, dim := len(j.Weights), j.Dim()
	l := &landscape{
		joint: j, shape: shapes[j.Kernel],
		logPeaks: make([]float64, n), terms: make([]float64, n),
		centers: newRows(dim, n), standard: newRows(dim, n),
		gradient: make([]float64, dim), step: make([]float64, dim), row: make([]float64, dim), pull: make([]float64, dim),
		precision: newSymmetric(dim), scatter: newSymmetric(dim), factor: newSymmetric(dim),
	}
	for i := range dim {
		l.whiteners = append(l.whiteners, newRows(i+1, n))
	}
	for k, weight := range j.Weights {
		l.logPeaks[k] = math.Log(weight)
		for i, scale := range j.Scales[k*dim:][:dim] {
			l.logPeaks[k] -= math.Log(scale)
			l.centers[i][k] = j.Centers[k*dim+i]
			l.whiteners[i][i][k] = 1 / scale
			for above, factor := range j.lowerRow(k, i) {
				for column, w := range l.whiteners[above] {
					l.whiteners[i][column][k] -= factor / scale * w[k]
				}
			}
		}
	}
	return l
}

func newRows(rows, length int) [][]float64 {
	all := make([]float64, rows*length)
	result := make([][]float64, rows)
	for i := range result {
		result[i] = all[i*length:][:length]
	}
	return result
}

func (l *landscape) center(k int) []float64 {
	return l.joint.Centers[k*len(l.centers):][:len(l.centers)]
}

// height returns the log density at z, give or take a constant, and sets standard and terms.
func (l *landscape) height(z []float64) float64 {
	terms := l.terms
	copy(terms, l.logPeaks)
	for i, standard := range l.standard {
		clear(standard)
		for column, whitener := range l.whiteners[i] {
			addWhitened(standard, whitener, l.centers[column], z[column])
		}
		l.subtractFall(standard)
	}
	highest := floats.Max(terms)
	var total float64
	for k, term := range terms {
		const negligible = -32
		terms[k] = 0
		if !(term-highest < negligible) {
			terms[k] = math.Exp(term - highest)
			total += terms[k]
		}
	}
	floats.Scale(1/total, terms)
	height := highest + math.Log(total)
	for i, t := range l.joint.Transforms {
		if t != nil && t.Warp != nil {
			height -= math.Log(t.untaperedSlope(t.value(grid{}, z[i])))
		}
	}
	return height
}

func addWhitened(standard, whitener, centers []float64, z float64) {
	whitener, centers = whitener[:len(standard)], centers[:len(standard)]
	for k := range standard {
		standard[k] += whitener[k] * (z - centers[k])
	}
}

// subtractFall lowers each term by the fall of the kernel's log density at a standard coordinate.
func (l *landscape) subtractFall(standard []float64) {
	terms := l.terms[:len(standard)]
	if l.joint.Kernel == Laplace {
		for k, x := range standard {
			terms[k] -= math.Abs(x)
		}
		return
	}
	for k, x := range standard {
		terms[k] -= x * x / 2
	}
}

// bound sets the gradient and precision of a paraboloid that touches the log density at z and stays below it. So a step
// to its top never descends: for Gaussians under linear maps, that is Carreira-Perpiñán's mean shift.
func (l *landscape) bound(z []float64) {
	l.height(z)
	clear(l.gradient)
	clear(l.precision)
	clear(l.scatter)
	for k, responsibility := range l.terms {
		if responsibility > 0 {
			l.addBound(k, responsibility)
		}
	}
	l.scatter.addOuter(-1, l.gradient)
	for i, t := range l.joint.Transforms {
		if t == nil || t.Warp == nil {
			continue
		}
		y := t.value(grid{}, z[i])
		if u, w := (y-t.Center)/t.Spread, t.Warp; w.Low < u && u < w.High && !t.isAtom(y) {
			l.gradient[i] -= w.Gain * u / coshAsinh(u)
			l.precision.row(i)[i] += w.Gain * w.Gain
			l.scatter.row(i)[i] += w.Gain * w.Gain * u * u / (1 + u*u)
		}
	}
}

// addBound adds one component's part of the bound.
func (l *landscape) addBound(k int, responsibility float64) {
	clear(l.pull)
	for i, whiteners := range l.whiteners {
		x := l.standard[i][k]
		curvature := l.shape.curvature(x)
		row := l.row[:i+1]
		for column, whitener := range whiteners {
			row[column] = whitener[k]
			l.pull[column] -= curvature * x * whitener[k]
		}
		l.precision.addOuter(responsibility*curvature, row)
	}
	for i, pull := range l.pull {
		l.gradient[i] += responsibility * pull
	}
	l.scatter.addOuter(responsibility, l.pull)
}
