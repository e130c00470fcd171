package search

import (
	"cmp"
	"context"
	"reflect"
	"slices"

	"github.com/mixden/mixden/internal/ensemble"
	"github.com/mixden/mixden/internal/team"
)

// firstRacer numbers the runs of the race apart from the members.
const firstRacer = ensemble.MaxMembers

// race trains each candidate briefly on the same folds of the rows in memory, and returns them, the best first.
func (t *Trainer) race(ctx context.Context, r recipe, candidates []Candidate) ([]stage, error) {
	sample := t.Data.InMemory()
	entrants := t.distinct(candidates, r.raceSteps, sample.Fold(0).Size())
	var places []Place
	for _, c := range entrants {
		c.Training.KeepLast = !t.Overrides.FixesLength()
		for fold := range r.raceFolds {
			places = append(places, Place{Candidate: c, Fold: fold})
		}
	}
	runs := start(sample, places, firstRacer)
	if len(entrants) == 1 {
		return []stage{{runs: runs}}, nil
	}
	runs, err := t.cycle(ctx, runs, r.raceSteps, 0.15)
	t.keep(runs)
	if err != nil {
		return nil, err
	}
	t.prepare(stage{runs: runs})
	ranked := make([]stage, len(entrants))
	team.Each(t.Checkpointer.Threads, len(ranked), func(_, i int) {
		ranked[i] = t.score(runs[i*r.raceFolds:][:r.raceFolds], 0)
	})
	slices.SortStableFunc(ranked, func(a, b stage) int { return cmp.Compare(a.loss, b.loss) })
	t.best = ranked[0]
	return ranked, nil
}

// distinct drops the candidates that the user's settings, or a lack of numeric inputs, rule out or make the same.
func (t *Trainer) distinct(candidates []Candidate, steps, rows int) []Candidate {
	var kept, seen []Candidate
	for _, c := range candidates {
		settled := t.settle(c, steps, rows)
		settled.Name = ""
		n := &settled.Network
		if n.Inputs.Numbers == 0 {
			n.Waves = 0
			n.Frequency = 0
		}
		needsLayers := n.BatchNorm || n.Dropout != nil || n.Waves > 0 || n.Activation != c.Network.Activation
		if len(n.Hidden) == 0 && needsLayers {
			continue
		}
		if !slices.ContainsFunc(seen, func(other Candidate) bool { return reflect.DeepEqual(settled, other) }) {
			kept = append(kept, c)
			seen = append(seen, settled)
		}
	}
	return kept
}

// ranking returns the scores of a race, or nil if one candidate had it to itself.
func ranking(ranked []stage) (scores []Score) {
	if len(ranked) == 1 {
		return nil
	}
	for _, s := range ranked {
		scores = append(scores, Score{s.runs[0].Name, s.loss})
	}
	return scores
}

// folds returns the number of folds that the members train on.
func (t *Trainer) folds(r recipe) int {
	if t.Data.OnDisk() {
		return 1 // so much data leaves the members little to differ about
	}
	return r.folds
}

// lineUp gives the places to the race's winner. The second and the third each take
// a third of them if they came close: members that differ in kind pool better.
func (t *Trainer) lineUp(ranked []stage, r recipe, goal Goal) []Place {
	const margin = 0.05
	// If the linear model scores within two nats of the best network, only linear models are used.
	held := min(r.raceFolds, t.Data.InMemory().FoldCount()) * len(t.Data.Fold(0).Held)
	linear := slices.IndexFunc(ranked, func(s stage) bool { return len(s.runs[0].Network.Hidden) == 0 })
	if linear >= 0 && ranked[linear].loss <= ranked[0].loss+2/float64(held) {
		ranked = ranked[linear : linear+1]
	}
	places := make([]Place, cmp.Or(goal.Members, replicas*t.folds(r)))
	for i := range places {
		replica := i % replicas
		places[i] = Place{ranked[0].runs[0].Candidate, i / replicas, []float64{0, 1, -1}[replica]}
		if replica < len(ranked) && ranked[replica].loss < ranked[0].loss+margin/float64(max(replica, 1)) {
			places[i].Candidate = ranked[replica].runs[0].Candidate
		}
	}
	return places
}
