package forecast

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/classical"
	"github.com/mixden/mixden/internal/pool"
	"github.com/mixden/mixden/internal/team"
)

// MaxPathValues bounds the number of paths times their steps and targets. Each value takes 8 bytes.
const MaxPathValues = 5_000_000

// fewestPaths are drawn however few are wanted, since each step ranks them against each other.
const fewestPaths = 256

// Paths draws n paths of the series with the given index. One seed gives the same paths, and with one seed and one n
// the k-th paths of all the series belong together: add them up for a total.
//
// A path replays the shocks of past dates, and every series and target replays the same dates. That ties the steps, the
// targets and the series together as the data's are. At each step the results are then replaced, rank for rank, by the
// quantiles of that step's forecast, so the paths agree with it.
func (f *Forecast) Paths(ctx context.Context, index, n int, seed uint64) (*Paths, error) {
	if f.model.saved.isFormat1() {
		return f.paths(ctx, index, n, seed, f.walk)
	}
	return f.paths(ctx, index, n, seed, f.replay)
}

// A sampler fills the paths of the series with the given index.
type sampler func(ctx context.Context, p *Paths, index int, seed uint64) error

func (f *Forecast) paths(ctx context.Context, index, n int, seed uint64, fill sampler) (*Paths, error) {
	if err := cmp.Or(f.checkSeries(index), f.checkPaths(n)); err != nil {
		return nil, err
	}
	scopes := f.predictions[index].scopes
	p := &Paths{values: make([]float64, max(n, fewestPaths)*len(scopes)*f.Horizon()), horizon: f.Horizon()}
	for _, s := range scopes {
		p.rules = append(p.rules, dist.Transform{Spread: 1, Step: s.Step, Origin: s.Origin, Min: s.Min, Max: s.Max})
	}
	if err := fill(ctx, p, index, seed); err != nil {
		return nil, err
	}
	p.values = p.values[:n*len(scopes)*f.Horizon()]
	return p, nil
}

// replay fills a series' paths from the shocks of past dates.
func (f *Forecast) replay(ctx context.Context, p *Paths, index int, seed uint64) error {
	h := f.histories[index]
	past := f.model.saved.adjust(h, f.predictions[index].scopes, f.Horizon())
	for target, s := range past.series {
		r := replay{Shocks: f.model.saved.pool(target).Shocks(s), dates: f.dates}
		r.lag = int(math.Round(f.dates.end - h.end()))
		r.shared = rand.New(rand.NewPCG(seed, 0))
		r.own = rand.New(rand.NewPCG(seed, uint64(1+index*len(past.series)+target)))
		r.drawErrors(p, target, s)
		if err := f.match(ctx, p, index, target, r.own.Uint64()); err != nil {
			return err
		}
		if s.Rising {
			p.keepRising(target)
		}
	}
	return nil
}

func (f *Forecast) checkSeries(index int) error {
	if index < 0 || index >= len(f.histories) {
		return fmt.Errorf("there is no series %d among the forecast's %d", index, len(f.histories))
	}
	return nil
}

func (f *Forecast) checkPaths(n int) error {
	if most := max(MaxPathValues/f.Horizon()/len(f.model.Targets()), fewestPaths); n < 1 || n > most {
		return fmt.Errorf("the number of paths is %d; it must be between 1 and %d", n, most)
	}
	return nil
}

// A dateRange is the latest steps of a panel, whose shocks its paths replay.
type dateRange struct {
	end   float64 // the position after the last
	steps int
}

// newDateRange returns the steps that the middling series has, up to as many as a series' shocks cover.
func newDateRange(histories []*history) dateRange {
	const most = 399
	d := dateRange{end: math.Inf(-1)}
	lengths := make([]int, len(histories))
	for i, h := range histories {
		d.end = max(d.end, h.end())
		lengths[i] = h.len()
	}
	slices.Sort(lengths)
	d.steps = min(max(lengths[len(lengths)/2]-1, 1), most)
	return d
}

// A replay draws one target's shocks.
type replay struct {
	classical.Shocks
	dates dateRange
	lag   int // the steps from the series' end to the panel's
	// shared draws the dates, in the same way for every series. own draws the rest.
	shared, own *rand.Rand
}

// drawErrors fills a target's paths with errors, of which only the ranks at each step matter.
func (r *replay) drawErrors(p *Paths, target int, s *pool.Series) {
	// Runs of dates keep whatever memory the shocks still have. A short past is blurred, so that paths don't repeat.
	runLength := 1 + r.dates.steps/100
	blur := 2 / float64(r.dates.steps+2)
	for path := range p.Len() {
		shocks := p.Path(path, target)
		back := 0
		for step := range shocks {
			if back == 0 || r.shared.IntN(runLength) == 0 {
				back = 1 + r.shared.IntN(r.dates.steps)
			}
			shocks[step] = math.Sqrt(1-blur)*r.shock(back) + math.Sqrt(blur)*r.own.NormFloat64()
			back--
		}
		r.Propagate(shocks)
		// If the latest strays may be a new level, a path that takes it keeps to it.
		u := r.shared.Float64()
		if rivals := s.Findings.Rivals; rivals != nil && !rivals[0].Exact && u < rivals[0].Weight {
			floats.AddConst(math.Copysign(1e9, rivals[0].Value), shocks)
		}
	}
}

// shock returns the series' shock so many steps before the panel's end, or a new one if it had none then.
func (r *replay) shock(back int) float64 {
	if i := len(r.Past) + r.lag - back; i >= 0 && i < len(r.Past) && !math.IsNaN(r.Past[i]) {
		return r.Past[i]
	}
	return r.own.NormFloat64()
}

// match replaces a target's errors at each step by values of its forecast.
func (f *Forecast) match(ctx context.Context, p *Paths, index, target int, seed uint64) error {
	workers := team.NewPool(func() *matcher { return newMatcher(p.Len()) })
	return workers.Each(ctx, f.model.threads, p.horizon, func(m *matcher, step int) {
		for path := range m.draws {
			m.draws[path] = p.Path(path, target)[step]
		}
		m.match(m.draws, f.Joint(index*p.horizon+step).Marginal(target), rand.New(rand.NewPCG(seed, uint64(step))))
		for path, y := range m.draws {
			p.Path(path, target)[step] = y
		}
	})
}

// A matcher holds the buffers for matching n draws to a distribution.
type matcher struct {
	draws, levels, quantiles []float64
	order                    []int
}

func newMatcher(n int) *matcher {
	return &matcher{make([]float64, n), make([]float64, n), make([]float64, n), make([]int, n)}
}

// match replaces n draws by values of a distribution in the same order, one from each n-th of it.
func (m *matcher) match(draws []float64, to dist.Mixture, rng *rand.Rand) {
	for rank := range m.levels {
		m.levels[rank] = min(max((float64(rank)+rng.Float64())/float64(len(draws)), 1e-12), 1-1e-12)
	}
	floats.Argsort(draws, m.order)
	for rank, y := range to.Quantiles(m.quantiles, m.levels) {
		draws[m.order[rank]] = y
	}
}

// keepRising sorts each path of a running total, since matching may have put two steps out of order.
func (p *Paths) keepRising(target int) {
	for path := range p.Len() {
		slices.Sort(p.Path(path, target))
	}
}
