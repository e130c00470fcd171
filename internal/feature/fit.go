package feature

import (
	"fmt"
	"math"
	"regexp"
	"slices"

	"github.com/mixden/mixden/table"
)

// enough is the number of rows from which a model learns what a blank, a rare
// category or a second spelling means.
const enough = 5

// maxMagnitude bounds the numbers that a model is fitted to, so that their ranges stay finite.
const maxMagnitude = 1e150

// An Omission is a column that was left out, and why.
type Omission struct {
	Name   string `json:"name"`
	Reason string `json:"reason"`
}

// Options say how to fit an Encoder.
type Options struct {
	// Soft compresses the tails of numbers.
	Soft bool
	// Chosen says that the user named these columns, so none is taken for an id.
	Chosen bool
	// Among is the number of rows in the table that these were taken from, if that is more.
	Among int
}

// Fit fits an Encoder to columns that have been through As, and leaves out
// those from which nothing can be learned.
func Fit(columns []*table.Column, opts Options) (*Encoder, []Omission, error) {
	e := &Encoder{}
	var omitted []Omission
	for _, column := range columns {
		in, reason, err := fitInput(column, opts.Soft)
		if err != nil {
			return nil, nil, fmt.Errorf("column %q: %w", column.Name(), err)
		}
		if reason == "" && !opts.Chosen {
			reason = identifies(column, max(opts.Among, column.Len()), len(columns) == 1)
		}
		if reason != "" {
			omitted = append(omitted, Omission{column.Name(), reason})
		} else {
			e.Inputs = append(e.Inputs, in)
		}
	}
	keys := make([]string, len(e.Inputs))
	for i, in := range e.Inputs {
		keys[i] = table.Fold(in.Name)
	}
	sorted := slices.Sorted(slices.Values(keys))
	for i, key := range keys {
		e.Inputs[i].Order, _ = slices.BinarySearch(sorted, key)
	}
	return e, omitted, e.Prepare()
}

// fitInput returns a column's Input, or the reason why it can't be one.
func fitInput(column *table.Column, soft bool) (in Input, reason string, err error) {
	in = Input{Spec: column.Spec(), Blanks: column.Missing() >= enough}
	filled := column.Len() - column.Missing()
	if filled == 0 {
		return in, "empty", nil
	}
	if in.Kind == table.Category {
		var covered int
		if in.Category, covered = fitCategory(column); covered == 0 || 3*covered < filled && filled-covered > 20 {
			return in, "an id or free text: its values rarely repeat", nil
		}
	}
	sorted := sortedKnown(in.raw(column))
	if sorted[0] == sorted[len(sorted)-1] && !in.Blanks {
		return in, "constant", nil
	}
	switch in.Kind {
	case table.Number:
		in.Number, err = fitNumber(sorted, soft), checkMagnitude(sorted)
	case table.Time:
		in.Time, err = fitTime(sorted, in.Zone)
	case table.Category:
		sorted = flattened(slices.DeleteFunc(sorted, func(code float64) bool { return code == Unseen }))
	}
	for i := range Donors {
		in.Donors = append(in.Donors, quantile(sorted, (float64(i)+0.5)/Donors))
	}
	return in, "", err
}

// flattened repeats each of the sorted codes by the root of its count. An unknown
// category is more like the uncommon ones than their share of the rows suggests.
func flattened(sorted []float64) (codes []float64) {
	t := tally(sorted)
	for i, code := range t.values {
		codes = append(codes, slices.Repeat([]float64{code}, int(math.Sqrt(float64(t.counts[i]))))...)
	}
	return codes
}

func checkMagnitude(sorted []float64) error {
	if largest := max(-sorted[0], sorted[len(sorted)-1]); largest > maxMagnitude {
		return fmt.Errorf("it holds a number as large as %g, and the limit is %g; if that marks a missing value, pass it to --missing", largest, maxMagnitude)
	}
	return nil
}

var idName = regexp.MustCompile(`(?i:(^|[^a-z])id|^(key|index|idx|row|rowname|row_?(no|num|number)))$|[a-z](Id|ID)$|^(?i:id)[^a-z]`)

// identifies says why a numeric column only labels rows, or returns "". In a
// file sorted by its target, such a column would give the answer away. Row numbers
// may have gaps, where rows were left out; as the only input they are a time axis.
func identifies(column *table.Column, among int, alone bool) string {
	if column.IsRowNames() {
		return "row names"
	}
	values := column.Floats()
	if column.Kind() != table.Number || len(values) < 10 || slices.ContainsFunc(values, func(x float64) bool { return x != math.Trunc(x) }) {
		return ""
	}
	distinct := slices.Compact(sortedKnown(values))
	switch last := len(values) - 1; {
	case !alone && len(distinct) == len(values) && slices.IsSorted(values) && values[0] >= 0 && values[0] <= 1+values[last]/20 && values[last] <= 2.1*float64(among):
		return "row numbers"
	case 10*len(distinct) >= 9*len(values) && idName.MatchString(column.Name()):
		return "an id"
	}
	return ""
}
