package table

import (
	"errors"
	"io"
)

// ReadFile reads a table.
func ReadFile(path string) (*Table, error) { return Options{}.ReadFile(path) }

// Read reads a table.
func Read(r io.Reader) (*Table, error) { return Options{}.Read(r) }

// ReadFile reads a table.
func (o Options) ReadFile(string) (*Table, error) { return nil, errors.ErrUnsupported }

// Read reads a table.
func (o Options) Read(io.Reader) (*Table, error) { return nil, errors.ErrUnsupported }
