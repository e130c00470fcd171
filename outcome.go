package mixden

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/feature"
	"github.com/mixden/mixden/internal/nn"
	"github.com/mixden/mixden/table"
)

// outcome says which columns hold what a model is scored against.
type outcome struct {
	Targets   []table.Spec `json:"targets"`
	Weight    string       `json:"weight,omitempty"`
	Censoring Censoring    `json:"censoring,omitzero"`
	// Others describes the columns that Weight and Censoring name.
	Others []table.Spec `json:"others,omitempty"`
}

// observed holds what is known of each row's targets.
type observed struct {
	// A target lies from low to high: [target][row]. They are equal if it is exact, and infinite if it is missing.
	low, high [][]float64
	// A truncated target is recorded only between from and to; else both are nil.
	from, to []float64
	weights  []float64
}

func (o *outcome) names() []string {
	names := make([]string, len(o.Targets))
	for i, spec := range o.Targets {
		names[i] = spec.Name
	}
	return names
}

// read returns t's targets. A table to score on may lack the weights.
func (o *outcome) read(t *table.Table) (*observed, error) {
	obs := &observed{weights: slices.Repeat([]float64{1}, t.Len())}
	for _, spec := range o.Targets {
		column, err := feature.Column(t, spec)
		if err != nil {
			return nil, err
		}
		obs.low, obs.high = append(obs.low, filled(column.Floats(), math.Inf(-1))), append(obs.high, filled(column.Floats(), math.Inf(1)))
	}
	weights, err := o.numbers(t, o.Weight)
	if err != nil && !errors.Is(err, table.ErrNoColumn) {
		return nil, err
	}
	for row, weight := range weights {
		if obs.weights[row] = weight; !(weight >= 0 && weight <= 1e30) && obs.known(row) {
			return nil, fmt.Errorf("%s: column %q: a weight must be a number from 0 up, not %v", t.Where(row), o.Weight, weight)
		}
	}
	if err := o.censor(t, obs.low[0], obs.high[0]); err != nil {
		return nil, err
	}
	return obs, o.truncate(t, obs)
}

// filled returns a copy of values with blank in place of each NaN.
func filled(values []float64, blank float64) []float64 {
	values = slices.Clone(values)
	for i, x := range values {
		if math.IsNaN(x) {
			values[i] = blank
		}
	}
	return values
}

// column returns one of the Others, or nil if name is empty.
func (o *outcome) column(t *table.Table, name string) (*table.Column, error) {
	i := slices.IndexFunc(o.Others, func(spec table.Spec) bool { return spec.Name == name })
	if i < 0 {
		return nil, nil
	}
	return feature.Column(t, o.Others[i])
}

func (o *outcome) numbers(t *table.Table, name string) ([]float64, error) {
	column, err := o.column(t, name)
	if column == nil {
		return nil, err
	}
	return column.Floats(), nil
}

var truth = map[string]bool{"1": true, "true": true, "t": true, "yes": true, "y": true, "0": false, "false": false, "f": false, "no": false, "n": false}

func (o *outcome) censor(t *table.Table, low, high []float64) error {
	c, exact := o.Censoring, slices.Clone(low)
	for _, flag := range []struct {
		name     string
		censored bool
		ends     []float64
		open     float64
	}{{c.Event, false, high, math.Inf(1)}, {c.Right, true, high, math.Inf(1)}, {c.Left, true, low, math.Inf(-1)}} {
		column, err := o.column(t, flag.name)
		if err != nil {
			return err
		}
		for row := 0; column != nil && row < t.Len(); row++ {
			value, ok := truth[table.Fold(column.Text(row))]
			if !ok && !math.IsInf(exact[row], 0) {
				return fmt.Errorf("%s: column %q: %q is neither 1 nor 0", t.Where(row), flag.name, column.Text(row))
			}
			if value == flag.censored {
				flag.ends[row] = flag.open
			}
		}
	}
	for _, bound := range []struct {
		name string
		ends []float64
	}{{c.Lower, low}, {c.Upper, high}} {
		values, err := o.numbers(t, bound.name)
		if err != nil {
			return err
		}
		for row, value := range values {
			if math.IsInf(exact[row], 0) && !math.IsNaN(value) {
				bound.ends[row] = value
			}
			if low[row] > high[row] {
				return fmt.Errorf("%s: the lower bound %v is above the upper bound %v", t.Where(row), low[row], high[row])
			}
		}
	}
	return nil
}

func (o *outcome) truncate(t *table.Table, obs *observed) (err error) {
	if o.Censoring.TruncatedBelow == "" && o.Censoring.TruncatedAbove == "" {
		return nil
	}
	limits := func(name string, open float64) ([]float64, error) {
		values, err := o.numbers(t, name)
		if values != nil || err != nil {
			return filled(values, open), err
		}
		if number, err := strconv.ParseFloat(name, 64); err == nil {
			open = number
		}
		return slices.Repeat([]float64{open}, t.Len()), nil
	}
	if obs.from, err = limits(o.Censoring.TruncatedBelow, math.Inf(-1)); err != nil {
		return err
	}
	if obs.to, err = limits(o.Censoring.TruncatedAbove, math.Inf(1)); err != nil {
		return err
	}
	for row := range t.Len() {
		if !obs.known(row) {
			continue
		}
		low, high := &obs.low[0][row], &obs.high[0][row]
		if *low, *high = max(*low, obs.from[row]), min(*high, obs.to[row]); !(*low <= *high) {
			return fmt.Errorf("%s: the target lies outside the range from %v to %v, beyond which it is said to be truncated", t.Where(row), obs.from[row], obs.to[row])
		}
	}
	return nil
}

// has reports whether anything is known of one target.
func (o *observed) has(row, target int) bool {
	return !math.IsInf(o.low[target][row], 0) || !math.IsInf(o.high[target][row], 0)
}

// known reports whether anything is known of any target.
func (o *observed) known(row int) bool {
	for target := range o.low {
		if o.has(row, target) {
			return true
		}
	}
	return false
}

// exact returns a target's value, or NaN if it is censored or missing.
func (o *observed) exact(row, target int) float64 {
	if y := o.low[target][row]; y == o.high[target][row] {
		return y
	}
	return math.NaN()
}

// usable returns the rows that have a target and some weight.
func (o *observed) usable() []int {
	var rows []int
	for row, weight := range o.weights {
		if weight > 0 && o.known(row) {
			rows = append(rows, row)
		}
	}
	return rows
}

// A bounder finds the latent interval of a target's value, or of its bounds.
type bounder func(target int, low, high float64) (from, to float64)

// encode sets the targets of the row of data at the given place.
func (o *observed) encode(data *nn.Data, at, row int, transforms []*dist.Transform, bounds bounder) {
	const reach = 1e6 // keeps a wild value's loss finite in float32
	cell := func(a, b float64) (from, to float32, width float64) {
		near := func(z float64) float32 {
			if math.IsInf(z, 0) {
				return float32(z)
			}
			return float32(min(max(z, -reach), reach))
		}
		if width = b - a; width == 0 || math.IsInf(width, 0) {
			width = 1 // the network divides the probability of a bounded cell by its width
		}
		return near(a), near(b), width
	}
	var offset float64
	for target, transform := range transforms {
		from, to, width := cell(bounds(target, o.low[target][row], o.high[target][row]))
		data.SetCell(at, target, from, to)
		if y := o.exact(row, target); !math.IsNaN(y) {
			if a, b := transform.Cell(y); a == b {
				width = 1
			}
			offset -= transform.LogUnit(y)
		}
		offset -= math.Log(width)
	}
	if o.from != nil {
		from, to, width := cell(feature.Range(transforms[0], o.from[row], o.to[row]))
		data.SetRange(at, 0, from, to)
		offset += math.Log(width)
	}
	data.SetOffset(at, float32(offset))
}
