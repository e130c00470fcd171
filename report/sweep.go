package report

import (
	"context"
	"math"
	"slices"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/lists"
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
	// hasOthers is set if there are other inputs.
	hasOthers bool
}

// nearSweep spans only the near rows. Inputs go together, so the rest of this one's range may never occur
// with the held row.
func (a *analysis) nearSweep(ctx context.Context, in *input, columns int) (*sweep, error) {
	w := a.newSweep(in)
	reach := bulk(take(in.values, w.near), 0.005)
	if reach.Width() == 0 {
		reach = bulk(in.values, 0)
	}
	return w, a.predictAlong(ctx, w, in.around(reach, 0.02), columns)
}

// wideSweep spans all of an input's values, and a fifth as much beyond each end.
func (a *analysis) wideSweep(ctx context.Context, in *input, columns int) (*sweep, error) {
	w := a.newSweep(in)
	return w, a.predictAlong(ctx, w, in.around(bulk(in.values, 0), 0.2), columns)
}

// around pads a span, but not below 0 if no value is: an area or an age can't be negative.
func (in *input) around(span dist.Interval, share float64) dist.Interval {
	wider := padded(span, share)
	if in.sorted[0] >= 0 {
		wider.Low = max(wider.Low, 0)
	}
	return wider
}

func (a *analysis) newSweep(in *input) *sweep {
	const fewestDots, mostDots = 60, 1200
	rows, exact := a.nearest(in, func(other *input) float64 { return other.values[a.held] })
	similar := min(max(len(rows)/20, fewestDots), mostDots/4)
	return &sweep{
		input:     in,
		axis:      chart.Axis{Label: in.name, Zone: in.zone, Whole: in.whole(), Names: lists.Map(in.levels, in.spell)},
		near:      first(rows, max(min(exact, mostDots), similar)),
		hasOthers: len(a.inputs) > 1,
	}
}

// predictAlong predicts for so many columns of a span, or of the input's levels if it has them.
func (a *analysis) predictAlong(ctx context.Context, w *sweep, span dist.Interval, columns int) error {
	in := w.input
	valueAt := in.snap(in.values[a.held], span.Width())
	if len(in.levels) > 0 {
		span = dist.Interval{Low: -0.5, High: float64(len(in.levels)) - 0.5}
		columns -= columns % len(in.levels)
		valueAt = func(x float64) float64 { return in.levels[int(x+0.5)] }
	} else if w.axis.Whole {
		span = dist.Interval{Low: math.Round(span.Low) - 0.5, High: math.Round(span.High) + 0.5}
	}
	w.axis.Low, w.axis.High = span.Low, span.High
	w.xs = lists.Map(upTo(columns), func(i int) float64 {
		return span.Low + span.Width()*(float64(i)+0.5)/float64(columns)
	})
	copies := a.data.Take(slices.Repeat([]int{a.held}, columns)).Columns()
	moved := slices.IndexFunc(copies, func(column *table.Column) bool { return column.Name() == in.column.Name() })
	copies[moved] = in.with(lists.Map(w.xs, valueAt))
	rows, err := table.New(copies...)
	if err != nil {
		return err
	}
	w.prediction, err = a.model.Predict(ctx, rows)
	return err
}

func (w *sweep) marginals(t *target) []dist.Mixture {
	return lists.Map(upTo(len(w.xs)), func(i int) dist.Mixture { return w.prediction.Joint(i).Marginal(t.index) })
}

// between reports whether a column is at the edge of a level, where nothing is drawn so that levels stand apart.
func (w *sweep) between(column int) bool {
	return len(w.input.levels) > 0 && math.Abs(math.Remainder(w.xs[column], 1)) > 0.44
}

// box returns a column's part between two heights.
func (w *sweep) box(column int, low, high float64) chart.Box {
	half := (w.xs[1] - w.xs[0]) / 2
	return chart.Box{{X: w.xs[column] - half, Y: low}, {X: w.xs[column] + half, Y: high}}
}

// curve pairs a value with each column.
func (w *sweep) curve(ys []float64) []chart.Point {
	points := chart.Points(w.xs, ys)
	for i := range points {
		if w.between(i) {
			points[i] = chart.Gap
		}
	}
	return points
}

// data returns some rows' points, spread across their level's width if they have one.
func (w *sweep) data(t *target, rows []int) (points []chart.Point) {
	jitter := newRandom()
	for _, row := range rows {
		x := w.input.values[row]
		if len(w.input.levels) > 0 {
			level := slices.Index(w.input.levels, x)
			if level < 0 {
				continue
			}
			x = float64(level) + 0.8*(jitter.Float64()-0.5)
		}
		points = append(points, chart.Point{X: x, Y: t.values[row]})
	}
	return points
}

func (w *sweep) drawData(c *chart.Chart, t *target) {
	style := chart.Style{Label: "data", Color: chart.Faint(chart.Ink, 0.6), Size: 1.6}
	if w.hasOthers {
		style.Label = "similar rows"
	}
	c.Dots(w.data(t, w.near), style)
}

// markNovel underlines the stretches where the moved row is unlike the training rows. It skips short ones, since
// some gaps between training rows are bound to be wider than the rest.
func (w *sweep) markNovel(c *chart.Chart) {
	var boxes, stretch []chart.Box
	for i := range len(w.xs) + 1 {
		if i < len(w.xs) && w.prediction.Novelty(i) > 1 {
			stretch = append(stretch, w.box(i, c.Y.Low, c.Y.Low+0.02*(c.Y.High-c.Y.Low)))
			continue
		}
		if len(stretch) > len(w.xs)/30 {
			boxes = append(boxes, stretch...)
		}
		stretch = nil
	}
	c.Cells(boxes, chart.Style{Label: "unlike the training rows", Color: chart.Orange})
}

// span returns the stretch of a target that holds the near rows and most of the predictions.
func (w *sweep) span(t *target, marginals []dist.Mixture) dist.Interval {
	span := bulk(slices.Concat(quantiles(marginals, 0.02), quantiles(marginals, 0.98)), 0.02)
	if seen := known(take(t.values, w.near)); len(seen) > 0 {
		// Off the data, predictions can be so wide that they would flatten all else.
		room := padded(bulk(t.values, 0), 0.25)
		span = union(dist.Interval{Low: max(span.Low, room.Low), High: min(span.High, room.High)}, bulk(seen, 0.005))
	}
	return t.span(padded(span, 0.06))
}

// levelsText says which of a category's levels are drawn, unless all are.
func (w *sweep) levelsText() string {
	if len(w.input.levels) == 0 {
		return ""
	}
	return leftOut(len(w.input.levels), w.input.distinct, " These are the %d commonest of its %d levels.")
}

func quantiles(marginals []dist.Mixture, level float64) []float64 {
	return lists.Map(marginals, func(m dist.Mixture) float64 { return m.Quantile(level) })
}

func axisOver(label string, span dist.Interval) chart.Axis {
	return chart.Axis{Label: label, Low: span.Low, High: span.High}
}

func (a *analysis) followedText(inputs []*input) string {
	return leftOut(len(inputs), len(a.inputs), " The plots follow the %d most important of the %d inputs.")
}

// heldText says where the inputs that don't move are.
func (a *analysis) heldText() string {
	if len(a.inputs) < 2 {
		return ""
	}
	which := "a typical row"
	if len(a.chosen()) > 0 {
		which = "the first chosen row"
	}
	return " The other inputs are held at those of " + which + ": " + a.describe(a.held, 6) + "."
}

// movable returns the inputs that vary in the sample.
func (a *analysis) movable() []*input {
	return where(a.inputs, func(in *input) bool { return in.distinct > 1 })
}

// mainInput returns the most important input that has more than a few values, if any has. It may be nil.
func (a *analysis) mainInput() *input {
	inputs := rising(a.movable(), func(in *input) float64 { return indicator(len(in.levels) > 0) })
	if len(inputs) == 0 {
		return nil
	}
	return inputs[0]
}
