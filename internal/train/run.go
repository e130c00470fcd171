package train

import (
	"context"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/mixden/mixden/internal/team"
)

// Run trains each trainer until it is Done, on the given number of threads.
//
// Separate networks are the cheapest parallelism, so each gets one thread, and
// more only when there are threads to spare. They take turns by the round, so
// that five networks keep two cores busy to the end.
func Run(ctx context.Context, trainers []*Trainer, threads int) error {
	waiting := slices.DeleteFunc(slices.Clone(trainers), func(t *Trainer) bool { return t.Done })
	teams, inTurn := min(threads, len(waiting)), 4*threads // the rest wait without their buffers
	var mu sync.Mutex
	next := func(last *Trainer) *Trainer {
		mu.Lock()
		defer mu.Unlock()
		if last != nil && !last.Done {
			waiting = slices.Insert(waiting, min(len(waiting), inTurn), last)
		}
		if len(waiting) == 0 {
			return nil
		}
		first := waiting[0]
		waiting = slices.Delete(waiting, 0, 1)
		return first
	}
	group, ctx := errgroup.WithContext(ctx)
	for i := range teams {
		group.Go(func() error {
			workers := team.New((threads + i) / teams)
			defer workers.Close()
			for t := next(nil); t != nil; t = next(t) {
				if err := t.Advance(ctx, workers); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}
