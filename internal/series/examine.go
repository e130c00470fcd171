package series

import "math"

// Findings are what the filter makes of one target's values.
type Findings struct {
	// Strays lists the steps whose values it set aside, and Breaks the lasting jumps of the level. Both are in order.
	Strays []int
	Breaks []Break
	// Rivals has one for each step of the horizon, or is nil if none of them has any weight.
	Rivals []Rival
}

// A Break is a jump of the level, between a step and the one before it.
type Break struct {
	Step int
	Size float64
}

// Examine filters a target's values, of which at least one isn't missing.
func Examine(values []float64, seasons []int, clock Clock, horizon int) Findings {
	f := newFilter(seasons, clock)
	f.run(values)
	return f.findings(values, horizon)
}

// Findings returns what the filter made of one of a track's targets, without the rivals that its anchors carry.
func (t *Track) Findings(target int) Findings { return t.filters[target].findings(t.Values[target], 0) }

func (f *filter) findings(values []float64, horizon int) (found Findings) {
	for step := f.first; step < len(values); step++ {
		if !f.at(step).seen && !math.IsNaN(values[step]) {
			found.Strays = append(found.Strays, step)
		}
	}
	for _, step := range f.breaks {
		found.Breaks = append(found.Breaks, Break{step, f.at(step).shift - f.at(step-1).shift})
	}
	for step := range horizon {
		if rival := f.rival(len(values)-1, step+1); rival.Weight > 0 {
			if found.Rivals == nil {
				found.Rivals = make([]Rival, horizon)
			}
			found.Rivals[step] = rival
		}
	}
	return found
}
