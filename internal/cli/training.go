package cli

import (
	"context"
	"io"
	"os"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/internal/atomicfile"
	"github.com/mixden/mixden/table"
)

// trainingData is a table that was read whole, or else a stream that may be larger than memory.
type trainingData struct {
	whole  *table.Table
	chunks mixden.Stream
	close  func()
}

// openTraining reads a file whole if it has at most so many bytes.
func (in input) openTraining(path string, small int64) (trainingData, error) {
	d := trainingData{close: func() {}}
	info, err := os.Stat(path)
	switch content := attached(path); {
	case content != nil && content.Size() > small:
		in.Name = path
		d.chunks = notingOnce(in.ChunksAt(content, content.Size()))
		return d, nil
	case path == standard:
		in.Name = standardInput
		return in.openOnce(os.Stdin, small)
	case err != nil || info.Mode().IsRegular() && info.Size() <= small:
		d.whole, err = in.read(path)
		return d, err
	case info.Mode().IsRegular() || info.IsDir():
		d.chunks = notingOnce(in.Chunks(path))
		return d, nil
	}
	pipe, err := os.Open(path)
	if err != nil {
		return d, err
	}
	defer pipe.Close()
	in.Name = path
	return in.openOnce(pipe, small)
}

// openOnce is openTraining for input that can't be read twice. If there is much of it, it goes to a temporary file.
func (in input) openOnce(r io.Reader, small int64) (trainingData, error) {
	d := trainingData{close: func() {}}
	file, release, err := atomicfile.Spill(r, small)
	if err != nil {
		return d, err
	}
	if file.Size() > small {
		return trainingData{chunks: notingOnce(in.ChunksAt(file, file.Size())), close: release}, nil
	}
	defer release()
	d.whole, err = in.Read(file)
	if err == nil {
		readerNotes(d.whole)
	}
	return d, err
}

// notingOnce passes on the reader's notes, the first time that each chunk is read.
func notingOnce(chunks mixden.Stream) mixden.Stream {
	noted := 0
	return func(yield func(*table.Table, error) bool) {
		place := 0
		chunks(func(chunk *table.Table, err error) bool {
			place++
			if err == nil && place > noted {
				readerNotes(chunk)
				noted = place
			}
			return yield(chunk, err)
		})
	}
}

// first returns rows that show the table's columns.
func (d trainingData) first() (*table.Table, error) {
	if d.whole == nil {
		for chunk, err := range d.chunks {
			return chunk, err
		}
	}
	return d.whole, nil
}

func (d trainingData) fit(ctx context.Context, config mixden.Config) (*mixden.Model, error) {
	if d.whole != nil {
		return mixden.Fit(ctx, d.whole, config)
	}
	return mixden.FitStream(ctx, d.chunks, config)
}

func (d trainingData) search(ctx context.Context, config mixden.Config) (*mixden.Plan, error) {
	if d.whole != nil {
		return mixden.Search(ctx, d.whole, config)
	}
	return mixden.SearchStream(ctx, d.chunks, config)
}
