package query

import (
	"context"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/table"
)

// partCells is the most answers that are held at once, however wide the result.
const partCells = 1 << 19

// Answer returns a row of results for each of the source's rows, in order.
func (q Query) Answer(ctx context.Context, source *Source) (*table.Table, error) {
	return Collect(q.Parts(ctx, source))
}

// Collect joins the parts of a result into one table.
func Collect(parts iter.Seq2[*table.Table, error]) (*table.Table, error) {
	var all []*table.Table
	for part, err := range parts {
		if err != nil {
			return nil, err
		}
		all = append(all, part)
	}
	if len(all) == 1 {
		return all[0], nil
	}
	return table.Concat(all...)
}

// Parts is [Query.Answer] for a few thousand rows at a time, so that memory doesn't grow with the source. All parts
// have the same columns, and none spans two of the source's chunks.
func (q Query) Parts(ctx context.Context, source *Source) iter.Seq2[*table.Table, error] {
	return stream(func(emit func(*table.Table) error) error {
		p, err := newPlan(q, source.targets)
		if err != nil {
			return err
		}
		size := partCells/(len(p.answers)+1) + 1
		return eachPart(ctx, p, source, size, batch.answer, emit)
	})
}

// answer asks the plan's questions of some of the batch's rows.
func (b batch) answer(ctx context.Context, from, to int) (*table.Table, error) {
	width := len(b.plan.answers)
	places := make([]int, to-from)
	cells := slices.Repeat([]float64{math.NaN()}, len(places)*width) // [row][column]
	err := b.parallel(ctx, len(places), func(r *row, i int) error {
		if err := r.load(from + i); err != nil {
			return err
		}
		places[i] = r.index
		dst := cells[i*width:]
		for _, question := range b.plan.questions {
			if err := ctx.Err(); err != nil {
				return err
			}
			question.ask(r, dst[:question.width])
			dst = dst[question.width:]
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return b.chunk.result(places, b.plan.answers, cells)
}

// Describe answers for distributions that the caller has made, such as those of totals. mixtures[i] belongs to
// names[i], and has a distribution for each row of data. data may be nil if the query names no column.
//
// Each name is described by itself, so nothing can be given, and there are no covariances.
func (q Query) Describe(
	ctx context.Context,
	data *table.Table,
	names []string,
	mixtures [][]dist.Mixture,
) (*table.Table, error) {
	if len(names) != len(mixtures) {
		return nil, fmt.Errorf("there are %d names for %d lists of distributions", len(names), len(mixtures))
	}
	if data == nil {
		data = &table.Table{}
	}
	var columns []*table.Column
	for i, name := range names {
		if len(data.Columns()) > 0 && data.Len() != len(mixtures[i]) {
			return nil, fmt.Errorf("%q has %d distributions for %d rows", name, len(mixtures[i]), data.Len())
		}
		answers, err := q.Answer(ctx, fromMixtures(name, mixtures[i], data))
		if err != nil {
			return nil, err
		}
		columns = append(columns, answers.Columns()...)
		q.Keep = nil // the first name's answers have brought them
		q.KeepAsText = false
	}
	return newResult(columns)
}
