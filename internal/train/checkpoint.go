package train

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/mixden/mixden/internal/atomicfile"
	"github.com/mixden/mixden/internal/store"
)

// A Checkpointer runs the jobs of one fit, and can keep their states in a checkpoint.
//
// A fit is a fixed sequence of jobs, each chosen from the results of those
// before it. To resume, the fit is simply run again: each job is handed the
// state that was saved under its number, and a finished one takes no time.
type Checkpointer struct {
	Threads int
	// Report, if set, is told of each round: which of Run's jobs took it, and what
	// share of them all is done. Calls don't overlap.
	Report func(job int, done float64, point Point)

	// Checkpoint, if set, is the file to save to at most Every so often (30 s
	// by default), and when a Run is interrupted.
	Checkpoint string
	Every      time.Duration

	fingerprint string
	mu          sync.Mutex
	states      []State // of each job so far, as of its last round
	resumed     *store.File
	earlier     []State
	saved       time.Time
}

type checkpoint struct {
	Fingerprint string  `json:"fingerprint"`
	States      []State `json:"states"`
}

// Open readies the checkpoint, if there is to be one, and loads it if resume is
// set. identify writes the data and the settings, which a checkpoint must match.
func (c *Checkpointer) Open(resume bool, identify func(io.Writer) error) error {
	if c.Checkpoint == "" {
		return nil
	}
	hash := sha256.New()
	if err := identify(hash); err != nil {
		return err
	}
	if c.fingerprint = hex.EncodeToString(hash.Sum(nil)); !resume {
		return nil
	}
	file, err := os.Open(c.Checkpoint)
	if err != nil {
		return err
	}
	defer file.Close()
	var saved checkpoint
	if c.resumed, err = store.Read(file); err == nil {
		err = c.resumed.Describe("checkpoint", &saved)
	}
	if err == nil && saved.Fingerprint != c.fingerprint {
		err = errors.New("it comes from other data or other settings; resume with the same ones, or start afresh")
	}
	if err != nil {
		return fmt.Errorf("%s: %w", c.Checkpoint, err)
	}
	c.earlier = saved.States
	return nil
}

// Run trains the jobs side by side. Even with an error it returns their
// trainers, which hold the best weights so far.
func (c *Checkpointer) Run(ctx context.Context, jobs ...Job) ([]*Trainer, error) {
	first := len(c.states)
	trainers, done := make([]*Trainer, len(jobs)), make([]float64, len(jobs))
	for i, job := range jobs {
		t := New(job)
		if err := c.restore(first+i, t); err != nil {
			return nil, fmt.Errorf("%s: %w", c.Checkpoint, err)
		}
		t.OnRound = func(t *Trainer) error { return c.enter(first, i, done, t) }
		trainers[i], c.states = t, append(c.states, c.snapshot(t))
	}
	err := Run(ctx, trainers, c.Threads)
	if ctx.Err() != nil && c.Checkpoint != "" {
		err = cmp.Or(c.save(), err)
	}
	return trainers, err
}

func (c *Checkpointer) restore(number int, t *Trainer) error {
	if number >= len(c.earlier) || len(c.earlier[number].History) == 0 {
		return nil
	}
	t.State = c.earlier[number]
	if t.BestPoint < 0 || t.BestPoint >= len(t.History) || t.Step < 0 {
		return store.Damaged(errors.New("a job's history is out of order"))
	}
	t.allocate()
	vectors := t.vectors()
	if err := c.resumed.Fill(slots(number, vectors)); err != nil {
		return err
	}
	for i, vector := range t.vectors() {
		copy(vector, vectors[i])
	}
	return nil
}

func slots(number int, vectors [][]float32) []store.Slot {
	var slots []store.Slot
	for i := range vectors {
		slots = append(slots, store.Slot{Name: fmt.Sprintf("job.%d.%d", number, i), Shape: []int{len(vectors[i])}, Float32: &vectors[i]})
	}
	return slots
}

// snapshot returns a copy of t's state that later training leaves alone.
func (c *Checkpointer) snapshot(t *Trainer) State {
	if c.Checkpoint == "" {
		return State{}
	}
	s := t.State
	s.Best, s.Weights, s.Averaged, s.Bases = slices.Clone(s.Best), slices.Clone(s.Weights), slices.Clone(s.Averaged), slices.Clone(s.Bases)
	s.Moments = nil
	for _, moment := range t.Moments {
		s.Moments = append(s.Moments, slices.Clone(moment))
	}
	return s
}

func (c *Checkpointer) enter(first, job int, done []float64, t *Trainer) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.states[first+job] = c.snapshot(t)
	if done[job] = float64(t.Step) / float64(t.Steps); t.Done {
		done[job] = 1
	}
	if c.Report != nil {
		c.Report(job, floats.Sum(done)/float64(len(done)), t.History[len(t.History)-1])
	}
	if c.Checkpoint != "" && time.Since(c.saved) >= cmp.Or(c.Every, 30*time.Second) {
		return c.save()
	}
	return nil
}

func (c *Checkpointer) save() error {
	defer func() { c.saved = time.Now() }()
	var tensors []store.Slot
	for number := range c.states {
		tensors = append(tensors, slots(number, c.states[number].vectors())...)
	}
	return atomicfile.Write(c.Checkpoint, func(w io.Writer) error {
		return store.Write(w, "checkpoint", checkpoint{c.fingerprint, c.states}, tensors)
	})
}
