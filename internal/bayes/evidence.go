package bayes

import (
	"cmp"
	"math"
	"slices"
)

// Evidence reports what the evidence chose for a MacKay network. Precisions of
// weights refer to standardised columns; everything else is in the targets' units.
type Evidence struct {
	// Alpha is the prior precision of the weights: with several groups, the one
	// value that the same re-estimation gives them all together.
	Alpha float64 `json:"alpha"`
	// Beta and NoiseSD are those of the first target.
	Beta    float64 `json:"beta"`
	NoiseSD float64 `json:"noise_sd"`
	// Gamma is the number of weights that the data determine, out of Weights.
	Gamma       float64 `json:"gamma"`
	Weights     int     `json:"weights"`
	LogEvidence float64 `json:"log_evidence"`
	// Settled is false if the iterations ran out first.
	Settled bool `json:"settled"`

	Groups  []Group `json:"groups"`
	Targets []Noise `json:"targets"`
	// Relevance has an entry for each input column under ARD, the most relevant first.
	Relevance []Relevance `json:"relevance,omitempty"`
	// Sizes lists the networks tried, if the evidence chose among several.
	Sizes []Size      `json:"sizes,omitempty"`
	Path  []Iteration `json:"path"`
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
	Target  string  `json:"target"`
	Beta    float64 `json:"beta"`
	NoiseSD float64 `json:"noise_sd"`
	Gamma   float64 `json:"gamma"`
}

// Relevance is the prior standard deviation of the weights that leave an input
// column, as a share of the largest.
type Relevance struct {
	Column    string  `json:"column"`
	Relevance float64 `json:"relevance"`
}

// A Size is one network that the evidence weighed.
type Size struct {
	Hidden      []int   `json:"hidden"`
	Activation  string  `json:"activation"`
	Gamma       float64 `json:"gamma"`
	LogEvidence float64 `json:"log_evidence"`
	// Symmetry is the logarithm of the number of copies of the mode. Sizes are
	// compared by its sum with LogEvidence, which is that of one copy.
	Symmetry float64 `json:"symmetry"`
}

func (s Size) total() float64 { return s.LogEvidence + s.Symmetry }

// An Iteration is the state after one round of training and re-estimation.
type Iteration struct {
	Alpha       float64 `json:"alpha"`
	Beta        float64 `json:"beta"`
	Gamma       float64 `json:"gamma"`
	LogEvidence float64 `json:"log_evidence"`
}

func (m *mackay) evidence() *Evidence {
	last := m.last()
	e := &Evidence{Alpha: last.Alpha, Beta: last.Beta, NoiseSD: 1 / math.Sqrt(last.Beta), Gamma: last.Gamma, Weights: m.size,
		LogEvidence: last.LogEvidence, Settled: m.settled, Groups: m.prior.groups, Path: m.path}
	for t, target := range m.Targets {
		e.Targets = append(e.Targets, Noise{target.Name, m.inUnits(t), 1 / math.Sqrt(m.inUnits(t)), m.gamma[t]})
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
