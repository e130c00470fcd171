package query

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/mixden/mixden/internal/schema"
	"github.com/mixden/mixden/modelfile"
)

// A Layout says which columns a query reads and writes.
type Layout struct {
	// Reads names the columns of the data in which it finds values. Those of Keep are not among them for that alone.
	Reads []string
	// Answers names the result's columns, which follow any keys and kept columns.
	Answers []string
	// Work is the rough cost of answering for one row, where a quantile costs 1.
	Work int
}

// Layout checks the query against a model of either kind, before there is any data.
func (q Query) Layout(model modelfile.Model) (Layout, error) {
	p, err := newPlan(q, targetsOf(model))
	if err != nil {
		return Layout{}, err
	}
	return Layout{Reads: headingNames(p.reads), Answers: headingNames(p.answers), Work: p.work()}, nil
}

// work counts each answer, and far more for those that search or integrate over a whole density.
func (p *plan) work() int {
	const searchWork = 100
	q := &p.query
	searches := len(q.Densest) + len(q.MeanBetween) + min(q.Modes, 1)
	for _, name := range q.Stats {
		if s, _ := statNamed(name); s.searches {
			searches++
		}
	}
	return len(p.answers) + searchWork*searches*len(p.free)
}

func headingNames(headings []heading) []string {
	names := make([]string, len(headings))
	for i, h := range headings {
		names[i] = h.name
	}
	return names
}

// A plan is a query worked out for some targets. It doesn't change once it is made.
type plan struct {
	query   Query
	targets []target

	given []operand // for each target; nil where it is free
	free  []target  // those that are asked about

	reads  []heading // the columns that operands read
	levels []int     // those among reads that hold levels

	questions []question
	answers   []heading // the questions' columns
}

// An operand gives a row's own value, which is NaN if it is blank.
type operand func(r *row) float64

// A question fills some adjacent columns of a row's result, which start out blank.
type question struct {
	width int
	ask   func(r *row, dst []float64)
}

func newPlan(q Query, targets []target) (*plan, error) {
	if err := q.Validate(); err != nil {
		return nil, err
	}
	if len(q.Conformal) != 0 && len(q.Conformal) != len(targets) {
		return nil, errors.New("conformal intervals need a calibration for each target")
	}
	p := &plan{query: q, targets: targets}
	if err := p.addConditions(); err != nil {
		return nil, err
	}
	if err := p.checkKinds(); err != nil {
		return nil, err
	}
	for _, t := range p.free {
		p.addTarget(t)
	}
	if err := p.addRowStats(); err != nil {
		return nil, err
	}
	return p, p.addModes()
}

func (p *plan) addConditions() error {
	names := make([]string, len(p.targets))
	for i, t := range p.targets {
		names[i] = t.name
	}
	p.given = make([]operand, len(p.targets))
	for _, name := range slices.Sorted(maps.Keys(p.query.Given)) {
		i := schema.IndexOf(names, name)
		if i < 0 {
			return fmt.Errorf("%q is given, but is no target; the targets are %q", name, names)
		}
		if p.given[i] != nil {
			return fmt.Errorf("target %q is given twice", names[i])
		}
		p.given[i] = p.operand(p.query.Given[name], p.targets[i].classes)
	}
	for i, given := range p.given {
		if given == nil {
			p.free = append(p.free, p.targets[i])
		}
	}
	if len(p.free) == 0 && len(p.query.Given) > 0 {
		return errors.New("every target is given, so there is nothing left to predict")
	}
	return nil
}

// checkKinds refuses a question that has a meaning for no target. Among targets of several kinds, a question is asked
// of those that it suits.
func (p *plan) checkKinds() error {
	for _, f := range families {
		if f.size(&p.query) > 0 {
			if err := p.checkKind("--"+f.flag, f.kinds); err != nil {
				return err
			}
		}
	}
	for _, name := range p.query.Stats {
		if s, _ := statNamed(name); s.ofTarget != nil {
			if err := p.checkKind(fmt.Sprintf("the statistic %q", name), s.kinds); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *plan) checkKind(question string, kinds kind) error {
	if len(p.free) == 0 || slices.ContainsFunc(p.free, func(t target) bool { return t.is(kinds) }) {
		return nil
	}
	return notFor(question, p.free[0])
}

func notFor(question string, t target) error {
	return fmt.Errorf("%s has no meaning for %q, which is %s", question, t.name, kindNames[t.kind])
}

// operand resolves a value, which is one of the classes if there are any, or else a number, or else a column.
func (p *plan) operand(value Value, classes []string) operand {
	x, isConstant := value.number()
	if classes != nil {
		x = float64(schema.IndexOf(classes, string(value)))
		isConstant = x >= 0
	}
	if isConstant {
		return func(*row) float64 { return x }
	}
	return p.column(heading{name: string(value), classes: classes})
}

func (p *plan) column(h heading) operand {
	place := p.read(h)
	return func(r *row) float64 { return r.chunk.operands[place][r.index] }
}

// read returns the place of a column among those that the plan reads, and adds it if it is new.
func (p *plan) read(h heading) int {
	place := slices.IndexFunc(p.reads, func(other heading) bool {
		return other.name == h.name && slices.Equal(other.classes, h.classes)
	})
	if place >= 0 {
		return place
	}
	p.reads = append(p.reads, h)
	return len(p.reads) - 1
}

// add appends a question, with a heading for each of its columns.
func (p *plan) add(headings []heading, ask func(r *row, dst []float64)) {
	p.questions = append(p.questions, question{width: len(headings), ask: ask})
	p.answers = append(p.answers, headings...)
}

// addOne appends a question that has one column.
func (p *plan) addOne(h heading, ask func(r *row) float64) {
	p.add([]heading{h}, func(r *row, dst []float64) { dst[0] = ask(r) })
}
