package forecast

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/internal/kernel"
	"github.com/mixden/mixden/internal/nn"
	"github.com/mixden/mixden/internal/schema"
	"github.com/mixden/mixden/internal/series"
	"github.com/mixden/mixden/internal/team"
	"github.com/mixden/mixden/internal/train"
)

// A memberFit is the fit of a linear path and its networks: the pool's fitted member, or the network that was asked for.
type memberFit struct {
	*fitting
	checkpointer *train.Checkpointer
	// base is what each of its models starts from.
	base saved
	// histories hold the values to learn from. For a pool, those have no effects, strays or breaks.
	histories []*history

	networks int     // started so far
	done     float64 // the share of the fit behind it
}

// An encoding says how to encode the series.
type encoding struct {
	// before is the position from which rows are held out. No scaling, path or weight is fitted to them.
	before float64
	shape  string // of the targets' transform
	past   bool   // read the columns that are known only in the past
}

// A dataset is the encoded series, and the questions that networks learn from and are scored on.
type dataset struct {
	encoding
	model   Model // with no ensemble yet
	targets []*schema.Target
	tracks  []*series.Track

	origins        int
	training, held []example
}

// An example is a question, and the path whose error the network is to predict.
type example struct {
	series.Question
	history *history
	path    *series.Path
}

// An origin is a step to forecast from.
type origin struct {
	series.Origin
	history *history
}

var errNoExamples = errors.New(
	"too few rows: no series has targets at two steps that are within the horizon of each other")

func (f *memberFit) newDataset(ctx context.Context, e encoding) (*dataset, error) {
	d := &dataset{encoding: e, model: Model{saved: f.base, threads: f.Options.Threads}}
	s := &d.model.saved
	seen := make([]*history, len(f.histories))
	ends := make([]int, len(f.histories))
	for i, h := range f.histories {
		seen[i] = h.until(h.record.stepsBefore(e.before))
		ends[i] = seen[i].len()
	}
	f.outline(s, f.seasons(seen), slices.Max(ends))
	if err := cmp.Or(f.fitTargets(d, seen), f.fitEncoders(d)); err != nil {
		return nil, err
	}
	all, err := f.encodeSeries(s)
	if err != nil {
		return nil, err
	}
	s.Design.Typical = series.Typical(all, ends)
	if err := s.Design.Prepare(s.layout()); err != nil {
		return nil, err
	}
	d.tracks = s.Design.Tracks(all, f.checkpointer.Threads)
	training, held := f.origins(d.tracks, ends)
	if len(training) == 0 {
		return nil, errNoExamples
	}
	return d, f.fitPath(ctx, d, training, held)
}

// seasons returns the pool's seasons or, with no pool, those of the training rows.
func (f *memberFit) seasons(seen []*history) []int {
	if f.base.Pool != nil {
		return f.base.Design.Seasons
	}
	var all [][]float64
	for _, h := range seen {
		all = append(all, h.values...)
	}
	return f.findSeasons(all)
}

func (f *memberFit) fitTargets(d *dataset, seen []*history) error {
	s := &d.model.saved
	for i, rules := range f.rules {
		if s.Pool != nil {
			rules = mixden.Rules{} // they needn't hold for adjusted values, and the pool applies them
		}
		target, grounds, err := f.inferTarget(i, rules, valuesOf(seen, i))
		if err == nil {
			err = f.shape(i, target, d.shape)
		}
		if err != nil {
			return err
		}
		d.targets = append(d.targets, target)
		s.Transforms = append(s.Transforms, &target.Transform)
		s.Grounds = append(s.Grounds, grounds)
	}
	return nil
}

func (f *memberFit) fitEncoders(d *dataset) (err error) {
	s := &d.model.saved
	seen := f.before(d.before)
	chosen := f.Options.Features != nil
	if err := f.fitKnown(s, seen); err != nil {
		return err
	}
	if s.Static, err = fitEncoder(s, seen, f.static, chosen); err != nil {
		return err
	}
	if s.Past, err = fitEncoder(s, seen, f.past, chosen); err != nil {
		return err
	}
	if !d.past {
		s.leaveOut(specsOf(&s.Past), "no gain")
		s.Past = schema.Encoder{}
	}
	return nil
}

// encodeSeries returns the series as a model reads them.
func (f *memberFit) encodeSeries(s *saved) ([]series.Series, error) {
	records := make([]*record, len(f.histories))
	for i, h := range f.histories {
		records[i] = h.record
	}
	encoded, err := s.histories(f.panel, records, true)
	if err != nil {
		return nil, err
	}
	all := make([]series.Series, len(encoded))
	for i, h := range encoded {
		all[i] = s.smoothed(h, f.histories[i].values)
	}
	return all, nil
}

// origins returns the steps to train from, in order of time, and those to score from. Each series trains up to its end.
func (f *memberFit) origins(tracks []*series.Track, ends []int) (training, held []origin) {
	for i, t := range tracks {
		for step := range t.Len() - 1 {
			o := origin{series.Origin{Track: t, Step: step, End: ends[i]}, f.histories[i]}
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
		return cmp.Compare(a.history.record.start+float64(a.Step), b.history.record.start+float64(b.Step))
	})
	for i := range training {
		training[i].Block = i * series.Blocks / len(training)
	}
	return training, held
}

// fitPath fits the linear path, and draws the examples whose errors the networks learn from and are scored on.
func (f *memberFit) fitPath(ctx context.Context, d *dataset, training, held []origin) error {
	design := &d.model.saved.Design
	steps := make([]series.Origin, len(training))
	for i, o := range training {
		steps[i] = o.Origin
	}
	path, without, err := design.FitPath(ctx, steps, f.checkpointer.Threads)
	if err != nil {
		return err
	}
	rng := rand.New(rand.NewPCG(f.Options.Seed, 0))
	most := int(250_000 * min(max(cmp.Or(f.Options.Effort, 1), 0.1), 40))
	d.model.path = path
	d.origins = len(training)
	d.training = sample(rng, training, f.Horizon, min(3*len(training)*f.Horizon, most), without)
	d.held = sample(rng, held, f.Horizon, min(2*len(held)*f.Horizon, 4096), []*series.Path{path})
	if len(d.training) == 0 {
		return errNoExamples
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
			examples = append(examples, example{question, o.history, paths[o.Block]})
		}
	}
	return examples
}

// rows returns the examples as rows for a network, which computes each row's inputs as it needs them.
func (d *dataset) rows(body string, examples []example, threads int) *nn.Data {
	const chunk = 16 * kernel.Lanes
	s := &d.model.saved
	targets := len(d.targets)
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
		for i, target := range d.targets {
			moved := *target
			moved.Transform = anchored(target.Transform, resolved(&target.Transform, anchors[row*targets+i]))
			setAnswer(data, row, i, &moved, e.history.values[i][e.Origin+e.Lead])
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
