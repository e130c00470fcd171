package folds

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/mixden/mixden/internal/rowset"
)

// The bounds on the number of clusters. Fewer say too little of a new one, and a network can't memorise more.
const (
	fewestClusters = 8
	MostClusters   = 5000
)

// Clusters are sets of rows that agree on some columns far more often than chance would have it, as the visits of one
// patient agree on age and height. A model can tell such a set by those columns, and learn its own level.
type Clusters struct {
	// Columns are the ones that the rows of a cluster agree on.
	Columns []int
	// Keys has the Key of each row.
	Keys []uint64
	// Count is the number of clusters.
	Count int
}

// Key returns a hash of the values of some columns in a row.
func Key(row []float64, columns []int) (key uint64) {
	for _, column := range columns {
		key = extend(key, row[column])
	}
	return key
}

func extend(key uint64, value float64) uint64 {
	if math.IsNaN(value) {
		value = math.Inf(1) // a NaN's bits vary
	}
	return rowset.Hash(key ^ math.Float64bits(value+0)) // adding 0 turns -0 into 0
}

// FindClusters looks for clusters in columns of equal length, of which the nil ones take no part. It returns nil if
// there are none. measured says which columns hold numbers, and not the codes of categories.
func FindClusters(columns [][]float64, measured []bool) *Clusters {
	const (
		mostColumns = 40
		starts      = 3
	)
	var singles []*Clusters
	for i, column := range columns {
		if column == nil {
			continue
		}
		none := &Clusters{Keys: make([]uint64, len(column))}
		if single := none.with(i, column); single != nil && single.Count > 1 {
			singles = append(singles, single)
		}
		slices.SortStableFunc(singles, func(a, b *Clusters) int { return cmp.Compare(b.Count, a.Count) })
		singles = singles[:min(len(singles), mostColumns)]
	}
	var best *Clusters
	for _, start := range singles[:min(len(singles), starts)] {
		c := start.grown(columns, singles)
		first := c.Columns[0]
		unlikely := len(c.Columns) > 1 || measured[first] && sparse(columns[first])
		if unlikely && c.Count >= fewestClusters && (best == nil || len(c.Columns) > len(best.Columns)) {
			best = c
		}
	}
	return best
}

// with returns the clusters that one more column divides these into, or nil if there are too many.
func (c *Clusters) with(i int, column []float64) *Clusters {
	most := min(len(column)*6/10, MostClusters)
	count := c.countWith(column, most)
	if count > most {
		return nil
	}
	finer := &Clusters{Columns: append(slices.Clone(c.Columns), i), Keys: make([]uint64, len(column)), Count: count}
	for row, value := range column {
		finer.Keys[row] = extend(c.Keys[row], value)
	}
	return finer
}

// countWith returns the number of clusters that a column divides these into. It stops once that is above most.
func (c *Clusters) countWith(column []float64, most int) int {
	seen := map[uint64]struct{}{}
	for row := 0; row < len(column) && len(seen) <= most; row++ {
		seen[extend(c.Keys[row], column[row])] = struct{}{}
	}
	return len(seen)
}

// grown adds each of the single columns that divides the clusters far less than it does when it is shuffled. One that
// only measures the same thing as another, as a temperature in two units does, would pass that test and is left out.
func (c *Clusters) grown(columns [][]float64, singles []*Clusters) *Clusters {
	rng := rand.New(rand.NewPCG(0, 0))
	for _, single := range singles {
		i := single.Columns[0]
		if slices.ContainsFunc(c.Columns, func(j int) bool { return i == j || alike(columns[i], columns[j]) }) {
			continue
		}
		finer := c.with(i, columns[i])
		if finer == nil {
			continue
		}
		shuffled := rowset.Gather(columns[i], rng.Perm(len(c.Keys)))
		needed := max(c.Count+4*(finer.Count-c.Count), finer.Count*5/4)
		if c.countWith(shuffled, needed) > needed {
			c = finer
		}
	}
	return c
}

// alike reports whether two columns are nearly on one line, where neither is blank.
func alike(a, b []float64) bool {
	var xs, ys []float64
	for row, x := range a {
		if !math.IsNaN(x + b[row]) {
			xs = append(xs, x)
			ys = append(ys, b[row])
		}
	}
	return math.Abs(stat.Correlation(xs, ys, nil)) > 0.95
}

// sparse reports whether the middle half of a column's distinct values take few of the places on their grid, so that a
// new row would seldom have one of them by chance.
func sparse(column []float64) bool {
	values := slices.Compact(slices.Sorted(slices.Values(slices.DeleteFunc(slices.Clone(column), math.IsNaN))))
	middle := values[len(values)/4 : len(values)-len(values)/4]
	step := math.Inf(1)
	for i := 1; i < len(middle); i++ {
		step = min(step, middle[i]-middle[i-1])
	}
	return len(middle) > 1 && float64(len(middle)) < 0.3*(middle[len(middle)-1]-middle[0])/step
}

// NamedBy reports whether a column has a value of its own for nearly every cluster.
func (c *Clusters) NamedBy(column []float64) bool {
	none := &Clusters{Keys: make([]uint64, len(column))}
	values := none.countWith(column, c.Count)
	return 10*values >= 9*c.Count && 9*c.countWith(column, 2*c.Count) <= 10*c.Count
}
