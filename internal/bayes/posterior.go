package bayes

import (
	"github.com/mixden/mixden/internal/check"
	"github.com/mixden/mixden/internal/kernel"
	"github.com/mixden/mixden/internal/nn"
	"github.com/mixden/mixden/internal/store"
)

// A Posterior is the Laplace approximation around one network's weights. Its
// fields and its Tensors are stored in the model file.
type Posterior struct {
	Structure string `json:"structure"`
	// CentersOnly is set where the logits and the scales have no parameters, as in a MacKay network.
	CentersOnly bool `json:"centers_only,omitempty"`
	// Groups records the prior. Prediction doesn't need it.
	Groups []Group `json:"groups"`

	stored tensors
}

type shape struct {
	name string
	dims []int
}

// tensors holds what a posterior predicts with, by name.
type tensors map[string]*[]float32

func newTensors(shapes []shape) tensors {
	t := tensors{}
	for _, s := range shapes {
		length := 1
		for _, dim := range s.dims {
			length *= dim
		}
		t[s.name] = new(make([]float32, length))
	}
	return t
}

// get returns a tensor's values, or nil if there is no such tensor.
func (t tensors) get(name string) []float32 {
	if t[name] == nil {
		return nil
	}
	return *t[name]
}

// set fills a tensor, if there is one, with the rows of m.
func (t tensors) set(name string, m kernel.Matrix64, cols int) {
	values := t.get(name)
	for i := range len(values) / cols {
		for j, x := range m.Data[i*m.Row:][:cols] {
			values[i*cols+j] = float32(x)
		}
	}
}

// Tensors checks the settings against the network, and lists what the model file holds.
func (p *Posterior) Tensors(net *nn.Network) ([]store.Slot, error) {
	s, err := check.Choose("posterior", p.Structure, structures)
	if err != nil {
		return nil, err
	}
	if err := checkSize(net, p.Structure, p.CentersOnly); err != nil {
		return nil, err
	}
	if p.stored == nil {
		p.stored = tensors{}
	}
	var slots []store.Slot
	for _, shape := range s.shapes(newLayout(net, p.Structure, p.CentersOnly)) {
		if p.stored[shape.name] == nil {
			p.stored[shape.name] = new([]float32)
		}
		slots = append(slots, store.Slot{Name: shape.name, Shape: shape.dims, Float32: p.stored[shape.name]})
	}
	return slots, nil
}
