package server

import (
	"cmp"
	"context"
	"slices"

	"github.com/mixden/mixden/explain"
	"github.com/mixden/mixden/portfolio"
	"github.com/mixden/mixden/query"
	"github.com/mixden/mixden/table"
)

type predictRequest struct {
	Rows    rowList `json:"rows"`
	Mixture bool    `json:"mixture,omitzero" doc:"Give each row's whole distribution instead."`
	Over    string  `json:"over,omitzero" doc:"\"total\" asks the questions of the rows' sum."`
	portfolio.Options
	query.Query
}

func (r *predictRequest) answer(ctx context.Context, c *call) error {
	switch {
	case r.Over == "total":
		return r.answerForTotal(ctx, c)
	case r.Over != "":
		return invalid(`"over" can only be "total"`)
	case r.By != nil || r.Draws != 0 || r.Seed != 0:
		return invalid(`"by", "draws" and "seed" need "over": "total"`)
	}
	data, layout, err := c.readRows(r.Rows, r.Query, r.Keep)
	if err != nil {
		return err
	}
	rows := float64(data.Len())
	shape := c.newResult(rows, layout.Answers)
	shape.copy(data, r.Keep)
	if r.Mixture {
		shape.addMixtures(c.served)
	}
	if err := c.admit(ctx, shape, c.predicting(rows, float64(layout.Work))); err != nil {
		return err
	}
	return c.describe(ctx, r.Query, query.FromModel(c.table.model, data), r.Mixture)
}

func (r *predictRequest) answerForTotal(ctx context.Context, c *call) error {
	if r.Mixture {
		return invalid(`"mixture" can't go with "over"`)
	}
	if len(r.By) > maxQuestions {
		return errLongQuery
	}
	r.Options.Threads = 1
	r.Query.Threads = 1
	sum, err := portfolio.New(c.table.model, r.Options)
	if err := cmp.Or(err, portfolio.Check(r.Query)); err != nil {
		return err
	}
	data, layout, err := c.readRows(r.Rows, r.Query, r.By)
	if err != nil {
		return err
	}
	groups := countGroups(data, r.By)
	shape := c.newResult(float64(groups), layout.Answers)
	shape.copy(data, r.By)
	work := c.predicting(float64(data.Len()), 0)
	work.work += smallWork // even one total takes thousands of draws
	work.memory += float64(sum.Memory(groups))
	if err := c.admit(ctx, shape, work); err != nil {
		return err
	}
	if err := sum.Add(ctx, data); err != nil {
		return err
	}
	totals, err := sum.Answer(ctx, r.Query)
	if err != nil {
		return err
	}
	c.notes = sum.Notes()
	return c.reply.addTable(ctx, totals)
}

type sampleRequest struct {
	Rows       rowList                `json:"rows"`
	Keep       []string               `json:"keep,omitzero"`
	KeepAsText bool                   `json:"keep_as_text,omitzero"`
	Given      map[string]query.Value `json:"given,omitzero"`
	query.Sampling
}

func (r *sampleRequest) answer(ctx context.Context, c *call) error {
	if err := r.Validate(); err != nil {
		return err
	}
	q := query.Query{Keep: r.Keep, KeepAsText: r.KeepAsText, Given: r.Given, Threads: 1}
	data, _, err := c.readRows(r.Rows, q, r.Keep)
	if err != nil {
		return err
	}
	draws := float64(data.Len()) * float64(r.Draws)
	shape := c.newResult(draws, c.model.Targets())
	shape.copy(data, r.Keep)
	if draws*shape.columns > float64(c.opts.MaxValues) {
		return excessive("%d draws for each of %d rows are over the limit of %d values; ask for fewer at a time",
			r.Draws, data.Len(), c.opts.MaxValues)
	}
	shape.valueBytes += float64(len(`"row":10000,"draw":1000000,`)) // which don't count as values
	if err := c.admit(ctx, shape, c.predicting(float64(data.Len()), float64(r.Draws))); err != nil {
		return err
	}
	source := query.FromModel(c.table.model, data)
	err = c.reply.addTables(ctx, q.Sample(ctx, source, r.Sampling))
	c.notes = source.Notes()
	return err
}

type explainRequest struct {
	Rows rowList `json:"rows"`
	explain.Options
}

func (r *explainRequest) answer(ctx context.Context, c *call) error {
	if err := r.Validate(); err != nil {
		return err
	}
	data, _, err := c.readRows(r.Rows, query.Query{Keep: r.Keep, KeepAsText: r.KeepAsText}, r.Keep)
	if err != nil {
		return err
	}
	var names []string
	for _, target := range c.model.Targets() {
		names = append(names, target+"_"+r.Of, target+"_base")
		for _, input := range c.table.inputs {
			names = append(names, target+"_from_"+input.Name)
		}
	}
	inputs := len(c.table.inputs)
	each := float64(r.Predictions(inputs))
	work := cost{
		work:   float64(data.Len()) * each * predictionWork,
		memory: (each + float64(data.Len())) * (c.predicting(1, 0).memory + cellBytes*float64(inputs)),
	}
	shape := c.newResult(float64(data.Len()), names)
	shape.copy(data, r.Keep)
	if err := c.admit(ctx, shape, work); err != nil {
		return err
	}
	r.Threads = 1
	explainer, err := explain.New(ctx, c.table.model, r.Options)
	if err != nil {
		return err
	}
	parts, err := explainer.Table(ctx, data)
	if err != nil {
		return err
	}
	surprises := c.table.model.NewSurprises()
	if err := surprises.Add(data); err != nil {
		return err
	}
	c.notes = surprises.Notes()
	return c.reply.addTable(ctx, parts)
}

// readRows reads the inputs, the columns that a query reads, and some others.
func (c *call) readRows(rows rowList, q query.Query, others []string) (*table.Table, query.Layout, error) {
	layout, err := c.checkQuery(q)
	if err != nil {
		return nil, layout, err
	}
	fields := withUntyped(c.table.inputs, slices.Concat(others, layout.Reads))
	data, err := reader{"rows", c.opts.MaxRows}.read(rows, fields)
	if err != nil {
		return nil, layout, err
	}
	c.rows = data.Len()
	return data, layout, nil
}

// countGroups returns the number of different values that some columns have together. With no columns it is 1.
func countGroups(data *table.Table, names []string) int {
	type key struct {
		group int // by the earlier columns
		text  string
	}
	groups := make([]int, data.Len())
	count := 1
	for _, name := range names {
		column, err := data.Column(name)
		if err != nil {
			continue
		}
		numbers := map[key]int{}
		for row, group := range groups {
			k := key{group, column.Text(row)}
			if _, seen := numbers[k]; !seen {
				numbers[k] = len(numbers)
			}
			groups[row] = numbers[k]
		}
		count = len(numbers)
	}
	return count
}
