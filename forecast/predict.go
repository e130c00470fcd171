package forecast

import (
	"cmp"
	"context"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/classical"
	"github.com/mixden/mixden/internal/fitted"
	"github.com/mixden/mixden/internal/limits"
	"github.com/mixden/mixden/internal/pool"
	"github.com/mixden/mixden/internal/series"
	"github.com/mixden/mixden/internal/team"
)

// A prediction is the forecast from one history. The first two fields have an element for each target.
type prediction struct {
	scopes   []limits.Scope
	findings []series.Findings

	// A pool gives curves, [target][step], which a layout joins. A lone network gives an answer for each step.
	curves  [][]pool.Curve
	layout  *pool.Layout
	answers []fitted.Answer
}

// A worker makes a model's forecasts on one goroutine.
type worker struct {
	*Model
	member *fitted.Predictor // nil if the pool has no fitted member
}

func (m *Model) newWorker() *worker { return &worker{m, m.saved.NewPredictor(m.Horizon())} }

// predict forecasts from each history, in all of which every target has a value.
func (m *Model) predict(ctx context.Context, histories []*history) ([]prediction, error) {
	const stepsInBatch = 800
	threads := team.Threads(m.threads)
	size := max(min(stepsInBatch/m.Horizon(), len(histories)/threads, 64), 1)
	predictions := make([]prediction, len(histories))
	errs := make([]error, (len(histories)+size-1)/size)
	err := team.NewPool(m.newWorker).Each(ctx, threads, len(errs), func(w *worker, batch int) {
		from := batch * size
		to := min(from+size, len(histories))
		errs[batch] = w.predict(ctx, predictions[from:to], histories[from:to])
	})
	return predictions, cmp.Or(err, cmp.Or(errs...))
}

func (w *worker) predict(ctx context.Context, dst []prediction, histories []*history) error {
	for i, h := range histories {
		dst[i].scopes = w.saved.scopes(h)
	}
	if w.saved.Pool != nil {
		return w.predictByPool(ctx, dst, histories)
	}
	for i, h := range histories {
		w.predictByNetwork(&dst[i], h)
	}
	return nil
}

func (w *worker) predictByNetwork(p *prediction, h *history) {
	s := &w.saved
	track := s.Track(h.columns, h.values)
	p.answers = w.member.Ask(track, h.len()-1)
	for target := range s.Transforms {
		p.findings = append(p.findings, track.Findings(target))
		if s.isFormat1() {
			p.scopes[target].AdmitHeading(s.Design.Heading(h.values[target]))
			continue
		}
		for _, a := range p.answers {
			p.scopes[target].Admit(s.Center(a, target))
		}
	}
}

func (w *worker) predictByPool(ctx context.Context, dst []prediction, histories []*history) error {
	s := &w.saved
	all := make([]adjusted, len(histories))
	own := make([]*fitted.Forecast, len(histories))
	for i, h := range histories {
		all[i] = s.adjust(h, dst[i].scopes, w.Horizon())
		if w.member != nil {
			own[i] = w.member.Forecast(s.Track(h.columns, all[i].values()), h.len()-1, pool.CurveGrid.Levels)
		}
		dst[i].layout = s.joinTargets(all[i], own[i])
	}
	for target := range s.Pool.Targets {
		past := make([]*pool.Series, len(all))
		quantiles := make([][]float64, len(all))
		for i, a := range all {
			past[i] = a.series[target]
			if own[i] != nil {
				quantiles[i] = own[i].Quantiles[target]
			}
		}
		curves, err := s.pool(target).Forecast(ctx, s.Pool.Network, past, quantiles, w.Horizon())
		if err != nil {
			return err
		}
		for i, a := range all {
			dst[i].addTarget(a, curves[i])
		}
	}
	return nil
}

// addTarget adds the next target's curves, with its effects put back, and settles its limits and rivals.
func (p *prediction) addTarget(a adjusted, curves []pool.Curve) {
	target := len(p.curves)
	past := a.series[target]
	own := &p.scopes[target]
	for step := range curves {
		a.effects[target].Restore(len(past.Values)+step, curves[step][:], pool.CurveGrid.Scores)
		own.Admit(curves[step].Median())
	}
	if a.effects[target] == nil {
		own.Narrow(past.Bounds(len(past.Values)))
	}
	bounds := own.Limits()
	for step := range curves {
		for i, y := range curves[step] {
			curves[step][i] = min(max(y, bounds.Low), bounds.High)
		}
	}
	findings := past.Findings
	for step, rival := range findings.Rivals {
		median := curves[step].Median()
		if rival.Exact {
			rival.Value = past.Scale.From(rival.Value)
		} else {
			rival.Value = past.Scale.From(past.Scale.To(median)+rival.Value) - median
		}
		findings.Rivals[step] = rival.Beside(median, curves[step].Width())
	}
	p.curves = append(p.curves, curves)
	p.findings = append(p.findings, findings)
}

// joinTargets returns the layout that gives a series' targets their correlations: those of their past shocks and, as
// far as it has a say, those of the fitted member's forecast, which may be nil.
func (s *saved) joinTargets(a adjusted, own *fitted.Forecast) *pool.Layout {
	if len(a.series) == 1 {
		return pool.Single
	}
	shocks := make([]classical.Shocks, len(a.series))
	share := 0.0
	for i, past := range a.series {
		shocks[i] = s.pool(i).Shocks(past)
		share = max(share, s.pool(i).Share(pool.Fitted))
	}
	correlations := mat.NewSymDense(len(shocks), nil)
	for i := range shocks {
		correlations.SetSym(i, i, 1)
		for j := range i {
			correlation := shocks[i].Correlation(shocks[j])
			if own != nil {
				c := own.Covariance
				correlation += share * (c.At(i, j)/math.Sqrt(c.At(i, i)*c.At(j, j)) - correlation)
			}
			correlations.SetSym(i, j, correlation)
		}
	}
	return pool.NewLayout(correlations)
}

// joint sets dst to the distribution of one step of a prediction. It reuses dst's arrays, but for the Transforms.
func (m *Model) joint(dst *dist.Joint, p *prediction, step int) {
	if p.curves == nil {
		m.saved.Unpack(dst, p.answers[step], p.scopes)
		return
	}
	curves := make([]*pool.Curve, len(p.curves))
	rules := make([]dist.Transform, len(p.curves))
	for target := range curves {
		curves[target] = &p.curves[target][step]
		rules[target] = p.scopes[target].Transform
	}
	p.layout.Joint(dst, curves, rules)
	anchors := make([]series.Anchor, len(curves))
	for target, t := range dst.Transforms {
		anchors[target] = series.Anchor{Center: t.Center, Spread: t.Spread}
		if rivals := p.findings[target].Rivals; rivals != nil {
			anchors[target].Rival = rivals[step]
		}
	}
	series.AddRivals(dst, anchors)
}
