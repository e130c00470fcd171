// Package explain says how much each input adds to a row's prediction.
//
// An input's part is its Shapley value: the change in the prediction when the input goes from a typical row's value to
// this row's, averaged over the typical rows and over the orders in which the inputs could change. The base, which is
// the mean prediction for the typical rows, and the parts add up to the row's prediction exactly.
//
// The parts describe the model, and not what causes what. Inputs that repeat each other share the credit.
package explain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/team"
	"github.com/mixden/mixden/profile"
	"github.com/mixden/mixden/table"
)

// MaxSamples is the most that Options.Samples can be.
const MaxSamples = 10_000

// Options are the flags of mixden explain. The zero Options explain the mean.
type Options struct {
	// Of names the number to explain, as predict names its column after the target's name: mean, sd, median, a quantile
	// such as q0.95, or a chance such as cdf_0, survival_100 or p_yes. For a target of two classes, the
	// default is the chance of the second.
	Of string `json:"of,omitzero"`
	// Background holds the typical rows. By default they are made from the model's [profile.Profile], with each input
	// spread as in training but unrelated to the others.
	Background *table.Table `json:"-"`
	// Samples is the number of typical rows to use. Each is taken through one random order of the inputs and its
	// reverse, which is exact unless three or more inputs interact. The default allows about 1,000 predictions a row,
	// with 16 to 128 samples.
	Samples int `json:"samples,omitzero"`
	// Keep and KeepAsText copy columns into a table of results, as in a query.
	Keep       []string `json:"keep,omitzero"`
	KeepAsText bool     `json:"keep_as_text,omitzero"`
	// Threads is the most to use. The default is one for each core.
	Threads int `json:"-"`
}

// Validate says what is wrong with the options, as far as that can be told without a model.
func (o Options) Validate() error {
	if o.Samples < 0 || o.Samples > MaxSamples {
		return fmt.Errorf("the number of samples is %d; it can be up to %d", o.Samples, MaxSamples)
	}
	if strings.HasPrefix(o.Of, classPrefix) {
		return nil
	}
	_, err := parseQuantity(o.Of)
	return err
}

func (o Options) samples(inputs int) int {
	const predictions, fewest, most = 1000, 16, 128
	return cmp.Or(o.Samples, min(max(predictions/max(2*inputs, 1), fewest), most))
}

// Predictions returns the most that explaining one row takes, for a model with so many inputs.
func (o Options) Predictions(inputs int) int { return 2 * inputs * o.samples(inputs) }

// An Explainer explains the predictions of one model. A row's explanation doesn't depend on the other rows. It is safe
// for concurrent use.
type Explainer struct {
	model      *mixden.Model // on one thread
	options    Options
	targets    []mixden.TargetInfo
	quantities []quantity // for each target
	// background has the model's inputs, in its order.
	background *table.Table
	paths      []path
	// starts is [background row][target]: the quantity for each typical row.
	starts [][]float64
}

// An Explanation splits one target's prediction for one row.
type Explanation struct {
	// Value is the number that is explained. It equals Base plus the sum of Parts.
	Value, Base float64
	// Parts follows the order of the model's inputs.
	Parts []float64
}

// New returns an Explainer for a model.
func New(ctx context.Context, model *mixden.Model, opts Options) (*Explainer, error) {
	if err := opts.Validate(); err != nil {
		return nil, err
	}
	inputs := len(model.Inputs())
	if inputs == 0 {
		return nil, errors.New("the model has no inputs, so every row gets the same prediction")
	}
	e := &Explainer{model: model.WithThreads(1), options: opts}
	e.targets = model.Info().Targets
	for _, target := range e.targets {
		q, err := quantityOf(opts.Of, target)
		if err != nil {
			return nil, err
		}
		e.quantities = append(e.quantities, q)
	}

	samples := opts.samples(inputs)
	rng := rand.New(rand.NewPCG(0, 0))
	var err error
	if opts.Background == nil {
		e.background, err = typicalRows(model.Profile(), samples, rng)
	} else {
		e.background, err = e.sampleRows(opts.Background, samples, rng)
	}
	if err != nil {
		return nil, err
	}
	e.paths = newPaths(e.background.Len(), samples, inputs, rng)
	if e.starts, err = e.evaluate(ctx, e.background); err != nil {
		return nil, err
	}
	return e, nil
}

// typicalRows returns a Latin hypercube sample of the training inputs.
func typicalRows(p *profile.Profile, n int, rng *rand.Rand) (*table.Table, error) {
	columns := make([]*table.Column, len(p.Inputs))
	for i := range p.Inputs {
		columns[i] = take(p.Inputs[i].Typical(n), rng.Perm(n))
	}
	return table.New(columns...)
}

func (e *Explainer) sampleRows(background *table.Table, n int, rng *rand.Rand) (*table.Table, error) {
	if background.Len() == 0 {
		return nil, errors.New("the background has no rows")
	}
	inputs, err := e.inputsOf(background)
	if err != nil {
		return nil, err
	}
	return inputs.Take(rng.Perm(inputs.Len())[:min(n, inputs.Len())]), nil
}

// inputsOf returns the model's inputs in t, in the model's order.
func (e *Explainer) inputsOf(t *table.Table) (*table.Table, error) {
	columns, err := profile.Columns(t, e.model.Inputs())
	if err != nil {
		return nil, err
	}
	return table.New(columns...)
}

// evaluate returns the quantity for each row of t: [row][target].
func (e *Explainer) evaluate(ctx context.Context, t *table.Table) ([][]float64, error) {
	prediction, err := e.model.Predict(ctx, t)
	if err != nil {
		return nil, err
	}
	targets := len(e.model.Targets())
	values := make([]float64, 0, t.Len()*targets)
	var joint dist.Joint
	var marginal dist.Mixture
	for row := range t.Len() {
		prediction.JointInto(&joint, row)
		for target := range targets {
			marginal = joint.MarginalInto(marginal.Components, target)
			values = append(values, e.quantities[target].of(marginal))
		}
	}
	return slices.Collect(slices.Chunk(values, targets)), nil
}

// Explain returns an Explanation for each row of t and each target: [row][target].
func (e *Explainer) Explain(ctx context.Context, t *table.Table) ([][]Explanation, error) {
	inputs, err := e.inputsOf(t)
	if err != nil {
		return nil, err
	}
	ends, err := e.evaluate(ctx, inputs)
	if err != nil {
		return nil, err
	}
	explanations := make([][]Explanation, t.Len())
	errs := make([]error, t.Len())
	team.Each(team.Threads(e.options.Threads), t.Len(), func(_, row int) {
		if errs[row] = ctx.Err(); errs[row] == nil {
			explanations[row], errs[row] = e.explainRow(ctx, inputs.Take([]int{row}), ends[row])
		}
	})
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}
	return explanations, nil
}

// explainRow explains a table of one row, whose quantities are end.
func (e *Explainer) explainRow(ctx context.Context, row *table.Table, end []float64) ([]Explanation, error) {
	between, err := e.walk(ctx, row)
	if err != nil {
		return nil, err
	}
	explanations := make([]Explanation, len(end))
	inputs := len(e.paths[0].turns)
	for target := range explanations {
		parts := make([]float64, inputs)
		starts := make([]float64, len(e.paths))
		values := make([]float64, inputs+1) // after each turn of one path
		for i, p := range e.paths {
			starts[i] = e.unwrap(target, e.starts[p.start][target], end[target])
			values[0] = starts[i]
			for turn := 1; turn < inputs; turn++ {
				values[turn] = e.unwrap(target, between[i*(inputs-1)+turn-1][target], end[target])
			}
			values[inputs] = end[target]
			for input, turn := range p.turns {
				parts[input] += (values[turn+1] - values[turn]) / float64(len(e.paths))
			}
		}
		explanations[target] = Explanation{Value: end[target], Base: stat.Mean(starts, nil), Parts: parts}
	}
	return explanations, nil
}

// unwrap puts a value of a periodic target on the turn that is nearest to the row's own.
func (e *Explainer) unwrap(target int, value, own float64) float64 {
	if t := e.targets[target].Transform; t.Periodic() && e.quantities[target].isValue {
		return own + t.Gap(value, own)
	}
	return value
}
