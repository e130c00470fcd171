// Package profile summarises the rows that a model was trained on, one column at a time.
//
// A model keeps a [Profile] in place of its rows. Explanations take their typical rows from it, totals use it to tell
// how much was learned about the rows in them, and drift is measured against it. Nothing in it says which values of
// two columns occurred together.
package profile

import (
	"fmt"
	"slices"

	"github.com/mixden/mixden/table"
)

// A Profile has a Histogram of each of a model's inputs, and of what it predicts for them. Treat it as read-only.
type Profile struct {
	Inputs []Histogram `json:"inputs"`
	// Means has a Histogram of the predicted means of each target. It is empty for a model that was saved with no
	// Profile. The Inputs then come from 16 typical values each.
	Means []Histogram `json:"means"`
	// Novel is the share of the rows whose novelty is above 1.
	Novel float64 `json:"novel"`
}

// Validate returns an error unless p describes the given inputs and so many targets.
func (p *Profile) Validate(inputs []table.Spec, targets int) error {
	fits := func(h Histogram, spec table.Spec) bool { return h.Name == spec.Name && h.Kind == spec.Kind }
	if !slices.EqualFunc(p.Inputs, inputs, fits) || len(p.Means) != targets {
		return fmt.Errorf("the profile doesn't describe the model's %d inputs and %d targets", len(inputs), targets)
	}
	for _, h := range slices.Concat(p.Inputs, p.Means) {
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
