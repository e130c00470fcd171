package schema

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mixden/mixden/internal/nn"
)

// This file carries an earlier model's schema over to more rows. Whatever that could encode is encoded as before, so
// its members still read it; new levels and later times are added.

// An Earlier is the schema of a model that a fit goes on from, and what its members know of it.
type Earlier struct {
	*Schema
	PointMasses []float64
	Monotone    []nn.Monotone
	LeftOut     []Omission
}

// extend returns the earlier schema, with room for the rows of the chunks so far.
func (s *Summary) extend(earlier *Earlier, opts Options) (*Learned, error) {
	l := &Learned{
		Schema:     Schema{Outcome: earlier.Outcome},
		Monotone:   earlier.Monotone,
		LeftOut:    earlier.LeftOut,
		meanWeight: s.weight / float64(s.Rows),
	}
	if l.Outcome.HasClasses() {
		s.Fingerprint = classFingerprint(s.classes.tally(l.Outcome.Classes))
	}
	names := s.inputNames()
	for _, in := range earlier.Encoder.Inputs {
		i := IndexOf(names, in.Name)
		if i < 0 {
			return nil, fmt.Errorf("column %q is no input, and was one of the earlier model", in.Name)
		}
		l.Encoder.Inputs = append(l.Encoder.Inputs, s.inputs[i].extend(in))
	}
	rules, err := RulesByTarget(opts.Rules, l.Outcome.Names())
	if err != nil {
		return nil, err
	}
	for i, transform := range earlier.Transforms {
		t := &Target{Transform: *transform, Fences: noFences, PointMasses: earlier.PointMasses, given: rules[i]}
		if err := t.extend(s.targets[i].summary(), opts.Infer && s.Roles.Exposure == ""); err != nil {
			return nil, fmt.Errorf("target %q: %w", l.Outcome.Targets[i].Name, err)
		}
		l.Targets = append(l.Targets, t)
		l.Transforms = append(l.Transforms, &t.Transform)
		l.Notes = append(l.Notes, t.Summary.unseen(s.Rows)...)
	}
	return l, l.Encoder.Prepare()
}

// extend readies a target that has its transform already for some values, which must keep its rules.
func (t *Target) extend(summary TargetSummary, infer bool) error {
	t.onlyMasses = t.Classes != nil && len(t.PointMasses) == len(t.Classes)
	if infer && !t.Periodic() {
		t.Fences = fencesOf(summary.Exact)
	}
	t.Summary = summary.fenced(t.Fences)
	t.loosenLimits()
	for _, y := range t.Summary.Exact.Values {
		if t.Min != nil && y < *t.Min || t.Max != nil && y > *t.Max || t.Step > 0 && offGrid(y-t.Origin, t.Step) {
			return fmt.Errorf("it holds %v, and to the earlier model it is %s; correct it, or fit without --from",
				y, RulesOf(&t.Transform))
		}
	}
	if infer && t.Step == 0 {
		t.resolution = t.Summary.Exact.resolution(t.Masses)
	}
	return nil
}

// loosenLimits moves a limit that was only guessed from where the values ended, if some now lie a little beyond it.
// Away from the limit, the latent line stays as it was.
func (t *Target) loosenLimits() {
	exact := t.Summary.Exact
	if exact.Empty() || t.Warp != nil || t.Step > 0 || len(t.PointMasses) > 0 {
		return
	}
	loosened := func(limit, given *float64, taper, furthest, side float64) *float64 {
		if limit == nil || given != nil || taper == 0 || *limit == 0 {
			return limit
		}
		if beyond := side * (furthest - *limit); beyond > 0 && beyond < t.Spread/2 {
			return new(furthest + side*beyond/2)
		}
		return limit
	}
	t.Min = loosened(t.Min, t.given.Min, t.MinTaper, exact.Min(), -1)
	t.Max = loosened(t.Max, t.given.Max, t.MaxTaper, exact.Max(), +1)
}

// extend returns an earlier input that also knows this column's levels, range and times.
func (s *inputSummary) extend(in Input) Input {
	if in.Category != nil {
		in.Category = in.Category.with(s.texts.merged())
		return in
	}
	values := s.values.tally().Where(func(x float64) bool { return !slices.Contains(in.markers, x) })
	if values.Empty() {
		return in
	}
	if in.Range != nil {
		in.Range = &[2]float64{min(in.Range[0], values.Min()), max(in.Range[1], values.Max())}
	}
	if in.Codes != nil {
		in.Codes = in.Codes.with(values)
	}
	if in.Time != nil && values.Max() > in.Time.Last && in.Time.Last > in.Time.First {
		longer := *in.Time
		longer.Span = in.Time.span()
		longer.Last = values.Max()
		in.Time = &longer
	}
	return in
}

// with returns the category with a level for each new text that repeats.
func (c *Category) with(counts spellings) *Category {
	more := &Category{Levels: slices.Clone(c.Levels), Rare: c.Rare, Added: c.Added}
	for _, text := range counts.commonestFirst() {
		if counts[text] > 1 && c.Code(text) == Unseen && len(more.Levels) < maxLevels {
			more.Levels = append(more.Levels, text)
			more.Added++
		}
	}
	return more
}

// with returns the codes with one for each new value that repeats.
func (c *Codes) with(values Tally) *Codes {
	more := &Codes{Values: slices.Clone(c.Values), Rare: c.Rare, Added: c.Added}
	for i, value := range values.Values {
		if values.Counts[i] > 1 && !c.has(value) && len(more.Values) < maxLevels {
			more.Values = append(more.Values, value)
			more.Added++
		}
	}
	return more
}

// span returns the seconds in which the trend crosses its first training period.
func (t *Time) span() float64 { return cmp.Or(t.Span, t.Last-t.First) }
