package dist

import "math"

// Part describes one component in the target's units. Under a Transform that is not linear it no longer has the
// kernel's shape, so its median and mean differ.
type Part struct {
	Weight float64 `json:"weight"`
	Median float64 `json:"median"`
	Mean   float64 `json:"mean"`
	StdDev float64 `json:"sd"`
	Member int     `json:"member"`
}

// Parts describes each component, in dst if that has room.
func (m Mixture) Parts(dst []Part) []Part {
	if m.onCircle() {
		dst = m.Unrolled(0).Parts(dst)
		for i, part := range dst {
			dst[i].Median = m.Transform.wrap(part.Median)
			dst[i].Mean = part.Mean + dst[i].Median - part.Median
		}
		return dst
	}
	dst = resize(dst, len(m.Components))
	if !m.usable() {
		fill(dst, Part{Weight: math.NaN(), Median: math.NaN(), Mean: math.NaN(), StdDev: math.NaN()})
		return dst
	}
	in := newIntegrator(m)
	defer in.release()
	for i, c := range m.Components {
		mean, variance := in.meanVariance(c)
		dst[i] = Part{
			c.Weight,
			in.transform.value(in.grid, c.Center),
			in.transform.uncentered(mean),
			math.Sqrt(variance),
			c.Member,
		}
	}
	return dst
}

// Heaviest describes the component with the greatest weight. Several components often share one peak, above all in an
// ensemble, so Mode is the better summary.
func (m Mixture) Heaviest() Part {
	heaviest := Component{Weight: math.NaN(), Center: math.NaN()}
	for _, c := range m.Components {
		if !(c.Weight <= heaviest.Weight) {
			heaviest = c
		}
	}
	m.Components = []Component{heaviest}
	var part [1]Part
	return m.Parts(part[:])[0]
}
