package glm

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/mixden/mixden/internal/nn"
)

// The forms of a Term.
const (
	encoded   = "encoded"   // the number as the networks read it, with its tails compressed
	raw       = "raw"       // the number itself
	logarithm = "logarithm" // of a positive number
	curve     = "curve"     // a parabola and cosines over the range of the number, straight beyond it
	ramp      = "ramp"      // the encoded number, held within a range
	levels    = "levels"    // a column for each level of a category
)

// A Number says how to undo the encoding x of a numeric input: the input is a positive multiple of
// sinh(Shift + Gain·x) - Zero. The zero Number is an input that was only standardised.
type Number struct {
	Shift float64 `json:"shift,omitempty"`
	Gain  float64 `json:"gain,omitempty"`
	Zero  float64 `json:"zero,omitempty"`
}

func (n Number) decode(x float64) float64 {
	const mostAngle = 40 // keeps a square finite in float32
	return math.Sinh(min(max(n.Shift+n.Gain*x, -mostAngle), mostAngle)) - n.Zero
}

// A Term is one or more columns of a regression, made from one place in an encoded row, or from two.
type Term struct {
	Input int    `json:"input"`
	Form  string `json:"form"`
	Number
	// A single column is (value - Center) / Spread. A curve runs from Center to Center + Spread.
	Center float64 `json:"center,omitempty"`
	Spread float64 `json:"spread,omitempty"`
	// Least is the value below which a logarithm stays level.
	Least float64 `json:"least,omitempty"`
	// From and To are the ends of a ramp.
	From float64 `json:"from,omitempty"`
	To   float64 `json:"to,omitempty"`
	// Sign, unless it is 0, is the sign that the coefficient of a monotone input must have.
	Sign float64 `json:"sign,omitempty"`
	// Levels is the number of leading levels that have columns. Those are the commonest.
	Levels int `json:"levels,omitempty"`
	// Times makes the term an interaction: each of its own columns times each of the other term's.
	Times *Term `json:"times,omitempty"`

	variance float64 // of the prior on each coefficient
}

func (t *Term) width() int {
	if t.Times != nil {
		return t.ownWidth() * t.Times.ownWidth()
	}
	return t.ownWidth()
}

func (t *Term) ownWidth() int {
	switch t.Form {
	case curve:
		return curveColumns
	case levels:
		return t.Levels
	}
	return 1
}

// value returns the number that a term of one column standardises.
func (t *Term) value(x float64) float64 {
	switch t.Form {
	case raw:
		return t.decode(x)
	case logarithm:
		return math.Log(max(t.decode(x), t.Least))
	case ramp:
		return min(max(x, t.From), t.To)
	}
	return x
}

// appendColumns appends the term's columns for a row of inputs.
func (t *Term) appendColumns(dst []float64, inputs []float32) []float64 {
	start := len(dst)
	dst = t.appendOwn(dst, inputs)
	if t.Times == nil {
		return dst
	}
	dst = t.Times.appendOwn(dst, inputs)
	middle, end := start+t.ownWidth(), len(dst)
	for _, x := range dst[start:middle] {
		for _, y := range dst[middle:end] {
			dst = append(dst, x*y)
		}
	}
	return slices.Delete(dst, start, end)
}

func (t *Term) appendOwn(dst []float64, inputs []float32) []float64 {
	x := float64(inputs[t.Input])
	switch t.Form {
	case curve:
		return appendCurve(dst, (x-t.Center)/t.Spread)
	case levels:
		start := len(dst)
		dst = append(dst, make([]float64, t.Levels)...)
		if int(x) < t.Levels {
			dst[start+int(x)] = 1
		}
		return dst
	}
	return append(dst, (t.value(x)-t.Center)/t.Spread)
}

func (t *Term) check(inputs nn.Inputs) error {
	firstCode := inputs.Width() - len(inputs.Levels)
	switch {
	case t.Times != nil && (t.Times.Times != nil || t.Times.check(inputs) != nil):
		return errors.New("an interaction's second term is wrong")
	case t.Input < 0 || t.Input >= inputs.Width():
		return errors.New("a term belongs to no input")
	case t.Form == levels && t.Input >= firstCode && t.Levels > 0 && t.Levels <= mostColumns:
		return nil
	case !slices.Contains([]string{encoded, raw, logarithm, curve, ramp}, t.Form):
		return errors.New("a term has an unknown form")
	case !(t.Spread > 0) || t.Form == logarithm && !(t.Least > 0):
		return errors.New("a term has no spread")
	}
	return nil
}

// A candidate is a term that a predictor may take.
type candidate struct {
	Term
	// main marks an input's usual term. The others are tried as corrections to it.
	main bool
	// twin marks the two main terms of an input with far values, the encoded and the raw. A ridge takes one of them.
	twin bool
}

func termsOf(candidates []candidate) []Term {
	terms := make([]Term, len(candidates))
	for i, c := range candidates {
		terms[i] = c.Term
	}
	return terms
}

// candidates lists the terms that can be made from the rows, within a budget of columns for curves.
func candidates(p *Problem, rows []int32, budget int) []candidate {
	var all []candidate
	firstCode := p.Inputs.Numbers + p.Inputs.Flags
	curves := p.Inputs.Numbers*curveColumns <= budget
	values := make([]float64, len(rows))
	for input := range firstCode {
		if p.Exposure != nil && input == *p.Exposure {
			continue
		}
		for i, row := range rows {
			values[i] = float64(p.Data.Inputs(int(row))[input])
		}
		term := Term{Input: input}
		if input < len(p.Numbers) {
			term.Number = p.Numbers[input]
		}
		terms := numberTerms(term, values, curves)
		if i := slices.IndexFunc(p.Monotone, func(m nn.Monotone) bool { return m.Input == input }); i >= 0 {
			terms = monotoneTerms(terms, p.Monotone[i], values)
		}
		all = append(all, terms...)
	}
	for i, count := range p.Inputs.Levels {
		term := Term{Input: firstCode + i, Form: levels, Levels: min(count, mostColumns-mostColumns/5)}
		all = append(all, candidate{Term: term, main: true})
	}
	return all
}

// numberTerms returns the terms for one numeric input, which has the given encoded values.
func numberTerms(term Term, values []float64, curves bool) []candidate {
	lowest := slices.Min(values)
	highest := slices.Max(values)
	if lowest == highest {
		return nil
	}
	plain, _ := standardised(Term{Input: term.Input}, encoded, values)
	terms := []candidate{{Term: plain, main: true}}
	if !slices.ContainsFunc(values, func(x float64) bool { return x != lowest && x != highest }) {
		return terms
	}
	if term.Gain > 0 {
		// The compression that helps networks bends a straight line. Only far values make it worth having here.
		const far = 5 // standard deviations
		straight, furthest := standardised(term, raw, values)
		terms = []candidate{{Term: straight, main: true}}
		if furthest >= far {
			terms = []candidate{{Term: plain, main: true, twin: true}, {Term: straight, main: true, twin: true}}
		}
		if least := term.decode(lowest); least > 1e-6 && term.decode(highest) > 4*least {
			term.Least = least / 2
			bent, _ := standardised(term, logarithm, values)
			terms = append(terms, candidate{Term: bent})
		}
	}
	if curves {
		terms = append(terms, candidate{Term: Term{Input: term.Input, Form: curve, Center: lowest, Spread: highest - lowest}})
	}
	return terms
}

// standardised returns a term of one column with mean 0 and variance 1, and the size of its furthest value.
func standardised(term Term, form string, encodings []float64) (_ Term, furthest float64) {
	term.Form = form
	values := make([]float64, len(encodings))
	for i, x := range encodings {
		values[i] = term.value(x)
	}
	mean, sd := stat.PopMeanStdDev(values, nil)
	term.Center = mean
	term.Spread = cmp.Or(sd, 1)
	return term, max(slices.Max(values)-mean, mean-slices.Min(values)) / term.Spread
}
