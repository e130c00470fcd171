package server

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/mixden/mixden/internal/answer"
	"github.com/mixden/mixden/table"
)

type predictRequest struct {
	subject
	questions
}

func (r *predictRequest) answer(ctx context.Context, c *call) error {
	query, err := r.query()
	if err != nil {
		return err
	}
	return c.predict(ctx, r.Rows, r.complete(query), func(plan *answer.Plan, all distributions) error {
		return c.describe(ctx, plan, all, r.Mixture)
	})
}

type sampleRequest struct {
	subject
	Draws             int     `json:"draws,omitzero" doc:"The number for each row. The default is 1."`
	Seed              uint64  `json:"seed,omitzero" doc:"The same seed gives the same draws. The default is 0."`
	WeightTemperature float64 `json:"weight_temperature,omitzero" doc:"Raise the mixing weights to the power of 1 over this. The default is 1."`
	ScaleTemperature  float64 `json:"scale_temperature,omitzero" doc:"Multiply the scales by this. The default is 1."`
}

func (r *sampleRequest) answer(ctx context.Context, c *call) error {
	sampling := answer.Sampling{Draws: r.Draws, Seed: r.Seed, WeightTemperature: r.WeightTemperature, ScaleTemperature: r.ScaleTemperature}
	if err := sampling.Validate(); err != nil {
		return err
	}
	return c.predict(ctx, r.Rows, r.complete(answer.Query{}), func(plan *answer.Plan, all distributions) error {
		if err := c.afford(all.Len()*(len(c.about.Targets)+len(r.Keep)), r.Draws); err != nil {
			return excessive("%d draws for each of %d rows are over the limit of %d values; ask for fewer at a time", r.Draws, all.Len(), c.opts.MaxValues)
		}
		return c.reply.addTables(ctx, plan.Sample(window{all, 0, all.Len()}, sampling))
	})
}

// predict reads the rows, plans the query, and hands their distributions to use, which must not keep them.
func (c *call) predict(ctx context.Context, rows rowList, query answer.Query, use func(*answer.Plan, distributions) error) error {
	if err := checkQuery(query); err != nil {
		return err
	}
	data, err := reader{"rows", c.opts.MaxRows}.read(rows, c.table.fields(query))
	if err != nil {
		return err
	}
	plan, err := query.Plan(c.table.targets, data)
	if err != nil {
		return err
	}
	c.rows = data.Len()
	if one := c.table.predictOne(data); one != nil {
		defer c.table.spare.Put(one)
		return use(plan, one)
	}
	prediction, err := c.table.model.Predict(ctx, data)
	if err != nil {
		return err
	}
	c.notes = prediction.Notes()
	return use(plan, prediction)
}

// fields lists the inputs, then the other columns that a query reads.
func (m *tableModel) fields(query answer.Query) []field {
	names := slices.Concat(query.Keep, slices.DeleteFunc(operands(query), func(text string) bool {
		_, err := strconv.ParseFloat(text, 64)
		return err == nil || text == ""
	}))
	if len(query.Stats) > 0 {
		// Statistics such as pit need the targets' recorded values, and can't be planned without them.
		if _, err := (answer.Query{Stats: query.Stats}).Plan(m.targets, nil); errors.Is(err, table.ErrNoColumn) {
			names = append(names, m.targets...)
		}
	}
	fields := slices.Clip(m.inputs)
	for _, name := range names {
		if !slices.ContainsFunc(fields, func(f field) bool { return f.Name == name }) {
			fields = append(fields, field{table.Spec{Name: name}, true})
		}
	}
	return fields
}
