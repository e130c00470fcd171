package mixden

import (
	"encoding/json"
	"errors"
	"io"
	"slices"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/atomicfile"
	"github.com/mixden/mixden/internal/bayes"
	"github.com/mixden/mixden/internal/ensemble"
	"github.com/mixden/mixden/internal/feature"
	"github.com/mixden/mixden/internal/nn"
	"github.com/mixden/mixden/internal/novelty"
	"github.com/mixden/mixden/internal/search"
	"github.com/mixden/mixden/internal/store"
	"github.com/mixden/mixden/table"
)

// A Model predicts the distribution of its targets. Fit, Load and Read make one.
type Model struct {
	saved   saved
	threads int
}

// saved is the description in the model file. docs/model-file.md says what each part means.
type saved struct {
	Kind     string          `json:"kind"`
	Settings json.RawMessage `json:"settings"`

	Encoder    feature.Encoder   `json:"encoder"`
	Outcome    outcome           `json:"outcome"`
	Transforms []*dist.Transform `json:"transforms"`
	Ensemble   ensemble.Ensemble `json:"ensemble"`
	Baseline   ensemble.Ensemble `json:"baseline"`
	Novelty    *novelty.Index    `json:"novelty,omitempty"`
	Drifts     []drift           `json:"drifts,omitempty"`
	Widen      bool              `json:"widen,omitempty"` // the spread grows with novelty

	Rows        int             `json:"rows"`
	Fingerprint uint64          `json:"fingerprint,string"`
	SkippedRows int             `json:"skipped_rows,omitempty"`
	Notes       []string        `json:"notes,omitempty"`
	LeftOut     []Omission      `json:"left_out,omitempty"`
	Trials      []search.Trial  `json:"trials,omitempty"`
	HeldOut     *Evaluation     `json:"held_out,omitempty"`
	Evidence    *bayes.Evidence `json:"evidence,omitempty"`
	Part        *part           `json:"part,omitempty"`
}

// Targets returns the names of the targets.
func (m *Model) Targets() []string { return m.saved.Outcome.names() }

// Inputs describes the columns that the model reads.
func (m *Model) Inputs() []table.Spec {
	specs := make([]table.Spec, len(m.saved.Encoder.Inputs))
	for i, in := range m.saved.Encoder.Inputs {
		specs[i] = in.Spec
	}
	return specs
}

// ReadOptions returns the options with which a file is read as the model's
// training data was, even if it has one row or no header.
func (m *Model) ReadOptions() table.Options {
	opts := table.Options{Specs: slices.Concat(m.Inputs(), m.saved.Outcome.Targets, m.saved.Outcome.Others)}
	for _, spec := range opts.Specs[len(m.saved.Encoder.Inputs):] {
		opts.Targets = append(opts.Targets, spec.Name)
	}
	return opts
}

// WithThreads returns the same model, set to use at most n threads. 0 is one for each core.
func (m *Model) WithThreads(n int) *Model { return &Model{m.saved, n} }

func (m *Model) layout() nn.Inputs {
	numbers, flags, levels := m.saved.Encoder.Layout()
	return nn.Inputs{Numbers: numbers, Flags: flags, Levels: levels}
}

const fileKind = "model"

// Save writes the model to a file. If it fails, any earlier file is left whole.
func (m *Model) Save(path string) error { return atomicfile.Write(path, m.Write) }

// Write writes the model in the format of Save.
func (m *Model) Write(w io.Writer) error {
	members, err := m.saved.Ensemble.Tensors("member.")
	baseline, baselineErr := m.saved.Baseline.Tensors("baseline.")
	rest, restErr := m.otherTensors()
	if err := errors.Join(err, baselineErr, restErr); err != nil {
		return err
	}
	return store.Write(w, fileKind, &m.saved, slices.Concat(members, baseline, rest))
}

// otherTensors lists the tensors that belong to no network.
func (m *Model) otherTensors() ([]store.Slot, error) {
	prototypes, err := m.noveltyTensors()
	witness, partErr := m.partTensors()
	return append(prototypes, witness...), errors.Join(err, partErr)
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
	if err := m.saved.Baseline.Load(file, "baseline."); err != nil {
		return nil, err
	}
	if err := m.check(); err != nil {
		return nil, store.Damaged(err)
	}
	rest, err := m.otherTensors()
	if err != nil {
		return nil, store.Damaged(err)
	}
	if err := file.Fill(rest); err != nil {
		return nil, err
	}
	return m, nil
}

// check makes sure that the parts of a decoded description fit together.
func (m *Model) check() error {
	if err := m.saved.Encoder.Prepare(); err != nil {
		return err
	}
	targets := len(m.saved.Outcome.Targets)
	if !m.layout().Equal(m.saved.Ensemble.Inputs()) || m.saved.Baseline.Inputs().Width() != 0 ||
		m.saved.Ensemble.Targets() != targets || m.saved.Baseline.Targets() != targets || len(m.saved.Transforms) != targets || slices.Contains(m.saved.Transforms, nil) ||
		slices.ContainsFunc(m.saved.Outcome.Targets, func(spec table.Spec) bool { return spec.Kind != table.Number }) {
		return errors.New("its networks don't fit its columns")
	}
	if slices.ContainsFunc(m.saved.Drifts, func(d drift) bool { return d.Input < 0 || d.Input >= len(m.saved.Encoder.Inputs) }) {
		return errors.New("a drift belongs to no input")
	}
	for _, transform := range m.saved.Transforms {
		if err := transform.Validate(); err != nil {
			return err
		}
	}
	return nil
}
