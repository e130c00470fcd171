package cli

import (
	"bufio"
	"bytes"
	"context"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/forecast"
)

type inspect struct {
	in  input
	out output
}

func inspectCommand() *cobra.Command {
	var i inspect
	cmd := &cobra.Command{
		Use:   "inspect FILE",
		Short: "Show a model's settings and history, or how a table was read",
		Long: `For a model, show its columns, networks, settings, training history and held-out scores.

For a table, show its format, and each column's type, missing values and range. Look at
this before fitting to a new kind of file.`,
		Example: `  mixden inspect houses.csv
  mixden inspect houses.mixden --json`,
		Args: arguments("FILE"),
		RunE: func(cmd *cobra.Command, args []string) error { return i.run(cmd.Context(), args[0]) },
	}
	i.out.declareReport(cmd)
	i.in.declare(cmd)
	return cmd
}

// run opens the file only once, since it may be a pipe.
func (i *inspect) run(ctx context.Context, path string) (err error) {
	if err := i.out.check(path); err != nil {
		return err
	}
	file, name := os.Stdin, standardInput
	if path != standard {
		if file, err = os.Open(path); err != nil {
			return err
		}
		defer file.Close()
		name = path
	}
	stream := bufio.NewReader(file)
	if filepath.Ext(path) == ".mixden" || startsLikeModel(stream) {
		model, err := readAny(stream, name)
		if err != nil {
			return err
		}
		if model, ok := model.(*forecast.Model); ok {
			return i.out.writeReport(ctx, model.Info(), func(p *page) { p.inspectForecaster(model.Info()) })
		}
		view := viewModel(model.(*mixden.Model).Info())
		return i.out.writeReport(ctx, view, view.describe)
	}
	i.in.Name = name
	data, err := i.in.Read(stream)
	if err != nil {
		return err
	}
	view := viewTable(data)
	return i.out.writeReport(ctx, view, view.describe)
}

// startsLikeModel looks for the start of a safetensors file: a small 64-bit length, then JSON.
func startsLikeModel(stream *bufio.Reader) bool {
	head, err := stream.Peek(9)
	return err == nil && bytes.HasSuffix(head, []byte("\x00\x00\x00\x00{"))
}
