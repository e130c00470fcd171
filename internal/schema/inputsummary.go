package schema

import (
	"fmt"
	"math"
	"regexp"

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

// EncoderOptions say how to fit an Encoder.
type EncoderOptions struct {
	// Soft compresses the tails of numbers.
	Soft bool
	// Chosen says that the user named these columns, so none is taken for an id.
	Chosen bool
	// Among is the number of rows in the table that these were taken from, if that is more.
	Among int
}

// An inputSummary is what is known of one column that may become an input.
type inputSummary struct {
	spec     table.Spec // of the latest chunk, which holds all that was decided
	rowNames bool
	exposure bool
	rows     int
	blanks   int

	texts  spellings
	values counter
	whole  bool    // every row has a whole number
	rising bool    // every value is above the one before it
	last   float64 // the latest value
}

func newInputSummary() *inputSummary {
	return &inputSummary{
		texts:  spellings{},
		values: counter{limit: inputValues},
		whole:  true,
		rising: true,
		last:   math.Inf(-1),
	}
}

// add takes the next chunk of the column, which has been through As.
func (s *inputSummary) add(column *table.Column) error {
	if s.rows > s.blanks && column.Kind() != s.spec.Kind {
		return fmt.Errorf("column %q is a %v in one chunk and a %v in a later one", column.Name(), s.spec.Kind, column.Kind())
	}
	s.spec = column.Spec()
	s.rowNames = s.rowNames || column.IsRowNames()
	s.rows += column.Len()
	s.blanks += column.Missing()
	s.texts.add(column)
	for _, value := range column.Floats() {
		s.values.add(value)
		s.whole = s.whole && value == math.Trunc(value)
		s.rising = s.rising && value > s.last
		s.last = value
	}
	return nil
}

// FitEncoder fits an Encoder to whole columns that have been through As, and
// leaves out those from which nothing can be learned.
func FitEncoder(columns []*table.Column, opts EncoderOptions) (*Encoder, []Omission, error) {
	summaries := make([]*inputSummary, len(columns))
	for i, column := range columns {
		summaries[i] = newInputSummary()
		if err := summaries[i].add(column); err != nil {
			return nil, nil, err
		}
	}
	return fitEncoder(summaries, opts)
}

func fitEncoder(summaries []*inputSummary, opts EncoderOptions) (*Encoder, []Omission, error) {
	var inputs []Input
	var omitted []Omission
	for _, s := range summaries {
		values := s.values.tally()
		in, reason, err := s.input(values, opts.Soft)
		if err != nil {
			return nil, nil, fmt.Errorf("column %q: %w", s.spec.Name, err)
		}
		if reason == "" && !opts.Chosen && !s.exposure {
			reason = s.identifies(values, max(opts.Among, s.rows), len(summaries) == 1)
		}
		if reason != "" {
			omitted = append(omitted, Omission{s.spec.Name, reason})
			continue
		}
		inputs = append(inputs, in)
	}
	encoder, err := newEncoder(inputs)
	return encoder, omitted, err
}

// input returns the column's Input, or the reason why it can't be one.
func (s *inputSummary) input(values Tally, soft bool) (in Input, reason string, err error) {
	if s.exposure {
		in, err = s.exposureInput(values)
		return in, "", err
	}
	filled := s.rows - s.blanks
	if filled == 0 {
		return in, "empty", nil
	}
	in = Input{Spec: s.spec, Blanks: s.blanks >= enough, BlankShare: float64(s.blanks) / float64(s.rows)}
	rare := 0
	if in.Kind == table.Category {
		in.Category, values = fitCategory(s.texts, filled)
		covered := int(values.Rows())
		rare = filled - covered
		if covered == 0 || 3*covered < filled && rare > 20 {
			return in, "an id or free text: its values rarely repeat", nil
		}
	} else {
		in.Range = &[2]float64{values.Min(), values.Max()}
	}
	if len(values.Values) == 1 && rare == 0 && !in.Blanks {
		return in, "constant", nil
	}
	switch in.Kind {
	case table.Number:
		in.Number = fitNumber(values, soft)
		err = checkMagnitude(values)
	case table.Time:
		in.Time, err = fitTime(values, in.Zone)
	case table.Category:
		values = flattened(values)
	}
	in.Typical = typical(values)
	return in, "", err
}

func typical(values Tally) []float64 {
	quantiles := make([]float64, Imputations)
	for i := range quantiles {
		quantiles[i] = values.Quantile((float64(i) + 0.5) / Imputations)
	}
	return quantiles
}

func checkMagnitude(values Tally) error {
	largest := max(-values.Min(), values.Max())
	if largest <= maxMagnitude {
		return nil
	}
	return fmt.Errorf("it holds a number as large as %g, and the limit is %g; "+
		"if that marks a missing value, pass it to --missing", largest, maxMagnitude)
}

var idName = regexp.MustCompile(
	`(?i:(^|[^a-z])id|^(key|index|idx|row|rowname|row_?(no|num|number)))$|[a-z](Id|ID)$|^(?i:id)[^a-z]`)

// identifies says why a numeric column only labels rows, or returns "". In a
// file sorted by its target, such a column would give the answer away. Row numbers
// may have gaps, where rows were left out; as the only input they are a time axis.
func (s *inputSummary) identifies(values Tally, among int, alone bool) string {
	if s.rowNames {
		return "row names"
	}
	if s.spec.Kind != table.Number || s.rows < 10 || !s.whole {
		return ""
	}
	fromNearZero := values.Min() >= 0 && values.Min() <= 1+values.Max()/20
	switch {
	case !alone && s.rising && fromNearZero && values.Max() <= 2.1*float64(among):
		return "row numbers"
	case 10*values.ties() <= float64(s.rows) && idName.MatchString(s.spec.Name):
		return "an id"
	}
	return ""
}
