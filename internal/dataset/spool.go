package dataset

import (
	"cmp"
	"context"
	"errors"
	"hash/crc32"
	"math"
	"slices"

	"github.com/mixden/mixden/internal/nn"
	"github.com/mixden/mixden/internal/schema"
	"github.com/mixden/mixden/internal/train"
	"github.com/mixden/mixden/table"
)

// fillSpool is the second pass. It encodes every row that isn't held out.
func (s *Set) fillSpool(ctx context.Context, chunks Chunks, sample *sample) error {
	held, err := s.heldOut(sample)
	if err != nil {
		return err
	}
	if s.spool, err = train.NewSpool(s.Data, s.Count, s.options.Seed); err != nil {
		return err
	}
	s.folds = map[int]*Fold{}
	var again Census
	var strays []string
	for chunk, err := range chunks {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		more, err := s.spoolChunk(chunk, held, &again)
		if err != nil {
			return err
		}
		strays = append(strays, more...)
	}
	if again.Count != s.Count || again.Fingerprint != s.Fingerprint {
		return errors.New("the table changed between two readings of it")
	}
	s.Sketch = again.Sketch
	s.Notes = slices.Concat(strays, s.Notes)
	return s.spool.Flush()
}

// spoolChunk adds a chunk to the spool and to the census of the chunks before it.
func (s *Set) spoolChunk(chunk *table.Table, held *holdOut, census *Census) (strays []string, err error) {
	if chunk == nil {
		return nil, schema.ErrNoTable
	}
	usable, observed, err := s.Outcome.Usable(chunk)
	if err != nil {
		return nil, err
	}
	rows, strays, err := s.admit(usable, &census.Sketch)
	if err != nil {
		return nil, err
	}
	training, err := held.rest(usable, census.Count)
	if err != nil {
		return nil, err
	}
	census.Count += usable.Len()
	census.Fingerprint += observed.Fingerprint()
	if len(training) < rows.Len() {
		rows = rows.Take(training)
	}
	data := s.Encode(rows, s.options.Threads)
	for target, span := range data.Ranges() {
		s.Ranges[target] = [2]float64{min(s.Ranges[target][0], span[0]), max(s.Ranges[target][1], span[1])}
	}
	s.widenCorners(data)
	s.spooled = crc32.Update(s.spooled, crc32.IEEETable, data.Bytes(0, data.Len()))
	return strays, s.spool.Add(data)
}

// widenCorners takes a chunk's rows into the Corners.
func (s *Set) widenCorners(data *nn.Data) {
	for row := range data.Len() {
		if s.Corners == nil {
			s.Corners = data.Like(2)
			copy(s.Corners.Inputs(0), data.Inputs(row))
			copy(s.Corners.Inputs(1), data.Inputs(row))
		}
		least, greatest := s.Corners.Inputs(0), s.Corners.Inputs(1)
		for j, x := range data.Inputs(row) {
			least[j] = min(least[j], x)
			greatest[j] = max(greatest[j], x)
		}
	}
}

// A holdOut extends the sample's held-out rows to the whole table: no member
// may train on them, on their groups, or on anything as late.
type holdOut struct {
	roles  *schema.Roles
	places map[int]bool
	groups map[string]bool
	since  float64
}

func (s *Set) heldOut(sample *sample) (*holdOut, error) {
	h := &holdOut{&s.options.Roles, map[int]bool{}, map[string]bool{}, math.Inf(1)}
	if s.options.Validation != nil {
		return h, nil
	}
	codes, keys, groupErr := h.roles.Groups(s.Table)
	times, timeErr := h.roles.Times(s.Table)
	if err := cmp.Or(groupErr, timeErr); err != nil {
		return nil, err
	}
	places := slices.Concat(sample.places...)
	for _, row := range s.split.Fold(0).Held {
		h.places[places[row]] = true
		if codes != nil && codes[row] >= 0 {
			h.groups[keys[codes[row]]] = true
		}
		if times != nil {
			h.since = min(h.since, times[row])
		}
	}
	return h, nil
}

// rest returns the rows that may be trained on, of a chunk whose first row has the given place.
func (h *holdOut) rest(chunk *table.Table, first int) ([]int, error) {
	codes, keys, groupErr := h.roles.Groups(chunk)
	times, timeErr := h.roles.Times(chunk)
	if err := cmp.Or(groupErr, timeErr); err != nil {
		return nil, err
	}
	rows := make([]int, 0, chunk.Len())
	for row := range chunk.Len() {
		inGroup := codes != nil && codes[row] >= 0 && h.groups[keys[codes[row]]]
		late := times != nil && times[row] >= h.since
		if !h.places[first+row] && !inGroup && !late {
			rows = append(rows, row)
		}
	}
	return rows, nil
}
