package glm

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/nn"
	"github.com/mixden/mixden/internal/rowset"
)

// A Problem is encoded rows, and what a regression needs to know of their encoding.
type Problem struct {
	Data   *nn.Data
	Inputs nn.Inputs
	// Numbers has an element for each of the numeric inputs.
	Numbers []Number
	// Transform and Masses describe a single target: its map, and the latent places of its point masses.
	Transform *dist.Transform
	Masses    []float64
	// Classes says that the target has nothing but point masses.
	Classes bool
}

const (
	// mostCells bounds the size of a design. A table with more is fitted on a sample of its rows.
	mostCells = 1 << 22
	// mostSearchRows are enough to choose terms by, and mostRows to fit their coefficients.
	mostSearchRows = 8000
	mostRows       = 50_000
	fewestRows     = 1000
)

// sample returns as many of the rows as a design with so many columns may have.
func sample(rows []int32, columns, most int) []int32 {
	return rowset.Thin[int32](rows, min(max(mostCells/columns, fewestRows), most))
}

// Fit chooses a regression for each target, and fits it to the rows.
func Fit(ctx context.Context, p *Problem, rows []int32) (*Model, error) {
	s := newSearch(p, rows)
	m := &Model{Inputs: p.Inputs, Masses: p.Masses}
	for target := range p.Data.Targets() {
		family := newLatentFamily(p, s.rows, target)
		best := s.run(ctx, family, family.law())
		if !p.Classes {
			m.trend = append(m.trend, best.blocks[location].Predictor)
		}
		for _, rival := range s.counts(ctx) {
			if rival.evidence > best.evidence {
				best = rival
				m.Transform = p.Transform
			}
		}
		m.Targets = append(m.Targets, best.regression())
		m.evidence += best.evidence
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	for _, row := range s.rows {
		m.evidence -= float64(p.Data.Weight(int(row)) * p.Data.Offset(int(row)))
	}
	if len(s.rows) < len(rows) {
		return m.Refit(p, rows), nil
	}
	m.correlate(p.Data, rows)
	return m, nil
}

// Refit returns the model with the same terms, priors and laws, fitted to other rows.
func (m *Model) Refit(p *Problem, rows []int32) *Model {
	refitted := *m
	refitted.Targets = nil
	for target, r := range m.Targets {
		e := &estimate{data: p.Data, rows: sample(rows, r.columns(), mostRows), law: r.Law}
		e.family = newLatentFamily(p, e.rows, target)
		if m.Transform != nil {
			e.family = newCountFamily(p, e.rows, len(r.Predictors) > zeroOdds)
		}
		for _, predictor := range r.Predictors {
			e.blocks = append(e.blocks, e.newBlock(predictor))
		}
		e = e.clone()
		e.converge()
		refitted.Targets = append(refitted.Targets, e.regression())
	}
	if m.Transform == nil && m.trend != nil {
		refitted.trend = nil
		for _, r := range refitted.Targets {
			refitted.trend = append(refitted.trend, r.Predictors[location])
		}
	}
	refitted.correlate(p.Data, rows)
	return &refitted
}

// A search holds the terms that every predictor chooses among.
type search struct {
	*Problem
	rows       []int32
	candidates []candidate
	design     *design
}

func newSearch(p *Problem, rows []int32) *search {
	s := &search{Problem: p}
	s.candidates = candidates(p, sample(rows, p.Inputs.Width()+1, mostSearchRows), mostCells/fewestRows/2)
	var terms []Term
	columns := 1
	for _, c := range s.candidates {
		terms = append(terms, c.Term)
		columns += c.width()
	}
	s.rows = sample(rows, columns, mostSearchRows)
	s.design = newDesign(terms, p.Data, s.rows)
	return s
}

// counts returns the best regressions for counts, if the target is one.
func (s *search) counts(ctx context.Context) []*estimate {
	if !s.holdsCounts(s.rows) {
		return nil
	}
	family := newCountFamily(s.Problem, s.rows, false)
	law := Law{negativeBinomial, []float64{-1}}
	fits := []*estimate{s.run(ctx, family, law)}
	if _, zeros := family.summary(); zeros > 0.02 && zeros < 1 {
		fits = append(fits, s.run(ctx, newCountFamily(s.Problem, s.rows, true), law))
	}
	return fits
}

// run improves the location, the law and the other predictors in turn, for as long as the evidence rises.
func (s *search) run(ctx context.Context, f family, law Law) *estimate {
	const mostRounds = 4
	best := &estimate{family: f, data: s.Data, rows: s.rows, law: law}
	for _, intercept := range f.start() {
		best.blocks = append(best.blocks, best.newBlock(Predictor{Coefficients: []float64{intercept}}))
	}
	best = best.clone()
	best.converge()
	try := func(e *estimate) {
		if e == nil || ctx.Err() != nil {
			return
		}
		e.converge()
		if e.evidence > best.evidence {
			best = e
		}
	}
	for range mostRounds {
		before := best.evidence
		try(s.reselect(ctx, best, location))
		for _, rival := range f.rivals(best.law) {
			e := best.clone()
			e.law = rival
			try(e)
		}
		for predictor := 1; predictor < len(best.blocks); predictor++ {
			try(s.reselect(ctx, best, predictor))
		}
		if !(best.evidence > before+3+0.003*float64(len(s.rows))) {
			break
		}
	}
	return best
}

// reselect returns an estimate with new terms for one predictor, or nil if it had none and gets none.
func (s *search) reselect(ctx context.Context, present *estimate, predictor int) *estimate {
	if ctx.Err() != nil {
		return nil
	}
	scale := present.family.scale()
	q := s.quadratic(present, predictor, predictor == location && scale >= 0)
	chosen := q.selectTerms(ctx, predictor != scale)
	if len(chosen.active) == 0 && len(present.blocks[predictor].Terms) == 0 {
		return nil
	}
	e := present.clone()
	e.blocks[predictor] = e.newBlock(chosen.predictor())
	if q.rows > 0 {
		e.blocks[scale].Coefficients[0] -= math.Log(chosen.precision) / 2
	}
	return e
}

// quadratic approximates the likelihood around an estimate, as a function of one predictor.
func (s *search) quadratic(e *estimate, predictor int, unknownNoise bool) *quadratic {
	at := e.evaluate(e.newPoint())
	q := &quadratic{design: s.design, candidates: s.candidates, weights: e.information(at, predictor)}
	q.gram = make([][]float64, s.design.columns)
	q.diagonal = s.design.squares(q.weights)

	// Newton's method regresses the working response, predictor + gradient/weight, on the columns.
	weighted := make([]float64, len(s.rows))
	typical := floats.Sum(q.weights) / float64(len(s.rows))
	var informed, residual float64
	for row, weight := range q.weights {
		slope := at.byPredictor[predictor][row]
		if weight == 0 {
			continue
		}
		weighted[row] = weight*at.predictors[predictor][row] + slope
		q.squares += weighted[row] * weighted[row] / weight
		residual += slope * slope / weight
		informed += min(1, 10*weight/typical)
	}
	q.targets = s.design.dots(weighted)
	if unknownNoise && e.law.Name == normal && informed > e.determined+2 && residual > 0 {
		q.rows = informed
		q.variance = residual / (informed - e.determined)
	}
	return q
}

func (e *estimate) regression() Regression {
	r := Regression{Law: e.law}
	for _, b := range e.blocks {
		b.Root = b.root.packed()
		r.Predictors = append(r.Predictors, b.Predictor)
	}
	return r
}
