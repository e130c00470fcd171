package cli

import (
	"bytes"
	"fmt"
	"io"
	"os"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/forecast"
	"github.com/mixden/mixden/internal/store"
	"github.com/mixden/mixden/table"
)

// An anyModel is a *mixden.Model or a *forecast.Model.
type anyModel interface {
	Targets() []string
	ReadOptions() table.Options
	Save(path string) error
}

// loadAny reads a model of either kind.
func loadAny(path string) (anyModel, error) {
	if path == standard {
		return readAny(os.Stdin, standardInput)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return readAny(file, path)
}

func readAny(r io.Reader, name string) (model anyModel, err error) {
	var whole bytes.Buffer
	file, err := store.Read(io.TeeReader(r, &whole))
	if err == nil && file.Kind == "forecaster" {
		model, err = forecast.Read(&whole)
	} else if err == nil {
		model, err = mixden.Read(&whole)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return model, nil
}

// loadModel reads a model of a table.
func loadModel(path string) (*mixden.Model, error) {
	return loadAs[*mixden.Model](path, "forecasts a series; use mixden forecast")
}

// loadAs reads a model of one kind, and says of the other kind what it is for.
func loadAs[M anyModel](path, otherwise string) (model M, err error) {
	loaded, err := loadAny(path)
	model, ok := loaded.(M)
	if err == nil && !ok {
		err = fmt.Errorf("%s: this model %s", path, otherwise)
	}
	return model, err
}
