package dist

import "math"

// A bracket closes in on a maximum of sign times the height. best lies between low and high, and second and third
// are the next best points so far.
type bracket struct {
	sign                float64
	low, high           float64
	best, second, third vertex
}

func (b *bracket) add(v vertex) {
	if b.sign*v.height > b.sign*b.best.height {
		b.best, v = v, b.best
	}
	if v.y < b.best.y {
		b.low = v.y
	} else {
		b.high = v.y
	}
	if b.sign*v.height >= b.sign*b.second.height {
		b.second, v = v, b.second
	}
	if b.sign*v.height >= b.sign*b.third.height {
		b.third = v
	}
}

// parabola returns the way from the best point to the top of the parabola through all three.
func (b *bracket) parabola() float64 {
	toSecond, toThird := b.second.y-b.best.y, b.third.y-b.best.y
	r := toSecond * (b.best.height - b.third.height)
	q := toThird * (b.best.height - b.second.height)
	return (toThird*q - toSecond*r) / (2 * (q - r))
}

// golden returns the step of a golden section into the larger part.
func (b *bracket) golden() float64 {
	const share = 2 - math.Phi
	if b.best.y-b.low > b.high-b.best.y {
		return share * (b.low - b.best.y)
	}
	return share * (b.high - b.best.y)
}

// refine finds the maximum of sign times the height between low and high, by Brent's method from best.
func (p *profile) refine(low, best, high vertex, sign float64) vertex {
	const (
		mostSteps = 60
		tolerance = 1e-6 // of the first bracket
	)
	if p.grid.step > 0 {
		best = p.at(best.y) // its height may have come from the density
	}
	b := bracket{sign: sign, low: low.y, high: high.y, best: best, second: low, third: high}
	if sign*high.height > sign*low.height {
		b.second, b.third = high, low
	}
	resolution := tolerance * (high.y - low.y)
	if sign > 0 && shapes[p.mixture.batch.kernel].kinked() { // the peak is most likely the corner that it starts on
		p.try(&b, -resolution/100)
		p.try(&b, resolution/100)
	}
	last, beforeLast := math.Inf(1), math.Inf(1)
	for steps := 0; steps < mostSteps && b.high-b.low > resolution; steps++ {
		step := b.parabola()
		if y := b.best.y + step; !(b.low < y && y < b.high && math.Abs(step) < beforeLast/2) {
			step = b.golden()
		} else if steps > 1 && math.Abs(step) < resolution && p.grid.step < resolution {
			return vertex{p.grid.round(y), b.best.height}
		}
		beforeLast, last = last, math.Abs(step)
		if !p.try(&b, math.Copysign(max(last, resolution/4), step)) && !p.try(&b, -step) {
			break
		}
	}
	return b.best
}

// try adds to a bracket the possible value that is nearest to a step from its best, if that side has one left.
func (p *profile) try(b *bracket, step float64) bool {
	low, high := b.best.y, b.high
	if math.Signbit(step) {
		low, high = b.low, b.best.y
	}
	y, ok := p.grid.within(b.best.y+step, low, high)
	if ok {
		b.add(p.at(y))
	}
	return ok
}
