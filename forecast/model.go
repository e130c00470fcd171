package forecast

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/atomicfile"
	"github.com/mixden/mixden/internal/calendar"
	"github.com/mixden/mixden/internal/ensemble"
	"github.com/mixden/mixden/internal/nn"
	"github.com/mixden/mixden/internal/schema"
	"github.com/mixden/mixden/internal/series"
	"github.com/mixden/mixden/internal/store"
	"github.com/mixden/mixden/table"
)

// A Model forecasts series like those that it was fitted to. Fit, Load and Read make one.
type Model struct {
	saved   saved
	path    *series.Path
	threads int
	horizon int // to forecast, if it is less than the design's
}

// saved is the description in the model file. docs/forecasting.md says what each part means.
type saved struct {
	Settings json.RawMessage `json:"settings"`

	Keys       keys              `json:"keys"`
	Clock      calendar.Clock    `json:"clock"`
	Cycles     calendar.Cycles   `json:"cycles"`
	Known      schema.Encoder    `json:"known"`
	Past       schema.Encoder    `json:"past"`
	Static     schema.Encoder    `json:"static"`
	Transforms []*dist.Transform `json:"transforms"`
	Grounds    []ruleGrounds     `json:"grounds"`
	Design     series.Design     `json:"design"`
	Ensemble   ensemble.Ensemble `json:"ensemble"`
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
	return &Model{m.saved, m.path, m.threads, steps}, nil
}

// WithThreads returns the same model, set to use at most n threads. 0 is one for each core.
func (m *Model) WithThreads(n int) *Model { return &Model{m.saved, m.path, n, m.horizon} }

const fileKind = "forecaster"

// Save writes the model to a file. If it fails, any earlier file is left whole.
func (m *Model) Save(path string) error { return atomicfile.Write(path, m.Write) }

// Write writes the model in the format of Save.
func (m *Model) Write(w io.Writer) error {
	members, err := m.saved.Ensemble.Tensors("member.")
	if err != nil {
		return err
	}
	return store.Write(w, fileKind, &m.saved, append(members, m.path.Tensors(m.saved.Design.Horizon)...))
}

// Load reads a model from a file that Save wrote.
func Load(path string) (*Model, error) { return store.Load(path, Read) }

// Read reads a model from a stream, such as an embedded file.
func Read(r io.Reader) (*Model, error) {
	file, err := store.Read(r)
	if err != nil {
		return nil, err
	}
	m := &Model{}
	if err := file.Describe(fileKind, &m.saved); err != nil {
		return nil, err
	}
	if err := m.saved.Ensemble.Load(file, "member."); err != nil {
		return nil, err
	}
	if err := m.saved.check(); err != nil {
		return nil, store.Damaged(err)
	}
	m.path = m.saved.Design.EmptyPath()
	if err := file.Fill(m.path.Tensors(m.saved.Design.Horizon)); err != nil {
		return nil, err
	}
	if err := m.path.Check(); err != nil {
		return nil, store.Damaged(err)
	}
	return m, nil
}

// check makes sure that the parts of a decoded description fit together.
func (s *saved) check() error {
	k := &s.Keys
	is := func(kind table.Kind) func(table.Spec) bool {
		return func(spec table.Spec) bool { return spec.Kind == kind }
	}
	if len(k.Time) == 0 || len(k.Time) > 2 || slices.ContainsFunc(k.Time, is(table.Category)) || k.Series != nil && k.Series.Kind != table.Category ||
		slices.ContainsFunc(k.Targets, is(table.Category)) || len(k.Targets) != s.Ensemble.Targets() ||
		len(s.Transforms) != len(k.Targets) || len(s.Grounds) != len(k.Targets) || slices.Contains(s.Transforms, nil) {
		return errors.New("its networks don't fit its columns")
	}
	errs := []error{s.Clock.Prepare(), series.CheckSeasons(s.Cycles.Periods), s.Known.Prepare(), s.Past.Prepare(), s.Static.Prepare()}
	for _, transform := range s.Transforms {
		errs = append(errs, transform.Validate())
	}
	if err := cmp.Or(errs...); err != nil {
		return err
	}
	if err := s.Design.Prepare(s.layout()); err != nil {
		return err
	}
	if !s.Ensemble.Inputs().Equal(s.inputs(s.body())) ||
		slices.ContainsFunc(s.Ensemble.Members, func(m *ensemble.Member) bool { return m.Posterior != nil }) {
		return errors.New("its networks don't fit its design")
	}
	return nil
}

// The bodies that a network can have.
const (
	linear = "linear" // none: the linear path's errors have one distribution
	dense  = "dense"
	lstm   = "LSTM"
)

func (s *saved) body() string {
	switch in := s.Ensemble.Inputs(); {
	case in.Width() == 0:
		return linear
	case in.Steps == 0:
		return dense
	}
	return lstm
}

func (s *saved) inputs(body string) nn.Inputs {
	if body == linear {
		return nn.Inputs{}
	}
	return s.Design.Inputs(body == lstm)
}
