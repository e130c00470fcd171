package schema

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/mixden/mixden/table"
)

// This file has the targets that wrap around, and those that are totals over an exposure.

// periodicTarget returns the target for values that repeat after a period. They are given from 0 up or, if some in
// training were negative, from minus half the period.
func periodicTarget(summary TargetSummary, step *float64, period float64) (*Target, error) {
	t, err := NewTarget(summary, Rules{Step: step}, true)
	if err != nil {
		return nil, err
	}
	t.Min, t.Max, t.Masses = nil, nil, nil
	if t.Step > 0 && offGrid(period, t.Step) {
		t.Step, t.Origin = 0, 0
	}
	t.Period = period
	if summary.Exact.Min() < 0 {
		t.PeriodStart = -period / 2
	}
	t.Center, t.Spread = summary.Exact.MeanSD()
	t.Spread = min(max(t.Spread, period/1e4), period)
	return t, t.Validate()
}

// totalTarget returns the target for a total over an exposure. Its transform only scales, so that a mean on the latent
// line is a mean of the target.
func totalTarget(summary TargetSummary, step *float64) (*Target, error) {
	t, err := NewTarget(summary, Rules{Step: step}, true)
	if err != nil {
		return nil, err
	}
	t.Min, t.Max, t.Masses = nil, nil, nil
	if summary.Exact.Min() >= 0 {
		t.Min = new(0.0)
	}
	if t.Origin != 0 || step == nil && len(summary.Exact.Values) == 1 {
		t.Step, t.Origin = 0, 0
	}
	t.resolution = 0
	mean, sd := summary.Exact.MeanSD()
	t.Spread = math.Hypot(mean, sd)
	return t, t.Validate()
}

// exposureInput returns the Input for an exposure. It is encoded as a flag: its multiple of the mean exposure.
func (s *inputSummary) exposureInput(values Tally) (Input, error) {
	if values.Empty() || values.Max() <= 0 {
		return Input{}, errors.New("it is the exposure, and no row has any")
	}
	mean, _ := values.MeanSD()
	in := Input{Spec: s.spec, Exposure: true, Number: &Number{SD: math.Abs(mean), Binary: true}, Typical: typical(values)}
	in.Range = &[2]float64{values.Min(), values.Max()}
	return in, checkMagnitude(values)
}

// CheckExposure says what is wrong with a raw value, if the input is the exposure. No typical one can stand in for it.
func (in *Input) CheckExposure(value float64) error {
	switch {
	case !in.Exposure || value >= 0:
		return nil
	case math.IsNaN(value):
		return fmt.Errorf("column %q is blank, and every row needs its exposure", in.Name)
	}
	return fmt.Errorf("column %q is %v, and an exposure can't be negative", in.Name, value)
}

func (in *Input) checkExposures(t *table.Table, values []float64) error {
	for row := 0; in.Exposure && row < len(values); row++ {
		if err := in.CheckExposure(values[row]); err != nil {
			return fmt.Errorf("%s: %w", t.Where(row), err)
		}
	}
	return nil
}

// exposure returns the index of the input that is the exposure, or -1.
func (e *Encoder) exposure() int {
	return slices.IndexFunc(e.Inputs, func(in Input) bool { return in.Exposure })
}

// ExposurePlace returns the place of the exposure in an encoded row, or nil if there is none.
func (e *Encoder) ExposurePlace() *int {
	if i := e.exposure(); i >= 0 {
		return new(e.valuePlace(i))
	}
	return nil
}

// valuePlace returns the place of a numeric input's value in an encoded row.
func (e *Encoder) valuePlace(input int) int {
	in := &e.Inputs[input]
	switch {
	case !in.Number.Binary:
		return in.start.numbers
	case in.Blanks:
		return e.layout.Numbers + in.start.flags + 1
	}
	return e.layout.Numbers + in.start.flags
}

// checkTotals refuses a row that has a total, and no exposure to have it in.
func (s *Schema) checkTotals(t *table.Table, rows *Rows) error {
	i := s.Encoder.exposure()
	for row := 0; i >= 0 && row < rows.Len(); row++ {
		if y := rows.Exact(row, 0); rows.Inputs[i][row] == 0 && math.Abs(y) > 0 && rows.Weights[row] > 0 {
			return fmt.Errorf("%s: %s is %v, and its exposure %q is 0; correct one of them, or leave the row out",
				t.Where(row), s.Outcome.Targets[0].Name, y, s.Encoder.Inputs[i].Name)
		}
	}
	return nil
}
