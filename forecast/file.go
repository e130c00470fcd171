package forecast

import (
	"cmp"
	"errors"
	"io"
	"slices"

	"github.com/mixden/mixden/internal/atomicfile"
	"github.com/mixden/mixden/internal/ensemble"
	"github.com/mixden/mixden/internal/series"
	"github.com/mixden/mixden/internal/store"
)

const fileKind = "forecaster"

// Save writes the model to a file. If it fails, any earlier file is left whole.
func (m *Model) Save(path string) error { return atomicfile.Write(path, m.Write) }

// Write writes the model in the format of Save.
func (m *Model) Write(w io.Writer) error {
	s := &m.saved
	var slots []store.Slot
	if s.hasFitted() {
		members, err := s.Ensemble.Tensors("member.")
		if err != nil {
			return err
		}
		slots = slices.Concat(members, m.path.Tensors(s.Design.Horizon))
	}
	if s.Pool != nil {
		slots = append(slots, s.Pool.Network.Slots()...)
	}
	return store.Write(w, fileKind, s, slots)
}

// Load reads a model from a file that Save wrote.
func Load(path string) (*Model, error) { return store.Load(path, Read) }

// Read reads a model from a stream, such as an embedded file.
func Read(r io.Reader) (*Model, error) {
	file, err := store.Read(r)
	if err != nil {
		return nil, err
	}
	m := &Model{}
	s := &m.saved
	if err := file.Describe(fileKind, s); err != nil {
		return nil, err
	}
	if err := s.prepare(); err != nil {
		return nil, store.Damaged(err)
	}
	if s.Pool != nil {
		if err := file.Fill(s.Pool.Network.Slots()); err != nil {
			return nil, err
		}
	}
	if s.Pool == nil || s.hasFitted() {
		if err := m.readFitted(file); err != nil {
			return nil, err
		}
	}
	return m, nil
}

// prepare checks what every decoded description has, and makes it ready for use.
func (s *saved) prepare() error {
	k := &s.Keys
	err := cmp.Or(k.check(), s.Clock.Prepare(), s.Known.Prepare(), s.Past.Prepare(), s.Static.Prepare(), s.Design.Check())
	if err != nil || s.Pool == nil {
		return err
	}
	return s.Pool.prepare(len(k.Targets))
}

// readFitted gives the fitted member its networks and its linear path.
func (m *Model) readFitted(file *store.File) error {
	s := &m.saved
	if err := s.Ensemble.Load(file, "member."); err != nil {
		return err
	}
	if err := s.prepareFitted(); err != nil {
		return store.Damaged(err)
	}
	m.path = s.Design.EmptyPath()
	if err := file.Fill(m.path.Tensors(s.Design.Horizon)); err != nil {
		return err
	}
	if err := m.path.Check(); err != nil {
		return store.Damaged(err)
	}
	return nil
}

// prepareFitted makes sure that the parts of the fitted member fit together.
func (s *saved) prepareFitted() error {
	targets := len(s.Keys.Targets)
	if s.Ensemble.Targets() != targets || len(s.Transforms) != targets || len(s.Grounds) != targets ||
		slices.Contains(s.Transforms, nil) {
		return errors.New("its networks don't fit its columns")
	}
	errs := []error{series.CheckSeasons(s.Cycles.Periods)}
	for _, transform := range s.Transforms {
		errs = append(errs, transform.Validate())
	}
	if err := cmp.Or(errs...); err != nil {
		return err
	}
	if err := s.Design.Prepare(s.layout()); err != nil {
		return err
	}
	foreign := func(m *ensemble.Member) bool { return m.Posterior != nil || m.Regression != nil }
	if slices.ContainsFunc(s.Ensemble.Members, foreign) || !s.Ensemble.Inputs().Equal(s.inputs(s.body())) {
		return errors.New("its networks don't fit its design")
	}
	return nil
}
