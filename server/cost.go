package server

import (
	"context"

	"github.com/mixden/mixden/table"
)

// Estimates of memory, in bytes. Each errs on the high side.
const (
	numberBytes    = 25  // a number as JSON
	cellBytes      = 32  // a value of the result, on its way into a table
	componentBytes = 256 // one target of a mixture's component, as JSON
	// partCells and partRows are the most that package query holds at once.
	partCells = 1 << 19
	partRows  = 4096
)

// predictionWork is the cost of running the model on a row, in the units of [query.Layout.Work].
const predictionWork = 10

// A result is the shape of an answer.
type result struct {
	rows, columns float64
	// nameBytes is the length of a row's keys, and valueBytes is at least that of its values.
	nameBytes, valueBytes float64
}

// newResult describes so many rows that have a value under each name.
func (s *served) newResult(rows float64, names []string) result {
	r := result{rows: rows}
	for _, name := range names {
		r.addColumn(name, max(numberBytes, s.longestClass))
	}
	return r
}

func (r *result) addColumn(name string, valueBytes int) {
	r.columns++
	r.nameBytes += float64(len(name) + len(`"":,`))
	r.valueBytes += float64(valueBytes)
}

// copy adds columns of the request's rows.
func (r *result) copy(data *table.Table, names []string) {
	for _, name := range names {
		longest := numberBytes
		if column, err := data.Column(name); err == nil {
			longest = max(longest, longestJSON(column.Levels()))
		}
		r.addColumn(name, longest)
	}
}

// longestJSON bounds the length of any of some texts as a JSON string.
func longestJSON(texts []string) (longest int) {
	for _, text := range texts {
		size := len(`""`)
		for _, b := range []byte(text) {
			size++
			if b < ' ' || b == '"' || b == '\\' || b > '~' {
				size += len(`u0000`)
			}
		}
		longest = max(longest, size)
	}
	return longest
}

// addMixtures adds a whole distribution to each row.
func (r *result) addMixtures(s *served) {
	targets := float64(len(s.about.Targets))
	r.valueBytes += float64(s.components) * targets * (componentBytes + numberBytes*targets)
}

// predicting returns the cost of running the model on so many rows, and of some more work for each.
func (s *served) predicting(rows, workEach float64) cost {
	targets := float64(len(s.about.Targets))
	bytesEach := 128 + 4*float64(s.components)*(2+targets*(targets+3)/2)
	return cost{work: rows * (predictionWork + workEach), memory: min(rows, partRows) * bytesEach}
}

// admit checks the size of an answer before it is worked out, and waits until there is room for it and for the work.
func (c *call) admit(ctx context.Context, r result, work cost) error {
	values := r.rows * r.columns
	if r.rows > 1 && values > float64(c.opts.MaxValues) { // a single row is bounded by maxQuestions
		return excessive("%.0f rows of %.0f values are over the limit of %d values; ask for less at a time",
			r.rows, r.columns, c.opts.MaxValues)
	}
	if r.rows*r.nameBytes > maxReplyBytes {
		return errLongReply
	}
	const buffered = 1 << 16 // cells that the writer spells before it hands them over
	rowBytes := r.nameBytes + r.valueBytes
	text := min(r.rows*rowBytes, maxReplyBytes)
	writing := min(text, rowBytes*(1+buffered/max(r.columns, 1)))
	work.memory += text + writing + cellBytes*min(values, partCells)
	return c.ticket.awaitAnswer(ctx, work)
}
