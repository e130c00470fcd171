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

const (
	// allRows is the fold that holds nothing out.
	allRows = -1
	// firstRacer numbers the runs of the race apart from the members.
	firstRacer = ensemble.MaxMembers
	// mostHeld is the most rows of a fold that judge it: more would only take longer.
	mostHeld = 4096
)

// A run is a candidate on a fold, and what its training has made so far.
type run struct {
	Place
	number, cycles int              // which together seed its next cycle
	member         *ensemble.Member // nil until it has trained for a round
}

func start(places []Place, first int) []run {
	runs := make([]run, len(places))
	for i, place := range places {
		runs[i] = run{Place: place, number: first + i}
	}
	return runs
}

// A verdict is some runs, and how the held-out rows found them.
type verdict struct {
	runs        []run
	calibration *ensemble.Calibration
	loss        float64
}

// foldNumber returns the same number for folds that hold the same rows out.
func (s *searcher) foldNumber(i int) int {
	if s.Spool != nil {
		return 0
	}
	return i % s.Split.Count()
}

func (s *searcher) fold(i int) Fold {
	if i == allRows {
		return Fold{Rows: s.Split.line}
	}
	for i = s.foldNumber(i); len(s.made) <= i; {
		s.made = append(s.made, s.Split.Fold(len(s.made)))
	}
	return s.made[i]
}

// rows returns the number of rows that a fold trains on.
func (s *searcher) rows(fold int) int {
	if s.Spool != nil {
		return s.Spool.Len()
	}
	return len(s.fold(fold).Rows)
}

// settle returns a candidate for a cycle of so many steps, with the user's settings.
func (s *searcher) settle(c Candidate, steps, rows int) Candidate {
	o, rounds := &c.Training, 100
	// Only cycles end on their last weights. They need few validations, which just show the progress.
	if o.KeepLast = !s.Plain && !s.FixedLength && s.Spool == nil; o.KeepLast {
		rounds = 4
	}
	o.Steps, o.Round = max(steps, 1), max((steps+rounds-1)/rounds, 1)
	s.Settle(&c, rows)
	return c
}

// train takes runs through one more cycle, side by side, as the given share of the whole search.
func (s *searcher) train(ctx context.Context, runs []run, steps int, share float64) ([]run, error) {
	jobs := make([]train.Job, len(runs))
	for i, r := range runs {
		c, fold := s.settle(r.Candidate, steps, s.rows(r.Fold)), s.fold(r.Fold)
		net, err := nn.New(c.Network)
		if err == nil {
			err = cmp.Or(c.Training.Validate(&c.Network), s.Check(net))
		}
		if err != nil {
			return nil, err
		}
		jobs[i] = train.Job{Options: c.Training, Net: net, Seed: s.Seed*1_000_003 + uint64(64*r.number+r.cycles),
			Data: s.Data, Rows: fold.Rows, Held: fold.Held, Spool: s.Spool}
		if r.member != nil {
			_, jobs[i].Start = r.member.Net()
		}
	}
	s.Checkpointer.Report = func(job int, done float64, point train.Point) {
		s.Report(Progress{s.done + share*done, runs[job].Name, s.networks + job, point})
	}
	trainers, err := s.Checkpointer.Run(ctx, jobs...)
	s.networks, s.done = s.networks+len(runs), s.done+share
	runs = slices.Clone(runs)
	for i, t := range trainers {
		if len(t.History) > 1 {
			runs[i].member, runs[i].cycles = runs[i].after(t), runs[i].cycles+1
		}
	}
	return runs, err
}

// keep makes runs what an interruption leaves, if any of them has trained.
func (s *searcher) keep(runs []run) {
	if slices.ContainsFunc(runs, func(r run) bool { return r.member != nil }) {
		s.best = verdict{runs: runs}
	}
}

// after returns the member that a cycle has made, with the history of the earlier cycles before its own.
func (r *run) after(t *train.Trainer) *ensemble.Member {
	m := ensemble.Trained(r.Name, t)
	if m.Rank = r.Rank; r.member == nil {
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
		fold := s.foldNumber(r.Fold)
		if r.member == nil || len(s.fold(r.Fold).Held) == 0 {
			continue
		}
		if byFold[fold] == nil {
			byFold[fold] = &ensemble.Ensemble{Calibration: v.calibration}
			trials = append(trials, ensemble.Trial{Ensemble: byFold[fold], Fold: fold, Held: Thin[int32](s.fold(fold).Held, mostHeld)})
		}
		byFold[fold].Members = append(byFold[fold].Members, r.member)
	}
	return trials
}

func (s *searcher) judge(runs []run) verdict {
	v := verdict{runs: runs}
	v.calibration, v.loss = ensemble.Calibrate(s.Data, s.Data.Ranges(), s.trials(v))
	return v
}

func (s *searcher) judgeAll(groups [][]run) []verdict {
	verdicts := make([]verdict, len(groups))
	team.Each(s.Checkpointer.Threads, len(groups), func(_, i int) { verdicts[i] = s.judge(groups[i]) })
	return verdicts
}

// result returns a verdict's trained runs as an ensemble, or nil if there are none.
func (s *searcher) result(v verdict) *Result {
	result := &Result{Ensemble: ensemble.Ensemble{Calibration: v.calibration}, Judges: s.trials(v)}
	for _, r := range v.runs {
		if r.member != nil {
			result.Members, result.Rows = append(result.Members, r.member), append(result.Rows, s.fold(r.Fold).Rows)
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
