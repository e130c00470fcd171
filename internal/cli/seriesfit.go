package cli

import (
	"context"
	"errors"
	"reflect"
	"time"

	"github.com/spf13/cobra"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/forecast"
	"github.com/mixden/mixden/table"
)

func (s *settings) declareSeries(cmd *cobra.Command) {
	c := &s.series
	declare(cmd, "A time series", append(s.seriesOptions(),
		option{"horizon", to(&c.Horizon, count), "forecast `N` steps ahead", nil},
		option{"window", to(&c.Window, count), "read the last `N` steps one by one", nil},
		option{"lstm", list(&c.LSTM, count), "exactly this network: stacked LSTM layers of these `WIDTHS`", nil}))
}

// seriesOptions are the flags that say how a table is read as series.
func (s *settings) seriesOptions() []option {
	c := &s.series
	addSeries := setter(func(text string) error {
		name, err := word(text)
		if c.Series != "" {
			c.Series += ","
		}
		c.Series += name
		return err
	})
	return []option{
		{"time", list(&c.Time, word), "the `COLUMNS` of times or steps, as in date or year,month; or none", columns},
		{"series", typed{addSeries, "[]string"}, "the `COLUMNS` that tell several series apart, as in store,item", columns},
		{"known", list(&c.Known, word), "`COLUMNS` whose future values will be given", columns},
		{"holidays", to(&c.Holidays, word), "the public holidays of this `COUNTRY`, as in US or DE-BY", nil},
		{"wide", on(&c.Wide), "each column of numbers, or each of --target, is a series of its own", nil},
		choice("sum", &c.Sum, "add up the rows of each `PERIOD`", "hour", "day", "week", "month", "quarter", "year"),
		choice("gaps", &c.Gaps, "the `MEANING` of a step with no row", forecast.GapsZero, forecast.GapsMissing),
		{"seasons", listOrNone(&c.Seasons, count), "their `LENGTHS` in steps, or none (default: inferred)", nil},
	}
}

// requireTarget makes --target compulsory, but for a series: a wide table has no column that it could name.
func (s *settings) requireTarget(command string) error {
	if s.config.Targets == nil && !s.isSeries() {
		return wrongf("%s needs --target", command)
	}
	return nil
}

// isSeries reports whether any flag asks for a forecaster.
func (s *settings) isSeries() bool { return !reflect.ValueOf(s.series).IsZero() }

// readSeries completes the series' Config with the options that it shares with tables, and reads its data.
func (s *settings) readSeries(options mixden.Config, in input, path string) (forecast.Config, *table.Table, error) {
	config := s.series
	config.Options = options
	if err := config.Validate(); err != nil {
		return config, nil, wrong(err)
	}
	data, err := in.read(path)
	return config, data, err
}

func (f *fit) runSeries(ctx context.Context, path string, options mixden.Config) error {
	started := time.Now()
	if f.planOnly || f.planFile != "" {
		options.Plan = &mixden.Plan{} // so that the library refuses it, before any reading
	}
	config, data, err := f.readSeries(options, f.in, path)
	if err != nil {
		return err
	}
	model, err := trainSeries(ctx, data, config, f.quiet)
	if interrupted, ok := errors.AsType[*forecast.Interrupted](err); ok {
		return f.keep(ctx, interrupted.Model)
	}
	if err != nil {
		return err
	}
	return f.finishWith(ctx, model, started, func(p *page) { p.Append(model.Info().Summary()) })
}

// trainSeries is train for a series.
func trainSeries(ctx context.Context, data *table.Table, config forecast.Config, quiet bool) (*forecast.Model, error) {
	ctx, release := interruptible(ctx)
	defer release()
	if !quiet {
		defer showProgress(&config.Options)()
	}
	return forecast.Fit(ctx, data, config)
}

func originsOption(dst *int) option {
	return option{"origins", to(dst, count), "for a series, forecast from `N` evenly spaced times (default 40)", nil}
}

func (c *cv) runSeries(ctx context.Context, path string, options mixden.Config) error {
	if err := c.rolling.Validate(); err != nil {
		return wrong(err)
	}
	config, data, err := c.readSeries(options, c.in, path)
	if err != nil {
		return err
	}
	wipe := showProgress(&config.Options)
	result, err := forecast.Backtest(ctx, data, config, c.rolling)
	if wipe(); err != nil {
		return err
	}
	return c.out.writeReport(ctx, result, func(p *page) { p.Append(result.String()) })
}

func (e *eval) runSeries(ctx context.Context, model *forecast.Model, path string) error {
	if e.importance || e.stress {
		return errors.New("--importance and --stress are for tables, and this model forecasts a series")
	}
	if e.hardware != (hardware{}) {
		return errors.New("--bfloat16 is for tables, and this model forecasts a series")
	}
	data, err := e.in.like(model).read(path)
	if err != nil {
		return err
	}
	result, err := model.WithThreads(e.threads).Evaluate(ctx, data, e.origins)
	if err != nil {
		return err
	}
	return e.out.writeReport(ctx, result, func(p *page) { p.Append(result.String()) })
}
