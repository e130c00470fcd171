package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"iter"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mixden/mixden/forecast"
	"github.com/mixden/mixden/query"
	"github.com/mixden/mixden/table"
)

// forecasting is the forecast command. Its questions are predict's.
type forecasting struct {
	predict
	future  string
	horizon int
	paths   query.Paths
}

func forecastCommand() *cobra.Command {
	var f forecasting
	questions := questionOptions(&f.query)
	cmd := &cobra.Command{
		Use:   "forecast MODEL HISTORY",
		Short: "Forecast the distribution of each next step of a series",
		Long: `Forecast each series in HISTORY from its last value on, with a model from fit --horizon.

Each row has the series, the time, and then the same columns as predict's. Quantiles don't
add, so a question about a total or a peak needs --over, which asks it of whole sample paths.`,
		Example: `  mixden forecast m.mixden demand.csv --future weather.csv --survival 7000
  mixden forecast m.mixden sales.csv --over total --span 1:7 --quantiles 0.5,0.95
  mixden forecast m.mixden sales.csv --paths 1000 -o paths.parquet`,
		Args: arguments("MODEL", "HISTORY"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := cmp.Or(f.checkCall(cmd, questions), f.checkPaths(cmd, questions)); err != nil {
				return err
			}
			return f.run(cmd.Context(), args[0], args[1])
		},
	}
	declare(cmd, "The future", []option{
		{"future", to(&f.future, word), "the known columns' values over the horizon are in `FILE`", files},
		{"horizon", to(&f.horizon, count), "forecast only `N` steps (default: the model's horizon)", nil},
	})
	declare(cmd, "Questions", append(questions, givenOption(&f.query), f.mixtureOption()))
	declare(cmd, "Sample paths", []option{
		{"paths", to(&f.paths.Count, count), "print `N` paths instead; with --over, the number to use (default 2000)", nil},
		choice("over", &f.paths.Over, "answer the questions for this `SUMMARY` of the steps", "total", "max", "min"),
		{"span", setter(f.setSpan), "the steps to summarise, `FIRST:LAST`, from 1 (default: all)", nil},
		seedOption(&f.paths.Seed),
	})
	f.out.declareTable(cmd, threadsOption(&f.query.Threads))
	f.in.declare(cmd)
	return cmd
}

func (f *forecasting) setSpan(text string) error {
	first, last, _ := strings.Cut(text, ":")
	if errors.Join(to(&f.paths.Span.First, count).Set(first), to(&f.paths.Span.Last, count).Set(last)) != nil || f.paths.Span.First > f.paths.Span.Last {
		return errors.New("expected FIRST:LAST, such as 1:7")
	}
	return nil
}

func (f *forecasting) checkPaths(cmd *cobra.Command, questions []option) error {
	switch drawn := f.paths.Count > 0 || f.paths.Over != ""; {
	case f.paths.Span.Last > 0 && f.paths.Over == "":
		return wrongf("--span needs --over")
	case !drawn && cmd.Flags().Changed("seed"):
		return wrongf("only --paths and --over draw random numbers, so --seed needs one of them")
	case drawn && (f.mixture || len(f.query.Given) > 0):
		return wrongf("--paths and --over can't go with --mixture or --given")
	}
	for _, question := range questions {
		if f.paths.Count > 0 && f.paths.Over == "" && cmd.Flags().Changed(question.name) {
			return wrongf("--paths prints whole paths, so --%s needs --over too", question.name)
		}
	}
	return nil
}

func (f *forecasting) run(ctx context.Context, modelPath, historyPath string) error {
	if err := f.out.checkTable(modelPath, historyPath, f.future); err != nil {
		return err
	}
	model, err := loadAs[*forecast.Model](modelPath, "predicts the rows of a table; use mixden predict, or fit it with --time and --horizon")
	if err == nil {
		model, err = model.WithThreads(f.query.Threads).WithHorizon(cmp.Or(f.horizon, model.Horizon()))
	}
	if err != nil {
		return err
	}
	next, err := f.forecast(ctx, model, historyPath)
	if err != nil {
		return err
	}
	notes(next.Notes())
	return f.write(ctx, next)
}

func (f *forecasting) write(ctx context.Context, next *forecast.Forecast) error {
	steps := query.FromForecast(next)
	if f.mixture {
		return f.out.write(ctx, func(ctx context.Context, w io.Writer) error {
			return writeLines(w, f.query.Mixtures(ctx, steps))
		})
	}
	return f.out.writeStream(ctx, func(ctx context.Context) iter.Seq2[*table.Table, error] {
		if f.paths != (query.Paths{}) {
			return f.query.Paths(ctx, next, f.paths)
		}
		return f.query.Parts(ctx, steps)
	})
}

func (f *forecasting) forecast(ctx context.Context, model *forecast.Model, historyPath string) (*forecast.Forecast, error) {
	in := f.in.like(model)
	history, err := in.read(historyPath)
	var future *table.Table
	if err == nil && f.future != "" {
		future, err = in.read(f.future)
	}
	if err != nil {
		return nil, err
	}
	return model.Forecast(ctx, history, future)
}
