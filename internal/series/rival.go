package series

import (
	"math"
	"slices"

	"github.com/mixden/mixden/dist"
)

// A Rival is an outcome that the filter has grounds for, and that one shape of error can't express.
type Rival struct {
	// Weight is its probability, and 0 if there is no rival.
	Weight float64
	// If Exact, the target is Value. Otherwise it lies further than the Anchor says by Value.
	Exact bool
	Value float64
}

// Steady reports whether a question has a target that is all but sure to repeat itself.
func (q Question) Steady() bool {
	for i := range q.filters {
		if q.filters[i].repeat(q.Origin, q.Lead).Weight > 0 {
			return true
		}
	}
	return false
}

// Beside returns the rival to a forecast with some centre and spread. A forecast that is far from an exact rival has
// its reasons, such as a known column, and gets none.
func (r Rival) Beside(center, spread float64) Rival {
	if r.Exact && !(math.Abs(r.Value-center) < 3*spread) {
		return Rival{}
	}
	return r
}

// rival returns the outcome that the latest strays are a new level, or that a steady phase repeats.
func (f *filter) rival(origin, lead int) Rival {
	if st := f.at(origin).strays; st.run > 0 {
		square := float64(st.run * st.run) // one stray is most likely a slip, and two seldom are
		return Rival{Weight: square / (square + 3), Value: st.excess}
	}
	return f.repeat(origin, lead)
}

// steadyCycles is the memory of how often a phase repeats itself.
const steadyCycles = 50

// repeat looks for a phase that holds the very same value cycle after cycle, as on the day that a shop
// is shut. It must do so far more than the series' other values do, so that sparse counts don't pass by chance.
func (f *filter) repeat(origin, lead int) (r Rival) {
	const usually, surprise = 0.8, 9 // a share of the cycles, and nats
	for i, period := range f.periods {
		like := f.clock.Like(period, origin, origin+lead)
		if period == 1 || like < f.first {
			continue
		}
		s := f.at(like)
		own := &s.repeats[i]
		cycles := min(own.cycles, steadyCycles)
		if own.held && own.share >= usually && -cycles*own.share*math.Log(f.at(origin).repeats[i].overall) > surprise {
			if weight := own.share * cycles / (cycles + 1); weight > r.Weight {
				r = Rival{weight, true, own.value}
			}
		}
	}
	return r
}

// repeats follows how often a value is just what it was a cycle before.
type repeats struct {
	value         float64 // the phase's latest
	held          bool    // that was a repeat
	cycles, share float64 // of this phase
	overall       float64 // the share among all the phases
}

// next returns the phase's state after its value y, which may be NaN, given the state a step before and the number
// of values so far.
func (r repeats) next(y float64, last repeats, count float64) repeats {
	r.overall = last.overall
	if math.IsNaN(y) {
		return r
	}
	same := 0.0
	r.held = y == r.value
	if r.held {
		same = 1
	}
	r.value = y
	r.cycles++
	follow(&r.share, same, r.cycles, steadyCycles)
	follow(&r.overall, same, count, math.Inf(1))
	return r
}

// AddRivals gives each target's rival its weight, in copies of j's components.
// The rivals come true together as far as their weights allow, which takes one copy for each.
func AddRivals(j *dist.Joint, anchors []Anchor) {
	var levels []float64
	for _, a := range anchors {
		if a.Rival.Weight > 0 {
			levels = append(levels, a.Rival.Weight)
		}
	}
	slices.Sort(levels)
	n := len(j.Weights)
	below := 0.0
	for _, level := range slices.Compact(levels) {
		for k := range n {
			appendCopy(j, k, j.Weights[k]*(level-below))
			for target, a := range anchors {
				if a.Rival.Weight >= level {
					moveLast(j, target, a)
				}
			}
		}
		below = level
	}
	for k := range n {
		j.Weights[k] *= 1 - below
	}
}

// appendCopy appends a copy of a component, with another weight.
func appendCopy(j *dist.Joint, k int, weight float64) {
	dim := j.Dim()
	pairs := len(j.Lower) / len(j.Weights)
	j.Weights = append(j.Weights, weight)
	j.Members = append(j.Members, j.Members[k])
	j.Centers = append(j.Centers, j.Centers[k*dim:][:dim]...)
	j.Scales = append(j.Scales, j.Scales[k*dim:][:dim]...)
	j.Doubts = append(j.Doubts, j.Doubts[k*dim:][:dim]...)
	j.Lower = append(j.Lower, j.Lower[k*pairs:][:pairs]...)
}

// moveLast puts one target of j's last component where its rival is.
func moveLast(j *dist.Joint, target int, a Anchor) {
	const sharp = 1e-6
	dim := j.Dim()
	t := j.Transforms[target]
	i := len(j.Centers) - dim + target
	if !a.Rival.Exact {
		jump := a.Rival.Value / a.Spread
		j.Centers[i] += jump
		j.Scales[i] = math.Hypot(j.Scales[i], jump/10)
		return
	}
	z := (a.Rival.Value - a.Center) / a.Spread
	// All of a component that is on a limit has to lie beyond it.
	if t.Min != nil && t.Value(z-sharp) <= *t.Min {
		z -= 100 * sharp
	} else if t.Max != nil && t.Value(z+sharp) >= *t.Max {
		z += 100 * sharp
	}
	j.Centers[i] = z
	j.Scales[i] = sharp
	j.Doubts[i] = 0
	if len(j.Lower) > 0 {
		clear(j.Lower[len(j.Lower)-dim*(dim-1)/2+target*(target-1)/2:][:target])
	}
}
