package series

import (
	"math"

	"github.com/mixden/mixden/internal/nn"
)

// bound limits what a network or a regression reads, so that one wild value can't swamp the rest.
const bound = 30

func bounded(x float64) float32 { return float32(min(max(x, -bound), bound)) }

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

// The amount of context in a row.
const contextOfTarget, contextOfRow = 3 + len(unrestMemories), 4

// Encode writes a row: the window, oldest step first, then the regressors, the
// context and the category codes. Unless anchors is nil, it sets one for each target.
func (d *Design) Encode(row []float32, anchors []Anchor, q Question, path *Path) {
	row = d.appendWindow(row[:0], q.Track, q.Origin)
	start := len(row)
	row = d.appendRegressors(row, q.Track, q.Origin, q.Lead)
	regressors := row[start:]
	age := q.Age(q.Origin)
	for target := range q.filters {
		f := &q.filters[target]
		s := f.at(q.Origin)
		scale := f.scale(s)
		correction, spread := path.predict(regressors, q.Lead, target, age < d.Mature)
		guess := f.guess(q.Origin, q.Lead) + scale*correction
		if anchors != nil {
			rival := f.rival(q.Origin, q.Lead).Beside(s.shift+guess, scale*spread)
			anchors[target] = Anchor{Center: s.shift + guess, Spread: scale * spread, Rival: rival}
		}
		headroom := max(s.shift+guess-d.layout.Lowest[target], 0) / scale
		if s.lowest < d.layout.Lowest[target] {
			headroom = math.Inf(1) // the limit doesn't hold for this series
		}
		row = append(row, bounded((guess-s.levels[2])/scale), bounded(1/(1+headroom)), logRatio(s.ever, scale))
		for _, unrest := range s.unrest {
			row = append(row, logRatio(unrest, scale))
		}
	}
	lead := float32(q.Lead)
	row = append(row, lead/float32(d.Horizon), 1/sqrt(lead), 1/(lead*lead), 1/(1+float32(age)/float32(max(d.Mature, 1))))
	for i, gain := range d.Gains {
		row[start+i] *= gain
	}
	l := &d.layout
	row = append(row, q.Past.at(q.Origin)[continuous(l.Past):]...)
	row = append(row, q.Known.at(q.Origin + q.Lead)[continuous(l.Known):]...)
	_ = append(row, q.Static.at(0)[continuous(l.Static):]...)
}

func logRatio(x, scale float64) float32 { return bounded(math.Log(x/scale + 0.01)) }

// guess is the forecast that the linear path corrects, and falls back on with little data: level, drift and season.
func (f *filter) guess(origin, lead int) float64 {
	s := f.at(origin)
	return s.seasons[f.longest()].mean + float64(lead)*s.slowDrift + f.profile(origin, lead)
}

// appendWindow appends, for each step, the targets, the share of them that is missing, and the other numeric columns.
func (d *Design) appendWindow(row []float32, t *Track, origin int) []float32 {
	past := continuous(d.layout.Past)
	known := continuous(d.layout.Known)
	start := len(row)
	targets := len(t.filters)
	channels := targets + 1 + past + known
	row = row[:start+d.Window*channels]
	window := row[start:]
	oldest := origin + 1 - d.Window
	clear(window)
	for target := range t.filters {
		f := &t.filters[target]
		level := f.at(origin).levels[2]
		gain := 1 / f.scale(f.at(origin))
		for i := range d.Window {
			s := f.at(oldest + i)
			if oldest+i >= f.first {
				window[i*channels+target] = bounded((s.value - level) * gain)
			}
			if oldest+i < f.first || !s.seen {
				window[i*channels+targets] += 1 / float32(targets)
			}
		}
	}
	for i := 0; i < d.Window && past+known > 0; i++ {
		others := window[i*channels+targets+1:]
		copy(others[:past], t.Past.at(oldest+i))
		copy(others[past:][:known], t.Known.at(oldest+i))
	}
	return row
}

// appendRegressors appends what the linear path reads. Only the known columns
// and the calendar are read beyond the origin.
func (d *Design) appendRegressors(row []float32, t *Track, origin, lead int) []float32 {
	row = append(row, 1)
	for target := range t.filters {
		row = t.filters[target].appendRegressors(row, origin, lead)
	}
	l := &d.layout
	then := origin + lead
	cycleBefore := t.Clock.Like(t.filters[0].periods[0], origin, then)
	row = append(row, t.Calendar.at(then)...)
	row = appendColumns(row, t.Static, l.Static, 0)
	row = appendColumns(row, t.Past, l.Past, origin, origin-1, cycleBefore)
	return appendColumns(row, t.Known, l.Known, then, then-1, then-2, then-4, origin, cycleBefore)
}

// appendColumns appends the numbers of each step, and flags for the first step's categories that have few levels.
func appendColumns(row []float32, c Columns, in nn.Inputs, steps ...int) []float32 {
	const mostLevels = 16
	for _, step := range steps {
		for _, x := range c.at(step)[:continuous(in)] {
			row = append(row, bounded(float64(x)))
		}
	}
	for i, code := range c.at(steps[0])[continuous(in):] {
		if levels := in.Levels[i]; levels <= mostLevels {
			var flags [mostLevels]float32
			flags[int(code)] = 1
			row = append(row, flags[:levels]...)
		}
	}
	return row
}

// appendRegressors appends the ways in which the recent past departs from the
// guess. Each is 0 if the guess is right, so shrinking their weights does no harm.
func (f *filter) appendRegressors(row []float32, origin, lead int) []float32 {
	s := f.at(origin)
	mean := s.seasons[f.longest()].mean
	gain := 1 / f.scale(s)
	add := func(x float64) { row = append(row, bounded(x*gain)) }
	add(s.adjusted - mean) // this and the levels come first, for the linear path to choose among
	for _, level := range s.levels {
		add(level - mean)
	}
	for back := range 3 {
		add(f.at(origin-1-back).adjusted - s.levels[1])
	}
	add(float64(lead) * s.slowDrift)
	add(float64(lead) * (s.fastDrift - s.slowDrift))
	for i, period := range f.periods {
		if period == 1 {
			break
		}
		like := f.clock.Like(period, origin, origin+lead)
		steps := [...]int{
			like, like - 1, min(like+1, origin), f.clock.Back(period, like, period),
			origin, origin - 1, f.clock.Back(period, origin, origin+lead-like),
		}
		for _, step := range steps {
			usual := f.season(i, step, origin)
			add(f.at(step).value - usual.mean - usual.slow)
		}
		for _, step := range [...]int{like, origin} {
			usual := f.season(i, step, origin)
			add(usual.mean - mean)
			add(usual.slow)
			add(usual.fast - usual.slow)
		}
		add(f.season(i, origin-1, origin).slow)
	}
	return row
}
