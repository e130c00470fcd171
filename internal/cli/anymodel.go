package cli

import (
	"fmt"
	"io"
	"os"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/modelfile"
)

// An anyModel is a *mixden.Model or a *forecast.Model.
type anyModel = modelfile.Model

// loadAny reads a model of either kind.
func loadAny(path string) (anyModel, error) {
	if a := client.Load().Attachment(path); a != nil {
		return attachedModel(a, path)
	}
	if path != standard {
		return modelfile.Load(path)
	}
	return readAny(os.Stdin, standardInput)
}

func readAny(r io.Reader, name string) (anyModel, error) {
	model, err := modelfile.Read(r)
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

// isModelFile reports whether a path names a regular file that loads as a model.
func isModelFile(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	_, err := modelfile.Load(path)
	return err == nil
}
