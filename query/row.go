package query

import (
	"fmt"
	"math"

	"github.com/mixden/mixden/dist"
)

// A row is one goroutine's view of the row that it is answering for. It works out once what several questions share,
// and reuses its memory for the next row.
type row struct {
	batch
	index int // in the chunk

	whole dist.Joint
	// conditional is whole, given the conditions. A condition that is blank in this row is not applied, so a target's
	// place in it varies from row to row.
	conditional dist.Joint
	place       []int // of each target; -1 where it was given
	marginals   []marginal
	modes       []dist.JointMode
	values      []float64 // scratch, for each target
	levels      []float64 // scratch
}

// A marginal is one target's distribution, with its moments or chances once they have been asked for.
type marginal struct {
	dist.Mixture
	current, hasMoments bool
	mean, sd            float64
	chances             []float64
}

func newRow(b batch) *row {
	targets := len(b.plan.targets)
	return &row{
		batch:     b,
		place:     make([]int, targets),
		marginals: make([]marginal, targets),
		values:    make([]float64, targets),
	}
}

// load moves to a row of the batch.
func (r *row) load(i int) (err error) {
	r.index = r.start + i
	r.modes = nil
	r.joint(&r.whole, i)
	open := 0
	for target, given := range r.plan.given {
		r.marginals[target].current = false
		r.values[target] = math.NaN()
		r.place[target] = -1
		if given != nil {
			r.values[target] = given(r)
		}
		if math.IsNaN(r.values[target]) {
			r.place[target] = open
			open++
		}
	}
	if open == len(r.place) {
		r.conditional = r.whole
		return nil
	}
	r.conditional, err = r.whole.Given(r.values)
	if err != nil {
		return fmt.Errorf("%s: %w", r.data.Where(r.index), err)
	}
	return nil
}

// number is the row's place among those of all chunks.
func (r *row) number() int { return r.chunk.before + r.index }

func (r *row) marginal(t target) *marginal {
	m := &r.marginals[t.index]
	if !m.current {
		mixture := r.conditional.MarginalInto(m.Components, r.place[t.index])
		*m = marginal{Mixture: mixture, current: true, chances: m.chances[:0]}
	}
	return m
}

// chances returns the chance of each of a target's classes.
func (r *row) chances(t target) []float64 {
	m := r.marginal(t)
	for class := len(m.chances); class < len(t.classes); class++ {
		m.chances = append(m.chances, m.Prob(float64(class)))
	}
	return m.chances
}

func (r *row) moments(t target) *marginal {
	m := r.marginal(t)
	if !m.hasMoments {
		m.mean, m.sd = m.MeanStdDev()
		m.hasMoments = true
	}
	return m
}

func (r *row) peaks() []dist.JointMode {
	if r.modes == nil {
		r.modes = r.conditional.Modes()
	}
	return r.modes
}
