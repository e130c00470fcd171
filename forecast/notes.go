package forecast

import (
	"fmt"
	"math"

	"github.com/mixden/mixden/internal/calendar"
	"github.com/mixden/mixden/internal/classical"
	"github.com/mixden/mixden/internal/limits"
)

// note adds a note that lists some things, if there are any.
func (f *Forecast) note(things []string, format string) {
	if len(things) > 0 {
		f.notes = append(f.notes, fmt.Sprintf(format, some(things)))
	}
}

// noteHistories notes the series that are short, or that end early.
func (f *Forecast) noteHistories() {
	mature := f.model.saved.Design.Mature
	var short, early []string
	for _, h := range f.histories {
		if first, _ := classical.Trim(h.values[0]); h.len()-first < mature {
			short = append(short, h.record.label())
		}
		if h.end() <= f.dates.end-1+calendar.Tolerance {
			early = append(early, h.record.label())
		}
	}
	f.note(
		short,
		fmt.Sprintf("the model works best with at least %d steps of history, and there are fewer in %%s", mature),
	)
	f.note(early, "each forecast starts after its series' last value, which comes earlier than the others' in %s")
}

// noteFindings notes recent breaks and strays.
func (f *Forecast) noteFindings() {
	s := &f.model.saved
	var jumped, strayed []string
	for i, h := range f.histories {
		lastBreak := math.MinInt32
		lastStray := math.MinInt32
		for _, found := range f.predictions[i].findings {
			for _, jump := range found.Breaks {
				lastBreak = max(lastBreak, jump.Step)
			}
			for _, step := range found.Strays {
				lastStray = max(lastStray, step)
			}
		}
		if lastBreak >= h.len()-10*s.Design.Window {
			jumped = append(jumped, h.record.label()+" at "+s.Clock.Format(f.time(i, lastBreak)))
		}
		if lastStray >= h.len()-s.Design.Window {
			strayed = append(strayed, h.record.label()+" at "+s.Clock.Format(f.time(i, lastStray)))
		}
	}
	f.note(jumped, "the forecast takes a jump in level to be lasting in %s")
	f.note(strayed, "a value far from the rest is set aside in %s")
}

// noteScopes notes the inferred rules that don't bind a series, and those that may bind it wrongly.
func (f *Forecast) noteScopes() {
	where := func(is func(limits.Scope) bool) (labels []string) {
		for i, p := range f.predictions {
			for target, s := range p.scopes {
				if is(s) {
					labels = append(labels, fmt.Sprintf("%q in %s", f.model.saved.Keys.Targets[target].Name, f.records[i].label()))
				}
			}
		}
		return labels
	}
	f.note(where(func(s limits.Scope) bool { return s.Broken }),
		"the history breaks a step or a limit that the fit inferred, so that rule doesn't bind %s")
	f.note(where(func(s limits.Scope) bool { return s.Passed }),
		"the trend runs through a limit that was only guessed, so the forecast of %s passes it; "+
			"if it is real, give --max or --min")
	f.note(where(func(s limits.Scope) bool { return s.Floored }),
		"the forecast of %s stops at 0, since it has never been negative; if it can be, give --min=-inf")
}
