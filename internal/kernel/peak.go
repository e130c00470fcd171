package kernel

import (
	"sync"
	"time"
)

// Peak measures how many float32 operations a second the instruction set in use
// can do on the given number of threads, counting a multiply-add as two. It
// returns the best of many trials of a few milliseconds, or 0 for plain Go.
func Peak(threads int) float64 {
	if inUse == nil {
		return 0
	}
	// Assembly can't be preempted, so each call is short.
	const (
		trials = 60
		calls  = 100
		turns  = 20_000
	)
	var best float64
	for range trials {
		var group sync.WaitGroup
		start := time.Now()
		for range threads {
			group.Go(func() {
				for range calls {
					inUse.peak(turns)
				}
			})
		}
		group.Wait()
		best = max(best, float64(threads)*calls*turns*float64(inUse.peakFlops)/time.Since(start).Seconds())
	}
	return best
}
