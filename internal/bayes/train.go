package bayes

import (
	"cmp"
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mixden/mixden/internal/nn"
)

// A Member is a trained MacKay network. It predicts a mixture of one component.
type Member struct {
	Net       *nn.Network
	Weights   []float32
	Posterior *Posterior // nil for the structure None
	Evidence  *Evidence
}

// ladder lists the hidden layers that the evidence chooses among, after the linear model.
var ladder = [][]int{{4}, {8}, {8, 8}, {16}, {16, 16}, {24, 24}, {32, 32}}

// patience is the number of sizes in a row that may lose before the climb ends.
const patience = 2

// Train fits a committee of MacKay networks, and returns it in order of falling
// evidence. With an error, it returns those that it had finished.
//
// A network's posterior has many modes, and a Gaussian covers one. Networks of
// the same size from other starts find others.
func Train(ctx context.Context, job Job) ([]*Member, error) {
	if err := job.Validate(); err != nil {
		return nil, err
	}
	t := &training{Job: &job, workers: newWorkerPool(job.Threads), expected: cmp.Or(job.Members, 1)}
	defer t.workers.Close()
	err := t.choose(ctx)
	if err == nil {
		err = t.restart(ctx)
	}
	if len(t.members) > 0 && job.Hidden == nil {
		t.members[0].Evidence.Sizes = t.sizes
	}
	return t.members, err
}

// training is a job under way.
type training struct {
	*Job
	workers           *workerPool
	trained, expected int // networks

	sizes   []Size
	best    Size
	members []*Member // of the best size
}

// choose trains the network asked for. With none, it tries each prior on the linear model and on the smallest network.
// It climbs the ladder for each activation with the priors that suit that network. The best size gets every prior.
func (t *training) choose(ctx context.Context) error {
	first, err := t.network(append([]int{}, t.Hidden...), cmp.Or(t.Activation, "tanh"))
	if err != nil {
		return err
	}
	if t.Hidden != nil {
		_, err := t.weigh(ctx, first, cmp.Or(t.Prior, Layer))
		return err
	}
	t.expected += len(ladder) + 2*patience + 3*(len(t.priors())-1)
	priors, err := t.suitablePriors(ctx, first)
	if smallest := t.rung(0, first.Activation); smallest != nil && err == nil {
		priors, err = t.suitablePriors(ctx, smallest)
	}
	for _, prior := range priors {
		for _, activation := range slices.Compact([]string{first.Activation, cmp.Or(t.Activation, "relu")}) {
			if err := t.climb(ctx, activation, prior); err != nil {
				return err
			}
		}
	}
	if err == nil {
		_, err = t.suitablePriors(ctx, t.members[0].Net)
	}
	return err
}

// priors lists those that the evidence chooses among.
func (t *training) priors() []string {
	if t.Prior != "" || len(t.Columns) < 2 {
		return []string{cmp.Or(t.Prior, Layer)}
	}
	return []string{Layer, ARD}
}

// suitablePriors weighs a network with each prior. It returns the first, or a later one that has more evidence, or both
// unless that has clearly more: what ARD gains on a network that is too small is often lost on a larger one.
func (t *training) suitablePriors(ctx context.Context, net *nn.Network) ([]string, error) {
	const clearly = 0.1 // nats for each row
	priors := t.priors()
	var totals []float64
	for _, prior := range priors {
		size, err := t.weigh(ctx, net, prior)
		if err != nil {
			return nil, err
		}
		totals = append(totals, size.total())
	}
	switch gain := totals[len(totals)-1] - totals[0]; {
	case gain > clearly*float64(len(t.Rows)):
		return priors[1:], nil
	case gain > 0:
		return priors, nil
	}
	return priors[:1], nil
}

// rung returns a network of the ladder, or nil if there is none that is quick enough.
func (t *training) rung(i int, activation string) *nn.Network {
	if i == len(ladder) {
		return nil
	}
	net, err := t.network(ladder[i], activation)
	if err != nil || !t.affordable(net, i) {
		return nil
	}
	return net
}

// climb weighs larger networks until patience of them in a row have less evidence than the best with that prior.
func (t *training) climb(ctx context.Context, activation, prior string) error {
	for i, misses := 0, 0; misses < patience; i++ {
		net := t.rung(i, activation)
		if net == nil {
			break
		}
		size, err := t.weigh(ctx, net, prior)
		if err != nil {
			return err
		}
		misses++
		if !slices.ContainsFunc(t.sizes, func(s Size) bool { return s.Prior == prior && s.total() > size.total() }) {
			misses = 0
		}
	}
	return nil
}

// weigh trains a network unless it has already, and keeps it if it has the most evidence so far.
func (t *training) weigh(ctx context.Context, net *nn.Network, prior string) (Size, error) {
	for _, size := range t.sizes {
		if slices.Equal(size.Hidden, net.Hidden) && size.Activation == net.Activation && size.Prior == prior {
			return size, nil
		}
	}
	m, err := t.train(ctx, net, prior, 0)
	if err != nil {
		return Size{}, err
	}
	size := Size{
		Hidden:      net.Hidden,
		Activation:  net.Activation,
		Prior:       prior,
		Gamma:       m.last().Gamma,
		LogEvidence: m.last().LogEvidence,
		Symmetry:    m.symmetry(),
		Price:       m.prior.price(),
	}
	t.sizes = append(t.sizes, size)
	if t.members != nil && !(size.total() > t.best.total()) {
		return size, nil
	}
	member, err := m.member(ctx)
	if err == nil {
		t.best = size
		t.members = []*Member{member}
	}
	return size, err
}

// restart fills the committee with networks of the best size. Unless their
// number was given, it leaves out those that stuck in a poor mode.
func (t *training) restart(ctx context.Context) error {
	const poor = 0.3 // nats for each value, which is about a third more noise
	net := t.members[0].Net
	count := t.Members
	if count == 0 && t.Hidden == nil && len(net.Hidden) > 0 {
		count = t.share(3e9, net, 1, 10)
	}
	var margin float64
	for start := 1; start < count; start++ {
		m, err := t.train(ctx, net, t.best.Prior, start)
		if err != nil {
			return err
		}
		member, err := m.member(ctx)
		if err != nil {
			return err
		}
		t.members = append(t.members, member)
		margin = poor * floats.Sum(m.count)
	}
	slices.SortStableFunc(t.members, func(a, b *Member) int {
		return cmp.Compare(b.Evidence.LogEvidence, a.Evidence.LogEvidence)
	})
	if least := t.members[0].Evidence.LogEvidence - margin; t.Members == 0 {
		t.members = slices.DeleteFunc(t.members, func(m *Member) bool { return m.Evidence.LogEvidence < least })
	}
	return nil
}

// train trains a network from one of its random starts.
func (t *training) train(ctx context.Context, net *nn.Network, prior string, start int) (*mackay, error) {
	job := *t.Job
	job.Prior = prior
	m := newMacKay(&job, net, t.workers, start)
	m.report = func(loss float64) {
		if t.Report != nil {
			done := float64(t.trained) + min(float64(len(m.path))/float64(t.rounds(net)), 1)
			t.Report(Progress{min(done/float64(t.expected), 1), t.trained, len(m.path), Name(net), loss})
		}
	}
	err := m.train(ctx)
	t.trained++
	return m, err
}

// member returns the trained network, with a posterior of the structure asked for.
func (m *mackay) member(ctx context.Context) (member *Member, err error) {
	member = &Member{Net: m.net, Weights: m.weights, Evidence: m.evidence()}
	switch structure := m.keptStructure(m.net); structure {
	case None:
	case m.posterior.Structure:
		member.Posterior, err = m.finish(ctx, m.Rows)
	default:
		member.Posterior, err = m.restructure(ctx, structure)
	}
	return member, err
}

// restructure builds another structure of posterior with the same α and β.
func (m *mackay) restructure(ctx context.Context, structure string) (*Posterior, error) {
	l := newLaplace(m.net, m.weights, m.Data, structure, true, &m.Options, m.workers)
	alphas := map[string]float64{}
	for _, group := range m.prior.groups {
		alphas[group.Name] = group.Alpha
	}
	for i, group := range l.prior.groups {
		l.prior.groups[i].Alpha = alphas[group.Name]
	}
	if err := l.curvature(ctx, l.precision, m.Rows, 1); err != nil {
		return nil, err
	}
	if _, err := l.invert(ctx); err != nil {
		return nil, err
	}
	l.prior.count(l.gather(m.weights), l.variances)
	return l.finish(ctx, m.Rows)
}
