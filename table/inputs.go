package table

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/mixden/mixden/internal/atomicfile"
)

// An input is an open file or a stream.
type input struct {
	name string
	r    io.Reader
	file *io.SectionReader // the same bytes, where they can be read in any order
}

// inputs are the files or the stream that make up one table.
type inputs struct {
	name string
	each func(visit func(input) error) error
}

// label names a piece for the whole table, and its notes for their own file.
func (from inputs) label(p *piece) {
	if file := p.source.Name; file != from.name {
		for i, note := range p.source.Notes {
			p.source.Notes[i] = filepath.Base(file) + ": " + note
		}
	}
	p.source.Name, p.origin.file = from.name, from.name
}

func (o Options) stream(r io.Reader) inputs {
	name := cmp.Or(o.Name, "input")
	return inputs{name, func(visit func(input) error) error {
		if r == nil {
			return errors.New("cannot read a table from a nil reader")
		}
		return visit(input{name: name, r: r})
	}}
}

func (o Options) files(paths ...string) inputs {
	if len(paths) == 0 {
		return inputs{each: func(func(input) error) error { return errors.New("there is no file to read") }}
	}
	name := cmp.Or(o.Name, paths[0])
	return inputs{name, func(visit func(input) error) error {
		err := visitPath(paths[0], name, visit)
		for i := 1; i < len(paths) && err == nil; i++ {
			err = visitPath(paths[i], paths[i], visit)
		}
		return err
	}}
}

func visitPath(path, name string, visit func(input) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	switch {
	case err != nil:
		return err
	case info.IsDir():
		parts, err := partsOf(path)
		for i := 0; i < len(parts) && err == nil; i++ {
			err = visitPath(parts[i], parts[i], visit)
		}
		return err
	case info.Mode().IsRegular() && info.Size() > 0:
		return visit(input{name, file, io.NewSectionReader(file, 0, info.Size())})
	}
	return visit(input{name: name, r: file})
}

// partsOf lists the Parquet files of a folder by name. It passes over only what
// Spark and Hadoop hide, such as _SUCCESS, since anything else may hold rows.
func partsOf(folder string) (parts []string, err error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		switch name := entry.Name(); {
		case strings.HasPrefix(name, "_") || strings.HasPrefix(name, "."):
		case entry.IsDir() || FormatOf(name) != "parquet":
			return nil, fmt.Errorf("%s is a folder, and %s in it is no Parquet file; name a file, or a folder of .parquet files alone", folder, quote(name))
		default:
			parts = append(parts, filepath.Join(folder, name))
		}
	}
	if len(parts) == 0 {
		return nil, fmt.Errorf("%s is a folder with no Parquet files; name a file", folder)
	}
	return parts, nil
}

// spool makes a stream readable in any order, on disk if it is large.
func spool(r io.Reader) (_ *io.SectionReader, release func(), _ error) {
	const inMemory = 16 << 20
	head, err := io.ReadAll(io.LimitReader(r, inMemory))
	if err != nil || len(head) < inMemory {
		return io.NewSectionReader(bytes.NewReader(head), 0, int64(len(head))), func() {}, err
	}
	file, release, err := atomicfile.Scratch()
	if err != nil {
		return nil, nil, fmt.Errorf("this format is read from a stream through a temporary file: %w", err)
	}
	size, err := io.Copy(file, io.MultiReader(bytes.NewReader(head), r))
	if err != nil {
		release()
		return nil, nil, err
	}
	return io.NewSectionReader(file, 0, size), release, nil
}
