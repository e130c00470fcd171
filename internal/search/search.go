// Package search chooses and trains an ensemble: candidates, folds, blending and calibration.
package search

import (
	"cmp"
	"context"
	"slices"

	"github.com/mixden/mixden/internal/ensemble"
	"github.com/mixden/mixden/internal/nn"
	"github.com/mixden/mixden/internal/train"
)

// A Candidate is one way to make a member.
type Candidate struct {
	Name     string
	Network  nn.Spec
	Training train.Options
}

// A Problem is encoded rows, and what the user has settled about the model.
type Problem struct {
	Data   *nn.Data
	Inputs nn.Inputs
	Split  *Split

	// Plain asks for one candidate, with no search, calibration or pruning.
	Plain bool
	// Settle overwrites a candidate's settings with the user's. rows is the number that it will train on.
	Settle func(c *Candidate, rows int)
	// Check may refuse a network before it is trained.
	Check func(*nn.Network) error
	// Members is the size of the ensemble, or 0 to choose it.
	Members int
	// Effort scales the work done; 1 is the default.
	Effort float64
	Seed   uint64

	Book *train.Book
	// Report is told of each round of training.
	Report func(Progress)
}

// Progress describes one round of one network's training.
type Progress struct {
	Done      float64 // the share of the whole search, roughly
	Candidate string
	Network   int // counts every network of the search, from 0
	train.Point
}

// A Trial is how one candidate did on held-out rows.
type Trial struct {
	Name string  `json:"name"`
	NLL  float64 `json:"nll"`
}

// A Result is an ensemble, and the fold that each member was trained on.
type Result struct {
	ensemble.Ensemble
	Folds  []int
	Trials []Trial
}

// A run is one candidate trained on one fold.
type run struct {
	Candidate
	fold    int
	trainer *train.Trainer
}

// A searcher is a search under way.
type searcher struct {
	*Problem
	rows     int // that a fold trains on
	networks int // started so far
}

// Run searches. If ctx ends first, it returns ctx's error and the best members so far, if there are any.
func Run(ctx context.Context, p *Problem) (*Result, error) {
	s := &searcher{Problem: p, rows: len(p.Split.Fold(0).Rows)}
	candidate, members := Plain(p.Inputs, p.Data.Targets(), s.rows), cmp.Or(p.Members, 1)
	if !p.Plain {
		Embed(&candidate.Network)
		members = cmp.Or(p.Members, 5)
	}
	p.Settle(&candidate, s.rows)
	var runs []*run
	for fold := range members {
		runs = append(runs, &run{Candidate: candidate, fold: fold})
	}
	err := s.train(ctx, runs, 0, 1)
	return pool(runs), err
}

// Embed gives a network the usual embeddings.
func Embed(n *nn.Spec) { n.Waves, n.Frequency, n.Lookup = 12, 0.3, true }

// Share returns the share of the rows that each member holds out by default.
func Share(int, bool, int) float64 { return 0.2 }

// Plain returns the candidate that the others vary.
func Plain(inputs nn.Inputs, targets, rows int) Candidate {
	c := Candidate{Name: "plain",
		Network: nn.Spec{Inputs: inputs, Hidden: []int{96, 96, 96}, Activation: "silu",
			Head: nn.Head{Targets: targets, Components: 6, Kernel: "gaussian", Covariance: nn.Full, Scale: "exp", ScaleFloor: 1e-5}},
		Training: train.Options{Optimizer: "adamw", Rate: 0.005, Beta2: 0.99, Decay: 0.03, Cosine: true, Clip: 1, Average: 0.97, Batch: 64, Steps: 1500, Round: 50}}
	if rows >= 2000 {
		c.Training.Batch, c.Training.Steps, c.Training.Round = 256, 3000, 100
	}
	return c
}

// train trains runs side by side, as the part of the whole search between two shares of it.
func (s *searcher) train(ctx context.Context, runs []*run, from, to float64) error {
	jobs := make([]train.Job, len(runs))
	for i, r := range runs {
		net, err := nn.New(r.Network)
		if err == nil {
			err = cmp.Or(r.Training.Validate(&r.Network), s.Check(net))
		}
		if err != nil {
			return err
		}
		fold := s.Split.Fold(r.fold)
		jobs[i] = train.Job{Options: r.Training, Net: net, Seed: s.Seed*1_000_003 + uint64(s.networks+i), Data: s.Data, Rows: fold.Rows, Held: fold.Held}
	}
	done := make([]float64, len(runs))
	s.Book.OnRound = func(t *train.Trainer) {
		i := slices.IndexFunc(jobs, func(j train.Job) bool { return j.Seed == t.Seed })
		if done[i] = float64(t.Step) / float64(t.Steps); t.Done {
			done[i] = 1
		}
		share := 0.0
		for _, d := range done {
			share += d / float64(len(done))
		}
		s.Report(Progress{from + share*(to-from), runs[i].Name, s.networks + i, t.History[len(t.History)-1]})
	}
	trainers, err := s.Book.Run(ctx, jobs...)
	for i, t := range trainers {
		runs[i].trainer = t
	}
	s.Book.OnRound, s.networks = nil, s.networks+len(runs)
	return err
}

// pool returns the runs that have trained for at least a round as an ensemble, or nil if none has.
func pool(runs []*run) *Result {
	result := &Result{}
	for _, r := range runs {
		if r.trainer != nil && len(r.trainer.History) > 1 {
			result.Members, result.Folds = append(result.Members, ensemble.Trained(r.Name, r.trainer)), append(result.Folds, r.fold)
		}
	}
	if result.Members == nil {
		return nil
	}
	return result
}
