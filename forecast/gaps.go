package forecast

import (
	"fmt"
	"math"
	"slices"
)

// What a step with no row can mean: the values of Config.Gaps.
const (
	GapsZero    = "zero"
	GapsMissing = "missing"
	// gapsShut is inferred and never given. It is missing, but for the slots in which a series is nearly always absent.
	gapsShut = "shut"
)

// absentShare returns the share of the series' steps, up to their last targets, that have no row.
func (p *panel) absentShare() float64 {
	var absent, steps float64
	for _, r := range p.records {
		for _, row := range r.steps[:p.length(r)] {
			if row == gap {
				absent++
			}
			steps++
		}
	}
	return absent / max(steps, 1)
}

// inferGaps recognises an export of counts that leaves out its zeros: it has none, its rows are absent often and not
// in one outage, and that happens mostly in series whose counts come near 0.
func (p *panel) inferGaps() string {
	const fewestRuns, leastShare = 3, 0.02 // of runs of absent steps, and of those runs to the rows
	var rows, runs, runsNearZero float64
	for _, r := range p.records {
		counts, ok := p.countsOf(r)
		if !ok {
			return gapsShut
		}
		var own float64
		for step := 1; step < len(r.steps); step++ {
			if r.steps[step] == gap && r.steps[step-1] != gap {
				own++
			}
		}
		rows += float64(len(r.rows))
		runs += own
		if counts.nearZero() {
			runsNearZero += own
		}
	}
	if runs >= fewestRuns && runs >= leastShare*rows && 2*runsNearZero > runs {
		return GapsZero
	}
	return gapsShut
}

// counts describes a series of whole numbers above 0.
type counts struct{ lowest, mean, pack float64 }

// nearZero reports whether the counts come down to one or two packs, or far below their mean.
func (c counts) nearZero() bool {
	return c.lowest <= max(2, c.mean/3) || c.lowest <= 2*c.pack && c.mean > c.lowest
}

// countsOf describes a record's first target, if that is a whole number above 0 wherever it has a value.
func (p *panel) countsOf(r *record) (c counts, ok bool) {
	c.lowest = math.Inf(1)
	var count float64
	for _, row := range r.rows {
		y := p.targets[0][row]
		if math.IsNaN(y) {
			continue
		}
		if y < 1 || y != math.Floor(y) {
			return c, false
		}
		count++
		c.mean += (y - c.mean) / count
		c.lowest = min(c.lowest, y)
		for rest := y; rest != 0 && c.pack != 1; {
			c.pack, rest = rest, math.Mod(c.pack, rest)
		}
	}
	return c, true
}

// fillGaps marks the steps with no row that mean 0, and notes what it assumed. A series goes on with such steps until
// the panel's last target.
func (p *panel) fillGaps(meaning string) error {
	const worthANote = 0.05
	absent := p.absentShare()
	end := math.Inf(-1)
	for _, r := range p.records {
		if n := p.length(r); n > 0 {
			end = max(end, r.start+float64(n))
		}
	}
	var total int
	var shut []string
	for _, r := range p.records {
		steps := r.stepsBefore(end)
		total += steps
		switch {
		case meaning == GapsZero && total > p.stepLimit():
			return p.tooManySteps()
		case meaning == GapsZero:
			r.markZeros(steps, func(int) bool { return true })
		case meaning == gapsShut && p.markShutSlots(r, steps):
			shut = append(shut, r.label())
		}
	}
	switch share := fmt.Sprintf("%.3g%% of the steps have no row", 100*absent); {
	case shut != nil:
		p.notes = append(p.notes, "steps that nearly never have a row are taken to be shut, and so 0, in "+some(shut)+
			"; if they are only missing, pass --gaps missing")
	case meaning == GapsZero && absent > 0:
		p.notes = append(p.notes, share+", and are taken to be 0; if they are missing, pass --gaps missing")
	case meaning == gapsShut && absent >= worthANote:
		p.notes = append(p.notes, share+", and are taken to be missing; if they mean 0, pass --gaps zero")
	}
	return nil
}

// markZeros marks the chosen gaps among the first so many steps. It lengthens the record while they go on.
func (r *record) markZeros(steps int, chosen func(step int) bool) {
	for len(r.steps) < steps && chosen(len(r.steps)) {
		r.steps = append(r.steps, gap)
	}
	r.zeros = make([]bool, min(steps, len(r.steps)))
	for step := range r.zeros {
		r.zeros[step] = r.steps[step] == gap && chosen(step)
	}
}

// markShutSlots marks as zeros the slots of the week or the year in which one series of amounts is nearly always
// absent, though it is present in the others. The clock leaves out only the slots that no series ever uses.
func (p *panel) markShutSlots(r *record, steps int) bool {
	const fewestCycles, rarely, usually = 4, 0.1, 0.75
	seasons := p.clock.Seasons()
	length := p.length(r)
	if len(seasons) == 0 || length == len(r.rows) || length < fewestCycles*slices.Max(seasons) {
		return false
	}
	cycle := slices.Max(seasons)
	present := make([]float64, cycle)
	for step, row := range r.steps[:length] {
		if row == gap {
			continue
		}
		present[step%cycle] += float64(cycle) / float64(length)
		if p.targets[0][row] < 0 {
			return false
		}
	}
	open := slices.DeleteFunc(slices.Clone(present), func(share float64) bool { return share <= rarely })
	if len(open) == cycle || len(open) == 0 || slices.Sorted(slices.Values(open))[len(open)/2] < usually {
		return false
	}
	r.markZeros(steps, func(step int) bool { return present[step%cycle] <= rarely })
	return true
}
