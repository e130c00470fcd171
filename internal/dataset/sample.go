package dataset

import (
	"math"

	"github.com/mixden/mixden/internal/rowset"
	"github.com/mixden/mixden/table"
)

// The bounds on the size of a sample, whatever the memory. A larger one would settle the search no better.
const (
	fewestSampled = 1000
	mostSampled   = 200_000
)

// A sample keeps every row until there are too many. From then on it keeps each
// with the same chance, which it halves whenever the sample is too large again.
type sample struct {
	memory int64
	seed   uint64
	// A row is kept if the hash of its place in the table is at most this.
	threshold uint64
	chunks    []*table.Table
	places    [][]int // of each chunk's rows; nil until the first thinning
	kept      int
	seen      int
}

func newSample(memory int64, seed uint64) *sample {
	return &sample{memory: memory, seed: rowset.Hash(seed), threshold: math.MaxUint64}
}

// whole reports whether every row has been kept.
func (s *sample) whole() bool { return s.threshold == math.MaxUint64 }

func (s *sample) add(chunk *table.Table) {
	// A row takes memory as its cells are read, joined and encoded, and for its place in the folds.
	most := max(s.memory/int64(24*len(chunk.Columns())+200), fewestSampled)
	s.chunks = append(s.chunks, chunk)
	s.kept += chunk.Len()
	if !s.whole() {
		s.number(chunk)
		s.thin(len(s.chunks) - 1)
	}
	for int64(s.kept) > most || !s.whole() && s.kept > mostSampled {
		if s.whole() {
			for _, earlier := range s.chunks {
				s.number(earlier)
			}
		}
		s.threshold /= 2
		for i := range s.chunks {
			s.thin(i)
		}
	}
}

// number gives places to the rows of the next chunk that has none.
func (s *sample) number(chunk *table.Table) {
	places := make([]int, chunk.Len())
	for row := range places {
		places[row] = s.seen + row
	}
	s.places = append(s.places, places)
	s.seen += chunk.Len()
}

// thin drops the rows of one chunk that are above the threshold.
func (s *sample) thin(chunk int) {
	var rows []int
	for row, place := range s.places[chunk] {
		if rowset.Hash(s.seed+uint64(place)) <= s.threshold {
			rows = append(rows, row)
		}
	}
	s.kept += len(rows) - len(s.places[chunk])
	s.chunks[chunk] = s.chunks[chunk].Take(rows)
	s.places[chunk] = rowset.Gather(s.places[chunk], rows)
}

// join returns the rows as one table, and lets go of the chunks.
func (s *sample) join() (*table.Table, error) {
	t, err := table.Concat(s.chunks...)
	s.chunks = nil
	return t, err
}
