package cli

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/forecast"
	"github.com/mixden/mixden/internal/bridge"
	"github.com/mixden/mixden/table"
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

For a table, or a folder that holds one, show its format, and each column's type,
missing values and range. Look at this before fitting to a new kind of file.`,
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
func (i *inspect) run(ctx context.Context, path string) error {
	if err := i.out.check(path); err != nil {
		return err
	}
	if a := client.Load().Attachment(path); a != nil {
		return i.showAttached(ctx, a, path)
	}
	if path == standard {
		return i.showStream(ctx, os.Stdin, standardInput)
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		data, err := i.in.ReadFile(path)
		if err != nil {
			return err
		}
		return i.showTable(ctx, data)
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return i.showStream(ctx, file, path)
}

func (i *inspect) showStream(ctx context.Context, r io.Reader, name string) error {
	stream := bufio.NewReader(r)
	if filepath.Ext(name) == ".mixden" || startsLikeModel(stream) {
		model, err := readAny(stream, name)
		if err != nil {
			return err
		}
		return i.showModel(ctx, model)
	}
	i.in.Name = name
	data, err := i.in.Read(stream)
	if err != nil {
		return err
	}
	return i.showTable(ctx, data)
}

func (i *inspect) showAttached(ctx context.Context, a *bridge.Attachment, name string) error {
	if model, ok := a.Parsed.(anyModel); ok {
		return i.showModel(ctx, model)
	}
	return i.showStream(ctx, bytes.NewReader(a.Content), name)
}

func (i *inspect) showModel(ctx context.Context, model anyModel) error {
	if model, ok := model.(*forecast.Model); ok {
		return i.out.writeReport(ctx, model.Info(), func(p *page) { p.inspectForecaster(model.Info()) })
	}
	view := viewModel(model.(*mixden.Model).Info())
	return i.out.writeReport(ctx, view, view.describe)
}

func (i *inspect) showTable(ctx context.Context, data *table.Table) error {
	view := viewTable(data)
	return i.out.writeReport(ctx, view, view.describe)
}

// startsLikeModel looks for the start of a safetensors file: a small 64-bit length, then JSON.
func startsLikeModel(stream *bufio.Reader) bool {
	head, err := stream.Peek(9)
	return err == nil && bytes.HasSuffix(head, []byte("\x00\x00\x00\x00{"))
}
