package query

import (
	"context"
	"encoding/binary"
	"fmt"
	"iter"
	"math"
	"math/rand/v2"

	"github.com/mixden/mixden/table"
)

const (
	// runDraws is the number of draws that come from one random generator. It lets threads share a single row, and
	// changing it changes every sample.
	runDraws = 256
	// partDraws is the most that are held at once.
	partDraws = 256 * runDraws
	// MaxDraws is the most for each row.
	MaxDraws = math.MaxInt32
)

// Sampling says how to draw from each row's distribution.
type Sampling struct {
	// Draws is the number for each row.
	Draws int    `json:"draws,omitzero"`
	Seed  uint64 `json:"seed,omitzero"`
	// The temperatures are those of [dist.Joint.Temper]. Nil stands for 1, which changes nothing.
	WeightTemperature *float64 `json:"weight_temperature,omitzero"`
	ScaleTemperature  *float64 `json:"scale_temperature,omitzero"`
}

func (s Sampling) temperatures() (weight, scale float64) {
	orOne := func(temperature *float64) float64 {
		if temperature == nil {
			return 1
		}
		return *temperature
	}
	return orOne(s.WeightTemperature), orOne(s.ScaleTemperature)
}

// Validate says what is wrong with the settings.
func (s Sampling) Validate() error {
	if s.Draws < 1 || s.Draws > MaxDraws {
		return fmt.Errorf("the number of draws must be from 1 to %d, not %d", MaxDraws, s.Draws)
	}
	weight, scale := s.temperatures()
	for _, temperature := range []float64{weight, scale} {
		if !(0 <= temperature && temperature <= 1e6) {
			return fmt.Errorf("a temperature must be from 0 to a million, not %v", temperature)
		}
	}
	return nil
}

// Sample yields random draws in parts of bounded size, with the columns row, draw and each target. The query may give
// targets and keep columns, and must ask nothing else.
//
// A draw depends only on the seed, its row's distribution and place, and its own number. Equal rows get independent
// draws.
func (q Query) Sample(ctx context.Context, source *Source, s Sampling) iter.Seq2[*table.Table, error] {
	return stream(func(emit func(*table.Table) error) error {
		if err := s.Validate(); err != nil {
			return err
		}
		p, err := newRowsPlan(q, source, "draws")
		if err != nil {
			return err
		}
		return p.eachBatch(ctx, source, func(b batch) error {
			for runs, draws := range splitDraws(b.rows, s.Draws) {
				part, err := b.draw(ctx, s, runs, draws)
				if err != nil {
					return err
				}
				if err := emit(part); err != nil {
					return err
				}
			}
			return nil
		})
	})
}

// A run is count draws for a row, numbered from first, which go to a part's rows from offset.
type run struct{ row, first, count, offset int }

// splitDraws yields the runs of each part, and their number of draws. There is at least one part.
func splitDraws(rows, drawsEach int) iter.Seq2[[]run, int] {
	return func(yield func([]run, int) bool) {
		var runs []run
		draws := 0
		for row := range rows {
			for left := drawsEach; left > 0; left -= runDraws {
				if draws >= partDraws {
					if !yield(runs, draws) {
						return
					}
					runs = runs[:0]
					draws = 0
				}
				count := min(left, runDraws)
				runs = append(runs, run{row: row, first: drawsEach - left, count: count, offset: draws})
				draws += count
			}
		}
		yield(runs, draws)
	}
}

func (b batch) draw(ctx context.Context, s Sampling, runs []run, draws int) (*table.Table, error) {
	headings := []heading{{name: "row"}, {name: "draw"}}
	for _, t := range b.plan.free {
		headings = append(headings, t.value(""))
	}
	places := make([]int, draws)
	cells := make([]float64, draws*len(headings)) // [draw][column]
	weightTemperature, scaleTemperature := s.temperatures()
	err := b.parallel(ctx, len(runs), func(r *row, task int) error {
		run := runs[task]
		if err := r.load(run.row); err != nil {
			return err
		}
		joint := r.conditional
		if weightTemperature != 1 || scaleTemperature != 1 {
			joint = joint.Temper(weightTemperature, scaleTemperature)
		}
		values := make([]float64, run.count*joint.Dim())
		joint.Sample(values, generator(s.Seed, uint64(r.number()), uint64(run.first)))
		for i := range run.count {
			places[run.offset+i] = r.index
			dst := cells[(run.offset+i)*len(headings):]
			dst[0] = float64(r.number())
			dst[1] = float64(run.first + i)
			for j, t := range b.plan.free {
				dst[2+j] = values[i*joint.Dim()+r.place[t.index]]
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return b.chunk.result(places, headings, cells)
}

// generator uses a cipher because keys that differ in one bit must give unrelated numbers.
func generator(seed, row, draw uint64) *rand.Rand {
	var key [32]byte
	for i, word := range [...]uint64{seed, row, draw} {
		binary.LittleEndian.PutUint64(key[8*i:], word)
	}
	return rand.New(rand.NewChaCha8(key))
}
