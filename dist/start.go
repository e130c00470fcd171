package dist

import "math"

// cluster stands for some components by the one kernel that has their weight, mean and variance.
type cluster struct{ weight, center, scale float64 }

// clusterSums adds up components, with their centres measured from a common origin.
type clusterSums struct{ weight, shift, between, within float64 }

func (s clusterSums) plus(c *Component, origin float64) clusterSums {
	d := c.Center - origin
	return clusterSums{
		s.weight + c.Weight,
		s.shift + c.Weight*d,
		s.between + c.Weight*d*d,
		s.within + c.Weight*c.Scale*c.Scale,
	}
}

func (s clusterSums) cluster(of shape, origin float64) cluster {
	shift := s.shift / s.weight
	return cluster{
		s.weight,
		origin + shift,
		math.Sqrt((s.within + max(s.between-shift*s.shift, 0)/of.variance()) / s.weight),
	}
}

// outline is a rough picture of a mixture, from which the search for a quantile starts.
type outline struct {
	all cluster
	// One kernel is a poor likeness of a spike among outliers, which is how precise data with a few surprises looks.
	// Such a mixture is spiky, and its parts are what lies below the spike, the spike, and what lies above.
	spiky bool
	parts [3]cluster
	// The components' extremes.
	minCenter, maxCenter, minScale, maxScale float64
}

func (o *outline) init(s shape, components []Component) {
	const spikeScales = 8 // The spike takes in what is within this many scales of the highest component.
	peak := &components[0]
	origin := peak.Center
	minCenter := peak.Center
	maxCenter := peak.Center
	minScale := peak.Scale
	maxScale := peak.Scale
	var all clusterSums
	for i := range components {
		c := &components[i]
		all = all.plus(c, origin)
		minCenter, maxCenter = widen(minCenter, maxCenter, c.Center)
		minScale, maxScale = widen(minScale, maxScale, c.Scale)
	}
	o.all = all.cluster(s, origin)
	o.minCenter = minCenter
	o.maxCenter = maxCenter
	o.minScale = minScale
	o.maxScale = maxScale
	if !(spikeScales*minScale < o.all.scale) {
		return
	}
	for i := range components {
		if c := &components[i]; c.Weight*peak.Scale > peak.Weight*c.Scale {
			peak = c
		}
	}
	room := spikeScales * peak.Scale
	o.spiky = room < o.all.scale
	if !o.spiky {
		return
	}
	var parts [len(o.parts)]clusterSums
	for i := range components {
		c := &components[i]
		outside := count(math.Abs(c.Center-peak.Center)+c.Scale > room)
		part := &parts[1+outside-2*(outside&count(c.Center < peak.Center))]
		*part = part.plus(c, peak.Center)
	}
	for i, part := range parts {
		o.parts[i] = part.cluster(s, peak.Center)
	}
}

// guess returns a latent point with about the given mass on one side of it. For a single kernel, that point is x scales
// from the centre. Rounding x gives neighbouring levels the same guess, and so lets them share a sweep.
func (o *outline) guess(s shape, mass, side, x float64) float64 {
	const guessesPerScale = 3
	c := o.all
	for i := 0; o.spiky && i < len(o.parts); i++ {
		part := o.parts[1+int(side)*(1-i)]
		if mass < part.weight {
			c = part
			x = s.tailPoint(mass / part.weight)
			break
		}
		mass -= part.weight
	}
	if z := c.center + side*c.scale*math.RoundToEven(x*guessesPerScale)/guessesPerScale; finite(z) {
		return z
	}
	return o.all.center
}
