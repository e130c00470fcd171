package fitted

import (
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/ensemble"
	"github.com/mixden/mixden/internal/kernel"
	"github.com/mixden/mixden/internal/limits"
	"github.com/mixden/mixden/internal/nn"
	"github.com/mixden/mixden/internal/series"
)

// A Predictor makes a Member's forecasts on one goroutine.
type Predictor struct {
	member   *Member
	horizon  int
	networks *ensemble.Predictor
	tile     *nn.Data
	row      []float32
}

// NewPredictor returns a Predictor of so many steps. It is nil if the member has not been trained.
func (m *Member) NewPredictor(horizon int) *Predictor {
	if !m.Trained() {
		return nil
	}
	return &Predictor{
		member:   m,
		horizon:  horizon,
		networks: m.Ensemble.NewPredictor(),
		tile:     nn.NewData(kernel.Lanes, m.Ensemble.Inputs().Width(), 0, false),
		row:      make([]float32, m.Design.Inputs(false).Width()),
	}
}

// Ask returns an answer for each step after an origin.
func (p *Predictor) Ask(t *series.Track, origin int) []Answer {
	questions := make([]series.Question, p.horizon)
	for step := range questions {
		questions[step] = series.Question{Track: t, Origin: origin, Lead: step + 1}
	}
	return p.answer(questions)
}

func (p *Predictor) answer(questions []series.Question) []Answer {
	m := p.member
	answers := make([]Answer, len(questions))
	for from := 0; from < len(answers); from += kernel.Lanes {
		rows := p.tile.Rows()[:min(kernel.Lanes, len(answers)-from)]
		for lane := range rows {
			anchors := make([]series.Anchor, len(m.Transforms))
			m.Design.Encode(p.row, anchors, questions[from+lane], m.path)
			copy(p.tile.Inputs(lane), p.row)
			answers[from+lane].anchors = anchors
		}
		p.networks.Forward(p.tile, rows)
		for lane := range rows {
			answers[from+lane].pool = slices.Clone(p.networks.Pool(lane))
		}
	}
	return answers
}

// A Forecast is what a Member gives to a pool. It has no step or limit.
type Forecast struct {
	// Quantiles is [target][step][level].
	Quantiles [][]float64
	// Covariance is that of the first step, if there are several targets.
	Covariance mat.Symmetric
}

// Forecast returns the one after an origin, or nil if the series is too young there.
func (p *Predictor) Forecast(t *series.Track, origin int, levels []float64) *Forecast {
	m := p.member
	if t.Age(origin) < max(m.Design.Mature, 1) {
		return nil
	}
	f := &Forecast{Quantiles: make([][]float64, len(m.Transforms))}
	scopes := make([]limits.Scope, len(m.Transforms))
	for target, transform := range m.Transforms {
		scopes[target] = limits.Scope{Transform: *withoutRules(transform), Unreached: limits.None}
		f.Quantiles[target] = make([]float64, p.horizon*len(levels))
	}
	var joint dist.Joint
	var marginal dist.Mixture
	for step, a := range p.Ask(m.Design.Until(t, origin), origin) {
		m.Unpack(&joint, a, scopes)
		if step == 0 && len(scopes) > 1 {
			f.Covariance = joint.Covariance()
		}
		for target, quantiles := range f.Quantiles {
			marginal = joint.MarginalInto(marginal.Components, target)
			marginal.Quantiles(quantiles[step*len(levels):], levels)
		}
	}
	return f
}
