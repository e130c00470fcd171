package search

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/mixden/mixden/internal/dataset"
	"github.com/mixden/mixden/internal/ensemble"
	"github.com/mixden/mixden/internal/nn"
	"github.com/mixden/mixden/internal/train"
)

// A Trainer trains the networks of one fit: those that the search compares, and then the plan's members.
type Trainer struct {
	Data      *dataset.Set
	Overrides Overrides
	Seed      uint64
	Deadline  Deadline

	Checkpointer *train.Checkpointer
	// Check, if set, may refuse a network before it is trained.
	Check func(*nn.Network) error
	// Report, if set, is told of each round of training.
	Report func(Progress)

	textbook      *textbook               // nil if there is none
	independence  float64                 // if set, the share of the rows that don't repeat others
	imputed       *nn.Data                // if set, the rows as networks train on them
	extrapolation *ensemble.Extrapolation // of the final model
	// extrapolations holds that of each fold, by its number. It is nil unless held-out rows get them.
	extrapolations map[int]*ensemble.Extrapolation

	pace     pace
	networks int     // started so far
	done     float64 // the share of the whole fit
	// stages holds the plan's members untrained and then after each cycle, as far as the search took them.
	stages []stage
	best   stage // what an interruption keeps
}

// Progress describes one round of one network's training.
type Progress struct {
	Done      float64 // the share of the whole fit, roughly
	Candidate string
	Network   int // counts every network of the fit, from 0
	train.Point
}

// A run is a candidate on a fold, and what its training has made so far.
type run struct {
	Place
	fold           *dataset.Fold
	number, cycles int              // which together seed its next cycle
	member         *ensemble.Member // nil until it has trained for a round
	settled        bool             // the candidate has the user's settings and the target's head already
}

// start returns an untrained run for each place, numbered from first.
func start(data *dataset.Set, places []Place, first int) []run {
	runs := make([]run, len(places))
	for i, place := range places {
		runs[i] = run{Place: place, fold: data.Fold(place.Fold), number: first + i}
	}
	return runs
}

// lasting returns a candidate for a cycle of so many steps.
func (c Candidate) lasting(steps int) Candidate {
	rounds := 100
	if c.Training.KeepLast {
		rounds = 4 // the validations only show the progress
	}
	c.Training.Steps = max(steps, 1)
	c.Training.Round = max((steps+rounds-1)/rounds, 1)
	return c
}

// settle returns a candidate for a cycle of so many steps on so many rows, with the user's settings.
func (t *Trainer) settle(c Candidate, steps, rows int) Candidate {
	c = c.lasting(steps)
	t.Overrides.Apply(&c, rows)
	c.Network.Head = t.Data.Suit(c.Network.Head)
	c.Network.Monotone = t.Data.Monotone
	return c
}

// job returns a run's next cycle.
func (t *Trainer) job(r run, steps int) (train.Job, error) {
	c := r.lasting(steps)
	if !r.settled {
		c = t.settle(c, steps, r.fold.Size())
	}
	net, err := nn.New(c.Network)
	if err != nil {
		return train.Job{}, err
	}
	job := train.Job{
		Options: c.Training,
		Net:     net,
		Seed:    t.Seed*1_000_003 + uint64(64*r.number+r.cycles),
		Data:    cmp.Or(t.imputed, t.Data.Data),
		Rows:    r.fold.Rows,
		Held:    r.fold.Held,
		Spool:   r.fold.Spool,
	}
	if r.member != nil {
		_, job.Start = r.member.Net()
	}
	if t.Check != nil {
		err = t.Check(net)
	}
	return job, cmp.Or(c.Training.Validate(&c.Network), err)
}

// cycle takes runs through one more cycle, side by side, as the given share of the whole fit.
// Even with an error, it returns what they have made.
func (t *Trainer) cycle(ctx context.Context, runs []run, steps int, share float64) ([]run, error) {
	jobs := make([]train.Job, len(runs))
	for i, r := range runs {
		job, err := t.job(r, steps)
		if err != nil {
			return nil, err
		}
		jobs[i] = job
	}
	t.Checkpointer.Report = func(job int, done float64, point train.Point) {
		if t.Report != nil {
			t.Report(Progress{t.done + share*done, runs[job].Name, t.networks + job, point})
		}
	}
	started := time.Now()
	trainers, err := t.Checkpointer.Run(ctx, jobs...)
	t.pace.step = time.Since(started).Seconds() / float64(max(len(runs)*steps, 1))
	t.networks += len(runs)
	t.done += share
	next := slices.Clone(runs)
	for i, trained := range trainers {
		if len(trained.History) > 1 {
			next[i].member = runs[i].after(trained)
			next[i].cycles++
		}
	}
	return next, err
}

// after returns the member that a cycle has made, with the history of the earlier cycles before its own.
func (r *run) after(t *train.Trainer) *ensemble.Member {
	m := ensemble.Trained(r.Name, t)
	m.Rank = r.Rank
	if r.member == nil || len(r.member.History) == 0 {
		return m
	}
	earlier := r.member.History
	last := earlier[len(earlier)-1]
	m.History = slices.Concat(earlier, m.History[1:])
	m.BestPoint += len(earlier) - 1
	for i := len(earlier); i < len(m.History); i++ {
		m.History[i].Step += last.Step
		m.History[i].Epoch += last.Epoch
	}
	return m
}

// keep makes runs what an interruption leaves, if any of them has trained.
func (t *Trainer) keep(runs []run) {
	if slices.ContainsFunc(runs, func(r run) bool { return r.member != nil }) {
		t.best = stage{runs: runs}
	}
}

// BestSoFar returns what a search or a plan had made when it was interrupted, or nil if that was nothing.
func (t *Trainer) BestSoFar() *Result { return t.result(t.best) }
