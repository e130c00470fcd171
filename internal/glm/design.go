package glm

import (
	"gonum.org/v1/gonum/floats"

	"github.com/mixden/mixden/internal/kernel"
	"github.com/mixden/mixden/internal/nn"
)

// A design is the matrix of a regression, column by column: the intercept's ones, and then each term's columns.
type design struct {
	rows, columns int
	values        []float64 // [column][row]
	starts        []int     // the first column of each term, and then the end
}

func newDesign(terms []Term, data *nn.Data, rows []int32) *design {
	d := &design{rows: len(rows), starts: []int{1}}
	for i := range terms {
		d.starts = append(d.starts, d.starts[i]+terms[i].width())
	}
	d.columns = d.starts[len(terms)]
	d.values = make([]float64, d.columns*d.rows)
	var columns []float64
	for i, row := range rows {
		columns = appendRow(columns[:0], terms, data.Inputs(int(row)))
		for j, x := range columns {
			if x != 0 {
				d.values[j*d.rows+i] = x
			}
		}
	}
	return d
}

// appendRow appends one row of the design of some terms.
func appendRow(dst []float64, terms []Term, inputs []float32) []float64 {
	dst = append(dst, 1)
	for i := range terms {
		dst = terms[i].appendColumns(dst, inputs)
	}
	return dst
}

func (d *design) column(j int) []float64 { return d.values[j*d.rows:][:d.rows] }

// columnsOf returns the numbers of a term's columns.
func (d *design) columnsOf(term int) (columns []int) {
	for j := d.starts[term]; j < d.starts[term+1]; j++ {
		columns = append(columns, j)
	}
	return columns
}

// times sets dst to the design times the coefficients.
func (d *design) times(dst, coefficients []float64) {
	clear(dst)
	for j, coefficient := range coefficients {
		floats.AddScaled(dst, coefficient, d.column(j))
	}
}

// dots returns each column's dot product with v.
func (d *design) dots(v []float64) []float64 {
	dots := make([]float64, d.columns)
	for j := range dots {
		dots[j] = floats.Dot(d.column(j), v)
	}
	return dots
}

// squares returns each column's weighted sum of squares.
func (d *design) squares(weights []float64) []float64 {
	squares := make([]float64, d.columns)
	weighted := make([]float64, d.rows)
	for j := range squares {
		squares[j] = floats.Dot(floats.MulTo(weighted, weights, d.column(j)), d.column(j))
	}
	return squares
}

// products returns, for each of the wanted columns, its weighted dot product with every column.
func (d *design) products(weights []float64, wanted []int) [][]float64 {
	const chunk = 256 // rows, which stay in the cache
	width := kernel.RoundUp(len(wanted), kernel.Width)
	sums := kernel.Matrix64{Data: kernel.NewFloats64(d.columns * width), Row: width, Col: 1}
	weighted := kernel.Matrix64{Data: kernel.NewFloats64(chunk * width), Row: width, Col: 1}
	for from := 0; from < d.rows; from += chunk {
		rows := min(chunk, d.rows-from)
		for k, j := range wanted {
			for i, x := range d.column(j)[from:][:rows] {
				weighted.Data[i*width+k] = weights[from+i] * x
			}
		}
		all := kernel.Matrix64{Data: d.values[from:], Row: d.rows, Col: 1}
		kernel.MatMulAdd64(sums, all, weighted, d.columns, rows, width)
	}
	products := make([][]float64, len(wanted))
	for k := range products {
		products[k] = make([]float64, d.columns)
		for j := range d.columns {
			products[k][j] = sums.Data[j*width+k]
		}
	}
	return products
}

// gram returns the weighted dot products of all the columns with each other.
func (d *design) gram(weights []float64) [][]float64 {
	all := make([]int, d.columns)
	for j := range all {
		all[j] = j
	}
	return d.products(weights, all)
}
