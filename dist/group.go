package dist

import "math"

// group is a batch that knows where each component matters, so that work can skip those that are far away.
type group struct {
	batch
	// Outside from to to, a component has next to no mass. So has the group outside low to high.
	from, to            [batchSize]float64
	low, high, minScale float64
}

func (g *group) add(weight, center, scale, from, to float64) {
	g.from[g.n], g.to[g.n] = from, to
	g.batch.add(weight, center, scale)
}

// close comes between add and any question.
func (g *group) close() {
	low := math.Inf(1)
	high := math.Inf(-1)
	minScale := math.Inf(1)
	for i := range g.n {
		low = lesser(low, g.from[i])
		high = greater(high, g.to[i])
		minScale = lesser(minScale, g.scale[i])
	}
	g.low = low
	g.high = high
	g.minScale = minScale
	g.pad()
}

// near sets dst to the components that matter between low and high. It returns the weight of those that lie below,
// among and above them.
func (g *group) near(dst *batch, low, high float64) (below, among, above float64) {
	n := 0
	for i := range g.n {
		// Copying each component, and counting only some, spares a branch that would often be mispredicted.
		dst.weight[n] = g.weight[i]
		dst.center[n] = g.center[i]
		dst.scale[n] = g.scale[i]
		under := count(g.to[i] < low)
		over := count(g.from[i] > high)
		weight := math.Float64bits(g.weight[i])
		keep := 1 &^ (under | over)
		below += math.Float64frombits(weight * under)
		among += math.Float64frombits(weight * keep)
		above += math.Float64frombits(weight * over)
		n += int(keep)
	}
	dst.kernel, dst.n = g.kernel, n
	return below, among, above
}

// reaching sets dst to the components that matter between low and high, and returns it.
func (g *group) reaching(dst *group, low, high float64) *group {
	dst.reset(g.kernel)
	for i := range g.n {
		dst.add(g.weight[i], g.center[i], g.scale[i], g.from[i], g.to[i])
		dst.n -= int(count(g.to[i] < low) | count(g.from[i] > high))
	}
	dst.close()
	return dst
}

// narrowest returns the least scale among the components that matter between low and high.
func (g *group) narrowest(low, high float64) float64 {
	scale := math.Inf(1)
	for i := range g.n {
		if g.scale[i] < scale && g.to[i] >= low && g.from[i] <= high {
			scale = g.scale[i]
		}
	}
	return scale
}

func count(holds bool) uint64 {
	if holds {
		return 1
	}
	return 0
}

// meanScale returns the root of the weighted mean square of the scales.
func (g *group) meanScale() float64 {
	var weight, square float64
	for i := range g.n {
		weight += g.weight[i]
		square += g.weight[i] * g.scale[i] * g.scale[i]
	}
	return math.Sqrt(square / weight)
}
