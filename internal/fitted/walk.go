package fitted

import (
	"math/rand/v2"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/limits"
	"github.com/mixden/mixden/internal/series"
)

// A Walk is some paths that go on from one series, a step at a time, each given its own past.
type Walk struct {
	predictor *Predictor
	scopes    []limits.Scope
	paths     []series.Question
}

// NewWalk starts n paths at the end of a track.
func (p *Predictor) NewWalk(t *series.Track, scopes []limits.Scope, n int) *Walk {
	w := &Walk{predictor: p, scopes: scopes}
	for range n {
		w.paths = append(w.paths, series.Question{Track: t.Fork(p.horizon), Lead: 1})
	}
	return w
}

// Draw returns each path's next values, [target][path], before any rounding or limit could tie them.
func (w *Walk) Draw(rng *rand.Rand) [][]float64 {
	for i, path := range w.paths {
		w.paths[i].Origin = path.Len() - 1
	}
	draws := make([][]float64, len(w.scopes))
	var j dist.Joint
	var values []float64
	for _, a := range w.predictor.answer(w.paths) {
		w.predictor.member.Unpack(&j, a, w.scopes)
		for target, t := range j.Transforms {
			j.Transforms[target] = withoutRules(t)
		}
		values = j.Rand(values, rng)
		for target, y := range values {
			draws[target] = append(draws[target], y)
		}
	}
	return draws
}

// Add gives a path one more value of a target.
func (w *Walk) Add(path, target int, y float64) {
	w.paths[path].Add(target, smooth(w.predictor.member.Transforms[target], y))
}
