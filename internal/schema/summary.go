package schema

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/mixden/mixden/internal/team"
	"github.com/mixden/mixden/table"
)

// MinRows is the fewest rows with a target from which a schema is learned.
const MinRows = 10

// A Summary holds all that a schema is learned from, of the chunks of a table so far.
type Summary struct {
	Roles   Roles
	Threads int

	// Rows have a target and some weight, and Skipped rows don't.
	Rows, Skipped int
	// Fingerprint is the sum of the chunks' Observed.Fingerprint.
	Fingerprint uint64

	outcome *Outcome
	omitted []Omission
	weight  float64
	inputs  []*inputSummary
	targets []*targetCounter
	classes classCounts
}

// Add counts the next chunk, and returns those of its rows that have a target and some weight.
func (s *Summary) Add(chunk *table.Table) (*table.Table, error) {
	if chunk == nil {
		return nil, ErrNoTable
	}
	claims := NewClaims(chunk, s.Roles.Timezone)
	outcome, err := s.Roles.outcome(claims)
	if err != nil {
		return nil, err
	}
	usable, observed, err := outcome.Usable(chunk)
	if err != nil {
		return nil, err
	}
	claims.table = usable // the inputs of the other rows are never read
	columns, omitted, err := s.Roles.inputs(claims)
	if err != nil {
		return nil, err
	}
	if s.outcome == nil {
		s.start(columns, len(outcome.Targets))
	}
	s.outcome = outcome
	s.omitted = omitted
	s.Skipped += chunk.Len() - usable.Len()
	s.addTargets(observed)
	return usable, cmp.Or(s.addClasses(usable), s.addInputs(columns))
}

func (s *Summary) addClasses(usable *table.Table) error {
	if !s.outcome.HasClasses() {
		return nil
	}
	column, err := Column(usable, s.outcome.Targets[0])
	if err != nil {
		return err
	}
	return s.classes.add(column)
}

// Usable returns the rows of t that have a target and some weight, and their targets.
func (o *Outcome) Usable(t *table.Table) (*table.Table, *Observed, error) {
	observed, err := o.Read(t)
	if err != nil {
		return nil, nil, err
	}
	rows := observed.Usable()
	if len(rows) == t.Len() {
		return t, observed, nil
	}
	return t.Take(rows), (&Rows{Observed: observed}).Take(rows).Observed, nil
}

func (s *Summary) start(inputs []*table.Column, targets int) {
	for _, column := range inputs {
		in := newInputSummary()
		in.spec = column.Spec()
		s.inputs = append(s.inputs, in)
	}
	if i := IndexOf(s.inputNames(), s.Roles.Exposure); i >= 0 && s.Roles.Exposure != "" {
		s.inputs[i].exposure = true
	}
	s.classes = classCounts{}
	for range targets {
		s.targets = append(s.targets, newTargetCounter())
	}
}

func (s *Summary) inputNames() (names []string) {
	for _, in := range s.inputs {
		names = append(names, in.spec.Name)
	}
	return names
}

func (s *Summary) addTargets(observed *Observed) {
	s.Rows += observed.Len()
	s.Fingerprint += observed.Fingerprint()
	for _, weight := range observed.Weights {
		s.weight += weight
	}
	for target, counter := range s.targets {
		counter.add(observed, target)
	}
}

func (s *Summary) addInputs(columns []*table.Column) error {
	same := func(in *inputSummary, column *table.Column) bool { return in.spec.Name == column.Name() }
	if !slices.EqualFunc(s.inputs, columns, same) {
		return errors.New("the chunks of a table must have the same columns, in the same order")
	}
	errs := make([]error, len(columns))
	team.Each(team.Threads(s.Threads), len(columns), func(_, i int) {
		errs[i] = s.inputs[i].add(columns[i])
	})
	return cmp.Or(errs...)
}

// Options say how much of a schema is inferred.
type Options struct {
	// Soft compresses the tails of numeric inputs.
	Soft bool
	// Infer finds each target's rules, shape and strays, where Rules and Shape leave them open.
	Infer bool
	Rules map[string]Rules // by target
	Shape string
	// Period, if positive, is the value at which a single target wraps around.
	Period float64
	// Softmax gives ordered classes a chance each, as other classes have, in place of cells of a latent line.
	Softmax bool
	// Earlier, if set, is kept and extended, in place of a new schema.
	Earlier *Earlier
}

// Learn returns the schema of the chunks so far.
func (s *Summary) Learn(opts Options) (*Learned, error) {
	if s.outcome == nil {
		return nil, errors.New("there is no table to learn from")
	}
	names := s.outcome.Names()
	if s.Rows < MinRows {
		return nil, fmt.Errorf("too few rows: %d with a value for %q, and a fit needs at least %d", s.Rows, names[0], MinRows)
	}
	if opts.Earlier != nil {
		return s.extend(opts.Earlier, opts)
	}
	encoder, useless, err := fitEncoder(s.inputs, EncoderOptions{
		Soft:   opts.Soft,
		Chosen: s.Roles.Features != nil,
		Among:  s.Rows + s.Skipped,
	})
	if err != nil {
		return nil, err
	}
	rules, err := RulesByTarget(opts.Rules, names)
	if err != nil {
		return nil, err
	}
	for _, in := range encoder.Inputs {
		if in.Time != nil {
			in.Time.Open = opts.Infer
		}
	}
	if s.outcome.HasClasses() && s.outcome.Classes == nil {
		s.outcome.Classes = s.classes.classes()
		s.Fingerprint = classFingerprint(s.classes.tally(s.outcome.Classes))
	}
	learned := &Learned{
		Schema:     Schema{Encoder: *encoder, Outcome: *s.outcome},
		LeftOut:    slices.Concat(s.omitted, useless),
		meanWeight: s.weight / float64(s.Rows),
	}
	for i, counter := range s.targets {
		summary := counter.summary()
		target, err := s.learnTarget(summary, rules[i], opts)
		if err != nil {
			return nil, fmt.Errorf("target %q: %w", names[i], err)
		}
		learned.Targets = append(learned.Targets, target)
		learned.Transforms = append(learned.Transforms, &target.Transform)
		learned.Notes = append(learned.Notes, summary.unseen(s.Rows)...)
	}
	return learned, s.learnMonotone(learned)
}

// learnTarget learns a target of whichever kind it is.
func (s *Summary) learnTarget(summary TargetSummary, rules Rules, opts Options) (*Target, error) {
	monotone := len(s.Roles.Increasing)+len(s.Roles.Decreasing) > 0
	shaped := opts.Shape != "" || rules.Min != nil || rules.Max != nil || rules.Masses != nil
	switch {
	case s.outcome.HasClasses() && (shaped || rules.Step != nil || opts.Period > 0 || s.Roles.Exposure != ""):
		return nil, errors.New("it holds classes, which have no transform, step, limits, period or exposure")
	case s.outcome.HasClasses():
		classes := s.outcome.Classes
		return classTarget(classes, s.classes.tally(classes), s.Roles.Ordered != nil, monotone, opts.Softmax)
	case opts.Period > 0:
		return periodicTarget(summary, rules.Step, opts.Period)
	case s.Roles.Exposure != "":
		return totalTarget(summary, rules.Step)
	}
	return numberTarget(summary, rules, opts, len(s.targets) == 1 && !monotone)
}

// RulesByTarget returns the rules for each of the targets, whose names may be spelled otherwise in the map.
func RulesByTarget(byName map[string]Rules, targets []string) ([]Rules, error) {
	rules := make([]Rules, len(targets))
	for name, given := range byName {
		i := IndexOf(targets, name)
		if i < 0 {
			return nil, fmt.Errorf("there are rules for %q, which is no target", name)
		}
		rules[i] = given
	}
	return rules, nil
}
