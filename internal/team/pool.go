package team

import (
	"context"
	"sync"
)

// A Pool keeps workers, such as sets of buffers, from one job to the next. It is safe for concurrent use.
type Pool[W any] struct{ idle sync.Pool }

// NewPool returns a Pool that calls create whenever no worker is idle.
func NewPool[W any](create func() *W) *Pool[W] {
	return &Pool[W]{sync.Pool{New: func() any { return create() }}}
}

// Get returns a worker for the caller alone.
func (p *Pool[W]) Get() *W { return p.idle.Get().(*W) }

// Put takes a worker back.
func (p *Pool[W]) Put(worker *W) { p.idle.Put(worker) }

// Each calls job for each task, on at most so many threads (0 is all), each with a worker of its own.
// Once ctx has ended it starts no more tasks, and returns ctx's error.
func (p *Pool[W]) Each(ctx context.Context, threads, tasks int, job func(worker *W, task int)) error {
	workers := make([]*W, min(Threads(threads), tasks))
	Each(len(workers), tasks, func(i, task int) {
		if ctx.Err() != nil {
			return
		}
		if workers[i] == nil {
			workers[i] = p.Get()
		}
		job(workers[i], task)
	})
	for _, worker := range workers {
		if worker != nil {
			p.Put(worker)
		}
	}
	return ctx.Err()
}
