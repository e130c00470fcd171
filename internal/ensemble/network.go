package ensemble

import (
	"slices"

	"github.com/mixden/mixden/internal/bayes"
	"github.com/mixden/mixden/internal/kernel"
	"github.com/mixden/mixden/internal/nn"
	"github.com/mixden/mixden/internal/store"
	"github.com/mixden/mixden/internal/train"
)

// NewMember returns a network as a member with a share of 1. It keeps weights, which come from net.NewVector.
func NewMember(name string, net *nn.Network, weights []float32) *Member {
	return &Member{Name: name, Share: 1, Network: net.Spec, net: net, weights: weights}
}

// Trained returns a member with a trainer's best weights and its history.
func Trained(name string, t *train.Trainer) *Member {
	m := NewMember(name, t.Net, t.Best)
	m.Training = new(t.Options)
	m.History = t.History
	m.BestPoint = t.BestPoint
	return m
}

// Net returns the member's network and its weights, which the caller must not change. A regression has neither.
func (m *Member) Net() (*nn.Network, []float32) { return m.net, m.weights }

// Pruning returns a network without the components that carry next to no weight on any of the given rows.
func (m *Member) Pruning(data *nn.Data, rows []int32) *Member {
	const negligible = 1e-5
	pass := m.net.NewPass()
	heaviest := make([]float32, m.net.Head.Smooth())
	for tile := range slices.Chunk(rows, kernel.Lanes) {
		pass.Load(data, tile)
		pass.Forward(m.weights, nn.Predicting)
		for k := range heaviest {
			heaviest[k] = max(heaviest[k], slices.Max(pass.Mixture().Weight()[k][:len(tile)]))
		}
	}
	pruned := *m
	for k, weight := range heaviest {
		if weight < negligible {
			pruned.Pruned = append(pruned.Pruned, k)
		}
	}
	return &pruned
}

// A record holds a network's outputs for the only rows that it answers for, which count up from first.
type record struct {
	outputs []float32
	first   int
}

// Record returns a network's outputs for some rows: [row][output].
func (m *Member) Record(data *nn.Data, rows []int32) (outputs []float32) {
	pass := m.net.NewPass()
	for tile := range slices.Chunk(rows, kernel.Lanes) {
		pass.Load(data, tile)
		pass.Forward(m.weights, nn.Predicting)
		for lane := range tile {
			outputs = pass.AppendOutputs(outputs, lane)
		}
	}
	return outputs
}

// Recalling returns a network like m that answers from a Record, whose rows it numbers from first.
func (m *Member) Recalling(outputs []float32, first int) *Member {
	return &Member{Share: m.Share, Rank: m.Rank, Network: m.Network, net: m.net, record: &record{outputs, first}}
}

// network is the model of a member that is a network.
type network struct{ member *Member }

func (n network) inputs() nn.Inputs { return n.member.Network.Inputs }

func (n network) head() nn.Head { return n.member.Network.Head }

func (n network) extrapolates() bool { return false }

func (n network) check() (err error) {
	n.member.net, err = nn.New(n.member.Network)
	return err
}

// tensors returns a slot for each block of weights, which is empty before load, and then the posterior's slots.
func (n network) tensors(prefix string) ([]store.Slot, error) {
	m := n.member
	var slots []store.Slot
	for _, block := range m.net.Blocks {
		var values []float32
		if m.weights != nil {
			values = block.Of(m.weights)
		}
		slots = append(slots, store.Slot{Name: prefix + block.Name, Shape: []int{block.Rows, block.Cols}, Float32: &values})
	}
	if m.Posterior == nil {
		return slots, nil
	}
	posterior, err := m.Posterior.Tensors(m.net)
	for _, slot := range posterior {
		slot.Name = prefix + "posterior." + slot.Name
		slots = append(slots, slot)
	}
	return slots, err
}

func (n network) load(file *store.File, prefix string) error {
	slots, err := n.tensors(prefix)
	if err != nil {
		return store.Damaged(err)
	}
	if err := file.Fill(slots); err != nil {
		return err
	}
	m := n.member
	m.weights = m.net.NewVector()
	for j, block := range m.net.Blocks {
		copy(block.Of(m.weights), *slots[j].Float32)
	}
	return nil
}

func (n network) newPass() pass {
	m := n.member
	p := &networkPass{Pass: m.net.NewPass(), weights: m.weights, record: m.record}
	p.Use(m.rounded)
	if m.Posterior != nil {
		p.posterior = m.Posterior.NewPredictor(m.net, m.weights)
	}
	return p
}

type networkPass struct {
	*nn.Pass
	weights   []float32
	record    *record
	posterior *bayes.Predictor
}

func (p *networkPass) forward(data *nn.Data, rows []int32) (*nn.Mixture, []kernel.Vec) {
	switch {
	case p.record != nil:
		p.Recall(p.record.outputs, p.record.first, rows)
	case len(rows) == 1 && p.posterior == nil:
		p.PredictRow(p.weights, data, rows[0])
	default:
		p.Load(data, rows)
		p.Forward(p.weights, nn.Predicting)
	}
	if p.posterior == nil {
		return p.Mixture(), nil
	}
	return p.Mixture(), p.posterior.Apply(p.Pass)
}

func (p *networkPass) slopes(data *nn.Data, rows []int32) (*kernel.Vec, []kernel.Vec) {
	p.Load(data, rows)
	p.Forward(p.weights, nn.Predicting)
	p.Loss(1)
	return p.RowLosses(), p.BackwardToInputs(p.weights, nil)
}
