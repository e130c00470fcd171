package glm

import (
	"cmp"
	"context"
	"slices"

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
	// Exposure, if set, is the place of the input to which a single target's mean is proportional. The Transform must
	// then only scale the target, with a lower limit of 0 or none.
	Exposure *int
	// Monotone lists the inputs with which a total over an exposure moves one way.
	Monotone []nn.Monotone

	zeroWeight float64 // if positive, the factor on the weights of the rows whose total is 0
}

const (
	// mostCells bounds the size of a design. A table with more is fitted on a sample of its rows.
	mostCells = 1 << 22
	// mostSearchRows are enough to choose terms by, and mostRows to fit their coefficients.
	mostSearchRows = 8000
	mostRows       = 50_000
	fewestRows     = 1000
	// mostSearchCells bounds the design of all the candidates, and mostRoundCells the designs that rounds of the
	// search have gone over before one more begins.
	mostSearchCells = 1 << 20
	mostRoundCells  = 150_000
)

// sample returns as many of the rows as a design with so many columns may have.
func sample(rows []int32, columns, most int) []int32 {
	return rowset.Thin[int32](rows, min(max(mostCells/columns, fewestRows), most))
}

// Fit chooses a regression for each target, and fits it to the rows.
func Fit(ctx context.Context, p *Problem, rows []int32) (*Model, error) {
	s := newSearch(p, rows)
	m := &Model{Inputs: p.Inputs, Masses: p.Masses, Exposure: p.Exposure}
	for target := range p.Data.Targets() {
		fits := slices.Concat(s.latents(ctx, target), s.counts(ctx), s.amounts(ctx))
		if p.Exposure == nil && !p.Classes {
			m.trend = append(m.trend, fits[0].blocks[location].Predictor)
		}
		best := slices.MaxFunc(fits, func(a, b *estimate) int { return cmp.Compare(a.evidence, b.evidence) })
		if p.Exposure != nil {
			best = s.interact(ctx, best)
		}
		if best.law.counts() {
			m.Transform = p.Transform
		}
		m.Targets = append(m.Targets, best.regression())
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	weighted := slices.ContainsFunc(rows, func(row int32) bool { return p.Data.Weight(int(row)) != 1 })
	if len(s.rows) < len(rows) || weighted {
		return m.Refit(p, rows), nil
	}
	m.correlate(p.Data, rows)
	return m, nil
}

// Evidence returns the log marginal likelihood of all the rows of a single target, in its own units, after one round
// of the search on the latent line. That is enough to compare transforms by.
func Evidence(ctx context.Context, p *Problem) float64 {
	s := newSearch(p, p.Data.Rows())
	s.rounds = 1
	family := s.latentFamily(0)
	evidence := s.run(ctx, family, family.law()).evidence
	for i := range s.rows {
		evidence -= float64(family.data.Weight(i) * family.data.Offset(i))
	}
	return evidence * float64(p.Data.Len()) / float64(len(s.rows))
}

// Refit returns the model with the same terms, priors and laws, fitted to other rows.
func (m *Model) Refit(p *Problem, rows []int32) *Model {
	refitted := *m
	refitted.Targets = nil
	for target, r := range m.Targets {
		p, some := p.sampled(rows, r.columns(), mostRows)
		e := &estimate{data: p.Data, rows: some, law: r.Law}
		switch {
		case r.Law.counts():
			e.family = newCountFamily(p, e.rows, len(r.Predictors) > zeroOdds)
		case r.Law.amounts():
			e.family = newAmountFamily(p, e.rows)
		default:
			e.family = newLatentFamily(p, e.rows, target)
		}
		for _, predictor := range r.Predictors {
			e.blocks = append(e.blocks, e.newBlock(predictor))
		}
		e = e.clone()
		e.converge()
		refitted.Targets = append(refitted.Targets, e.regression())
	}
	if m.Latent() && m.trend != nil {
		refitted.trend = nil
		for _, r := range refitted.Targets {
			refitted.trend = append(refitted.trend, r.Predictors[location])
		}
	}
	refitted.correlate(p.Data, rows)
	return &refitted
}
