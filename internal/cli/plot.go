package cli

import (
	"math"
	"slices"
	"strings"

	"github.com/mixden/mixden/dist"
)

const plotColumns, plotLines = 66, 21

// An axis cuts a range into equal cells.
type axis struct {
	name string
	dist.Interval
	cells int
}

// at returns the value that lies so many cells from the low end.
func (a axis) at(cells float64) float64 { return a.Low + a.Width()*cells/float64(a.cells) }

func (a axis) cell(value float64) (i int, inside bool) {
	return int((value - a.Low) / a.Width() * float64(a.cells)), a.Low <= value && value < a.High
}

// A plot is a picture of a density, made of characters.
type plot struct {
	x, y  axis
	cells [plotLines][plotColumns]rune // [y][x], from the bottom
}

func newPlot(xName string, x dist.Interval, yName string, y dist.Interval) *plot {
	return &plot{x: axis{xName, x, plotColumns}, y: axis{yName, y, plotLines}}
}

// shade darkens a cell by a share from 0 to 1. The root keeps faint branches in sight.
func (p *plot) shade(column, line int, share float64) {
	shades := []rune(" ░▒▓█")
	if share > 0 {
		p.cells[line][column] = shades[int(math.Round(math.Sqrt(min(share, 1))*float64(len(shades)-1)))]
	}
}

func (p *plot) cell(x, y float64) (column, line int, inside bool) {
	column, across := p.x.cell(x)
	line, up := p.y.cell(y)
	return column, line, across && up
}

func (p *plot) mark(x, y float64, symbol rune) {
	if column, line, inside := p.cell(x, y); inside {
		p.cells[line][column] = symbol
	}
}

// slice shades one column by a distribution of y, and marks its mean.
func (p *plot) slice(column int, m dist.Mixture) {
	var masses [plotLines]float64
	for line := range masses {
		masses[line] = m.CDF(p.y.at(float64(line+1))) - m.CDF(p.y.at(float64(line)))
	}
	for line, mass := range masses {
		p.shade(column, line, mass/slices.Max(masses[:]))
	}
	p.mark(p.x.at(float64(column)+0.5), m.Mean(), meanMark)
}

// scatter shades each cell by the number of points in it, which are [point][x, y].
func (p *plot) scatter(points []float64) {
	var counts [plotLines][plotColumns]float64
	most := 0.0
	for point := range slices.Chunk(points, 2) {
		if column, line, inside := p.cell(point[0], point[1]); inside {
			counts[line][column]++
			most = max(most, counts[line][column])
		}
	}
	for line := range counts {
		for column, n := range counts[line] {
			p.shade(column, line, n/most)
		}
	}
}

const meanMark = 'o'

func (p *page) plot(picture *plot) {
	x, y := picture.x, picture.y
	labels := map[int]string{0: figure(y.Low), plotLines / 2: y.name, plotLines - 1: figure(y.High)}
	p.Gap()
	for line := plotLines - 1; line >= 0; line-- {
		p.Linef("%9s │%s", labels[line], strings.ReplaceAll(string(picture.cells[line][:]), "\x00", " "))
	}
	p.Linef("%9s └%s", "", strings.Repeat("─", plotColumns))
	const half = plotColumns / 2
	p.Linef("%11s%-*s%s%*s", "", half, figure(x.Low), x.name, half-len(x.name), figure(x.High))
}
