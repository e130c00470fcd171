package series

import "math"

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
