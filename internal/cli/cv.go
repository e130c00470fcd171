package cli

import (
	"cmp"
	"context"
	"math"
	"strconv"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/stat"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/forecast"
)

type cv struct {
	settings
	in      input
	out     output
	folds   int
	rolling forecast.Rolling
}

func cvCommand() *cobra.Command {
	var c cv
	cmd := &cobra.Command{
		Use:   "cv DATA --target COLUMN",
		Short: "Score a way of fitting, by cross-validation",
		Long: `Split DATA into folds, and score each with a whole fit on the others. No model is kept.

Rows of one --group stay in one fold. With --validate-by, each fold is a period, and is
predicted from the periods before it. A series (--horizon) is fitted to its earlier rows,
and forecast from rolling origins in the rest.`,
		Example: `  mixden cv houses.csv --target price
  mixden cv visits.csv --target cost --group patient --folds 10 --json
  mixden cv sales.csv --target units --validate-by date --hidden 64,64
  mixden cv demand.csv --time time --target demand --horizon 48`,
		Args: arguments("DATA"),
		RunE: func(cmd *cobra.Command, args []string) error { return c.run(cmd.Context(), args[0]) },
	}
	declare(cmd, "Cross-validation", []option{
		{"folds", to(&c.folds, count), "split the rows into `K` folds (default 5)", nil},
		originsOption(&c.rolling.Origins),
		{"test-share", to(&c.rolling.Share, positive), "for a series, keep this `SHARE` of the rows from the fit (default 0.2)", nil},
	})
	c.out.declareReport(cmd)
	c.declare(cmd)
	c.in.declare(cmd)
	return cmd
}

func (c *cv) run(ctx context.Context, path string) error {
	if err := c.requireTarget("cv"); err != nil {
		return err
	}
	switch {
	case c.isSeries() && c.folds != 0:
		return wrongf("a series has rolling origins in place of folds; use --origins")
	case !c.isSeries() && c.rolling != forecast.Rolling{}:
		return wrongf("--origins and --test-share are for a series, which needs --horizon")
	case c.folds == 1:
		return wrongf("cross-validation needs at least 2 folds")
	}
	config, err := c.finish(c.in.Zone)
	if err = cmp.Or(err, c.out.check(path)); err != nil {
		return err
	}
	if c.isSeries() {
		return c.runSeries(ctx, path, config)
	}
	data, err := c.in.read(path)
	if err != nil {
		return err
	}
	wipe := showProgress(&config)
	result, err := mixden.CrossValidate(ctx, data, config, cmp.Or(c.folds, 5))
	if wipe(); err != nil {
		return err
	}
	return c.out.writeReport(ctx, result, func(p *page) { p.crossValidation(result) })
}

func (p *page) crossValidation(result *mixden.CrossValidation) {
	p.Append(result.Evaluation.Summary("held-out row"))
	fold := 0
	section(p, "By fold", "rrrrrr", []string{"fold", "rows", "NLL", "CRPS", "RMSE", "coverage"}, result.Folds, func(s mixden.Scores) []string {
		fold++
		return []string{strconv.Itoa(fold), strconv.Itoa(s.Rows), decimals(s.NLL), figure(s.CRPS), figure(s.RMSE), percent(s.Coverage90)}
	})
	spread := stat.StdDev(each(result.Folds, func(s mixden.Scores) float64 { return s.NLL }), nil)
	p.linef("The NLL's standard error is about %s.", decimals(spread/math.Sqrt(float64(len(result.Folds)))))
}
