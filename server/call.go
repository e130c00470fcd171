package server

import (
	"context"
	"iter"
	"math"
	"net/http"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/answer"
	"github.com/mixden/mixden/table"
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
		return &sampleRequest{Draws: 1, WeightTemperature: 1, ScaleTemperature: 1}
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

// describe adds each distribution to the reply, whole or as the plan's columns.
func (c *call) describe(ctx context.Context, plan *answer.Plan, all distributions, whole bool) error {
	if whole {
		return c.reply.addMixtures(ctx, plan, all)
	}
	if all.Len() > 1 { // a single row is bounded by maxQuestions
		header, err := plan.Columns(window{all, 0, 0})
		if err != nil {
			return err
		}
		if err := c.afford(all.Len(), len(header.Columns())); err != nil {
			return err
		}
	}
	return c.reply.addTables(ctx, func(yield func(*table.Table, error) bool) {
		for w := range windows(all) {
			if !yield(plan.Columns(w)) {
				return
			}
		}
	})
}

// afford checks the size of an answer before it is worked out.
func (c *call) afford(rows, valuesEach int) error {
	if rows > 0 && valuesEach > c.opts.MaxValues/rows {
		return excessive("%d rows of %d values are over the limit of %d values; ask for less at a time", rows, valuesEach, c.opts.MaxValues)
	}
	return nil
}

// distributions is what a prediction and a forecast have in common.
type distributions interface {
	Len() int
	JointInto(dst *dist.Joint, row int)
}

// A window is some consecutive distributions, as an answer.Source.
type window struct {
	all      distributions
	from, to int
}

// windows cuts the work into pieces, between which a request can be given up.
func windows(all distributions) iter.Seq[window] {
	const size = 64
	return func(yield func(window) bool) {
		for from := 0; from < all.Len(); from += size {
			if !yield(window{all, from, min(from+size, all.Len())}) {
				return
			}
		}
	}
}

func (w window) Start() int                         { return w.from }
func (w window) Len() int                           { return w.to - w.from }
func (w window) JointInto(dst *dist.Joint, row int) { w.all.JointInto(dst, w.from+row) }

func (w window) Novelty(row int) float64 {
	if all, ok := w.all.(interface{ Novelty(row int) float64 }); ok {
		return all.Novelty(w.from + row)
	}
	return math.NaN()
}
