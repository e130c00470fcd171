package bayes

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mixden/mixden/internal/nn"
)

// minNoise is the least noise of a standardised target: a little more than the
// rounding of the network that predicts it.
const minNoise = 1e-6

// The evidence of a network that has learned nothing would switch it off, so
// the first rounds train under a fixed, light penalty.
const (
	warmRounds = 5
	warmAlpha  = 1
	warmBeta   = 30
)

// mackay is one regression network in training. Each round measures the
// curvature, re-estimates α and β from it, and descends towards their mode.
type mackay struct {
	*Job
	*laplace

	beta, count, gamma []float64 // for each target; count is N, the weight of the rows that have it
	at                 point
	offset             float64 // from the rows' loss to that in the targets' units
	damping            float64

	path    []Iteration
	settled bool
	report  func(loss float64)
}

func newMacKay(job *Job, net *nn.Network, workers *crew, start int) *mackay {
	weights, targets := net.NewWeights(rand.New(rand.NewPCG(job.Seed, uint64(start))), job.Data, job.Rows), net.Head.Targets
	m := &mackay{Job: job, laplace: newLaplace(net, weights, job.Data, job.trainingStructure(net), true, &job.Options, workers),
		beta: make([]float64, targets), count: make([]float64, targets), gamma: make([]float64, targets)}
	m.at.w = m.gather(weights)
	clear(m.at.w[m.size-targets:]) // the targets have mean 0
	clear(weights)
	m.place(m.at.w)
	for t := range targets {
		m.setBeta(t, warmBeta)
	}
	for _, row := range job.Rows {
		weight := float64(job.Data.Weight(int(row)))
		m.offset += weight * float64(job.Data.Offset(int(row)))
		for t := range targets {
			if job.Data.Known(int(row), t) {
				m.count[t] += weight
			}
		}
	}
	return m
}

func (m *mackay) seedErrors(pass *nn.Pass, sse []float64) { pass.SeedErrors(m.beta, sse) }

func (m *mackay) setBeta(target int, beta float64) {
	m.beta[target] = beta
	m.net.SetNoise(m.weights, target, 1/math.Sqrt(beta))
}

// observations returns the weight of the known values of all the targets.
func (m *mackay) observations() float64 { return floats.Sum(m.count) }

func (m *mackay) last() Iteration { return m.path[len(m.path)-1] }

// train takes the network from its random start to where the evidence settles.
// On a large table, all but the last rounds take their curvature from a sample.
func (m *mackay) train(ctx context.Context) error {
	const exactWork = 1e10 // operations, up to which a linear model uses every row in every round
	sample, rounds, tolerance := m.sample(), m.rounds(m.net), 0.002
	if len(m.net.Hidden) > 0 {
		m.damping = warmBeta * m.observations() / 10
	} else if m.denseWork(len(m.Rows)) <= exactWork {
		sample, tolerance = m.Rows, 1e-6
	}
	m.prior.setAll(warmAlpha)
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
	rng, sample := rand.New(rand.NewPCG(m.Seed, math.MaxUint64)), make([]int32, m.sampleSize(m.size))
	for i := range sample {
		from, to := i*len(m.Rows)/len(sample), (i+1)*len(m.Rows)/len(sample)
		sample[i] = m.Rows[from+rng.IntN(to-from)]
	}
	return sample
}

// measure sets F to βH, estimated from the given rows.
func (m *mackay) measure(ctx context.Context, rows []int32) error {
	return m.curvature(ctx, m.precision, rows, float64(len(m.Rows))/float64(len(rows)))
}

// iterate re-estimates and retrains in turn, until α and β change by less than
// tolerance in each of several rounds.
func (m *mackay) iterate(ctx context.Context, rows []int32, rounds int, tolerance float64) error {
	const calmRounds = 3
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
		change, stretch := m.reestimate()
		if calm++; change > tolerance {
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
		if done = m.prior.reestimate(math.Inf(1)) < tolerance || turn == turns; done {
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
//	ln evidence = -Σ β·SSE/2 + Σ (N/2)·ln(β/2π) - Σ α‖w‖²/2 + Σ (P/2)·ln α - ½·ln det A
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
	logLikelihood := -m.offset
	for t, beta := range m.beta {
		logLikelihood += -beta*m.at.sse[t]/2 + m.count[t]/2*math.Log(beta/(2*math.Pi))
	}
	m.path = append(m.path, Iteration{m.prior.pooled(), m.inUnits(0), gamma, logLikelihood + m.prior.logDensity() - logDet/2})
	m.report(-logLikelihood / floats.Max(m.count))
	return ctx.Err()
}

// inUnits returns a target's β in its own units.
func (m *mackay) inUnits(target int) float64 {
	return m.beta[target] / m.Targets[target].Unit / m.Targets[target].Unit
}

// shareGamma divides γ among the targets. A target's part, β·tr(A⁻¹H), is β
// times the sum of the predictive variances at the rows that have it.
func (m *mackay) shareGamma(ctx context.Context, gamma float64, rows []int32) {
	if m.gamma[0] = gamma; len(m.gamma) == 1 {
		return
	}
	clear(m.gamma)
	pass, predictor := m.passes[0], m.posterior.NewPredictor(m.net, m.weights)
	for tile := 0; tile < tileCount(rows) && ctx.Err() == nil; tile++ {
		m.forward(pass, rows, tile)
		for t, variances := range predictor.Variances(pass) {
			for lane, row := range tileOf(rows, tile) {
				if m.Data.Known(int(row), t) {
					m.gamma[t] += m.beta[t] * float64(m.Data.Weight(int(row))*variances[lane])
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
		if sum += orders; m.net.Activation == "tanh" {
			sum += units * math.Ln2
		}
	}
	return sum
}

// reestimate sets α ← γ/‖w‖² and 1/β ← SSE/(N-γ). It returns the largest
// relative change, and the factor by which the βs grew on average.
func (m *mackay) reestimate() (change, stretch float64) {
	const rise = 2 // so that a group has time to prove its worth before it is switched off
	change, stretch = m.prior.reestimate(rise), 1
	for t, old := range slices.Clone(m.beta) {
		if m.count[t] == 0 {
			continue
		}
		spare := max(m.count[t]-m.gamma[t], m.count[t]/100) // Kronecker's γ can exceed N
		m.setBeta(t, 1/max(m.at.sse[t]/spare, minNoise*minNoise))
		change = max(change, math.Abs(math.Log(m.beta[t]/old)))
		stretch *= math.Pow(m.beta[t]/old, 1/float64(len(m.beta)))
	}
	return change, stretch
}
