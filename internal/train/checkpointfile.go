package train

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/mixden/mixden/internal/atomicfile"
	"github.com/mixden/mixden/internal/store"
)

const checkpointKind = "checkpoint"

// checkpoint is the description in a checkpoint's file.
type checkpoint struct {
	Fingerprint string  `json:"fingerprint"`
	States      []State `json:"states"`
}

// A checkpointFile is the file of one fit. It replaces no other.
type checkpointFile struct {
	path        string
	fingerprint string      // of the fit's data and settings
	last        fs.FileInfo // as this fit found or left it; nil if there was none

	loaded  []State // without their vectors, which are in tensors
	tensors *store.File
}

func openCheckpoint(path, fingerprint string, mustExist bool) (*checkpointFile, error) {
	info, err := os.Stat(path)
	if err != nil && (mustExist || !errors.Is(err, fs.ErrNotExist)) {
		return nil, err
	}
	f := &checkpointFile{path: path, fingerprint: fingerprint, last: info}
	if holdsData(info) {
		if err := f.load(); err != nil {
			return nil, fmt.Errorf("%s: %w; to start afresh, remove it or name another checkpoint", path, err)
		}
	}
	if err := atomicfile.Check(path); err != nil {
		return nil, err
	}
	atomicfile.RemoveLeftovers(path)
	return f, nil
}

func holdsData(info fs.FileInfo) bool {
	return info != nil && info.Mode().IsRegular() && info.Size() > 0
}

func (f *checkpointFile) load() error {
	file, err := os.Open(f.path)
	if err != nil {
		return err
	}
	defer file.Close()
	f.tensors, err = store.Read(file)
	if errors.Is(err, store.ErrForeign) {
		return errors.New("the file is not a checkpoint")
	} else if err != nil {
		return err
	}
	var saved checkpoint
	if err := f.tensors.Describe(checkpointKind, &saved); err != nil {
		return err
	}
	if saved.Fingerprint != f.fingerprint {
		return errors.New("the checkpoint comes from other data or other settings")
	}
	f.loaded = saved.States
	return nil
}

// restore gives a trainer the state that the file had under its number, if it had one.
func (f *checkpointFile) restore(number int, t *Trainer) error {
	if number >= len(f.loaded) || len(f.loaded[number].History) == 0 {
		return nil
	}
	t.State = f.loaded[number]
	if t.BestPoint < 0 || t.BestPoint >= len(t.History) || t.Step < 0 {
		return store.Damaged(errors.New("a job's history is out of order"))
	}
	t.allocate()
	vectors := t.vectors()
	if err := f.tensors.Fill(slots(number, vectors)); err != nil {
		return err
	}
	for i, vector := range t.vectors() {
		copy(vector, vectors[i])
	}
	return nil
}

func (f *checkpointFile) write(states []State) error {
	if f.isTaken() {
		return fmt.Errorf("another program has written %s", f.path)
	}
	var tensors []store.Slot
	for number := range states {
		tensors = append(tensors, slots(number, states[number].vectors())...)
	}
	err := atomicfile.Write(f.path, func(w io.Writer) error {
		return store.Write(w, checkpointKind, checkpoint{f.fingerprint, states}, tensors)
	})
	if err != nil {
		return err
	}
	f.last, err = os.Stat(f.path)
	return err
}

// isTaken reports whether the path now holds something that this fit did not put there.
func (f *checkpointFile) isTaken() bool {
	now, _ := os.Stat(f.path) // any trouble shows on writing
	if !holdsData(now) {
		return false
	}
	return f.last == nil || now.Size() != f.last.Size() || !now.ModTime().Equal(f.last.ModTime())
}

func slots(number int, vectors [][]float32) []store.Slot {
	slots := make([]store.Slot, len(vectors))
	for i := range vectors {
		name := fmt.Sprintf("job.%d.%d", number, i)
		slots[i] = store.Slot{Name: name, Shape: []int{len(vectors[i])}, Float32: &vectors[i]}
	}
	return slots
}
