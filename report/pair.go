package report

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/lists"
	"github.com/mixden/mixden/report/internal/chart"
	"github.com/mixden/mixden/table"
)

// showPairs draws the first two targets together.
func (a *analysis) showPairs(ctx context.Context, r *Report) error {
	if len(a.targets) < 2 {
		return nil
	}
	x, y := a.targets[0], a.targets[1]
	part := r.section(x.Name+" and "+y.Name+" together", "The combinations that can occur in single rows. "+
		"The shades are the smallest regions that hold 50%, 80%, 95% and 99% of the probability.")
	for _, picked := range x.picked {
		if err := ctx.Err(); err != nil {
			return err
		}
		joint := a.prediction.Joint(picked.row)
		c := jointChart(joint, x, y, chart.Point{X: x.values[picked.row], Y: y.values[picked.row]})
		part.add("joint", picked.title, a.describe(picked.row, 3)+"."+jointModesText(joint), c)
	}
	part.fillLines()
	if len(a.inputs) == 1 && a.inputs[0].column.Kind() == table.Number {
		a.addSurfaces(part, a.inputs[0], x, y)
	}
	return nil
}

func jointChart(j dist.Joint, x, y *target, observed chart.Point) *chart.Chart {
	across := padded(including(j.Marginal(x.index).Central(0.995), observed.X), 0.12)
	up := padded(including(j.Marginal(y.index).Central(0.995), observed.Y), 0.12)
	c := chart.New(chart.Half, axisOver(x.Name, across), axisOver(y.Name, up))
	grid := newJointGrid(j, x.index, y.index, across, up)
	for i, level := range slices.Backward(regionLevels) {
		c.Cells(grid.region(level), regionStyle(i))
	}
	// A sharp peak covers too few cells to be seen.
	peaks := lists.Map(j.Modes(), func(mode dist.JointMode) chart.Point {
		return chart.Point{X: mode.Values[x.index], Y: mode.Values[y.index]}
	})
	c.Dots(peaks, chart.Style{Label: "peak", Color: chart.Green, Size: 3.5})
	mean := j.Mean(nil)
	c.Dots([]chart.Point{{X: mean[x.index], Y: mean[y.index]}},
		chart.Style{Label: "mean", Color: chart.Ink, Size: 5, Cross: true})
	c.Dots([]chart.Point{observed}, chart.Style{Label: "observed", Color: chart.Vermilion, Size: 6, Ring: true})
	return c
}

func jointModesText(j dist.Joint) string {
	modes := j.Modes()
	if len(modes) < 2 || j.Dim() > 2 {
		return ""
	}
	parts := lists.Map(modes, func(mode dist.JointMode) string {
		return percent(mode.Mass) + " around (" + number(mode.Values[0]) + ", " + number(mode.Values[1]) + ")"
	})
	return " Its peaks hold " + listed(parts, 4) + "."
}

const gridCells = 80 // on each side

// A jointGrid holds the chance of each cell of a rectangle. It counts draws, because a grid of densities would step
// over thin ridges and point masses.
type jointGrid struct {
	across, up dist.Interval
	chances    []float64 // [column][row]
}

func newJointGrid(j dist.Joint, x, y int, across, up dist.Interval) jointGrid {
	const draws = 100_000
	g := jointGrid{across, up, make([]float64, gridCells*gridCells)}
	sample := make([]float64, draws*j.Dim())
	j.Sample(sample, newRandom())
	for draw := range slices.Chunk(sample, j.Dim()) {
		column := gridCells * (draw[x] - across.Low) / across.Width()
		row := gridCells * (draw[y] - up.Low) / up.Width()
		if 0 <= column && column < gridCells && 0 <= row && row < gridCells {
			g.chances[int(column)*gridCells+int(row)] += 1.0 / draws
		}
	}
	return g
}

// region returns the fewest cells that hold a level of probability, joined into upright runs.
func (g jointGrid) region(level float64) (boxes []chart.Box) {
	sorted := known(g.chances)
	slices.Reverse(sorted)
	last, _ := slices.BinarySearch(floats.CumSum(make([]float64, len(sorted)), sorted), level)
	least := sorted[min(last, len(sorted)-1)]
	corner := func(column, row int) chart.Point {
		return chart.Point{
			X: g.across.Low + g.across.Width()*float64(column)/gridCells,
			Y: g.up.Low + g.up.Width()*float64(row)/gridCells,
		}
	}
	for i, chance := range g.chances {
		if chance < least || chance == 0 {
			continue
		}
		column, row := i/gridCells, i%gridCells
		if n := len(boxes); n > 0 && boxes[n-1][1] == corner(column+1, row) {
			boxes[n-1][1] = corner(column+1, row+1)
		} else {
			boxes = append(boxes, chart.Box{corner(column, row), corner(column+1, row+1)})
		}
	}
	return boxes
}
