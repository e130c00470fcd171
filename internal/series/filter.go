package series

import (
	"math"
	"slices"
)

// The memories of the filter's running means, in steps. Each is a plain mean until it has that many values.
var (
	levelMemories  = [...]float64{2, 4, 10, 30, 90, 300, math.MaxFloat64}
	unrestMemories = [...]float64{4, 20, 100}
)

// The first few levels move with the drift. The slower ones would only add up its errors.
const driftingLevels = 3

// The memories of the seasonal profiles, in cycles.
const fastCycles, slowCycles = 3, 10

// A state is what the filter knows of one target after one step.
type state struct {
	value float64 // less shift; a missing one is replaced by its forecast
	shift float64 // the sum of the breaks so far
	seen  bool
	count float64 // of the values seen

	adjusted             float64 // value, less the longest season's profile
	levels               [len(levelMemories)]float64
	slowDrift, fastDrift float64
	seasons              [MaxSeasons]season
	repeats              [MaxSeasons]repeats
	strays               strays

	unrest          [len(unrestMemories)]float64 // mean errors of the filter's own forecast
	swing, ever     float64                      // mean distances from the level: lately, and since the start
	lowest, highest float64                      // of the values so far, shifts included
}

// A season splits a value into the mean of the last cycle and a profile, which is the usual distance from that mean.
type season struct{ mean, fast, slow float64 }

// A filter holds a target's states from its first value on.
type filter struct {
	periods []int   // ascending; {1} if there is no season
	typical float64 // the scale of a series that hasn't moved yet
	first   int     // the step of the first state
	clock   Clock

	shared, states []state // a fork goes on from the states of the filter that it shares
	breaks         []int   // the steps at which the level jumped
	abroad         bool    // the last break led to a new level, so the next may undo it
	trusted        int     // no value before this step is a stray
	mended         []span  // the states that were filtered again in the light of later steps
}

// A span is the steps from one up to another, as in a slice.
type span struct{ from, to int }

func (f *filter) len() int { return f.first + len(f.shared) + len(f.states) }

// at returns the state after a step, or the first state for an earlier one.
func (f *filter) at(step int) *state {
	i := max(step-f.first, 0)
	if i < len(f.shared) {
		return &f.shared[i]
	}
	return &f.states[i-len(f.shared)]
}

func (f *filter) longest() int { return len(f.periods) - 1 }

// season returns a season's state after a step, as it is known at the step now.
// Within the first cycle, the only profile is the distance from that cycle's mean.
func (f *filter) season(index, step, now int) season {
	period := f.periods[index]
	if step >= f.first+period {
		return f.at(step).seasons[index]
	}
	mean := f.at(min(now, f.first+period-1)).seasons[index].mean
	if step < f.first {
		return season{mean: mean}
	}
	return season{mean, f.at(step).value - mean, f.at(step).value - mean}
}

// profile returns the longest season's part in the value that comes lead steps after an origin.
func (f *filter) profile(origin, lead int) float64 {
	return f.season(f.longest(), f.clock.Like(f.periods[f.longest()], origin, origin+lead), origin).slow
}

// scale returns the unit in which a row that starts from s measures the target.
func (f *filter) scale(s *state) float64 {
	if scale := max(s.swing, 0.1*s.ever); scale > 1e-12 {
		return scale
	}
	return f.typical
}

// follow moves a running mean towards the count-th value.
func follow(mean *float64, x, count, memory float64) { *mean += (x - *mean) / min(count, memory) }

// add takes one more step, on which the breaks sum to shift.
func (f *filter) add(y, shift float64) {
	step := f.len()
	if step == f.first {
		s := state{value: y, seen: true, count: 1, adjusted: y, lowest: y, highest: y}
		for i := range s.levels {
			s.levels[i] = y
		}
		for i := range s.seasons {
			s.seasons[i].mean, s.repeats[i].value = y, y
		}
		f.states = append(f.states, s)
		return
	}
	last, profile := f.at(step-1), f.profile(step-1, 1)
	s, age, longest := *last, float64(step-f.first), float64(f.periods[f.longest()])
	expected := last.levels[0] + profile
	if !math.IsNaN(y) && f.screen(&s, step, y-shift-expected) {
		y = math.NaN()
	}
	if s.value, s.shift, s.seen = y-shift, shift, !math.IsNaN(y); s.seen {
		for i, memory := range unrestMemories {
			follow(&s.unrest[i], math.Abs(s.value-expected), s.count, memory)
		}
		swing := math.Abs(s.value - last.levels[2])
		follow(&s.swing, swing, s.count, max(100, 2*longest))
		follow(&s.ever, swing, s.count, math.Inf(1))
		s.count, s.lowest, s.highest = s.count+1, min(s.lowest, y), max(s.highest, y)
	} else {
		s.value = expected
	}
	s.adjusted = s.value - profile
	for i, memory := range levelMemories {
		if i < driftingLevels {
			s.levels[i] += last.slowDrift
		}
		follow(&s.levels[i], s.adjusted, age+1, memory)
	}
	for i, period := range f.periods {
		now, cycles := &s.seasons[i], float64((step-f.first)/period)
		if cycles == 0 {
			follow(&now.mean, s.value, age+1, age+1)
			s.repeats[i].value = y
			continue
		}
		like := f.at(f.clock.Back(period, step, period))
		*now = season{now.mean + (s.value-f.at(step-period).value)/float64(period), like.seasons[i].fast, like.seasons[i].slow}
		s.repeats[i] = like.repeats[i].next(y, last.repeats[i], age-float64(period)+1)
		follow(&now.fast, s.value-now.mean, cycles, fastCycles)
		follow(&now.slow, s.value-now.mean, cycles, slowCycles)
	}
	if rise := s.seasons[f.longest()].mean - last.seasons[f.longest()].mean; age >= longest {
		follow(&s.fastDrift, rise, age-longest+1, max(12, longest))
		follow(&s.slowDrift, rise, age-longest+1, max(100, 8*longest))
	}
	f.states = append(f.states, s)
}

// A break is a jump of the level by more than breakSize scales that has held for breakSteps,
// and goes where the series has never been or undoes such a jump. Any other is a change of regime.
const breakSize, breakSteps = 6, 6

// run filters a target's values. On finding a break it filters the steps since
// then again, less the jump, so that the slow means don't pull back to the old level.
// It also goes back for strays that have lasted, and for one that came too early to be known.
func (f *filter) run(values []float64) {
	if f.first = slices.IndexFunc(values, func(y float64) bool { return !math.IsNaN(y) }); f.first < 0 {
		f.first = len(values)
	}
	f.states = make([]state, 0, len(values)-f.first)
	shift, settled := 0.0, f.first+max(20, f.periods[f.longest()])
	f.trusted = f.first + f.opening()
	early, median := -1, 0.0
	if f.trusted <= len(values) {
		if early, median = openingStray(values[f.first:f.trusted]); early >= 0 {
			early += f.first
			f.mended = append(f.mended, span{early, f.trusted - 1})
		}
	}
	for f.len() < len(values) {
		if f.len() == early {
			f.add(median, shift)
			f.at(early).seen = false
			continue
		}
		f.add(values[f.len()], shift)
		if st := f.at(f.len() - 1).strays; st.run == breakSteps {
			f.trusted = f.len()
			f.rewind(st.since)
			continue
		}
		if start := f.len() - breakSteps; start > settled {
			if jump := f.jump(start); jump != 0 {
				f.trusted, f.breaks = max(f.trusted, f.len()), append(f.breaks, start)
				f.rewind(start)
				shift, settled = shift+jump, start+breakSteps-1
			}
		}
	}
}

// rewind drops the states from a step on.
func (f *filter) rewind(step int) {
	f.mended = append(f.mended, span{step, f.len() - 1})
	f.states = f.states[:step-f.first]
}

// jump returns the size of the break at a step, or 0 if there is none.
func (f *filter) jump(start int) float64 {
	before := f.at(start - 1)
	sum, low, high, novel := 0.0, math.Inf(1), math.Inf(-1), true
	for i := range breakSteps {
		s := f.at(start + i)
		distance := s.value - before.levels[1] - f.profile(start-1, i+1)
		if !s.seen || math.Abs(distance) < breakSize*f.scale(before) {
			return 0
		}
		sum, low, high = sum+distance, min(low, distance), max(high, distance)
		novel = novel && (s.value+s.shift < before.lowest || s.value+s.shift > before.highest)
	}
	mean, last := sum/breakSteps, 0.0
	if n := len(f.breaks); n > 0 {
		last = before.shift - f.at(f.breaks[n-1]-1).shift
	}
	undoes := f.abroad && math.Abs(mean+last) < math.Abs(mean)/3
	if high-low > math.Abs(mean) || !novel && !undoes {
		return 0
	}
	f.abroad = !undoes
	return mean
}

// foreknows reports whether the state after a step was mended for something that only later steps proved.
func (f *filter) foreknows(step int) bool {
	return slices.ContainsFunc(f.mended, func(s span) bool { return s.from <= step && step < s.to })
}
