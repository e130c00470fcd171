package portfolio

import "math"

// pairs adds up the products of every two of some numbers, in both orders.
type pairs struct{ sum, products float64 }

func (p *pairs) add(x float64) {
	p.products += 2 * x * p.sum
	p.sum += x
}

// A covariance adds up the covariances between the errors of a model's predictions, over every two rows of a group.
// They have three sources, and each is a sum of products, so no row has to be kept.
type covariance struct {
	// First, a member of the ensemble is the same member for every row.
	members []pairs

	// Second, all members learned from the same rows, so they share errors that their disagreement can't show. These
	// are taken to be a regression's: see design. With a for a row's loading, level adds up the products of the
	// loadings, and similar adds them up times the rows' similarity.
	level    pairs
	similar  float64
	features map[int32]float64 // the sum of a times each feature
	// identical is what similar would be if the rows were all alike, and owned is the sum of a times own similarity.
	identical, owned float64

	// Third, a prediction may have more doubt than a regression's. Inside the training data that doubt is local, and is
	// shared only as far as the rows are alike. Beyond it, all of it is shared.
	local, beyond pairs
}

func newCovariance(members int) covariance {
	return covariance{members: make([]pairs, members), features: map[int32]float64{}}
}

func (c *covariance) add(t *term, p *point) {
	for i, gap := range t.members {
		c.members[i].add(gap)
	}

	// The variance of a regression's prediction is σ²(n + 1 + own)/n, which gives a² = σ²/n.
	a := math.Sqrt(t.variance / (p.rows + 1 + p.own))
	c.similar -= 2 * a * c.level.sum * p.categories
	for _, f := range p.features {
		sum := c.features[f.index]
		c.similar += 2 * a * f.value * sum
		c.features[f.index] = sum + a*f.value
	}
	c.identical += a * (c.owned + p.own*c.level.sum)
	c.owned += a * p.own
	c.level.add(a)

	excess := math.Sqrt(max(t.doubt-a*a*(1+p.own), 0))
	if p.beyond {
		c.beyond.add(excess)
	} else {
		c.local.add(excess)
	}
}

// total returns the sum of the covariances, or 0 if that is negative.
func (c *covariance) total() float64 {
	likeness := 1.0
	if c.identical > 0 {
		likeness = min(max(c.similar/c.identical, 0), 1)
	}
	sum := c.level.products + c.similar + likeness*c.local.products + c.beyond.products
	for _, member := range c.members {
		sum += member.products
	}
	return max(sum, 0)
}
