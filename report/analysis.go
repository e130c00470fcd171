package report

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/internal/team"
	"github.com/mixden/mixden/table"
)

const (
	// mostRows pins a coverage of 90% to within half a point.
	mostRows = 20_000
	// mostTargets get figures of their own. All are scored.
	mostTargets = 4
)

// An analysis is all that the figures and the verdict need to know of a model on a table.
type analysis struct {
	model   *mixden.Model
	info    mixden.Info
	config  mixden.Config
	specs   []table.Spec
	threads int

	// source is the whole table, of whose rows so many are usable: they have a target and some weight.
	source *table.Table
	usable int
	// data starts with a sample of the usable rows, in random order, so that its first rows are a fair sample too.
	// After those come the rows that the user chose, which are drawn and not judged.
	data    *table.Table
	sampled int
	weights []float64

	scores     *mixden.Evaluation
	prediction *mixden.Prediction
	// unknowns has a sentence for each column of the source with values that the model never learned.
	unknowns   []string
	importance []mixden.Importance
	inputs     []*input // the most important first
	targets    []*target
	// sliced are the targets, or the counts that stand for them, whose rows are cut into slices.
	sliced []*target
	// classes is nil unless the target is a class.
	classes *classification
	// events is nil unless the target is a lifetime, whose events it counts.
	events *target
	// held is the row whose inputs are kept while one of them moves.
	held int
}

func analyse(ctx context.Context, model *mixden.Model, source *table.Table, options Options) (*analysis, error) {
	a := &analysis{
		model:   model.WithThreads(options.Threads),
		info:    model.Info(),
		specs:   model.ReadOptions().Specs,
		threads: team.Threads(options.Threads),
		source:  source,
	}
	if err := json.Unmarshal(a.info.Settings, &a.config); err != nil {
		return nil, err
	}
	if err := a.findUnknowns(); err != nil {
		return nil, err
	}
	if err := a.drawSample(options.Rows); err != nil {
		return nil, err
	}
	for _, step := range []func(context.Context) error{a.predict, a.observe, a.countEvents, a.rankInputs} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	a.cutSlices()
	return a, nil
}

// findUnknowns reads the source, and not the sample, so that its counts and its first lines are the file's.
func (a *analysis) findUnknowns() error {
	count := a.model.NewSurprises()
	if err := count.Add(a.source); err != nil {
		return err
	}
	a.unknowns = count.Notes()
	return nil
}

// drawSample chooses the rows, and reads their targets and weights.
func (a *analysis) drawSample(lines []int) error {
	values := make([][]float64, len(a.info.Targets))
	for i, t := range a.info.Targets {
		column, err := columnAs(a.source, t.Name, a.specs)
		if err != nil {
			return err
		}
		values[i] = column.Floats()
		if t.Transform != nil && t.Transform.Classes != nil {
			values[i] = classValues(column, t.Transform.Classes)
		}
	}
	weights := slices.Repeat([]float64{1}, a.source.Len())
	if column, err := columnAs(a.source, a.config.Weight, a.specs); err == nil {
		weights = column.Floats() // if it is faulty, Evaluate says how
	}
	mayBeBounded := a.config.Censoring.Lower != "" || a.config.Censoring.Upper != ""
	rows := where(newRandom().Perm(a.source.Len()), func(row int) bool {
		recorded := slices.ContainsFunc(values, func(column []float64) bool { return !math.IsNaN(column[row]) })
		return weights[row] != 0 && (recorded || mayBeBounded)
	})
	a.usable = len(rows)
	a.sampled = min(len(rows), mostRows)
	chosen, err := rowsAt(a.source, lines)
	if err != nil {
		return err
	}
	rows = append(rows[:a.sampled], chosen...)
	a.data = a.source.Take(rows)
	a.weights = take(weights, rows)
	for i, t := range first(a.info.Targets, mostTargets) {
		a.targets = append(a.targets, &target{TargetInfo: t, index: i, values: take(values[i], rows)})
	}
	return nil
}

// rowsAt finds rows by the number that ends their place, as in "sales.csv:41" or "row 40".
func rowsAt(data *table.Table, lines []int) ([]int, error) {
	rows := slices.Repeat([]int{-1}, len(lines))
	for row := 0; row < data.Len() && slices.Contains(rows, -1); row++ {
		place := data.Where(row)
		number, _ := strconv.Atoi(place[strings.LastIndexAny(place, ": ")+1:])
		for i, line := range lines {
			if line == number && rows[i] < 0 {
				rows[i] = row
			}
		}
	}
	if i := slices.Index(rows, -1); i >= 0 {
		return nil, fmt.Errorf("--rows: no row of %s is at line %d", sourceName(data), lines[i])
	}
	return rows, nil
}

// chosen returns the rows of data that the user asked for.
func (a *analysis) chosen() []int { return upTo(a.data.Len())[a.sampled:] }

func (a *analysis) predict(ctx context.Context) (err error) {
	if a.scores, err = a.model.Evaluate(ctx, a.head(a.sampled)); err != nil {
		return err
	}
	a.prediction, err = a.model.Predict(ctx, a.data)
	return err
}

// columnAs reads one of a model's columns as the model does.
func columnAs(data *table.Table, name string, specs []table.Spec) (*table.Column, error) {
	i := slices.IndexFunc(specs, func(spec table.Spec) bool { return spec.Name == name })
	if i < 0 {
		return nil, fmt.Errorf("%w %q", table.ErrNoColumn, name)
	}
	column, err := data.Column(name)
	if err != nil {
		return nil, err
	}
	return column.As(specs[i])
}

// partial reports whether some values are only bounds, or could not have been recorded.
// Those that are left are no fair sample, so scores that need exact values would mislead.
func (a *analysis) partial() bool {
	censoring := a.config.Censoring
	return a.scores.Censored > 0 || censoring.TruncatedBelow != "" || censoring.TruncatedAbove != ""
}

// head returns the first rows of the sample, for the costlier diagnostics.
func (a *analysis) head(rows int) *table.Table { return a.data.Take(upTo(min(rows, a.sampled))) }

func newRandom() *rand.Rand { return rand.New(rand.NewPCG(0, 0)) }
