package forecast

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/internal/classical"
	"github.com/mixden/mixden/internal/fitted"
	"github.com/mixden/mixden/internal/limits"
	"github.com/mixden/mixden/internal/schema"
	"github.com/mixden/mixden/internal/series"
	"github.com/mixden/mixden/table"
)

// findSeasons returns the seasons that the user gave, or else those that some series' values show.
func (f *fitting) findSeasons(all [][]float64) []int {
	if f.Seasons != nil {
		return slices.Compact(slices.Sorted(slices.Values(f.Seasons)))
	}
	if perYear := f.common.Clock.PerYear(); perYear > 0 && perYear < 2 {
		return nil // what seems a season of years is a cycle, which keeps no phase
	}
	scaled := make([][]float64, len(all))
	for i, values := range all {
		scaled[i] = classical.ChooseScale(values, 1).All(values)
	}
	return series.FindSeasons(scaled, f.common.Clock.Seasons())
}

// outline sets the design's window and the calendar's cycles, for some seasons and the longest series' steps.
func (f *fitting) outline(s *saved, seasons []int, longest int) {
	window := 24
	mature := 8
	if len(seasons) > 0 {
		window = min(max(seasons[0], window), 48)
		mature = max(slices.Max(seasons)+2, mature)
	}
	s.Design = series.Design{
		Horizon: f.Horizon,
		Seasons: seasons,
		Window:  cmp.Or(f.Window, min(window, max(longest/3, 1))),
		Mature:  max(min(mature, (longest-f.Horizon)/2), 0),
		Tapered: true,
	}
	s.Cycles = s.Clock.Cycles(longest, seasons)
}

// inferTarget finds a target's step and limits from each series' values, under the user's rules.
func (f *fitting) inferTarget(target int, user mixden.Rules, all [][]float64) (*schema.Target, limits.Grounds, error) {
	values := slices.Concat(all...)
	rules := schema.Rules(user)
	if rules.Masses == nil || !f.fixed() {
		rules.Masses = []float64{} // an inner mass shifts all above it, which would move every guess on that side
	}
	// A series that stands still has not thereby met a limit, so a run of ties counts once.
	visits, err := schema.NewTarget(schema.SummarizeTarget(slices.Compact(slices.Clone(values))), rules, true)
	if err != nil {
		return nil, limits.Grounds{}, f.targetError(target, err)
	}
	rules.Min = cmp.Or(visits.Min, new(math.Inf(-1)))
	rules.Max = cmp.Or(visits.Max, new(math.Inf(1)))
	if user.Min == nil && visits.Min == nil && !slices.ContainsFunc(values, func(y float64) bool { return y < 0 }) {
		rules.Min = new(0.0)
	}
	inferred, err := schema.NewTarget(schema.SummarizeTarget(values), rules, true)
	if err != nil {
		return nil, limits.Grounds{}, f.targetError(target, err)
	}
	return inferred, limits.GroundsOf(&inferred.Transform, user, values), nil
}

// shape sets the smooth part of a target's transform. Unless the user chose it, a shape that doesn't suit is linear.
func (f *fitting) shape(index int, target *schema.Target, shape string) error {
	if f.Options.Transform == "" && !slices.Contains(target.Shapes(), shape) {
		shape = schema.Linear
	}
	if err := fitted.Shape(target, shape); err != nil {
		return f.targetError(index, err)
	}
	return nil
}

func (f *fitting) targetError(target int, err error) error {
	return fmt.Errorf("target %q: %w", f.common.Keys.Targets[target].Name, err)
}

// fitEncoder fits an encoder to some columns of a table, and adds those that are of no use to s.LeftOut.
func fitEncoder(s *saved, t *table.Table, specs []table.Spec, chosen bool) (schema.Encoder, error) {
	columns := make([]*table.Column, len(specs))
	for i, spec := range specs {
		var err error
		if columns[i], err = schema.Column(t, spec); err != nil {
			return schema.Encoder{}, err
		}
	}
	encoder, useless, err := schema.FitEncoder(columns, schema.EncoderOptions{Soft: true, Chosen: chosen})
	if err != nil {
		return schema.Encoder{}, err
	}
	for _, column := range useless {
		s.LeftOut = append(s.LeftOut, mixden.Omission(column))
	}
	return *encoder, nil
}

// fitKnown fits the encoder of the known columns to a table, and lists those in which a blank is 0. It starts
// s.LeftOut anew.
func (f *fitting) fitKnown(s *saved, t *table.Table) (err error) {
	s.LeftOut = slices.Clone(f.leftOut)
	if s.Known, err = fitEncoder(s, t, f.known, true); err != nil {
		return err
	}
	s.Flags = nil
	s.Amounts = nil
	for _, in := range s.Known.Inputs {
		raw, err := in.Raw(t)
		if err != nil {
			return err
		}
		other := func(x float64) bool { return x != 0 && x != 1 && !math.IsNaN(x) }
		switch {
		case in.Kind != table.Number:
		case !slices.ContainsFunc(raw, other):
			s.Flags = append(s.Flags, in.Name)
		case 2*len(classical.Seen(raw)) < len(raw) && !slices.Contains(raw, 0):
			s.Amounts = append(s.Amounts, in.Name)
		}
	}
	return nil
}

// leaveOut lists some columns in s.LeftOut.
func (s *saved) leaveOut(specs []table.Spec, reason string) {
	for _, spec := range specs {
		s.LeftOut = append(s.LeftOut, mixden.Omission{Name: spec.Name, Reason: reason})
	}
}
