package cli

import (
	"context"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/forecast"
	"github.com/mixden/mixden/table"
)

// A description is what a client needs to know of a model.
type description struct {
	Series     bool              `json:"series"`
	Targets    []string          `json:"targets"`
	Transforms []*dist.Transform `json:"transforms"`
	Notes      []string          `json:"notes"`
}

func describeCommand() *cobra.Command {
	return &cobra.Command{
		Use:  "describe MODEL",
		Args: arguments("MODEL"),
		RunE: func(cmd *cobra.Command, args []string) error {
			model, err := loadAny(args[0])
			if err != nil {
				return err
			}
			d := description{Targets: model.Targets()}
			var summary string
			switch model := model.(type) {
			case *mixden.Model:
				info := model.Info()
				summary = info.Summary()
				d.Notes = info.Notes
				d.Transforms = model.Transforms()
			case *forecast.Model:
				summary = model.Info().Summary()
				d.Series = true
			}
			return output{json: true}.writeReport(cmd.Context(), d, func(p *page) { p.Append(summary) })
		},
	}
}

// rowsCommand writes a file's rows as a model reads them, for a client that will ask about some rows at a time.
func rowsCommand() *cobra.Command {
	var in input
	cmd := &cobra.Command{
		Use:  "rows MODEL DATA",
		Args: arguments("MODEL", "DATA"),
		RunE: func(cmd *cobra.Command, args []string) error {
			return output{format: "arrow"}.writeTable(cmd.Context(), func(yield func(*table.Table, error) bool) {
				yield(readRows(args[0], in, args[1]))
			})
		},
	}
	in.declare(cmd)
	return cmd
}

func readRows(modelPath string, in input, dataPath string) (*table.Table, error) {
	model, err := loadModel(modelPath)
	if err != nil {
		return nil, err
	}
	data, err := in.like(model).read(dataPath)
	if err != nil {
		return nil, err
	}
	// A cell that can't be read is an error now, and never a blank later.
	if err := model.NewSurprises().Add(data); err != nil {
		return nil, err
	}
	return table.New(slices.DeleteFunc(data.Columns(), func(c *table.Column) bool { return c.Err() != nil })...)
}

// saveCommand writes what a client sends, with the care that every output gets.
func saveCommand() *cobra.Command {
	return &cobra.Command{
		Use:  "save CONTENT FILE",
		Args: arguments("CONTENT", "FILE"),
		RunE: func(cmd *cobra.Command, args []string) error {
			content := attached(args[0])
			if content == nil {
				return errNotAttached
			}
			return output{path: args[1]}.write(cmd.Context(), func(_ context.Context, w io.Writer) error {
				_, err := content.WriteTo(w)
				return err
			})
		},
	}
}
