package forecast

import (
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/calendar"
	"github.com/mixden/mixden/internal/classical"
	"github.com/mixden/mixden/internal/fitted"
	"github.com/mixden/mixden/internal/limits"
	"github.com/mixden/mixden/internal/schema"
	"github.com/mixden/mixden/table"
)

// A Model forecasts series like those that it was fitted to. Fit, Pretrained, Load and Read make one.
type Model struct {
	saved    saved
	threads  int
	horizon  int // to forecast, if it is less than the design's
	maxSteps int // in a history, if it is less than the package's limit
}

// saved is the description in the model file. docs/forecasting.md says what each part means.
type saved struct {
	Settings json.RawMessage `json:"settings"`

	Keys  keys           `json:"keys"`
	Clock calendar.Clock `json:"clock"`
	Known schema.Encoder `json:"known"`
	// Flags names the known columns of 0 and 1, and Amounts those of other numbers that are mostly blank and never 0,
	// as a discount may be. In both, a blank is 0.
	Flags   []string `json:"flags,omitempty"`
	Amounts []string `json:"amounts,omitempty"`
	// Pool is nil if the model is one network that was asked for by name, or comes from a file of format 1.
	Pool *pooling `json:"pool,omitempty"`

	// These describe the fitted member, which is untrained if the pool has none.
	fitted.Member
	Cycles  calendar.Cycles  `json:"cycles"`
	Past    schema.Encoder   `json:"past"`
	Static  schema.Encoder   `json:"static"`
	Grounds []limits.Grounds `json:"grounds"`

	// End is the time of the last target that the fit saw.
	End float64 `json:"end"`

	Series      int               `json:"series"`
	Rows        int               `json:"rows"`
	SkippedRows int               `json:"skipped_rows,omitempty"`
	LeftOut     []mixden.Omission `json:"left_out,omitempty"`
	Trials      []Trial           `json:"trials,omitempty"`
}

// Targets returns the names of the targets.
func (m *Model) Targets() []string { return names(m.saved.Keys.Targets) }

func names(specs []table.Spec) []string {
	names := make([]string, len(specs))
	for i, spec := range specs {
		names[i] = spec.Name
	}
	return names
}

func specsOf(e *schema.Encoder) []table.Spec {
	specs := make([]table.Spec, len(e.Inputs))
	for i, in := range e.Inputs {
		specs[i] = in.Spec
	}
	return specs
}

// Horizon returns the number of steps that the model forecasts.
func (m *Model) Horizon() int { return cmp.Or(m.horizon, m.saved.Design.Horizon) }

// WithHorizon returns the same model, set to forecast only the first so many of the steps that it was fitted for.
func (m *Model) WithHorizon(steps int) (*Model, error) {
	if most := m.saved.Design.Horizon; steps < 1 || steps > most {
		return nil, fmt.Errorf("the horizon is %d, and the model was fitted for 1 to %d steps", steps, most)
	}
	same := *m
	same.horizon = steps
	return &same, nil
}

// WithThreads returns the same model, set to use at most n threads. 0 is one for each core.
func (m *Model) WithThreads(n int) *Model {
	same := *m
	same.threads = n
	return &same
}

// WithMaxSteps returns the same model, set to refuse a history whose series span more than n steps in all. Steps
// take memory even where they have no row, so this is the way to bound what a stranger's history can take.
func (m *Model) WithMaxSteps(n int) *Model {
	same := *m
	same.maxSteps = n
	return &same
}

// rules returns a target's step and limits, and the grounds for them.
func (s *saved) rules(target int) (*dist.Transform, limits.Grounds) {
	if s.Pool != nil {
		return &s.Pool.Targets[target].Rules, s.Pool.Targets[target].Grounds
	}
	return s.Transforms[target], s.Grounds[target]
}

// scopes returns a scope for each target of a history.
func (s *saved) scopes(h *history) []limits.Scope {
	scopes := make([]limits.Scope, len(h.values))
	for target, values := range h.values {
		model, why := s.rules(target)
		scopes[target] = limits.NewScope(model, why, classical.Seen(values))
	}
	return scopes
}
