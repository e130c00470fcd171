package bayes

import (
	"cmp"
	"context"
	"slices"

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

// Train fits a committee of MacKay networks, and returns it in order of falling
// evidence. With an error, it returns those that it had finished.
//
// A network's posterior has many modes, and a Gaussian covers one. Networks of
// the same size from other starts find others.
func Train(ctx context.Context, job Job) ([]*Member, error) {
	if err := job.Validate(); err != nil {
		return nil, err
	}
	t := &training{Job: &job, workers: newCrew(job.Threads), expected: cmp.Or(job.Members, 1)}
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
	workers           *crew
	trained, expected int // networks

	sizes   []Size
	best    Size
	members []*Member // of the best size
}

// choose trains the network asked for. With none, it climbs the ladder with each
// activation until two sizes in a row have less evidence than the best.
func (t *training) choose(ctx context.Context) error {
	const patience = 2
	first, err := t.network(append([]int{}, t.Hidden...), cmp.Or(t.Activation, "tanh"))
	if err != nil {
		return err
	}
	if t.Hidden == nil {
		t.expected += len(ladder) + 2*patience
	}
	if _, err := t.weigh(ctx, first); err != nil || t.Hidden != nil {
		return err
	}
	for _, activation := range slices.Compact([]string{first.Activation, cmp.Or(t.Activation, "relu")}) {
		for rung, misses := 0, 0; rung < len(ladder) && misses < patience; rung++ {
			net, err := t.network(ladder[rung], activation)
			if err != nil || !t.affordable(net, rung) {
				break
			}
			best, err := t.weigh(ctx, net)
			if err != nil {
				return err
			}
			if misses++; best {
				misses = 0
			}
		}
	}
	return nil
}

// weigh trains a network, and reports whether it has the most evidence so far.
func (t *training) weigh(ctx context.Context, net *nn.Network) (best bool, err error) {
	m, err := t.train(ctx, net, 0)
	if err != nil {
		return false, err
	}
	size := Size{net.Hidden, net.Activation, m.last().Gamma, m.last().LogEvidence, m.symmetry()}
	if t.sizes = append(t.sizes, size); t.members != nil && size.total() <= t.best.total() {
		return false, nil
	}
	member, err := m.member(ctx)
	if err == nil {
		t.best, t.members = size, []*Member{member}
	}
	return true, err
}

// restart fills the committee with networks of the best size. Unless their
// number was given, it leaves out those that stuck in a poor mode.
func (t *training) restart(ctx context.Context) error {
	const poor = 0.3 // nats for each value, which is about a third more noise
	net, count, margin := t.members[0].Net, t.Members, 0.0
	if count == 0 && t.Hidden == nil && len(net.Hidden) > 0 {
		count = t.share(3e9, net, 1, 10)
	}
	for start := 1; start < count; start++ {
		m, err := t.train(ctx, net, start)
		if err != nil {
			return err
		}
		member, err := m.member(ctx)
		if err != nil {
			return err
		}
		t.members, margin = append(t.members, member), poor*m.observations()
	}
	slices.SortStableFunc(t.members, func(a, b *Member) int { return cmp.Compare(b.Evidence.LogEvidence, a.Evidence.LogEvidence) })
	if least := t.members[0].Evidence.LogEvidence - margin; t.Members == 0 {
		t.members = slices.DeleteFunc(t.members, func(m *Member) bool { return m.Evidence.LogEvidence < least })
	}
	return nil
}

// train trains a network from one of its random starts.
func (t *training) train(ctx context.Context, net *nn.Network, start int) (*mackay, error) {
	m := newMacKay(t.Job, net, t.workers, start)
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
	switch m.Structure {
	case None:
	case "", Auto, m.posterior.Structure:
		member.Posterior = m.result()
	default:
		member.Posterior, err = m.restructure(ctx)
	}
	return member, err
}

// restructure builds another structure of posterior with the same α and β.
func (m *mackay) restructure(ctx context.Context) (*Posterior, error) {
	l := newLaplace(m.net, m.weights, m.Data, m.Structure, true, &m.Options, m.workers)
	for i, group := range l.prior.groups {
		l.prior.groups[i].Alpha = m.prior.groups[slices.IndexFunc(m.prior.groups, func(g Group) bool { return g.Name == group.Name })].Alpha
	}
	if err := l.curvature(ctx, l.precision, m.Rows, 1); err != nil {
		return nil, err
	}
	if _, err := l.invert(ctx); err != nil {
		return nil, err
	}
	l.prior.count(l.gather(m.weights), l.variances)
	return l.result(), nil
}
