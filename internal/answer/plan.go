package answer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/table"
)

// A Source holds the distributions of consecutive rows of the input table, as a
// *mixden.Prediction does. It must be safe for concurrent use.
//
// If it also has the method Novelty(row int) float64, that gives the statistic
// "novelty", which is otherwise blank.
type Source interface {
	// Start is the place of its first row in the table.
	Start() int
	Len() int
	// JointInto gives dst the distribution of a row, counted from Start.
	JointInto(dst *dist.Joint, row int)
}

// A Plan is a query bound to targets and a table. It is safe for concurrent use.
type Plan struct {
	query   Query
	targets []string
	data    *table.Table
	before  int // rows, in the chunks before data

	given []operand // for each target; nil where it is free
	free  []int     // the targets that are asked about
	kept  *table.Table

	questions []question
	names     []string // of the questions' columns
	err       error    // the first that planning met
}

// An operand gives a value for each row of the input table.
type operand func(row int) float64

// A question fills some adjacent columns of a row's result, which start out blank.
type question struct {
	width int
	ask   func(r *row, dst []float64)
}

// Plan binds the query to a model's targets, and to the table in which the
// columns that it names are found. That may be nil if it names none.
func (q Query) Plan(targets []string, data *table.Table) (*Plan, error) {
	if err := q.Validate(); err != nil {
		return nil, err
	}
	if len(q.Conformal) != 0 && (len(q.Conformal) != len(targets) || len(q.Given) != 0) {
		return nil, errors.New("conformal intervals need a calibration for each target, and none of them given")
	}
	if data == nil {
		data = &table.Table{}
	}
	return (&Plan{query: q.withDefaults(), targets: targets, data: data}).bind(nil)
}

// Next returns the plan for the table's next chunk. Its rows are numbered on, and its result has the same columns.
func (p *Plan) Next(chunk *table.Table) (*Plan, error) {
	return (&Plan{query: p.query, targets: p.targets, data: chunk, before: p.before + p.data.Len()}).bind(p.kept.Columns())
}

// Width returns the number of answers for each row.
func (p *Plan) Width() int { return len(p.names) }

// bind is given the columns that were kept from the chunk before, if there was one.
func (p *Plan) bind(earlier []*table.Column) (*Plan, error) {
	if err := cmp.Or(p.bindGiven(), p.bindKept(earlier)); err != nil {
		return nil, err
	}
	for _, target := range p.free {
		for _, add := range targetQuestions {
			add(p, target)
		}
	}
	p.addRowStats()
	p.addModes()
	if p.err != nil {
		return nil, p.err
	}
	return p, nil
}

func (p *Plan) bindGiven() error {
	p.given = make([]operand, len(p.targets))
	for _, condition := range p.query.Given {
		target := slices.Index(p.targets, condition.Target)
		if target < 0 {
			target = slices.IndexFunc(p.targets, func(name string) bool { return table.Fold(name) == table.Fold(condition.Target) })
		}
		if target < 0 {
			return fmt.Errorf("%q is given, but is no target; the targets are %q", condition.Target, p.targets)
		}
		if p.given[target] != nil {
			return fmt.Errorf("target %q is given twice", p.targets[target])
		}
		p.given[target], _ = p.value(condition.Value)
	}
	for target, given := range p.given {
		if given == nil {
			p.free = append(p.free, target)
		}
	}
	if len(p.free) == 0 {
		return errors.New("every target is given, so there is nothing left to predict")
	}
	return nil
}

func (p *Plan) bindKept(earlier []*table.Column) (err error) {
	columns := make([]*table.Column, len(p.query.Keep))
	for i, name := range p.query.Keep {
		column, err := p.data.Column(name)
		if err != nil {
			return err
		}
		switch columns[i] = column.Verbatim(); {
		case p.query.KeepAsText || earlier != nil && earlier[i].Kind() == table.Category:
			columns[i] = asText(columns[i])
		case earlier != nil && earlier[i].Kind() != columns[i].Kind():
			return p.strayText(column, columns[i])
		}
	}
	p.kept, err = table.New(columns...)
	return err
}

func asText(c *table.Column) *table.Column {
	if c.Kind() == table.Category {
		return c
	}
	texts := make([]string, c.Len())
	for row := range texts {
		texts[row] = c.Text(row)
	}
	return table.Categories(c.Name(), texts)
}

// strayText names the first cell that a kept column of numbers would spell in another way.
func (p *Plan) strayText(read, spelled *table.Column) error {
	row := 0
	for ; row < read.Len()-1; row++ {
		text := spelled.Text(row)
		if _, isNumber := literal(text); text != read.Text(row) || text != "" && !isNumber {
			break
		}
	}
	return fmt.Errorf("%s: column %q: %.60q can't be copied as a number, as the rows before it were; pass --keep-as-text",
		p.data.Where(row), read.Name(), spelled.Text(row))
}

// value resolves a number or a column's name, and spells it for the name of a result.
func (p *Plan) value(text string) (operand, string) {
	if number, ok := literal(text); ok {
		return func(int) float64 { return number }, shortest(number)
	}
	return p.column(text), text
}

// column resolves an input column of numbers. A failure is left in p.err.
func (p *Plan) column(name string) operand {
	column, err := p.data.Column(name)
	if err == nil {
		spec := column.Spec()
		spec.Kind = table.Number
		column, err = column.As(spec)
	}
	p.err = cmp.Or(p.err, err)
	return func(row int) float64 { return column.Floats()[row] }
}

// add appends a question, with a name for each of its columns.
func (p *Plan) add(ask func(r *row, dst []float64), names ...string) {
	p.questions, p.names = append(p.questions, question{len(names), ask}), append(p.names, names...)
}

// addOne appends a question that has one column.
func (p *Plan) addOne(name string, ask func(r *row) float64) {
	p.add(func(r *row, dst []float64) { dst[0] = ask(r) }, name)
}

// beside returns a table of the kept columns at the given rows, then of cells, which is [row][name].
func (p *Plan) beside(rows []int, names []string, cells []float64) (*table.Table, error) {
	columns, values := p.kept.Take(rows).Columns(), make([]float64, len(rows))
	for j, name := range names {
		for i := range values {
			values[i] = cells[i*len(names)+j]
		}
		columns = append(columns, table.Numbers(name, values))
	}
	result, err := table.New(columns...)
	if err != nil {
		return nil, fmt.Errorf("the result's columns clash: %w", err)
	}
	return result, nil
}
