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

// hash returns the hash of a row's inputs and targets.
func (r *Rows) hash(row int) (sum uint64) {
	for _, columns := range [][][]float64{r.Inputs, r.Low} {
		for _, column := range columns {
			value := column[row]
			if math.IsNaN(value) {
				value = math.Inf(1) // a NaN's bits vary
			}
			sum = rowset.Hash(sum ^ math.Float64bits(value))
		}
	}
	return sum
}

// covers reports whether the sketch would hold this hash, had the table had it.
func (s Sketch) covers(hash uint64) bool { return len(s) < sketchSize || hash <= s[len(s)-1] }

// Add counts more rows.
func (s *Sketch) Add(rows *Rows) {
	for row := range rows.Len() {
		hash := rows.hash(row)
		if !s.covers(hash) {
			continue
		}
		if i, found := slices.BinarySearch(*s, hash); !found {
			*s = slices.Insert((*s)[:min(len(*s), sketchSize-1)], i, hash)
		}
	}
}

// Share estimates the share of the rows that are in the sketched table. It is 0 if none can be looked for.
func (s Sketch) Share(rows *Rows) float64 {
	var sought, found float64
	for row := range rows.Len() {
		hash := rows.hash(row)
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
