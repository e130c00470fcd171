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

// The bodies that a network can have.
const (
	linear = "linear" // none: the linear path's errors have one distribution
	dense  = "dense"
	lstm   = "LSTM"
)

// A network is one of the kinds that the search compares.
type network struct {
	body  string
	noisy bool // trained with dropout and input noise
}

func defaultCandidate(in nn.Inputs, targets int) search.Candidate {
	head := nn.Head{Targets: targets, Components: 4, Kernel: "gaussian", Covariance: nn.Full, Scale: "exp", ScaleFloor: 1e-3}
	return search.Candidate{
		Network: nn.Spec{Inputs: in, Hidden: []int{96, 96}, Activation: "silu", Lookup: true, Head: head},
		Training: train.Options{
			Optimizer: "adamw", Rate: 0.003, Beta2: 0.99, Decay: 0.1, Cosine: true, Clip: 1, Average: 0.98, Batch: 256,
		},
	}
}

// linearCandidate returns the settings of a network that has only a head, to which only the head's settings apply.
func (c *Config) linearCandidate(targets int) search.Candidate {
	k := defaultCandidate(nn.Inputs{}, targets)
	k.Network.Hidden = []int{}
	k.Network.Head.Components = 2
	k.Training.Rate = 0.03
	k.Training.Decay = 0
	k.Training.Average = 0.9
	k.Training.Steps = 300
	k.Training.Round = 100
	given := &c.Options
	head := mixden.Config{
		Components: given.Components, Kernel: given.Kernel, Covariance: given.Covariance,
		Scale: given.Scale, ScaleFloor: given.ScaleFloor, WeightFloor: given.WeightFloor,
	}
	search.OverridesOf(head).Apply(&k, math.MaxInt32)
	return k
}

// candidate returns a network's settings and those of its training, with each one that the user made.
func (c *Config) candidate(kind network, in nn.Inputs, targets, origins int) search.Candidate {
	if kind.body == linear {
		return c.linearCandidate(targets)
	}
	k := defaultCandidate(in, targets)
	steps := min(max(origins/4, 300), 3000)
	switch {
	case c.LSTM != nil:
		k.Network.LSTM = c.LSTM
		k.Network.Hidden = []int{128}
		k.Training.Batch = 128
		steps = min(steps, 1500)
	case kind.body == lstm:
		k.Network.LSTM = []int{32}
		steps = min(steps, 2000)
	}
	if kind.noisy {
		k.Network.Dropout = []float64{0.25, 0.25}
		k.Network.InputNoise = 0.25
	}
	k.Training.Steps = max(int(float64(steps)*cmp.Or(c.Options.Effort, 1)), rounds)
	k.Training.Round = k.Training.Steps / rounds
	search.OverridesOf(c.Options).Apply(&k, origins)
	if len(k.Network.LSTM) > 1 && len(c.Options.Dropout) > 0 {
		k.Network.LSTMDropout = c.Options.Dropout[0]
	}
	return k
}

// A trainingRun is some networks to train on a dataset.
type trainingRun struct {
	*dataset
	network
	members int
	steps   int     // the most to take; 0 is no limit
	share   float64 // of the whole fit
}

func (r *trainingRun) name() string {
	name := r.body
	if r.noisy {
		name += " + noise"
	}
	if len(r.model.saved.Past.Inputs) > 0 {
		name += " + past columns"
	}
	return name
}

// examples returns up to so many examples to train on.
func (r *trainingRun) examples(most int) []example {
	examples := r.training[:min(len(r.training), most)]
	if r.body != linear {
		return examples
	}
	// One shape has to serve every row, so it is that of the usual ones.
	usual := slices.DeleteFunc(slices.Clone(examples[:min(len(examples), 20_000)]), func(e example) bool {
		return e.Age(e.Origin) < r.model.saved.Design.Mature || e.Steady()
	})
	if len(usual) == 0 {
		return examples
	}
	return usual
}

// A result is a training run, and the model that it gave.
type result struct {
	trainingRun
	model *Model
}

// train makes a run. If ctx ends first, it returns ctx's error, and a result too if some member has begun.
func (f *memberFit) train(ctx context.Context, run trainingRun) (*result, error) {
	jobs, err := f.jobs(run)
	if err != nil {
		return nil, err
	}
	f.checkpointer.Report = func(job int, done float64, point train.Point) {
		if f.Options.Progress != nil {
			f.Options.Progress(mixden.Progress{
				Done: min(f.done+run.share*done, 1), Network: f.networks + job, Name: run.name(), Loss: mixden.Loss(point),
			})
		}
	}
	trainers, err := f.checkpointer.Run(ctx, jobs...)
	f.networks += len(jobs)
	f.done += run.share
	model := run.model
	for _, t := range trainers {
		if len(t.History) > 1 {
			model.saved.Ensemble.Members = append(model.saved.Ensemble.Members, ensemble.Trained(run.name(), t))
		}
	}
	if model.saved.Ensemble.Members == nil {
		return nil, err
	}
	return &result{run, &model}, err
}

// jobs returns a training job for each of a run's members.
func (f *memberFit) jobs(run trainingRun) ([]train.Job, error) {
	k := f.candidate(run.network, run.model.saved.inputs(run.body), len(run.targets), run.origins)
	if run.steps > 0 && run.steps < k.Training.Steps && f.Options.Epochs == 0 {
		k.Training.Steps = run.steps
		k.Training.Round = max(run.steps/rounds, 1)
	}
	net, err := nn.New(k.Network)
	if err != nil {
		return nil, err
	}
	if err := k.Training.Validate(&k.Network); err != nil {
		return nil, err
	}
	training := run.examples(k.Training.Steps * k.Training.Batch * run.members)
	data := run.rows(run.body, slices.Concat(training, run.held), f.checkpointer.Threads)
	rows := data.Rows()
	jobs := make([]train.Job, run.members)
	for i := range jobs {
		jobs[i] = train.Job{
			Options: k.Training, Net: net, Seed: f.Options.Seed*1_000_003 + uint64(f.networks+i),
			Data: data, Rows: rows[:len(training)], Held: rows[len(training):],
		}
	}
	return jobs, nil
}

func (r *result) member() *ensemble.Member { return r.model.saved.Ensemble.Members[0] }

// heldOutLoss returns the least loss on the held-out rows.
func (r *result) heldOutLoss() float64 { return *r.member().History[r.member().BestPoint].Validation }

// trainingLoss returns the loss on the training rows at the end.
func (r *result) trainingLoss() float64 {
	return r.member().History[len(r.member().History)-1].Training
}

// worthwhile returns the number of steps that it pays to train a network for, or 0
// for no limit. A schedule that ends there spends its later steps at a low rate, so it gets half as many again.
func (r *result) worthwhile() int {
	if r.body == linear {
		return 0
	}
	m := r.member()
	return max(m.History[m.BestPoint].Step*3/2, m.Training.Round)
}

func (r *result) history() (losses []mixden.Loss) {
	for _, point := range r.member().History {
		losses = append(losses, mixden.Loss(point))
	}
	return losses
}
