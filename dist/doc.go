// Package dist holds the distributions that mixden predicts, and answers questions about them.
//
// Every prediction is one [Mixture] of Gaussian or Laplace kernels in a latent variable z, pushed through one
// non-decreasing [Transform], y = T(z). Limits, point masses and the cells of a grid are flat stretches of that map.
// So a quantile is T of the latent quantile, a draw is T of a latent draw, and the CDF at y is the latent CDF at the
// top of y's cell. An ensemble is the concatenation of its members' components. A [Joint] is the same for several
// targets, with a Transform for each.
//
// A target with a Period wraps around. Its mean, standard deviation and modes are circular. Its CDF counts from the
// start of the period, and its quantiles and PIT from the point opposite the mean, so that a central interval lies
// around the mean. An [Interval] then starts within the period, and may end past it. Skewness, tail means and the like
// are NaN: ask them of [Mixture.Unrolled].
//
// These rules hold throughout:
//
//   - Arguments and results are in the target's units. Only a [Component] and the fields of a Joint are latent.
//   - Methods have the names that gonum's distuv gives them, where it has them.
//   - No method changes its receiver, so values are safe for concurrent use.
//   - A method that takes dst and returns a slice uses dst's array if it has room, and allocates otherwise.
//   - A bad argument or parameter gives NaN, a nil slice or an error, and never a panic. Not every method checks
//     every parameter: Validate does.
//   - A Mixture's density, CDF, quantiles, mean and variance make no garbage.
package dist
