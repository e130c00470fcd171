package series

import (
	"math"
	"slices"
)

// FindSeasons returns the seasons that the series show, shortest first. It
// tests the lengths that the calendar suggests or, if there are none, every length.
//
// Strays can hide a season or fake one, so it looks without them. But three or more may be a season's rare peaks.
func FindSeasons(all [][]float64, suggested []int) []int {
	kept, strays := make([][]float64, len(all)), 0
	for i, values := range all {
		kept[i] = slices.Clone(values)
		strays += blankStrays(kept[i])
	}
	seasons := findSeasons(kept, suggested)
	if strays >= 3 {
		if others := findSeasons(all, suggested); len(others) > len(seasons) {
			return others
		}
	}
	return seasons
}

func findSeasons(all [][]float64, suggested []int) (seasons []int) {
	const (
		likely, unlikely = 4, 7 // the standard deviations above chance that each kind of candidate needs
		least            = 5    // the F that an unlikely one needs too, since a wandering series fakes long seasons
		longest          = 400
		budget           = 30_000 // steps to look at
	)
	if len(suggested) > 0 {
		for _, period := range suggested {
			if profileOf(latest(all, max(budget, 10*period)), period).exceeds(likely) {
				seasons = append(seasons, period)
			}
		}
		return seasons
	}
	all = latest(all, budget)
	// A multiple of a season explains as much with more means, and so has a lower F.
	var first variation
	for period := 2; period <= longest; period++ {
		if v := profileOf(all, period); v.exceeds(unlikely) && v.f() > max(first.f(), least) {
			first, seasons = v, []int{period}
		}
	}
	best := float64(least)
	for multiple := 2; len(seasons) > 0 && multiple*seasons[0] <= longest; multiple++ {
		period := multiple * seasons[0]
		more, less := profileOf(all, period), analyse(all, period, seasons[0])
		if more.between, more.phases = more.between-less.between, more.phases-less.phases; more.exceeds(2*unlikely) && more.f() > best {
			best, seasons = more.f(), []int{seasons[0], period}
		}
	}
	return seasons
}

// latest returns the ends of the first series, so many steps in all.
func latest(all [][]float64, steps int) (ends [][]float64) {
	for _, values := range all {
		if steps > 0 {
			ends = append(ends, values[max(len(values)-steps, 0):])
		}
		steps -= len(values)
	}
	return ends
}

// A variation is an analysis of variance: the sums of squares between and within the phases of a cycle, and their degrees of freedom.
type variation struct{ between, within, phases, rest float64 }

func (v variation) f() float64 {
	if v.phases <= 0 {
		return 0
	}
	return v.between / v.phases / (v.within/v.rest + 1e-12)
}

// exceeds reports whether F is so many standard deviations above 1, where chance would leave it.
func (v variation) exceeds(deviations float64) bool {
	return v.f() > 1+deviations*math.Sqrt(2/v.phases)
}

func profileOf(all [][]float64, period int) variation { return analyse(all, period, period) }

// analyse takes the moving mean over span steps from each series that holds
// enough spans, and splits what is left by its phase in a period. Each series counts by its length, whatever its scale.
func analyse(all [][]float64, span, period int) (v variation) {
	for _, values := range all {
		if len(values) < 2*span+span/2 {
			continue
		}
		sums, counts := make([]float64, period), make([]float64, period)
		var moving, known, total, squares, n float64
		for i, y := range values {
			if !math.IsNaN(y) {
				moving, known = moving+y, known+1
			}
			if i >= span && !math.IsNaN(values[i-span]) {
				moving, known = moving-values[i-span], known-1
			}
			if i >= span-1 && !math.IsNaN(values[i-span/2]) {
				x := values[i-span/2] - moving/known
				sums[i%period], counts[i%period] = sums[i%period]+x, counts[i%period]+1
				total, squares, n = total+x, squares+x*x, n+1
			}
		}
		between, phases := -total*total/n, 0.0
		for phase, count := range counts {
			if count > 0 {
				between, phases = between+sums[phase]*sums[phase]/count, phases+1
			}
		}
		if squares -= total * total / n; squares > 1e-18*n && n > phases {
			share := min(between/squares, 1)
			v = variation{v.between + n*share, v.within + n*(1-share), v.phases + phases - 1, v.rest + n - phases}
		}
	}
	return v
}
