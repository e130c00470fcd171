package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mixden/mixden/query"
)

// questionOptions are the flags that choose a prediction's columns.
func questionOptions(q *query.Query) []option {
	statsUsage := "these `NAMES` (default mean,sd), or none: " + strings.Join(query.Stats(), ", ")
	quantilesUsage := "the quantiles at these `LEVELS` (default 0.05,0.5,0.95), or none; a level may be a column"
	return []option{
		{"stats", listOrNone(&q.Stats, word), statsUsage, words(query.Stats()...)},
		{"quantiles", listOrNone(&q.Quantiles, queryValue), quantilesUsage, columns},
		{"cdf", list(&q.CDF, queryValue), "the chance of being at most each of these `VALUES`", columns},
		{"survival", list(&q.Survival, queryValue), "the chance of being above each of these `VALUES`", columns},
		{"excess", list(&q.Excess, queryValue), "the expected amount above each of these `VALUES`", columns},
		{"limited", list(&q.Limited, queryValue), "the mean, with outcomes capped at each of these `VALUES`", columns},
		{"modes", to(&q.Modes, count), "the `K` heaviest peaks and their masses, joint over the targets", nil},
		{"densest", list(&q.Densest, finite), "the shortest regions that hold these `LEVELS` of probability", nil},
		{"intervals", to(&q.Intervals, count), "list up to `N` intervals of each such region (default 3)", nil},
		{"upper-shortfall", list(&q.UpperShortfall, finite), "the mean above the quantiles at these `LEVELS`", nil},
		{"lower-shortfall", list(&q.LowerShortfall, finite), "the mean below the quantiles at these `LEVELS`", nil},
		{"mean-between", list(&q.MeanBetween, limits), "the mean of the outcomes in `LOW:HIGH`; an empty end is open", nil},
		{"density", list(&q.Density, queryValue), "the density at each of these `VALUES`", columns},
		{"grid", to(&q.Grid, grid), "the density at N evenly spaced values, `LOW:HIGH:N`", nil},
	}
}

// declareRows adds the flags that every command with a result for each row shares.
func declareRows(cmd *cobra.Command, q *query.Query, in *input, out *output) {
	out.declareTable(cmd,
		option{"keep", list(&q.Keep, word), "copy these `COLUMNS` of DATA into the result", columns},
		option{"keep-as-text", on(&q.KeepAsText), "copy them as text, even where they hold only numbers", nil},
		threadsOption(&q.Threads))
	in.declare(cmd)
}

func givenOption(q *query.Query) option {
	q.Given = map[string]query.Value{}
	type condition struct{}
	add := func(text string) (condition, error) { return condition{}, addCondition(q.Given, text) }
	const usage = "suppose that `TARGET=VALUE`, and answer for the other targets"
	return option{"given", list(new([]condition), add), usage, nil}
}

func addCondition(given map[string]query.Value, text string) error {
	target, value := cutTarget(text)
	if target == "" || value == "" {
		return errors.New("expected TARGET=VALUE, with a number or a column's name")
	}
	if _, twice := given[target]; twice {
		return fmt.Errorf("target %q is given twice", target)
	}
	given[target] = query.Value(value)
	return nil
}

func queryValue(text string) (query.Value, error) {
	text, err := word(text)
	return query.Value(text), err
}

func limits(text string) (query.Limits, error) {
	low, high, ok := strings.Cut(text, ":")
	if !ok {
		return query.Limits{}, errors.New("expected LOW:HIGH")
	}
	return query.Limits{Low: query.Value(low), High: query.Value(high)}, nil
}

func grid(text string) (query.Grid, error) {
	errForm := errors.New("expected LOW:HIGH:N, such as 0:1:101")
	parts := strings.Split(text, ":")
	if len(parts) != 3 {
		return query.Grid{}, errForm
	}
	low, lowErr := finite(parts[0])
	high, highErr := finite(parts[1])
	points, pointsErr := count(parts[2])
	if errors.Join(lowErr, highErr, pointsErr) != nil {
		return query.Grid{}, errForm
	}
	return query.Grid{Low: low, High: high, Points: points}, nil
}

func notes(sentences []string) {
	for _, sentence := range sentences {
		notef("%s", sentence)
	}
}
