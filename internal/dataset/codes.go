package dataset

import (
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/mixden/mixden/internal/folds"
	"github.com/mixden/mixden/internal/rowset"
	"github.com/mixden/mixden/table"
)

// The bounds on the number of values of a code. A network tells fewer apart as numbers.
const (
	fewestCodes = 10
	mostCodes   = 20_000
)

// findCodes makes categories of the whole numbers whose neighbouring values have unrelated effects.
func (s *Set) findCodes() (err error) {
	const mostRows, mostTargets = 100_000, 4
	rows := rowset.Thin[int32](rowset.Upto(s.Table.Len()), mostRows)
	var residuals [][]float64
	var found []int
	for i, in := range s.Encoder.Inputs {
		if in.Kind != table.Number || s.Constrained(i) || !s.mayBeCode(i) {
			continue
		}
		for target := len(residuals); target < min(s.Data.Targets(), mostTargets); target++ {
			residuals = append(residuals, s.linearResiduals(rows, target))
		}
		values := rowset.Gather(s.Rows.Inputs[i], rows)
		if slices.ContainsFunc(residuals, func(r []float64) bool { return irregular(values, r) }) {
			found = append(found, i)
		}
	}
	if found == nil {
		return nil
	}
	s.Learned, err = s.WithCodes(found, s.Rows.Inputs)
	s.Data = s.Encode(s.Rows, s.options.Threads)
	return err
}

// mayBeCode reports whether a number is always whole. The age of a patient is no code, although the patients' own
// levels make it look like one.
func (s *Set) mayBeCode(input int) bool {
	column := s.Rows.Inputs[input]
	if slices.ContainsFunc(column, func(x float64) bool { return x != math.Trunc(x) && !math.IsNaN(x) }) {
		return false
	}
	c := s.clusters
	return c == nil || !slices.Contains(c.Columns, input) || c.NamedBy(column[:len(c.Keys)])
}

// linearResiduals returns what a few sweeps of backfitting leave of a target: a slope for each number and flag, and a
// mean for each level of a category.
func (s *Set) linearResiduals(rows []int32, target int) []float64 {
	const sweeps = 3
	residuals := make([]float64, len(rows))
	for i, row := range rows {
		residuals[i] = float64(s.Data.Middle(row, target))
	}
	floats.AddConst(-stat.Mean(residuals, nil), residuals)
	layout := s.Encoder.Layout()
	column := make([]float64, len(rows))
	for step := range sweeps * layout.Width() {
		place := step % layout.Width()
		for i, row := range rows {
			column[i] = float64(s.Data.Inputs(int(row))[place])
		}
		if place >= layout.Numbers+layout.Flags {
			groups := groupBy(column, residuals)
			for i, code := range column {
				residuals[i] -= groups[code].sum / (groups[code].rows + 1)
			}
			continue
		}
		floats.AddConst(-stat.Mean(column, nil), column)
		floats.AddScaled(residuals, -floats.Dot(column, residuals)/(floats.Dot(column, column)+1), column)
	}
	return residuals
}

// A group is the rows that have one value of an input.
type group struct{ rows, sum, squares float64 }

func (g *group) mean() float64 { return g.sum / g.rows }

func groupBy(values, residuals []float64) map[float64]*group {
	groups := map[float64]*group{}
	for i, value := range values {
		if math.IsNaN(value) {
			continue
		}
		g := groups[value]
		if g == nil {
			g = &group{}
			groups[value] = g
		}
		g.rows++
		g.sum += residuals[i]
		g.squares += residuals[i] * residuals[i]
	}
	return groups
}

// irregular reports whether the mean residual jumps from one value to the next: by more than noise explains, and by
// nearly as much as between any two values. The second test is von Neumann's ratio, which is near 0 for a smooth curve.
func irregular(values, residuals []float64) bool {
	byValue := groupBy(values, residuals)
	var groups []*group
	var within, rows float64
	for _, value := range slices.Sorted(maps.Keys(byValue)) {
		if g := byValue[value]; g.rows > 1 {
			groups = append(groups, g)
			within += g.squares - g.sum*g.mean()
			rows += g.rows
		}
	}
	count := float64(len(groups))
	if count < fewestCodes || count > mostCodes || 2*rows < float64(len(values)) {
		return false
	}
	noise := within / (rows - count)

	// jumps and spread estimate the variance of the effects: from neighbours, and from all the groups.
	var jumps, pairs, spread float64
	for i, g := range groups {
		spread += (g.rows*g.mean()*g.mean() - noise) / rows
		if i > 0 {
			weight := 1 / (1/g.rows + 1/groups[i-1].rows)
			jumps += weight*math.Pow(g.mean()-groups[i-1].mean(), 2) - noise
			pairs += 2 * weight
		}
	}
	const standardErrors = 6
	significant := jumps > standardErrors*noise*math.Sqrt(3*count)
	jumps /= pairs
	return significant && jumps > 0.05*noise && jumps > spread*max(0.25, 2/math.Sqrt(count))
}

// findClusters looks for clusters among the table's rows, unless the user has said what to hold out together.
func (s *Set) findClusters() {
	if s.options.Roles.Group != "" {
		return
	}
	columns := make([][]float64, len(s.Encoder.Inputs))
	measured := make([]bool, len(columns))
	for i, in := range s.Encoder.Inputs {
		measured[i] = in.Kind == table.Number
		if in.Kind != table.Time && !in.Idle && !s.Constrained(i) {
			columns[i] = s.Rows.Inputs[i][:s.Table.Len()]
		}
	}
	s.clusters = folds.FindClusters(columns, measured)
}

// Clusters returns those that a model can tell only by a combination of its inputs, or nil. Where a category names
// them, a new one is known for what it is.
func (s *Set) Clusters() *folds.Clusters {
	if s.clusters == nil || s.OnDisk() {
		return nil
	}
	for i, in := range s.Encoder.Inputs {
		category := in.Kind == table.Category || in.Codes != nil
		if category && !in.Idle && s.clusters.NamedBy(s.Rows.Inputs[i][:s.Table.Len()]) {
			return nil
		}
	}
	return s.clusters
}
