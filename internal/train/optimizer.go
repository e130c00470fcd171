package train

import (
	"math"

	"gonum.org/v1/gonum/optimize"

	"github.com/mixden/mixden/internal/kernel"
)

// An optimizer either steps on each batch, or is one of gonum's full-batch methods.
type optimizer struct {
	rate    float64 // the default
	moments int     // vectors of state
	decays  bool
	rotates bool // its steps are taken by soap, in other bases
	step    func(u update)
	method  func() optimize.Method
}

// An update is one step's work on one stretch of the weights.
type update struct {
	*Options
	weight, grad []kernel.Vec
	moment       [2][]kernel.Vec
	gain, rate   float32
	count        int // updates so far, this one included
}

var optimizers = map[string]optimizer{
	"sgd":      {rate: 0.3, moments: 1, step: sgd},
	"nesterov": {rate: 0.05, moments: 1, step: nesterov},
	"adagrad":  {rate: 0.1, moments: 1, step: adagrad},
	"rmsprop":  {rate: 0.003, moments: 1, step: rmsProp},
	"adadelta": {rate: 2, moments: 2, step: adadelta},
	"adam":     {rate: 0.005, moments: 2, step: adam},
	"adamw":    {rate: 0.005, moments: 2, decays: true, step: adam},
	"soap":     {rate: 0.02, moments: 2, decays: true, rotates: true, step: adam},
	"cg":       {method: func() optimize.Method { return &optimize.CG{} }},
	"lbfgs":    {method: func() optimize.Method { return &optimize.LBFGS{} }},
}

func sgd(u update) { kernel.Momentum(u.weight, u.grad, u.moment[0], u.gain, u.rate, 0, 0) }

func nesterov(u update) { kernel.Momentum(u.weight, u.grad, u.moment[0], u.gain, u.rate, 0.9, 1) }

func adagrad(u update) { kernel.RMSProp(u.weight, u.grad, u.moment[0], u.gain, u.rate, 1, 1, 1e-10) }

func rmsProp(u update) { kernel.RMSProp(u.weight, u.grad, u.moment[0], u.gain, u.rate, 0.9, 0.1, 1e-7) }

func adadelta(u update) {
	kernel.Adadelta(u.weight, u.grad, u.moment[0], u.moment[1], u.gain, u.rate, 0.9, 1e-6)
}

func adam(u update) { adamWith(u, 1e-8) }

func adamWith(u update, epsilon float64) {
	const beta1 = 0.9
	meanBias := 1 - math.Pow(beta1, float64(u.count))
	rootBias := math.Sqrt(1 - math.Pow(u.Beta2, float64(u.count)))
	kernel.Adam(u.weight, u.grad, u.moment[0], u.moment[1], u.gain, u.rate*float32(rootBias/meanBias),
		beta1, float32(u.Beta2), float32(epsilon*rootBias), 1-u.rate*float32(u.Decay))
}
