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
	dst = resize(dst, len(m.Components))
	for i, c := range m.Components {
		dst[i] = m.part(c)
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
	return m.part(heaviest)
}

func (m Mixture) part(c Component) Part {
	m.Components = []Component{{Weight: 1, Center: c.Center, Scale: c.Scale}}
	mean, sd := m.MeanStdDev()
	return Part{Weight: c.Weight, Median: m.Transform.Value(c.Center), Mean: mean, StdDev: sd, Member: c.Member}
}
