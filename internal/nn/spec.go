package nn

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/mixden/mixden/internal/check"
	"github.com/mixden/mixden/internal/kernel"
)

// Limits on a network, far above real use.
const (
	MaxLayers     = 100
	MaxWidth      = 1 << 16
	MaxComponents = 1000
	MaxTargets    = 100
	MaxWeights    = 1 << 27
)

// A Spec describes a network. It is stored in the model file.
type Spec struct {
	Inputs Inputs `json:"inputs"`

	// Waves is the number of learned cosines of each numeric input, which are
	// mixed down to a few features. Their frequencies, in turns for each unit
	// of the input, start with standard deviation Frequency.
	Waves     int     `json:"waves,omitempty"`
	Frequency float64 `json:"frequency,omitempty"`
	// Lookup gives categories of many levels a learned vector in place of one-hot features.
	Lookup bool `json:"lookup,omitempty"`
	// OneHot lists the categories that stay one-hot, however many levels they have.
	OneHot     []int   `json:"one_hot,omitempty"`
	InputNoise float64 `json:"input_noise,omitempty"`

	// LSTM lists the widths of the layers that read the window, and LSTMDropout acts between them.
	LSTM        []int   `json:"lstm,omitempty"`
	LSTMDropout float64 `json:"lstm_dropout,omitempty"`

	Hidden     []int     `json:"hidden"`
	Activation string    `json:"activation"`
	Dropout    []float64 `json:"dropout,omitempty"` // none, or one for each hidden layer
	BatchNorm  bool      `json:"batch_norm,omitempty"`

	Head Head `json:"head"`
	// Monotone lists the inputs with which the whole distribution moves one way.
	Monotone []Monotone `json:"monotone,omitempty"`
}

// Inputs lays out a row of inputs: an LSTM's window, then numbers, flags and category codes.
type Inputs struct {
	// The window is [Steps][Channels].
	Steps    int `json:"steps,omitempty"`
	Channels int `json:"channels,omitempty"`

	Numbers int   `json:"numbers"`          // continuous: these get waves, noise and adversarial steps
	Flags   int   `json:"flags,omitempty"`  // used as they are
	Levels  []int `json:"levels,omitempty"` // the number of levels of each category
}

// Width returns the length of a row of inputs.
func (in Inputs) Width() int { return in.Continuous() + in.Flags + len(in.Levels) }

// Continuous returns the number of inputs in the window and the numbers together.
func (in Inputs) Continuous() int { return in.window() + in.Numbers }

func (in Inputs) window() int { return in.Steps * in.Channels }

// Equal reports whether two layouts are the same.
func (in Inputs) Equal(other Inputs) bool {
	return in.Steps == other.Steps && in.Channels == other.Channels &&
		in.Numbers == other.Numbers && in.Flags == other.Flags && slices.Equal(in.Levels, other.Levels)
}

// A Head describes the mixture that the outputs parameterise.
type Head struct {
	Targets     int     `json:"targets"`
	Components  int     `json:"components"`
	Kernel      string  `json:"kernel"`
	Covariance  string  `json:"covariance"`
	Scale       string  `json:"scale"`
	ScaleFloor  float64 `json:"scale_floor"`
	WeightFloor float64 `json:"weight_floor,omitempty"`
	// Masses holds the latent places of the last components, which are point masses.
	Masses []float64 `json:"masses,omitempty"`
	// SpreadPrior, in training, adds that many times the logarithm of the smooth components' variance to a row's loss.
	SpreadPrior float64 `json:"spread_prior,omitempty"`
	// Period, if positive, is the latent distance after which a single target repeats.
	Period float64 `json:"period,omitempty"`
}

// The kinds of covariance.
const (
	Spherical = "spherical"
	Diagonal  = "diagonal"
	Full      = "full"
)

func known[T any](what, name string, options map[string]T) error {
	_, err := check.Choose(what, name, options)
	return err
}

func (s *Spec) validate() error {
	errs := []error{
		known("activation", s.Activation, activations),
		check.Within("the number of hidden layers", len(s.Hidden), 0, MaxLayers),
		check.Within("the number of numeric inputs", s.Inputs.Numbers, 0, MaxWidth),
		check.Within("the number of flags", s.Inputs.Flags, 0, MaxWidth),
		check.Within("the number of categorical inputs", len(s.Inputs.Levels), 0, MaxWidth),
		check.Within("the number of waves", s.Waves, 0, 256),
		check.Within("the frequency", s.Frequency, 0, 1000),
		check.Within("the input noise", s.InputNoise, 0, 10),
		s.validateLSTM(),
		s.validateMonotone(),
		s.Head.validate(),
	}
	for _, levels := range s.Inputs.Levels {
		errs = append(errs, check.Within("the number of categories", levels, 1, 1<<24))
	}
	for _, width := range s.Hidden {
		errs = append(errs, check.Within("a hidden layer's width", width, 1, MaxWidth))
	}
	for _, rate := range s.Dropout {
		errs = append(errs, check.Within("dropout", rate, 0, 0.99))
	}
	if len(s.Dropout) != 0 && len(s.Dropout) != len(s.Hidden) {
		errs = append(
			errs,
			fmt.Errorf("%d dropout rates for %d hidden layers; give one rate, or one for each layer", len(s.Dropout),
				len(s.Hidden)),
		)
	}
	return cmp.Or(errs...)
}

func (h *Head) validate() error {
	if h.Covariance == Full && h.Kernel == "laplace" {
		return errors.New("a full covariance needs the gaussian kernel: Laplace kernels are independent across targets")
	}
	return cmp.Or(
		known("kernel", h.Kernel, densities),
		known("scale", h.Scale, scales),
		known("covariance", h.Covariance, map[string]any{Spherical: nil, Diagonal: nil, Full: nil}),
		check.Within("the number of targets", h.Targets, 1, MaxTargets),
		check.Within("the number of components", h.Components, 1, MaxComponents),
		check.Within("the scale floor", h.ScaleFloor, 1e-7, 1),
		check.Within("the weight floor", h.WeightFloor, 0, 0.999/float64(h.Components)),
		h.validateMasses(),
		check.Within("the latent period", h.Period, 0, 1e6),
	)
}

// The outputs come in blocks of one for each component: the logits, the centres
// of each target, the scales, then the couplings of each pair of targets.

func (h *Head) scaleBlocks() int {
	if h.Covariance == Spherical {
		return 1
	}
	return h.Targets
}

func (h *Head) couplingBlocks() int {
	if h.Covariance == Full {
		return pair(h.Targets, 0)
	}
	return 0
}

// Correlated reports whether a component's targets depend on each other.
func (h *Head) Correlated() bool { return h.couplingBlocks() > 0 }

// pair indexes the entry of a strict lower triangle at row t and column s < t.
func pair(t, s int) int { return t*(t-1)/2 + s }

// Outputs returns the width of the network's last layer.
func (h *Head) Outputs() int {
	return h.Components * (1 + h.Targets + h.scaleBlocks() + h.couplingBlocks())
}

// blocks is a list of equal runs of Vecs, which also lie end to end in all.
type blocks struct {
	all  []kernel.Vec
	size int
}

func newBlocks(count, size int) blocks { return blocks{kernel.NewVecs(count * size), size} }

func (b blocks) at(i int) []kernel.Vec { return b.all[i*b.size:][:b.size] }
