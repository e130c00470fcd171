package server

import (
	"context"
	"slices"

	"github.com/mixden/mixden/forecast"
	"github.com/mixden/mixden/query"
	"github.com/mixden/mixden/table"
)

// A seriesModel is a forecaster, ready to serve.
type seriesModel struct {
	model           *forecast.Model
	series          string
	history, future []field
}

func newSeriesModel(model *forecast.Model) (*seriesModel, about) {
	info := model.Info()
	m := &seriesModel{model: model.WithThreads(1), series: info.Series}
	a := about{Kind: info.Kind, Targets: aboutTargets(info.Targets), Horizon: model.Horizon(), Step: info.Step}
	specs := model.ReadOptions().Specs
	for _, role := range []struct {
		name     string
		columns  []string
		inFuture bool
	}{
		{"time", info.Time, true}, {"series", []string{info.Series}, true}, {"known", info.Known, true},
		{"past", slices.Concat(model.Targets(), info.Past), false}, {"static", info.Static, false},
	} {
		for _, spec := range specs {
			if !slices.Contains(role.columns, spec.Name) {
				continue
			}
			if m.history = append(m.history, field{Spec: spec}); role.inFuture {
				m.future = append(m.future, field{Spec: spec})
			}
			a.Inputs = append(a.Inputs, aboutInput{Name: spec.Name, Type: spec.Kind.String(), Role: role.name})
		}
	}
	return m, a
}

type forecastRequest struct {
	History rowList `json:"history" doc:"The series so far. Each row needs a key for every input."`
	Future  rowList `json:"future,omitzero" doc:"The known columns over the horizon, if there are any."`
	Horizon int     `json:"horizon,omitzero" doc:"Forecast only so many steps."`
	Mixture bool    `json:"mixture,omitzero"`
	query.Query
}

func (r *forecastRequest) answer(ctx context.Context, c *call) error {
	layout, err := c.checkQuery(r.Query)
	if err != nil {
		return err
	}
	next, err := r.forecast(ctx, c.series, c.opts.MaxRows)
	if err != nil {
		return err
	}
	c.rows = next.Len()
	return c.describe(ctx, r.Query, query.FromForecast(next), len(layout.Answers), r.Mixture)
}

func (r *forecastRequest) forecast(ctx context.Context, m *seriesModel, maxRows int) (_ *forecast.Forecast, err error) {
	model := m.model
	if r.Horizon != 0 {
		if model, err = model.WithHorizon(r.Horizon); err != nil {
			return nil, err
		}
	}
	history, err := reader{"history", maxRows}.read(r.History, m.history)
	if err != nil {
		return nil, err
	}
	var future *table.Table
	if r.Future.text != nil {
		if future, err = (reader{"future", maxRows}).read(r.Future, m.future); err != nil {
			return nil, err
		}
	}
	if count := m.countSeries(history); count*model.Horizon() > maxRows {
		return nil, excessive("%d series of %d steps are over the limit of %d rows; send fewer at a time", count, model.Horizon(), maxRows)
	}
	return model.Forecast(ctx, history, future)
}

func (m *seriesModel) countSeries(history *table.Table) int {
	column, err := history.Column(m.series)
	if err != nil {
		return 1
	}
	names := map[string]bool{}
	for row := range column.Len() {
		names[column.Text(row)] = true
	}
	return len(names)
}
