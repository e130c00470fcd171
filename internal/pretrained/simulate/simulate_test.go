package simulate

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSeriesAreUsableAndOfEveryKind(t *testing.T) {
	const draws = 5000
	fractional := func(y float64) bool { return y != math.Round(y) }
	kinds := map[string]func(Series) bool{
		"three values or fewer": func(s Series) bool { return len(s.History) <= 3 },
		"over 1,000 values":     func(s Series) bool { return len(s.History) > 1000 },
		"two seasons":           func(s Series) bool { return len(s.Seasons) == 2 },
		"no calendar":           func(s Series) bool { return s.PerYear == 0 },
		"gaps":                  func(s Series) bool { return slices.ContainsFunc(s.History, math.IsNaN) },
		"negative values":       func(s Series) bool { return slices.Min(s.Future) < 0 },
		"counts with zeros": func(s Series) bool {
			return slices.Contains(s.History, 0) && !slices.ContainsFunc(s.History, fractional)
		},
		"running totals": func(s Series) bool {
			return len(s.History) > 50 && slices.IsSorted(s.History) && s.History[0] < s.History[50]
		},
	}
	counts := map[string]int{}
	simulator := New(rand.New(rand.NewPCG(1, 0)))
	for range draws {
		s := simulator.Next()
		known := slices.Concat(s.History[:1], s.History[len(s.History)-1:], s.Future)
		if len(s.Future) == 0 || slices.ContainsFunc(known, func(y float64) bool { return !(math.Abs(y) < 1e100) }) {
			t.Fatalf("the history %v has the future %v", s.History, s.Future)
		}
		for kind, is := range kinds {
			if is(s) {
				counts[kind]++
			}
		}
	}
	for kind := range kinds {
		if counts[kind] < draws/200 {
			t.Errorf("only %d of %d series have %s", counts[kind], draws, kind)
		}
	}
}
