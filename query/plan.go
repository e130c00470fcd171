package query

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/mixden/mixden/modelfile"
	"github.com/mixden/mixden/table"
)

// A Layout says which columns a query reads and writes.
type Layout struct {
	// Reads names the columns of the data in which it finds values. Those of Keep are not among them for that alone.
	Reads []string
	// Answers names the result's columns, which follow any keys and kept columns.
	Answers []string
}

// Layout checks the query against a model of either kind, before there is any data.
func (q Query) Layout(model modelfile.Model) (Layout, error) {
	p, err := newPlan(q, model.Targets())
	if err != nil {
		return Layout{}, err
	}
	return Layout{Reads: p.reads, Answers: p.names}, nil
}

// A plan is a query worked out for some targets. It doesn't change once it is made.
type plan struct {
	query   Query
	targets []string

	given []operand // for each target; nil where it is free
	free  []int     // the targets that are asked about

	reads  []string // the columns that operands read
	levels []int    // those among reads that hold levels

	questions []question
	names     []string // of the questions' columns
}

// An operand gives a row's own value, which is NaN if it is blank.
type operand func(r *row) float64

// A question fills some adjacent columns of a row's result, which start out blank.
type question struct {
	width int
	ask   func(r *row, dst []float64)
}

func newPlan(q Query, targets []string) (*plan, error) {
	if err := q.Validate(); err != nil {
		return nil, err
	}
	if len(q.Conformal) != 0 && len(q.Conformal) != len(targets) {
		return nil, errors.New("conformal intervals need a calibration for each target")
	}
	p := &plan{query: q.withDefaults(), targets: targets}
	if err := p.addConditions(); err != nil {
		return nil, err
	}
	for _, target := range p.free {
		p.addTarget(target)
	}
	if err := p.addRowStats(); err != nil {
		return nil, err
	}
	p.addModes()
	return p, nil
}

func (p *plan) addConditions() error {
	p.given = make([]operand, len(p.targets))
	for _, name := range slices.Sorted(maps.Keys(p.query.Given)) {
		target := p.findTarget(name)
		if target < 0 {
			return fmt.Errorf("%q is given, but is no target; the targets are %q", name, p.targets)
		}
		if p.given[target] != nil {
			return fmt.Errorf("target %q is given twice", p.targets[target])
		}
		p.given[target] = p.operand(p.query.Given[name])
	}
	for target, given := range p.given {
		if given == nil {
			p.free = append(p.free, target)
		}
	}
	if len(p.free) == 0 && len(p.query.Given) > 0 {
		return errors.New("every target is given, so there is nothing left to predict")
	}
	return nil
}

// findTarget matches a name as a table matches a column's, and returns -1 if no target has it.
func (p *plan) findTarget(name string) int {
	if target := slices.Index(p.targets, name); target >= 0 {
		return target
	}
	return slices.IndexFunc(p.targets, func(target string) bool { return table.Fold(target) == table.Fold(name) })
}

func (p *plan) operand(value Value) operand {
	if x, ok := value.number(); ok {
		return func(*row) float64 { return x }
	}
	return p.column(string(value))
}

func (p *plan) column(name string) operand {
	place := p.read(name)
	return func(r *row) float64 { return r.chunk.operands[place][r.index] }
}

// read returns the place of a column among those that the plan reads, and adds it if it is new.
func (p *plan) read(name string) int {
	if !slices.Contains(p.reads, name) {
		p.reads = append(p.reads, name)
	}
	return slices.Index(p.reads, name)
}

// add appends a question, with a name for each of its columns.
func (p *plan) add(names []string, ask func(r *row, dst []float64)) {
	p.questions = append(p.questions, question{width: len(names), ask: ask})
	p.names = append(p.names, names...)
}

// addOne appends a question that has one column.
func (p *plan) addOne(name string, ask func(r *row) float64) {
	p.add([]string{name}, func(r *row, dst []float64) { dst[0] = ask(r) })
}
