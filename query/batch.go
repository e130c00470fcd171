package query

import (
	"cmp"
	"context"

	"github.com/mixden/mixden/internal/team"
)

// A batch is a block of distributions, with all that is needed to answer for them.
type batch struct {
	block
	plan  *plan
	chunk *chunk
}

// eachBatch visits a source's rows in order.
func (p *plan) eachBatch(ctx context.Context, source *Source, visit func(batch) error) error {
	var current *chunk
	for b, err := range source.blocks(ctx, headingNames(p.reads)) {
		if err == nil && b.start == 0 {
			current, err = p.bind(b.data, source.keys, current)
		}
		if err != nil {
			return err
		}
		if err := visit(batch{block: b, plan: p, chunk: current}); err != nil {
			return err
		}
	}
	return nil
}

// eachPart emits what answer makes of a source's rows, up to size of them at a time. A chunk with no rows gives one
// empty part, so that its result has a header.
func eachPart[T any](
	ctx context.Context,
	p *plan,
	source *Source,
	size int,
	answer func(b batch, ctx context.Context, from, to int) (T, error),
	emit func(T) error,
) error {
	return p.eachBatch(ctx, source, func(b batch) error {
		for from := 0; from == 0 || from < b.rows; from += size {
			part, err := answer(b, ctx, from, min(from+size, b.rows))
			if err != nil {
				return err
			}
			if err := emit(part); err != nil {
				return err
			}
		}
		return nil
	})
}

// parallel shares numbered tasks among the query's threads, and returns the earliest one's error.
func (b batch) parallel(ctx context.Context, tasks int, do func(r *row, task int) error) error {
	const run = 16 // tasks taken together, so that threads don't write to the same cache lines
	errs := make([]error, (tasks+run-1)/run)
	rows := make([]*row, team.Threads(b.plan.query.Threads))
	team.Each(len(rows), len(errs), func(worker, i int) {
		if rows[worker] == nil {
			rows[worker] = newRow(b)
		}
		for task := i * run; task < min((i+1)*run, tasks) && errs[i] == nil; task++ {
			errs[i] = ctx.Err()
			if errs[i] == nil {
				errs[i] = do(rows[worker], task)
			}
		}
	})
	return cmp.Or(errs...)
}
