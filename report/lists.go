package report

import (
	"cmp"
	"math"
	"slices"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/lists"
)

// upTo returns 0, 1, ... n-1.
func upTo(n int) []int {
	list := make([]int, n)
	for i := range list {
		list[i] = i
	}
	return list
}

func where[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

func first[T any](items []T, n int) []T { return items[:min(n, len(items))] }

// take returns the items at some indices.
func take[T any](items []T, indices []int) []T {
	return lists.Map(indices, func(i int) T { return items[i] })
}

// rising returns the items in the order of a key, with NaN first.
func rising[T any](items []T, key func(T) float64) []T {
	keys := lists.Map(items, key)
	order := upTo(len(items))
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(keys[a], keys[b]) })
	return take(items, order)
}

// greatest returns the item with the greatest key. There must be one.
func greatest[T any](items []T, key func(T) float64) T { return rising(items, key)[len(items)-1] }

// known returns the values that aren't NaN, in order.
func known(values []float64) []float64 {
	sorted := where(values, func(x float64) bool { return !math.IsNaN(x) })
	slices.Sort(sorted)
	return sorted
}

// bulk returns the span of the values without a share at each end, so that a few strays don't set an axis.
func bulk(values []float64, tail float64) dist.Interval {
	sorted := known(values)
	if len(sorted) == 0 {
		return dist.Interval{}
	}
	cut := int(tail * float64(len(sorted)))
	return dist.Interval{Low: sorted[cut], High: sorted[len(sorted)-1-cut]}
}

// padded widens a span by a share at each end, and gives one of no width some.
func padded(span dist.Interval, share float64) dist.Interval {
	margin := share * span.Width()
	if size := math.Abs(span.Low); span.Width() <= 1e-12*size {
		margin = cmp.Or(size/100, 1)
	}
	return dist.Interval{Low: span.Low - margin, High: span.High + margin}
}

func union(a, b dist.Interval) dist.Interval {
	return dist.Interval{Low: min(a.Low, b.Low), High: max(a.High, b.High)}
}

// including widens a span to hold a value, unless that is NaN.
func including(span dist.Interval, value float64) dist.Interval {
	if math.IsNaN(value) {
		return span
	}
	return union(span, dist.Interval{Low: value, High: value})
}
