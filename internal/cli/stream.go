package cli

import (
	"context"
	"errors"
	"iter"
	"os"
	"runtime/debug"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/answer"
	"github.com/mixden/mixden/table"
)

// collectSooner is for a command that streams. What it holds has few pointers, so to collect
// the garbage more often costs little time, and takes a quarter off the memory.
func collectSooner() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(50)
	}
}

// chunks reads a table in flat memory, a chunk ahead of its caller, and tells the user what the reader left out.
func (in input) chunks(ctx context.Context, path string) iter.Seq2[*table.Table, error] {
	collectSooner()
	chunks := in.Chunks(path)
	if path == standard {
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
	query answer.Query
	in    input
	path  string
}

// An answerer makes results of a few thousand rows' distributions.
type answerer[T any] func(*answer.Plan, *mixden.Prediction) iter.Seq2[T, error]

func (j job) writeTable(ctx context.Context, out output, answers answerer[*table.Table]) error {
	j.query.KeepAsText = j.query.KeepAsText || out.isUntyped() // so that no later chunk can be of another kind
	return out.writeStream(ctx, func(ctx context.Context) iter.Seq2[*table.Table, error] { return results(ctx, j, answers) })
}

// results yields what answers makes of each few thousand rows, in order. Reading, computing and the
// caller's writing overlap. The counted notes come last, once they are known.
func results[T any](ctx context.Context, j job, answers answerer[T]) iter.Seq2[T, error] {
	return ahead(ctx, func(yield func(T, error) bool) {
		errLeft := errors.New("no more results are wanted")
		err := j.each(ctx, func(plan *answer.Plan, part *mixden.Prediction) error {
			for result, err := range answers(plan, part) {
				if err != nil {
					return err
				} else if !yield(result, nil) {
					return errLeft
				}
			}
			return nil
		})
		if err != nil && !errors.Is(err, errLeft) {
			yield(*new(T), err)
		}
	})
}

// inWindows answers by a method of the plan, for so many rows at a time.
func inWindows[T any](method func(*answer.Plan, answer.Source) (T, error), rows func(*answer.Plan) int) answerer[T] {
	return func(plan *answer.Plan, part *mixden.Prediction) iter.Seq2[T, error] {
		return func(yield func(T, error) bool) {
			for from, size := 0, rows(plan); from == 0 || from < part.Len(); from += size {
				if !yield(method(plan, window{part, from, min(size, part.Len()-from)})) {
					return
				}
			}
		}
	}
}

// A window is some of a prediction's rows, as an answer.Source.
type window struct {
	part       *mixden.Prediction
	from, rows int
}

func (w window) Start() int                         { return w.part.Start() + w.from }
func (w window) Len() int                           { return w.rows }
func (w window) JointInto(dst *dist.Joint, row int) { w.part.JointInto(dst, w.from+row) }
func (w window) Novelty(row int) float64            { return w.part.Novelty(w.from + row) }

func (j job) each(ctx context.Context, visit func(*answer.Plan, *mixden.Prediction) error) error {
	var plan *answer.Plan
	surprises := j.model.NewSurprises()
	j.in.Verbatim = j.query.Keep
	for chunk, err := range j.in.like(j.model).chunks(ctx, j.path) {
		switch {
		case err != nil:
		case plan == nil:
			plan, err = j.query.Plan(j.model.Targets(), chunk)
		default:
			plan, err = plan.Next(chunk)
		}
		if err == nil {
			err = surprises.Add(chunk)
		}
		if err != nil {
			return err
		}
		for part, err := range j.model.PredictParts(ctx, chunk) {
			if err == nil {
				err = visit(plan, part)
			}
			if err != nil {
				return err
			}
		}
	}
	notes(surprises.Notes())
	return nil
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
