package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/internal/lists"
	"github.com/mixden/mixden/table"
)

type fit struct {
	settings
	in             input
	out            output
	validationFile string
	planFile       string
	fromFile       string
	planOnly       bool
	quiet          bool
}

func fitCommand() *cobra.Command {
	var f fit
	cmd := &cobra.Command{
		Use:   "fit DATA --target COLUMN -o MODEL",
		Short: "Learn the distribution of some columns from the others",
		Long: `Learn the distribution of the targets given the other columns, and save the model.

DATA is CSV or other delimited text, JSON Lines, xlsx or Parquet; - is standard input.
With no other flags, fit chooses the network and its training from the data. A setting
that you give is never overridden. Ctrl-C keeps the best model so far under another name.`,
		Example: `  mixden fit houses.csv --target price -o houses.mixden
  mixden fit arm.csv --target shoulder,elbow --hidden 128,128 --components 8 -o arm.mixden
  mixden fit trial.csv --target days --event died --ignore patient -o trial.mixden
  mixden fit demand.csv --time time --target demand --horizon 48 --known holiday -o demand.mixden
  mixden fit houses-and-june.csv --from houses.mixden -o houses-june.mixden
  mixden fit small.csv --target y --model bayes --prior ard -o small.mixden`,
		Args: arguments("DATA"),
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd.Context(), args[0]) },
	}
	declare(cmd, "Output", []option{
		{"output o", to(&f.out.path, word), "save the model as `MODEL`", files},
		{"quiet q", on(&f.quiet), "show no progress and no summary", nil},
	})
	f.declare(cmd)
	declare(cmd, "Held-out rows", []option{
		{"validation-file", to(&f.validationFile, word), "hold out the rows of `FILE`, and train on all of DATA", files},
	})
	declare(cmd, "Long fits", []option{
		{"time-limit", to(&f.config.TimeLimit, period), "have a whole model ready within this `TIME`, such as 30s", nil},
		{"from", to(&f.fromFile, word), "go on from `MODEL`, with its columns and settings", files},
		{"checkpoint", to(&f.config.Checkpoint, word), "keep the state of training in `FILE`", files},
		{"checkpoint-every", to(&f.config.CheckpointEvery, period), "rewrite it after this `TIME` (default 30s)", nil},
		{"resume", on(&f.config.Resume), "go on from the checkpoint, to the same model as an unbroken fit", nil},
	})
	declare(cmd, "Large data, and several machines", []option{
		{
			"memory",
			to(&f.config.Memory, megabytes),
			"keep rows that take more than this many `MB` on disk (default 1024)",
			nil,
		},
		{"plan-only", on(&f.planOnly), "stop after the search, and save its plan in place of a model", nil},
		{"plan", to(&f.planFile, word), "follow the plan in `FILE`, or in a time-limited model", files},
		{"member", optional(&f.config.Member, whole), "train only member `I` of --members, from 0, for merge", nil},
	})
	f.in.declare(cmd)
	require(cmd, "output")
	return cmd
}

func period(text string) (time.Duration, error) {
	d, err := time.ParseDuration(text)
	if err != nil || d <= 0 {
		return 0, errors.New("expected a time such as 30s or 5m")
	}
	return d, nil
}

func megabytes(text string) (int64, error) {
	n, err := count(text)
	return int64(min(n, math.MaxInt32)) << 20, err
}

func (f *fit) run(ctx context.Context, path string) error {
	started := time.Now()
	if err := f.loadEarlier(); err != nil {
		return err
	}
	if err := f.requireTarget("fit"); err != nil {
		return err
	}
	if f.validationFile != "" {
		f.config.ValidationData = &table.Table{} // so that a clash with other flags shows before any reading
	}
	config, err := f.finish(f.in.Zone)
	if err = cmp.Or(err, f.checkOutputs(path, f.validationFile, f.planFile)); err != nil {
		return err
	}
	if f.isSeries() {
		return f.runSeries(ctx, path, config)
	}
	// A file's rows take a few times its size, and more if it is compressed.
	data, err := f.in.openTraining(path, cmp.Or(config.Memory, mixden.DefaultMemory)/16)
	defer data.close()
	if err != nil {
		return err
	}
	if f.validationFile != "" {
		if config.ValidationData, err = f.readValidation(data); err != nil {
			return err
		}
	}
	if f.planFile != "" {
		if config.Plan, err = mixden.LoadPlan(f.planFile); err != nil {
			return err
		}
	}
	if config.TimeLimit > 0 { // reading counts too
		config.TimeLimit = max(config.TimeLimit-time.Since(started), 1)
	}
	if f.planOnly {
		plan, err := watched(ctx, config, f.quiet, data.search)
		if err != nil {
			return err
		}
		return f.finishWith(ctx, plan, started, func(p *page) {
			p.Field("Plan", "fit follows it with --plan, given the same data and flags")
		})
	}

	model, err := watched(ctx, config, f.quiet, data.fit)
	if interrupted, ok := errors.AsType[*mixden.Interrupted](err); ok {
		return f.keep(ctx, interrupted.Model)
	}
	if err != nil {
		return err
	}
	return f.finishWith(ctx, model, started, func(p *page) { p.Append(model.Info().Summary()) })
}

// loadEarlier opens any model to go on from, whose targets and way of reading then hold.
func (f *fit) loadEarlier() (err error) {
	if f.fromFile == "" {
		return nil
	}
	f.config.From, err = loadAs[*mixden.Model](f.fromFile, "forecasts a series, and reads new history without a new fit")
	if err != nil {
		return err
	}
	f.in = f.in.like(f.config.From)
	if f.config.Targets == nil {
		f.config.Targets = f.config.From.Targets()
	}
	return nil
}

// finishWith saves a model, and prints its summary.
func (f *fit) finishWith(ctx context.Context, model saver, started time.Time, summarise func(*page)) error {
	if err := save(ctx, model, f.out.path); err != nil || f.quiet {
		return err
	}
	var p page
	summarise(&p)
	p.Gap()
	p.Linef("Fitted in %.1f s, and saved as %s", time.Since(started).Seconds(), f.out.path)
	fmt.Fprint(summaries(), p.String())
	return nil
}

func (f *fit) checkOutputs(inputs ...string) error {
	checkpoint := output{path: f.config.Checkpoint}
	switch {
	case f.out.path == standard || checkpoint.path == standard:
		return wrongf("a model or a checkpoint needs a file's name, not %s", standard)
	case checkpoint.path == "":
		return f.out.check(inputs...)
	case samePlace(checkpoint.path, f.out.path):
		return wrongf("the model and the checkpoint need different files")
	}
	return cmp.Or(f.out.check(append(inputs, checkpoint.path)...), checkpoint.check(inputs...))
}

// readValidation reads the held-out file with the training columns' kinds, which it may be too small to show.
func (f *fit) readValidation(data trainingData) (*table.Table, error) {
	training, err := data.first()
	if err != nil {
		return nil, err
	}
	in := f.in
	in.Specs = lists.Map(training.Columns(), (*table.Column).Spec)
	in.Targets = lists.Map(training.Columns(), (*table.Column).Name) // it may lack any that turn out not to be inputs
	return in.read(f.validationFile)
}

// watched runs a fit with a progress bar, until it ends or the user interrupts it.
func watched[T any](
	ctx context.Context,
	config mixden.Config,
	quiet bool,
	fit func(context.Context, mixden.Config) (T, error),
) (T, error) {
	ctx, release := interruptible(ctx)
	defer release()
	if !quiet {
		defer showProgress(&config)()
	}
	return fit(ctx, config)
}

// A saver is a model or a plan.
type saver interface{ Save(path string) error }

// save holds off signals, since saving takes a moment and the model may have taken hours.
func save(ctx context.Context, model saver, path string) error {
	_, release := interruptible(ctx)
	defer release()
	return model.Save(path)
}

// keep saves an unfinished model where it replaces nothing, and returns the error that says so.
func (f *fit) keep(ctx context.Context, model anyModel) error {
	path := unusedName(f.out.path, "interrupted")
	if err := save(ctx, model, path); err != nil {
		return fmt.Errorf("%w, and the model so far is lost: %w", errInterrupted, err)
	}
	if f.config.Checkpoint != "" {
		return fmt.Errorf("%w; the best model so far is in %s, and --resume goes on from here", errInterrupted, path)
	}
	return fmt.Errorf("%w; the best model so far is in %s", errInterrupted, path)
}

// unusedName puts a tag before a path's extension, and a number too if that name is taken.
func unusedName(path, tag string) string {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		path = "model.mixden" // nothing belongs beside a device
	}
	extension := filepath.Ext(path)
	stem := strings.TrimSuffix(path, extension) + "." + tag
	for n, name := 2, stem+extension; ; n++ {
		if _, err := os.Lstat(name); err != nil {
			return name
		}
		name = fmt.Sprint(stem, "-", n, extension)
	}
}
