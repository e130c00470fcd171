package forecast

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/internal/ensemble"
	"github.com/mixden/mixden/internal/nn"
	"github.com/mixden/mixden/internal/search"
	"github.com/mixden/mixden/internal/train"
)

// rounds is the number of times that a network is validated.
const rounds = 20

// A network is one of the kinds that the search compares.
type network struct {
	body  string
	noisy bool // trained with dropout and input noise
}

// candidate returns a network's settings and those of its training, with each one that the user made.
func (c *Config) candidate(kind network, in nn.Inputs, targets, origins int) search.Candidate {
	k := search.Candidate{
		Network: nn.Spec{Inputs: in, Hidden: []int{96, 96}, Activation: "silu", Lookup: true,
			Head: nn.Head{Targets: targets, Components: 4, Kernel: "gaussian", Covariance: nn.Full, Scale: "exp", ScaleFloor: 1e-3}},
		Training: train.Options{Optimizer: "adamw", Rate: 0.003, Beta2: 0.99, Decay: 0.1, Cosine: true, Clip: 1, Average: 0.98, Batch: 256}}
	n, o, given := &k.Network, &k.Training, &c.Options
	steps := min(max(origins/4, 300), 3000)
	switch {
	case kind.body == linear: // it has only a head, so only the head's settings apply
		n.Hidden, n.Head.Components = []int{}, 2
		o.Rate, o.Decay, o.Average, o.Steps, o.Round = 0.03, 0, 0.9, 300, 100
		head := mixden.Config{Components: given.Components, Kernel: given.Kernel, Covariance: given.Covariance,
			Scale: given.Scale, ScaleFloor: given.ScaleFloor, WeightFloor: given.WeightFloor}
		search.OverridesOf(head).Apply(&k, math.MaxInt32)
		return k
	case c.LSTM != nil:
		n.LSTM, n.Hidden, o.Batch, steps = c.LSTM, []int{128}, 128, min(steps, 1500)
	case kind.body == lstm:
		n.LSTM, steps = []int{32}, min(steps, 2000)
	}
	if kind.noisy {
		n.Dropout, n.InputNoise = []float64{0.25, 0.25}, 0.25
	}
	o.Steps = max(int(float64(steps)*cmp.Or(given.Effort, 1)), rounds)
	o.Round = o.Steps / rounds
	if search.OverridesOf(given).Apply(&k, origins); len(n.LSTM) > 1 && len(given.Dropout) > 0 {
		n.LSTMDropout = given.Dropout[0]
	}
	return k
}

// A course is some networks to train on a lesson.
type course struct {
	*lesson
	network
	members int
	steps   int     // the most to take; 0 is no limit
	share   float64 // of the whole fit
}

func (c *course) name() string {
	name := c.body
	if c.noisy {
		name += " + noise"
	}
	if len(c.model.saved.Past.Inputs) > 0 {
		name += " + past columns"
	}
	return name
}

// A result is a course, and the model that it gave.
type result struct {
	course
	model *Model
}

// train runs a course. If ctx ends first, it returns ctx's error, and a result too if some member has begun.
func (f *fitting) train(ctx context.Context, c course) (*result, error) {
	model := c.model
	k := f.candidate(c.network, model.saved.inputs(c.body), len(c.targets), c.origins)
	if o := &k.Training; c.steps > 0 && c.steps < o.Steps && f.Options.Epochs == 0 {
		o.Steps, o.Round = c.steps, max(c.steps/rounds, 1)
	}
	net, err := nn.New(k.Network)
	if err = cmp.Or(err, k.Training.Validate(&k.Network)); err != nil {
		return nil, err
	}
	training := c.training[:min(len(c.training), k.Training.Steps*k.Training.Batch*c.members)]
	if c.body == linear {
		// One shape has to serve every row, so it is that of the usual ones.
		usual := slices.DeleteFunc(slices.Clone(training[:min(len(training), 20_000)]), func(e example) bool {
			return e.Age(e.Origin) < model.saved.Design.Mature || e.Steady()
		})
		if len(usual) > 0 {
			training = usual
		}
	}
	data := f.data(c.lesson, c.body, slices.Concat(training, c.held))
	rows, jobs := data.Rows(), make([]train.Job, c.members)
	for i := range jobs {
		jobs[i] = train.Job{Options: k.Training, Net: net, Seed: f.Options.Seed*1_000_003 + uint64(f.networks+i), Data: data, Rows: rows[:len(training)], Held: rows[len(training):]}
	}
	f.checkpointer.Report = func(job int, done float64, point train.Point) {
		if f.Options.Progress != nil {
			f.Options.Progress(mixden.Progress{Done: min(f.done+c.share*done, 1), Network: f.networks + job, Name: c.name(), Loss: mixden.Loss(point)})
		}
	}
	trainers, err := f.checkpointer.Run(ctx, jobs...)
	f.networks, f.done = f.networks+len(jobs), f.done+c.share
	for _, t := range trainers {
		if len(t.History) > 1 {
			model.saved.Ensemble.Members = append(model.saved.Ensemble.Members, ensemble.Trained(c.name(), t))
		}
	}
	if model.saved.Ensemble.Members == nil {
		return nil, err
	}
	return &result{c, &model}, err
}

func (r *result) member() *ensemble.Member { return r.model.saved.Ensemble.Members[0] }

// nll returns the least loss on the held-out rows.
func (r *result) nll() float64 { return *r.member().History[r.member().BestPoint].Validation }

// fit returns the loss on the training rows at the end.
func (r *result) fit() float64 { return r.member().History[len(r.member().History)-1].Training }

// worthwhile returns the number of steps that it pays to train a network for, or 0
// for no limit. A schedule that ends there spends its later steps at a low rate, so it gets half as many again.
func (r *result) worthwhile() int {
	if m := r.member(); r.body != linear {
		return max(m.History[m.BestPoint].Step*3/2, m.Training.Round)
	}
	return 0
}

func (r *result) history() (losses []mixden.Loss) {
	for _, point := range r.member().History {
		losses = append(losses, mixden.Loss(point))
	}
	return losses
}
