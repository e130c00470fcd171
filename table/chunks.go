package table

import (
	"io"
	"iter"
	"sync"
)

// Chunks reads files as one table, and yields its rows in order, about 65,000
// rows or half a million cells at a time, so that memory doesn't grow with the
// files. A folder stands for the files in it. There is at least one chunk, and
// any may be empty. Each one's [Source] has the notes that are new since the
// chunk before.
//
// All chunks have the same columns, and the rows and values are those of
// [Options.ReadFile]. To that end the files are scanned before the first chunk
// comes, once however often the chunks are ranged over. With [Options.Specs] they
// are scanned only if one of the model's columns is in doubt, and until then the
// other columns are read as [Options.ReadChunks] reads them.
func (o Options) Chunks(paths ...string) iter.Seq2[*Table, error] {
	return o.tables(chunk, o.files(paths...))
}

// ChunksAt is [Options.Chunks] for a file that is open, or in memory.
func (o Options) ChunksAt(file io.ReaderAt, size int64) iter.Seq2[*Table, error] {
	return o.tables(chunk, o.section(file, size))
}

// ReadChunks is [Options.Chunks] for a stream, which cannot be scanned. What a whole
// column would decide is decided by [Options.Specs] and the first chunk that shows
// it. A later cell that contradicts it is an error, which the column reports as
// usual, from [Column.Err] and [Column.As].
//
// With [Options.Specs], each batch of an Arrow stream is yielded before the next is read.
func (o Options) ReadChunks(r io.Reader) iter.Seq2[*Table, error] {
	return o.tables(chunk, o.stream(r))
}

// A reading turns some inputs into tables of about one size.
type reading struct {
	opts Options
	size extent
	from inputs
	scan func() (*scan, error) // nil if the inputs can't be scanned, or are read whole
}

func (o Options) tables(size extent, from inputs) iter.Seq2[*Table, error] {
	r := &reading{opts: o, size: size, from: from}
	if size != whole && from.repeatable {
		r.scan = sync.OnceValues(r.scanAll)
	}
	return func(yield func(*Table, error) bool) {
		if err := r.run(func(t *Table) bool { return yield(t, nil) }); err != nil {
			yield(nil, err)
		}
	}
}

func (r *reading) run(yield func(*Table) bool) error {
	if err := r.opts.validate(); err != nil {
		return err
	}
	if r.scan == nil || len(r.opts.Specs) > 0 {
		return r.yieldTables(new(scan), yield)
	}
	known, err := r.scan()
	if err != nil {
		return err
	}
	return r.yieldTables(known, yield)
}

// yieldTables reads the inputs in the light of a scan, which may be empty. It then
// scans as soon as a piece is in doubt: the pieces before that one had no need of it.
func (r *reading) yieldTables(known *scan, yield func(*Table) bool) error {
	// Pulling keeps the caller's panics off the stack of a decoder, which recovers.
	next, stop := iter.Pull2(r.pieces(newPass(known.layout)))
	defer stop()
	j := judge{opts: r.opts, whole: known.evidence}
	for {
		p, err, ok := next()
		if !ok || err != nil {
			return err
		}
		t := j.table(p)
		if r.scan != nil && j.whole == nil && !p.last && j.isInDoubt(t) {
			known, err := r.scan()
			if err != nil {
				return err
			}
			if j.previous == nil { // so there is still time for more columns
				stop()
				return r.yieldTables(known, yield)
			}
			j.whole = known.evidence
			t = j.table(p)
		}
		j.follow(t)
		if !yield(t) {
			return nil
		}
	}
}
