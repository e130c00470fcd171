package glm

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A search holds the terms that every predictor chooses among.
type search struct {
	*Problem
	rows       []int32
	candidates []candidate
	design     *design
	rounds     int // at most
}

func newSearch(p *Problem, rows []int32) *search {
	s := &search{Problem: p, rounds: 4}
	s.candidates = candidates(p, sample(rows, p.Inputs.Width()+1, mostSearchRows), mostCells/fewestRows/2)
	columns := 1
	for _, c := range s.candidates {
		columns += c.width()
	}
	most := mostSearchRows
	if p.Exposure == nil { // there are networks to learn what a short search misses
		most = min(most, max(mostSearchCells/columns, 2*fewestRows))
	}
	s.Problem, s.rows = p.sampled(rows, columns, most)
	s.design = newDesign(termsOf(s.candidates), p.Data, s.rows)
	return s
}

// latents returns the best regression on the latent line, unless there is an exposure.
func (s *search) latents(ctx context.Context, target int) []*estimate {
	if s.Exposure != nil {
		return nil
	}
	family := s.latentFamily(target)
	return []*estimate{s.run(ctx, family, family.law())}
}

func (s *search) latentFamily(target int) *latentFamily {
	family := newLatentFamily(s.Problem, s.rows, target)
	capWeights(family.data)
	return family
}

// amounts returns the best regression for a total over an exposure, unless that is a small count. A density can't
// stand for the probabilities of those.
func (s *search) amounts(ctx context.Context) []*estimate {
	if s.Exposure == nil {
		return nil
	}
	family := newAmountFamily(s.Problem, s.rows)
	if s.holdsCounts(s.rows) {
		const smallCount = 20
		positive := slices.DeleteFunc(slices.Sorted(slices.Values(family.totals)), func(z float64) bool { return z == 0 })
		if len(positive) == 0 || s.Transform.Value(positive[len(positive)/2]) < smallCount {
			return nil
		}
	}
	return []*estimate{s.run(ctx, family, family.law())}
}

// counts returns the best regressions for counts, if the target is one.
func (s *search) counts(ctx context.Context) []*estimate {
	if !s.holdsCounts(s.rows) {
		return nil
	}
	family := newCountFamily(s.Problem, s.rows, false)
	fits := []*estimate{s.run(ctx, family, Law{negativeBinomial, []float64{-1}})}
	if _, zeros := family.summary(); zeros > 0.02 && zeros < 1 {
		fits = append(fits, s.inflate(ctx, fits[0]))
	}
	return fits
}

// inflate returns the best regression with extra zeros, from a start at one without.
func (s *search) inflate(ctx context.Context, plain *estimate) *estimate {
	e := plain.clone()
	e.family = newCountFamily(s.Problem, s.rows, true)
	e.law = Law{negativeBinomial, []float64{-1}}
	e.blocks = append(e.blocks, e.newBlock(Predictor{Coefficients: e.family.start()[zeroOdds:]}))
	e.converge()
	if e.evidence < plain.evidence-10 && len(s.rows)*e.columns() > mostRoundCells {
		return e
	}
	return s.improve(ctx, e)
}

// run returns the best regression of a family, from a start with only intercepts.
func (s *search) run(ctx context.Context, f family, law Law) *estimate {
	best := &estimate{family: f, data: s.Data, rows: s.rows, law: law}
	for _, intercept := range f.start() {
		best.blocks = append(best.blocks, best.newBlock(Predictor{Coefficients: []float64{intercept}}))
	}
	best = best.clone()
	best.converge()
	return s.improve(ctx, best)
}

// improve tries to better the location, the law and the other predictors in turn, for as long as the evidence rises.
func (s *search) improve(ctx context.Context, best *estimate) *estimate {
	try := func(e *estimate) {
		if e == nil || ctx.Err() != nil {
			return
		}
		e.converge()
		if e.evidence > best.evidence {
			best = e
		}
	}
	for round := range s.rounds {
		if round > 0 && s.Exposure == nil && round*len(s.rows)*best.columns() > mostRoundCells {
			break
		}
		before := best.evidence
		try(s.reselect(ctx, best, location))
		for _, rival := range best.family.rivals(best.law) {
			try(best.withLaw(rival))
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

// withLaw returns the estimate with another law. It returns nil if that has nothing to fit and is clearly worse, or is
// a mixture that so few rows would give a spike.
func (e *estimate) withLaw(law Law) *estimate {
	if law.Name == mixture && e.family.bounded() < 10*float64(len(law.Shape))+3*e.determined {
		return nil
	}
	rival := e.clone()
	rival.law = law
	if law.Shape == nil && e.law.Shape == nil {
		loss := e.evaluate(e.newPoint()).logLikelihood - rival.evaluate(rival.newPoint()).logLikelihood
		if loss > 20+0.02*float64(len(e.rows)) {
			return nil
		}
	}
	return rival
}

// columns returns the number of an estimate's coefficients.
func (e *estimate) columns() (n int) {
	for _, b := range e.blocks {
		n += len(b.Coefficients)
	}
	return n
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
	q.noMonotone = e.law.counts() && predictor == zeroOdds
	q.mostVariance = math.Inf(1)
	if predictor == e.family.scale() {
		q.mostVariance = 0.5 // a scale that is free to shrink makes a spike of a few rows
	}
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
	for _, b := range e.blocks {
		b.clearMonotone(b.Coefficients, func(sign, x float64) bool { return sign*x < 0 })
	}
	if amounts, ok := e.family.(*amountFamily); ok {
		amounts.balance(e)
	}
	r := Regression{Law: e.law}
	for j, b := range e.blocks {
		b.Root = b.root.packed()
		b.Bounds = nil
		if j == e.family.scale() && len(b.Terms) > 0 {
			const margin = 1 // so the scale may be e times any that a row had
			values := make([]float64, len(e.rows))
			b.design.times(values, b.Coefficients)
			b.Bounds = &[2]float64{slices.Min(values) - margin, slices.Max(values) + margin}
		}
		r.Predictors = append(r.Predictors, b.Predictor)
	}
	return r
}
