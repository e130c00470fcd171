package drift

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mixden/mixden/profile"
	"github.com/mixden/mixden/table"
)

// A Change sets one column of the new rows beside the same column of the reference.
type Change struct {
	Name string     `json:"name"`
	Kind table.Kind `json:"type"`
	// Moved is set if PSI reaches the threshold, and P is small enough for the number of columns. It is never set for
	// a time, since new rows are always later.
	Moved bool `json:"moved"`
	// PSI is the population stability index, Σ (a - b) ln(a/b) over the shares a and b of some classes of value, less
	// what chance alone would give. P is the chance of so large a difference if nothing has moved, by a G-test.
	PSI float64 `json:"psi"`
	P   float64 `json:"p"`

	// Mean and SD are those of a number, or of a time in Unix seconds.
	Mean Shift `json:"mean,omitzero"`
	SD   Shift `json:"sd,omitzero"`
	// Blank is the share of rows with no value.
	Blank Shift `json:"blank"`
	// Level is the category whose Share has changed most. It is empty if that is the new and rare ones together.
	Level string `json:"level,omitempty"`
	Share Shift  `json:"share,omitzero"`
}

// A Shift is a figure for the reference, and then for the new rows.
type Shift struct {
	Before float64 `json:"before"`
	After  float64 `json:"after"`
}

// A counter counts a column of the new rows in the cells of the reference's histogram.
type counter struct {
	reference *profile.Histogram
	counts    []int
	// known counts the numbers. sum and squares are of their distances from the reference's mean.
	known, sum, squares float64
}

func newCounters(histograms []profile.Histogram) []counter {
	counters := make([]counter, len(histograms))
	for i := range histograms {
		counters[i] = counter{reference: &histograms[i], counts: make([]int, len(histograms[i].Counts))}
	}
	return counters
}

func (c *counter) add(column *table.Column) {
	for _, cell := range c.reference.Cells(column) {
		c.counts[cell]++
	}
	for _, x := range column.Floats() {
		if gap := x - c.reference.Mean; !math.IsNaN(gap) {
			c.known++
			c.sum += gap
			c.squares += gap * gap
		}
	}
}

func (c *counter) change() Change {
	h := c.reference
	classes := c.classes()
	all := total(classes)
	share := func(cell int) Shift {
		return Shift{float64(h.Counts[cell]) / all.before, float64(c.counts[cell]) / all.after}
	}
	change := Change{Name: h.Name, Kind: h.Kind, P: 1, Blank: share(h.Blank())}
	if len(classes) > 1 {
		change.PSI = stabilityIndex(classes)
		change.P = distuv.ChiSquared{K: float64(len(classes) - 1)}.Survival(gStatistic(classes))
	}
	if c.known > 0 {
		gap := c.sum / c.known
		change.Mean = Shift{h.Mean, h.Mean + gap}
		change.SD = Shift{h.SD, math.Sqrt(max(c.squares/c.known-gap*gap, 0))}
	}
	if h.Kind == table.Category {
		change.Share = share(h.Other())
		for cell, level := range h.Levels {
			if s := share(cell); math.Abs(s.After-s.Before) > math.Abs(change.Share.After-change.Share.Before) {
				change.Level = level
				change.Share = s
			}
		}
	}
	return change
}

// A tally is the number of rows in one class of value, in the reference and among the new rows.
type tally struct{ before, after float64 }

func (t *tally) add(other tally) {
	t.before += other.before
	t.after += other.after
}

func total(classes []tally) tally {
	var all tally
	for _, class := range classes {
		all.add(class)
	}
	return all
}

// classes joins neighbouring cells, which for a category are the rarer levels, until each class has about a tenth of
// the reference. Blanks are a class of their own, and so are values with no cell, unless rare levels lie beside them.
func (c *counter) classes() []tally {
	h := c.reference
	size := 0.09 * float64(h.Rows())
	const fewest = 10 // rows of a level that the reference can be trusted on
	if h.Kind == table.Category {
		size = max(0.01*float64(h.Rows()), fewest)
	}
	var classes []tally
	var open tally
	for cell, count := range h.Counts {
		open.add(tally{float64(count), float64(c.counts[cell])})
		// A level seen twice in training is as likely to be missed next time as a new one is to appear.
		rare := h.Kind == table.Category && count < fewest
		if (open.before >= size && !rare || cell >= h.Other()) && open != (tally{}) {
			classes = append(classes, open)
			open = tally{}
		}
	}
	return classes
}

// stabilityIndex returns the PSI, less its mean under chance. An empty class counts as half a row, or as the other
// side's share if that is less, so that its logarithm is finite.
func stabilityIndex(classes []tally) float64 {
	all := total(classes)
	var index float64
	for _, class := range classes {
		before := max(class.before/all.before, min(0.5/all.before, class.after/all.after))
		after := max(class.after/all.after, min(0.5/all.after, class.before/all.before))
		index += (after - before) * math.Log(after/before)
	}
	return max(index-float64(len(classes)-1)*(1/all.before+1/all.after), 0)
}

// gStatistic returns the likelihood-ratio statistic for both sides having the same shares, with Williams's correction
// for few rows.
func gStatistic(classes []tally) float64 {
	all := total(classes)
	rows := all.before + all.after
	term := func(observed, expected float64) float64 {
		if observed == 0 {
			return 0
		}
		return 2 * observed * math.Log(observed/expected)
	}
	var g float64
	for _, class := range classes {
		share := (class.before + class.after) / rows
		g += term(class.before, share*all.before) + term(class.after, share*all.after)
	}
	return max(g, 0) / (1 + float64(len(classes)+1)*(1/all.before+1/all.after)/6)
}
