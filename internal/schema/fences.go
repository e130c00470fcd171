package schema

import "math"

// Fences are the bounds beyond which a value is a stray. A stray still counts, but
// only as lying beyond the fence: taken as it is, one typing error would move every mean.
type Fences struct{ Low, High float64 }

var noFences = Fences{math.Inf(-1), math.Inf(1)}

// fencesOf fences off the very few values that lie over ten times as far from
// the median as any of the rest. A heavy tail has no such gap.
func fencesOf(values Tally) Fences {
	if len(values.Values) < 30 {
		return noFences
	}
	median := values.Values[len(values.Values)/2]
	distances := values.distances(median)
	rows := math.Round(distances.Rows())
	// furthest returns the distance that has so many beyond it.
	furthest := func(beyond int) float64 { return distances.atRank(rows - 0.5 - float64(beyond)) }
	for strays := min(2+int(rows)/1000, 10); strays > 0; strays-- {
		if rest := furthest(strays); furthest(strays-1) > 10*rest {
			return Fences{median - 1.5*rest, median + 1.5*rest}
		}
	}
	return noFences
}

// fenced returns the summary with its strays censored at the fences.
func (s TargetSummary) fenced(f Fences) TargetSummary {
	clamp := func(y float64) float64 { return min(max(y, f.Low), f.High) }
	s.Below = s.Below.With(s.Exact.Where(func(y float64) bool { return y < f.Low }).Map(clamp))
	s.Above = s.Above.With(s.Exact.Where(func(y float64) bool { return y > f.High }).Map(clamp))
	s.Exact = s.Exact.Where(func(y float64) bool { return y == clamp(y) })
	return s
}
