package team

import (
	"slices"
	"testing"
	"time"
)

func TestEveryTaskRunsOnceOnAWorkerOfItsOwn(t *testing.T) {
	for _, size := range []int{1, 2, 9} {
		team := New(size)
		for round := range 200 {
			runs, byWorker := make([]int, round%17), make([]int, size)
			team.Run(len(runs), func(worker, task int) {
				runs[task]++
				byWorker[worker]++ // a race, if two tasks shared a worker at once
			})
			if slices.ContainsFunc(runs, func(n int) bool { return n != 1 }) {
				t.Fatalf("%d workers: tasks ran %v times", size, runs)
			}
			if round%50 == 0 {
				time.Sleep(2 * watch)
			}
		}
		team.Close()
	}
}
