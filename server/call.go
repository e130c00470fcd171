package server

import (
	"context"
	"net/http"

	"github.com/mixden/mixden/query"
)

// An operation is a route that puts the model to work.
type operation struct {
	path, summary string
	forecasts     bool // it needs a forecaster, and the others need a model of a table
	newRequest    func() request
}

// A request is an operation's body, whose fields are its options.
type request interface {
	answer(ctx context.Context, c *call) error
}

var operations = []operation{
	{"/v1/predict", "Summarise the predicted distribution of each row", false, func() request { return new(predictRequest) }},
	{"/v1/sample", "Draw random values from each row's distribution", false, func() request {
		return &sampleRequest{Sampling: query.Sampling{Draws: 1}}
	}},
	{"/v1/forecast", "Summarise the distribution of each step of the horizon", true, func() request { return new(forecastRequest) }},
}

func (s *served) offers(op operation) bool { return op.forecasts == (s.series != nil) }

// A call is one request being answered.
type call struct {
	*served
	opts *Options

	rows  int // predicted or forecast
	notes []string
	reply reply
}

func (c *call) run(ctx context.Context, op operation, body []byte) error {
	if !c.offers(op) {
		return refuse(http.StatusNotFound, "a model of the kind %q has no %s; /openapi.json lists its routes", c.about.Kind, op.path)
	}
	request := op.newRequest()
	if err := decode(body, request); err != nil {
		return err
	}
	return request.answer(ctx, c)
}

// describe adds each of so many distributions to the reply, whole or as the query's columns.
func (c *call) describe(ctx context.Context, q query.Query, source *query.Source, width int, whole bool) error {
	q.Threads = 1
	defer func() { c.notes = source.Notes() }()
	if whole {
		return c.reply.addMixtures(q.Mixtures(ctx, source))
	}
	if c.rows > 1 { // a single row is bounded by maxQuestions
		if err := c.afford(c.rows, width); err != nil {
			return err
		}
	}
	return c.reply.addTables(ctx, q.Parts(ctx, source))
}

// afford checks the size of an answer before it is worked out.
func (c *call) afford(rows, valuesEach int) error {
	if rows > 0 && valuesEach > c.opts.MaxValues/rows {
		return excessive("%d rows of %d values are over the limit of %d values; ask for less at a time", rows, valuesEach, c.opts.MaxValues)
	}
	return nil
}
