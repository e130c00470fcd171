package nn

import (
	"errors"
	"math"

	"github.com/mixden/mixden/internal/kernel"
)

// A Monotone is a number or a flag with which the whole distribution moves one way, by construction.
//
// The layers never see it. They predict, from the other inputs, how much each target's centres rise between each
// pair of neighbouring knots. A softplus keeps each rise positive, and all the components move together, so the mean
// and every quantile do. Outside the knots nothing moves.
type Monotone struct {
	// Input is its place among the numbers and the flags.
	Input int `json:"input"`
	// Knots are encoded values, in the order in which the target rises.
	Knots []float64 `json:"knots"`
}

// mostKnots is far above what training picks.
const mostKnots = 1000

func (s *Spec) validateMonotone() error {
	for _, m := range s.Monotone {
		if m.Input < 0 || m.Input >= s.Inputs.Numbers+s.Inputs.Flags || len(m.Knots) < 2 || len(m.Knots) > mostKnots {
			return errors.New("a monotone input must be a number, with at least two knots")
		}
		for j, knot := range m.Knots[1:] {
			if math.Abs(knot-m.Knots[j]) < 1e-20 {
				return errors.New("a monotone input's knots must differ")
			}
		}
	}
	if len(s.Monotone) > 0 && len(s.Head.Masses) > 0 {
		return errors.New("a point mass with its own weight wouldn't move with a monotone input")
	}
	return nil
}

// rises returns the number of outputs that follow the head's: [target][input][stretch between knots].
func (s *Spec) rises() (n int) {
	for _, m := range s.Monotone {
		n += s.Head.Targets * (len(m.Knots) - 1)
	}
	return n
}

// riseGain scales an output before its softplus, so that a rise can grow to a step within a short training.
const riseGain = 4

// initRises starts each input on a gentle slope.
func (n *Network) initRises(w []float32) {
	last := n.Dense[len(n.Hidden)]
	bias := last.Row(w, last.Rows-1)[n.Head.Outputs():]
	for range n.Head.Targets {
		for _, m := range n.Monotone {
			stretches := len(m.Knots) - 1
			for j := range stretches {
				bias[j] = float32(math.Log(0.5/float64(stretches)) / riseGain)
			}
			bias = bias[stretches:]
		}
	}
}

// ramps holds the buffers for the monotone inputs.
type ramps struct {
	out, delta  []kernel.Vec // the last layer's, after the head's
	rise, slope []kernel.Vec // like out; the slope is ∂ ln rise / ∂ output
	// passed is, for each stretch, the share of it that a row has passed, less the share of the rows that have.
	passed []kernel.Vec
	total  []kernel.Vec // one Vec
}

func newRamps(n *Network, out, delta []kernel.Vec) ramps {
	if len(out) == 0 {
		return ramps{}
	}
	return ramps{
		out:    out,
		delta:  delta,
		rise:   kernel.NewVecs(len(out)),
		slope:  kernel.NewVecs(len(out)),
		passed: kernel.NewVecs(len(out) / n.Head.Targets),
		total:  kernel.NewVecs(1),
	}
}

// addRamps moves the head's centres by the monotone inputs.
func (p *Pass) addRamps() {
	r := &p.ramps
	if len(r.out) == 0 {
		return
	}
	passed := r.passed
	for _, m := range p.net.Monotone {
		stretches := len(m.Knots) - 1
		for j := range stretches {
			length := m.Knots[j+1] - m.Knots[j]
			share := passed[j : j+1]
			kernel.Scale(share, p.tile.inputs[m.Input:], float32(1/length), float32(-m.Knots[j]/length))
			kernel.Clamp(share, share, 0, 1)
			kernel.Scale(share, share, 1, (float32(j)+0.5)/float32(stretches)-1)
		}
		passed = passed[stretches:]
	}
	kernel.Scale(r.rise, r.out, riseGain, 0)
	kernel.SoftplusScale(r.rise, r.slope, r.rise, 0)
	for t := range p.net.Head.Targets {
		clear(r.total)
		kernel.RowDot(r.passed, r.rise[t*len(r.passed):], &r.total[0])
		centers := p.head.out.center.at(t)
		for k := range centers {
			kernel.Add(centers[k:k+1], centers[k:k+1], r.total)
		}
	}
}

// rampsBackward takes the gradient by the centres back to the outputs for the rises.
func (p *Pass) rampsBackward() {
	r := &p.ramps
	if len(r.out) == 0 {
		return
	}
	for t := range p.net.Head.Targets {
		clear(r.total)
		kernel.RowSum(p.head.delta.center.at(t), &r.total[0])
		kernel.RowMul(r.delta[t*len(r.passed):][:len(r.passed)], &r.total[0], r.passed)
	}
	kernel.Mul(r.delta, r.delta, r.rise)
	kernel.Mul(r.delta, r.delta, r.slope)
	kernel.Scale(r.delta, r.delta, riseGain, 0)
}
