package cli

import (
	"cmp"
	"context"
	"iter"

	"github.com/spf13/cobra"

	"github.com/mixden/mixden/query"
	"github.com/mixden/mixden/table"
)

type sample struct {
	query.Sampling
	query query.Query
	in    input
	out   output
}

func sampleCommand() *cobra.Command {
	s := sample{Sampling: query.Sampling{Draws: 1}}
	cmd := &cobra.Command{
		Use:   "sample MODEL DATA -n N",
		Short: "Draw random values from each row's distribution",
		Long: `Print N draws for each row of DATA, with the columns row, draw and each target.

Rows and draws are counted from 0. Several targets are drawn together, so that each draw
is a combination that could occur. The same seed always gives the same draws.`,
		Example: `  mixden sample houses.mixden listings.csv -n 1000 --keep id
  mixden sample arm.mixden hands.csv -n 10 --scale-temperature 0.5 --seed 7
  mixden sample arm.mixden hands.csv -n 10 --given elbow=1.2`,
		Args: arguments("MODEL", "DATA"),
		RunE: func(cmd *cobra.Command, args []string) error { return s.run(cmd.Context(), args[0], args[1]) },
	}
	declare(cmd, "Drawing", []option{
		{"draws n", to(&s.Draws, count), "draw `N` values for each row (default 1)", nil},
		seedOption(&s.Seed),
		{
			"weight-temperature",
			optional(&s.WeightTemperature, finite),
			"raise the mixing weights to the power 1/`T`; 0 keeps the heaviest",
			nil,
		},
		{"scale-temperature", optional(&s.ScaleTemperature, finite), "multiply the scales by `T`; 0 draws the centres", nil},
		givenOption(&s.query),
	})
	declareRows(cmd, &s.query, &s.in, &s.out)
	return cmd
}

func (s *sample) run(ctx context.Context, modelPath, dataPath string) error {
	if err := cmp.Or(wrong(s.Validate()), wrong(s.query.Validate()), s.out.checkTable(modelPath, dataPath)); err != nil {
		return err
	}
	model, err := loadModel(modelPath)
	if err != nil {
		return err
	}
	draw := func(q query.Query, ctx context.Context, source *query.Source) iter.Seq2[*table.Table, error] {
		return q.Sample(ctx, source, s.Sampling)
	}
	return job{model: model, query: s.query, in: s.in, path: dataPath}.writeTable(ctx, s.out, draw)
}
