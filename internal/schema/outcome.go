package schema

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/mixden/mixden/table"
)

// An Outcome says which columns hold what a model is scored against.
type Outcome struct {
	Targets   []table.Spec `json:"targets"`
	Weight    string       `json:"weight,omitempty"`
	Censoring Censoring    `json:"censoring,omitzero"`
	// Classes names the values of a single target that is a class, in the order of their numbers.
	Classes []string `json:"classes,omitempty"`
	// Others describes the columns that Weight and Censoring name.
	Others []table.Spec `json:"others,omitempty"`
}

// Censoring is mixden.Censoring.
type Censoring struct {
	Event          string `json:"event,omitempty"`
	Right          string `json:"right,omitempty"`
	Left           string `json:"left,omitempty"`
	Lower          string `json:"lower,omitempty"`
	Upper          string `json:"upper,omitempty"`
	TruncatedBelow string `json:"truncated_below,omitempty"`
	TruncatedAbove string `json:"truncated_above,omitempty"`
}

// Any reports whether any column censors or truncates.
func (c Censoring) Any() bool { return c != Censoring{} }

// Truncated reports whether some rows would never have been recorded.
func (c Censoring) Truncated() bool { return c.TruncatedBelow != "" || c.TruncatedAbove != "" }

// Names returns the names of the targets.
func (o *Outcome) Names() []string {
	names := make([]string, len(o.Targets))
	for i, spec := range o.Targets {
		names[i] = spec.Name
	}
	return names
}

// Read returns t's targets. A table to score on may lack the weights.
func (o *Outcome) Read(t *table.Table) (*Observed, error) {
	obs := &Observed{Weights: slices.Repeat([]float64{1}, t.Len())}
	for _, spec := range o.Targets {
		column, err := Column(t, spec)
		if err != nil {
			return nil, err
		}
		values, err := o.values(t, column)
		if err != nil {
			return nil, err
		}
		obs.Low = append(obs.Low, filled(values, math.Inf(-1)))
		obs.High = append(obs.High, filled(values, math.Inf(1)))
	}
	for _, read := range []func(*table.Table, *Observed) error{o.censor, o.truncate, o.weigh} {
		if err := read(t, obs); err != nil {
			return nil, err
		}
	}
	return obs, nil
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

// column returns one of the Others, or nil if none has that name.
func (o *Outcome) column(t *table.Table, name string) (*table.Column, error) {
	i := slices.IndexFunc(o.Others, func(spec table.Spec) bool { return spec.Name == name })
	if i < 0 {
		return nil, nil
	}
	return Column(t, o.Others[i])
}

func (o *Outcome) numbers(t *table.Table, name string) ([]float64, error) {
	column, err := o.column(t, name)
	if column == nil {
		return nil, err
	}
	return column.Floats(), nil
}

func (o *Outcome) weigh(t *table.Table, obs *Observed) error {
	weights, err := o.numbers(t, o.Weight)
	if err != nil && !errors.Is(err, table.ErrNoColumn) {
		return err
	}
	for row, weight := range weights {
		if !(weight >= 0 && weight <= 1e30) && obs.known(row) {
			return fmt.Errorf("%s: column %q: a weight must be a number from 0 up, not %v", t.Where(row), o.Weight, weight)
		}
		obs.Weights[row] = weight
	}
	return nil
}

var truth = map[string]bool{
	"1": true, "true": true, "t": true, "yes": true, "y": true,
	"0": false, "false": false, "f": false, "no": false, "n": false,
}

// censor widens the first target's intervals, as the flags and the bounds say.
func (o *Outcome) censor(t *table.Table, obs *Observed) error {
	c := o.Censoring
	if !c.Any() {
		return nil
	}
	low := obs.Low[0]
	high := obs.High[0]
	blank := make([]bool, t.Len())
	for row := range blank {
		blank[row] = !obs.Has(row, 0)
	}
	err := cmp.Or(
		o.openEnds(t, c.Event, false, blank, high, math.Inf(1)),
		o.openEnds(t, c.Right, true, blank, high, math.Inf(1)),
		o.openEnds(t, c.Left, true, blank, low, math.Inf(-1)),
		o.boundEnds(t, c.Lower, blank, low),
		o.boundEnds(t, c.Upper, blank, high),
	)
	if err != nil {
		return err
	}
	for row := range low {
		if low[row] > high[row] {
			return fmt.Errorf("%s: the lower bound %v is above the upper bound %v", t.Where(row), low[row], high[row])
		}
	}
	return nil
}

// openEnds sets ends to open where the named flag has the value that means censored.
func (o *Outcome) openEnds(
	t *table.Table, name string, censored bool, blank []bool, ends []float64, open float64,
) error {
	column, err := o.column(t, name)
	if column == nil {
		return err
	}
	for row := range ends {
		value, ok := truth[table.Fold(column.Text(row))]
		if !ok && !blank[row] {
			return fmt.Errorf("%s: column %q: %q is neither 1 nor 0", t.Where(row), name, column.Text(row))
		}
		if value == censored {
			ends[row] = open
		}
	}
	return nil
}

// boundEnds sets ends from the named column, where the target is blank.
func (o *Outcome) boundEnds(t *table.Table, name string, blank []bool, ends []float64) error {
	bounds, err := o.numbers(t, name)
	for row, bound := range bounds {
		if blank[row] && !math.IsNaN(bound) {
			ends[row] = bound
		}
	}
	return err
}

func (o *Outcome) truncate(t *table.Table, obs *Observed) (err error) {
	if !o.Censoring.Truncated() {
		return nil
	}
	if obs.From, err = o.truncation(t, o.Censoring.TruncatedBelow, math.Inf(-1)); err != nil {
		return err
	}
	if obs.To, err = o.truncation(t, o.Censoring.TruncatedAbove, math.Inf(1)); err != nil {
		return err
	}
	for row := range t.Len() {
		if !obs.known(row) {
			continue
		}
		obs.Low[0][row] = max(obs.Low[0][row], obs.From[row])
		obs.High[0][row] = min(obs.High[0][row], obs.To[row])
		if !(obs.Low[0][row] <= obs.High[0][row]) {
			return fmt.Errorf("%s: the target lies outside the range from %v to %v, beyond which it is said to be truncated",
				t.Where(row), obs.From[row], obs.To[row])
		}
	}
	return nil
}

// truncation returns one end of each row's range, from a column or a number. It is open where there is neither.
func (o *Outcome) truncation(t *table.Table, name string, open float64) ([]float64, error) {
	values, err := o.numbers(t, name)
	if values != nil || err != nil {
		return filled(values, open), err
	}
	if number, err := strconv.ParseFloat(name, 64); err == nil {
		open = number
	}
	return slices.Repeat([]float64{open}, t.Len()), nil
}
