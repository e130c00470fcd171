package portfolio

import (
	"cmp"
	"math"
	"slices"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/profile"
	"github.com/mixden/mixden/table"
)

// A design says how alike two rows are, as a regression on the inputs would see it.
//
// Take least squares on n rows whose inputs are unrelated and whose noise has variance σ². The errors of its
// predictions for two rows have the covariance σ²(1 + s)/n. Their similarity s is a sum over the inputs: of the product
// of their standard scores for a number, and for a category of 1/p - 1 if they share a level of frequency p, and else
// of -1. No model that learns as much from those rows can expect to do better.
type design struct {
	specs      []table.Spec
	histograms []profile.Histogram
	rows       float64
	categories float64
	// exposure is the index of the input to which the mean is proportional, or -1.
	exposure int
	// firsts has the index of each input's first feature.
	firsts []int32
	// latest has the last training value of each time.
	latest []float64
	// counted has the number of rows in each histogram.
	counted []float64
}

func newDesign(model *mixden.Model) *design {
	d := &design{specs: model.Inputs(), histograms: model.Profile().Inputs, rows: float64(model.Info().Rows)}
	d.exposure = slices.IndexFunc(model.Info().Inputs, func(in mixden.InputInfo) bool { return in.Exposure })
	var features int32
	for i, in := range model.Info().Inputs {
		h := &d.histograms[i]
		d.latest = append(d.latest, math.Inf(1))
		if in.Kind == table.Time {
			d.latest[i] = *cmp.Or(in.Max, &in.Typical[len(in.Typical)-1])
		}
		d.firsts = append(d.firsts, features)
		d.counted = append(d.counted, float64(h.Rows()))
		features += int32(len(h.Counts))
		if h.Kind == table.Category {
			d.categories++
		}
	}
	return d
}

// A point is a row in the design. The similarity of two is the dot product of their features, less categories.
type point struct {
	features   []feature
	categories float64
	// own is the row's similarity to itself.
	own float64
	// rows is the number of training rows, or with an exposure the number of rows like this one that theirs amounts to.
	rows float64
	// beyond is set if the row lies outside the training data.
	beyond bool
}

type feature struct {
	index int32
	value float64
}

// inputs holds the inputs of a chunk of rows: [input][row]. A category has cells, and the others have values.
type inputs struct {
	*design
	values [][]float64
	cells  [][]int
}

func (d *design) read(t *table.Table) (*inputs, error) {
	columns, err := profile.Columns(t, d.specs)
	if err != nil {
		return nil, err
	}
	in := &inputs{design: d, values: make([][]float64, len(columns)), cells: make([][]int, len(columns))}
	for i, column := range columns {
		if column.Kind() == table.Category {
			in.cells[i] = d.histograms[i].Cells(column)
		} else {
			in.values[i] = column.Floats()
		}
	}
	return in, nil
}

// point returns one row, with its features in dst's array.
func (in *inputs) point(dst []feature, row int) point {
	p := point{features: dst[:0], categories: in.categories, own: -in.categories, rows: in.rows}
	for i := range in.histograms {
		h := &in.histograms[i]
		f := feature{index: in.firsts[i]}
		if i == in.exposure {
			p.rows *= h.Mean / in.values[i][row]
			continue
		}
		if h.Kind == table.Category {
			cell := in.cells[i][row]
			f.index += int32(cell)
			f.value = math.Sqrt(in.counted[i] / float64(max(h.Counts[cell], 1)))
		} else if x := in.values[i][row]; !math.IsNaN(x) && h.SD > 0 {
			const farthest = 1e6 // keeps the square finite
			f.value = min(max((x-h.Mean)/h.SD, -farthest), farthest)
			p.beyond = p.beyond || x > in.latest[i]
		}
		p.features = append(p.features, f)
		p.own += f.value * f.value
	}
	return p
}
