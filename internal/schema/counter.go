package schema

import (
	"maps"
	"math"
	"math/bits"
	"slices"

	"github.com/mixden/mixden/internal/rowset"
)

// The most values that a counter keeps. A target's rules hang on finer detail than an input's scale does.
const (
	inputValues  = 1 << 15
	targetValues = 1 << 18
	// extremeValues is the number of distinct values at each end that are always counted exactly.
	extremeValues = 64
)

// A counter makes the Tally of a column that comes in pieces, in bounded memory.
// The result depends only on the order of the values.
type counter struct {
	limit  int
	rows   int
	sample []float64 // every value until there are more than limit, and then a uniform sample

	// The rest is kept only once there are more rows than limit.
	counts  map[float64]float64 // nil once there are also more distinct values than limit
	lowest  Tally
	highest Tally // of the negated values
}

// add counts a value, unless it is NaN.
func (c *counter) add(value float64) {
	if math.IsNaN(value) {
		return
	}
	c.rows++
	if c.rows <= c.limit {
		c.sample = append(c.sample, value)
		return
	}
	if c.rows == c.limit+1 {
		c.counts = map[float64]float64{}
		for _, earlier := range c.sample {
			c.count(earlier)
		}
	}
	c.count(value)
	// Reservoir sampling, with the row's number for a seed.
	slot, _ := bits.Mul64(rowset.Hash(uint64(c.rows)), uint64(c.rows))
	if slot < uint64(c.limit) {
		c.sample[slot] = value
	}
}

func (c *counter) count(value float64) {
	countIfLow(&c.lowest, value)
	countIfLow(&c.highest, -value)
	if c.counts == nil {
		return
	}
	c.counts[value]++
	if len(c.counts) > c.limit {
		c.counts = nil
	}
}

// countIfLow keeps t the tally of the least few distinct values.
func countIfLow(t *Tally, value float64) {
	if len(t.Values) == extremeValues && value > t.Values[extremeValues-1] {
		return
	}
	i, found := slices.BinarySearch(t.Values, value)
	if !found {
		kept := min(len(t.Values), extremeValues-1)
		t.Values = slices.Insert(t.Values[:kept], i, value)
		t.Counts = slices.Insert(t.Counts[:kept], i, 0)
	}
	t.Counts[i]++
}

func (c *counter) tally() Tally {
	if c.rows <= c.limit {
		return tallyOf(c.sample)
	}
	if c.counts == nil {
		return c.estimate()
	}
	t := Tally{Unit: 1}
	for _, value := range slices.Sorted(maps.Keys(c.counts)) {
		t.push(value, c.counts[value])
	}
	return t
}

// estimate joins the extremes with the sample of the values between them.
func (c *counter) estimate() Tally {
	middle := tallyOf(c.sample).Where(func(value float64) bool {
		return value > c.lowest.Max() && value < -c.highest.Max()
	})
	rest := float64(c.rows) - c.lowest.Rows() - c.highest.Rows()
	middle.Unit = max(rest/max(middle.Rows(), 1), 1)
	for i := range middle.Counts {
		middle.Counts[i] *= middle.Unit
	}
	t := c.lowest.With(middle)
	for i, negated := range slices.Backward(c.highest.Values) {
		t.push(-negated, c.highest.Counts[i])
	}
	return t
}
