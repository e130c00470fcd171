// Package search makes a Plan for an ensemble from the training rows alone, and trains what a Plan says.
//
// A few candidates race over a short distance. The best of them become members,
// three to a fold, and train in ever longer cycles for as long as the held-out
// rows gain. Those rows score each fold's members as one calibrated pool, since
// that is how they will be used. Last, a short cycle on all the rows lets them learn from the held-out ones too.
//
// A member depends only on the plan and its place in it, so members can be trained apart.
package search

import (
	"errors"
	"slices"

	"github.com/mixden/mixden/internal/dataset"
	"github.com/mixden/mixden/internal/predict"
)

// A Plan is all that a search chose.
type Plan struct {
	Members []Place `json:"members"`
	// Keep is the number of Members that the model keeps. The rest only help to calibrate it.
	Keep int `json:"keep"`
	// Cycles holds the steps of each cycle of training.
	Cycles []int `json:"cycles"`
	// Refit says how the members that are kept come to learn from the held-out rows too.
	Refit Refit `json:"refit,omitempty"`
	// Snapshots keeps each member as it was before its refit too. The two differ enough to gain from pooling.
	Snapshots bool `json:"snapshots,omitempty"`
	// Calibrate fits the pool's widening to the held-out rows.
	Calibrate bool `json:"calibrate,omitempty"`
	// Prune drops the components that carry no weight on any row.
	Prune bool `json:"prune,omitempty"`
	// Regression is the share of the pool that goes to the textbook regression. With 1, no network is trained, and the
	// Members only name the folds that score it.
	Regression float64 `json:"regression,omitempty"`
	// Extrapolate has the model follow the regression's trend beyond the range of the inputs.
	Extrapolate bool `json:"extrapolate,omitempty"`
	// Together says that the members are trained by one process, which can then balance their pool on all the rows,
	// and extrapolate for held-out ones.
	Together bool `json:"together,omitempty"`
	// NoRegression and NoRefit say that a search had no time for the regression, or for the networks' refit.
	NoRegression bool `json:"no_regression,omitempty"`
	NoRefit      bool `json:"no_refit,omitempty"`
	// Idle lists the inputs that were screened out.
	Idle []int `json:"idle,omitempty"`
	// Dependence widens the rows that are later than the training rows, or in a new cluster.
	Dependence predict.Dependence `json:"dependence,omitzero"`
	// Ranking has the candidates that raced, the best first.
	Ranking []Score `json:"ranking,omitempty"`
}

// A Place is one member of a Plan.
type Place struct {
	Candidate
	Fold int     `json:"fold"`
	Rank float64 `json:"rank"`
}

// A Score is how one candidate did on held-out rows.
type Score struct {
	Name string  `json:"name"`
	NLL  float64 `json:"nll"`
}

// Check returns an error unless a plan that was read from a file can train so many members on the data.
func (p *Plan) Check(data *dataset.Set, members int) error {
	unfit := func(m Place) bool {
		return m.Fold < 0 || !m.Network.Inputs.Equal(data.Encoder.Layout()) || m.Network.Head.Targets != data.Data.Targets()
	}
	networks := len(p.Cycles) > 0 && p.Keep >= max(members, 1) && p.Keep <= len(p.Members)
	regresses := regressible(data) && p.Extrapolate && !p.NoRegression
	pools := p.Regression == 0 || p.Regression > 0 && p.Regression <= 1 && members == 0 && regresses
	if !pools || !networks && p.Regression < 1 || slices.ContainsFunc(p.Members, unfit) {
		return errors.New("the plan's members don't fit the data")
	}
	return p.Dependence.Check(&data.Schema)
}

func sum(steps []int) (total int) {
	for _, n := range steps {
		total += n
	}
	return total
}
