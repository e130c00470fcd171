package query

import (
	"context"
	"encoding/json"
	"iter"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/table"
)

// A Mixture is a row's whole distribution, in the form that [Query.Mixtures] writes as JSON.
type Mixture struct {
	// Row is the row's place in its source, from 0.
	Row  int            `json:"row"`
	Keep map[string]any `json:"keep,omitempty"`
	// Targets names the dimensions of Joint.
	Targets []string `json:"targets"`
	// Components describes each component in each target's own units, whereas Joint is latent.
	Components map[string][]dist.Part `json:"components"`
	dist.Joint
}

// Mixtures yields a [Mixture] as JSON for each of the source's rows, in parts of bounded size. The query may give
// targets and keep columns, and must ask nothing else.
func (q Query) Mixtures(ctx context.Context, source *Source) iter.Seq2[[]json.RawMessage, error] {
	const partRows = 64 // at up to some hundreds of kilobytes each
	return stream(func(emit func([]json.RawMessage) error) error {
		p, err := newRowsPlan(q, source, "whole mixtures")
		if err != nil {
			return err
		}
		return eachPart(ctx, p, source, partRows, batch.mixtures, emit)
	})
}

// newRowsPlan plans a query for a result that answers no questions.
func newRowsPlan(q Query, source *Source, result string) (*plan, error) {
	q, err := q.rowsOnly(result)
	if err != nil {
		return nil, err
	}
	return newPlan(q, source.targets)
}

func (b batch) mixtures(ctx context.Context, from, to int) ([]json.RawMessage, error) {
	lines := make([]json.RawMessage, to-from)
	kept := b.chunk.kept.Columns()
	err := b.parallel(ctx, len(lines), func(r *row, i int) (err error) {
		if err := r.load(from + i); err != nil {
			return err
		}
		lines[i], err = json.Marshal(r.mixture(kept))
		return err
	})
	return lines, err
}

func (r *row) mixture(kept []*table.Column) Mixture {
	m := Mixture{Row: r.number(), Keep: map[string]any{}, Components: map[string][]dist.Part{}, Joint: r.conditional}
	for _, column := range kept {
		m.Keep[column.Name()] = cell(column, r.index)
	}
	for _, t := range r.plan.targets {
		if r.place[t.index] >= 0 {
			m.Targets = append(m.Targets, t.name)
			m.Components[t.name] = r.marginal(t).Parts(nil)
		}
	}
	return m
}

func cell(column *table.Column, row int) any {
	switch text := column.Text(row); {
	case text == "":
		return nil
	case column.Kind() == table.Number:
		return column.Floats()[row]
	default:
		return text
	}
}
