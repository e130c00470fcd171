package server

import (
	"context"
	"slices"

	"github.com/mixden/mixden/query"
	"github.com/mixden/mixden/table"
)

type predictRequest struct {
	Rows    rowList `json:"rows"`
	Mixture bool    `json:"mixture,omitzero"`
	query.Query
}

func (r *predictRequest) answer(ctx context.Context, c *call) error {
	source, layout, err := c.predictions(r.Rows, r.Query)
	if err != nil {
		return err
	}
	return c.describe(ctx, r.Query, source, len(r.Keep)+len(layout.Answers), r.Mixture)
}

type sampleRequest struct {
	Rows  rowList                `json:"rows"`
	Keep  []string               `json:"keep,omitzero"`
	Given map[string]query.Value `json:"given,omitzero"`
	query.Sampling
}

func (r *sampleRequest) answer(ctx context.Context, c *call) error {
	if err := r.Validate(); err != nil {
		return err
	}
	q := query.Query{Keep: r.Keep, Given: r.Given, Threads: 1}
	source, _, err := c.predictions(r.Rows, q)
	if err != nil {
		return err
	}
	if err := c.afford(c.rows*(len(c.about.Targets)+len(r.Keep)), r.Draws); err != nil {
		return excessive("%d draws for each of %d rows are over the limit of %d values; ask for fewer at a time",
			r.Draws, c.rows, c.opts.MaxValues)
	}
	err = c.reply.addTables(ctx, q.Sample(ctx, source, r.Sampling))
	c.notes = source.Notes()
	return err
}

// predictions reads the inputs, and the other columns that a query needs.
func (c *call) predictions(rows rowList, q query.Query) (*query.Source, query.Layout, error) {
	layout, err := c.checkQuery(q)
	if err != nil {
		return nil, layout, err
	}
	fields := slices.Clip(c.table.inputs)
	for _, name := range slices.Concat(q.Keep, layout.Reads) {
		if !slices.ContainsFunc(fields, func(f field) bool { return f.Name == name }) {
			fields = append(fields, field{table.Spec{Name: name}, true})
		}
	}
	data, err := reader{"rows", c.opts.MaxRows}.read(rows, fields)
	if err != nil {
		return nil, layout, err
	}
	c.rows = data.Len()
	return query.FromModel(c.table.model, data), layout, nil
}
