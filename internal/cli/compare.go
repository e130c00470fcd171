package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/mixden/mixden/compare"
	"github.com/mixden/mixden/table"
)

type comparing struct {
	options compare.Options
	threads int
	in      input
	out     output
}

func compareCommand() *cobra.Command {
	var c comparing
	cmd := &cobra.Command{
		Use:   "compare A B DATA",
		Short: "Say which of two models predicts better, and where",
		Long: `Score models A and B on the same rows, and print each difference with its standard error,
over all the rows and within slices of them. The rows should be new to both models.`,
		Example: `  mixden compare march.mixden april.mixden may.csv
  mixden compare old.mixden new.mixden visits.csv --by ward,age --group patient --json`,
		Args: arguments("A", "B", "DATA"),
		RunE: func(cmd *cobra.Command, args []string) error { return c.run(cmd.Context(), args[0], args[1], args[2]) },
	}
	const byUsage = "slice by each of these `COLUMNS`, or none (default: A's three main inputs)"
	declare(cmd, "Comparison", []option{
		{"by", listOrNone(&c.options.By, word), byUsage, columns},
		{"group", to(&c.options.Group, word), "rows that agree in this `COLUMN` are not independent", columns},
		threadsOption(&c.threads),
	})
	c.out.declareReport(cmd)
	c.in.declare(cmd)
	return cmd
}

func (c *comparing) run(ctx context.Context, pathA, pathB, dataPath string) error {
	if err := c.out.check(pathA, pathB, dataPath); err != nil {
		return err
	}
	a, err := loadModel(pathA)
	if err != nil {
		return err
	}
	b, err := loadModel(pathB)
	if err != nil {
		return err
	}
	data, err := c.in.like(a).alsoLike(b).read(dataPath)
	if err != nil {
		return err
	}
	result, err := compare.Models(ctx, a.WithThreads(c.threads), b.WithThreads(c.threads), data, c.options)
	if err != nil {
		return err
	}
	notes(result.Notes)
	return c.out.writeReport(ctx, result, func(p *page) { p.Append(result.Summary()) })
}

// alsoLike adds the columns that only a second model reads.
func (in input) alsoLike(model anyModel) input {
	for _, spec := range model.ReadOptions().Specs {
		if !slices.ContainsFunc(in.Specs, func(s table.Spec) bool { return s.Name == spec.Name }) {
			in.Specs = append(in.Specs, spec)
		}
	}
	return in
}
