package series

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"
)

// FindSeasons returns the seasons that the series show, shortest first. It
// tests the lengths that the calendar suggests or, if there are none, every length.
//
// Strays can hide a season or fake one, so it looks without them. But if they come once in every few cycles, they may
// be a season's peaks.
func FindSeasons(all [][]float64, suggested []int) []int {
	const budget = 30_000 // steps to look at
	all = latest(all, max(budget, 10*slices.Max(append([]int{0}, suggested...))))
	kept := make([][]float64, len(all))
	strays := 0
	for i, values := range all {
		kept[i] = slices.Clone(values)
		for _, step := range Examine(values, nil, Clock{}, 0).Strays {
			kept[i][step] = math.NaN()
			strays++
		}
	}
	find := func(all [][]float64) []int { return confirmSeasons(all, suggested) }
	if len(suggested) == 0 {
		find = searchSeasons
	}
	seasons := find(kept)
	if strays >= 3 || strays > 0 && len(suggested) > 0 {
		if others := find(all); len(others) > len(seasons) {
			return others
		}
	}
	return seasons
}

// confirmSeasons returns the suggested periods whose phases differ by more than chance.
func confirmSeasons(all [][]float64, suggested []int) (seasons []int) {
	const chance = 0.01
	for _, period := range suggested {
		// The changes from step to step need no moving mean, so they can show a season in less than two cycles.
		if analyse(all, period, period).chance() < chance || analyseChanges(all, period).chance() < chance/4 {
			seasons = append(seasons, period)
		}
	}
	return seasons
}

// searchSeasons returns the period that explains the most, and perhaps a multiple of it.
func searchSeasons(all [][]float64) (seasons []int) {
	const (
		unlikely = 7 // the standard deviations above chance that a period needs
		least    = 5 // the F that it needs too, since a wandering series fakes long seasons
		longest  = 400
	)
	// A multiple of a season explains as much with more means, and so has a lower F.
	best := float64(least)
	for period := 2; period <= longest; period++ {
		if v := analyse(all, period, period); v.exceeds(unlikely) && v.f() > best {
			best = v.f()
			seasons = []int{period}
		}
	}
	best = least
	for multiple := 2; len(seasons) > 0 && multiple*seasons[0] <= longest; multiple++ {
		period := multiple * seasons[0]
		more := analyse(all, period, period)
		less := analyse(all, period, seasons[0])
		more.between -= less.between
		more.phases -= less.phases
		if more.exceeds(2*unlikely) && more.f() > best {
			best = more.f()
			seasons = []int{seasons[0], period}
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

// A variation is an analysis of variance: the sums of squares between and within the phases of a cycle, and their
// degrees of freedom.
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

// chance returns the probability of so great an F if there is no season. Neighbouring errors aren't independent, so
// it halves the degrees of freedom.
func (v variation) chance() float64 {
	if !(v.f() > 1) {
		return 1
	}
	return distuv.F{D1: (v.phases + 1) / 2, D2: (v.rest + 1) / 2}.Survival(v.f())
}

// add splits one series' swings by their phase in a period. Each series counts by its length, whatever its scale.
func (v *variation) add(swings []float64, period int) {
	sums := make([]float64, period)
	counts := make([]float64, period)
	var total, squares, n float64
	for step, x := range swings {
		if !math.IsNaN(x) {
			sums[step%period] += x
			counts[step%period]++
			total += x
			squares += x * x
			n++
		}
	}
	between := -total * total / n
	squares += between
	phases := 0.0
	for phase, count := range counts {
		if count > 0 {
			between += sums[phase] * sums[phase] / count
			phases++
		}
	}
	if squares > 1e-18*n && n > phases {
		share := min(between/squares, 1)
		v.between += (n - 1) * share
		v.within += (n - 1) * (1 - share)
		v.phases += phases - 1
		v.rest += n - phases
	}
}

// analyse takes the moving mean over span steps from each series that holds enough spans, and splits what is left.
func analyse(all [][]float64, span, period int) (v variation) {
	var swings []float64
	for _, values := range all {
		if len(values) < 2*span+span/2 {
			continue
		}
		swings = swings[:0]
		var sum, known float64
		for i, y := range values {
			if !math.IsNaN(y) {
				sum += y
				known++
			}
			if i >= span && !math.IsNaN(values[i-span]) {
				sum -= values[i-span]
				known--
			}
			if i >= span-1 {
				swings = append(swings, values[i-span/2]-sum/known)
			}
		}
		v.add(swings, period)
	}
	return v
}

// analyseChanges splits the changes from step to step of each series that holds only a few cycles.
func analyseChanges(all [][]float64, period int) (v variation) {
	for _, values := range all {
		if len(values) < period+3 || len(values) > 4*period {
			continue
		}
		changes := make([]float64, len(values)-1)
		for i := range changes {
			changes[i] = values[i+1] - values[i]
		}
		v.add(changes, period)
	}
	return v
}
