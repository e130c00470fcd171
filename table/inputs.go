package table

import (
	"cmp"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
)

// An input is an open file or a stream.
type input struct {
	name       string
	r          io.Reader
	file       *io.SectionReader // the same bytes, where they can be read in any order
	partitions []partition
}

// inputs are the files or the stream that make up one table.
type inputs struct {
	name       string
	each       func(visit func(input) error) error
	repeatable bool // each gives the same bytes every time
}

// label names a piece for the whole table, and its notes for their own file.
func (from inputs) label(p *piece) {
	if file := p.source.Name; file != from.name {
		inFolder, err := filepath.Rel(from.name, file)
		if err != nil || !filepath.IsLocal(inFolder) {
			inFolder = filepath.Base(file)
		}
		for i, note := range p.source.Notes {
			p.source.Notes[i] = inFolder + ": " + note
		}
	}
	p.source.Name = from.name
	p.origin.file = from.name
}

var errNilReader = errors.New("cannot read a table from a nil reader")

func (o Options) stream(r io.Reader) inputs {
	name := cmp.Or(o.Name, "input")
	return inputs{name: name, each: func(visit func(input) error) error {
		if r == nil {
			return errNilReader
		}
		return visit(input{name: name, r: r})
	}}
}

func (o Options) section(r io.ReaderAt, size int64) inputs {
	name := cmp.Or(o.Name, "input")
	return inputs{name: name, repeatable: true, each: func(visit func(input) error) error {
		if r == nil {
			return errNilReader
		}
		return visit(input{name: name, r: io.NewSectionReader(r, 0, size), file: io.NewSectionReader(r, 0, size)})
	}}
}

func (o Options) files(paths ...string) inputs {
	if len(paths) == 0 {
		return inputs{each: func(func(input) error) error { return errors.New("there is no file to read") }}
	}
	names := slices.Clone(paths)
	names[0] = cmp.Or(o.Name, paths[0])
	each := func(visit func(input) error) error {
		for i, path := range paths {
			if err := visitPath(path, names[i], visit); err != nil {
				return err
			}
		}
		return nil
	}
	return inputs{name: names[0], each: each, repeatable: !slices.ContainsFunc(paths, isPipeOrDevice)}
}

func isPipeOrDevice(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.Mode().IsRegular() && !info.IsDir()
}

func visitPath(path, name string, visit func(input) error) error {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return visitFile(part{path: path}, name, visit)
	}
	parts, err := partsOf(path)
	if err != nil {
		return err
	}
	for _, p := range parts {
		if err := visitFile(p, p.path, visit); err != nil {
			return err
		}
	}
	return nil
}

func visitFile(p part, name string, visit func(input) error) error {
	file, err := os.Open(p.path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	in := input{name: name, r: file, partitions: p.partitions}
	if info.Mode().IsRegular() && info.Size() > 0 {
		in.file = io.NewSectionReader(file, 0, info.Size())
	}
	return visit(in)
}
