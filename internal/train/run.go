package train

import (
	"context"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/mixden/mixden/internal/memory"
	"github.com/mixden/mixden/internal/team"
)

// Run trains each trainer until it is Done, on the given number of threads.
//
// Separate networks are the cheapest parallelism, so each gets one thread, and
// more only when there are threads to spare. They take turns by the round, so
// that five networks keep two cores busy to the end.
func Run(ctx context.Context, trainers []*Trainer, threads int) error {
	q := &queue{
		waiting: slices.DeleteFunc(slices.Clone(trainers), func(t *Trainer) bool { return t.Done }),
		inTurn:  4 * threads,
	}
	if err := checkMemory(q.waiting, q.inTurn+threads, memory.Room); err != nil {
		return err
	}
	teams := min(threads, len(q.waiting))
	group, ctx := errgroup.WithContext(ctx)
	for i := range teams {
		group.Go(func() error {
			workers := team.New((threads + i) / teams)
			defer workers.Close()
			for t := q.next(nil); t != nil; t = q.next(t) {
				if err := t.Advance(ctx, workers); err != nil {
					return err
				}
			}
			return nil
		})
	}
	err := group.Wait()
	for _, t := range trainers {
		t.Close()
	}
	return err
}

// A queue holds the trainers that wait for a thread.
type queue struct {
	mu      sync.Mutex
	waiting []*Trainer
	inTurn  int // the most that take turns; the rest wait without their buffers
}

// next takes back the trainer that a thread has advanced, if any, and returns the one to advance now.
func (q *queue) next(last *Trainer) *Trainer {
	q.mu.Lock()
	defer q.mu.Unlock()
	if last != nil && !last.Done {
		q.waiting = slices.Insert(q.waiting, min(len(q.waiting), q.inTurn), last)
	}
	if len(q.waiting) == 0 {
		return nil
	}
	first := q.waiting[0]
	q.waiting = slices.Delete(q.waiting, 0, 1)
	return first
}
