package server

import (
	"cmp"
	"context"
	"slices"

	"github.com/mixden/mixden/forecast"
	"github.com/mixden/mixden/query"
	"github.com/mixden/mixden/table"
)

// A seriesModel is a forecaster, ready to serve.
type seriesModel struct {
	model           *forecast.Model
	series          []string
	hasKnown        bool
	history, future []field
}

func (s *served) setSeriesModel(model *forecast.Model) {
	info := model.Info()
	m := &seriesModel{model: model.WithThreads(1), series: info.SeriesColumns, hasKnown: len(info.Known) > 0}
	s.series = m
	s.about = about{Kind: info.Kind, Targets: aboutTargets(info.Targets), Horizon: model.Horizon(), Step: info.Step}
	s.components = 128 // a forecaster doesn't say, and none has more
	specs := model.ReadOptions().Specs
	for _, role := range []struct {
		name    string
		columns []string
	}{
		{"time", info.Time},
		{"series", info.SeriesColumns},
		{"known", info.Known},
		{"past", slices.Concat(model.Targets(), info.Past)},
		{"static", info.Static},
	} {
		for _, spec := range specs {
			if !slices.Contains(role.columns, spec.Name) {
				continue
			}
			f := field{Spec: spec, optional: role.name == "time" && info.Form == "numbered"}
			m.history = append(m.history, f)
			if role.name != "past" && role.name != "static" {
				f.optional = f.optional || role.name == "series" // one future may serve every series
				m.future = append(m.future, f)
			}
			in := aboutInput{Name: spec.Name, Type: spec.Kind.String(), Role: role.name}
			if spec.Kind == table.Time {
				in.Zone = cmp.Or(spec.Zone, info.Timezone)
			}
			s.about.Inputs = append(s.about.Inputs, in)
		}
	}
}

// stepBytes is the memory for a step of one column of a history, with the pool's work on it.
const stepBytes = 64

// stepsFor returns the most steps that so many rows may span, the gaps between them included.
func stepsFor(rows int) int { return 20_000 + 20*rows }

type forecastRequest struct {
	History rowList `json:"history" doc:"The series so far. Each row needs a key for every input."`
	Future  rowList `json:"future,omitzero" doc:"The known columns over the horizon, if there are any."`
	Horizon int     `json:"horizon,omitzero" doc:"Forecast only so many steps."`
	Mixture bool    `json:"mixture,omitzero" doc:"Give each step's whole distribution instead."`
	query.Query
	query.Paths
}

func (r *forecastRequest) drawsPaths() bool { return !r.IsZero() }

func (r *forecastRequest) answer(ctx context.Context, c *call) error {
	layout, err := r.check(c)
	if err != nil {
		return err
	}
	history, future, err := r.read(c, slices.Concat(layout.Reads, r.TotalBy))
	if err != nil {
		return err
	}
	model, err := c.series.model.WithHorizon(cmp.Or(r.Horizon, c.about.Horizon))
	if err != nil {
		return err
	}
	if err := r.admit(ctx, c, layout, history, model.Horizon()); err != nil {
		return err
	}
	next, err := model.WithMaxSteps(stepsFor(history.Len())).Forecast(ctx, history, future)
	if err != nil {
		return err
	}
	c.rows = next.Len()
	if !r.drawsPaths() {
		return c.describe(ctx, r.Query, query.FromForecast(next), r.Mixture)
	}
	r.Threads = 1
	c.notes = next.Notes()
	return c.reply.addTables(ctx, r.Query.Paths(ctx, next, r.Paths))
}

func (r *forecastRequest) check(c *call) (query.Layout, error) {
	if len(r.TotalBy) > maxQuestions {
		return query.Layout{}, errLongQuery
	}
	layout, err := c.checkQuery(r.Query)
	switch {
	case err != nil:
		return layout, err
	case len(r.Keep) > 0:
		return layout, invalid(`a forecast's steps have no columns to keep`)
	case r.Future.given() && !c.series.hasKnown && len(layout.Reads) == 0:
		return layout, invalid(`this model has no known columns, so it can't use "future"; leave it out`)
	case !r.drawsPaths():
		return layout, nil
	case r.Mixture:
		return layout, invalid(`"mixture" can't go with paths or totals`)
	}
	return layout, r.Paths.Validate()
}

// read reads the model's columns, and any others from whichever list has them. future is nil if there is none.
func (r *forecastRequest) read(c *call, others []string) (history, future *table.Table, err error) {
	withOthers := func(own []field) []field {
		fields := withUntyped(own, others)
		for i := len(own); i < len(fields); i++ {
			fields[i].optional = true
		}
		return fields
	}
	history, err = reader{"history", c.opts.MaxRows}.read(r.History, withOthers(c.series.history))
	if err != nil || !r.Future.given() {
		return history, nil, err
	}
	future, err = reader{"future", c.opts.MaxRows}.read(r.Future, withOthers(c.series.future))
	return history, future, err
}

func (r *forecastRequest) admit(
	ctx context.Context,
	c *call,
	layout query.Layout,
	history *table.Table,
	horizon int,
) error {
	series := countGroups(history, c.series.series)
	if series*horizon > c.opts.MaxRows {
		return excessive("%d series of %d steps are over the limit of %d rows; send fewer at a time",
			series, horizon, c.opts.MaxRows)
	}
	steps := float64(series * horizon)
	work := c.predicting(steps, float64(layout.Work))
	work.work += smallWork // no forecast is small
	work.memory += stepBytes * float64(stepsFor(history.Len())*len(c.series.history))

	shape := c.newResult(steps, layout.Answers)
	if r.drawsPaths() {
		const copies = 4 // of a series' paths, as they are drawn, ranked and added up
		paths := float64(cmp.Or(r.Count, query.DefaultPaths))
		work.memory += copies * 8 * paths * float64(horizon*len(c.about.Targets))
		switch {
		case r.Lists():
			shape = c.newResult(steps*paths, append(c.model.Targets(), "path"))
		case r.Over != "":
			shape.rows = float64(series)
		}
	}
	shape.copy(history, slices.Concat(c.series.series, r.TotalBy))
	shape.valueBytes += float64(len(`"time":"2024-03-31T14:30:00+02:00",`))
	if r.Mixture {
		shape.addMixtures(c.served)
	}
	return c.admit(ctx, shape, work)
}
