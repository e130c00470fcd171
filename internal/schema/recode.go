package schema

import (
	"fmt"
	"slices"
)

// This file changes how inputs are encoded, once the rows have shown how the targets depend on them. The columns are
// still read as before, so their raw values stay as they are.

// WithIdle returns the schema in which some inputs are encoded as nothing.
func (l *Learned) WithIdle(inputs []int) (*Learned, error) {
	return l.recoded(inputs, func(_ int, in *Input) { in.Idle = true })
}

// IdleInputs lists the inputs that are encoded as nothing.
func (e *Encoder) IdleInputs() (idle []int) {
	for i, in := range e.Inputs {
		if in.Idle {
			idle = append(idle, i)
		}
	}
	return idle
}

// WithCodes returns the schema in which some numeric inputs are categories too. raw holds their values: [input][row].
func (l *Learned) WithCodes(inputs []int, raw [][]float64) (*Learned, error) {
	return l.recoded(inputs, func(i int, in *Input) { in.Codes = fitCodes(tallyOf(raw[i]), in.Typical) })
}

func (l *Learned) recoded(inputs []int, change func(i int, in *Input)) (*Learned, error) {
	c := *l
	c.Encoder.Inputs = slices.Clone(l.Encoder.Inputs)
	for _, i := range inputs {
		if i < 0 || i >= len(c.Encoder.Inputs) || l.Constrained(i) {
			return nil, fmt.Errorf("input %d can't be encoded in another way", i)
		}
		change(i, &c.Encoder.Inputs[i])
	}
	if err := c.Encoder.Prepare(); err != nil {
		return nil, err
	}
	c.Monotone = slices.Clone(l.Monotone)
	for i, m := range l.Monotone {
		c.Monotone[i].Input = c.Encoder.valuePlace(l.Encoder.sources[m.Input])
	}
	return &c, nil
}

// Constrained reports whether the user has said how the targets depend on an input: it is monotone, or the exposure.
func (l *Learned) Constrained(input int) bool {
	for _, m := range l.Monotone {
		if l.Encoder.sources[m.Input] == input {
			return true
		}
	}
	return l.Encoder.Inputs[input].Exposure
}
