package glm

import (
	"math"

	"github.com/mixden/mixden/internal/kernel"
	"github.com/mixden/mixden/internal/nn"
)

// Sides are the values of side that together stand for a model's posterior. The doubt about a latent location widens
// the components. That about any other predictor can't, so one Pass raises it by its standard deviation, and another
// lowers it.
var Sides = []float64{-1, 1}

// A Pass takes tiles through a Model. It belongs to one goroutine.
type Pass struct {
	model     *Model
	renderers []renderer
	heads     []*nn.Pass // for each target
	joint     *nn.Mixture
	doubts    []kernel.Vec // [target][component]
	moments   [][]*moments // [target][predictor]

	means, variances []float64
}

func (m *Model) renderer(target int, side float64) renderer {
	law := m.Targets[target].Law
	switch {
	case law.counts():
		return newCountRenderer(law, m.Transform, side)
	case law.amounts():
		return amountRenderer{law, side}
	}
	return latentRenderer{latentMixture{law.components(), m.Masses}, side}
}

// Head describes the mixtures that the model predicts.
func (m *Model) Head() nn.Head {
	head := m.renderer(0, 0).head()
	if len(m.Targets) > 1 {
		head.Targets = len(m.Targets)
		head.Covariance = nn.Full
	}
	return head
}

// NewPass allocates the buffers for one goroutine and one of the Sides.
func (m *Model) NewPass(side float64) *Pass {
	head := m.Head()
	p := &Pass{model: m, doubts: kernel.NewVecs(head.Targets * head.Components)}
	p.moments = make([][]*moments, len(m.Targets))
	for target, r := range m.Targets {
		for j := range r.Predictors {
			p.moments[target] = append(p.moments[target], newMoments(&r.Predictors[j]))
		}
		p.renderers = append(p.renderers, m.renderer(target, side))
		p.heads = append(p.heads, nn.NewScorer(p.renderers[target].head()))
	}
	if head.Targets > 1 {
		p.joint = nn.NewScorer(head).Mixture()
		kernel.Fill(p.joint.Weight(), 1)
	}
	return p
}

// Forward predicts for 1 to 64 rows. The doubts are the variances of the centres, which the scales don't include.
// Both results are valid until the next call.
func (p *Pass) Forward(data *nn.Data, rows []int32) (mixture *nn.Mixture, doubts []kernel.Vec) {
	components := len(p.doubts) / len(p.heads)
	for target, head := range p.heads {
		parameters, _ := head.Parameters()
		for _, m := range p.moments[target] {
			m.compute(data, rows)
		}
		for lane, row := range rows {
			inputs := data.Inputs(int(row))
			p.gather(target, lane)
			doubt := p.renderers[target].render(parameters, lane, p.means, p.variances, exposureOf(inputs, p.model.Exposure))
			for k := range components {
				p.doubts[target*components+k][lane] = float32(min(doubt, 1e30))
			}
		}
		head.Mix()
	}
	if p.joint == nil {
		return p.heads[0].Mixture(), p.doubts
	}
	p.correlate(len(rows))
	return p.joint, p.doubts
}

// gather sets the mean and the variance of each of a target's predictors, for one lane.
func (p *Pass) gather(target, lane int) {
	p.means = p.means[:0]
	p.variances = p.variances[:0]
	for _, m := range p.moments[target] {
		p.means = append(p.means, m.means[lane])
		p.variances = append(p.variances, m.variances[lane])
	}
}

// correlate joins the targets' Gaussians into one. The errors of their centres are correlated as their noise is,
// so a target's doubt is shared out along its row of the Cholesky factor.
func (p *Pass) correlate(lanes int) {
	for t, row := range p.model.Correlation {
		alone := p.heads[t].Mixture()
		copy(p.joint.Center(t), alone.Center(0))
		for lane := range lanes {
			scale := float64(alone.Scale(0)[0][lane])
			doubt := float64(p.doubts[t][lane])
			for s, entry := range row[:t] {
				p.joint.Factor(t, s)[0][lane] = float32(entry * math.Sqrt(scale*scale+doubt))
			}
			p.joint.Scale(t)[0][lane] = float32(row[t] * scale)
			p.doubts[t][lane] = float32(row[t] * row[t] * doubt)
		}
	}
}
