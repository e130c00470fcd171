package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/forecast"
	"github.com/mixden/mixden/table"
)

// writeEachSeries writes the table that each series' paths give: the keys of some rows of the forecast, and more columns.
func (f *forecasting) writeEachSeries(ctx context.Context, next *forecast.Forecast, n int, describe func(*forecast.Paths) (steps []int, more []*table.Column, err error)) error {
	keys := next.Keys()
	part := func(index int) (*table.Table, error) {
		paths, err := next.Paths(ctx, index, n, f.seed)
		if err != nil {
			return nil, err
		}
		steps, more, err := describe(paths)
		if err != nil {
			return nil, err
		}
		rows := each(steps, func(step int) int { return index*next.Horizon() + step })
		return table.New(append(keys.Take(rows).Columns(), more...)...)
	}
	return f.out.writeTable(ctx, func(yield func(*table.Table, error) bool) {
		for index := range next.Series() {
			if !yield(part(index)) {
				return
			}
		}
	})
}

// writePaths writes a row for each step of each path.
func (f *forecasting) writePaths(ctx context.Context, next *forecast.Forecast, targets []string) error {
	return f.writeEachSeries(ctx, next, f.paths, func(paths *forecast.Paths) (steps []int, columns []*table.Column, _ error) {
		var numbers []float64
		values := make([][]float64, len(targets))
		for path := range paths.Len() {
			for step := range next.Horizon() {
				steps, numbers = append(steps, step), append(numbers, float64(path))
			}
			for target := range targets {
				values[target] = append(values[target], paths.Path(path, target)...)
			}
		}
		columns = append(columns, table.Numbers("path", numbers))
		for target, name := range targets {
			columns = append(columns, table.Numbers(name, values[target]))
		}
		return steps, columns, nil
	})
}

var summaries = map[string]func(paths *forecast.Paths, target, from, to int) dist.Mixture{
	"total": (*forecast.Paths).Total,
	"max":   (*forecast.Paths).Max,
	"min":   (*forecast.Paths).Min,
}

// writeSummaries writes a row for each series, with the span's first time, its length, and the answers for its summary.
func (f *forecasting) writeSummaries(ctx context.Context, next *forecast.Forecast, targets []string) error {
	from, to := max(f.from-1, 0), cmp.Or(f.to, next.Horizon())
	if to > next.Horizon() {
		return fmt.Errorf("--span ends at step %d, and the horizon is %d", to, next.Horizon())
	}
	n := cmp.Or(f.paths, min(2000, max(forecast.MaxPathValues/next.Horizon()/len(targets), 1)))
	return f.writeEachSeries(ctx, next, n, func(paths *forecast.Paths) ([]int, []*table.Column, error) {
		columns := []*table.Column{table.Numbers("steps", []float64{float64(to - from)})}
		for target, name := range targets {
			plan, err := f.query.Plan([]string{name + "_" + f.over}, nil)
			if err != nil {
				return nil, nil, err
			}
			answers, err := plan.Columns(lone(summaries[f.over](paths, target, from, to)))
			if err != nil {
				return nil, nil, err
			}
			columns = append(columns, answers.Columns()...)
		}
		return []int{from}, columns, nil
	})
}

// lone is one distribution as an answer.Source.
type lone dist.Mixture

func (lone) Start() int { return 0 }
func (lone) Len() int   { return 1 }

func (m lone) JointInto(dst *dist.Joint, _ int) {
	*dst = dist.Joint{Kernel: m.Kernel, Transforms: []*dist.Transform{m.Transform}}
	for _, c := range m.Components {
		dst.Weights, dst.Centers, dst.Scales = append(dst.Weights, c.Weight), append(dst.Centers, c.Center), append(dst.Scales, c.Scale)
	}
}
