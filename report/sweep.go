package report

import (
	"context"
	"math"
	"slices"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/report/internal/chart"
	"github.com/mixden/mixden/table"
)

// A sweep is the predictions as one input moves, with the others held.
type sweep struct {
	input *input
	axis  chart.Axis
	// xs are the centres of equal columns of the axis, one for each prediction.
	xs         []float64
	prediction *mixden.Prediction
	// near are the rows most like the held one in the other inputs: the only data that can be set beside it.
	near []int
	// narrowed is set if that leaves some out.
	narrowed bool
	// reach is the stretch of the input that they cover.
	reach dist.Interval
}

// newSweep spans the near rows, and a share of that span beyond each end. Inputs
// go together, so the rest of this one's range may never occur with the held row.
func (s *study) newSweep(ctx context.Context, in *input, columns int, beyond float64) (*sweep, error) {
	w := &sweep{input: in, axis: chart.Axis{Label: in.name, Zone: in.zone}}
	const mostDots = 1200
	rows, exact := s.nearest(in, func(other *input) float64 { return other.values[s.held] })
	w.near, w.narrowed = first(rows, max(min(exact, mostDots), min(max(len(rows)/20, 60), mostDots/4))), len(s.inputs) > 1
	if w.reach = bulk(w.ofNear(in.values), 0.005); w.reach.Width() == 0 {
		w.reach = bulk(in.values, 0)
	}
	span := padded(w.reach, beyond)
	if w.axis.Whole = in.whole(); w.axis.Whole {
		span = union(span, dist.Interval{Low: w.reach.Low - 0.49, High: w.reach.High + 0.49})
	}
	if len(in.levels) > 0 {
		span, w.axis.Names = dist.Interval{Low: -0.5, High: float64(len(in.levels)) - 0.5}, each(in.levels, in.spell)
		columns -= columns % len(in.levels)
	}
	w.axis.Low, w.axis.High = span.Low, span.High
	w.xs = each(upTo(columns), func(i int) float64 { return span.Low + span.Width()*(float64(i)+0.5)/float64(columns) })
	values := each(w.xs, in.snap(in.values[s.held], span.Width()))
	if len(in.levels) > 0 {
		values = each(w.xs, func(x float64) float64 { return in.levels[int(x+0.5)] })
	}
	moved, err := table.New(each(s.data.Take(slices.Repeat([]int{s.held}, columns)).Columns(), func(column *table.Column) *table.Column {
		if column.Name() == in.column.Name() {
			return in.with(values)
		}
		return column
	})...)
	if err != nil {
		return nil, err
	}
	w.prediction, err = s.model.Predict(ctx, moved)
	return w, err
}

func (w *sweep) ofNear(values []float64) []float64 {
	return each(w.near, func(row int) float64 { return values[row] })
}

func (w *sweep) marginals(t *target) []dist.Mixture {
	return each(upTo(len(w.xs)), func(i int) dist.Mixture { return w.prediction.Joint(i).Marginal(t.index) })
}

// between reports whether a column is at the edge of a level, where nothing is drawn so that levels stand apart.
func (w *sweep) between(column int) bool {
	return len(w.input.levels) > 0 && math.Abs(math.Remainder(w.xs[column], 1)) > 0.44
}

// curve pairs a value with each column.
func (w *sweep) curve(ys []float64) (points []chart.Point) {
	for i, p := range chart.Points(w.xs, ys) {
		if w.between(i) {
			p = chart.Gap
		}
		points = append(points, p)
	}
	return points
}

// data returns the near rows, spread across their level's width if they have one.
func (w *sweep) data(t *target) []chart.Point {
	jitter := newRandom()
	return each(w.near, func(row int) chart.Point {
		x := w.input.values[row]
		if len(w.input.levels) > 0 {
			x = float64(slices.Index(w.input.levels, x)) + 0.8*(jitter.Float64()-0.5) // off the axis if it is no level
		}
		return chart.Point{X: x, Y: t.values[row]}
	})
}

func (w *sweep) drawData(c *chart.Chart, t *target) {
	style := chart.Style{Label: "data", Color: chart.Faint(chart.Ink, 0.5), Size: 1.1}
	if w.narrowed {
		style.Label = "near rows"
	}
	c.Dots(w.data(t), style)
}

// veil greys the stretches where the moved row is unlike the training rows.
func (w *sweep) veil(c *chart.Chart) {
	half, from := (w.xs[1]-w.xs[0])/2, 0
	for i := range len(w.xs) + 1 {
		if i < len(w.xs) && w.prediction.Novelty(i) > 1 {
			continue
		}
		if w.narrowed && i-from > len(w.xs)/50 {
			c.Box(chart.Point{X: w.xs[from] - half, Y: c.Y.Low}, chart.Point{X: w.xs[i-1] + half, Y: c.Y.High},
				chart.Style{Label: "off the data", Color: chart.Faint(chart.Grey, 0.16)})
		}
		from = i + 1
	}
}

// span returns the stretch of a target that holds the near rows and most of the predictions.
func (w *sweep) span(t *target, marginals []dist.Mixture) dist.Interval {
	span := bulk(slices.Concat(quantiles(marginals, 0.025), quantiles(marginals, 0.975)), 0.02)
	if seen := known(w.ofNear(t.values)); len(seen) > 0 {
		// Off the data, predictions can be so wide that they would flatten all else.
		room := padded(bulk(t.values, 0), 0.25)
		span = union(dist.Interval{Low: max(span.Low, room.Low), High: min(span.High, room.High)}, bulk(seen, 0.005))
	}
	return padded(span, 0.06)
}

func quantiles(marginals []dist.Mixture, level float64) []float64 {
	return each(marginals, func(m dist.Mixture) float64 { return m.Quantile(level) })
}

func axisOver(label string, span dist.Interval) chart.Axis {
	return chart.Axis{Label: label, Low: span.Low, High: span.High}
}

// heldText says where the inputs that don't move are.
func (s *study) heldText() string {
	if len(s.inputs) < 2 {
		return ""
	}
	return " The other inputs are held at those of a typical row: " + s.describe(s.held, 12) + "."
}

// movable returns the inputs that vary in the sample.
func (s *study) movable() []*input {
	return where(s.inputs, func(in *input) bool { return len(in.sorted) > 0 && in.sorted[0] < in.sorted[len(in.sorted)-1] })
}

// mainSweep is along the most important input that has more than a few values, if any has. It may be nil.
func (s *study) mainSweep(ctx context.Context, beyond float64) (*sweep, error) {
	inputs := rising(s.movable(), func(in *input) float64 { return math.Min(float64(len(in.levels)), 1) })
	if len(inputs) == 0 {
		return nil, nil
	}
	return s.newSweep(ctx, inputs[0], 160, beyond)
}
