package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mixden/mixden/internal/example"
	"github.com/mixden/mixden/table"
)

// maxExampleRows keeps the table, which is built whole, well within memory.
const maxExampleRows = 20_000_000

func exampleCommand() *cobra.Command {
	var (
		out  output
		rows int
		from uint64
	)
	cmd := &cobra.Command{
		Use:   "example NAME",
		Short: "Write a classic problem as a table",
		Long:  "Write random rows of a classic problem: its inputs, then its targets.\n\n" + listProblems(),
		Example: `  mixden example inverted-sine -o train.csv
  mixden example inverted-sine --rows 200 --seed 1 -o test.csv`,
		Args:              arguments("NAME"),
		ValidArgsFunction: problemNames,
		RunE: func(cmd *cobra.Command, args []string) error {
			problem, err := example.Named(args[0])
			if rows > maxExampleRows {
				err = fmt.Errorf("an example can have up to %d rows", maxExampleRows)
			}
			if err = cmp.Or(wrong(err), out.checkTable()); err != nil {
				return err
			}
			return out.writeTable(cmd.Context(), func(yield func(*table.Table, error) bool) {
				yield(problem.Table(cmp.Or(rows, problem.Rows), from))
			})
		},
	}
	declare(cmd, "Drawing", []option{
		{"rows", to(&rows, count), "draw `N` rows (default: enough to show the problem)", nil},
		seedOption(&from),
	})
	out.declareTable(cmd)
	return cmd
}

func listProblems() string {
	var p page
	p.grid("ll", each(example.Problems, func(problem *example.Problem) []string { return []string{problem.Name, problem.Summary} }))
	return strings.TrimSuffix(p.String(), "\n")
}

func problemNames(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return words(example.Names()...)(cmd, args, typed)
}
