package cli

import (
	"cmp"
	"context"
	"math"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/stat"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/forecast"
	"github.com/mixden/mixden/internal/lists"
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
		{
			"test-share",
			to(&c.rolling.Share, positive),
			"for a series, keep this `SHARE` of the rows from the fit (default 0.2)",
			nil,
		},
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

// foldScores are listed for each fold, where they apply.
var foldScores = []struct {
	name   string
	format func(float64) string
	of     func(mixden.Scores) float64
}{
	{"NLL", decimals, func(s mixden.Scores) float64 { return s.NLL }},
	{"CRPS", figure, func(s mixden.Scores) float64 { return s.CRPS }},
	{"RMSE", figure, func(s mixden.Scores) float64 { return s.RMSE }},
	{"coverage", percent, func(s mixden.Scores) float64 { return s.Coverage90 }},
	{"balance", decimals, func(s mixden.Scores) float64 { return s.Balance }},
	{"concordance", decimals, func(s mixden.Scores) float64 { return s.Concordance }},
	{"Brier", figure, func(s mixden.Scores) float64 { return s.Brier }},
	{"AUC", decimals, func(s mixden.Scores) float64 { return s.AUC }},
}

func (p *page) crossValidation(result *mixden.CrossValidation) {
	p.Append(result.Summary("held-out row"))
	rows := [][]string{{"fold", "rows"}}
	for i, fold := range result.Folds {
		rows = append(rows, []string{strconv.Itoa(i + 1), strconv.Itoa(fold.Rows)})
	}
	for _, score := range foldScores {
		if score.of(result.Scores) == 0 {
			continue
		}
		rows[0] = append(rows[0], score.name)
		for i, fold := range result.Folds {
			rows[i+1] = append(rows[i+1], unlessZero(score.format, score.of(fold)))
		}
	}
	p.Gap()
	p.Linef("By fold:")
	p.Grid(strings.Repeat("r", len(rows[0])), rows)
	spread := stat.StdDev(lists.Map(result.Folds, func(s mixden.Scores) float64 { return s.NLL }), nil)
	p.Linef("The NLL's standard error is about %s.", decimals(spread/math.Sqrt(float64(len(result.Folds)))))
}
