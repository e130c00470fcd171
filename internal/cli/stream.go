package cli

import (
	"context"
	"iter"
	"os"
	"runtime/debug"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/query"
	"github.com/mixden/mixden/table"
)

// collectSooner is for a command that streams. What it holds has few pointers, so to collect
// the garbage more often costs little time, and takes a quarter off the memory.
func collectSooner() {
	if os.Getenv("GOGC") == "" && client.Load() == nil { // the bridge may go on to other work
		debug.SetGCPercent(50)
	}
}

// chunks reads a table in flat memory, a chunk ahead of its caller, and tells the user what the reader left out.
func (in input) chunks(ctx context.Context, path string) iter.Seq2[*table.Table, error] {
	collectSooner()
	chunks := in.Chunks(path)
	if content := attached(path); content != nil {
		in.Name = path
		chunks = in.ChunksAt(content, content.Size())
	} else if path == standard {
		in.Name = standardInput
		chunks = in.ReadChunks(os.Stdin)
	}
	return func(yield func(*table.Table, error) bool) {
		for chunk, err := range ahead(ctx, chunks) {
			if err == nil {
				readerNotes(chunk)
			}
			if !yield(chunk, err) {
				return
			}
		}
	}
}

// ahead works out the next item on another goroutine while the caller deals with this one.
// It ends at the first error, or with ctx even if that goroutine is waiting for input.
func ahead[T any](ctx context.Context, items iter.Seq2[T, error]) iter.Seq2[T, error] {
	type item struct {
		value T
		err   error
	}
	return func(yield func(T, error) bool) {
		ready, left := make(chan item), make(chan struct{})
		defer close(left)
		go func() {
			defer close(ready)
			for value, err := range items {
				select {
				case ready <- item{value, err}:
				case <-left:
					return
				}
			}
		}()
		for {
			next, more := item{}, true
			select {
			case next, more = <-ready:
			case <-ctx.Done():
				next.err = ctx.Err()
			}
			if !more || !yield(next.value, next.err) || next.err != nil {
				return
			}
		}
	}
}

// A job has a result for each row of a file.
type job struct {
	model *mixden.Model
	query query.Query
	in    input
	path  string
}

// An asking is a method of a query, which yields results for a source's rows.
type asking[T any] func(query.Query, context.Context, *query.Source) iter.Seq2[T, error]

func (j job) writeTable(ctx context.Context, out output, ask asking[*table.Table]) error {
	if out.isUntyped() && len(j.query.Keep) > 0 {
		j.query.KeepAsText = true // so that no later chunk can be of another kind
	}
	return out.writeStream(ctx, func(ctx context.Context) iter.Seq2[*table.Table, error] { return results(ctx, j, ask) })
}

// results yields a job's results in order, and then tells the user the notes. Reading, computing and the caller's
// writing overlap.
func results[T any](ctx context.Context, j job, ask asking[T]) iter.Seq2[T, error] {
	j.in.Verbatim = j.query.Keep
	model := j.model.WithThreads(j.query.Threads)
	source := query.FromChunks(model, j.in.like(model).chunks(ctx, j.path))
	return func(yield func(T, error) bool) {
		for result, err := range ahead(ctx, ask(j.query, ctx, source)) {
			if !yield(result, err) || err != nil {
				return
			}
		}
		notes(source.Notes())
	}
}

// A thinning keeps evenly spaced rows of a table that comes in chunks, by doubling its stride as they go by.
type thinning struct {
	most         int // rows to keep
	kept         *table.Table
	seen, stride int
}

func (t *thinning) add(chunk *table.Table) (err error) {
	t.stride = max(t.stride, 1)
	taken := chunk.Take(every(t.stride, (t.stride-t.seen%t.stride)%t.stride, chunk.Len()))
	if t.seen += chunk.Len(); t.kept != nil {
		if taken, err = table.Concat(t.kept, taken); err != nil {
			return err
		}
	}
	for t.kept = taken; t.kept.Len() > t.most; t.stride *= 2 {
		t.kept = t.kept.Take(every(2, 0, t.kept.Len()))
	}
	return nil
}

func every(stride, from, to int) (rows []int) {
	for row := from; row < to; row += stride {
		rows = append(rows, row)
	}
	return rows
}

// observed shows each chunk to watch on its way.
func observed(chunks mixden.Stream, watch func(*table.Table) error) mixden.Stream {
	return func(yield func(*table.Table, error) bool) {
		for chunk, err := range chunks {
			if err == nil {
				err = watch(chunk)
			}
			if !yield(chunk, err) {
				return
			}
		}
	}
}
