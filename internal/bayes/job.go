package bayes

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/mixden/mixden/internal/nn"
)

// A Job describes a MacKay network: the mean of each target, with Gaussian
// noise of one size for each, or else the chances of classes.
type Job struct {
	Options
	Inputs nn.Inputs
	// Hidden has the widths of the hidden layers. If it is nil, the evidence chooses them.
	Hidden []int
	// Activation is tanh if empty, or with no Hidden the evidence's choice of tanh and relu.
	Activation string
	// Members is the number of networks in the committee. If 0, it is 1 with
	// Hidden, and without it up to 10, as time allows.
	Members int
	// Rounds bounds the rounds of re-estimation. If 0, it is set by their cost.
	Rounds int
	// Effort scales the work that those choices allow. If 0, it is 1.
	Effort float64

	// Data has standardised targets, each exact or missing. A row of weight 2 counts as two.
	Data    *nn.Data
	Rows    []int32
	Targets []Target
	// Classes, if a single target is a class, has the latent place of each.
	Classes []float64
	Seed    uint64

	// Report, if set, is called after each round.
	Report func(Progress)
}

// A Target is a target's name, and the size of its standardised unit in its own.
type Target struct {
	Name string
	Unit float64
}

// Progress describes one round of one of the networks that a job trains.
type Progress struct {
	Done           float64 // the share of the job, roughly
	Network, Round int
	Name           string
	Loss           float64 // the mean negative log-likelihood, in the targets' units
}

// network lays out one of the job's networks, unless training it would take too much memory.
func (job *Job) network(hidden []int, activation string) (*nn.Network, error) {
	head := nn.Head{Targets: len(job.Targets), Components: 1, Kernel: "gaussian", Covariance: nn.Diagonal, Scale: "exp"}
	head.ScaleFloor = minNoise / 10
	if job.Classes != nil {
		head.Components = len(job.Classes)
		head.Masses = job.Classes
	}
	net, err := nn.New(nn.Spec{Inputs: job.Inputs, Hidden: hidden, Activation: activation, Head: head})
	if err != nil {
		return nil, err
	}
	if _, kept := structures[job.Structure]; kept {
		err = checkSize(net, job.Structure, true)
	}
	return net, cmp.Or(err, checkSize(net, job.trainingStructure(net), true))
}

// Name describes a MacKay network in a few words.
func Name(net *nn.Network) string {
	if len(net.Hidden) == 0 {
		return "linear"
	}
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(net.Hidden), "[]"), " ", ",") + " " + net.Activation
}

// trainingStructure returns the structure that finds the mode and the evidence.
// That needs every weight, whatever is kept for prediction.
func (job *Job) trainingStructure(net *nn.Network) string {
	if job.Structure == Full || quickInFull(net, true, job.sampleSize(net.Count())) {
		return Full
	}
	return Kronecker
}

// keptStructure returns the structure of the posterior that a network predicts with.
func (job *Job) keptStructure(net *nn.Network) string {
	if cmp.Or(job.Structure, Auto) == Auto {
		return job.trainingStructure(net)
	}
	return job.Structure
}

// trainsInDual reports whether there are so few rows that the dual form should take the training structure's place.
// It can't share γ among several targets.
func (job *Job) trainsInDual(net *nn.Network) bool {
	const quick = 1e10 // operations
	l := newLayout(net, Full, true)
	dense := l.denseWork(len(job.Rows)) + math.Pow(float64(l.size), 3)
	return len(job.Targets) == 1 && l.dualWork(len(job.Rows)) < min(dense, quick)
}

// sampleSize returns the number of rows whose curvature steers the training of so many parameters.
func (job *Job) sampleSize(parameters int) int {
	if enough := max(2048, 6*parameters); 2*enough < len(job.Rows) {
		return enough
	}
	return len(job.Rows)
}

// work estimates the cost of a round, in float64 operations at full speed: some
// 1e11 of them take a second. It stands in for a clock, which would make the
// model depend on the machine.
func (job *Job) work(net *nn.Network) float64 {
	l := newLayout(net, Full, true)
	p := float64(l.size)
	curvature := l.denseWork(job.sampleSize(l.size))
	factors := 2 * p * p * p
	gradients := 100 * float64(len(job.Rows)) * (p + 200)
	return (curvature + factors + gradients) / cmp.Or(job.Effort, 1)
}

// share returns how many times a network's round fits in a budget of work, from least to most.
func (job *Job) share(budget float64, net *nn.Network, least, most int) int {
	return max(int(min(budget/job.work(net), float64(most))), least)
}

// rounds returns the most rounds of re-estimation that a network gets.
func (job *Job) rounds(net *nn.Network) int {
	if job.Hidden != nil {
		return cmp.Or(job.Rounds, job.share(5e11, net, 50, 500))
	}
	return cmp.Or(job.Rounds, job.share(5e9, net, 50, 200))
}

// affordable reports whether a search may try a network. The longest tables
// still get one of a few hundred weights, and wide ones the ladder's first.
func (job *Job) affordable(net *nn.Network, rung int) bool {
	budget := max(5e9, 1e5*float64(len(job.Rows)))
	if rung == 0 {
		budget *= 5
	}
	return job.work(net) <= budget
}
