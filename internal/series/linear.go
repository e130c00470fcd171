package series

import (
	"context"
	"errors"
	"math"
	"math/bits"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/mixden/mixden/internal/kernel"
	"github.com/mixden/mixden/internal/store"
	"github.com/mixden/mixden/internal/team"
)

// Blocks is the number of stretches of time into which the training origins are cut.
const Blocks = 8

// A Path is a linear correction to the filter's guess, and the size of the errors that it leaves.
type Path struct {
	weights []float64 // [lead][target][regressor]
	spreads []float64 // [lead][target][mature, young]

	targets, regressors int
}

// EmptyPath returns a path of the design's shape, for a model file to fill.
func (d *Design) EmptyPath() *Path { return &Path{targets: len(d.Typical), regressors: d.regressors} }

// Tensors lists what the model file holds for a path with so many leads.
func (p *Path) Tensors(horizon int) []store.Slot {
	return []store.Slot{
		{Name: "path.weights", Shape: []int{horizon, p.targets, p.regressors}, Float64: &p.weights},
		{Name: "path.spreads", Shape: []int{horizon, p.targets, 2}, Float64: &p.spreads}}
}

// Check says what is wrong with a path that was read from a file.
func (p *Path) Check() error {
	if slices.ContainsFunc(p.spreads, func(x float64) bool { return !(x > 0 && x < 1e100) }) ||
		slices.ContainsFunc(p.weights, func(x float64) bool { return !(math.Abs(x) < 1e100) }) {
		return errors.New("its linear path isn't finite")
	}
	return nil
}

func (p *Path) row(lead, target int) []float64 {
	return p.weights[((lead-1)*p.targets+target)*p.regressors:][:p.regressors]
}

func (p *Path) spread(lead, target int) []float64 {
	return p.spreads[((lead-1)*p.targets+target)*2:][:2]
}

func (p *Path) predict(regressors []float32, lead, target int, young bool) (correction, spread float64) {
	for i, w := range p.row(lead, target) {
		correction += w * float64(regressors[i])
	}
	if young {
		return correction, p.spread(lead, target)[1]
	}
	return correction, p.spread(lead, target)[0]
}

// An Origin is a step that training forecasts from, no further than the step before End.
type Origin struct {
	*Track
	Step, End int
	Block     int
}

// FitPath fits the linear path. It also returns, for each block, the path that
// the other blocks give: a network that learns from their errors learns honest ones.
func (d *Design) FitPath(ctx context.Context, origins []Origin, threads int) (whole *Path, without []*Path, err error) {
	spreads := make([]float64, d.Horizon*len(d.Typical)*2)
	paths := make([]*Path, Blocks+1)
	for i := range paths {
		paths[i] = d.EmptyPath()
		paths[i].weights, paths[i].spreads = make([]float64, d.Horizon*len(d.Typical)*d.regressors), spreads
	}
	whole = paths[Blocks]
	// The penalty is chosen at the leads 1, 2, 4, …, and serves up to the next of them.
	probes := bits.Len(uint(d.Horizon))
	for target := range d.Typical {
		chosen := make([]float64, probes)
		team.Each(threads, probes, func(_, probe int) {
			if ctx.Err() == nil {
				chosen[probe] = d.sums(origins, 1<<probe, target).choosePenalty(1 << probe)
			}
		})
		team.Each(threads, d.Horizon, func(_, task int) {
			if lead := task + 1; ctx.Err() == nil {
				d.sums(origins, lead, target).fill(paths, lead, target, chosen[bits.Len(uint(lead))-1])
			}
		})
		// Where there were too few errors to measure, they grow as a random walk's do.
		last := 1.0
		for lead := 1; lead <= d.Horizon; lead++ {
			s := whole.spread(lead, target)
			if s[0] == 0 {
				s[0] = last * math.Sqrt(float64(lead)/float64(max(lead-1, 1)))
			}
			last, s[1] = s[0], max(s[0], s[1])
		}
	}
	return whole, paths[:Blocks], ctx.Err()
}

// sums holds ZᵀZ for each block's mature origins, and last for the young ones. A
// row of Z is the regressors, of which the first is 1, and then the guess's error.
type sums struct {
	size, stride int
	blocks       [Blocks + 1][]float64
	total        []float64 // of the mature blocks
	prior        []float64 // the weights that the penalty pulls towards
}

func (d *Design) sums(origins []Origin, lead, target int) *sums {
	const chunk = 64
	n := d.regressors
	s := &sums{size: n, stride: kernel.RoundUp(n+1, kernel.Width)}
	var pending [Blocks + 1][]float64
	flush := func(block int) {
		if z := (kernel.Matrix64{Data: pending[block], Row: s.stride, Col: 1}); len(z.Data) > 0 {
			kernel.MatMulAdd64(kernel.Matrix64{Data: s.blocks[block], Row: s.stride, Col: 1}, z.T(), z, n+1, len(z.Data)/s.stride, s.stride)
			pending[block] = z.Data[:0]
		}
	}
	for block := range s.blocks {
		s.blocks[block], pending[block] = kernel.NewFloats64((n+1)*s.stride), kernel.NewFloats64(chunk * s.stride)[:0]
	}
	rows, row := min(len(origins), max(400_000/d.Horizon, 40*n)), []float32(nil)
	for i := range rows {
		// The golden ratio takes each row from another place in its stretch, so that the sample locks on to no season.
		_, place := math.Modf(float64(i+lead) * math.Phi)
		o := origins[min(int((float64(i)+place)*float64(len(origins))/float64(rows)), len(origins)-1)]
		if o.Step+lead >= o.End || math.IsNaN(o.Values[target][o.Step+lead]) {
			continue
		}
		f, block := &o.filters[target], o.Block
		// A stray says nothing of the usual error, unless a known column may explain it.
		if !f.at(o.Step+lead).seen && o.Known.Width == 0 {
			continue
		}
		if o.Age(o.Step) < d.Mature {
			block = Blocks
		}
		miss := o.Values[target][o.Step+lead] - f.at(o.Step).shift - f.guess(o.Step, lead)
		row = append(d.appendRegressors(row[:0], o.Track, o.Step, lead), bounded(miss/f.scale(f.at(o.Step))))
		z := pending[block][len(pending[block]):][:s.stride]
		for j, x := range row {
			z[j] = float64(x)
		}
		if pending[block] = pending[block][:len(pending[block])+s.stride]; len(pending[block]) == chunk*s.stride {
			flush(block)
		}
	}
	s.total = make([]float64, len(s.blocks[0]))
	for block := range s.blocks {
		if flush(block); block < Blocks {
			floats.Add(s.total, s.blocks[block])
		}
	}
	s.choosePrior(1 + target*len(origins[0].filters[target].appendRegressors(nil, origins[0].Step, 1)))
	return s
}

// choosePrior starts the guess from whichever of the target's levels serves this
// lead best, as exponential smoothing would. They are the regressors from first on.
func (s *sums) choosePrior(first int) {
	s.prior = make([]float64, s.size)
	best, most := 0, 0.0
	for i := first; i <= first+len(levelMemories); i++ {
		if gain := 2*s.total[i*s.stride+s.size] - s.total[i*s.stride+i]; gain > most {
			best, most = i, gain
		}
	}
	if most > 0 {
		s.prior[best] = 1
	}
}

// solve returns the ridge regression on the mature blocks, less one if there is
// such a block. The penalty counts rows in which a regressor had no effect.
func (s *sums) solve(without int, penalty float64) []float64 {
	n, gram := s.size, slices.Clone(s.total)
	if without < Blocks {
		floats.Sub(gram, s.blocks[without])
	}
	a, b := mat.NewSymDense(n, nil), mat.NewVecDense(n, nil)
	for i := range n {
		copy(a.RawSymmetric().Data[i*n:][:n], gram[i*s.stride:])
		pull := penalty * (s.total[i*s.stride+i]/max(s.total[0], 1) + 1e-6)
		a.SetSym(i, i, a.At(i, i)+pull)
		b.SetVec(i, gram[i*s.stride+n]+pull*s.prior[i])
	}
	var factor mat.Cholesky
	weights := mat.NewVecDense(n, nil)
	if factor.Factorize(a) {
		_ = factor.SolveVecTo(weights, b) // a poor condition only warns, and the held-out error judges it
	}
	return weights.RawVector().Data
}

// squaredError returns the sum of the squared errors of some weights on a block.
func (s *sums) squaredError(block int, weights []float64) (sum float64) {
	w := append(slices.Clone(weights), -1)
	for i, x := range w {
		sum += x * floats.Dot(w, s.blocks[block][i*s.stride:][:len(w)])
	}
	return max(sum, 0)
}

// choosePenalty returns the penalty with the least error on held-out blocks.
//
// That error flatters a loose fit, since neighbouring rows share their answers and later
// rows have a block's answers in their past. So it is charged for the weights' freedom too.
func (s *sums) choosePenalty(lead int) (best float64) {
	rows, least := max(s.total[0], 1), math.Inf(1)
	for penalty := 100 * rows; penalty > 0.01; penalty /= 4 {
		var sum float64
		for block := range Blocks {
			sum += s.squaredError(block, s.solve(block, penalty))
		}
		freedom := float64(s.size) * rows / (rows + penalty)
		if sum *= 1 + math.Sqrt(float64(lead))*freedom/rows; sum < least {
			least, best = sum, penalty
		}
	}
	return best
}

// fill sets one lead and target of each path, and their common spreads.
func (s *sums) fill(paths []*Path, lead, target int, penalty float64) {
	var squares, rows [2]float64
	for block, path := range paths {
		weights := s.solve(block, penalty)
		copy(path.row(lead, target), weights)
		squares[block/Blocks] += s.squaredError(block, weights)
		rows[block/Blocks] += s.blocks[block][0]
	}
	for age := range squares {
		if rows[age] >= 3 {
			paths[0].spread(lead, target)[age] = max(math.Sqrt(squares[age]/rows[age]), 1e-4)
		}
	}
}
