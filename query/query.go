package query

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

// Limits on the width of a result.
const (
	MaxPeaks      = 100
	MaxGridPoints = 2001
)

// A Query lists what to say about each row. The zero Query asks for the mean, the sd and three quantiles, or of a
// class target for the likeliest class and the chance of each.
//
// Each field is the mixden command's flag of the same name, and its JSON form is the server's option.
type Query struct {
	// Stats names summaries from [Stats]. If it is nil, they are mean and sd, or class and p.
	Stats []string `json:"stats,omitzero"`
	// Quantiles lists levels. If it is nil, they are 0.05, 0.5 and 0.95, or none for a class target.
	Quantiles []Value `json:"quantiles,omitzero"`

	// CDF and Survival ask for the chance of being at most each value, and of being above it.
	CDF      []Value `json:"cdf,omitzero"`
	Survival []Value `json:"survival,omitzero"`
	// Excess asks for E[max(T - V, 0)] at each value V, and Limited for E[min(T, V)].
	Excess  []Value `json:"excess,omitzero"`
	Limited []Value `json:"limited,omitzero"`
	// UpperShortfall and LowerShortfall list the levels of the quantiles beyond which to take the mean.
	UpperShortfall []float64 `json:"upper_shortfall,omitzero"`
	LowerShortfall []float64 `json:"lower_shortfall,omitzero"`
	// MeanBetween lists limits within which to take the mean.
	MeanBetween []Limits `json:"mean_between,omitzero"`
	// Density asks for the density at each value, and Grid at evenly spaced ones.
	Density []Value `json:"density,omitzero"`
	Grid    Grid    `json:"grid,omitzero"`

	// Modes is the number of peaks to list.
	Modes int `json:"modes,omitzero"`
	// Densest lists the levels of highest-density regions. Each gets columns for Intervals intervals: 3 by default.
	Densest   []float64 `json:"densest,omitzero"`
	Intervals int       `json:"intervals,omitzero"`
	// Conformal is empty, or has a calibration for each target from [mixden.Model.Conformal].
	Conformal []score.Calibration `json:"-"`

	// Given fixes some targets, by name, and makes every result conditional on them.
	Given map[string]Value `json:"given,omitzero"`
	// Keep names columns to copy into the result.
	Keep []string `json:"keep,omitzero"`
	// KeepAsText copies them as text even where they hold only numbers.
	KeepAsText bool `json:"keep_as_text,omitzero"`

	// Threads is the most to answer on. The default is one for each core. A model has its own setting.
	Threads int `json:"-"`
}

// A Grid is Points evenly spaced values from Low to High. The zero Grid has none.
type Grid struct {
	Low    float64 `json:"low"`
	High   float64 `json:"high"`
	Points int     `json:"points"`
}

// Limits are the ends of a closed interval. An empty one is open.
type Limits struct {
	Low  Value `json:"low,omitzero"`
	High Value `json:"high,omitzero"`
}

// Validate says what is wrong with the query, as far as that can be told without a model or data.
func (q Query) Validate() error {
	for _, name := range q.Stats {
		if _, ok := statNamed(name); !ok {
			return fmt.Errorf("there is no statistic %q; choose from %s", name, strings.Join(Stats(), ", "))
		}
	}
	switch {
	case min(q.Modes, q.Intervals) < 0 || max(q.Modes, q.Intervals) > MaxPeaks:
		return fmt.Errorf("up to %d modes or intervals can be listed", MaxPeaks)
	case q.Intervals > 0 && len(q.Densest) == 0:
		return errors.New("--intervals counts those of a densest region, so it needs --densest")
	case q.KeepAsText && len(q.Keep) == 0:
		return errors.New("--keep-as-text says how columns are copied, so it needs --keep")
	case len(q.Conformal) > 0 && len(q.Given) > 0:
		return errors.New("conformal intervals are calibrated with no target given, so none can be")
	}
	return cmp.Or(q.validateLevels(), q.validateLimits(), q.Grid.validate())
}

func (q Query) validateLevels() error {
	levels := slices.Concat(q.UpperShortfall, q.LowerShortfall, q.Densest)
	for _, value := range q.Quantiles {
		if level, ok := value.number(); ok {
			levels = append(levels, level)
		}
	}
	for _, level := range levels {
		if err := checkLevel(level); err != nil {
			return err
		}
	}
	return nil
}

func checkLevel(level float64) error {
	if 0 < level && level < 1 {
		return nil
	}
	return fmt.Errorf("a level is a probability between 0 and 1, such as 0.95, not %v", level)
}

func (q Query) validateLimits() error {
	for _, limits := range q.MeanBetween {
		low, lowIsNumber := limits.Low.number()
		high, highIsNumber := limits.High.number()
		if lowIsNumber && highIsNumber && low > high {
			return fmt.Errorf("the lower limit %s is above the upper limit %s", limits.Low, limits.High)
		}
	}
	return nil
}

func (g Grid) validate() error {
	rises := g.Low < g.High && !math.IsInf(g.High-g.Low, 0)
	if g == (Grid{}) || rises && g.Points >= 2 && g.Points <= MaxGridPoints {
		return nil
	}
	return fmt.Errorf("a grid runs from a lower to a higher finite number, and has 2 to %d points", MaxGridPoints)
}

// values rounds the points to a billionth of their spacing, so that a column is named for 0.3 and not for
// 0.30000000000000004.
func (g Grid) values() []Value {
	step := (g.High - g.Low) / float64(g.Points-1)
	values := make([]Value, g.Points)
	for i := range values {
		decimals := min(max(9-math.Floor(math.Log10(step)), 0), 330)
		values[i] = Value(strconv.FormatFloat(g.Low+float64(i)*step, 'f', int(decimals), 64))
	}
	return values
}

// rowsOnly returns the part of the query that applies to draws and to whole distributions. It is an error if the
// query asks anything more.
func (q Query) rowsOnly(result string) (Query, error) {
	if err := q.Validate(); err != nil {
		return q, err
	}
	rest := Query{
		Stats:      []string{},
		Quantiles:  []Value{},
		Given:      q.Given,
		Keep:       q.Keep,
		KeepAsText: q.KeepAsText,
		Threads:    q.Threads,
	}
	if q.Size() > rest.Size() || q.Modes != 0 {
		return rest, fmt.Errorf("a result of %s has no room for other questions", result)
	}
	return rest, nil
}
