// Package modelfile opens a saved model whose kind isn't known in advance.
//
//	model, err := modelfile.Load(path)
//	switch model := model.(type) {
//	case *mixden.Model: // predicts the rows of a table
//	case *forecast.Model: // forecasts series
//	}
//
// A program that knows the kind can call [mixden.Load] or [forecast.Load].
package modelfile

import (
	"bytes"
	"io"

	"github.com/mixden/mixden"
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
func Load(path string) (Model, error) { return store.Load(path, Read) }

// Read is Load for a stream, such as an embedded file.
func Read(r io.Reader) (Model, error) {
	var content bytes.Buffer
	file, err := store.Read(io.TeeReader(r, &content))
	if err != nil {
		return nil, err
	}
	if file.Kind == "forecaster" {
		return asModel(forecast.Read(&content))
	}
	return asModel(mixden.Read(&content))
}

// asModel keeps a nil pointer from becoming a Model that isn't nil.
func asModel[M Model](model M, err error) (Model, error) {
	if err != nil {
		return nil, err
	}
	return model, nil
}
