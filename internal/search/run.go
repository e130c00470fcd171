package search

import (
	"cmp"
	"context"
	"slices"

	"github.com/mixden/mixden/internal/ensemble"
	"github.com/mixden/mixden/internal/nn"
	"github.com/mixden/mixden/internal/team"
	"github.com/mixden/mixden/internal/train"
)

// allRows is the fold that holds nothing out.
const allRows = -1

// A run is a candidate on a fold, and what its training has made so far.
type run struct {
	Candidate
	fold int
	rank float64

	member *ensemble.Member // nil until it has trained for a round
	steps  int              // that its last cycle asked for
}

// A verdict is some runs, and how the held-out rows found them.
type verdict struct {
	runs        []run
	calibration *ensemble.Calibration
	loss        float64
}

func (s *searcher) fold(i int) Fold {
	if i == allRows {
		return Fold{Rows: s.Split.line}
	}
	for i %= s.Split.Count(); len(s.folds) <= i; {
		s.folds = append(s.folds, s.Split.Fold(len(s.folds)))
	}
	return s.folds[i]
}

// settle returns a candidate for a cycle of so many steps, with the user's settings.
func (s *searcher) settle(c Candidate, steps, rows int) Candidate {
	o := &c.Training
	if o.Steps, o.Round = max(steps, 1), max(steps/100, 1); !s.Plain && !s.FixedLength {
		o.Round = max((steps+3)/4, 1)
	}
	o.KeepLast = o.KeepLast && !s.FixedLength
	s.Settle(&c, rows)
	return c
}

// train takes runs through one more cycle, side by side, as the given share of the whole search.
func (s *searcher) train(ctx context.Context, runs []run, steps int, share float64) ([]run, error) {
	jobs := make([]train.Job, len(runs))
	for i, r := range runs {
		fold := s.fold(r.fold)
		c := s.settle(r.Candidate, steps, len(fold.Rows))
		net, err := nn.New(c.Network)
		if err == nil {
			err = cmp.Or(c.Training.Validate(&c.Network), s.Check(net))
		}
		if err != nil {
			return nil, err
		}
		jobs[i] = train.Job{Options: c.Training, Net: net, Seed: s.Seed*1_000_003 + uint64(s.networks+i), Data: s.Data, Rows: fold.Rows, Held: fold.Held}
		if r.member != nil {
			_, jobs[i].Start = r.member.Net()
		}
	}
	s.Book.Report = func(job int, done float64, point train.Point) {
		s.Report(Progress{s.done + share*done, runs[job].Name, s.networks + job, point})
	}
	trainers, err := s.Book.Run(ctx, jobs...)
	s.networks, s.done = s.networks+len(runs), s.done+share
	runs = slices.Clone(runs)
	for i, t := range trainers {
		if len(t.History) > 1 {
			runs[i].member, runs[i].steps = runs[i].after(t), steps
		}
	}
	return runs, err
}

// after returns the member that a cycle has made, with the history of the earlier cycles before its own.
func (r *run) after(t *train.Trainer) *ensemble.Member {
	m := ensemble.Trained(r.Name, t)
	if m.Rank = r.rank; r.member == nil {
		return m
	}
	earlier := r.member.History
	last := earlier[len(earlier)-1]
	m.History, m.BestPoint = slices.Concat(earlier, m.History[1:]), len(earlier)-1+m.BestPoint
	for i := len(earlier); i < len(m.History); i++ {
		m.History[i].Step += last.Step
		m.History[i].Epoch += last.Epoch
	}
	return m
}

// trials pools the trained runs that hold out the same rows.
func (s *searcher) trials(v verdict) []ensemble.Trial {
	var trials []ensemble.Trial
	byFold := map[int]*ensemble.Ensemble{}
	for _, r := range v.runs {
		fold := r.fold % s.Split.Count()
		if r.member == nil || r.fold == allRows || len(s.fold(fold).Held) == 0 {
			continue
		}
		if byFold[fold] == nil {
			byFold[fold] = &ensemble.Ensemble{Calibration: v.calibration}
			trials = append(trials, ensemble.Trial{Ensemble: byFold[fold], Held: s.fold(fold).Held})
		}
		byFold[fold].Members = append(byFold[fold].Members, r.member)
	}
	return trials
}

func (s *searcher) judge(runs []run) verdict {
	const most = 4096 // rows of a fold: more would only take longer
	v := verdict{runs: runs}
	trials := s.trials(v)
	for i, trial := range trials {
		trials[i].Held = Thin[int32](trial.Held, most)
	}
	v.calibration, v.loss = ensemble.Calibrate(s.Data, trials)
	return v
}

func (s *searcher) judgeAll(groups [][]run) []verdict {
	verdicts := make([]verdict, len(groups))
	team.Each(s.Book.Threads, len(groups), func(_, i int) { verdicts[i] = s.judge(groups[i]) })
	return verdicts
}

// result returns a verdict's trained runs as an ensemble, or nil if there are none.
func (s *searcher) result(v verdict) *Result {
	result := &Result{Ensemble: ensemble.Ensemble{Calibration: v.calibration}, Judges: s.trials(v)}
	for _, r := range v.runs {
		if r.member != nil {
			result.Members, result.Rows = append(result.Members, r.member), append(result.Rows, s.fold(r.fold).Rows)
		}
	}
	if result.Members == nil {
		return nil
	}
	return result
}

// Thin returns at most n of the rows, evenly spaced.
func Thin[Out, In int | int32](rows []In, n int) []Out {
	kept := make([]Out, min(n, len(rows)))
	for i := range kept {
		kept[i] = Out(rows[i*len(rows)/len(kept)])
	}
	return kept
}
