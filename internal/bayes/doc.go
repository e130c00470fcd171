// Package bayes puts a Gaussian posterior on a network's weights, by the
// Laplace approximation, and sets its prior by the evidence (MacKay 1992).
//
// The posterior's precision is A = F + diag(α), where F is the Fisher
// information and α has one value for each group of weights. A centre μ of the
// predicted mixture is linearised, so its variance is gᵀA⁻¹g with g = ∇_w μ.
//
// Train fits MacKay's regression network, and Around adds a posterior to a
// mixture density network that is already trained. Which weights a posterior
// covers is in layout.go; how it holds A is in dense.go and kronecker.go.
//
// Networks run in float32. Curvature is summed and factored in float64, since
// precise data spread its eigenvalues over more digits than float32 has. Its
// inverse square root spans half as many, and predicts in float32.
//
// Every sum is taken in an order that depends on the job alone, so results are
// the same on any number of threads.
package bayes
