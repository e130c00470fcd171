package answer

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mixden/mixden/score"
)

// Limits on the width of a result, of which a few thousand rows are held at once.
const (
	MaxPeaks      = 100
	MaxGridPoints = 2001
)

// A Query lists what to say about each row. The zero Query asks for the mean,
// the sd and three quantiles.
//
// A value in a target's units is given as text: a number, or else the name of
// the input column that holds one for each row.
type Query struct {
	// Stats and Quantiles have defaults if they are nil, but not if they are empty.
	Stats     []string
	Quantiles []float64

	// CDF, Survival and Density are evaluated at these values.
	CDF, Survival, Density []string
	// Grid adds evenly spaced values to Density.
	Grid Grid
	// MeanBetween lists limits within which to take the mean.
	MeanBetween []Limits
	// UpperShortfall and LowerShortfall list the levels of the quantiles beyond which to take the mean.
	UpperShortfall, LowerShortfall []float64

	// Modes is the number of peaks to list.
	Modes int
	// Densest lists the levels of highest-density regions, each of which gets
	// columns for Intervals intervals: 3 by default.
	Densest   []float64
	Intervals int
	// Conformal has a calibration for each target, or is empty.
	Conformal []score.Calibration

	// Given fixes some targets, and makes every result conditional on them.
	Given []Condition
	// Keep names input columns to copy into the result.
	Keep []string
	// KeepAsText copies them as text even where they hold only numbers.
	KeepAsText bool

	// Threads is the most to use. The default is one for each core.
	Threads int
}

// A Grid is Points evenly spaced values from Low to High. The zero Grid has none.
type Grid struct {
	Low, High float64
	Points    int
}

// Limits are the ends of a closed interval. An empty one is open.
type Limits struct{ Low, High string }

// A Condition fixes a target at a value.
type Condition struct{ Target, Value string }

// Validate says what is wrong with the query, as far as that can be told without a model or data.
func (q *Query) Validate() error {
	for _, name := range q.Stats {
		if !slices.Contains(Stats(), name) {
			return fmt.Errorf("there is no statistic %q; choose from %s", name, strings.Join(Stats(), ", "))
		}
	}
	for _, level := range slices.Concat(q.Quantiles, q.UpperShortfall, q.LowerShortfall, q.Densest) {
		if !(0 < level && level < 1) {
			return fmt.Errorf("a level is a probability between 0 and 1, such as 0.95, not %v", level)
		}
	}
	for _, limits := range q.MeanBetween {
		low, lowOK := literal(limits.Low)
		if high, highOK := literal(limits.High); lowOK && highOK && low > high {
			return fmt.Errorf("the lower limit %s is above the upper limit %s", limits.Low, limits.High)
		}
	}
	if min(q.Modes, q.Intervals) < 0 || max(q.Modes, q.Intervals) > MaxPeaks {
		return fmt.Errorf("up to %d modes or intervals can be listed", MaxPeaks)
	}
	if q.Intervals > 0 && len(q.Densest) == 0 {
		return errors.New("--intervals counts those of a densest region, so it needs --densest")
	}
	return q.Grid.validate()
}

func (g Grid) validate() error {
	if g != (Grid{}) && (!(g.Low < g.High) || math.IsInf(g.High-g.Low, 0) || g.Points < 2 || g.Points > MaxGridPoints) {
		return fmt.Errorf("a grid runs from a lower to a higher finite number, and has 2 to %d points", MaxGridPoints)
	}
	return nil
}

// values rounds the points to a billionth of their spacing, so that a column is
// named for 0.3 and not for 0.30000000000000004.
func (g Grid) values() []string {
	step := (g.High - g.Low) / float64(g.Points-1)
	values := make([]string, g.Points)
	for i := range values {
		decimals := min(max(9-math.Floor(math.Log10(step)), 0), 330)
		values[i] = strconv.FormatFloat(g.Low+float64(i)*step, 'f', int(decimals), 64)
	}
	return values
}

func (q Query) withDefaults() Query {
	if q.Stats == nil {
		q.Stats = []string{"mean", "sd"}
	}
	if q.Quantiles == nil {
		q.Quantiles = []float64{0.05, 0.5, 0.95}
	}
	q.Intervals = cmp.Or(q.Intervals, 3)
	q.Density = slices.Concat(q.Density, q.Grid.values())
	return q
}

// literal returns the number that a value spells, if it spells one.
func literal(value string) (float64, bool) {
	number, err := strconv.ParseFloat(value, 64)
	return number, err == nil && !math.IsNaN(number)
}

// shortest spells a number for a column's name.
func shortest(number float64) string {
	if number == 0 {
		return "0" // whatever its sign
	}
	if size := math.Abs(number); size < 1e-6 || size >= 1e21 {
		return strings.ReplaceAll(strconv.FormatFloat(number, 'g', -1, 64), "+", "")
	}
	return strconv.FormatFloat(number, 'f', -1, 64)
}
