// Package laplace approximates a density by the Gaussian that matches it at a mode.
//
// Given ln f up to a constant, it finds a mode z and the curvature A = -∇² ln f
// there. The approximation is N(z, A⁻¹), and the normaliser is
//
//	ln ∫f ≈ ln f(z) + ½ ln det(2πA⁻¹).
//
// Where f is a likelihood times a prior, those are the posterior and the evidence.
// Both are exact for a Gaussian. Of several modes, only the one uphill from the
// start is seen. A bounded variable, such as a scale, is approximated better on
// an unbounded scale, such as its logarithm.
//
// Derivatives come from finite differences, with steps that follow the density's
// own width in each direction, so the variables need no scaling.
package laplace
