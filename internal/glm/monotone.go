package glm

import (
	"slices"

	"github.com/mixden/mixden/internal/nn"
)

// A regression keeps to a monotone input by taking only terms that rise with it, each with a coefficient of one sign.

// monotoneTerms returns the terms for an input with which the target moves one way: its usual ones but the curve, and
// ramps over the halves, quarters and eighths of its values.
func monotoneTerms(usual []candidate, m nn.Monotone, values []float64) []candidate {
	terms := slices.DeleteFunc(usual, func(c candidate) bool { return c.Form == curve })
	last := len(m.Knots) - 1
	for parts := 2; parts <= min(8, last) && len(terms) > 0; parts *= 2 {
		for i := range parts {
			from, to := m.Knots[i*last/parts], m.Knots[(i+1)*last/parts]
			term, _ := standardised(Term{Input: m.Input, From: min(from, to), To: max(from, to)}, ramp, values)
			terms = append(terms, candidate{Term: term})
		}
	}
	for i := range terms {
		terms[i].Sign = 1
		if m.Knots[last] < m.Knots[0] {
			terms[i].Sign = -1
		}
	}
	return terms
}

// opposes reports whether a group's coefficient would move the target the wrong way, if it had the sign of x.
func (s *selection) opposes(g *group, x float64) bool {
	sign := s.candidates[g.terms[0]].Sign
	return sign != 0 && (s.noMonotone || sign*x < 0)
}

// clearMonotone sets to 0 those of the values, one for each coefficient, whose term is monotone and passes a test.
func (p *Predictor) clearMonotone(values []float64, test func(sign, x float64) bool) {
	column := 1
	for i := range p.Terms {
		if sign := p.Terms[i].Sign; sign != 0 && test(sign, values[column]) {
			values[column] = 0
		}
		column += p.Terms[i].width()
	}
}
