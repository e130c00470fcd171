package fitted

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/mixden/mixden/internal/kernel"
	"github.com/mixden/mixden/internal/nn"
	"github.com/mixden/mixden/internal/schema"
	"github.com/mixden/mixden/internal/series"
	"github.com/mixden/mixden/internal/team"
)

// An Encoding says how to encode the series.
type Encoding struct {
	// Before is the position from which rows are held out. No scaling, path or weight is fitted to them.
	Before float64
	Shape  string // of the targets' transform
	Past   bool   // read the columns that are known only in the past
}

// A Panel is some series under one Encoding.
type Panel struct {
	// Design needs only its lengths, and Layout only the columns that aren't targets.
	Design  series.Design
	Layout  series.Layout
	Targets []*schema.Target
	Series  []Series
}

// A Series is one to learn from.
type Series struct {
	Columns series.Series
	Values  [][]float64 // [target][step], in their own units
	// Start is the position of the first step, and Seen the number of steps that aren't held out.
	Start float64
	Seen  int
}

// A dataset is a filtered Panel, and the questions that networks learn from and are scored on.
type dataset struct {
	encoding Encoding
	panel    *Panel
	member   Member // with no ensemble yet
	tracks   []*series.Track

	origins        int
	training, held []example
}

// An example is a question, and the path whose error the network is to predict.
type example struct {
	series.Question
	series *Series
	path   *series.Path
}

// An origin is a step to forecast from.
type origin struct {
	series.Origin
	series *Series
}

// ErrNoExamples says that the series have nothing to teach, or nothing to test on.
var ErrNoExamples = errors.New(
	"too few rows: no series has targets at two steps that are within the horizon of each other")

func (f *Trainer) newDataset(ctx context.Context, e Encoding) (*dataset, error) {
	panel, err := f.Encode(e)
	if err != nil {
		return nil, err
	}
	d := &dataset{encoding: e, panel: panel, member: Member{Design: panel.Design}}
	m := &d.member
	for _, target := range panel.Targets {
		m.Transforms = append(m.Transforms, &target.Transform)
	}
	all := make([]series.Series, len(panel.Series))
	ends := make([]int, len(all))
	for i, s := range panel.Series {
		all[i] = m.smoothed(s.Columns, s.Values)
		ends[i] = s.Seen
	}
	m.Design.Typical = series.Typical(all, ends)
	if err := m.prepare(panel.Layout); err != nil {
		return nil, err
	}
	d.tracks = m.Design.Tracks(all, f.Checkpointer.Threads)
	training, held := d.splitOrigins()
	if len(training) == 0 {
		return nil, ErrNoExamples
	}
	return d, f.fitPath(ctx, d, training, held)
}

// splitOrigins returns the steps to train from, in order of time, and those to score from.
func (d *dataset) splitOrigins() (training, held []origin) {
	for i, t := range d.tracks {
		s := &d.panel.Series[i]
		for step := range t.Len() - 1 {
			o := origin{series.Origin{Track: t, Step: step, End: s.Seen}, s}
			switch {
			case !t.Seen(step) || t.Age(step) < 1 || !t.Causal(step):
			case step+1 < o.End:
				training = append(training, o)
			default:
				o.End = t.Len()
				held = append(held, o)
			}
		}
	}
	slices.SortStableFunc(training, func(a, b origin) int {
		return cmp.Compare(a.series.Start+float64(a.Step), b.series.Start+float64(b.Step))
	})
	for i := range training {
		training[i].Block = i * series.Blocks / len(training)
	}
	return training, held
}

// fitPath fits the linear path, and draws the examples whose errors the networks learn from and are scored on.
func (f *Trainer) fitPath(ctx context.Context, d *dataset, training, held []origin) error {
	design := &d.member.Design
	horizon := design.Horizon
	steps := make([]series.Origin, len(training))
	for i, o := range training {
		steps[i] = o.Origin
	}
	path, without, err := design.FitPath(ctx, steps, f.Checkpointer.Threads)
	if err != nil {
		return err
	}
	rng := rand.New(rand.NewPCG(f.Options.Seed, 0))
	most := int(250_000 * min(max(cmp.Or(f.Options.Effort, 1), 0.1), 40))
	d.member.path = path
	d.origins = len(training)
	d.training = sample(rng, training, horizon, min(3*len(training)*horizon, most), without)
	d.held = sample(rng, held, horizon, min(2*len(held)*horizon, 4096), []*series.Path{path})
	if len(d.training) == 0 {
		return ErrNoExamples
	}
	questions := make([]series.Question, min(len(d.training), 2000))
	for i := range questions {
		questions[i] = d.training[i].Question
	}
	design.FitGains(questions, path)
	return nil
}

// sample draws up to n examples that have an answer. Each gets the path of its origin's block.
func sample(rng *rand.Rand, origins []origin, horizon, n int, paths []*series.Path) []example {
	examples := make([]example, 0, n)
	for try := 0; try < 10*n && len(examples) < n; try++ {
		o := origins[rng.IntN(len(origins))]
		lead := 1 + rng.IntN(horizon)
		if rng.IntN(10) == 0 {
			lead = 1 // its errors are the most unlike the others'
		}
		if o.Step+lead < o.End && o.Seen(o.Step+lead) {
			question := series.Question{Track: o.Track, Origin: o.Step, Lead: lead}
			examples = append(examples, example{question, o.series, paths[o.Block]})
		}
	}
	return examples
}

// rows returns the examples as rows for a network, which computes each row's inputs as it needs them.
func (d *dataset) rows(body string, examples []example, threads int) *nn.Data {
	const chunk = 16 * kernel.Lanes
	s := &d.member
	targets := len(d.panel.Targets)
	data := nn.NewLazyData(len(examples), s.inputs(body).Width(), targets, func(inputs []float32, row int) {
		s.Design.Encode(inputs, nil, examples[row].Question, examples[row].path)
	})
	anchors := make([]series.Anchor, len(examples)*targets)
	team.Each(threads, (len(examples)+chunk-1)/chunk, func(_, task int) {
		scratch := make([]float32, s.Design.Inputs(false).Width())
		for row := task * chunk; row < min((task+1)*chunk, len(examples)); row++ {
			s.Design.Encode(scratch, anchors[row*targets:], examples[row].Question, examples[row].path)
		}
	})
	for row, e := range examples {
		for i, target := range d.panel.Targets {
			moved := *target
			moved.Transform = anchored(target.Transform, resolved(&target.Transform, anchors[row*targets+i]))
			setAnswer(data, row, i, &moved, e.series.Values[i][e.Origin+e.Lead])
		}
	}
	return data
}

// setAnswer sets a row's cell for the value y, and adds to the offset that puts its loss in the target's units.
func setAnswer(data *nn.Data, row, index int, target *schema.Target, y float64) {
	const reach = 100 // a value further out teaches no more, and would upset the optimiser
	from, to := target.Bounds(y, y)
	if !math.IsNaN(y) {
		offset := -target.LogUnit(y)
		if low, high := target.Cell(y); low != high && !math.IsInf(high-low, 0) {
			offset -= math.Log(high - low) // the network divides the probability of a bounded cell by its width
		}
		data.SetOffset(row, data.Offset(row)+float32(offset))
	}
	shift := max(from-reach, 0) + min(to+reach, 0)
	data.SetCell(row, index, float32(from-shift), float32(to-shift))
}
