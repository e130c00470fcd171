package answer

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/team"
	"github.com/mixden/mixden/table"
)

// A row is one goroutine's view of the row that it is answering for. It works
// out what several questions share once, and reuses its memory for the next row.
type row struct {
	plan   *Plan
	source Source
	index  int // in the input table

	whole dist.Joint
	// joint is whole, given the conditions. A condition that is blank in this
	// row is not applied, so a target's place in joint varies from row to row.
	joint     dist.Joint
	place     []int // of each target; -1 where it was given
	marginals []marginal
	modes     []dist.JointMode
	values    []float64 // scratch, for each target
}

type marginal struct {
	dist.Mixture
	current, hasMoments bool
	mean, sd            float64
}

// load moves to a row of the source.
func (r *row) load(i int) (err error) {
	r.index, r.modes = r.source.Start()+i, nil
	r.source.JointInto(&r.whole, i)
	open := 0
	for target, given := range r.plan.given {
		r.marginals[target].current = false
		if r.values[target], r.place[target] = math.NaN(), -1; given != nil {
			r.values[target] = given(r.index)
		}
		if math.IsNaN(r.values[target]) {
			r.place[target] = open
			open++
		}
	}
	if r.joint = r.whole; open < len(r.place) {
		if r.joint, err = r.whole.Given(r.values); err != nil {
			return fmt.Errorf("%s: %w", r.plan.data.Where(r.index), err)
		}
	}
	return nil
}

// number is the row's place among those of all chunks.
func (r *row) number() int { return r.plan.before + r.index }

func (r *row) marginal(target int) *marginal {
	m := &r.marginals[target]
	if !m.current {
		*m = marginal{Mixture: r.joint.MarginalInto(m.Components, r.place[target]), current: true}
	}
	return m
}

func (r *row) moments(target int) *marginal {
	m := r.marginal(target)
	if !m.hasMoments {
		m.mean, m.sd = m.MeanStdDev()
		m.hasMoments = true
	}
	return m
}

func (r *row) peaks() []dist.JointMode {
	if r.modes == nil {
		r.modes = r.joint.Modes()
	}
	return r.modes
}

// each shares numbered tasks among the threads, and returns the earliest one's error.
func (p *Plan) each(source Source, tasks int, do func(r *row, task int) error) error {
	const run = 16 // tasks taken together, so that threads don't write to the same cache lines
	errs, rows := make([]error, (tasks+run-1)/run), make([]*row, team.Threads(p.query.Threads))
	team.Each(len(rows), len(errs), func(worker, i int) {
		if n := len(p.targets); rows[worker] == nil {
			rows[worker] = &row{plan: p, source: source, place: make([]int, n), marginals: make([]marginal, n), values: make([]float64, n)}
		}
		for task := i * run; task < min((i+1)*run, tasks) && errs[i] == nil; task++ {
			errs[i] = do(rows[worker], task)
		}
	})
	return cmp.Or(errs...)
}

// Columns answers the query, with a row for each of the source's. An answer that
// doesn't exist, such as the second mode of a single peak, is a missing value.
func (p *Plan) Columns(source Source) (*table.Table, error) {
	width, places := len(p.names), make([]int, source.Len())
	cells := slices.Repeat([]float64{math.NaN()}, len(places)*width) // [row][column]
	err := p.each(source, len(places), func(r *row, i int) error {
		if err := r.load(i); err != nil {
			return err
		}
		places[i] = r.index
		dst := cells[i*width:]
		for _, q := range p.questions {
			q.ask(r, dst[:q.width])
			dst = dst[q.width:]
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return p.beside(places, p.names, cells)
}
