package forecast

import (
	"context"
	"math/rand/v2"
)

// isFormat1 reports whether the model was first saved in format 1. Such a one gives the answers that it gave then:
// its guessed limits yield to a steady trend, and its network draws each series' paths apart.
func (s *saved) isFormat1() bool { return s.Pool == nil && !s.Design.Tapered }

// walk fills a series' paths one step at a time, each drawn given its own past and then matched to its forecast.
func (f *Forecast) walk(ctx context.Context, p *Paths, index int, seed uint64) error {
	s := &f.model.saved
	h := f.histories[index]
	rng := rand.New(rand.NewPCG(seed, uint64(index)))
	walk := s.NewPredictor(p.horizon).NewWalk(s.Track(h.columns, h.values), f.predictions[index].scopes, p.Len())
	m := newMatcher(p.Len())
	for step := range p.horizon {
		if err := ctx.Err(); err != nil {
			return err
		}
		forecast := f.Joint(index*p.horizon + step)
		for target, draws := range walk.Draw(rng) {
			m.match(draws, forecast.Marginal(target), rng)
			for path, y := range draws {
				p.Path(path, target)[step] = y
				walk.Add(path, target, y)
			}
		}
	}
	return nil
}
