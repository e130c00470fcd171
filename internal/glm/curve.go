package glm

import "math"

// cosines is their number in a curve. The j-th has the amplitude j^-1.5, so smooth curves are likelier.
const cosines = 9

// curveColumns is the number of columns in a curve: a parabola and the cosines.
const curveColumns = 1 + cosines

var amplitudes = func() (a [cosines]float64) {
	for j := range a {
		a[j] = math.Pow(float64(j+1), -1.5)
	}
	return a
}()

// appendCurve appends a curve's columns at a place, which runs from 0 to 1 over the range of the input.
//
// Beyond an end, each goes on along its chord over the last stretch. So the whole predictor does, however its slope is
// shared between the curve and a straight term.
func appendCurve(dst []float64, place float64) []float64 {
	const stretch = 0.2
	end := min(max(place, 0), 1)
	columns := curveAt(end)
	if beyond := place - end; beyond != 0 {
		before := curveAt(end - math.Copysign(stretch, beyond))
		for j := range columns {
			columns[j] += (columns[j] - before[j]) * math.Abs(beyond) / stretch
		}
	}
	return append(dst, columns[:]...)
}

func curveAt(place float64) (columns [curveColumns]float64) {
	columns[0] = 4*place*(place-1) + 2.0/3 // cosines alone are level at both ends
	first := math.Cos(math.Pi * place)
	before, cosine := 1.0, first
	for j, amplitude := range amplitudes {
		columns[1+j] = amplitude * cosine
		before, cosine = cosine, 2*first*cosine-before
	}
	return columns
}
