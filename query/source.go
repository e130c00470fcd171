package query

import (
	"context"
	"iter"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/forecast"
	"github.com/mixden/mixden/internal/schema"
	"github.com/mixden/mixden/table"
)

// A Source is rows that each have a predicted distribution. It predicts as a query reads it, and belongs to one
// goroutine at a time.
type Source struct {
	targets []target
	// keys names the columns that label the rows, which every result starts with.
	keys []string
	// blocks is given the names of the columns that the query reads.
	blocks func(ctx context.Context, reads []string) iter.Seq2[block, error]
	notes  []string
}

// A block is the distributions of some consecutive rows of a chunk of data.
type block struct {
	data *table.Table
	// start is the place of the first row in the chunk. Each chunk's first block starts at 0.
	start, rows int
	// joint and novelty count rows from start. novelty is nil where there is no such measure.
	joint   func(dst *dist.Joint, row int)
	novelty func(row int) float64
}

// Notes has a sentence for each thing about the rows that makes their results less sure, such as a category that the
// model has never met. It is complete once a query has read the last row.
func (s *Source) Notes() []string { return s.notes }

// FromModel returns a model's predictions for the rows of a table.
func FromModel(model *mixden.Model, data *table.Table) *Source {
	return FromChunks(model, func(yield func(*table.Table, error) bool) { yield(data, nil) })
}

// FromChunks is [FromModel] for a table that comes in chunks, as from [table.Options.Chunks]. Results don't depend on
// where the chunks end.
func FromChunks(model *mixden.Model, chunks iter.Seq2[*table.Table, error]) *Source {
	s := &Source{targets: targetsOf(model)}
	s.blocks = func(ctx context.Context, _ []string) iter.Seq2[block, error] {
		return stream(func(emit func(block) error) error {
			surprises := model.NewSurprises()
			for chunk, err := range chunks {
				if err != nil {
					return err
				}
				if err := surprises.Add(chunk); err != nil {
					return err
				}
				if err := predictChunk(ctx, model, chunk, emit); err != nil {
					return err
				}
			}
			s.notes = surprises.Notes()
			return nil
		})
	}
	return s
}

func predictChunk(ctx context.Context, model *mixden.Model, chunk *table.Table, emit func(block) error) error {
	for part, err := range model.PredictParts(ctx, chunk) {
		if err != nil {
			return err
		}
		b := block{data: chunk, start: part.Start(), rows: part.Len(), joint: part.JointInto, novelty: part.Novelty}
		if err := emit(b); err != nil {
			return err
		}
		part.Release()
	}
	return nil
}

// FromForecast returns the steps of a forecast. Each result starts with the series and the time. A value that names a
// column is looked up by [forecast.Forecast.Column].
func FromForecast(f *forecast.Forecast) *Source {
	keys := f.Keys()
	s := &Source{targets: numericTargets(f.Targets()), keys: columnNames(keys), notes: f.Notes()}
	s.blocks = func(_ context.Context, reads []string) iter.Seq2[block, error] {
		return stream(func(emit func(block) error) error {
			data, err := withColumns(keys, f, reads)
			if err != nil {
				return err
			}
			return emit(block{data: data, rows: f.Len(), joint: f.JointInto})
		})
	}
	return s
}

// withColumns returns a forecast's keys, and the named columns of its history or future that those lack.
func withColumns(keys *table.Table, f *forecast.Forecast, names []string) (*table.Table, error) {
	columns := keys.Columns()
	for _, name := range names {
		if schema.IndexOf(columnNames(keys), name) >= 0 {
			continue
		}
		column, err := f.Column(name)
		if err != nil {
			return nil, err
		}
		columns = append(columns, column)
	}
	return table.New(columns...)
}

// fromMixtures returns the distributions of one target, one for each row of data.
func fromMixtures(name string, mixtures []dist.Mixture, data *table.Table) *Source {
	joint := func(dst *dist.Joint, row int) { *dst = mixtures[row].Joint() }
	s := &Source{targets: numericTargets([]string{name})}
	if len(mixtures) > 0 {
		s.targets[0] = newTarget(0, name, mixtures[0].Transform)
	}
	s.blocks = func(context.Context, []string) iter.Seq2[block, error] {
		return stream(func(emit func(block) error) error {
			return emit(block{data: data, rows: len(mixtures), joint: joint})
		})
	}
	return s
}

func columnNames(t *table.Table) []string {
	var names []string
	for _, column := range t.Columns() {
		names = append(names, column.Name())
	}
	return names
}
