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
	tapered bool    // see Design
	first   int     // the step of the first state
	clock   Clock

	shared  []state // those of the filter that this one was forked from
	states  []state
	breaks  []int  // the steps at which the level jumped
	novel   bool   // the last break led to a new level, so the next may undo it
	trusted int    // no value before this step is a stray
	mended  []span // the states that were filtered again in the light of later steps
}

func newFilter(seasons []int, clock Clock) filter {
	if len(seasons) == 0 {
		seasons = []int{1}
	}
	return filter{periods: seasons, typical: 1, tapered: true, clock: clock}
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
		f.states = append(f.states, firstState(y))
		return
	}
	profile := f.profile(step-1, 1)
	f.states = append(f.states, *f.at(step - 1))
	s := f.at(step)
	last := f.at(step - 1)
	expected := last.levels[0] + profile
	if !math.IsNaN(y) && f.screen(s, step, y-shift-expected) {
		y = math.NaN()
	}
	s.shift = shift
	s.seen = !math.IsNaN(y)
	s.value = expected
	if s.seen {
		s.value = y - shift
		s.lowest = min(s.lowest, y)
		s.highest = max(s.highest, y)
		f.followErrors(s, expected)
	}
	s.adjusted = s.value - profile
	for i, memory := range levelMemories {
		if i < driftingLevels {
			s.levels[i] += last.slowDrift
		}
		follow(&s.levels[i], s.adjusted, float64(step-f.first+1), memory)
	}
	f.followSeasons(step, y)
	f.followDrift(step)
}

func firstState(y float64) state {
	s := state{value: y, seen: true, count: 1, adjusted: y, lowest: y, highest: y}
	for i := range s.levels {
		s.levels[i] = y
	}
	for i := range s.seasons {
		s.seasons[i].mean = y
		s.repeats[i].value = y
	}
	return s
}

// followErrors counts a value that was seen. s has that value, and still has the levels of the step before.
func (f *filter) followErrors(s *state, expected float64) {
	for i, memory := range unrestMemories {
		follow(&s.unrest[i], math.Abs(s.value-expected), s.count, memory)
	}
	swing := math.Abs(s.value - s.levels[2])
	follow(&s.swing, swing, s.count, float64(max(100, 2*f.periods[f.longest()])))
	follow(&s.ever, swing, s.count, math.Inf(1))
	s.count++
}

// followSeasons moves each season on to a step, whose value was y before any shift, or NaN.
func (f *filter) followSeasons(step int, y float64) {
	s := f.at(step)
	age := step - f.first
	for i, period := range f.periods {
		now := &s.seasons[i]
		if age < period {
			follow(&now.mean, s.value, float64(age+1), math.Inf(1))
			s.repeats[i].value = y
			continue
		}
		like := f.at(f.clock.Back(period, step, period))
		now.mean += (s.value - f.at(step-period).value) / float64(period)
		now.fast = like.seasons[i].fast
		now.slow = like.seasons[i].slow
		follow(&now.fast, s.value-now.mean, float64(age/period), fastCycles)
		follow(&now.slow, s.value-now.mean, float64(age/period), slowCycles)
		s.repeats[i] = like.repeats[i].next(y, s.repeats[i], float64(age-period+1))
	}
}

// followDrift moves the drifts toward the latest rise of the longest season's mean.
func (f *filter) followDrift(step int) {
	longest := f.periods[f.longest()]
	count := float64(step - f.first - longest + 1)
	if count < 1 {
		return
	}
	if f.tapered {
		// A plain mean of the rises is the last value less the first. Here the k-th rise has the weight k.
		count = (count + 1) / 2
	}
	s := f.at(step)
	rise := s.seasons[f.longest()].mean - f.at(step - 1).seasons[f.longest()].mean
	follow(&s.fastDrift, rise, count, float64(max(12, longest)))
	follow(&s.slowDrift, rise, count, float64(max(100, 8*longest)))
}

// foreknows reports whether the state after a step was mended for something that only later steps proved.
func (f *filter) foreknows(step int) bool {
	return slices.ContainsFunc(f.mended, func(s span) bool { return s.from <= step && step < s.to })
}
