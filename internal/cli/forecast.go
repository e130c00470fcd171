package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mixden/mixden"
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
	// These are for a forecast with no model file.
	settings settings
	quiet    bool
}

func forecastCommand() *cobra.Command {
	var f forecasting
	questions := questionOptions(&f.query)
	reading := f.readingOptions()
	cmd := &cobra.Command{
		Use:   "forecast [MODEL] DATA",
		Short: "Forecast the distribution of each next step of a series",
		Long: `Forecast each series in DATA from its last value on.

With --horizon and no MODEL nothing is trained: a pretrained network and classical methods
are pooled, by their backtests on DATA. A MODEL from fit --horizon adds one that was fitted to it.

Each row has the series, the time, and then the same columns as predict's. Quantiles don't
add, so ask about a sum of steps with --over, and about a sum of series with --total.`,
		Example: `  mixden forecast sales.csv --time month --target units --horizon 12
  mixden forecast sales.csv --series store,item --target units --horizon 12 --total-by store
  mixden forecast m.mixden demand.csv --future weather.csv --survival 7000
  mixden forecast m.mixden sales.csv --over total --span 1:7 --quantiles 0.5,0.95
  mixden forecast m.mixden sales.csv --paths 1000 -o paths.parquet`,
		Args: func(cmd *cobra.Command, args []string) error { return f.checkArguments(cmd, args, reading) },
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := cmp.Or(f.checkCall(cmd, questions), f.checkPaths(cmd, questions)); err != nil {
				return err
			}
			return f.run(cmd.Context(), args)
		},
	}
	declare(cmd, "The future", []option{
		{"horizon", to(&f.horizon, count), "forecast `N` steps (default: the model's horizon)", nil},
		{"future", to(&f.future, word), "the known columns' values over the horizon are in `FILE`", files},
	})
	declare(cmd, "With no model", reading)
	declare(cmd, "Questions", append(questions, givenOption(&f.query), f.mixtureOption()))
	declare(cmd, "Totals and sample paths", []option{
		{"total", on(&f.paths.Total), "answer for the sum of all the series", nil},
		{"total-by", list(&f.paths.TotalBy, word), "answer for a sum for each value of these `COLUMNS`", columns},
		choice("over", &f.paths.Over, "answer the questions for this `SUMMARY` of the steps", "total", "max", "min"),
		{"span", typed{f.setSpan, "span"}, "the steps to summarise, `FIRST:LAST`, from 1 (default: all)", nil},
		{"paths", to(&f.paths.Count, count), "print `N` paths; with --over, the number to use (default 2000)", nil},
		seedOption(&f.paths.Seed),
	})
	f.out.declareTable(cmd, threadsOption(&f.query.Threads))
	f.in.declare(cmd)
	return cmd
}

// readingOptions are the flags that stand in for a model file.
func (f *forecasting) readingOptions() []option {
	s := &f.settings
	c := &s.config
	return slices.Concat(
		[]option{{"target t", list(&c.Targets, word), "the `COLUMNS` to forecast (default: the last)", columns}},
		s.seriesOptions(),
		[]option{
			{"ignore", list(&c.Ignore, word), "leave out these `COLUMNS` of a wide table", columns},
			{"categorical", list(&c.Categorical, word), "known `COLUMNS` whose numbers are categories", columns},
			{"step", s.rule(finite, func(r *mixden.Rules, x float64) { r.Step = &x }), "the values' `SPACING`", nil},
			{"min", s.rule(number, func(r *mixden.Rules, x float64) { r.Min = &x }), "the least `VALUE`", nil},
			{"max", s.rule(number, func(r *mixden.Rules, x float64) { r.Max = &x }), "the greatest `VALUE`", nil},
			{"quiet q", on(&f.quiet), "show no summary", nil},
		})
}

func (f *forecasting) checkArguments(cmd *cobra.Command, args []string, reading []option) error {
	switch {
	case len(args) == 1 && f.horizon == 0:
		return errors.New("forecast needs --horizon, the number of steps ahead; or else a MODEL and its DATA")
	case len(args) == 1:
		return nil
	case len(args) != 2:
		return errors.New("forecast takes DATA, or MODEL and DATA, but got " + counted(len(args), "argument"))
	}
	for _, o := range reading {
		if name, _, _ := strings.Cut(o.name, " "); name != "quiet" && cmd.Flags().Changed(name) {
			return errors.New("a model remembers how its data is read, so --" + name + " goes with fit or with no model")
		}
	}
	return nil
}

func (f *forecasting) setSpan(text string) error {
	span := &f.paths.Span
	first, last, _ := strings.Cut(text, ":")
	err := errors.Join(to(&span.First, count).Set(first), to(&span.Last, count).Set(last))
	if err != nil || span.First > span.Last {
		return errors.New("expected FIRST:LAST, such as 1:7")
	}
	return nil
}

func (f *forecasting) checkPaths(cmd *cobra.Command, questions []option) error {
	if f.paths.IsZero() && !cmd.Flags().Changed("seed") {
		return nil
	}
	if err := f.paths.Validate(); err != nil {
		return wrong(err)
	}
	if f.mixture || len(f.query.Given) > 0 {
		return wrongf("--paths, --over and --total can't go with --mixture or --given")
	}
	for _, question := range questions {
		if f.paths.Lists() && cmd.Flags().Changed(question.name) {
			return wrongf("--paths prints whole paths, so --%s needs --over too", question.name)
		}
	}
	return nil
}

func (f *forecasting) run(ctx context.Context, args []string) error {
	if err := f.out.checkTable(append(args, f.future)...); err != nil {
		return err
	}
	open := f.load
	if len(args) == 1 {
		open = f.pretrained
	}
	model, history, err := open(ctx, args)
	if err != nil {
		return err
	}
	var future *table.Table
	if f.future != "" {
		if future, err = f.in.like(model).read(f.future); err != nil {
			return err
		}
	}
	next, err := model.Forecast(ctx, history, future)
	if err != nil {
		return err
	}
	if len(args) == 1 && !f.quiet {
		fmt.Fprintln(summaries(), model.Info().Summary())
	}
	notes(next.Notes())
	return f.write(ctx, next)
}

// load reads MODEL, and then DATA as the model's training data was read.
func (f *forecasting) load(_ context.Context, args []string) (*forecast.Model, *table.Table, error) {
	const otherwise = "predicts the rows of a table; use mixden predict, or fit it with --time and --horizon"
	model, err := loadAs[*forecast.Model](args[0], otherwise)
	if err != nil {
		return nil, nil, err
	}
	model, err = model.WithThreads(f.query.Threads).WithHorizon(cmp.Or(f.horizon, model.Horizon()))
	if err != nil {
		return nil, nil, err
	}
	history, err := f.in.like(model).read(args[1])
	return model, history, err
}

// pretrained reads DATA, and makes the model of it that needs no training.
func (f *forecasting) pretrained(ctx context.Context, args []string) (*forecast.Model, *table.Table, error) {
	f.settings.series.Horizon = f.horizon
	f.settings.config.Threads = f.query.Threads
	options, err := f.settings.finish(f.in.Zone)
	if err != nil {
		return nil, nil, err
	}
	config, history, err := f.settings.readSeries(options, f.in, args[0])
	if err != nil {
		if isModelFile(args[0]) {
			err = wrongf("%s is a model, and holds no history; give DATA after it", args[0])
		}
		return nil, nil, err
	}
	model, err := forecast.Pretrained(ctx, history, config)
	if err != nil {
		return nil, nil, err
	}
	if info := model.Info(); options.Targets == nil && info.Form == "" && len(info.LeftOut) > 1 {
		notef("only the last column is forecast; name another with --target, or pass --wide if each is a series")
	}
	return model, history, nil
}

func (f *forecasting) write(ctx context.Context, next *forecast.Forecast) error {
	steps := query.FromForecast(next)
	if f.mixture {
		return f.out.write(ctx, func(ctx context.Context, w io.Writer) error {
			return writeLines(w, f.query.Mixtures(ctx, steps))
		})
	}
	return f.out.writeStream(ctx, func(ctx context.Context) iter.Seq2[*table.Table, error] {
		if !f.paths.IsZero() {
			return f.query.Paths(ctx, next, f.paths)
		}
		return f.query.Parts(ctx, steps)
	})
}
