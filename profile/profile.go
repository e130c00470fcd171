// Package profile summarises the rows that a model was trained on, one column at a time.
//
// A model keeps a [Profile] in place of its rows. Explanations take their typical rows from it, totals use it to tell
// how much was learned about the rows in them, and drift is measured against it. Nothing in it says which values of
// two columns occurred together.
package profile

import (
	"errors"
	"fmt"
	"slices"

	"github.com/mixden/mixden/table"
)

// A Profile has a Histogram of each of a model's inputs, and of what it predicts for them. Treat it as read-only.
type Profile struct {
	Inputs []Histogram `json:"inputs"`
	// Predictions has a Histogram of each column of [Predicted]. It is empty for a model that was merged from parts,
	// since no part could predict as the whole does.
	Predictions []Histogram `json:"predictions,omitempty"`
	// Rows were counted, and Novel of them had a novelty above 1.
	Rows  int `json:"rows"`
	Novel int `json:"novel"`
	// Coarse marks a Profile that has only Inputs, made from 16 typical values of each.
	Coarse bool `json:"-"`
}

// Validate returns an error unless p is sound, and describes the given inputs.
func (p *Profile) Validate(inputs []table.Spec) error {
	fits := func(h Histogram, spec table.Spec) bool { return h.Name == spec.Name && h.Kind == spec.Kind }
	if !slices.EqualFunc(p.Inputs, inputs, fits) || p.Novel < 0 || p.Novel > p.Rows {
		return errors.New("the profile doesn't fit the model's inputs")
	}
	for _, h := range slices.Concat(p.Inputs, p.Predictions) {
		if !h.valid() {
			return fmt.Errorf("the histogram of %q is inconsistent", h.Name)
		}
	}
	return nil
}

// Columns returns the columns of t that the specs name, each read as its Spec says.
func Columns(t *table.Table, specs []table.Spec) ([]*table.Column, error) {
	columns := make([]*table.Column, len(specs))
	for i, spec := range specs {
		column, err := t.Column(spec.Name)
		if err != nil {
			return nil, err
		}
		if columns[i], err = column.As(spec); err != nil {
			return nil, err
		}
	}
	return columns, nil
}
