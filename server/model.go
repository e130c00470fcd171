package server

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/forecast"
	"github.com/mixden/mixden/modelfile"
)

// A Model is a *mixden.Model or a *forecast.Model.
type Model = modelfile.Model

// A tableModel is a model of a table, ready to serve.
type tableModel struct {
	model  *mixden.Model
	inputs []field
}

func newTableModel(model *mixden.Model) (*tableModel, about) {
	info := model.Info()
	m := &tableModel{model: model.WithThreads(1)}
	a := about{Kind: info.Kind, Inputs: []aboutInput{}, Targets: aboutTargets(info.Targets)}
	for i, spec := range model.Inputs() {
		in := info.Inputs[i]
		m.inputs = append(m.inputs, field{Spec: spec})
		a.Inputs = append(a.Inputs, aboutInput{Name: in.Name, Type: in.Kind.String(), Levels: in.Levels, Typical: in.Typical})
	}
	return m, a
}

// served is a model with all that is worked out once for it.
type served struct {
	model Model
	// One of these two is set.
	table  *tableModel
	series *seriesModel

	about                about
	description, openAPI []byte
}

// about is the answer of /v1/model.
type about struct {
	ID      string        `json:"id" doc:"The start of the SHA-256 of the model's file. Each answer has it in the header Mixden-Model."`
	Kind    string        `json:"kind" doc:"mdn, bayes or forecaster."`
	Inputs  []aboutInput  `json:"inputs" doc:"The keys that a row must have."`
	Targets []aboutTarget `json:"targets"`
	Horizon int           `json:"horizon,omitempty" doc:"The number of steps that a forecaster forecasts."`
	Step    string        `json:"step,omitempty" doc:"The length of each."`
}

type aboutInput struct {
	Name    string    `json:"name"`
	Type    string    `json:"type" doc:"number, category or time."`
	Role    string    `json:"role,omitempty" doc:"For a forecaster: time, series, known, past or static."`
	Levels  []string  `json:"levels,omitempty" doc:"A category's values, the commonest first."`
	Typical []float64 `json:"typical,omitempty" doc:"Evenly spaced quantiles of the training rows; for a time, as Unix seconds."`
}

type aboutTarget struct {
	Name  string  `json:"name"`
	Rules string  `json:"rules,omitempty" doc:"In words, which values it can take."`
	Step  float64 `json:"step,omitempty" doc:"The spacing of those values, if they lie on a grid."`
}

func aboutTargets(targets []mixden.TargetInfo) (list []aboutTarget) {
	for _, target := range targets {
		list = append(list, aboutTarget{target.Name, target.Rules, cmp.Or(target.Transform, &dist.Transform{}).Step})
	}
	return list
}

func prepare(model Model, opts Options) (s *served, err error) {
	s = &served{model: model}
	switch model := model.(type) {
	case *mixden.Model:
		if model != nil && len(model.Targets()) > 0 {
			s.table, s.about = newTableModel(model)
		}
	case *forecast.Model:
		if model != nil && model.Horizon() > 0 {
			s.series, s.about = newSeriesModel(model)
		}
	}
	if s.table == nil && s.series == nil {
		return nil, errors.New("a server needs a fitted *mixden.Model or *forecast.Model")
	}
	hash := sha256.New()
	if err := model.Write(hash); err != nil {
		return nil, err
	}
	s.about.ID = hex.EncodeToString(hash.Sum(nil)[:8])
	if s.description, err = json.Marshal(s.about); err != nil {
		return nil, err
	}
	s.openAPI, err = json.Marshal(openAPI(s, opts))
	return s, err
}
