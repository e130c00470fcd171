package score

import "math"

// An Estimate is a weighted mean over rows, with its standard error. Its zero value is empty and ready to use.
type Estimate struct {
	// With w for a row's weight and x for its value, these are the sums of w, wx, w², w²x and w²x².
	w, wx, ww, wwx, wwxx float64
}

// Add adds one row.
func (e *Estimate) Add(x, weight float64) {
	wx := weight * x
	e.Merge(Estimate{weight, wx, weight * weight, weight * wx, wx * wx})
}

// Merge adds the rows of other to e.
func (e *Estimate) Merge(other Estimate) {
	e.w += other.w
	e.wx += other.wx
	e.ww += other.ww
	e.wwx += other.wwx
	e.wwxx += other.wwxx
}

// Mean returns the weighted mean, or NaN if there are no rows.
func (e Estimate) Mean() float64 { return e.wx / e.w }

// StdErr returns the standard error of the mean, for independent rows. It is 0 for fewer than two.
func (e Estimate) StdErr() float64 {
	degrees := e.w*e.w - e.ww // n(n-1), if the weights are 1
	if !(degrees > 0) {
		return 0
	}
	mean := e.Mean()
	return math.Sqrt(max(e.wwxx-2*mean*e.wwx+mean*mean*e.ww, 0) / degrees)
}
