// Package dataset takes a table to the encoded rows and the folds that a fit trains on.
//
// A first pass over the table's chunks learns the schema from every row, and keeps
// as many rows as fit in memory. If that is only a sample, a second pass encodes
// every row into a temporary file.
package dataset

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"iter"
	"slices"

	"github.com/mixden/mixden/internal/folds"
	"github.com/mixden/mixden/internal/nn"
	"github.com/mixden/mixden/internal/schema"
	"github.com/mixden/mixden/internal/train"
	"github.com/mixden/mixden/table"
)

// Chunks is a table in pieces. It must give the same rows each time that it is ranged over.
type Chunks = iter.Seq2[*table.Table, error]

// Whole returns a table as a stream of one chunk.
func Whole(t *table.Table) Chunks {
	return func(yield func(*table.Table, error) bool) { yield(t, nil) }
}

// Options say how to load a Set.
type Options struct {
	Roles  schema.Roles
	Schema schema.Options

	// HeldShare returns the share of so many rows that each fold holds out.
	HeldShare func(rows int) float64
	// Validation, if set, is held out in place of any of the table's rows.
	Validation *table.Table

	// Earlier is the census of the model whose schema Schema.Earlier is, or nil.
	Earlier *Census
	// Screen, if set, returns the inputs that are to be idle.
	Screen func(context.Context, *Set) ([]int, error)

	// Memory is roughly the most bytes to give to rows.
	Memory int64
	// NeedsMemory, if set, is the reason why the fit can't train from disk.
	NeedsMemory string

	Seed    uint64
	Threads int
}

// FewestRows is the least that anything is fitted to.
const FewestRows = schema.MinRows

// A Census describes all of a table's rows. It is stored in the model file.
type Census struct {
	// Count rows had a target and some weight, and Skipped rows didn't.
	Count   int `json:"rows"`
	Skipped int `json:"skipped_rows,omitempty"`
	// Inherited is about how many other rows the model knows through the one that it went on from.
	Inherited   int           `json:"inherited_rows,omitempty"`
	Fingerprint uint64        `json:"fingerprint,string"`
	Sketch      schema.Sketch `json:"sketch,omitempty"`
}

// A Set is the rows of one fit. Close it when the fit is over.
type Set struct {
	*schema.Learned
	Census
	// Ranges holds the least and the greatest latent value of each target.
	Ranges [][2]float64
	// Corners, if there are rows on disk, has two rows: the least of each of their encoded inputs, and the greatest.
	Corners *nn.Data

	// Table holds the usable rows that are in memory: all of them, or a random sample.
	Table *table.Table
	// Rows holds the same rows and then those of any validation table, and Data holds them encoded.
	Rows *schema.Rows
	Data *nn.Data

	options  Options
	clusters *folds.Clusters // nil if none were found
	split    *folds.Split
	folds    map[int]*Fold // those made so far
	spool    *train.Spool  // nil if every row is in memory
	spooled  uint32        // a checksum of the spool's rows
}

// Load reads a table, learns its schema, encodes its rows and divides them into folds.
func Load(ctx context.Context, chunks Chunks, options Options) (*Set, error) {
	summary, sample, err := scan(ctx, chunks, &options)
	if err != nil {
		return nil, err
	}
	if !sample.whole() && options.NeedsMemory != "" {
		return nil, fmt.Errorf("%d rows don't fit in --memory, and %s", summary.Rows, options.NeedsMemory)
	}
	s := &Set{
		options: options,
		Census:  Census{Count: summary.Rows, Skipped: summary.Skipped},
	}
	if s.Table, err = sample.join(); err != nil {
		return nil, err
	}
	strays, err := s.encode(ctx, summary)
	if err != nil {
		return nil, err
	}
	s.Fingerprint = summary.Fingerprint
	if sample.whole() {
		s.Notes = slices.Concat(strays, s.Notes)
		err = s.unfold(ctx)
	}
	if err == nil && options.Schema.Infer && options.Earlier == nil {
		err = s.recode(ctx)
	}
	if err == nil {
		err = s.divide()
	}
	if err == nil && options.Earlier != nil {
		err = s.divideNew(options.Earlier)
	}
	if err == nil && !sample.whole() {
		err = s.fillSpool(ctx, chunks, sample)
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// scan is the first pass.
func scan(ctx context.Context, chunks Chunks, options *Options) (*schema.Summary, *sample, error) {
	if chunks == nil {
		return nil, nil, schema.ErrNoTable
	}
	summary := &schema.Summary{Roles: options.Roles, Threads: options.Threads}
	sample := newSample(options.Memory, options.Seed)
	for chunk, err := range chunks {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, nil, err
		}
		usable, err := summary.Add(chunk)
		if err != nil {
			return nil, nil, err
		}
		sample.add(usable)
	}
	return summary, sample, nil
}

// encode learns the schema, and encodes the rows in memory. It returns a note for each stray among them.
func (s *Set) encode(ctx context.Context, summary *schema.Summary) (strays []string, err error) {
	if s.Learned, err = summary.Learn(s.options.Schema); err != nil {
		return nil, err
	}
	if s.Rows, strays, err = s.admit(s.Table, &s.Sketch); err != nil {
		return nil, err
	}
	if err := s.chooseTransforms(ctx, s.Rows); err != nil {
		return nil, err
	}
	if s.options.Validation != nil {
		more, err := s.readValidation()
		if err != nil {
			return nil, fmt.Errorf("validation data: %w", err)
		}
		s.Rows = s.Rows.Concat(more)
	}
	s.Data = s.Encode(s.Rows, s.options.Threads)
	s.Ranges = s.Data.Ranges()
	return strays, nil
}

// recode changes the encoding of the inputs to suit how the targets depend on them.
func (s *Set) recode(ctx context.Context) error {
	s.findClusters()
	if err := s.findCodes(); err != nil || s.options.Screen == nil {
		return err
	}
	idle, err := s.options.Screen(ctx, s)
	if err != nil || idle == nil {
		return err
	}
	fewer, err := s.WithIdle(idle)
	if err != nil {
		return err
	}
	*s = *fewer
	s.findClusters()
	return nil
}

// WithIdle returns the same rows, encoded without some inputs. They must not be on disk yet.
func (s *Set) WithIdle(inputs []int) (_ *Set, err error) {
	fewer := *s
	if fewer.Learned, err = s.Learned.WithIdle(inputs); err != nil {
		return nil, err
	}
	fewer.Data = fewer.Encode(s.Rows, s.options.Threads)
	return &fewer, nil
}

// admit reads usable rows for training, and adds them to a sketch.
func (s *Set) admit(t *table.Table, sketch *schema.Sketch) (rows *schema.Rows, strays []string, err error) {
	if rows, err = s.Read(t); err != nil {
		return nil, nil, err
	}
	sketch.Add(rows)
	strays, err = s.Admit(t, rows.Observed)
	return rows, strays, err
}

func (s *Set) readValidation() (*schema.Rows, error) {
	usable, _, err := s.Outcome.Usable(s.options.Validation)
	if err != nil {
		return nil, err
	}
	return s.ReadUsable(usable)
}

// Close removes any temporary file.
func (s *Set) Close() {
	if s.spool != nil {
		s.spool.Close()
	}
}

// Identity is a checksum of the rows, their folds and the given settings.
func (s *Set) Identity(settings []byte) string {
	hash := sha256.New()
	fmt.Fprintln(hash, string(settings), s.Count, s.Fingerprint, s.spooled, s.Fold(0).Held)
	hash.Write(s.Data.Bytes(0, s.Data.Len()))
	return hex.EncodeToString(hash.Sum(nil))
}

// Weighted returns Data with the rows' own weights. Training needs only their
// ratios, but to a posterior their sum is the amount of data.
func (s *Set) Weighted() *nn.Data {
	if s.Outcome.Weight == "" {
		return s.Data
	}
	data := s.Encode(s.Rows, s.options.Threads)
	for row, weight := range s.Rows.Weights {
		data.SetWeight(row, float32(weight))
	}
	return data
}
