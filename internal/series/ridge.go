package series

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/mixden/mixden/internal/kernel"
)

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
		z := kernel.Matrix64{Data: pending[block], Row: s.stride, Col: 1}
		gram := kernel.Matrix64{Data: s.blocks[block], Row: s.stride, Col: 1}
		if len(z.Data) > 0 {
			kernel.MatMulAdd64(gram, z.T(), z, n+1, len(z.Data)/s.stride, s.stride)
			pending[block] = z.Data[:0]
		}
	}
	for block := range s.blocks {
		s.blocks[block] = kernel.NewFloats64((n + 1) * s.stride)
		pending[block] = kernel.NewFloats64(chunk * s.stride)[:0]
	}
	rows := min(len(origins), max(400_000/d.Horizon, 40*n))
	var row []float32
	for i := range rows {
		// The golden ratio takes each row from another place in its stretch, so that the sample locks on to no season.
		_, place := math.Modf(float64(i+lead) * math.Phi)
		o := origins[min(int((float64(i)+place)*float64(len(origins))/float64(rows)), len(origins)-1)]
		if o.Step+lead >= o.End || math.IsNaN(o.Values[target][o.Step+lead]) {
			continue
		}
		f := &o.filters[target]
		block := o.Block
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
		pending[block] = pending[block][:len(pending[block])+s.stride]
		if len(pending[block]) == chunk*s.stride {
			flush(block)
		}
	}
	s.total = make([]float64, len(s.blocks[0]))
	for block := range s.blocks {
		flush(block)
		if block < Blocks {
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
	var best int
	var most float64
	for i := first; i <= first+len(levelMemories); i++ {
		if gain := 2*s.total[i*s.stride+s.size] - s.total[i*s.stride+i]; gain > most {
			best = i
			most = gain
		}
	}
	if most > 0 {
		s.prior[best] = 1
	}
}

// solve returns the ridge regression on the mature blocks, less one if there is
// such a block. The penalty counts rows in which a regressor had no effect.
func (s *sums) solve(without int, penalty float64) []float64 {
	n := s.size
	gram := slices.Clone(s.total)
	// A regressor that was near 0 in training needn't stay there, so it is penalised as one of the errors' size.
	least := s.total[n*s.stride+n] / 4
	if without < Blocks {
		floats.Sub(gram, s.blocks[without])
	}
	a := mat.NewSymDense(n, nil)
	b := mat.NewVecDense(n, nil)
	for i := range n {
		copy(a.RawSymmetric().Data[i*n:][:n], gram[i*s.stride:])
		pull := penalty * (max(s.total[i*s.stride+i], least)/max(s.total[0], 1) + 1e-6)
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
	rows := max(s.total[0], 1)
	least := math.Inf(1)
	for penalty := 100 * rows; penalty > 0.01; penalty /= 4 {
		var sum float64
		for block := range Blocks {
			sum += s.squaredError(block, s.solve(block, penalty))
		}
		freedom := float64(s.size) * rows / (rows + penalty)
		sum *= 1 + math.Sqrt(float64(lead))*freedom/rows
		if sum < least {
			least = sum
			best = penalty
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
