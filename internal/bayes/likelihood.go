package bayes

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/mixden/mixden/internal/nn"
)

// A likelihood says how well a MacKay network fits its rows, through a misfit for each target.
type likelihood interface {
	// seed starts the gradient of a tile's energy, and adds the tile's part to misfit.
	seed(pass *nn.Pass, misfit []float64)
	// energy is the part of the negative log-likelihood that depends on the weights, and logConstant the rest.
	energy(misfit []float64) float64
	logConstant() float64
	// information is about the Fisher information that all the rows have of a shift in every output.
	information() float64
	// reestimate improves the likelihood's own parameters, given each target's γ. It returns their largest relative
	// change, and the factor by which the Fisher information grew on average.
	reestimate(misfit, gamma []float64) (change, stretch float64)
	// noise describes each target's, if it has any.
	noise(targets []Target, gamma []float64) []Noise
}

// categorical is the likelihood of classes. Its misfit is the cross-entropy.
type categorical struct{ rows float64 }

func (categorical) seed(pass *nn.Pass, misfit []float64) { misfit[0] += pass.SeedClasses() }

func (categorical) energy(misfit []float64) float64 { return misfit[0] }

func (categorical) logConstant() float64 { return 0 }

func (c categorical) information() float64 { return c.rows / 4 }

func (categorical) reestimate(_, _ []float64) (change, stretch float64) { return 0, 1 }

func (categorical) noise([]Target, []float64) []Noise { return nil }

// minNoise is the least noise of a standardised target: a little more than the
// rounding of the network that predicts it.
const minNoise = 1e-6

// gaussian is the likelihood of noise with a precision β for each target. Its misfit is the sum of squared errors.
type gaussian struct {
	net     *nn.Network
	weights []float32 // whose scales follow β
	// For each target. Its count is N, the weight of the rows that have it.
	beta, count []float64
	parameters  int
	offset      float64 // from the rows' loss to that in the targets' units
}

func newGaussian(job *Job, l *layout, weights []float32, count []float64) *gaussian {
	g := &gaussian{net: l.net, weights: weights, beta: make([]float64, len(count)), count: count, parameters: l.size}
	for t := range count {
		g.setBeta(t, warmBeta)
	}
	for _, row := range job.Rows {
		g.offset += float64(job.Data.Weight(int(row))) * float64(job.Data.Offset(int(row)))
	}
	return g
}

func (g *gaussian) setBeta(target int, beta float64) {
	g.beta[target] = beta
	g.net.SetNoise(g.weights, target, 1/math.Sqrt(beta))
}

func (g *gaussian) seed(pass *nn.Pass, sse []float64) { pass.SeedErrors(g.beta, sse) }

func (g *gaussian) energy(sse []float64) float64 { return floats.Dot(g.beta, sse) / 2 }

func (g *gaussian) logConstant() float64 {
	sum := -g.offset
	for t, beta := range g.beta {
		sum += g.count[t] / 2 * math.Log(beta/(2*math.Pi))
	}
	return sum
}

func (g *gaussian) information() float64 { return floats.Dot(g.beta, g.count) }

// reestimate sets 1/β to SSE/(N - γ). With weights enough to pass through every row, the evidence is as high with no
// noise as with a little. The noise's variance then gets a prior that is about flat, which keeps a few rows in reserve.
func (g *gaussian) reestimate(sse, gamma []float64) (change, stretch float64) {
	const reserve = 3
	stretch = 1
	for t, count := range g.count {
		if count == 0 {
			continue
		}
		old := g.beta[t]
		squares := sse[t]
		if float64(g.parameters) >= count {
			squares += min(reserve, count/4) / old
		}
		spare := max(count-gamma[t], count/100) // Kronecker's γ can exceed N
		g.setBeta(t, 1/max(squares/spare, minNoise*minNoise))
		change = max(change, math.Abs(math.Log(g.beta[t]/old)))
		stretch *= math.Pow(g.beta[t]/old, 1/float64(len(g.beta)))
	}
	return change, stretch
}

func (g *gaussian) noise(targets []Target, gamma []float64) []Noise {
	noise := make([]Noise, len(targets))
	for t, target := range targets {
		beta := g.beta[t] / target.Unit / target.Unit
		noise[t] = Noise{Target: target.Name, Beta: beta, NoiseSD: 1 / math.Sqrt(beta), Gamma: gamma[t]}
	}
	return noise
}
