package ensemble

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/optimize"

	"github.com/mixden/mixden/internal/check"
	"github.com/mixden/mixden/internal/nn"
)

// A Calibration widens a pool to what held-out rows showed. Long training makes
// the components too narrow, so a component's variance σ² becomes
//
//	Scale²·σ² + f²·(Noise² + Caution²·v),   f = exp(Spread·rank),
//
// where v is the variance among the members' means for the row, and rank is the
// member's. Members that are widened by different amounts give the pool the heavy tails that errors have.
type Calibration struct {
	Scale   float64   `json:"scale"`
	Noise   []float64 `json:"noise"` // for each target, in latent units
	Caution float64   `json:"caution"`
	Spread  float64   `json:"spread"`
	// Ranges holds the least and the greatest latent value of each target in training.
	Ranges [][2]float64 `json:"ranges"`
	// Trim fades out a network's light components. In a row where one has less than this share of the network's
	// smooth weight, it loses weight to the others, and below half of it has none left.
	Trim float64 `json:"trim,omitempty"`
	// Sharpness, unless it is 0, is the power to which the pooled chances of classes are raised before they are scaled
	// to sum to 1. A Gaussian posterior is too timid where few rows separate the classes well, and a network too bold.
	Sharpness float64 `json:"sharpness,omitempty"`
}

// OrNone returns c or, if that is nil, a calibration that changes nothing.
func (c *Calibration) OrNone(ranges [][2]float64) *Calibration {
	if c != nil {
		return c
	}
	return &Calibration{Scale: 1, Noise: make([]float64, len(ranges)), Ranges: ranges}
}

// terms returns f²·Noise² and f²·Caution².
func (c *Calibration) terms(m *Member, target int) (noise, caution float32) {
	if c.Noise == nil {
		return 0, 0
	}
	f := math.Exp(c.Spread * m.Rank)
	return float32(f * f * c.Noise[target] * c.Noise[target]), float32(f * f * c.Caution * c.Caution)
}

func (c *Calibration) check(targets int) error {
	if len(c.Noise) != targets || len(c.Ranges) != targets {
		return errors.New("its calibration doesn't fit its targets")
	}
	return cmp.Or(
		check.Within("the calibration's scale", c.Scale, 1e-3, 1e3),
		check.Within("its sharpness", c.Sharpness, 0, mostSharpness),
		check.Within("its trim", c.Trim, 0, 0.5),
		check.Within("its spread", c.Spread, 0, 10),
		check.Within("its caution", c.Caution, 0, 1e3),
		check.Within("its noise", max(slices.Max(c.Noise), -slices.Min(c.Noise)), 0, 1e6))
}

// A FoldPool is an ensemble, and rows that none of its members trained on.
type FoldPool struct {
	*Ensemble
	Fold int
	Held []int32
}

// Calibrate returns the calibration under which the pools' held-out rows are
// likeliest, or nil if it gains no more than chance would, and their mean loss with it.
func Calibrate(data *nn.Data, ranges [][2]float64, pools []FoldPool) (*Calibration, float64) {
	return NewHeldOut(data, ranges, pools).Calibrate()
}

// Calibrate returns the calibration under which the rows are likeliest, or nil if it
// gains no more than chance would, and their mean loss with it.
func (h *HeldOut) Calibrate() (*Calibration, float64) {
	if h.classes {
		return h.calibrateClasses()
	}
	// A weak prior on the logarithms keeps a few rows from deciding too much.
	objective := func(x []float64) float64 {
		prior := x[0]*x[0] + 0.05*(x[1]+1)*(x[1]+1) + 0.2*(x[2]+1)*(x[2]+1) + x[3]*x[3]
		return h.Loss(h.calibration(x)) + prior/h.Rows()
	}
	settings := &optimize.Settings{
		FuncEvaluations: 100,
		Converger:       &optimize.FunctionConverge{Absolute: 3e-4, Iterations: 15},
	}
	start := []float64{0, -1, -1, 0}
	result, err := optimize.Minimize(optimize.Problem{Func: objective}, start, settings,
		&optimize.NelderMead{SimplexSize: 1})
	chance := 2.0 // nats in all, which is what four idle parameters gain on average
	if !h.networks {
		chance = 7 // a regression has its scale from all the rows, so a few of them must be sure that it is wrong
	}
	raw := h.Loss(nil)
	if err != nil || !(result.F+chance/h.Rows() < raw) {
		return nil, raw
	}
	return h.calibration(result.X), result.F
}

func (h *HeldOut) calibration(x []float64) *Calibration {
	exp := func(x float64) float64 { return math.Exp(min(max(x, -6), 6)) }
	c := &Calibration{Scale: exp(x[0]), Caution: exp(x[2]), Spread: 2 / (1 + exp(-x[3])), Ranges: h.ranges}
	if h.steady {
		c.Caution = 0
	}
	for _, scale := range h.typical {
		c.Noise = append(c.Noise, scale*exp(x[1]))
	}
	return c
}
