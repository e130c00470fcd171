package search

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/mixden/mixden/internal/nn"
	"github.com/mixden/mixden/internal/train"
)

// Overrides are the user's settings for a network and its training, which hold
// whatever else is chosen. Each is the field of the same name in mixden.Config.
type Overrides struct {
	Hidden     []int
	Activation string
	Embeddings string
	BatchNorm  bool
	Dropout    []float64
	InputNoise *float64

	Components  int
	Kernel      string
	Covariance  string
	Scale       string
	ScaleFloor  float64
	WeightFloor float64

	Optimizer    string
	LearningRate float64
	Schedule     string
	WeightDecay  *float64
	Clip         *float64
	Average      *float64
	L2           float64
	ScaleL2      *float64
	BatchSize    int
	Epochs       int
	Patience     int

	Adversarial       string
	Epsilon           float64
	AdversarialWeight *float64
}

// OverridesOf copies the Overrides from a mixden.Config, or a pointer to one.
// That package imports this one, so the fields are matched by name.
func OverridesOf(config any) (o Overrides) {
	from := reflect.Indirect(reflect.ValueOf(config))
	for field, value := range reflect.ValueOf(&o).Elem().Fields() {
		value.Set(from.FieldByName(field.Name))
	}
	return o
}

// None reports whether the user has set nothing.
func (o Overrides) None() bool { return reflect.ValueOf(o).IsZero() }

// Layers returns the hidden layers that the user asked for, which are none for a linear model.
func (o Overrides) Layers() []int {
	if slices.Equal(o.Hidden, []int{0}) {
		return []int{}
	}
	return slices.Clone(o.Hidden)
}

// DropsOut reports whether the user asked for dropout.
func (o Overrides) DropsOut() bool {
	return slices.ContainsFunc(o.Dropout, func(rate float64) bool { return rate != 0 })
}

// FixesLength reports whether the user said how long to train, or how to stop.
func (o Overrides) FixesLength() bool {
	return o.Epochs != 0 || o.Patience != 0 || o.Schedule == "constant" || train.FullBatch(o.Optimizer)
}

// Apply gives a candidate each setting that the user made, for training on so many rows.
func (o Overrides) Apply(c *Candidate, rows int) {
	o.setLayers(&c.Network)
	o.setNoise(&c.Network)
	o.setHead(&c.Network.Head)
	o.setOptimizer(&c.Training, rows)
	o.setLength(&c.Training, rows)
	o.setAdversary(&c.Training)
}

func valueOr(pointer *float64, otherwise float64) float64 { return *cmp.Or(pointer, &otherwise) }

func (o Overrides) setLayers(n *nn.Spec) {
	if o.Hidden != nil {
		n.Hidden = o.Layers()
	}
	n.Activation = cmp.Or(o.Activation, n.Activation)
	n.BatchNorm = o.BatchNorm
	switch {
	case o.Embeddings == "none":
		smooth(n, n.Head.Components)
		n.Lookup = false
	case o.Embeddings == "periodic" && n.Waves == 0:
		embed(n)
	}
}

func (o Overrides) setNoise(n *nn.Spec) {
	if train.FullBatch(o.Optimizer) {
		n.Dropout = nil
		n.InputNoise = 0
	}
	n.InputNoise = valueOr(o.InputNoise, n.InputNoise)
	switch {
	case o.Dropout == nil:
	case !o.DropsOut():
		n.Dropout = nil
	case len(o.Dropout) == 1:
		n.Dropout = slices.Repeat(o.Dropout, len(n.Hidden))
	default:
		n.Dropout = slices.Clone(o.Dropout)
	}
}

func (o Overrides) setHead(h *nn.Head) {
	h.Components = cmp.Or(o.Components, h.Components)
	h.Kernel = cmp.Or(o.Kernel, h.Kernel)
	richest := nn.Full
	if o.Kernel == "laplace" {
		richest = nn.Diagonal
	}
	h.Covariance = cmp.Or(o.Covariance, richest)
	h.Scale = cmp.Or(o.Scale, h.Scale)
	h.ScaleFloor = cmp.Or(o.ScaleFloor, h.ScaleFloor)
	h.WeightFloor = o.WeightFloor
}

func (o Overrides) setOptimizer(t *train.Options, rows int) {
	if o.Optimizer != "" && o.Optimizer != t.Optimizer {
		t.Optimizer = o.Optimizer
		t.Rate = train.DefaultRate(o.Optimizer)
		if !train.Decays(t.Optimizer) {
			t.Decay = 0
		}
	}
	if train.FullBatch(t.Optimizer) {
		*t = train.Options{Optimizer: t.Optimizer, Batch: rows, Steps: 1000, Round: 10}
	}
	t.Rate = cmp.Or(o.LearningRate, t.Rate)
	t.Decay = valueOr(o.WeightDecay, t.Decay)
	t.Clip = valueOr(o.Clip, t.Clip)
	t.Average = valueOr(o.Average, t.Average)
	t.Cosine = t.Cosine && o.Schedule != "constant"
	t.L2 = o.L2
	t.ScaleL2 = valueOr(o.ScaleL2, o.L2)
}

func (o Overrides) setLength(t *train.Options, rows int) {
	t.Patience = cmp.Or(o.Patience, t.Patience)
	if o.BatchSize != 0 {
		// As many rows in all as before, but enough steps to get somewhere.
		t.Steps = max(t.Steps*t.Batch/max(min(o.BatchSize, rows), 1), min(t.Steps, 300))
		t.Batch = o.BatchSize
		t.Round = max(t.Steps/30, 1)
	}
	t.Batch = min(t.Batch, rows)
	if o.Epochs > 0 && t.Batch > 0 {
		const mostPoints = 1000
		t.Steps = (o.Epochs*rows + t.Batch - 1) / t.Batch
		t.Round = max((rows+t.Batch/2)/t.Batch, (t.Steps+mostPoints-1)/mostPoints)
	}
}

func (o Overrides) setAdversary(t *train.Options) {
	t.Adversarial = o.Adversarial
	if o.Adversarial != "" {
		t.Epsilon = cmp.Or(o.Epsilon, 0.08)
	}
	if o.Adversarial == train.Blend {
		t.AdversarialWeight = valueOr(o.AdversarialWeight, 0.7)
	}
}
