package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/forecast"
)

type eval struct {
	hardware                hardware
	in                      input
	out                     output
	importance, stress      bool
	epsilon                 float64
	steps, threads, origins int
}

// evalResult is what eval finds, in the form of its JSON.
type evalResult struct {
	*mixden.Evaluation
	Importance []mixden.Importance `json:"importance,omitempty"`
	Stress     []mixden.StressStep `json:"stress,omitempty"`
}

func evalCommand() *cobra.Command {
	var e eval
	cmd := &cobra.Command{
		Use:   "eval MODEL DATA",
		Short: "Score a model on rows whose targets are known",
		Long: `Score a model on DATA, beside a baseline that ignores the inputs.

The rows should be new to the model: on its own training rows it looks better than it is. For a
series, DATA holds the whole history, and forecasts start after the rows of the fit.`,
		Example: `  mixden eval houses.mixden test.csv
  mixden eval houses.mixden test.csv --importance --stress --json`,
		Args: arguments("MODEL", "DATA"),
		RunE: func(cmd *cobra.Command, args []string) error { return e.run(cmd.Context(), args[0], args[1]) },
	}
	declare(cmd, "Scoring", []option{
		{"importance", on(&e.importance), "show how far the CRPS rises when each input is shuffled", nil},
		{"stress", on(&e.stress), "show the scores as gradient-sign steps push the numeric inputs the worst way", nil},
		{"epsilon", to(&e.epsilon, positive), "each step's `SIZE`, in standard deviations of the input (default 0.05)", nil},
		{"steps", to(&e.steps, count), "take `N` such steps (default 10)", nil},
		originsOption(&e.origins),
		threadsOption(&e.threads),
	})
	e.out.declareReport(cmd)
	e.in.declare(cmd)
	e.hardware.declare(cmd)
	return cmd
}

func (e *eval) run(ctx context.Context, modelPath, dataPath string) error {
	if !e.stress && (e.epsilon != 0 || e.steps != 0) {
		return wrongf("--epsilon and --steps need --stress")
	}
	if err := e.out.check(modelPath, dataPath); err != nil {
		return err
	}
	loaded, err := loadAny(modelPath)
	if err != nil {
		return err
	}
	if model, ok := loaded.(*forecast.Model); ok {
		return e.runSeries(ctx, model, dataPath)
	}
	if e.origins != 0 {
		return errors.New("--origins is for a series, and this model predicts the rows of a table")
	}
	result, err := e.score(ctx, e.hardware.place(loaded.(*mixden.Model).WithThreads(e.threads)), dataPath)
	if err != nil {
		return err
	}
	notes(result.Notes)
	return e.out.writeReport(ctx, result, result.describe)
}

func (e *eval) score(ctx context.Context, model *mixden.Model, path string) (result evalResult, err error) {
	// Several times what the diagnostics look at, since some rows may have no target.
	sample := thinning{most: 50_000}
	chunks := e.in.like(model).chunks(ctx, path)
	if e.importance || e.stress {
		chunks = observed(chunks, sample.add)
	}
	result.Evaluation, err = model.EvaluateChunks(ctx, chunks)
	if err == nil && e.importance {
		result.Importance, err = model.Importance(ctx, sample.kept)
	}
	if err == nil && e.stress {
		result.Stress, err = model.Stress(ctx, sample.kept, cmp.Or(e.epsilon, 0.05), cmp.Or(e.steps, 10))
	}
	return result, err
}

func (r evalResult) describe(p *page) {
	p.Append(r.Summary("row"))
	p.importance(r.Importance)
	section(p, "Stress, with the numeric inputs moved the worst way, by up to so many standard deviations", "rrrr",
		[]string{"distance", "NLL", "coverage", "predicted sd"}, r.Stress,
		func(s mixden.StressStep) []string {
			return []string{figure(s.Distance), decimals(s.NLL), unlessZero(percent, s.Coverage90), figure(s.SD)}
		})
}

func (p *page) importance(all []mixden.Importance) {
	measured := slices.DeleteFunc(slices.Clone(all), func(i mixden.Importance) bool { return i.Screened })
	if len(measured) == 0 {
		return
	}
	title := "Importance, as the rise in " + strings.ToUpper(measured[0].Score) + " when an input is shuffled"
	section(p, title, "lrr", []string{"", "rise", "std. error"}, measured,
		func(i mixden.Importance) []string { return []string{i.Name, figure(i.Rise), figure(i.StdErr)} })
	if screened := len(all) - len(measured); screened > 0 {
		p.Linef("The other %s mattered little when shuffled in groups.", counted(screened, "input"))
	}
}

// unlessZero leaves a blank for a score that doesn't apply.
func unlessZero(format func(float64) string, x float64) string {
	if x == 0 {
		return ""
	}
	return format(x)
}
