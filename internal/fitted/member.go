package fitted

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/ensemble"
	"github.com/mixden/mixden/internal/nn"
	"github.com/mixden/mixden/internal/series"
	"github.com/mixden/mixden/internal/store"
)

// A Member is a linear path and its networks. It is stored in the model file.
type Member struct {
	Design     series.Design     `json:"design"`
	Transforms []*dist.Transform `json:"transforms"`
	Ensemble   ensemble.Ensemble `json:"ensemble"`

	path *series.Path
}

// The bodies that a network can have.
const (
	linear = "linear" // none: the linear path's errors have one distribution
	dense  = "dense"
	lstm   = "LSTM"
)

// Trained reports whether there are any networks. If not, only the Design's lengths mean anything.
func (m *Member) Trained() bool { return len(m.Ensemble.Members) > 0 }

// Body returns that of the networks: "linear", "dense" or "LSTM".
func (m *Member) Body() string {
	switch in := m.Ensemble.Inputs(); {
	case in.Width() == 0:
		return linear
	case in.Steps == 0:
		return dense
	}
	return lstm
}

// inputs returns the layout of the rows that a network with some body reads.
func (m *Member) inputs(body string) nn.Inputs {
	if body == linear {
		return nn.Inputs{}
	}
	return m.Design.Inputs(body == lstm)
}

// Track filters a series, given its other columns and each target's values in their own units.
func (m *Member) Track(columns series.Series, values [][]float64) *series.Track {
	return m.Design.Track(m.smoothed(columns, values))
}

func (m *Member) smoothed(columns series.Series, values [][]float64) series.Series {
	columns.Values = make([][]float64, len(values))
	for target, t := range m.Transforms {
		columns.Values[target] = make([]float64, len(values[target]))
		for step, y := range values[target] {
			columns.Values[target][step] = smooth(t, y)
		}
	}
	return columns
}

// prepare readies the design for series whose other columns have the given layout.
func (m *Member) prepare(layout series.Layout) error {
	for _, t := range m.Transforms {
		lowest := math.Inf(-1)
		if t.Min != nil {
			lowest = smooth(t, *t.Min)
		}
		layout.Lowest = append(layout.Lowest, lowest)
	}
	return m.Design.Prepare(layout)
}

// Slots returns the tensors that the model file holds.
func (m *Member) Slots() ([]store.Slot, error) {
	if !m.Trained() {
		return nil, nil
	}
	networks, err := m.Ensemble.Tensors("member.")
	return slices.Concat(networks, m.path.Tensors(m.Design.Horizon)), err
}

// Load gives a decoded member its tensors, for so many targets and other columns of the given layout.
func (m *Member) Load(file *store.File, targets int, layout series.Layout) error {
	if err := m.Ensemble.Load(file, "member."); err != nil {
		return err
	}
	if err := m.check(targets, layout); err != nil {
		return store.Damaged(err)
	}
	m.path = m.Design.EmptyPath()
	if err := file.Fill(m.path.Tensors(m.Design.Horizon)); err != nil {
		return err
	}
	if err := m.path.Check(); err != nil {
		return store.Damaged(err)
	}
	return nil
}

// check makes sure that the parts of a decoded member fit together.
func (m *Member) check(targets int, layout series.Layout) error {
	if m.Ensemble.Targets() != targets || len(m.Transforms) != targets || slices.Contains(m.Transforms, nil) {
		return errors.New("its networks don't fit its columns")
	}
	var errs []error
	for _, transform := range m.Transforms {
		errs = append(errs, transform.Validate())
	}
	if err := cmp.Or(errs...); err != nil {
		return err
	}
	if err := m.prepare(layout); err != nil {
		return err
	}
	foreign := func(m *ensemble.Member) bool { return m.Posterior != nil || m.Regression != nil }
	if slices.ContainsFunc(m.Ensemble.Members, foreign) || !m.Ensemble.Inputs().Equal(m.inputs(m.Body())) {
		return errors.New("its networks don't fit its design")
	}
	return nil
}
