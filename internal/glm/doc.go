// Package glm fits the textbook model of a table: a Bayesian regression that the networks have to beat.
//
// A family turns a few linear predictors into a distribution. The latent family has one for the location, one for the
// logarithm of the scale and one for the odds of each point mass, and its noise is normal, Weibull or a small mixture.
// Under the target's transform that is a linear, log-linear, Tobit, hurdle, lifetime or logistic regression. The count
// family is a Poisson or negative binomial regression, with or without extra zeros. The amount family is a sum of
// gamma or log-normal events. In those two, the mean can be proportional to an exposure.
//
// A predictor is a sum of terms: an input, its logarithm, a smooth curve in it, or the levels of a category. Each has a
// Gaussian prior whose variance maximises the evidence (MacKay 1992), and is left out unless it repays the price of
// being picked among so many. The evidence also chooses the family and the noise. Posteriors are Laplace's.
package glm
