package answer

import (
	"encoding/binary"
	"fmt"
	"iter"
	"math"
	"math/rand/v2"

	"github.com/mixden/mixden/table"
)

const (
	// streamDraws is the number of draws that come from one random stream. It is
	// what lets threads share a single row, and changing it changes every sample.
	streamDraws = 256
	// partDraws is the most that are held at once.
	partDraws = 256 * streamDraws
	// MaxDraws is the most for each row.
	MaxDraws = math.MaxInt32
)

// Sampling says how to draw from each row's distribution.
type Sampling struct {
	Draws int
	Seed  uint64
	// The temperatures are those of dist.Joint.Temper. At 1 they change nothing.
	WeightTemperature, ScaleTemperature float64
}

// Validate says what is wrong with the settings.
func (s Sampling) Validate() error {
	if s.Draws < 1 || s.Draws > MaxDraws {
		return fmt.Errorf("the number of draws must be from 1 to %d, not %d", MaxDraws, s.Draws)
	}
	for _, temperature := range []float64{s.WeightTemperature, s.ScaleTemperature} {
		if !(0 <= temperature && temperature <= 1e6) {
			return fmt.Errorf("a temperature must be from 0 to a million, not %v", temperature)
		}
	}
	return nil
}

// Sample yields draws in parts of bounded size, with the columns row, draw and
// each target. Of the query it heeds Given and Keep.
//
// A draw depends only on the seed, its row's distribution and place, and its own
// number. Equal rows get independent draws, as a sum over rows needs.
func (p *Plan) Sample(source Source, s Sampling) iter.Seq2[*table.Table, error] {
	return func(yield func(*table.Table, error) bool) {
		if err := s.Validate(); err != nil {
			yield(nil, err)
			return
		}
		var streams []stream
		draws := 0
		for row := range source.Len() {
			for left := s.Draws; left > 0; left -= streamDraws {
				if draws >= partDraws {
					if part, err := p.draw(source, s, streams, draws); !yield(part, err) || err != nil {
						return
					}
					streams, draws = streams[:0], 0
				}
				streams = append(streams, stream{row, s.Draws - left, min(left, streamDraws), draws})
				draws += min(left, streamDraws)
			}
		}
		yield(p.draw(source, s, streams, draws))
	}
}

// A stream is count draws for a row, numbered from first, which go to a part's rows from offset.
type stream struct{ row, first, count, offset int }

func (p *Plan) draw(source Source, s Sampling, streams []stream, draws int) (*table.Table, error) {
	names := []string{"row", "draw"}
	for _, target := range p.free {
		names = append(names, p.targets[target])
	}
	places, cells := make([]int, draws), make([]float64, draws*len(names))
	err := p.each(source, len(streams), func(r *row, task int) error {
		stream := streams[task]
		if err := r.load(stream.row); err != nil {
			return err
		}
		joint := r.joint
		if s.WeightTemperature != 1 || s.ScaleTemperature != 1 {
			joint = joint.Temper(s.WeightTemperature, s.ScaleTemperature)
		}
		values := make([]float64, stream.count*joint.Dim())
		joint.Sample(values, generator(s.Seed, uint64(r.number()), uint64(stream.first)))
		for i := range stream.count {
			dst := cells[(stream.offset+i)*len(names):]
			places[stream.offset+i], dst[0], dst[1] = r.index, float64(r.number()), float64(stream.first+i)
			for j, target := range p.free {
				dst[2+j] = values[i*joint.Dim()+r.place[target]]
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return p.beside(places, names, cells)
}

// generator uses a cipher because keys that differ in one bit must give unrelated streams.
func generator(seed, row, draw uint64) *rand.Rand {
	var key [32]byte
	for i, word := range [...]uint64{seed, row, draw} {
		binary.LittleEndian.PutUint64(key[8*i:], word)
	}
	return rand.New(rand.NewChaCha8(key))
}
