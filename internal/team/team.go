// Package team shares numbered tasks among a fixed set of goroutines.
//
// A training step can be shorter than the time that a goroutine takes to wake,
// so a helper watches for work for a moment before it sleeps.
package team

import (
	"runtime"
	"sync/atomic"
	"time"
)

// watch is how long a helper stays awake with nothing to do.
const watch = 200 * time.Microsecond

// A Team is its caller, who is worker 0, and some helpers. It runs one job at a time.
type Team struct {
	size int
	wake chan struct{}

	// Set before unclaimed rises, and left alone until unfinished is 0.
	job   func(worker, task int)
	tasks int

	unclaimed, unfinished atomic.Int64
	asleep                atomic.Int64
}

// Threads returns the number of threads to use when asked for n; 0 asks for all.
func Threads(n int) int {
	if n <= 0 {
		return runtime.GOMAXPROCS(0)
	}
	return n
}

// New starts a team of the given size. Close stops it.
func New(size int) *Team {
	t := &Team{size: size, wake: make(chan struct{}, size)}
	for worker := 1; worker < size; worker++ {
		go t.help(worker)
	}
	return t
}

// Each runs one job on a team of its own, of at most the given size.
func Each(size, tasks int, job func(worker, task int)) {
	t := New(min(size, tasks))
	defer t.Close()
	t.Run(tasks, job)
}

// Size returns the number of workers.
func (t *Team) Size() int { return t.size }

// Close lets the helpers go.
func (t *Team) Close() { close(t.wake) }

// Run calls job for each task from 0 up to tasks, and returns when all are done.
// Which worker gets which task varies, so results must not depend on it.
func (t *Team) Run(tasks int, job func(worker, task int)) {
	if t.size <= 1 || tasks == 1 {
		for task := range tasks {
			job(0, task)
		}
		return
	}
	t.job = job
	t.tasks = tasks
	t.unfinished.Store(int64(tasks))
	t.unclaimed.Store(int64(tasks))
	for range min(t.asleep.Load(), int64(tasks-1)) {
		select {
		case t.wake <- struct{}{}:
		default:
		}
	}
	t.work(0)
	for !await(func() bool { return t.unfinished.Load() == 0 }) {
		time.Sleep(watch / 4)
	}
}

func (t *Team) work(worker int) {
	for left := t.unclaimed.Load(); left > 0; left = t.unclaimed.Load() {
		if t.unclaimed.CompareAndSwap(left, left-1) {
			t.job(worker, t.tasks-int(left))
			t.unfinished.Add(-1)
		}
	}
}

// help works until the team is closed. A helper that falls asleep just as a job
// starts misses it, which costs only time: the caller works too.
func (t *Team) help(worker int) {
	for open := true; open; {
		for await(func() bool { return t.unclaimed.Load() > 0 }) {
			t.work(worker)
		}
		t.asleep.Add(1)
		_, open = <-t.wake
		t.asleep.Add(-1)
	}
}

// await spins until ready holds, for at most watch. It yields now and then, in
// case the worker that it waits for has no thread.
func await(ready func() bool) bool {
	for start := time.Now(); time.Since(start) < watch; runtime.Gosched() {
		for range 20000 {
			if ready() {
				return true
			}
		}
	}
	return false
}
