package train

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"log"
	"slices"
	"sync"
	"time"

	"gonum.org/v1/gonum/floats"
)

// A Checkpointer runs the jobs of one fit, and can keep their states in a checkpoint.
//
// A fit is a fixed sequence of jobs, each chosen from the results of those
// before it. To resume, the fit is simply run again: each job is handed the
// state that was saved under its number, and a finished one takes no time.
// The file is rewritten only after new steps, so it never holds less than it did.
type Checkpointer struct {
	Threads  int
	Bfloat16 bool // if set, is given to every job
	// Report, if set, is told of each round: which of Run's jobs took it, and what
	// share of them all is done. Calls don't overlap.
	Report func(job int, done float64, point Point)

	// Checkpoint, if set, is the file to save to, whenever a Run ends and at least
	// Every so often (30 s by default). A write that fails is logged, and training goes on.
	Checkpoint string
	Every      time.Duration

	mu      sync.Mutex
	file    *checkpointFile // nil if there is no checkpoint
	states  []State         // a recent copy for each job so far
	unsaved bool            // some state is newer than the file
	savedAt time.Time
	failing bool // the last write failed
}

// Open readies the checkpoint, if there is to be one. identify writes the data and
// the settings. A checkpoint that was made from the same ones is loaded, and any
// other file at the path is refused. With resume, the checkpoint must exist.
func (c *Checkpointer) Open(resume bool, identify func(io.Writer) error) error {
	if c.Checkpoint == "" {
		return nil
	}
	hash := sha256.New()
	if err := identify(hash); err != nil {
		return err
	}
	var err error
	c.file, err = openCheckpoint(c.Checkpoint, hex.EncodeToString(hash.Sum(nil)), resume)
	return err
}

// Run trains the jobs side by side. Even with an error it returns their
// trainers, which hold the best weights so far.
func (c *Checkpointer) Run(ctx context.Context, jobs ...Job) ([]*Trainer, error) {
	trainers := make([]*Trainer, len(jobs))
	done := make([]float64, len(jobs))
	for i, job := range jobs {
		job.Bfloat16 = c.Bfloat16 || job.Bfloat16
		trainers[i] = New(job)
		trainers[i].OnRound = func(t *Trainer) error {
			c.report(i, done, t)
			return nil
		}
		if c.file == nil {
			continue
		}
		if err := c.track(trainers[i]); err != nil {
			return nil, fmt.Errorf("%s: %w", c.Checkpoint, err)
		}
	}
	err := Run(ctx, trainers, c.Threads)
	c.save()
	return trainers, err
}

// report passes on a job's round. done holds the finished share of each job.
func (c *Checkpointer) report(job int, done []float64, t *Trainer) {
	if c.Report == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	done[job] = float64(t.Step) / float64(t.Steps)
	if t.Done {
		done[job] = 1
	}
	c.Report(job, floats.Sum(done)/float64(len(done)), t.History[len(t.History)-1])
}

// track gives the next job its saved state, and has it hand in a copy of its state
// after each round. A round can take hours, so it also does so between steps.
func (c *Checkpointer) track(t *Trainer) error {
	number := len(c.states)
	if err := c.file.restore(number, t); err != nil {
		return err
	}
	c.states = append(c.states, t.clone())

	// A copy is at most copyEvery old, and the file at most saveEvery behind the copies.
	interval := cmp.Or(c.Every, 30*time.Second)
	copyEvery := min(interval/10, time.Second)
	saveEvery := interval - 2*copyEvery
	copiedAt := time.Now()
	handIn := func() {
		c.update(number, t.clone(), saveEvery)
		copiedAt = time.Now()
	}
	t.OnStep = func(*Trainer) {
		if time.Since(copiedAt) >= copyEvery {
			handIn()
		}
	}
	report := t.OnRound
	t.OnRound = func(t *Trainer) error {
		handIn()
		return report(t)
	}
	return nil
}

// update records a job's new state, and saves all of them if the file is old enough.
func (c *Checkpointer) update(number int, state State, saveEvery time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.states[number] = state
	c.unsaved = true
	if time.Since(c.savedAt) >= saveEvery {
		c.save()
	}
}

// save writes the states, if any is new. A full disk must not cost the work that
// the checkpoint is there to protect, so a failure waits for the next attempt.
func (c *Checkpointer) save() {
	if !c.unsaved {
		return
	}
	err := c.file.write(c.states)
	switch {
	case err != nil && !c.failing:
		log.Printf("the checkpoint could not be saved, and the fit goes on and will try again: %v", err)
	case err == nil && c.failing:
		log.Printf("the checkpoint %s is up to date again", c.Checkpoint)
	}
	c.failing = err != nil
	c.unsaved = c.failing
	c.savedAt = time.Now()
}

// clone returns a copy of the state that later training leaves alone.
func (s *State) clone() State {
	clone := *s
	clone.Best = slices.Clone(s.Best)
	clone.Weights = slices.Clone(s.Weights)
	clone.Averaged = slices.Clone(s.Averaged)
	clone.Bases = slices.Clone(s.Bases)
	clone.Moments = nil
	for _, moment := range s.Moments {
		clone.Moments = append(clone.Moments, slices.Clone(moment))
	}
	return clone
}
