package forecast

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/internal/kernel"
	"github.com/mixden/mixden/internal/nn"
	"github.com/mixden/mixden/internal/schema"
	"github.com/mixden/mixden/internal/series"
	"github.com/mixden/mixden/internal/team"
	"github.com/mixden/mixden/table"
)

// A plan says how to encode the series.
type plan struct {
	// before is the position from which rows are held out. Nothing is fitted to them: no scaling, season, path or weight.
	before float64
	shape  string // of the targets' transform
	past   bool   // read the columns that are known only in the past
}

// A lesson is the series encoded to a plan, and the questions that networks learn from and are judged on.
type lesson struct {
	plan
	model   Model // with no ensemble yet
	targets []*schema.Target

	origins        int
	training, held []example
}

// An example is a question, and the path whose error the network is to predict.
type example struct {
	series.Question
	record *record
	path   *series.Path
}

// An origin is a step to forecast from.
type origin struct {
	series.Origin
	record *record
}

var errNoExamples = errors.New("too few rows: no series has targets at two steps that are within the horizon of each other")

func (f *fitting) newLesson(ctx context.Context, p plan) (*lesson, error) {
	l := &lesson{plan: p, model: Model{saved: f.common, threads: f.Options.Threads}}
	s := &l.model.saved
	f.outline(s, p.before)
	seen := f.before(p.before)
	if err := cmp.Or(f.fitTargets(l, seen), f.fitEncoders(l, seen)); err != nil {
		return nil, err
	}
	all, err := s.encode(f.panel)
	if err != nil {
		return nil, err
	}
	ends := make([]int, len(all))
	for i, r := range f.records {
		ends[i] = min(f.length(r), r.stepsBefore(p.before))
	}
	s.Design.Typical = series.Typical(all, ends)
	if err := s.Design.Prepare(s.layout()); err != nil {
		return nil, err
	}
	training, held := f.origins(s.Design.Tracks(all, f.checkpointer.Threads), ends)
	if len(training) == 0 {
		return nil, errNoExamples
	}
	steps := make([]series.Origin, len(training))
	for i, o := range training {
		steps[i] = o.Origin
	}
	var without []*series.Path
	if l.model.path, without, err = s.Design.FitPath(ctx, steps, f.checkpointer.Threads); err != nil {
		return nil, err
	}

	rng, effort := rand.New(rand.NewPCG(f.Options.Seed, 0)), cmp.Or(f.Options.Effort, 1)
	l.origins = len(training)
	l.training = sample(rng, training, f.Horizon, min(3*len(training)*f.Horizon, int(250_000*min(max(effort, 0.1), 40))), without)
	l.held = sample(rng, held, f.Horizon, min(2*len(held)*f.Horizon, 4096), []*series.Path{l.model.path})
	if len(l.training) == 0 {
		return nil, errNoExamples
	}
	questions := make([]series.Question, min(len(l.training), 2000))
	for i := range questions {
		questions[i] = l.training[i].Question
	}
	s.Design.FitGains(questions, l.model.path)
	return l, nil
}

func (f *fitting) fitTargets(l *lesson, seen *table.Table) error {
	for i, spec := range f.common.Keys.Targets {
		column, err := schema.Column(seen, spec)
		if err != nil {
			return err
		}
		rules := schema.Rules(f.rules[i])
		if rules.Masses == nil {
			rules.Masses = []float64{} // an inner mass shifts all above it, which would move every guess on that side
		}
		target, err := schema.NewTarget(schema.SummarizeTarget(column.Floats()), rules, true)
		if err == nil && f.Options.Transform == "" && !slices.Contains(target.Shapes(), l.shape) {
			err = target.Shape(schema.Linear)
		} else if err == nil {
			err = target.Shape(l.shape)
		}
		if err != nil {
			return fmt.Errorf("target %q: %w", spec.Name, err)
		}
		l.targets, l.model.saved.Transforms = append(l.targets, target), append(l.model.saved.Transforms, &target.Transform)
		l.model.saved.Grounds = append(l.model.saved.Grounds, groundsOf(&target.Transform, f.rules[i], column.Floats()))
	}
	return nil
}

func (f *fitting) fitEncoders(l *lesson, seen *table.Table) (err error) {
	s := &l.model.saved
	s.LeftOut = slices.Clone(f.leftOut)
	fit := func(specs []table.Spec, chosen bool) (e schema.Encoder) {
		columns := make([]*table.Column, len(specs))
		for i := 0; i < len(specs) && err == nil; i++ {
			columns[i], err = schema.Column(seen, specs[i])
		}
		if err != nil {
			return e
		}
		fitted, useless, failure := schema.FitEncoder(columns, schema.EncoderOptions{Soft: true, Chosen: chosen})
		if err = failure; err != nil {
			return e
		}
		for _, column := range useless {
			s.LeftOut = append(s.LeftOut, mixden.Omission(column))
		}
		return *fitted
	}
	s.Known, s.Static = fit(f.known, true), fit(f.static, f.Options.Features != nil)
	if s.Past = fit(f.past, f.Options.Features != nil); !l.past {
		reason := "no gain"
		if !f.canJudge() {
			reason = "too few rows to test it; --features would force it"
		}
		for _, in := range s.Past.Inputs {
			s.LeftOut = append(s.LeftOut, mixden.Omission{Name: in.Name, Reason: reason})
		}
		s.Past = schema.Encoder{}
	}
	return err
}

// origins returns the steps to train from, in order of time, and those to judge from. Each series trains up to its end.
func (f *fitting) origins(tracks []*series.Track, ends []int) (training, held []origin) {
	for i, t := range tracks {
		for step := range t.Len() - 1 {
			o := origin{series.Origin{Track: t, Step: step, End: ends[i]}, f.records[i]}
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
		return cmp.Compare(a.record.start+float64(a.Step), b.record.start+float64(b.Step))
	})
	for i := range training {
		training[i].Block = i * series.Blocks / len(training)
	}
	return training, held
}

// sample draws up to n examples that have an answer. Each gets the path of its origin's block.
func sample(rng *rand.Rand, origins []origin, horizon, n int, paths []*series.Path) []example {
	examples := make([]example, 0, n)
	for try := 0; try < 10*n && len(examples) < n; try++ {
		o, lead := origins[rng.IntN(len(origins))], 1+rng.IntN(horizon)
		if rng.IntN(10) == 0 {
			lead = 1 // sample paths are made of first steps
		}
		if o.Step+lead < o.End && o.Seen(o.Step+lead) {
			examples = append(examples, example{series.Question{Track: o.Track, Origin: o.Step, Lead: lead}, o.record, paths[o.Block]})
		}
	}
	return examples
}

// data returns the examples as rows for a network, which computes each row's inputs as it needs them.
func (f *fitting) data(l *lesson, body string, examples []example) *nn.Data {
	design := &l.model.saved.Design
	data := nn.NewLazyData(len(examples), l.model.saved.inputs(body).Width(), len(l.targets), func(inputs []float32, row int) {
		design.Encode(inputs, nil, examples[row].Question, examples[row].path)
	})
	anchors := make([]series.Anchor, len(examples)*len(l.targets))
	const chunk = 16 * kernel.Lanes
	team.Each(f.checkpointer.Threads, (len(examples)+chunk-1)/chunk, func(_, task int) {
		scratch := make([]float32, design.Inputs(false).Width())
		for row := task * chunk; row < min((task+1)*chunk, len(examples)); row++ {
			design.Encode(scratch, anchors[row*len(l.targets):], examples[row].Question, examples[row].path)
		}
	})
	for row, e := range examples {
		for i, target := range l.targets {
			moved := *target
			moved.Transform = anchored(target.Transform, resolved(&target.Transform, anchors[row*len(l.targets)+i]))
			setAnswer(data, row, i, &moved, f.value(e.record, i, e.Origin+e.Lead))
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
