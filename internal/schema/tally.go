package schema

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// A Tally holds a column's distinct values in order, and how often each occurs.
// With too many to keep, only the least and the greatest are counted exactly, and
// a random sample stands for those between them.
type Tally struct {
	Values []float64
	Counts []float64
	// Unit is the number of rows that a sampled one stands for. It is 1 if every count is exact.
	Unit float64
}

// tallyOf counts values that aren't NaN.
func tallyOf(values []float64) Tally {
	sorted := slices.DeleteFunc(slices.Clone(values), math.IsNaN)
	slices.Sort(sorted)
	t := Tally{Unit: 1}
	for _, value := range sorted {
		t.push(value, 1)
	}
	return t
}

// push counts a value that is no less than any so far.
func (t *Tally) push(value, count float64) {
	if last := len(t.Values) - 1; last >= 0 && t.Values[last] == value {
		t.Counts[last] += count
		return
	}
	t.Values = append(t.Values, value)
	t.Counts = append(t.Counts, count)
}

// Empty reports whether there are no values.
func (t Tally) Empty() bool { return len(t.Values) == 0 }

// Rows returns the sum of the counts.
func (t Tally) Rows() float64 { return floats.Sum(t.Counts) }

// Min returns the least value. The tally must not be empty.
func (t Tally) Min() float64 { return t.Values[0] }

// Max returns the greatest value. The tally must not be empty.
func (t Tally) Max() float64 { return t.Values[len(t.Values)-1] }

// repeats returns the number of rows of the i-th value that tie with an earlier one.
func (t Tally) repeats(i int) float64 { return max(t.Counts[i]-t.Unit, 0) }

// ties returns the number of rows that repeat the value of an earlier one.
func (t Tally) ties() (rows float64) {
	for i := range t.Counts {
		rows += t.repeats(i)
	}
	return rows
}

// Where returns the tally of the values that pass a test.
func (t Tally) Where(keep func(value float64) bool) Tally {
	kept := Tally{Unit: t.Unit}
	for i, value := range t.Values {
		if keep(value) {
			kept.push(value, t.Counts[i])
		}
	}
	return kept
}

// Map returns the tally of f of each value. f must not decrease.
func (t Tally) Map(f func(value float64) float64) Tally {
	mapped := Tally{Unit: t.Unit}
	for i, value := range t.Values {
		mapped.push(f(value), t.Counts[i])
	}
	return mapped
}

// With returns the tally of the rows of both.
func (t Tally) With(other Tally) Tally {
	both := Tally{Unit: max(t.Unit, other.Unit)}
	next := 0
	for i, value := range t.Values {
		for ; next < len(other.Values) && other.Values[next] < value; next++ {
			both.push(other.Values[next], other.Counts[next])
		}
		both.push(value, t.Counts[i])
	}
	for ; next < len(other.Values); next++ {
		both.push(other.Values[next], other.Counts[next])
	}
	return both
}

// distances returns the tally of the values' distances from a point.
func (t Tally) distances(from float64) Tally {
	below := Tally{Unit: t.Unit}
	for i, value := range slices.Backward(t.Values) {
		if value < from {
			below.push(from-value, t.Counts[i])
		}
	}
	above := t.Where(func(value float64) bool { return value >= from })
	return below.With(above.Map(func(value float64) float64 { return value - from }))
}

// atRank returns the value that has so many rows before it.
func (t Tally) atRank(rank float64) float64 {
	for i, count := range t.Counts {
		if rank < count {
			return t.Values[i]
		}
		rank -= count
	}
	return t.Max()
}

// Quantile returns the value that has the share p of the rows before it.
func (t Tally) Quantile(p float64) float64 { return t.atRank(p * t.Rows()) }

// Spread returns the interquartile range or, where ties make that 0, the median
// distance of the other values from the tie. It is 0 only if all are equal.
func (t Tally) Spread() float64 {
	if iqr := t.Quantile(0.75) - t.Quantile(0.25); iqr > 0 {
		return iqr
	}
	others := t.distances(t.Quantile(0.5)).Where(func(distance float64) bool { return distance > 0 })
	if others.Empty() {
		return 0
	}
	return others.Quantile(0.5)
}

// MeanSD returns the moments, with an sd of 1 if all the values are equal.
// It works relative to their range, so that no square overflows or vanishes.
func (t Tally) MeanSD() (mean, sd float64) {
	low := t.Min()
	width := t.Max() - low
	if width == 0 {
		return low, 1
	}
	shares := t.Map(func(value float64) float64 { return (value - low) / width })
	mean, sd = stat.PopMeanStdDev(shares.Values, shares.Counts)
	return low + width*mean, width * sd
}
