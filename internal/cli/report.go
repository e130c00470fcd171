package cli

import (
	"context"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/forecast"
	"github.com/mixden/mixden/report"
	"github.com/mixden/mixden/table"
)

type reporting struct {
	in      input
	out     output
	figure  string
	threads int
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
		threadsOption(&r.threads),
	})
	r.in.declare(cmd)
	require(cmd, "output")
	return cmd
}

func (r *reporting) run(ctx context.Context, modelPath, dataPath string) error {
	extension := strings.ToLower(filepath.Ext(r.out.path))
	if picture := slices.Contains([]string{".svg", ".png"}, extension); picture != (r.figure != "") {
		return wrongf("--figure NAME and an output that ends in .svg or .png go together")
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
	result, err := newReport(ctx, model, data, r.threads)
	if err != nil {
		return err
	}
	write := result.WriteHTML
	if r.figure != "" {
		figure, err := result.Figure(r.figure)
		if err != nil {
			return err
		}
		write = map[string]func(io.Writer) error{".svg": figure.WriteSVG, ".png": figure.WritePNG}[extension]
	}
	return r.out.write(ctx, func(_ context.Context, w io.Writer) error { return write(w) })
}

func newReport(ctx context.Context, model anyModel, data *table.Table, threads int) (*report.Report, error) {
	if series, ok := model.(*forecast.Model); ok {
		return report.OfSeries(ctx, series, data, threads)
	}
	return report.OfTable(ctx, model.(*mixden.Model), data, threads)
}
