package cli

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/spf13/cobra"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/team"
	"github.com/mixden/mixden/score"
)

// A function is a method of one target's distribution, under SciPy's name if it has one.
type function struct {
	of func(dist.Mixture, float64) float64
	// needsOrder is true if it means nothing for classes with no order, and needsNumbers if for any classes.
	needsOrder, needsNumbers bool
}

func summary(of func(dist.Mixture) float64) func(dist.Mixture, float64) float64 {
	return func(m dist.Mixture, _ float64) float64 { return of(m) }
}

// mass returns the chance of exactly y.
func mass(m dist.Mixture, y float64) float64 {
	if m.Transform != nil && m.Transform.Step > 0 {
		return math.Exp(m.LogProbBetween(y, y))
	}
	return m.PIT(y, 1) - m.PIT(y, 0)
}

var functions = map[string]function{
	"pdf":     {of: dist.Mixture.Prob},
	"logpdf":  {of: dist.Mixture.LogProb},
	"pmf":     {of: mass},
	"entropy": {of: summary(dist.Mixture.Entropy)},
	"cdf":     {of: dist.Mixture.CDF, needsOrder: true},
	"sf":      {of: dist.Mixture.Survival, needsOrder: true},
	"ppf":     {of: dist.Mixture.Quantile, needsOrder: true},
	"crps":    {of: score.CRPS, needsOrder: true},
	"mean":    {of: summary(dist.Mixture.Mean), needsNumbers: true},
	"std":     {of: summary(dist.Mixture.StdDev), needsNumbers: true},
	"var":     {of: summary(dist.Mixture.Variance), needsNumbers: true},
}

// An evaluation works out a function of each row's distribution at some values.
type evaluation struct {
	function
	target  int
	threads int
	in      input
}

// functionCommand reads VALUES, which is [row][value] in raw float64, and writes the results in the same form.
func functionCommand() *cobra.Command {
	var e evaluation
	cmd := &cobra.Command{
		Use:  "function NAME MODEL DATA VALUES",
		Args: arguments("NAME", "MODEL", "DATA", "VALUES"),
		RunE: func(cmd *cobra.Command, args []string) error {
			model, err := loadModel(args[1])
			if err != nil {
				return err
			}
			if err := e.choose(args[0], model); err != nil {
				return err
			}
			return e.run(cmd.Context(), model.WithThreads(e.threads), args[2], args[3])
		},
	}
	declare(cmd, "Function", []option{
		{"target", to(&e.target, whole), "the target's `PLACE`, from 0", nil},
		threadsOption(&e.threads),
	})
	e.in.declare(cmd)
	return cmd
}

func (e *evaluation) choose(name string, model *mixden.Model) error {
	e.function = functions[name]
	if e.of == nil || e.target >= len(model.Targets()) {
		return wrongf("there is no function %q of target %d", name, e.target)
	}
	t := model.Transforms()[e.target]
	if t != nil && len(t.Classes) > 0 && (e.needsNumbers || e.needsOrder && !t.Ordered) {
		return wrongf("%s has no meaning for the classes of %q", name, model.Targets()[e.target])
	}
	return nil
}

func (e *evaluation) run(ctx context.Context, model *mixden.Model, dataPath, valuesPath string) error {
	values := client.Load().Attachment(valuesPath)
	if values == nil {
		return errNotAttached
	}
	data, err := e.in.like(model).read(dataPath)
	if err != nil || data.Len() == 0 {
		return err
	}
	rowSize := len(values.Content) / data.Len()
	if rowSize%8 != 0 || rowSize*data.Len() != len(values.Content) {
		return fmt.Errorf("the values don't divide among the %s", counted(data.Len(), "row"))
	}
	surprises := model.NewSurprises()
	if err := surprises.Add(data); err != nil {
		return err
	}
	for part, err := range model.PredictParts(ctx, data) {
		if err != nil {
			return err
		}
		e.replace(ctx, values.Content[part.Start()*rowSize:], rowSize, part)
	}
	notes(surprises.Notes())
	return output{}.write(ctx, func(_ context.Context, w io.Writer) error {
		_, err := w.Write(values.Content)
		return err
	})
}

// replace puts its result in the place of each value.
func (e *evaluation) replace(ctx context.Context, values []byte, rowSize int, part *mixden.Prediction) {
	type scratch struct {
		joint    dist.Joint
		marginal dist.Mixture
	}
	workers := make([]scratch, team.Threads(e.threads))
	team.Each(len(workers), part.Len(), func(worker, row int) {
		if ctx.Err() != nil {
			return
		}
		w := &workers[worker]
		part.JointInto(&w.joint, row)
		w.marginal = w.joint.MarginalInto(w.marginal.Components, e.target)
		for cell := range slices.Chunk(values[row*rowSize:][:rowSize], 8) {
			if x := math.Float64frombits(binary.LittleEndian.Uint64(cell)); !math.IsNaN(x) {
				binary.LittleEndian.PutUint64(cell, math.Float64bits(e.of(w.marginal, x)))
			}
		}
	})
}
