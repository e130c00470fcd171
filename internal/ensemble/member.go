package ensemble

import (
	"cmp"
	"errors"
	"slices"

	"github.com/mixden/mixden/internal/bayes"
	"github.com/mixden/mixden/internal/check"
	"github.com/mixden/mixden/internal/glm"
	"github.com/mixden/mixden/internal/kernel"
	"github.com/mixden/mixden/internal/nn"
	"github.com/mixden/mixden/internal/store"
	"github.com/mixden/mixden/internal/train"
)

// A Member is one model and its place in a pool, as the model file describes it.
type Member struct {
	// Name says which candidate it is.
	Name string `json:"name"`
	// Share is its weight in the pool. Shares need not sum to 1.
	Share float64 `json:"share"`
	// Rank, from -1 to 1, says how much a Calibration widens it.
	Rank float64 `json:"rank,omitempty"`
	// Shift is added to the latent centres of the first target.
	Shift float64 `json:"shift,omitempty"`
	// Pruned lists the components that predictions leave out.
	Pruned []int `json:"pruned,omitempty"`

	// A regression has these. Side is one of glm.Sides.
	Regression *glm.Model `json:"regression,omitempty"`
	Side       float64    `json:"side,omitempty"`

	// A network has these.
	Network   nn.Spec          `json:"network,omitzero"`
	Posterior *bayes.Posterior `json:"posterior,omitempty"`
	Training  *train.Options   `json:"training,omitempty"`
	History   []train.Point    `json:"history,omitempty"`
	BestPoint int              `json:"best_point,omitempty"` // in History: where the weights come from

	net     *nn.Network
	weights []float32
	rounded nn.Rounded // nil unless it predicts with bfloat16
	record  *record
}

// A model is a kind of member: all that a pool needs to know of it.
type model interface {
	inputs() nn.Inputs
	head() nn.Head
	// extrapolates reports whether its answers mean anything beyond the range of the training inputs.
	extrapolates() bool
	newPass() pass
	// check says what is wrong with its description, and load then gives it the tensors that it listed.
	check() error
	tensors(prefix string) ([]store.Slot, error)
	load(file *store.File, prefix string) error
}

// A pass takes 1 to 64 rows through a model. It belongs to one goroutine, and its results last until the next call.
type pass interface {
	// forward also returns the variances of the centres, [target][component], or nil if it has none.
	forward(data *nn.Data, rows []int32) (mixture *nn.Mixture, doubts []kernel.Vec)
	// slopes returns each row's loss, and its gradient by the numeric inputs.
	slopes(data *nn.Data, rows []int32) (losses *kernel.Vec, byNumbers []kernel.Vec)
}

func (m *Member) model() model {
	if m.Regression != nil {
		return regression{m.Regression, m.Side}
	}
	return network{m}
}

// Head describes the member's mixtures.
func (m *Member) Head() nn.Head { return m.model().head() }

func (m *Member) movable() bool { return m.Regression == nil || m.Regression.Latent() }

// kept returns the components that aren't pruned, and how many of them are no point masses. Those come first.
func (m *Member) kept() (kept []int, smooth int) {
	head := m.Head()
	for k := range head.Components {
		if slices.Contains(m.Pruned, k) {
			continue
		}
		kept = append(kept, k)
		if k < head.Smooth() {
			smooth++
		}
	}
	return kept, smooth
}

func (m *Member) check(first *Member) error {
	if err := m.model().check(); err != nil {
		return err
	}
	head, want := m.Head(), first.Head()
	if !m.model().inputs().Equal(first.model().inputs()) || head.Targets != want.Targets || head.Kernel != want.Kernel {
		return errors.New("its inputs, targets or kernel differ from the first member's")
	}
	return cmp.Or(
		check.Within("its share", m.Share, 1e-9, 1e9),
		check.Within("its rank", m.Rank, -1, 1),
		check.Within("its shift", m.Shift, -10, 10),
		check.Within("the number of pruned components", len(m.Pruned), 0, head.Components-1),
		check.Within("its best point", m.BestPoint, 0, max(len(m.History)-1, 0)))
}
