package ensemble

import (
	"cmp"

	"github.com/mixden/mixden/internal/check"
	"github.com/mixden/mixden/internal/glm"
	"github.com/mixden/mixden/internal/kernel"
	"github.com/mixden/mixden/internal/nn"
	"github.com/mixden/mixden/internal/rowset"
	"github.com/mixden/mixden/internal/store"
)

// Regressions returns a member for each side of a regression's posterior. Together they have the given share.
func Regressions(m *glm.Model, share float64) []*Member {
	var members []*Member
	for _, side := range glm.Sides {
		members = append(members, &Member{Name: m.Name(), Share: share / float64(len(glm.Sides)), Regression: m, Side: side})
	}
	return members
}

// regression is the model of a member that is a regression. Its description holds all of it.
type regression struct {
	*glm.Model
	side float64
}

func (r regression) inputs() nn.Inputs { return r.Inputs }

func (r regression) head() nn.Head { return r.Head() }

func (r regression) extrapolates() bool { return true }

func (r regression) check() error { return cmp.Or(r.Check(), check.Within("its side", r.side, -1, 1)) }

func (r regression) tensors(string) ([]store.Slot, error) { return nil, nil }

func (r regression) load(*store.File, string) error { return nil }

func (r regression) newPass() pass { return &regressionPass{regression: r, Pass: r.NewPass(r.side)} }

type regressionPass struct {
	regression
	*glm.Pass
	scorer *nn.Pass // made when first needed
}

func (p *regressionPass) forward(data *nn.Data, rows []int32) (*nn.Mixture, []kernel.Vec) {
	return p.Forward(data, rows)
}

// slopes takes differences, one input at a time.
func (p *regressionPass) slopes(data *nn.Data, rows []int32) (*kernel.Vec, []kernel.Vec) {
	const step = 0.01
	moved := data.Like(len(rows))
	for lane, row := range rows {
		copy(moved.Row(lane), data.Row(int(row)))
	}
	lanes := rowset.Upto(len(rows))
	losses := p.losses(moved, lanes)
	slopes := kernel.NewVecs(p.Inputs.Numbers)
	for j := range slopes {
		for lane := range lanes {
			moved.Inputs(lane)[j] += step
		}
		after := p.losses(moved, lanes)
		for lane, row := range rows {
			slopes[j][lane] = (after[lane] - losses[lane]) / step
			moved.Inputs(lane)[j] = data.Inputs(int(row))[j]
		}
	}
	return &losses, slopes
}

func (p *regressionPass) losses(data *nn.Data, rows []int32) kernel.Vec {
	if p.scorer == nil {
		p.scorer = nn.NewScorer(p.Head())
	}
	from, _ := p.Forward(data, rows)
	to := p.scorer.Mixture()
	copy(to.Weight(), from.Weight())
	for t := range data.Targets() {
		copy(to.Center(t), from.Center(t))
		for s := range t + 1 {
			copy(to.Factor(t, s), from.Factor(t, s))
		}
	}
	p.scorer.Load(data.WithoutInputs(), rows)
	p.scorer.Rescore()
	return *p.scorer.RowLosses()
}
