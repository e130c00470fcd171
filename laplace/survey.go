package laplace

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// A survey is a quadratic model of the log-density around a point, along axes
// that are the steps of its finite differences. Each measurement turns the axes
// to the curvature's eigenvectors and fits their lengths to it, so that the next
// is accurate however the variables are scaled or correlated.
type survey struct {
	Density
	x      []float64
	height float64    // the log-density at x
	axes   *mat.Dense // one in each row

	// bend is the curvature wanted along each axis: far above the rounding of
	// the height, and far below the 1 of a whole standard deviation.
	bend             float64
	slope, curvature []float64 // along each axis; curvature is positive at a peak, and ascending
}

func newSurvey(density Density, x []float64) (*survey, error) {
	if density.LogProb == nil || len(x) == 0 {
		return nil, errors.New("laplace: it takes a log-density, and a point with at least one coordinate")
	}
	s := &survey{Density: density, x: slices.Clone(x), height: density.LogProb(x), axes: mat.NewDense(len(x), len(x), nil)}
	if !finite(s.height) || !finite(floats.Sum(x)) {
		return nil, fmt.Errorf("laplace: the log-density is %g at %.6g; start where it is finite", s.height, x)
	}
	for i, value := range x {
		s.axes.Set(i, i, 1e-3*max(math.Abs(value), 1))
	}
	return s, nil
}

// point returns x moved by u along the axes.
func (s *survey) point(u []float64) []float64 {
	move := make([]float64, len(u))
	for i, distance := range u {
		if distance != 0 {
			floats.AddScaled(move, distance, s.axes.RawRowView(i))
		}
	}
	return floats.AddTo(move, move, s.x)
}

func (s *survey) heightAt(u []float64) float64 { return s.LogProb(s.point(u)) }

// curvatureAlong returns minus the second difference along an axis, over steps of the given length.
func (s *survey) curvatureAlong(axis []float64, length float64) float64 {
	fall := func(length float64) float64 {
		return s.height - s.LogProb(floats.AddScaledTo(make([]float64, len(axis)), s.x, length, axis))
	}
	return (fall(length) + fall(-length)) / (length * length)
}

// fit scales an axis until the curvature along it is about s.bend, or as near
// as the support allows. The differences of the Hessian reach twice its length.
func (s *survey) fit(axis []float64) {
	const tries = 60
	grown := false
	for range tries {
		switch ratio := math.Abs(s.curvatureAlong(axis, 2)) / s.bend; {
		case ratio < 0.25:
			floats.Scale(2, axis)
			grown = true
		case ratio <= 4:
			return
		default:
			if floats.Scale(0.5, axis); grown {
				return
			}
		}
	}
}

// measure finds the slope and the curvature at x.
func (s *survey) measure() error {
	const epsilon = 0x1p-52
	s.bend = 100 * math.Sqrt(epsilon*max(math.Abs(s.height), 1))
	for i := range s.x {
		s.fit(s.axes.RawRowView(i))
	}
	gradient, hessian := s.derivatives()
	hessian.ScaleSym(-1, hessian)
	var eigen mat.EigenSym
	if !finite(floats.Sum(gradient)+mat.Sum(hessian)) || !eigen.Factorize(hessian, true) {
		return s.refuse("has no finite derivatives")
	}
	var vectors, axes mat.Dense
	eigen.VectorsTo(&vectors)
	axes.Mul(vectors.T(), s.axes)
	s.axes, s.curvature, s.slope = &axes, eigen.Values(nil), project(vectors.T(), gradient)
	return nil
}

// project returns m·x.
func project(m mat.Matrix, x []float64) []float64 {
	var product mat.VecDense
	product.MulVec(m, mat.NewVecDense(len(x), x))
	return product.RawVector().Data
}

// derivatives returns the gradient and the Hessian along the axes.
func (s *survey) derivatives() ([]float64, *mat.SymDense) {
	d := len(s.x)
	origin, hessian := make([]float64, d), mat.NewSymDense(d, nil)
	if s.Grad == nil {
		settings := &fd.Settings{Formula: fd.Central, Step: 1}
		fd.Hessian(hessian, s.heightAt, origin, settings)
		return fd.Gradient(nil, s.heightAt, origin, settings), hessian
	}
	gradientAt := func(gradient, u []float64) {
		s.Grad(gradient, s.point(u))
		copy(gradient, project(s.axes, gradient))
	}
	gradient, jacobian := make([]float64, d), mat.NewDense(d, d, nil)
	gradientAt(gradient, origin)
	fd.Jacobian(jacobian, gradientAt, origin, &fd.JacobianSettings{Formula: fd.Central, Step: 1})
	for i := range d {
		for j := range i + 1 {
			hessian.SetSym(i, j, (jacobian.At(i, j)+jacobian.At(j, i))/2)
		}
	}
	return gradient, hessian
}

// resolved reports whether the log-density curves down along every axis by enough to have been measured well.
func (s *survey) resolved() bool { return s.curvature[0] > s.bend/100 }

// rise returns how far a resolved model's peak is above x.
func (s *survey) rise() (sum float64) {
	for i, slope := range s.slope {
		sum += slope * slope / s.curvature[i] / 2
	}
	return sum
}

// climb moves x uphill, and reports whether it could. Where the log-density
// curves upwards, it goes at least a standard deviation, to get off a saddle.
func (s *survey) climb() bool {
	const halvings = 60
	step := make([]float64, len(s.x))
	for i, slope := range s.slope {
		curvature := max(math.Abs(s.curvature[i]), s.bend/1e6)
		if step[i] = slope / curvature; s.curvature[i] < -s.bend/100 {
			step[i] += math.Copysign(1/math.Sqrt(curvature), slope)
		}
	}
	for range halvings {
		x := s.point(step)
		if height := s.LogProb(x); height > s.height && finite(height) {
			s.x, s.height = x, height
			return true
		}
		floats.Scale(0.5, step)
	}
	return false
}

// quadratic reports whether shorter and longer steps find the same curvature.
func (s *survey) quadratic() bool {
	for i, curvature := range s.curvature {
		for _, length := range []float64{1, 4} {
			if !(math.Abs(s.curvatureAlong(s.axes.RawRowView(i), length)/curvature-1) < 0.1) {
				return false
			}
		}
	}
	return true
}

// covariance returns the inverse of the curvature, in the variables' own units.
func (s *survey) covariance() *mat.SymDense {
	sum := mat.NewSymDense(len(s.x), nil)
	for i, curvature := range s.curvature {
		sum.SymRankOne(sum, 1/curvature, s.axes.RowView(i))
	}
	return sum
}
