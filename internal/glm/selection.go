package glm

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
)

const (
	// mostColumns bounds the size of a predictor, and so the time that its posterior takes.
	mostColumns = 200
	// interceptVariance is that of the intercept's prior, which hardly holds it.
	interceptVariance = 100
	// tuningPrice is what a variance that is fitted to the data gains by chance, in nats.
	tuningPrice = 0.7
)

// A quadratic is a log-likelihood near the present fit, as a function of one predictor's coefficients c:
//
//	targetsᵀc - cᵀ·gram·c/2 - squares/2.
//
// That is a least-squares problem with the weights of Newton's method.
type quadratic struct {
	design     *design
	candidates []candidate
	weights    []float64 // [row]

	targets, diagonal []float64   // [column]
	gram              [][]float64 // [column][column], filled in when first needed
	squares           float64

	// mostVariance bounds the variance of a group's prior.
	mostVariance float64

	// If rows is positive, the noise is unknown too. It is then that of so many rows, with this variance at present.
	rows, variance float64
	// noMonotone is set for a predictor whose rise would not raise the target.
	noMonotone bool
}

// need computes the products of those of the columns that have none yet.
func (q *quadratic) need(columns []int) {
	missing := slices.DeleteFunc(slices.Clone(columns), func(j int) bool { return q.gram[j] != nil })
	if len(missing) == 0 {
		return
	}
	for k, products := range q.design.products(q.weights, missing) {
		q.gram[missing[k]] = products
	}
}

// A group is some candidates whose coefficients share one prior variance, and come and go together.
type group struct {
	terms, columns []int
	variance       float64
	main           bool
	fixed          bool // it may not leave
	tried          bool // it is in, or has left
}

// A selection is a set of groups, and the posterior that they have under a quadratic.
type selection struct {
	*quadratic
	active, rest  []*group
	mains, others int     // the number of groups of each kind
	precision     float64 // of the noise, over the present one

	columns  []int // the intercept's, then those of the active groups
	root     root
	means    []float64
	evidence float64
}

// selectTerms returns the better of two selections: one in which each input has to earn its place, and one in
// which all the numbers are in from the start, and shrink together as in ridge regression.
func (q *quadratic) selectTerms(ctx context.Context, ridge bool) *selection {
	best := q.newSelection("")
	best.search(ctx)
	if !ridge {
		return best
	}
	dense := q.newSelection(encoded)
	if len(dense.active) == 0 {
		return best
	}
	if slices.ContainsFunc(q.candidates, func(c candidate) bool { return c.twin }) {
		straight := q.newSelection(raw)
		dense.tune(2)
		straight.tune(2)
		if straight.evidence > dense.evidence {
			dense = straight
		}
	}
	dense.search(ctx)
	if dense.evidence > best.evidence {
		return dense
	}
	return best
}

// newSelection starts with no terms if ridge is "", and else with all the numbers, twins in the form that it names.
func (q *quadratic) newSelection(ridge string) *selection {
	s := &selection{quadratic: q, precision: 1}
	shared := &group{fixed: true}
	for term, c := range q.candidates {
		columns := q.design.columnsOf(term)
		if ridge != "" && c.main && c.Form != levels && c.Sign == 0 && (!c.twin || c.Form == ridge) {
			shared.terms = append(shared.terms, term)
			shared.columns = append(shared.columns, columns...)
			continue
		}
		s.rest = append(s.rest, &group{terms: []int{term}, columns: columns, main: c.main})
		if c.main {
			s.mains++
		} else {
			s.others++
		}
	}
	if n := len(shared.columns); n > 1 && n <= mostColumns {
		shared.variance = 1 / float64(n)
		s.active = append(s.active, shared)
	}
	return s
}

// search adds and drops groups until none gains, and sets the evidence.
func (s *selection) search(ctx context.Context) {
	const mostPasses = 16
	s.tune(4)
	for pass := 0; pass < mostPasses && ctx.Err() == nil && s.grow(); pass++ {
		s.tune(2)
		for s.prune() {
			s.solve()
		}
	}
	s.tune(2)
	s.evidence -= s.predictor().price
}

// price returns the log prior odds against a group, when so many main ones are in. The more inputs have proved
// to matter, the less the next has to prove (Scott and Berger 2010).
func (s *selection) price(g *group, mainsIn int) float64 {
	switch {
	case g.fixed:
		return tuningPrice
	case g.main:
		return tuningPrice + max(math.Log(float64(s.mains-mainsIn)/float64(mainsIn+1)), 0)
	}
	return 2*tuningPrice + math.Log(float64(s.others))
}

func (s *selection) mainsIn() (n int) {
	for _, g := range s.active {
		if g.main {
			n++
		}
	}
	return n
}

// solve sets the posterior, and the evidence apart from the groups' prices.
func (s *selection) solve() {
	s.columns = []int{0}
	variances := []float64{interceptVariance}
	for _, g := range s.active {
		s.columns = append(s.columns, g.columns...)
		variances = append(variances, slices.Repeat([]float64{g.variance}, len(g.columns))...)
	}
	s.need(s.columns)
	s.root = newRoot(len(s.columns), func(i, j int) float64 {
		entry := s.precision * s.gram[s.columns[i]][s.columns[j]]
		if i == j {
			entry += 1 / variances[i]
		}
		return entry
	})
	s.means = make([]float64, len(s.columns))
	for i, column := range s.columns {
		s.means[i] = s.precision * s.targets[column]
	}
	s.root.solve(s.means)

	s.evidence = (s.rows*s.variance*math.Log(s.precision) - s.precision*s.residual() - s.root.logDet) / 2
	for i, variance := range variances {
		s.evidence -= (math.Log(variance) + s.means[i]*s.means[i]/variance) / 2
	}
}

// residual returns the weighted sum of squares that the posterior's mean leaves.
func (s *selection) residual() float64 {
	sum := s.squares
	for i, column := range s.columns {
		var fitted float64
		for k, other := range s.columns {
			fitted += s.gram[column][other] * s.means[k]
		}
		sum += s.means[i] * (fitted - 2*s.targets[column])
	}
	return max(sum, 1e-11*s.squares)
}

// tune takes some of MacKay's steps on the groups' variances and the noise, and leaves their posterior.
func (s *selection) tune(steps int) {
	s.solve()
	for range steps {
		first, determined := 1, 1.0
		for _, g := range s.active {
			means := s.means[first:][:len(g.columns)]
			var gamma float64 // the number of coefficients that the data determine
			for i := range means {
				gamma += 1 - s.root.covariance(first+i, first+i)/g.variance
			}
			g.variance = max(floats.Dot(means, means)/max(gamma, 1e-9), g.variance/100)
			g.variance = min(g.variance, s.mostVariance)
			first += len(means)
			determined += gamma
		}
		if s.rows > 0 {
			s.precision = s.variance * max(s.rows-determined, 1) / s.residual()
		}
		s.solve()
	}
}

// grow adds the few groups that promise most, and reports whether there were any.
func (s *selection) grow() bool {
	type offer struct {
		*group
		gain float64
	}
	var offers []offer
	sparsity, quality := s.unexplained()
	mainsIn := s.mainsIn()
	for _, g := range s.rest {
		if g.tried || s.opposes(g, quality[g.columns[0]]) {
			continue
		}
		if gain := g.promise(sparsity, quality, s.mostVariance) - s.price(g, mainsIn); gain > 0 {
			offers = append(offers, offer{g, gain})
		}
	}
	slices.SortStableFunc(offers, func(a, b offer) int { return cmp.Compare(b.gain, a.gain) })
	before := len(s.active)
	columns := len(s.columns)
	for _, o := range offers {
		if len(s.active) >= before+2+before/2 || len(s.active) > before && o.gain < offers[0].gain/5 {
			break
		}
		if columns+len(o.columns) <= mostColumns {
			o.tried = true
			s.active = append(s.active, o.group)
			columns += len(o.columns)
		}
	}
	return len(s.active) > before
}

// unexplained returns each column's sparsity and quality (Tipping and Faul 2003): what the active columns leave of
// its sum of squares, and of its product with the target.
func (s *selection) unexplained() (sparsity, quality []float64) {
	n := s.design.columns
	whitened := blas64.General{Rows: len(s.columns), Cols: n, Stride: n}
	quality = slices.Clone(s.targets)
	for i, column := range s.columns {
		whitened.Data = append(whitened.Data, s.gram[column]...)
		floats.AddScaled(quality, -s.means[i], s.gram[column])
	}
	floats.Scale(s.precision, quality)
	blas64.Trmm(blas.Left, blas.Trans, s.precision, s.root.Triangular, whitened)
	sparsity = floats.ScaleTo(make([]float64, n), s.precision, s.diagonal)
	for row := range slices.Chunk(whitened.Data, n) {
		for j, x := range row {
			sparsity[j] -= x * x
		}
	}
	for j := range sparsity {
		sparsity[j] = max(sparsity[j], 1e-9*s.precision*s.diagonal[j]) // rounding has the rest
	}
	return sparsity, quality
}

// promise gives the group the variance with which it would gain most evidence, and returns that gain. It takes
// the group's columns for orthogonal.
func (g *group) promise(sparsity, quality []float64, mostVariance float64) (best float64) {
	var top float64
	for _, j := range g.columns {
		if s := sparsity[j]; s > 0 {
			top = max(top, (quality[j]*quality[j]-s)/(s*s))
		}
	}
	top = min(top, mostVariance)
	for variance := top; variance > top/1e5; variance /= 3 {
		var gain float64
		for _, j := range g.columns {
			widening := 1 + variance*sparsity[j]
			gain += (variance*quality[j]*quality[j]/widening - math.Log(widening)) / 2
		}
		if gain > best {
			best, g.variance = gain, variance
		}
		if len(g.columns) == 1 {
			break
		}
	}
	return best
}

// prune drops the group that least repays its price, and reports whether there was one that doesn't.
func (s *selection) prune() bool {
	worst, least := -1, 0.0
	first, mainsIn := 1, s.mainsIn()
	for i, g := range s.active {
		if s.opposes(g, s.means[first]) {
			worst = i
			break
		}
		if !g.fixed {
			if gain := s.worth(g, first) - s.price(g, max(mainsIn-1, 0)); gain < least {
				worst, least = i, gain
			}
		}
		first += len(g.columns)
	}
	if worst >= 0 {
		s.active = slices.Delete(s.active, worst, worst+1)
	}
	return worst >= 0
}

// worth returns the evidence that an active group adds: the ratio of its prior to its posterior density at 0.
func (s *selection) worth(g *group, first int) float64 {
	size := len(g.columns)
	r := newRoot(size, func(i, j int) float64 { return s.root.covariance(first+i, first+j) })
	standard := slices.Clone(s.means[first:][:size])
	r.apply(blas.Trans, standard)
	return (floats.Dot(standard, standard) + r.logDet - float64(size)*math.Log(g.variance)) / 2
}

// predictor returns the selected terms, with the posterior's mean for their coefficients.
func (s *selection) predictor() Predictor {
	p := Predictor{Coefficients: s.means}
	mains := 0
	for _, g := range s.active {
		for _, index := range g.terms {
			term := s.candidates[index].Term
			term.variance = g.variance
			p.Terms = append(p.Terms, term)
		}
		p.price += s.price(g, mains)
		if g.main {
			mains++
		}
	}
	return p
}
