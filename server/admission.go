package server

import (
	"cmp"
	"context"
	"net/http"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/semaphore"
)

// A request is small if it is within all of these. That takes a few milliseconds at most, and so little memory that
// the length of the small requests' queue bounds it well enough.
const (
	smallBodyBytes = 32 << 10
	smallObjects   = 32 // in its JSON, which can be counted before it takes a turn
	smallMemory    = 1 << 20
	smallWork      = 2000
)

// bodyCopies is the memory for each byte of a body: the bytes, their copy as text, and the table that is made of it.
const bodyCopies = 3

// A cost is an estimate of what an answer will take. It is in floats, which no request can overflow.
type cost struct {
	work   float64 // in the units of [query.Layout.Work]
	memory float64 // in bytes, the answer's text included
}

var errBusy = refuse(http.StatusServiceUnavailable, "the server is at its limit; try again shortly")

// admission decides when each request may go on. Small and large requests have separate queues, so that a small one
// never waits behind a large one.
//
// A large request takes memory for its body, then a turn at working, then memory for its answer. The two kinds of
// memory have separate budgets, since requests that filled one budget with their bodies would wait for ever.
type admission struct {
	small, large    *queue
	bodies, answers *budget
}

func newAdmission(o Options) *admission {
	// If large requests kept every thread busy, a small one would wait 10 ms to be noticed, and again at each turn.
	cores := max(runtime.GOMAXPROCS(0)-1, 1)
	return &admission{
		small:   newQueue(cmp.Or(o.MaxConcurrent, 4*cores), o.MaxWaiting),
		large:   newQueue(cmp.Or(o.MaxConcurrent, cores), o.MaxWaiting),
		bodies:  newBudget(o.MaxMemory / 2),
		answers: newBudget(o.MaxMemory / 2),
	}
}

func (a *admission) inFlight() int64 { return a.small.inside.Load() + a.large.inside.Load() }

// A queue counts requests from their arrival until their answers are sent, and lets a few at a time be worked on.
type queue struct {
	inside   atomic.Int64
	capacity int64
	turns    *budget
}

func newQueue(concurrent, waiting int) *queue {
	const plenty = 1 << 30 // so that the sum can't overflow
	turns := int64(min(concurrent, plenty))
	return &queue{capacity: turns + int64(min(waiting, plenty)), turns: newBudget(turns)}
}

// A budget is an amount that requests take parts of, in their order of arrival.
type budget struct {
	size    int64
	free    *semaphore.Weighted
	waiting atomic.Int64
}

func newBudget(size int64) *budget { return &budget{size: size, free: semaphore.NewWeighted(size)} }

// A share is a part of a budget. The zero share is empty.
type share struct {
	budget *budget
	amount int64
}

func (b *budget) take(ctx context.Context, amount int64) (share, error) {
	if b.free.TryAcquire(amount) {
		return share{b, amount}, nil
	}
	b.waiting.Add(1)
	defer b.waiting.Add(-1)
	if b.free.Acquire(ctx, amount) != nil {
		return share{}, errBusy
	}
	return share{b, amount}, nil
}

// shrinkTo gives back all that is over an amount.
func (s *share) shrinkTo(amount int64) {
	if amount < s.amount {
		s.budget.free.Release(s.amount - amount)
		s.amount = amount
	}
}

// A ticket is all that one request holds.
type ticket struct {
	*admission
	queue              *queue
	body, turn, answer share
}

// join moves the request to a queue, if that has room.
func (t *ticket) join(q *queue) error {
	if t.queue == q {
		return nil
	}
	t.leave()
	t.queue = q
	if q.inside.Add(1) > q.capacity {
		return errBusy
	}
	return nil
}

// awaitBody waits until there is room for a large body.
func (t *ticket) awaitBody(ctx context.Context, size int64) (err error) {
	if err := t.join(t.large); err != nil {
		return err
	}
	t.body, err = t.bodies.take(ctx, min(bodyCopies*size, t.bodies.size))
	return err
}

func (t *ticket) awaitTurn(ctx context.Context) (err error) {
	if t.turn.amount == 0 {
		t.turn, err = t.queue.turns.take(ctx, 1)
	}
	return err
}

// awaitAnswer waits until an answer of some cost may be worked out. A small request that proves costly starts again
// at the end of the large ones' queue.
func (t *ticket) awaitAnswer(ctx context.Context, c cost) (err error) {
	if t.queue == t.small && c.work <= smallWork && c.memory <= smallMemory {
		return nil
	}
	if c.memory > float64(t.answers.size) {
		return excessive("the answer needs about %.0f MB of memory, and the limit is %d MB; ask for less at a time",
			c.memory/1e6, t.answers.size/1e6)
	}
	if err := t.join(t.large); err != nil {
		return err
	}
	if err := t.awaitTurn(ctx); err != nil {
		return err
	}
	t.answer, err = t.answers.take(ctx, int64(c.memory))
	return err
}

// keepOnly gives back everything but the memory of a finished answer, so that a slow reader holds up no work.
func (t *ticket) keepOnly(answerBytes int) {
	t.body.shrinkTo(0)
	t.turn.shrinkTo(0)
	t.answer.shrinkTo(int64(answerBytes))
}

func (t *ticket) leave() {
	t.keepOnly(0)
	if t.queue != nil {
		t.queue.inside.Add(-1)
		t.queue = nil
	}
}

// wanted reports whether other requests are short of anything that those in a queue hold.
func (a *admission) wanted(q *queue) bool {
	if q.inside.Load() >= q.capacity {
		return true
	}
	return q == a.large && a.bodies.waiting.Load()+a.answers.waiting.Load() > 0
}
