package mixden

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"iter"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/mixden/mixden/internal/train"
	"github.com/mixden/mixden/table"
)

// A Stream is a table in chunks, as table.Options.Chunks gives. It must give the same rows each time that it is ranged over.
type Stream = iter.Seq2[*table.Table, error]

// DefaultMemory is the default of Config.Memory.
const DefaultMemory = 1 << 30

// FitStream is Fit for a table that may not fit in Config.Memory. If it does
// fit, the result is Fit's. If not, a random sample settles the encoders and the
// search, and the members train on every row, from a temporary file.
func FitStream(ctx context.Context, chunks Stream, config Config) (*Model, error) {
	f, err := newStreamFitting(ctx, chunks, &config)
	if err != nil {
		return nil, err
	}
	defer f.close()
	return f.fit(ctx)
}

// SearchStream is Search for FitStream.
func SearchStream(ctx context.Context, chunks Stream, config Config) (*Plan, error) {
	f, err := newStreamFitting(ctx, chunks, &config)
	if err != nil {
		return nil, err
	}
	defer f.close()
	return f.search(ctx)
}

func (f *fitting) close() {
	if f.spool != nil {
		f.spool.Close()
	}
}

func newStreamFitting(ctx context.Context, chunks Stream, config *Config) (*fitting, error) {
	if chunks == nil {
		return nil, errNoTable
	}
	if err := config.Validate(); err != nil {
		return nil, err
	}
	s := sample{rng: rand.New(rand.NewPCG(config.Seed, 1)), share: 1}
	for chunk, err := range chunks {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		s.add(chunk, cmp.Or(config.Memory, DefaultMemory))
	}
	t, err := table.Concat(s.chunks...)
	if s.chunks = nil; err != nil {
		return nil, err
	}
	if s.share == 1 {
		return newFitting(t, config, 0)
	}
	tooLarge := fmt.Sprintf("%d rows don't fit in --memory, and ", s.seen)
	if err := cmp.Or(
		refuse(config.Model == "bayes" || config.addsPosteriors(), tooLarge+"a posterior needs them all at once; raise it, or fit to a sample"),
		refuse(train.FullBatch(config.Optimizer), tooLarge+config.Optimizer+" needs them all at once; raise it, or choose another optimizer"),
		refuse(!config.plain() && valueOr(config.Validation, 1) == 0, tooLarge+"the default fit then always holds a few out; drop --validation 0, or give --hidden"),
	); err != nil {
		return nil, err
	}
	f, err := newFitting(t, config, s.seen)
	if err != nil {
		return nil, err
	}
	if err := f.fillSpool(ctx, chunks, &s); err != nil {
		f.close()
		return nil, err
	}
	return f, nil
}

// A sample keeps every row until there are too many. From then on it keeps each
// with the same chance, which it halves whenever the sample is too large again.
type sample struct {
	rng    *rand.Rand
	share  float64
	chunks []*table.Table
	places [][]int // of each chunk's rows in the whole table
	kept   int
	seen   int
}

func (s *sample) add(chunk *table.Table, memory int64) {
	// What Fit takes for a row: its cells as read, joined and encoded, and its place in the folds.
	most := max(int(memory/int64(24*len(chunk.Columns())+200)), 1000)
	places := make([]int, chunk.Len())
	for row := range places {
		places[row] = s.seen + row
	}
	s.chunks, s.places, s.seen, s.kept = append(s.chunks, chunk), append(s.places, places), s.seen+chunk.Len(), s.kept+chunk.Len()
	if s.share < 1 {
		s.thin(len(s.chunks)-1, s.share)
	}
	const enough = 200_000
	for s.kept > most || s.share < 1 && s.kept > enough {
		s.share /= 2
		for i := range s.chunks {
			s.thin(i, 0.5)
		}
	}
}

// thin keeps each row of one chunk with the given chance.
func (s *sample) thin(chunk int, chance float64) {
	var rows, places []int
	for row, place := range s.places[chunk] {
		if s.rng.Float64() < chance {
			rows, places = append(rows, row), append(places, place)
		}
	}
	s.kept += len(rows) - len(s.places[chunk])
	s.chunks[chunk], s.places[chunk] = s.chunks[chunk].Take(rows), places
}

// fillSpool reads the table again, and encodes every row that isn't held out.
func (f *fitting) fillSpool(ctx context.Context, chunks Stream, s *sample) (err error) {
	held, err := f.heldOut(s)
	if err != nil {
		return err
	}
	if f.spool, err = train.NewSpool(f.data, s.seen, f.Seed); err != nil {
		return err
	}
	m, unit, first := &f.model.saved, stat.Mean(f.rows.weights, nil), 0
	m.Rows, m.Fingerprint = 0, 0
	for chunk, err := range chunks {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		d, err := f.model.dataset(chunk)
		if err != nil {
			return err
		}
		isHeld, err := held.among(&roles{Config: f.Config, table: chunk}, first)
		if err != nil {
			return err
		}
		rows := d.usable()
		m.Rows, m.Fingerprint, first = m.Rows+len(rows), m.Fingerprint+d.fingerprint(), first+chunk.Len()
		data := f.model.encode(d, slices.DeleteFunc(rows, isHeld), f.bounds, unit)
		f.spooled = crc32.Update(f.spooled, crc32.IEEETable, data.Bytes(0, data.Len()))
		if err := f.spool.Add(data); err != nil {
			return err
		}
	}
	if m.SkippedRows = first - m.Rows; first != s.seen {
		return errors.New("the table changed between two readings of it")
	}
	return f.spool.Flush()
}

// A holdOut extends the sample's held-out rows to the whole table: no member
// may train on them, on their groups, or on anything as late.
type holdOut struct {
	places map[int]bool
	groups map[string]bool
	since  float64
}

func (f *fitting) heldOut(s *sample) (*holdOut, error) {
	h := &holdOut{map[int]bool{}, map[string]bool{}, math.Inf(1)}
	if f.ValidationData != nil {
		return h, nil
	}
	codes, keys, err := f.roles.groups()
	if err != nil {
		return nil, err
	}
	times, err := f.roles.times()
	if err != nil {
		return nil, err
	}
	places := slices.Concat(s.places...)
	for _, row := range f.split.Fold(0).Held {
		h.places[places[f.usable[row]]] = true
		if codes != nil && codes[row] >= 0 {
			h.groups[keys[codes[row]]] = true
		}
		if times != nil {
			h.since = min(h.since, times[row])
		}
	}
	return h, nil
}

// among returns a test for the rows of a chunk whose first row has the given place.
func (h *holdOut) among(chunk *roles, first int) (func(row int) bool, error) {
	codes, keys, err := chunk.groups()
	if err != nil {
		return nil, err
	}
	times, err := chunk.times()
	return func(row int) bool {
		return h.places[first+row] || codes != nil && codes[row] >= 0 && h.groups[keys[codes[row]]] || times != nil && times[row] >= h.since
	}, err
}
