package cli

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"github.com/mixden/mixden/report"
)

type reporting struct {
	in      input
	out     output
	figure  string
	options report.Options
}

func reportCommand() *cobra.Command {
	var r reporting
	cmd := &cobra.Command{
		Use:   "report MODEL DATA -o FILE.html",
		Short: "Judge a model and draw its distributions, in one HTML file",
		Long: `Write a page that needs no network: a verdict on the model, then plots that suit it.

DATA needs the targets, and its rows should be new to the model. For a series it holds
the whole history, and is judged from where the fit ended.`,
		Example: `  mixden report houses.mixden test.csv -o houses.html
  mixden report houses.mixden test.csv --figure density -o density.png`,
		Args: arguments("MODEL", "DATA"),
		RunE: func(cmd *cobra.Command, args []string) error { return r.run(cmd.Context(), args[0], args[1]) },
	}
	declare(cmd, "Output", []option{
		{"output o", to(&r.out.path, word), "write to `FILE`; - is standard output", files},
		{"figure", to(&r.figure, word), "write only the plot of this `NAME`, to a .svg or .png file", nil},
		{"rows", list(&r.options.Rows, count), "draw the rows at these `LINES` of DATA, as the report names them", nil},
		{"series", list(&r.options.Series, word), "draw the series with these `NAMES`", nil},
		threadsOption(&r.options.Threads),
	})
	r.in.declare(cmd)
	require(cmd, "output")
	return cmd
}

func (r *reporting) run(ctx context.Context, modelPath, dataPath string) error {
	write, err := report.WriterFor(r.out.path, r.figure)
	if err != nil {
		return wrong(err)
	}
	if err := r.out.check(modelPath, dataPath); err != nil {
		return err
	}
	model, err := loadAny(modelPath)
	if err != nil {
		return err
	}
	data, err := r.in.like(model).read(dataPath)
	if err != nil {
		return err
	}
	result, err := report.New(ctx, model, data, r.options)
	if err != nil {
		return err
	}
	return r.out.write(ctx, func(_ context.Context, w io.Writer) error { return write(result, w) })
}
