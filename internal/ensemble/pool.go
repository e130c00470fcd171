package ensemble

import (
	"math"
	"slices"

	"github.com/mixden/mixden/dist"
)

// A Pool is one row's latent mixture, packed: a record for each component.
type Pool []float32

// A Format says how a Pool's records are laid out. Each is the component's
// member and weight; then for each target its centre, its scale and its doubt;
// then, if the targets are correlated, the Cholesky factor below its diagonal.
type Format struct {
	kernel         dist.Kernel
	targets, pairs int
}

const (
	memberField = iota
	weightField
	firstCenter
)

// massMark stands in place of the doubt of a point mass.
const massMark = -1

// Format returns the layout of the ensemble's pools.
func (e *Ensemble) Format() Format {
	f := Format{kernel: e.Kernel(), targets: e.Targets()}
	if slices.ContainsFunc(e.Members, func(m *Member) bool { return new(m.Head()).Correlated() }) {
		f.pairs = f.targets * (f.targets - 1) / 2
	}
	return f
}

func (f Format) size() int { return firstCenter + 3*f.targets + f.pairs }

// These return the place of a field in a record.

func (f Format) center(target int) int { return firstCenter + target }
func (f Format) scale(target int) int  { return firstCenter + f.targets + target }
func (f Format) doubt(target int) int  { return firstCenter + 2*f.targets + target }
func (f Format) factor(t, s int) int   { return firstCenter + 3*f.targets + t*(t-1)/2 + s }

func (f Format) split(record []float32) (scales, doubts, lower []float32) {
	c := f.targets
	rest := record[firstCenter:f.size()]
	return rest[c : 2*c], rest[2*c : 3*c], rest[3*c:]
}

// Unpack sets j, apart from its Transforms, to the pool's distribution. It reuses j's arrays.
func (f Format) Unpack(j *dist.Joint, pool Pool) {
	n := len(pool) / f.size()
	c := f.targets
	j.Kernel = f.kernel
	j.Weights = resize(j.Weights, n)
	j.Members = resize(j.Members, n)
	j.Centers = resize(j.Centers, n*c)
	j.Scales = resize(j.Scales, n*c)
	j.Doubts = resize(j.Doubts, n*c)
	j.Lower = resize(j.Lower, n*f.pairs)
	size := f.size()
	weights, members := j.Weights, j.Members[:len(j.Weights)]
	var total float64
	for k := range weights {
		members[k] = int(pool[k*size+memberField])
		weights[k] = float64(pool[k*size+weightField])
		total += weights[k]
	}
	for k := range weights {
		weights[k] /= total
	}
	for t := range c {
		unpackField(j.Centers[t:], c, pool[f.center(t):], size)
		unpackField(j.Scales[t:], c, pool[f.scale(t):], size)
		unpackField(j.Doubts[t:], c, pool[f.doubt(t):], size)
	}
	for i := range f.pairs {
		unpackField(j.Lower[i:], f.pairs, pool[f.factor(1, 0)+i:], size)
	}
	for i, doubt := range j.Doubts {
		if doubt < 0 { // the mark of a point mass
			j.Doubts[i] = 0
		}
	}
}

// unpackField converts one field of each record. Both slices start at the first, and have a stride.
func unpackField(to []float64, toStride int, from []float32, fromStride int) {
	for i, k := 0, 0; i < len(to) && k < len(from); i, k = i+toStride, k+fromStride {
		to[i] = float64(from[k])
	}
}

func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// Mean returns the latent mean of one target, apart from its point masses. It is 0 if there is nothing else.
func (f Format) Mean(pool Pool, target int) float32 { return f.average(pool, f.center(target)) }

// MeanDoubt returns the part of one target's latent variance that is doubt, apart from its point masses.
func (f Format) MeanDoubt(pool Pool, target int) float32 { return f.average(pool, f.doubt(target)) }

// average returns the weighted mean of a field over the components that are no point mass.
func (f Format) average(pool Pool, field int) float32 {
	var sum, total float32
	for ; len(pool) > 0; pool = pool[f.size():] {
		if !f.isMass(pool) {
			sum += pool[weightField] * pool[field]
			total += pool[weightField]
		}
	}
	return sum / max(total, 1e-30)
}

// Variance returns the latent variance of one target, apart from its point masses.
func (f Format) Variance(pool Pool, target int) float32 {
	mean := f.Mean(pool, target)
	var sum, total float32
	for ; len(pool) > 0; pool = pool[f.size():] {
		if !f.isMass(pool) {
			gap, scale := pool[f.center(target)]-mean, pool[f.scale(target)]
			sum += pool[weightField] * (gap*gap + scale*scale/f.unit())
			total += pool[weightField]
		}
	}
	return sum / max(total, 1e-30)
}

// Doubt returns the greatest doubt of any component about any target, as a standard deviation.
func (f Format) Doubt(pool Pool) float32 {
	var most float32
	for ; len(pool) > 0; pool = pool[f.size():] {
		_, doubts, _ := f.split(pool)
		most = max(most, slices.Max(doubts))
	}
	return float32(math.Sqrt(float64(most)))
}

func (f Format) isMass(record []float32) bool { return record[f.doubt(0)] == massMark }

// Widen adds doubt, a latent variance, to one target of every component that is no point mass.
func (f Format) Widen(pool Pool, target int, doubt float32) {
	for ; len(pool) > 0 && doubt > 0; pool = pool[f.size():] {
		if f.isMass(pool) {
			continue
		}
		scale := pool[f.scale(target)]
		pool[f.scale(target)] = float32(math.Sqrt(float64(scale*scale + f.unit()*doubt)))
		pool[f.doubt(target)] += doubt
	}
}

// unit returns the square of the scale of a kernel whose variance is 1.
func (f Format) unit() float32 {
	if f.kernel == dist.Laplace {
		return 0.5
	}
	return 1
}

// Join appends another pool's components, numbering its members after those that are there.
func (f Format) Join(pool, more Pool) Pool {
	end := len(pool)
	pool = append(pool, more...)
	for i := end; end > 0 && i < len(pool); i += f.size() {
		pool[i+memberField] += pool[end-f.size()+memberField] + 1
	}
	return pool
}

// Narrow shrinks each component that has a scale above the given one, until it has none.
func (f Format) Narrow(pool Pool, widest float32) {
	for ; len(pool) > 0; pool = pool[f.size():] {
		scales, doubts, lower := f.split(pool)
		for t := range scales {
			var row []float32 // of the Cholesky factor
			if len(lower) > 0 {
				row = lower[t*(t-1)/2:][:t]
			}
			square := float64(scales[t]) * float64(scales[t])
			for _, x := range row {
				square += float64(x) * float64(x)
			}
			if factor := widest / float32(math.Sqrt(square)); factor < 1 {
				scales[t] *= factor
				doubts[t] *= factor * factor
				for i := range row {
					row[i] *= factor
				}
			}
		}
	}
}
