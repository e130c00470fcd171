package bayes

import (
	"cmp"
	"math"
	"slices"
)

// Evidence reports what the evidence chose for a MacKay network. Precisions of
// weights refer to standardised columns; everything else is in the targets' units.
type Evidence struct {
	Prior string
	// Alpha is the prior precision of the weights: with several groups, the one
	// value that the same re-estimation gives them all together.
	Alpha float64
	// Beta and NoiseSD are those of the first target. A class has none.
	Beta    float64
	NoiseSD float64
	// Gamma is the number of weights that the data determine, out of Weights.
	Gamma       float64
	Weights     int
	LogEvidence float64
	// Settled is false if the iterations ran out first.
	Settled bool

	Groups  []Group
	Targets []Noise
	// Relevance has an entry for each input column under ARD, the most relevant first.
	Relevance []Relevance
	// Sizes lists the networks tried, if the evidence chose among several.
	Sizes []Size
	Path  []Iteration
}

// A Group is a set of weights that share a prior precision.
type Group struct {
	Name    string  `json:"name"`
	Weights int     `json:"weights"`
	Alpha   float64 `json:"alpha"`
	Gamma   float64 `json:"gamma"`
}

// Noise describes one target's noise.
type Noise struct {
	Target  string
	Beta    float64
	NoiseSD float64
	Gamma   float64
}

// Relevance is the prior standard deviation of the weights that leave an input
// column, as a share of the largest.
type Relevance struct {
	Column    string
	Relevance float64
}

// A Size is one network that the evidence weighed.
type Size struct {
	Hidden      []int
	Activation  string
	Prior       string
	Gamma       float64
	LogEvidence float64
	// Symmetry is the logarithm of the number of copies of the mode, and LogEvidence is that of one copy.
	Symmetry float64
	// Price is what LogEvidence gains by chance from an α for each input.
	Price float64
}

func (s Size) total() float64 { return s.LogEvidence + s.Symmetry - s.Price }

// An Iteration is the state after one round of training and re-estimation.
type Iteration struct {
	Alpha       float64
	Beta        float64
	Gamma       float64
	LogEvidence float64
}

func (m *mackay) evidence() *Evidence {
	last := m.last()
	e := &Evidence{
		Prior:       m.Prior,
		Alpha:       last.Alpha,
		Beta:        last.Beta,
		Gamma:       last.Gamma,
		Weights:     m.size,
		LogEvidence: last.LogEvidence,
		Settled:     m.settled,
		Groups:      m.prior.groups,
		Targets:     m.likelihood.noise(m.Targets, m.gamma),
		Path:        m.path,
	}
	if e.Targets != nil {
		e.NoiseSD = e.Targets[0].NoiseSD
	}
	if m.Prior == ARD {
		e.Relevance = relevance(m.Columns, m.prior.groups)
	}
	return e
}

// relevance ranks the columns, whose groups come first.
func relevance(columns []string, groups []Group) (ranked []Relevance) {
	least := math.Inf(1)
	for i := range columns {
		least = min(least, groups[i].Alpha)
	}
	for i, column := range columns {
		ranked = append(ranked, Relevance{column, math.Sqrt(least / groups[i].Alpha)})
	}
	slices.SortStableFunc(ranked, func(a, b Relevance) int { return cmp.Compare(b.Relevance, a.Relevance) })
	return ranked
}
