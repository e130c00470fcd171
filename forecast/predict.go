package forecast

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/pool"
	"github.com/mixden/mixden/internal/series"
	"github.com/mixden/mixden/internal/team"
)

// A prediction is the forecast from one history. The first two fields have an element for each target.
type prediction struct {
	scopes   []scope
	findings []series.Findings

	// A pool gives curves, [target][step], which a layout joins. A lone network gives an answer for each step.
	curves  [][]pool.Curve
	layout  *pool.Layout
	answers []answer
}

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
	track := s.Design.Track(s.smoothed(h, h.values))
	p.answers = w.ask(track, h.len()-1)
	for target, transform := range s.Transforms {
		p.findings = append(p.findings, track.Findings(target))
		for _, a := range p.answers {
			p.scopes[target].admit(withoutRules(transform).Value(a.anchors[target].Center))
		}
	}
}

func (w *worker) predictByPool(ctx context.Context, dst []prediction, histories []*history) error {
	s := &w.saved
	all := make([]adjusted, len(histories))
	fitted := make([][][]float64, len(histories)) // [history][target]
	for i, h := range histories {
		all[i] = s.adjust(h, dst[i].scopes, w.Horizon())
		dst[i].layout = s.joinTargets(all[i])
		if s.hasFitted() {
			fitted[i] = w.quantiles(s.Design.Track(s.smoothed(h, all[i].values())), h.len()-1, pool.CurveGrid)
		}
	}
	for target := range s.Pool.Targets {
		past := make([]*pool.Series, len(all))
		quantiles := make([][]float64, len(all))
		for i, a := range all {
			past[i] = a.series[target]
			if fitted[i] != nil {
				quantiles[i] = fitted[i][target]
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
		own.admit(curves[step].Median())
	}
	if a.effects[target] == nil {
		own.narrow(past.Bounds(len(past.Values)))
	}
	limits := own.hardLimits()
	for step := range curves {
		for i, y := range curves[step] {
			curves[step][i] = min(max(y, limits.Low), limits.High)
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

// joinTargets returns the layout that gives a series' targets the correlations of their past shocks.
func (s *saved) joinTargets(a adjusted) *pool.Layout {
	const caution = 4 // the number of uncorrelated steps that are added to those seen
	if len(a.series) == 1 {
		return pool.Single
	}
	shocks := make([][]float64, len(a.series))
	correlations := mat.NewSymDense(len(shocks), nil)
	for i, past := range a.series {
		shocks[i] = s.pool(i).Shocks(past).Past
		slices.Reverse(shocks[i])
		correlations.SetSym(i, i, 1)
		for j, other := range shocks[:i] {
			var product, own, others float64
			for back := range min(len(other), len(shocks[i])) {
				if both := shocks[i][back] * other[back]; !math.IsNaN(both) {
					product += both
					own += shocks[i][back] * shocks[i][back]
					others += other[back] * other[back]
				}
			}
			correlations.SetSym(i, j, product/math.Sqrt((own+caution)*(others+caution)))
		}
	}
	return pool.NewLayout(correlations)
}

// joint sets dst to the distribution of one step of a prediction. It reuses dst's arrays, but for the Transforms.
func (m *Model) joint(dst *dist.Joint, p *prediction, step int) {
	if p.curves == nil {
		m.unpack(dst, p.answers[step], p.scopes)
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
	addRivals(dst, anchors)
}
