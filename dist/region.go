package dist

import (
	"math"
	"slices"
	"sort"
)

// Interval is the closed interval from Low to High.
type Interval struct {
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// Contains reports whether y lies in the interval. Its ends count.
func (i Interval) Contains(y float64) bool { return i.Low <= y && y <= i.High }

// Width returns High - Low.
func (i Interval) Width() float64 { return i.High - i.Low }

// Central returns the interval that holds the given level of probability with equal tails on both sides. It holds
// more if an end falls on a grid point or point mass. Its ends are NaN if the level is outside [0, 1].
func (m Mixture) Central(level float64) Interval {
	if !(level >= 0) {
		return Interval{math.NaN(), math.NaN()}
	}
	if m.onCircle() {
		r := m.centered()
		return m.Transform.arc(Interval{r.quantile((1 - level) / 2), r.quantile((1 + level) / 2)})
	}
	var ends [2]float64
	m.Quantiles(ends[:], []float64{(1 - level) / 2, (1 + level) / 2})
	return Interval{ends[0], ends[1]}
}

// HighestDensity returns the shortest region that holds at least the given level of probability, as intervals in
// ascending order: one for each peak that is high enough. It returns nil if the level is outside (0, 1].
//
// Point masses take no room, so they come first, heaviest first, each as an interval of no width unless it touches
// another. One that holds less than a tenth of 1 - level is not listed on its own.
func (m Mixture) HighestDensity(level float64) []Interval {
	if !(0 < level && level <= 1) {
		return nil
	}
	if m.onCircle() {
		return m.circularRegion(level)
	}
	return m.highestDensity(level, func(in Interval) float64 { return math.Exp(m.LogProbBetween(in.Low, in.High)) })
}

func (m Mixture) highestDensity(level float64, massOf func(Interval) float64) []Interval {
	p := newProfile(m, (1-level)/10)
	if p == nil {
		return nil
	}
	defer p.release()
	if level == 1 {
		return []Interval{m.Central(1)}
	}
	surplus := func(height float64) float64 {
		var mass float64
		for _, i := range p.above(height) {
			mass += massOf(i)
		}
		return mass - level
	}
	heights := make([]float64, len(p.vertices))
	for i, v := range p.vertices {
		heights[i] = v.height
	}
	slices.Sort(heights)
	i := sort.Search(len(heights), func(i int) bool { return surplus(heights[i]) < 0 })
	if i == 0 || i == len(heights) {
		return p.above(heights[max(i-1, 0)])
	}
	in, out := heights[i-1], heights[i]
	return p.above(crossing(surplus, grid{}, in, surplus(in), out, surplus(out)))
}

// above returns the intervals on which the profile is at least as high as height.
func (p *profile) above(height float64) []Interval {
	excess := func(y float64) float64 { return p.at(y).height - height }
	end := func(in, out int) float64 {
		v := p.vertices
		if out < 0 || out == len(v) {
			return v[in].y
		}
		return crossing(excess, p.grid, v[in].y, v[in].height-height, v[out].y, v[out].height-height)
	}
	var region []Interval
	for i := 0; i < len(p.vertices); i++ {
		if p.height(i) >= height {
			low := end(i, i-1)
			for i+1 < len(p.vertices) && p.height(i+1) >= height {
				i++
			}
			region = append(region, Interval{low, end(i, i+1)})
		}
	}
	return region
}

// crossing returns the last point of g, on the way from in to out, at which the monotone f is not negative. It uses
// the Illinois form of false position, and bisects now and then because f may have steps.
func crossing(f func(float64) float64, g grid, in, fIn, out, fOut float64) float64 {
	const tolerance = 1e-11
	resolution := tolerance * math.Abs(out-in)
	lastIn := false
	for step, exact := 1, fIn; (exact > tolerance || g.step > 0) && math.Abs(out-in) > resolution; step++ {
		share := fIn / (fIn - fOut)
		if step%4 == 0 || !(0 < share && share < 1) {
			share = 0.5
		}
		x, ok := g.within(in+share*(out-in), min(in, out), max(in, out))
		if !ok {
			break
		}
		fx := f(x)
		if step > 1 && (fx >= 0) == lastIn {
			fIn, fOut = fIn/2, fOut/2
		}
		lastIn = fx >= 0
		if lastIn {
			in, fIn, exact = x, fx, fx
		} else {
			out, fOut = x, fx
		}
	}
	return in
}
