package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/mixden/mixden/drift"
)

// errDrifted is no failure: the report is whole, and the exit status repeats its verdict.
var errDrifted = errors.New("the rows have drifted")

type drifting struct {
	options   drift.Options
	reference string
	threads   int
	in        input
	out       output
}

func driftCommand() *cobra.Command {
	var d drifting
	cmd := &cobra.Command{
		Use:   "drift MODEL DATA",
		Short: "Say which inputs have moved since training, and how the predictions have",
		Long: `Set the rows of DATA beside the model's training rows. No targets are needed.

The exit status is 3 if anything has moved, and 0 if nothing has.`,
		Example: `  mixden drift houses.mixden this-month.csv
  mixden drift houses.mixden this-month.csv --reference last-month.csv --threshold 0.25 --json`,
		Args: arguments("MODEL", "DATA"),
		RunE: func(cmd *cobra.Command, args []string) error { return d.run(cmd.Context(), args[0], args[1]) },
	}
	declare(cmd, "Drift", []option{
		{"threshold", to(&d.options.Threshold, positive), "the least `PSI` that counts as a move (default 0.1)", nil},
		{"reference", to(&d.reference, word), "compare with the rows in `FILE`, and not the training rows", files},
		threadsOption(&d.threads),
	})
	d.out.declareReport(cmd)
	d.in.declare(cmd)
	return cmd
}

func (d *drifting) run(ctx context.Context, modelPath, dataPath string) error {
	if err := d.out.check(modelPath, dataPath, d.reference); err != nil {
		return err
	}
	report, err := d.check(ctx, modelPath, dataPath)
	if errors.Is(err, drift.ErrNoProfile) {
		return fmt.Errorf("%s: %w; name a file of such rows with --reference", modelPath, err)
	}
	if err != nil {
		return err
	}
	notes(report.Notes)
	err = d.out.writeReport(ctx, report, func(p *page) { p.Append(report.Summary()) })
	if report.Moved && (err == nil || errors.Is(err, errReaderLeft)) {
		return errDrifted
	}
	return err
}

func (d *drifting) check(ctx context.Context, modelPath, dataPath string) (*drift.Report, error) {
	model, err := loadModel(modelPath)
	if err != nil {
		return nil, err
	}
	in := d.in.like(model)
	if d.reference != "" {
		if d.options.Reference, err = in.read(d.reference); err != nil {
			return nil, err
		}
	}
	monitor, err := drift.NewMonitor(ctx, model.WithThreads(d.threads), d.options)
	if err != nil {
		return nil, err
	}
	if err := addChunks(ctx, monitor, in.chunks(ctx, dataPath)); err != nil {
		return nil, err
	}
	return monitor.Report()
}
