package glm

import (
	"github.com/mixden/mixden/internal/nn"
)

// A family is the likelihood of some rows, given each row's linear predictors and a law for the noise.
type family interface {
	// start returns a first value for each predictor. The first is the location.
	start() []float64
	// score returns the log-likelihood, and sets byPredictor and byShape to its gradient. As in package nn, a
	// bounded cell counts with its probability over its latent width. The predictors are [predictor][row].
	score(predictors [][]float64, law Law, byPredictor [][]float64, byShape []float64) float64
	// unit returns the size of a change in a row's predictor over which its likelihood is about quadratic.
	unit(predictors [][]float64, predictor, row int) float64
	// rivals returns the laws to try in place of the present one, each at its starting shape.
	rivals(present Law) []Law
	// price returns the log prior odds against a law.
	price(law Law) float64
	// scale returns the number of the predictor that is the logarithm of the noise's scale, or -1.
	scale() int
	// bounded returns the weight of the rows that tell of that scale.
	bounded() float64
}

// A Law is the distribution of the noise.
type Law struct {
	Name string `json:"name"`
	// Shape holds the parameters that are fitted, each with a wide Gaussian prior around 0.
	Shape []float64 `json:"shape,omitempty"`
}

// The names of the laws.
const (
	normal           = "normal"
	weibull          = "weibull"
	skewed           = "skewed"
	mixture          = "mixture"
	categorical      = "categorical"
	poisson          = "poisson"
	negativeBinomial = "negative binomial"
	gamma            = "gamma"
	logNormal        = "log-normal"
	signed           = "signed"
)

func (l Law) counts() bool { return l.Name == poisson || l.Name == negativeBinomial }

func (l Law) amounts() bool { return l.Name == gamma || l.Name == logNormal || l.Name == signed }

// A renderer writes a regression's prediction for one row into a lane of a head's parameters.
type renderer interface {
	head() nn.Head
	// render takes each predictor's posterior mean and variance, and returns the doubt about the components' centres.
	render(dst nn.Parameters, lane int, means, variances []float64, exposure float64) (doubt float64)
}

const (
	// bins is the number of components that stand for a count or an amount.
	bins = 32
	// furthestLogMean bounds the doubt about the logarithm of a mean: far from the data a line in it means little.
	furthestLogMean = 1.5
)

// setZero puts every component of a lane far below the lower limit, which is 0.
func setZero(dst nn.Parameters, lane int) {
	for k := range dst.Logit {
		dst.Logit[k][lane] = 0
		dst.Center[k][lane] = -1
		dst.Scale[k][lane] = -5
	}
}

func gaussianHead(smooth int, masses []float64) nn.Head {
	head := nn.Head{Targets: 1, Components: smooth, Kernel: "gaussian", Covariance: nn.Diagonal, Scale: "exp"}
	head.ScaleFloor = 1e-5
	return head.WithMasses(masses)
}
