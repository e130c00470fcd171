package nn

import (
	"github.com/mixden/mixden/internal/kernel"
)

// NewScorer returns a Pass for scoring mixtures that come from elsewhere, such as
// a pool of several networks' components. Load data without inputs, fill in its
// Mixture, and call Rescore.
func NewScorer(head Head) *Pass {
	n := &Network{Spec: Spec{Head: head}}
	n.Dense = []Block{n.add("outputs", 1, head.Outputs())}
	return n.NewPass()
}

// Rescore is Loss for a Mixture that the caller has filled in.
func (p *Pass) Rescore() float64 {
	kernel.Log(p.head.logWeight, p.head.weight)
	return p.Loss(0)
}

// Parameters are the last layer's outputs for the first target, or the gradient by them: a Vec for each component.
type Parameters struct{ Logit, Center, Scale []kernel.Vec }

// Parameters returns the outputs, for the caller to fill in before Mix, and the gradient that Loss leaves.
func (p *Pass) Parameters() (values, gradient Parameters) {
	of := func(o outputs) Parameters { return Parameters{o.logit, o.center.at(0), o.scale.at(0)} }
	return of(p.head.out), of(p.head.delta)
}

// Mix turns Parameters that the caller has filled in into the Mixture.
func (p *Pass) Mix() { p.head.forward() }

// AppendOutputs appends the last layer's outputs for one lane of the last Forward.
func (p *Pass) AppendOutputs(outputs []float32, lane int) []float32 {
	for j := range p.head.out.all {
		outputs = append(outputs, p.head.out.all[j][lane])
	}
	return outputs
}

// Recall is Load and Forward for rows whose outputs are on record, starting with the row numbered first.
func (p *Pass) Recall(outputs []float32, first int, rows []int32) {
	out := p.head.out.all
	for lane := range kernel.Lanes {
		for j, x := range outputs[(int(rows[lane%len(rows)])-first)*len(out):][:len(out)] {
			out[j][lane] = x
		}
	}
	p.head.forward()
}
