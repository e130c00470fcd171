package dist

import "math"

// grid holds the points (origin + k step) / denominator. Where it can, it keeps origin and step whole, so that the
// division is the only rounding and point 3 of a grid of tenths is the float64 that prints as 0.3.
//
// The zero grid is the continuum: every value is a point of it, and a cell has no width.
type grid struct{ origin, step, denominator float64 }

func (t *Transform) grid() grid {
	if !(t.Step > 0) {
		return grid{}
	}
	denominator := 1.0
	if n := math.RoundToEven(1 / t.Step); 1/n == t.Step {
		denominator = n
	}
	const largestExact = 1e15
	for ; denominator*max(t.Step, math.Abs(t.Origin)) < largestExact; denominator *= 10 {
		origin := math.RoundToEven(t.Origin * denominator)
		step := math.RoundToEven(t.Step * denominator)
		if origin/denominator == t.Origin && step/denominator == t.Step {
			return grid{origin, step, denominator}
		}
	}
	return grid{t.Origin, t.Step, 1}
}

// point returns the value with index k. Indices halfway between whole numbers give the edges of cells.
func (g grid) point(k float64) float64 {
	return (g.origin + k*g.step) / g.denominator
}

func (g grid) nearest(y float64) float64 {
	return math.Floor((y*g.denominator-g.origin)/g.step + 0.5)
}

// around returns the indices of the points at or next to y on either side. A y that misses a point only by
// rounding, as 0.1 + 0.2 misses 0.3, is on it.
func (g grid) around(y float64) (floor, ceil float64) {
	k := g.nearest(y)
	switch miss := y - g.point(k); {
	case math.Abs(miss) <= 0x1p-51*math.Abs(y):
		return k, k
	case miss > 0:
		return k, k + 1
	}
	return k - 1, k
}

func (g grid) round(y float64) float64 {
	if g.step == 0 {
		return y
	}
	return g.point(g.nearest(y))
}

// edgeAbove returns the upper edge of the last cell whose point is at most y.
func (g grid) edgeAbove(y float64) float64 {
	if g.step == 0 {
		return y
	}
	floor, _ := g.around(y)
	return g.point(floor + 0.5)
}

// edgeBelow returns the lower edge of the first cell whose point is at least y.
func (g grid) edgeBelow(y float64) float64 {
	if g.step == 0 {
		return y
	}
	_, ceil := g.around(y)
	return g.point(ceil - 0.5)
}

// massStart returns where a point mass at y opens its flat stretch: inside its own cell if it is on the grid, and
// otherwise between the cells of its neighbours, which keeps the map in order.
func (g grid) massStart(y float64) float64 {
	if g.step == 0 {
		return y
	}
	floor, ceil := g.around(y)
	return g.point((floor + ceil) / 2)
}

// within returns the point nearest to y that lies strictly between low and high, if there is one.
func (g grid) within(y, low, high float64) (float64, bool) {
	first := math.Nextafter(low, high)
	last := math.Nextafter(high, low)
	if g.step != 0 && finite(low) {
		floor, _ := g.around(low)
		first = g.point(floor + 1)
	}
	if g.step != 0 && finite(high) {
		_, ceil := g.around(high)
		last = g.point(ceil - 1)
	}
	y = clamp(g.round(y), first, last)
	return y, low < y && y < high
}
