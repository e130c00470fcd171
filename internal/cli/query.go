package cli

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mixden/mixden/internal/answer"
)

// questionOptions are the flags that choose a prediction's columns.
func questionOptions(q *answer.Query) []option {
	return []option{
		{"stats", listOrNone(&q.Stats, word), "these `NAMES` (default mean,sd), or none: " + strings.Join(answer.Stats(), ", "), words(answer.Stats()...)},
		{"quantiles", listOrNone(&q.Quantiles, finite), "the quantiles at these `LEVELS` (default 0.05,0.5,0.95), or none", nil},
		{"cdf", list(&q.CDF, word), "the chance of being at most each of these `VALUES`", columns},
		{"survival", list(&q.Survival, word), "the chance of being above each of these `VALUES`", columns},
		{"modes", to(&q.Modes, count), "the `K` heaviest peaks and their masses, joint over the targets", nil},
		{"densest", list(&q.Densest, finite), "the shortest regions that hold these `LEVELS` of probability", nil},
		{"intervals", to(&q.Intervals, count), "list up to `N` intervals of each such region (default 3)", nil},
		{"upper-shortfall", list(&q.UpperShortfall, finite), "the mean above the quantiles at these `LEVELS`", nil},
		{"lower-shortfall", list(&q.LowerShortfall, finite), "the mean below the quantiles at these `LEVELS`", nil},
		{"mean-between", list(&q.MeanBetween, limits), "the mean of the outcomes in `LOW:HIGH`; an empty end is open", nil},
		{"density", list(&q.Density, word), "the density at each of these `VALUES`", columns},
		{"grid", to(&q.Grid, grid), "the density at N evenly spaced values, `LOW:HIGH:N`", nil},
	}
}

// declareRows adds the flags that every command with a result for each row shares.
func declareRows(cmd *cobra.Command, q *answer.Query, in *input, out *output) {
	out.declareTable(cmd,
		option{"keep", list(&q.Keep, word), "copy these `COLUMNS` of DATA into the result", columns},
		option{"keep-as-text", on(&q.KeepAsText), "copy them as text, even where they hold only numbers", nil},
		threadsOption(&q.Threads))
	in.declare(cmd)
}

func givenOption(q *answer.Query) option {
	return option{"given", list(&q.Given, condition), "suppose that `TARGET=VALUE`, and answer for the other targets", nil}
}

func limits(text string) (answer.Limits, error) {
	low, high, ok := strings.Cut(text, ":")
	if !ok {
		return answer.Limits{}, errors.New("expected LOW:HIGH")
	}
	return answer.Limits{Low: low, High: high}, nil
}

func grid(text string) (g answer.Grid, err error) {
	parts := strings.Split(text, ":")
	if len(parts) != 3 || errors.Join(to(&g.Low, finite)(parts[0]), to(&g.High, finite)(parts[1]), to(&g.Points, count)(parts[2])) != nil {
		return g, errors.New("expected LOW:HIGH:N, such as 0:1:101")
	}
	return g, nil
}

func condition(text string) (answer.Condition, error) {
	target, value := cutTarget(text)
	if target == "" || value == "" {
		return answer.Condition{}, errors.New("expected TARGET=VALUE, with a number or a column's name")
	}
	return answer.Condition{Target: target, Value: value}, nil
}

func notes(sentences []string) {
	for _, sentence := range sentences {
		notef("%s", sentence)
	}
}
