package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/mixden/mixden"
)

type merge struct {
	out   output
	quiet bool
}

func mergeCommand() *cobra.Command {
	var m merge
	cmd := &cobra.Command{
		Use:   "merge PART... -o MODEL",
		Short: "Join members that were trained apart into one model",
		Long: `Join the parts that fit --member made, in any order, into the model that
fit would have made in one go. Every member must be there, once.`,
		Example: `  mixden fit claims.csv --target paid --members 6 --plan-only -o claims.plan
  mixden fit claims.csv --target paid --members 6 --plan claims.plan --member 0 -o part0.mixden  # and 1 to 5
  mixden merge part?.mixden -o claims.mixden`,
		RunE: func(cmd *cobra.Command, args []string) error { return m.run(cmd.Context(), args) },
	}
	declare(cmd, "Output", []option{
		{"output o", to(&m.out.path, word), "save the model as `MODEL`", files},
		{"quiet q", on(&m.quiet), "show no summary", nil},
	})
	require(cmd, "output")
	return cmd
}

func (m *merge) run(ctx context.Context, paths []string) (err error) {
	if len(paths) == 0 || m.out.path == standard {
		return wrongf("merge needs the parts' files, and a file's name for the model")
	}
	if err := m.out.check(paths...); err != nil {
		return err
	}
	parts := make([]*mixden.Model, len(paths))
	for i, path := range paths {
		if parts[i], err = loadModel(path); err != nil {
			return err
		}
	}
	model, err := mixden.Merge(parts...)
	if err != nil {
		return err
	}
	if err := save(ctx, model, m.out.path); err != nil || m.quiet {
		return err
	}
	var p page
	p.Append(model.Info().Summary())
	p.Gap()
	p.Linef("Merged %d parts, and saved as %s", len(parts), m.out.path)
	fmt.Fprint(summaries(), p.String())
	return nil
}
