// Package predict takes raw rows to their distributions: it encodes them, pools
// the members' mixtures, and widens those where a row is far from the training rows.
package predict

import (
	"errors"
	"slices"

	"github.com/mixden/mixden/internal/ensemble"
	"github.com/mixden/mixden/internal/novelty"
	"github.com/mixden/mixden/internal/schema"
	"github.com/mixden/mixden/internal/store"
)

// A Model is all that a prediction depends on. It is stored in the model file.
type Model struct {
	schema.Schema
	Ensemble ensemble.Ensemble `json:"ensemble"`
	Baseline ensemble.Ensemble `json:"baseline"`

	Novelty    *novelty.Index `json:"novelty,omitempty"`
	Drifts     []Drift        `json:"drifts,omitempty"`
	Dependence Dependence     `json:"dependence,omitzero"`
	// Widen says that the spread grows with novelty.
	Widen bool `json:"widen,omitempty"`
}

// Tensors lists what the model file holds beside the description.
func (m *Model) Tensors() ([]store.Slot, error) {
	members, membersErr := m.Ensemble.Tensors("member.")
	baseline, baselineErr := m.Baseline.Tensors("baseline.")
	prototypes, noveltyErr := m.noveltyTensors()
	return slices.Concat(members, baseline, prototypes), errors.Join(membersErr, baselineErr, noveltyErr)
}

func (m *Model) noveltyTensors() ([]store.Slot, error) {
	if m.Novelty == nil {
		return nil, nil
	}
	return m.Novelty.Tensors(m.Encoder.Layout().Numbers)
}

// Load checks a model that was decoded from a file's description, and gives it its tensors.
func (m *Model) Load(file *store.File) error {
	if err := m.Ensemble.Load(file, "member."); err != nil {
		return err
	}
	if err := m.Baseline.Load(file, "baseline."); err != nil {
		return err
	}
	if err := m.check(); err != nil {
		return store.Damaged(err)
	}
	prototypes, err := m.noveltyTensors()
	if err != nil {
		return store.Damaged(err)
	}
	return file.Fill(prototypes)
}

// check makes sure that the parts of a decoded description fit together.
func (m *Model) check() error {
	if err := m.Prepare(); err != nil {
		return err
	}
	targets := len(m.Transforms)
	if !m.Encoder.Layout().Equal(m.Ensemble.Inputs()) || m.Baseline.Inputs().Width() != 0 ||
		m.Ensemble.Targets() != targets || m.Baseline.Targets() != targets {
		return errors.New("its networks don't fit its columns")
	}
	for _, d := range m.Drifts {
		if d.Input < 0 || d.Input >= len(m.Encoder.Inputs) {
			return errors.New("a drift belongs to no input")
		}
	}
	return m.Dependence.Check(&m.Schema)
}
