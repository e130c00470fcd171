package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mixden/mixden/internal/example"
	"github.com/mixden/mixden/internal/lists"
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
		Short: "Write a generated table to try the other commands on",
		Long: "Write random rows of a table from everyday work:\n\n" + listExamples(example.Records) +
			"\n\nOr of a classic problem, with its inputs and then its targets:\n\n" + listProblems(),
		Example: `  mixden example claims -o train.csv
  mixden example claims --rows 200 --seed 1 -o test.csv`,
		Args:              arguments("NAME"),
		ValidArgsFunction: firstArgument(lists.Map(example.Generators(), func(g example.Generator) string { return g.Name })),
		RunE: func(cmd *cobra.Command, args []string) error {
			generator, err := example.GeneratorNamed(args[0])
			if rows > maxExampleRows {
				err = fmt.Errorf("an example can have up to %d rows", maxExampleRows)
			}
			if err = cmp.Or(wrong(err), out.checkTable()); err != nil {
				return err
			}
			return out.writeTable(cmd.Context(), func(yield func(*table.Table, error) bool) {
				yield(generator.Table(cmp.Or(rows, generator.Rows), from))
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
	return listExamples(lists.Map(example.Problems, (*example.Problem).Generator))
}

func listExamples(generators []example.Generator) string {
	var p page
	p.Grid("ll", lists.Map(generators, func(g example.Generator) []string { return []string{g.Name, g.Summary} }))
	return strings.TrimSuffix(p.String(), "\n")
}

// firstArgument completes a command's only argument.
func firstArgument(names []string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return words(names...)(cmd, args, typed)
	}
}
