// Package ensemble pools trained members into one mixture for each row. A member is a network or a regression.
// Every kind of model predicts through it.
package ensemble

import (
	"errors"
	"fmt"
	"slices"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/nn"
	"github.com/mixden/mixden/internal/store"
)

// MaxMembers is the size of the largest ensemble.
const MaxMembers = 1000

// An Ensemble is a pool of members with the same inputs, targets and kernel.
type Ensemble struct {
	Members []*Member `json:"members"`
	// Calibration is nil if the members' mixtures are pooled as they are.
	Calibration *Calibration `json:"calibration,omitempty"`
	// Extrapolation is nil if the networks answer for any inputs themselves.
	Extrapolation *Extrapolation `json:"extrapolation,omitempty"`
}

// TotalShare returns the sum of the members' shares.
func (e *Ensemble) TotalShare() (total float64) {
	for _, m := range e.Members {
		total += m.Share
	}
	return total
}

// Inputs returns the layout of the rows that the members read.
func (e *Ensemble) Inputs() nn.Inputs { return e.Members[0].model().inputs() }

// Targets returns the number of targets.
func (e *Ensemble) Targets() int { return e.Members[0].Head().Targets }

// classifies reports whether every member has a component for each class, and no others.
func (e *Ensemble) classifies() bool {
	classes := e.Members[0].Head().Components
	return !slices.ContainsFunc(e.Members, func(m *Member) bool {
		kept, smooth := m.kept()
		return smooth > 0 || len(kept) != classes
	})
}

// Kernel returns the shape of the components.
func (e *Ensemble) Kernel() (k dist.Kernel) {
	_ = k.UnmarshalText([]byte(e.Members[0].Head().Kernel)) // nn accepts no other names
	return k
}

// Movable reports whether any member may be moved along the latent line.
func (e *Ensemble) Movable() bool { return slices.ContainsFunc(e.Members, (*Member).movable) }

// Straight reports whether the ensemble is one regression with no curve in it. Its posterior then says all that there
// is to say about a row between the training rows.
func (e *Ensemble) Straight() bool {
	return !slices.ContainsFunc(e.Members, func(m *Member) bool { return m.Regression == nil || m.Regression.Curved() })
}

// Shifted returns the ensemble with the centres of its first target moved, in each member that allows it.
func (e *Ensemble) Shifted(shift float64) *Ensemble {
	return e.withMembers(func(m *Member) {
		if m.movable() {
			m.Shift += shift
		}
	})
}

// Tensors lists what the model file holds for the ensemble, under names that start with prefix.
func (e *Ensemble) Tensors(prefix string) ([]store.Slot, error) {
	var all []store.Slot
	for i, m := range e.Members {
		slots, err := m.model().tensors(fmt.Sprint(prefix, i, "."))
		if err != nil {
			return nil, err
		}
		all = append(all, slots...)
	}
	return all, nil
}

// Load checks an ensemble that was decoded from a file's description, and gives it its weights.
func (e *Ensemble) Load(file *store.File, prefix string) error {
	if err := e.check(); err != nil {
		return store.Damaged(err)
	}
	for i, m := range e.Members {
		if err := m.model().load(file, fmt.Sprint(prefix, i, ".")); err != nil {
			return err
		}
	}
	return nil
}

func (e *Ensemble) check() error {
	if len(e.Members) == 0 || len(e.Members) > MaxMembers || slices.Contains(e.Members, nil) {
		return errors.New("its list of members is wrong")
	}
	for i, m := range e.Members {
		if err := m.check(e.Members[0]); err != nil {
			return fmt.Errorf("member %d: %w", i, err)
		}
	}
	if e.Calibration != nil {
		if e.Calibration.Sharpness > 0 && !e.classifies() {
			return errors.New("its calibration is for classes, and it has none")
		}
		if err := e.Calibration.check(e.Targets()); err != nil {
			return err
		}
	}
	if e.Extrapolation != nil {
		return e.Extrapolation.check(e.Inputs(), e.Targets())
	}
	return nil
}
