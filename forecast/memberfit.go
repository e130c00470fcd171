package forecast

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/internal/fitted"
	"github.com/mixden/mixden/internal/schema"
	"github.com/mixden/mixden/internal/series"
	"github.com/mixden/mixden/internal/train"
)

// A memberFit encodes the table for package fitted, which trains the pool's fitted member or the network that was
// asked for.
type memberFit struct {
	*fitting
	trainer *fitted.Trainer
	// base is what each description starts from, and descriptions holds what each encoding made of it.
	base         saved
	descriptions map[fitted.Encoding]saved
	// histories hold the values to learn from. For a pool, those have no effects, strays or breaks.
	histories []*history
}

func (f *fitting) newMemberFit(checkpointer *train.Checkpointer, base saved, histories []*history) *memberFit {
	m := &memberFit{fitting: f, base: base, descriptions: map[fitted.Encoding]saved{}, histories: histories}
	m.trainer = &fitted.Trainer{Settings: f.memberSettings(), Checkpointer: checkpointer, Encode: m.encode}
	return m
}

// fitGiven trains the network that the user asked for.
func (f *fitting) fitGiven(ctx context.Context, checkpointer *train.Checkpointer) (*Model, error) {
	histories, err := f.common.histories(f.panel, f.records, false)
	if err != nil {
		return nil, err
	}
	m := f.newMemberFit(checkpointer, f.common, histories)
	encoding := fitted.Encoding{Before: f.holdOut(), Shape: cmp.Or(f.Options.Transform, schema.Linear), Past: true}
	result, err := m.trainer.TrainGiven(ctx, encoding)
	if result == nil {
		return nil, err
	}
	model := m.model(result)
	if result.Scored() {
		model.saved.Trials = trials([]*fitted.Result{result}, result)
	}
	return model, err
}

// newSearch returns the search for a pool's fitted member.
func (f *memberFit) newSearch() *fitted.Search {
	return &fitted.Search{
		Trainer:   f.trainer,
		Before:    f.holdOut(),
		HeldOut:   f.heldOut(),
		Longest:   f.longest(),
		HasPast:   len(f.past) > 0,
		HasOthers: len(f.known)+len(f.static) > 0,
	}
}

// model returns the one that a result makes.
func (f *memberFit) model(result *fitted.Result) *Model {
	m := &Model{saved: f.descriptions[result.Encoding()], threads: f.Options.Threads}
	m.saved.Member = result.Member
	return m
}

func trials(results []*fitted.Result, chosen *fitted.Result) (trials []Trial) {
	for _, r := range results {
		trials = append(trials, Trial{r.Name(), r.HeldOutLoss(), r == chosen, r.History()})
	}
	return trials
}

// holdOut returns the position from which the latest rows are held out, or +Inf if the rest would be too short.
func (f *fitting) holdOut() float64 {
	share := *cmp.Or(f.Options.Validation, new(0.15))
	held := int(math.Ceil(share * float64(len(f.positions))))
	if held == 0 {
		return math.Inf(1)
	}
	cut := f.positions[len(f.positions)-held]
	trains := func(r *record) bool { return min(f.length(r), r.stepsBefore(cut)) >= f.Horizon+mixden.MinRows }
	if !slices.ContainsFunc(f.records, trains) {
		return math.Inf(1)
	}
	return cut
}

// heldOut counts the rows with a target that are held out, in all the series.
func (f *fitting) heldOut() int {
	n, _ := slices.BinarySearch(f.positions, f.holdOut())
	return len(f.positions) - n
}

// canValidate reports whether enough rows are held out to give a fitted member its weight. Past and static columns
// that the user listed need only one.
func (f *fitting) canValidate() bool {
	const fewest = 20
	return f.heldOut() >= fewest || f.heldOut() > 0 && f.Options.Features != nil
}

// encode fits the targets' transforms and the columns' encoders to the rows that aren't held out, and applies them.
func (f *memberFit) encode(e fitted.Encoding) (*fitted.Panel, error) {
	s := f.base
	seen := make([]*history, len(f.histories))
	records := make([]*record, len(f.histories))
	longest := 0
	for i, h := range f.histories {
		seen[i] = h.until(h.record.stepsBefore(e.Before))
		records[i] = h.record
		longest = max(longest, seen[i].len())
	}
	f.outline(&s, f.seasons(seen), longest)
	targets, err := f.fitTargets(&s, seen, e.Shape)
	if err != nil {
		return nil, err
	}
	if err := f.fitEncoders(&s, e); err != nil {
		return nil, err
	}
	encoded, err := s.histories(f.panel, records, true)
	if err != nil {
		return nil, err
	}
	f.descriptions[e] = s
	panel := &fitted.Panel{Design: s.Design, Layout: s.layout(), Targets: targets}
	for i, h := range f.histories {
		own := fitted.Series{Columns: encoded[i].columns, Values: h.values, Start: h.record.start, Seen: seen[i].len()}
		panel.Series = append(panel.Series, own)
	}
	return panel, nil
}

// seasons returns the pool's seasons or, with no pool, those of the training rows.
func (f *memberFit) seasons(seen []*history) []int {
	if f.base.Pool != nil {
		return f.base.Design.Seasons
	}
	var all [][]float64
	for _, h := range seen {
		all = append(all, h.values...)
	}
	return f.findSeasons(all)
}

func (f *memberFit) fitTargets(s *saved, seen []*history, shape string) (targets []*schema.Target, err error) {
	for i, rules := range f.rules {
		if s.Pool != nil {
			rules = mixden.Rules{} // they needn't hold for adjusted values, and the pool applies them
		}
		target, grounds, err := f.inferTarget(i, rules, valuesOf(seen, i))
		if err == nil {
			err = f.shape(i, target, shape)
		}
		if err != nil {
			return nil, err
		}
		targets = append(targets, target)
		s.Grounds = append(s.Grounds, grounds)
	}
	return targets, nil
}

func (f *memberFit) fitEncoders(s *saved, e fitted.Encoding) (err error) {
	seen := f.before(e.Before)
	chosen := f.Options.Features != nil
	if err := f.fitKnown(s, seen); err != nil {
		return err
	}
	if s.Static, err = fitEncoder(s, seen, f.static, chosen); err != nil {
		return err
	}
	if s.Past, err = fitEncoder(s, seen, f.past, chosen); err != nil {
		return err
	}
	if !e.Past {
		s.leaveOut(specsOf(&s.Past), "no gain")
		s.Past = schema.Encoder{}
	}
	return nil
}

// layout describes the columns that the fitted member reads beside the targets.
func (s *saved) layout() series.Layout {
	return series.Layout{
		Past:     s.Past.Layout(),
		Known:    s.Known.Layout(),
		Static:   s.Static.Layout(),
		Calendar: len(s.Cycles.Append(nil, &s.Clock, 0)),
	}
}
