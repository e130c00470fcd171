package schema

import (
	"encoding/binary"
	"hash/fnv"
	"math"
	"slices"

	"github.com/mixden/mixden/internal/rowset"
)

// Fingerprint identifies the rows by their targets. It is a sum over the rows, so their order doesn't matter.
func (o *Observed) Fingerprint() (sum uint64) {
	hash := fnv.New64a()
	bytes := make([]byte, 4)
	for row := range o.Len() {
		hash.Reset()
		for _, column := range o.Low {
			binary.LittleEndian.PutUint32(bytes, math.Float32bits(float32(column[row])))
			hash.Write(bytes)
		}
		sum += hash.Sum64()
	}
	return sum
}

// sketchSize is the number of hashes in a full Sketch.
const sketchSize = 512

// A Sketch holds the least few hashes of a table's whole rows, in order. The
// rows of another table that hash as low are a fair sample to look for in it.
type Sketch []uint64

// hash returns the hash of a row's inputs and targets. Unless stride is 0, it is that of a row that is made up,
// in which each column's value lies so many rows further on than the last one's.
func (r *Rows) hash(row, stride int) (sum uint64) {
	for _, columns := range [][][]float64{r.Inputs, r.Low} {
		for _, column := range columns {
			value := column[row]
			if math.IsNaN(value) {
				value = math.Inf(1) // a NaN's bits vary
			}
			sum = rowset.Hash(sum ^ math.Float64bits(value))
			if stride > 0 {
				row = (row + stride) % len(column)
			}
		}
	}
	return sum
}

// covers reports whether the sketch would hold this hash, had the table had it.
func (s Sketch) covers(hash uint64) bool { return len(s) < sketchSize || hash <= s[len(s)-1] }

// Add counts more rows.
func (s *Sketch) Add(rows *Rows) {
	for row := range rows.Len() {
		hash := rows.hash(row, 0)
		if !s.covers(hash) {
			continue
		}
		if i, found := slices.BinarySearch(*s, hash); !found {
			*s = slices.Insert((*s)[:min(len(*s), sketchSize-1)], i, hash)
		}
	}
}

// Share estimates the share of the rows that are in the sketched table. It is 0 if none can be looked for.
//
// Rows of a few coarse columns recur by chance. Made-up rows show how often, and that counts twice, since real rows
// crowd together more than those do.
func (s Sketch) Share(rows *Rows) float64 {
	chance := 2 * s.found(rows, 1+rows.Len()*382/1000)
	found := s.found(rows, 0)
	if found <= chance {
		return 0
	}
	return (found - chance) / (1 - chance)
}

// found returns the share of the rows' hashes that are in the sketch, among those that it covers.
func (s Sketch) found(rows *Rows, stride int) float64 {
	var sought, found float64
	for row := range rows.Len() {
		hash := rows.hash(row, stride)
		if !s.covers(hash) {
			continue
		}
		sought++
		if _, ok := slices.BinarySearch(s, hash); ok {
			found++
		}
	}
	return found / max(sought, 1)
}
