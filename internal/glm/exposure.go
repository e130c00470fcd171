package glm

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/mixden/mixden/internal/rowset"
)

// No network follows the regression of a total over an exposure, so it reads more rows and tries interactions.

func exposureOf(inputs []float32, place *int) float64 {
	if place == nil {
		return 1
	}
	return max(float64(inputs[*place]), 0)
}

func (p *Problem) exposures(rows []int32) []float64 {
	exposures := make([]float64, len(rows))
	for i, row := range rows {
		exposures[i] = exposureOf(p.Data.Inputs(int(row)), p.Exposure)
	}
	return exposures
}

// isZero reports whether a row's total lies on the lower limit.
func (p *Problem) isZero(row int32) bool {
	low, _ := p.Data.Cell(int(row), 0)
	return low < -math.MaxFloat32
}

// weight returns what a row of a sample counts for.
func (p *Problem) weight(row int32) float64 {
	weight := float64(p.Data.Weight(int(row)))
	if p.zeroWeight > 0 && p.isZero(row) {
		return weight * p.zeroWeight
	}
	return weight
}

// sampled returns a sample of the rows for a design with so many columns, and the problem that weights it. Where events
// are rare, the rows that have one hold nearly all the information, so the sample favours those.
func (p *Problem) sampled(rows []int32, columns, most int) (*Problem, []int32) {
	if p.Exposure == nil {
		return p, sample(rows, columns, most)
	}
	const more = 4 // times the rows of any other regression
	even := sample(rows, max(columns/more, 1), more*most)
	events := slices.DeleteFunc(slices.Clone(rows), p.isZero)
	if len(even) == len(rows) || len(events) == 0 || 4*len(events) >= len(rows) {
		return p, even
	}
	zeros := slices.DeleteFunc(slices.Clone(rows), func(row int32) bool { return !p.isZero(row) })
	keptEvents := rowset.Thin[int32](events, len(even)/4)
	keptZeros := rowset.Thin[int32](zeros, len(even)-len(keptEvents))
	weighted := *p
	weighted.zeroWeight = float64(len(zeros)*len(keptEvents)) / float64(len(keptZeros)*len(events))
	return &weighted, slices.Concat(keptEvents, keptZeros)
}

// interact returns the better of a regression and one that may also have products of the inputs that it uses.
func (s *search) interact(ctx context.Context, best *estimate) *estimate {
	const mostProductColumns = 150
	var used []Term
	for _, c := range s.candidates {
		uses := func(b block) bool {
			return slices.ContainsFunc(b.Terms, func(t Term) bool {
				return t.Input == c.Input && (c.main || c.Form == curve && t.Form == curve)
			})
		}
		if c.Sign == 0 && slices.ContainsFunc(best.blocks, uses) {
			used = append(used, c.Term)
		}
	}
	var products []candidate
	for i, first := range used {
		for _, second := range used[:i] {
			if first.Input != second.Input {
				first.Times = &second
				products = append(products, candidate{Term: first})
			}
		}
	}
	slices.SortStableFunc(products, func(a, b candidate) int { return cmp.Compare(a.width(), b.width()) })
	wider := *s
	wider.candidates = slices.Clone(s.candidates)
	columns := 0
	for _, product := range products {
		columns += product.width()
		if columns <= mostProductColumns {
			wider.candidates = append(wider.candidates, product)
		}
	}
	if len(wider.candidates) == len(s.candidates) {
		return best
	}
	wider.design = newDesign(termsOf(wider.candidates), s.Data, s.rows)
	wider.rounds = 1
	return wider.improve(ctx, best)
}
