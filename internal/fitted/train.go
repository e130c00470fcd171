package fitted

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/internal/ensemble"
	"github.com/mixden/mixden/internal/nn"
	"github.com/mixden/mixden/internal/search"
	"github.com/mixden/mixden/internal/series"
	"github.com/mixden/mixden/internal/train"
)

// rounds is the number of times that a network is validated.
const rounds = 20

// Settings are the user's.
type Settings struct {
	Options *mixden.Config
	// LSTM lists the widths of stacked LSTM layers, if those were asked for.
	LSTM []int
}

// given returns the network that the settings ask for by name.
func (c Settings) given() network {
	if c.LSTM != nil {
		return network{body: lstm}
	}
	return network{body: dense}
}

// CheckGiven says what is wrong with the network that the settings ask for by name, on a window of some length.
func (c Settings) CheckGiven(window int) error {
	in := nn.Inputs{Numbers: 1}
	if c.LSTM != nil {
		in.Steps = max(window, 1)
		in.Channels = 1
	}
	_, err := nn.New(c.candidate(c.given(), in, 1, 1000).Network)
	return err
}

// A Trainer fits Members to one panel.
type Trainer struct {
	Settings
	Checkpointer *train.Checkpointer
	// Encode returns the panel under an encoding.
	Encode func(Encoding) (*Panel, error)

	networks int     // started so far
	done     float64 // the share of the fit behind it
}

// TrainGiven trains the network that was asked for by name, and keeps its best weights on the held-out rows. If ctx
// ends first, it returns ctx's error, and a result too if some network has begun.
func (f *Trainer) TrainGiven(ctx context.Context, e Encoding) (*Result, error) {
	d, err := f.newDataset(ctx, e)
	if err != nil {
		return nil, err
	}
	return f.train(ctx, trainingRun{dataset: d, network: f.given(), members: cmp.Or(f.Options.Members, 1), share: 1})
}

// A network is one of the kinds that the search compares.
type network struct {
	body  string
	noisy bool // trained with dropout and input noise
}

func defaultCandidate(in nn.Inputs, targets int) search.Candidate {
	head := nn.Head{
		Targets:    targets,
		Components: 4,
		Kernel:     "gaussian",
		Covariance: nn.Full,
		Scale:      "exp",
		ScaleFloor: 1e-3,
	}
	return search.Candidate{
		Network: nn.Spec{Inputs: in, Hidden: []int{96, 96}, Activation: "silu", Lookup: true, Head: head},
		Training: train.Options{
			Optimizer: "adamw", Rate: 0.003, Beta2: 0.99, Decay: 0.1, Cosine: true, Clip: 1, Average: 0.98, Batch: 256,
		},
	}
}

// linearCandidate returns the settings of a network that has only a head, to which only the head's settings apply.
func (c Settings) linearCandidate(targets int) search.Candidate {
	k := defaultCandidate(nn.Inputs{}, targets)
	k.Network.Hidden = []int{}
	k.Network.Head.Components = 2
	k.Training.Rate = 0.03
	k.Training.Decay = 0
	k.Training.Average = 0.9
	k.Training.Steps = 300
	k.Training.Round = 100
	given := c.Options
	head := mixden.Config{
		Components: given.Components, Kernel: given.Kernel, Covariance: given.Covariance,
		Scale: given.Scale, ScaleFloor: given.ScaleFloor, WeightFloor: given.WeightFloor,
	}
	search.OverridesOf(head).Apply(&k, math.MaxInt32)
	return k
}

// candidate returns a network's settings and those of its training, with each one that the user made.
func (c Settings) candidate(kind network, in nn.Inputs, targets, origins int) search.Candidate {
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

// Name describes the network, and what it reads.
func (r *trainingRun) Name() string {
	name := r.body
	if r.noisy {
		name += " + noise"
	}
	if r.panel.Layout.Past.Width() > 0 {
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
		return e.Age(e.Origin) < r.member.Design.Mature || e.Steady()
	})
	if len(usual) == 0 {
		return examples
	}
	return usual
}

// A Result is a training run, and the Member that it gave.
type Result struct {
	trainingRun
	Member Member
}

// train makes a run. If ctx ends first, it returns ctx's error, and a result too if some member has begun.
func (f *Trainer) train(ctx context.Context, run trainingRun) (*Result, error) {
	jobs, err := f.jobs(run)
	if err != nil {
		return nil, err
	}
	f.Checkpointer.Report = func(job int, done float64, point train.Point) {
		if f.Options.Progress != nil {
			f.Options.Progress(mixden.Progress{
				Done: min(f.done+run.share*done, 1), Network: f.networks + job, Name: run.Name(), Loss: mixden.Loss(point),
			})
		}
	}
	trainers, err := f.Checkpointer.Run(ctx, jobs...)
	f.networks += len(jobs)
	f.done += run.share
	member := run.member
	for _, t := range trainers {
		if len(t.History) > 1 {
			member.Ensemble.Members = append(member.Ensemble.Members, ensemble.Trained(run.Name(), t))
		}
	}
	if member.Ensemble.Members == nil {
		return nil, err
	}
	return &Result{run, member}, err
}

// jobs returns a training job for each of a run's members.
func (f *Trainer) jobs(run trainingRun) ([]train.Job, error) {
	k := f.candidate(run.network, run.member.inputs(run.body), len(run.panel.Targets), run.origins)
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
	data := run.rows(run.body, slices.Concat(training, run.held), f.Checkpointer.Threads)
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

// Encoding returns the one that the member was trained under.
func (r *Result) Encoding() Encoding { return r.encoding }

// Track returns one of the panel's series, as the member has filtered it.
func (r *Result) Track(index int) *series.Track { return r.tracks[index] }

// Scored reports whether any rows were held out.
func (r *Result) Scored() bool { return len(r.held) > 0 }

func (r *Result) first() *ensemble.Member { return r.Member.Ensemble.Members[0] }

// HeldOutLoss returns the least loss on the held-out rows.
func (r *Result) HeldOutLoss() float64 { return *r.first().History[r.first().BestPoint].Validation }

// trainingLoss returns the loss on the training rows at the end.
func (r *Result) trainingLoss() float64 {
	return r.first().History[len(r.first().History)-1].Training
}

// worthwhile returns the number of steps that it pays to train a network for, or 0
// for no limit. A schedule that ends there spends its later steps at a low rate, so it gets half as many again.
func (r *Result) worthwhile() int {
	if r.body == linear {
		return 0
	}
	m := r.first()
	return max(m.History[m.BestPoint].Step*3/2, m.Training.Round)
}

// History returns the losses at each round of training.
func (r *Result) History() (losses []mixden.Loss) {
	for _, point := range r.first().History {
		losses = append(losses, mixden.Loss(point))
	}
	return losses
}
