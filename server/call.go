package server

import (
	"context"
	"errors"
	"net/http"
	"reflect"
	"slices"

	"github.com/mixden/mixden/query"
)

// An operation is a route that puts the model to work.
type operation struct {
	path, summary string
	// forTables and forSeries say which kinds of model have it.
	forTables, forSeries bool
	newRequest           func() request
}

// A request is an operation's body, whose fields are its options.
type request interface {
	// answer fills the call's reply. It calls admit once it knows the cost, and before it does the work.
	answer(ctx context.Context, c *call) error
}

var operations = []operation{
	{
		path: "/v1/predict", summary: "Summarise the predicted distribution of each row, or of their total",
		forTables: true, newRequest: func() request { return new(predictRequest) },
	},
	{
		path: "/v1/sample", summary: "Draw random values from each row's distribution",
		forTables: true, newRequest: func() request { return &sampleRequest{Sampling: query.Sampling{Draws: 1}} },
	},
	{
		path: "/v1/explain", summary: "Split each row's prediction among its inputs",
		forTables: true, newRequest: func() request { return new(explainRequest) },
	},
	{
		path: "/v1/evaluate", summary: "Score the model on the text of a table that has the targets",
		forTables: true, newRequest: func() request { return new(evaluateRequest) },
	},
	{
		path: "/v1/forecast", summary: "Summarise the distribution of each step of the horizon, or of their total",
		forSeries: true, newRequest: func() request { return new(forecastRequest) },
	},
	{
		path: "/v1/read", summary: "Turn the text of a table into the rows that the other routes take",
		forTables: true, forSeries: true, newRequest: func() request { return new(readRequest) },
	},
}

func (s *served) offers(op operation) bool {
	return op.forTables && s.table != nil || op.forSeries && s.series != nil
}

// A call is one request being answered.
type call struct {
	*served
	opts   *Options
	ticket *ticket

	rows  int // predicted or forecast
	notes []string
	reply *reply
}

// statusClientLeft is nginx's status for a request that nobody waited for. It shows only in the metrics.
const statusClientLeft = 499

// work runs an operation within every limit.
func (h *Handler) work(op operation) endpoint {
	options := optionsOf(reflect.TypeOf(op.newRequest()).Elem())
	return func(w http.ResponseWriter, r *http.Request) error {
		t := &ticket{admission: h.admission}
		defer t.leave()
		body, err := t.receive(w, r, &h.opts)
		if err != nil {
			return err
		}
		ctx, cancel := context.WithTimeout(r.Context(), h.opts.Timeout)
		defer cancel()
		c := call{served: h.current.Load(), opts: &h.opts, ticket: t, reply: newReply()}
		w.Header().Set("Mixden-Model", c.about.ID)
		err = c.run(ctx, op, options, body)
		switch {
		case r.Context().Err() != nil:
			return refuse(statusClientLeft, "the request was cancelled")
		case ctx.Err() != nil && !errors.Is(err, errBusy):
			return refuse(http.StatusServiceUnavailable, "the answer took more than %v; ask for less at a time", h.opts.Timeout)
		case err != nil:
			return asProblem(err, options)
		}
		h.metrics.rows.Add(float64(c.rows))
		notes := slices.Clone(c.notes)
		for i, note := range notes {
			notes[i] = withoutFlags(note, options)
		}
		c.reply.finish(notes)
		t.deliver(w, c.reply, h.opts.Timeout)
		return nil
	}
}

func (c *call) run(ctx context.Context, op operation, options []option, body []byte) error {
	if !c.offers(op) {
		return refuse(http.StatusNotFound, "a model of the kind %q has no %s; /openapi.json lists its routes",
			c.about.Kind, op.path)
	}
	if err := c.ticket.awaitTurn(ctx); err != nil {
		return err
	}
	request := op.newRequest()
	if err := decode(body, request, options); err != nil {
		return err
	}
	return request.answer(ctx, c)
}

// describe adds each of a source's distributions to the reply, whole or as the query's columns.
func (c *call) describe(ctx context.Context, q query.Query, source *query.Source, whole bool) (err error) {
	q.Threads = 1
	if whole {
		err = c.reply.addMixtures(q.Mixtures(ctx, source))
	} else {
		err = c.reply.addTables(ctx, q.Parts(ctx, source))
	}
	c.notes = append(c.notes, source.Notes()...)
	return err
}
