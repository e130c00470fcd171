package dist

import (
	"math"
	"slices"

	"github.com/mixden/mixden/internal/kernel"
)

// A survey lays a vector of evenly spaced points across each of some latent panels. These are in a component's scales.
const (
	panelWidth = 3.6 // near the component: so its points are 0.45 apart, and miss a fall of 3% at most
	nearby     = 2.5 // a panel that comes from afar ends this far before its centre
	leftBehind = 5   // and beyond this distance, it is no longer heeded
)

// survey appends possible values, in order and close enough together that no peak or valley of note lies unseen
// between them. The first and the last enclose all but a negligible part of the mass. It fails if they overflow.
func (m Mixture) survey(values []float64) ([]float64, bool) {
	t := m.Transform.orIdentity()
	g := t.grid()
	whole, turning := m.extent()
	first := t.value(g, whole.Low)
	last := t.value(g, whole.High)
	if !finite(last - first) {
		return values, false
	}
	for z := turning.Low; z < turning.High; {
		end := max(min(z+m.panelFrom(z), turning.High), math.Nextafter(z, turning.High))
		for i := range kernel.Lanes64 {
			values = append(values, z+(end-z)*float64(i)/kernel.Lanes64)
		}
		z = end
	}
	values = append(values, turning.High)
	t.values(values)
	for i, y := range values {
		values[i] = clamp(y, first, last)
	}
	if !slices.IsSorted(values) { // only by rounding
		slices.Sort(values)
	}
	return m.withLandmarks(slices.Compact(values), first, last), true
}

// withLandmarks adds first and last to some ascending values, and between those the places where the density has a
// jump or a corner.
func (m Mixture) withLandmarks(values []float64, first, last float64) []float64 {
	t := m.Transform.orIdentity()
	g := t.grid()
	insert := func(y float64) {
		if i, found := slices.BinarySearch(values, y); !found && first <= y && y <= last {
			values = slices.Insert(values, i, y)
		}
	}
	insert(first)
	insert(last)
	var buffer [usualPieces]float64
	for _, atom := range t.atoms(buffer[:0]) {
		before, _ := g.within(atom, math.Inf(-1), atom)
		after, _ := g.within(atom, atom, math.Inf(1))
		insert(before)
		insert(atom)
		insert(after)
	}
	if t.hasTapers() {
		low, high := t.knees()
		insert(g.round(low))
		insert(g.round(high))
	}
	if t.Warp != nil {
		insert(g.round(t.Center + t.Spread*t.Warp.Low))
		insert(g.round(t.Center + t.Spread*t.Warp.High))
	}
	for i := 0; shapes[m.Kernel].kinked() && i < len(m.Components); i++ {
		insert(t.value(g, m.Components[i].Center))
	}
	return values
}

// extent returns the latent interval that has all but a negligible part of the mass, and the part of it outside which
// the target's density only falls away.
func (m Mixture) extent() (whole, turning Interval) {
	t := m.Transform.orIdentity()
	kinked := shapes[m.Kernel].kinked()
	// Dividing by the map's slope tilts a component, and so moves its peak.
	tilt := t.bend()
	if t.MinTaper > 0 {
		tilt = max(tilt, t.taper(lower).gain)
	}
	if t.MaxTaper > 0 {
		tilt = max(tilt, t.taper(upper).gain)
	}
	whole = Interval{math.Inf(1), math.Inf(-1)}
	turning = whole
	for i := range m.Components {
		c := &m.Components[i]
		if c.Weight == 0 {
			continue
		}
		reach := m.Kernel.reach(t.bend() * c.Scale)
		margin := 1 + tilt*c.Scale
		if margin > reach || kinked && margin > 2 {
			margin = reach
		}
		whole.include(c.Center, reach*c.Scale)
		turning.include(c.Center, margin*c.Scale)
	}
	return whole, turning
}

func (i *Interval) include(center, radius float64) {
	i.Low = lesser(i.Low, center-radius)
	i.High = greater(i.High, center+radius)
}

// panelFrom returns the width of the widest panel from a latent point that the components allow.
func (m Mixture) panelFrom(z float64) float64 {
	width := math.Inf(1)
	heed := func(center, scale float64) {
		if panelWidth*scale < width && z < center+leftBehind*scale {
			width = clamp(center-nearby*scale-z, panelWidth*scale, width)
		}
	}
	for i := range m.Components {
		if c := &m.Components[i]; c.Weight > 0 {
			heed(c.Center, c.Scale)
		}
	}
	if t := m.Transform; t != nil && t.Warp != nil { // the inverse of its slope is a hill too
		heed(-t.Warp.Shift/t.Warp.Gain, 1/t.Warp.Gain)
	}
	if shapes[m.Kernel].kinked() { // a valley between two corners may be narrow
		return width / 2
	}
	return width
}
