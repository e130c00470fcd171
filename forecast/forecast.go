package forecast

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/series"
	"github.com/mixden/mixden/table"
)

// A Forecast holds a distribution for each step of the horizon, for one series
// after another: step s (from 0) of series i is row i·Horizon + s.
type Forecast struct {
	model   *Model
	history *panel
	records []*record
	tracks  []*series.Track
	scopes  [][]scope // [series][target]
	answers []answer
	notes   []string
}

// Forecast forecasts each series in history from its last target on. The series need not be those that the model was fitted to.
//
// The known columns' values over the horizon come from future, which also has the
// series and time columns, or else from later rows of history whose targets are blank. future may be nil.
func (m *Model) Forecast(ctx context.Context, history, future *table.Table) (*Forecast, error) {
	p, err := m.read(history)
	if err != nil {
		return nil, err
	}
	if len(p.records) == 0 {
		return nil, errors.New("the history has no rows")
	}
	all, err := m.saved.encode(p)
	if err != nil {
		return nil, err
	}
	f := &Forecast{model: m, history: p, records: p.records, tracks: m.saved.Design.Tracks(all, m.threads)}
	if err := f.checkHistory(p); err != nil {
		return nil, err
	}
	f.addScopes(p)
	if err := f.addFuture(p, future); err != nil {
		return nil, err
	}
	var questions []series.Question
	for _, t := range f.tracks {
		questions = m.appendHorizon(questions, t, t.Len()-1)
	}
	if f.answers, err = m.newCrew().ask(ctx, questions); err != nil {
		return nil, err
	}
	return f, nil
}

// checkHistory refuses a series with nothing to go on, and notes those that have little.
func (f *Forecast) checkHistory(p *panel) error {
	s := &f.model.saved
	var short, early, jumped, strayed []string
	last := slices.Max(append(p.positions(), math.Inf(-1)))
	for i, t := range f.tracks {
		r := f.records[i]
		for target, values := range t.Values {
			if !slices.ContainsFunc(values, func(y float64) bool { return !math.IsNaN(y) }) {
				return fmt.Errorf("%s has no value of %q to forecast from; give it one, or leave its rows out", r.label(), s.Keys.Targets[target].Name)
			}
		}
		if t.Age(t.Len()-1) < s.Design.Mature {
			short = append(short, r.label())
		}
		if r.stepsBefore(last) > t.Len() {
			early = append(early, r.label())
		}
		if step, ok := t.LastBreak(); ok && t.Len()-step <= 10*s.Design.Window {
			jumped = append(jumped, r.label()+" at "+s.Clock.Format(f.time(i, step)))
		}
		if step, ok := t.LastStray(); ok && t.Len()-step <= s.Design.Window {
			strayed = append(strayed, r.label()+" at "+s.Clock.Format(f.time(i, step)))
		}
	}
	f.note(short, fmt.Sprintf("the model works best with at least %d steps of history, and there are fewer in %%s", s.Design.Mature))
	f.note(early, "each forecast starts after its series' last value, which comes earlier than the others' in %s")
	f.note(jumped, "the forecast takes a jump in level to be lasting in %s")
	f.note(strayed, "a value far from the rest is set aside in %s")
	return nil
}

// addScopes settles the rules that bind each series, and notes those that don't.
func (f *Forecast) addScopes(p *panel) {
	var broken, outrun []string
	for i, t := range f.tracks {
		f.scopes = append(f.scopes, f.model.scopes(p, f.records[i], t.Len()-1))
		for target, s := range f.scopes[i] {
			label := fmt.Sprintf("%q in %s", f.model.saved.Keys.Targets[target].Name, f.records[i].label())
			if s.broken {
				broken = append(broken, label)
			}
			if s.outrun {
				outrun = append(outrun, label)
			}
		}
	}
	f.note(broken, "the history breaks a step or a limit that the fit inferred, so that rule doesn't bind %s")
	f.note(outrun, "the trend runs through a limit that was only guessed, so the forecast of %s passes it; if it is real, fit with --min or --max")
}

func (f *Forecast) note(things []string, format string) {
	if len(things) > 0 {
		f.notes = append(f.notes, fmt.Sprintf(format, some(things)))
	}
}

// Len returns the number of rows: the horizon times the number of series.
func (f *Forecast) Len() int { return len(f.answers) }

// Horizon returns the number of steps for each series.
func (f *Forecast) Horizon() int { return f.model.Horizon() }

// Targets returns the names of the targets.
func (f *Forecast) Targets() []string { return f.model.Targets() }

// Series returns the names of the series, in order of first appearance in the history. A lone series' name is empty.
func (f *Forecast) Series() []string {
	names := make([]string, len(f.records))
	for i, r := range f.records {
		names[i] = r.name
	}
	return names
}

// At returns the distribution of a row's first target.
func (f *Forecast) At(row int) dist.Mixture { return f.Joint(row).Marginal(0) }

// Joint returns the distribution of all of a row's targets.
func (f *Forecast) Joint(row int) (j dist.Joint) {
	f.JointInto(&j, row)
	return j
}

// JointInto is Joint with less allocation: it reuses dst's arrays.
func (f *Forecast) JointInto(dst *dist.Joint, row int) {
	f.model.unpack(dst, f.answers[row], f.scopes[row/f.Horizon()])
}

// Notes has a sentence for each thing about the history or the future that makes the forecast less sure.
func (f *Forecast) Notes() []string { return f.notes }
