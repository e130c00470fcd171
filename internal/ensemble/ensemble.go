// Package ensemble pools trained networks into one mixture for each row.
// Every kind of model predicts through it.
package ensemble

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/bayes"
	"github.com/mixden/mixden/internal/check"
	"github.com/mixden/mixden/internal/kernel"
	"github.com/mixden/mixden/internal/nn"
	"github.com/mixden/mixden/internal/store"
	"github.com/mixden/mixden/internal/train"
)

// MaxMembers is the size of the largest ensemble.
const MaxMembers = 1000

// A Member is one trained network.
type Member struct {
	// Name says which candidate it is.
	Name string `json:"name"`
	// Share is its weight in the pool. Shares need not sum to 1.
	Share float64 `json:"share"`
	// Rank, from -1 to 1, says how much a Calibration widens it.
	Rank    float64 `json:"rank,omitempty"`
	Network nn.Spec `json:"network"`
	// Pruned lists the components that predictions leave out.
	Pruned    []int            `json:"pruned,omitempty"`
	Posterior *bayes.Posterior `json:"posterior,omitempty"`

	Training  *train.Options `json:"training,omitempty"`
	History   []train.Point  `json:"history,omitempty"`
	BestPoint int            `json:"best_point,omitempty"` // in History: where the weights come from

	net     *nn.Network
	weights []float32
	// record, if set, holds the outputs for the only rows that it answers for, which count up from firstRecorded.
	record        []float32
	firstRecorded int
}

// NewMember returns a member with a share of 1. It keeps weights, which come from net.NewVector.
func NewMember(name string, net *nn.Network, weights []float32) *Member {
	return &Member{Name: name, Share: 1, Network: net.Spec, net: net, weights: weights}
}

// Trained returns a member with a trainer's best weights and its history.
func Trained(name string, t *train.Trainer) *Member {
	m := NewMember(name, t.Net, t.Best)
	m.Training, m.History, m.BestPoint = new(t.Options), t.History, t.BestPoint
	return m
}

// Net returns the member's network and its weights, which the caller must not change.
func (m *Member) Net() (*nn.Network, []float32) { return m.net, m.weights }

// An Ensemble is a pool of members with the same inputs, targets and kernel.
type Ensemble struct {
	Members []*Member `json:"members"`
	// Calibration is nil if the members' mixtures are pooled as they are.
	Calibration *Calibration `json:"calibration,omitempty"`
}

// TotalShare returns the sum of the members' shares.
func (e *Ensemble) TotalShare() (total float64) {
	for _, m := range e.Members {
		total += m.Share
	}
	return total
}

// Inputs returns the layout of the rows that the members read.
func (e *Ensemble) Inputs() nn.Inputs { return e.Members[0].Network.Inputs }

// Targets returns the number of targets.
func (e *Ensemble) Targets() int { return e.Members[0].Network.Head.Targets }

// Kernel returns the shape of the components.
func (e *Ensemble) Kernel() (k dist.Kernel) {
	_ = k.UnmarshalText([]byte(e.Members[0].Network.Head.Kernel)) // nn accepts no other names
	return k
}

// Tensors lists what the model file holds for the ensemble, under names that start with prefix.
func (e *Ensemble) Tensors(prefix string) ([]store.Slot, error) {
	var all []store.Slot
	for i, m := range e.Members {
		slots, err := m.tensors(fmt.Sprint(prefix, i, "."))
		if err != nil {
			return nil, err
		}
		for j, block := range m.net.Blocks {
			*slots[j].Float32 = block.Of(m.weights)
		}
		all = append(all, slots...)
	}
	return all, nil
}

// tensors returns an empty slot for each block of weights, and then the posterior's slots.
func (m *Member) tensors(prefix string) ([]store.Slot, error) {
	var slots []store.Slot
	for _, block := range m.net.Blocks {
		slots = append(slots, store.Slot{Name: prefix + block.Name, Shape: []int{block.Rows, block.Cols}, Float32: new([]float32)})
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

// Load checks an ensemble that was decoded from a file's description, and gives it its weights.
func (e *Ensemble) Load(file *store.File, prefix string) error {
	if len(e.Members) == 0 || len(e.Members) > MaxMembers || slices.Contains(e.Members, nil) {
		return store.Damaged(errors.New("its list of members is wrong"))
	}
	for i, m := range e.Members {
		err := m.check(&e.Members[0].Network)
		if err == nil && e.Calibration != nil {
			err = e.Calibration.check(e.Targets())
		}
		var slots []store.Slot
		if err == nil {
			slots, err = m.tensors(fmt.Sprint(prefix, i, "."))
		}
		if err != nil {
			return store.Damaged(fmt.Errorf("member %d: %w", i, err))
		}
		if err := file.Fill(slots); err != nil {
			return err
		}
		m.weights = m.net.NewVector()
		for j, block := range m.net.Blocks {
			copy(block.Of(m.weights), *slots[j].Float32)
		}
	}
	return nil
}

func (m *Member) check(first *nn.Spec) (err error) {
	if m.net, err = nn.New(m.Network); err != nil {
		return err
	}
	head := m.Network.Head
	if !m.Network.Inputs.Equal(first.Inputs) || head.Targets != first.Head.Targets || head.Kernel != first.Head.Kernel {
		return errors.New("its inputs, targets or kernel differ from the first member's")
	}
	return cmp.Or(
		check.Within("its share", m.Share, 1e-9, 1e9),
		check.Within("its rank", m.Rank, -1, 1),
		check.Within("the number of pruned components", len(m.Pruned), 0, head.Components-1),
		check.Within("its best point", m.BestPoint, 0, max(len(m.History)-1, 0)))
}

// Pruning returns the member without the components that carry next to no weight on any of the given rows.
func (m *Member) Pruning(data *nn.Data, rows []int32) *Member {
	const negligible = 1e-5
	pass, heaviest := m.net.NewPass(), make([]float32, m.net.Head.Components)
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

// Record returns the network's outputs for some rows: [row][output].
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

// Recalling returns a member like m that answers from a Record, whose rows it numbers from first.
func (m *Member) Recalling(record []float32, first int) *Member {
	return &Member{Share: m.Share, Rank: m.Rank, Network: m.Network, net: m.net, record: record, firstRecorded: first}
}
