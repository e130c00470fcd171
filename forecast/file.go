package forecast

import (
	"cmp"
	"errors"
	"io"

	"github.com/mixden/mixden/internal/atomicfile"
	"github.com/mixden/mixden/internal/series"
	"github.com/mixden/mixden/internal/store"
)

const fileKind = "forecaster"

// Save writes the model to a file. If it fails, any earlier file is left whole.
func (m *Model) Save(path string) error { return atomicfile.Write(path, m.Write) }

// Write writes the model in the format of Save.
func (m *Model) Write(w io.Writer) error {
	s := &m.saved
	slots, err := s.Slots()
	if err != nil {
		return err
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
	if s.Pool == nil || s.Trained() {
		if err := s.loadMember(file); err != nil {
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

// loadMember gives the fitted member its networks and its linear path.
func (s *saved) loadMember(file *store.File) error {
	if len(s.Grounds) != len(s.Keys.Targets) {
		return store.Damaged(errors.New("its rules don't fit its columns"))
	}
	if err := series.CheckSeasons(s.Cycles.Periods); err != nil {
		return store.Damaged(err)
	}
	return s.Load(file, len(s.Keys.Targets), s.layout())
}
