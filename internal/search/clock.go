package search

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/mixden/mixden/internal/ensemble"
)

// The shares of the time left that each part of a fit with a Deadline may take.
const (
	screenShare     = 0.15
	regressionShare = 0.3
	raceShare       = 0.25
	dependenceShare = 0.4
	// trainingShare is for all the cycles and the refit. The rest is a margin, for a machine that slows down.
	trainingShare = 0.8
)

// A Deadline is when training must be over. The zero Deadline is never. Only the search looks at it, and what it
// decides is in the Plan, so a plan makes the same model at any speed.
type Deadline struct{ time.Time }

// try runs work that can be done without, within a share of the time left. It reports whether that was enough.
func (d Deadline) try(ctx context.Context, share float64, work func(context.Context) error) (done bool, err error) {
	if d.IsZero() {
		return true, work(ctx)
	}
	part, cancel := context.WithTimeout(ctx, time.Duration(share*float64(time.Until(d.Time))))
	defer cancel()
	err = work(part)
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		return false, nil
	}
	return err == nil, err
}

// firstProbe numbers the runs that are only timed apart from all others.
const firstProbe = 3 * ensemble.MaxMembers

// A pace is how long the latest runs took.
type pace struct {
	step  float64 // seconds, for each step of each run
	score float64 // seconds, for each run
}

// affordable returns the steps that the next cycle may have, so that its scoring and the refit are in time too.
func (t *Trainer) affordable(runs int) int {
	if t.Deadline.IsZero() {
		return math.MaxInt32
	}
	const withRefit = 1 + refitShare
	left := trainingShare*time.Until(t.Deadline.Time).Seconds() - 3*t.pace.score*float64(runs)
	return between(left/(withRefit*t.pace.step*float64(runs)), 0, math.MaxInt32)
}

// findPace times a few steps of a plan's members, if there is a Deadline. It drops the members of the last folds until
// the others can afford so many steps.
func (t *Trainer) findPace(ctx context.Context, plan *Plan, steps int, goal Goal) error {
	if t.Deadline.IsZero() {
		return nil
	}
	const probeSteps = 20
	probes := start(t.Data.InMemory(), plan.Members[:min(len(plan.Members), replicas)], firstProbe)
	for i := range probes {
		probes[i].Training.KeepLast = true
		probes[i].fold = probes[i].fold.Glimpse()
	}
	if _, err := t.cycle(ctx, probes, probeSteps, 0); err != nil {
		return err
	}
	for goal.Members == 0 && len(plan.Members) > replicas && t.affordable(len(plan.Members)) < steps {
		plan.Members = plan.Members[:len(plan.Members)-replicas]
	}
	return nil
}

// inTime returns the steps of a first cycle, cut to what can be afforded.
func (t *Trainer) inTime(steps, runs int) int {
	const fewest = 10
	return min(steps, max(t.affordable(runs), fewest))
}

// beginInTime is begin, which does without the regression if that takes too long and the model can.
func (t *Trainer) beginInTime(ctx context.Context, plan *Plan) error {
	if t.Data.Encoder.ExposurePlace() == nil {
		done, err := t.Deadline.try(ctx, regressionShare, func(ctx context.Context) error { return t.begin(ctx, plan) })
		if err != nil {
			return err
		}
		plan.NoRegression = !done
	}
	return t.begin(ctx, plan)
}

// raceInTime is race, which ends with the heats that were run in time, or else with the first candidate untried.
func (t *Trainer) raceInTime(ctx context.Context, r recipe, candidates []Candidate) (ranked []stage, err error) {
	_, err = t.Deadline.try(ctx, raceShare, func(ctx context.Context) (err error) {
		ranked, err = t.race(ctx, r, candidates)
		return err
	})
	if err == nil && ranked == nil {
		return t.race(ctx, r, t.distinct(candidates, r.raceSteps, t.Data.Fold(0).Size())[:1])
	}
	return ranked, err
}

// refitInTime is refit. If the time runs out, it leaves the members as they were, and has the plan say so.
func (t *Trainer) refitInTime(ctx context.Context, plan *Plan) (runs []run, err error) {
	done, err := t.Deadline.try(ctx, 1, func(ctx context.Context) (err error) {
		runs, err = t.refit(ctx, plan)
		return err
	})
	if done || err != nil {
		return runs, err
	}
	plan.NoRefit = true
	return t.refit(ctx, plan)
}
