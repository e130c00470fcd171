package server

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/forecast"
	"github.com/mixden/mixden/internal/store"
	"github.com/mixden/mixden/table"
)

// A Model is a *mixden.Model or a *forecast.Model.
type Model interface {
	Targets() []string
	ReadOptions() table.Options
	Save(path string) error
	Write(w io.Writer) error
}

// Load reads a model of either kind from a file.
func Load(path string) (Model, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	model, err := Read(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return model, nil
}

// Read is Load for a stream.
func Read(r io.Reader) (Model, error) {
	var content bytes.Buffer
	model, err := mixden.Read(io.TeeReader(r, &content))
	if err == nil {
		return model, nil
	}
	if file, _ := store.Read(bytes.NewReader(content.Bytes())); file == nil || file.Kind != "forecaster" {
		return nil, err
	}
	forecaster, err := forecast.Read(&content)
	if err != nil {
		return nil, err
	}
	return forecaster, nil
}

// served is a model with all that is worked out once for it.
type served struct {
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
	s = new(served)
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
