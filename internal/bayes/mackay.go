package bayes

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/mixden/mixden/internal/nn"
	"github.com/mixden/mixden/internal/rowset"
)

// The evidence of a network that has learned nothing would switch it off, so
// the first rounds train under a fixed, light penalty.
const (
	warmRounds = 5
	warmAlpha  = 1
	warmBeta   = 30
)

// mackay is one network in training. Each round measures the curvature,
// re-estimates α and any β from it, and descends towards their mode.
type mackay struct {
	*Job
	*laplace
	likelihood likelihood

	count, gamma []float64 // for each target; count is N, the weight of the rows that have it
	at           point
	damping      float64

	path    []Iteration
	settled bool
	report  func(loss float64)
}

func newMacKay(job *Job, net *nn.Network, workers *workerPool, start int) *mackay {
	weights := net.NewWeights(rand.New(rand.NewPCG(job.Seed, uint64(start))), job.Data, job.Rows)
	m := &mackay{Job: job, count: make([]float64, len(job.Targets)), gamma: make([]float64, len(job.Targets))}
	if job.trainsInDual(net) {
		l := newLayout(net, Full, true)
		m.laplace = laplaceOf(newSweep(l, workers, job.Data, weights), newDual(l, workers, len(job.Rows)), &job.Options)
	} else {
		m.laplace = newLaplace(net, weights, job.Data, job.trainingStructure(net), true, &job.Options, workers)
	}
	m.at.w = m.gather(weights)
	clear(m.at.w[m.size-m.outputs():]) // the targets have mean 0, and classes start level
	clear(weights)
	m.place(m.at.w)
	for _, row := range job.Rows {
		for t := range m.count {
			if job.Data.Known(int(row), t) {
				m.count[t] += float64(job.Data.Weight(int(row)))
			}
		}
	}
	if job.Classes != nil {
		m.likelihood = categorical{m.count[0]}
	} else {
		m.likelihood = newGaussian(job, m.layout, weights, m.count)
	}
	return m
}

func (m *mackay) last() Iteration { return m.path[len(m.path)-1] }

// train takes the network from its random start to where the evidence settles.
// On a large table, all but the last rounds take their curvature from a sample.
func (m *mackay) train(ctx context.Context) error {
	const exactWork = 1e10 // operations, up to which a linear model uses every row in every round
	sample := m.sample()
	rounds := m.rounds(m.net)
	tolerance := 0.002
	if len(m.net.Hidden) > 0 {
		m.damping = m.likelihood.information() / 10
	} else if m.denseWork(len(m.Rows)) <= exactWork {
		sample = m.Rows
		tolerance = 1e-6
	}
	m.prior.setAll(warmAlpha)
	m.prior.shareAmongColumns()
	for range warmRounds {
		if err := cmp.Or(m.measure(ctx, sample), m.descend(ctx, 1)); err != nil {
			return err
		}
	}
	m.prior.setAll(m.startingAlpha())
	if len(sample) < len(m.Rows) {
		if err := m.iterate(ctx, sample, rounds, tolerance); err != nil {
			return err
		}
		rounds = 2
	}
	if err := m.iterate(ctx, m.Rows, rounds, tolerance); err != nil {
		return err
	}
	return m.weigh(ctx, m.Rows)
}

// sample returns one row from each of many equal stretches of the rows.
func (m *mackay) sample() []int32 {
	rng := rand.New(rand.NewPCG(m.Seed, math.MaxUint64))
	sample := make([]int32, m.sampleSize(m.size))
	for i := range sample {
		from, to := i*len(m.Rows)/len(sample), (i+1)*len(m.Rows)/len(sample)
		sample[i] = m.Rows[from+rng.IntN(to-from)]
	}
	return sample
}

// measure estimates F from the given rows.
func (m *mackay) measure(ctx context.Context, rows []int32) error {
	return m.curvature(ctx, m.precision, rows, float64(len(m.Rows))/float64(len(rows)))
}

// iterate re-estimates and retrains in turn, until α and β change by less than
// tolerance in each of several rounds.
func (m *mackay) iterate(ctx context.Context, rows []int32, rounds int, tolerance float64) error {
	const (
		calmRounds = 3
		rise       = 2 // the most in α, so that a group has time to prove its worth before it is switched off
	)
	calm := 0
	for round := 0; round < rounds && calm < calmRounds; round++ {
		if err := m.weigh(ctx, rows); err != nil {
			return err
		}
		if len(m.path) == 1 {
			if err := m.forgetStart(ctx); err != nil {
				return err
			}
		}
		change, stretch := m.likelihood.reestimate(m.at.misfit, m.gamma)
		change = max(change, m.prior.reestimate(rise))
		calm++
		if change > tolerance {
			calm = 0
		}
		if err := m.descend(ctx, stretch); err != nil {
			return err
		}
	}
	m.settled = m.settled || calm == calmRounds
	return nil
}

// forgetStart re-estimates α alone, and rounds it, so that it no longer depends
// on its starting value. Training under a poor α could switch off units that never
// come back, and among modes of near-equal evidence even a last digit can decide.
func (m *mackay) forgetStart(ctx context.Context) error {
	const turns, tolerance = 30, 1e-3
	for turn, done := 1, false; !done; turn++ {
		done = m.prior.reestimate(math.Inf(1)) < tolerance || turn == turns
		if done {
			m.prior.round()
		}
		if _, err := m.invert(ctx); err != nil {
			return err
		}
		m.shareGamma(ctx, m.prior.count(m.at.w, m.variances), m.sample())
	}
	return nil
}

// weigh finds the posterior, γ and the evidence at the current weights, α and β:
//
//	ln evidence = ln likelihood - Σ α‖w‖²/2 + Σ (P/2)·ln α - ½·ln det A
func (m *mackay) weigh(ctx context.Context, rows []int32) error {
	if err := m.measure(ctx, rows); err != nil {
		return err
	}
	logDet, err := m.invert(ctx)
	if err != nil {
		return err
	}
	gamma := m.prior.count(m.at.w, m.variances)
	m.shareGamma(ctx, gamma, rows)
	logLikelihood := m.likelihood.logConstant() - m.likelihood.energy(m.at.misfit)
	state := Iteration{Alpha: m.prior.pooled(), Gamma: gamma}
	state.LogEvidence = logLikelihood + m.prior.logDensity() - logDet/2
	if noise := m.likelihood.noise(m.Targets, m.gamma); noise != nil {
		state.Beta = noise[0].Beta
	}
	m.path = append(m.path, state)
	m.report(-logLikelihood / floats.Max(m.count))
	return ctx.Err()
}

// shareGamma divides γ among the targets. A target's part, β·tr(A⁻¹H), is β
// times the sum of the predictive variances at the rows that have it.
func (m *mackay) shareGamma(ctx context.Context, gamma float64, rows []int32) {
	if len(m.gamma) == 1 {
		m.gamma[0] = gamma
		return
	}
	clear(m.gamma)
	beta := m.likelihood.(*gaussian).beta // a class is always the only target
	pass := m.passes[0]
	predictor := m.posterior.NewPredictor(m.net, m.weights)
	for tile := 0; tile < rowset.Tiles(len(rows)) && ctx.Err() == nil; tile++ {
		m.forward(pass, rows, tile)
		for t, variances := range predictor.Apply(pass) {
			for lane, row := range rowset.Tile(rows, tile) {
				if m.Data.Known(int(row), t) {
					m.gamma[t] += beta[t] * float64(m.Data.Weight(int(row))*variances[lane])
				}
			}
		}
	}
	if sum := floats.Sum(m.gamma); sum > 0 {
		floats.Scale(gamma/sum, m.gamma)
	}
}

// symmetry returns the logarithm of the number of modes that are copies of this
// one, with the units of a layer in another order or, for tanh, of another sign
// (MacKay 1992). Only units that the data determine are distinct.
func (m *mackay) symmetry() (sum float64) {
	for _, s := range m.spans[:len(m.net.Hidden)] {
		units := max(float64(s.size())-floats.Dot(s.of(m.alpha), s.of(m.variances)), 0) / float64(s.rows)
		orders, _ := math.Lgamma(units + 1)
		sum += orders
		if m.net.Activation == "tanh" {
			sum += units * math.Ln2
		}
	}
	return sum
}
