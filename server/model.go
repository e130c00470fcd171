package server

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/forecast"
	"github.com/mixden/mixden/modelfile"
	"github.com/mixden/mixden/profile"
	"github.com/mixden/mixden/table"
)

// A Model is a *mixden.Model or a *forecast.Model.
type Model = modelfile.Model

// served is a model with all that is worked out once for it.
type served struct {
	model Model
	// One of these two is set.
	table  *tableModel
	series *seriesModel

	// components is the most in a row's distribution, and longestClass is the most bytes in a class as JSON.
	components, longestClass int

	about                about
	description, openAPI []byte
}

// A tableModel is a model of a table, ready to serve.
type tableModel struct {
	model  *mixden.Model
	inputs []field
}

// about is the answer of /v1/model.
type about struct {
	ID      string        `json:"id" doc:"The start of the SHA-256 of the model's file, as in the header Mixden-Model."`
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
	Shares  []float64 `json:"shares,omitempty" doc:"The share of the training rows that had each of the first levels."`
	Typical []float64 `json:"typical,omitempty" doc:"Evenly spaced quantiles in training; for a time, as Unix seconds."`
	Min     *float64  `json:"min,omitempty" doc:"The least value in training."`
	Max     *float64  `json:"max,omitempty" doc:"The greatest."`
	Blank   float64   `json:"blank,omitempty" doc:"The share of the training rows that had no value."`
	Zone    string    `json:"zone,omitempty" doc:"The zone of a time that states none. The default is UTC."`
}

type aboutTarget struct {
	Name        string   `json:"name"`
	Rules       string   `json:"rules,omitempty" doc:"In words, which values it can take."`
	Step        float64  `json:"step,omitempty" doc:"The spacing of those values, if they lie on a grid."`
	Min         *float64 `json:"min,omitempty" doc:"The least that it can be."`
	Max         *float64 `json:"max,omitempty" doc:"The greatest."`
	Classes     []string `json:"classes,omitempty" doc:"Its values, if it is a class."`
	Ordered     bool     `json:"ordered,omitempty" doc:"Whether the classes have an order, and so quantiles."`
	Period      float64  `json:"period,omitempty" doc:"The length after which it wraps around, if it does."`
	PeriodStart float64  `json:"period_start,omitempty" doc:"Where its values start, if it wraps around."`
	Censored    bool     `json:"censored,omitempty" doc:"Whether it was fitted with censoring, as a survival time is."`
}

func aboutTargets(targets []mixden.TargetInfo) (list []aboutTarget) {
	for _, target := range targets {
		a := aboutTarget{Name: target.Name, Rules: target.Rules}
		if t := target.Transform; t != nil {
			a.Step = t.Step
			a.Min, a.Max = t.Min, t.Max
			a.Classes, a.Ordered = t.Classes, t.Ordered
			a.Period, a.PeriodStart = t.Period, t.PeriodStart
		}
		list = append(list, a)
	}
	return list
}

func (s *served) setTableModel(model *mixden.Model) {
	info := model.Info()
	s.table = &tableModel{model: model.WithThreads(1)}
	s.about = about{Kind: info.Kind, Inputs: []aboutInput{}, Targets: aboutTargets(info.Targets)}
	histograms := model.Profile().Inputs
	for i, spec := range model.Inputs() {
		in := info.Inputs[i]
		s.table.inputs = append(s.table.inputs, inputField(spec, in.Levels))
		s.about.Inputs = append(s.about.Inputs, aboutInput{
			Name: in.Name, Type: in.Kind.String(), Levels: in.Levels, Shares: levelShares(histograms[i]),
			Typical: in.Typical, Min: in.Min, Max: in.Max, Blank: in.Blank, Zone: spec.Zone,
		})
	}
	var settings struct{ Censoring mixden.Censoring }
	_ = json.Unmarshal(info.Settings, &settings) // they are only a record, and may be absent
	c := settings.Censoring
	s.about.Targets[0].Censored = c.Event != "" || c.Right != ""
	for _, member := range info.Members {
		s.components += member.Components
	}
}

func levelShares(h profile.Histogram) (shares []float64) {
	for _, count := range h.Counts[:len(h.Levels)] {
		shares = append(shares, float64(count)/float64(max(h.Rows(), 1)))
	}
	return shares
}

func inputField(spec table.Spec, levels []string) field {
	f := field{Spec: spec, levels: map[string]bool{}}
	for _, level := range levels {
		f.levels[level] = true
	}
	return f
}

// fields returns the keys of the rows that the model is asked about.
func (s *served) fields() []field {
	if s.series != nil {
		return s.series.history
	}
	return s.table.inputs
}

func prepare(model Model, opts Options) (s *served, err error) {
	s = &served{model: model}
	switch model := model.(type) {
	case *mixden.Model:
		if model != nil && len(model.Targets()) > 0 {
			s.setTableModel(model)
		}
	case *forecast.Model:
		if model != nil && model.Horizon() > 0 {
			s.setSeriesModel(model)
		}
	}
	if s.table == nil && s.series == nil {
		return nil, errors.New("a server needs a fitted *mixden.Model or *forecast.Model")
	}
	for _, target := range s.about.Targets {
		s.longestClass = max(s.longestClass, longestJSON(target.Classes))
	}
	hash := sha256.New()
	if err := model.Write(hash); err != nil {
		return nil, err
	}
	s.about.ID = hex.EncodeToString(hash.Sum(nil)[:8])
	s.description, err = json.Marshal(s.about)
	if err != nil {
		return nil, err
	}
	s.openAPI, err = json.Marshal(openAPI(s, opts))
	return s, err
}
