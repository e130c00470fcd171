package mixden

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"math/rand/v2"
	"slices"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/atomicfile"
	"github.com/mixden/mixden/internal/dataset"
	"github.com/mixden/mixden/internal/lists"
	"github.com/mixden/mixden/internal/parts"
	"github.com/mixden/mixden/internal/predict"
	"github.com/mixden/mixden/internal/schema"
	"github.com/mixden/mixden/internal/search"
	"github.com/mixden/mixden/internal/store"
	"github.com/mixden/mixden/profile"
	"github.com/mixden/mixden/table"
)

// A Model predicts the distribution of its targets. Fit, Load and Read make one.
type Model struct {
	saved   saved
	workers predict.Workers
}

// saved is the description in the model file. docs/model-file.md says what each part means.
type saved struct {
	Kind     string          `json:"kind"`
	Settings json.RawMessage `json:"settings"`
	predict.Model
	dataset.Census

	Notes    []string          `json:"notes,omitempty"`
	LeftOut  []schema.Omission `json:"left_out,omitempty"`
	Ranking  []search.Score    `json:"trials,omitempty"`
	HeldOut  *Evaluation       `json:"held_out,omitempty"`
	Evidence *Evidence         `json:"evidence,omitempty"`
	Profile  *profile.Profile  `json:"profile,omitempty"`
	Plan     *savedPlan        `json:"plan,omitempty"`
	Part     *parts.Part       `json:"part,omitempty"`
}

func newModel(s saved, threads int) *Model {
	m := &Model{saved: s}
	m.workers = predict.NewWorkers(&m.saved.Model, threads)
	return m
}

// Targets returns the names of the targets.
func (m *Model) Targets() []string { return m.saved.Outcome.Names() }

// Transforms returns each target's map from the latent line, which also has its limits, period or classes.
// They are the model's own, and must not be changed.
func (m *Model) Transforms() []*dist.Transform { return m.saved.Transforms }

// Inputs describes the columns that the model reads.
func (m *Model) Inputs() []table.Spec { return m.saved.Encoder.Specs() }

// ReadOptions returns the options with which a file is read as the model's
// training data was, even if it has one row or no header.
func (m *Model) ReadOptions() table.Options {
	optional := slices.Concat(m.saved.Outcome.Targets, m.saved.Outcome.Others)
	return table.Options{
		Specs:   slices.Concat(m.Inputs(), optional),
		Targets: lists.Map(optional, func(spec table.Spec) string { return spec.Name }),
	}
}

// WithThreads returns the same model, set to use at most n threads. 0 is one for each core.
func (m *Model) WithThreads(n int) *Model {
	same := *m
	same.workers.Threads = n
	return &same
}

// WithBfloat16 returns the same model, set to multiply in its wide layers with 8 significant bits. On a CPU that has
// instructions for that, large batches are faster, single rows slower, and answers differ from about the third digit.
// On any other it changes nothing.
func (m *Model) WithBfloat16() *Model {
	same := m.saved
	same.Ensemble = *m.saved.Ensemble.Rounded()
	return newModel(same, m.workers.Threads)
}

// TrainedOn reports whether t holds the targets that the model was fitted to.
// Scores on such a table flatter the model.
func (m *Model) TrainedOn(t *table.Table) bool {
	rows, err := m.saved.ReadUsable(t)
	return err == nil && rows.Len() == m.saved.Count && rows.Fingerprint() == m.saved.Fingerprint
}

// TrainedShare estimates the share of t's rows that the model was fitted to, inputs and
// targets alike. It can check about 512 of the training rows, so it misses a small part of a large table.
func (m *Model) TrainedShare(t *table.Table) float64 {
	if m.TrainedOn(t) {
		return 1
	}
	rows, err := m.saved.ReadUsable(t)
	if err != nil {
		return 0
	}
	return m.saved.Sketch.Share(rows)
}

const fileKind = "model"

// Save writes the model to a file. If it fails, any earlier file is left whole.
func (m *Model) Save(path string) error { return atomicfile.Write(path, m.Write) }

// Write writes the model in the format of Save.
func (m *Model) Write(w io.Writer) error {
	tensors, err := m.saved.Tensors()
	part, partErr := m.saved.Part.Tensors(&m.saved.Model)
	if err := errors.Join(err, partErr); err != nil {
		return err
	}
	return store.Write(w, fileKind, &m.saved, append(tensors, part...))
}

// Load reads a model from a file that Save wrote.
func Load(path string) (*Model, error) { return store.Load(path, Read) }

// Read reads a model from a stream, such as an embedded file.
func Read(r io.Reader) (*Model, error) {
	file, err := store.Read(r)
	if err != nil {
		return nil, err
	}
	var s saved
	if err := file.Describe(fileKind, &s); err != nil {
		return nil, err
	}
	if err := s.Load(file); err != nil {
		return nil, err
	}
	part, err := s.Part.Tensors(&s.Model)
	if err == nil && s.Profile != nil {
		err = s.Profile.Validate(s.Encoder.Specs())
	}
	if err != nil {
		return nil, store.Damaged(err)
	}
	if err := file.Fill(part); err != nil {
		return nil, err
	}
	return newModel(s, 0), nil
}

// profileRows is the most rows, chosen at random, that a profile counts.
const profileRows = 10_000

// Profile summarises the training rows. For a model of format 1, which kept none, it is a coarse one.
func (m *Model) Profile() *profile.Profile {
	if m.saved.Profile != nil {
		return m.saved.Profile
	}
	return &profile.Profile{Inputs: lists.Map(m.saved.Encoder.Inputs, coarseHistogram), Coarse: true}
}

func coarseHistogram(in schema.Input) profile.Histogram {
	if in.Kind != table.Category {
		h := profile.New(table.Numbers(in.Name, in.Typical), nil)
		h.Kind = in.Kind
		return h
	}
	texts := lists.Map(in.Typical, func(code float64) string { return in.Category.Levels[int(code)] })
	return profile.New(table.Categories(in.Name, texts), in.Category.Levels)
}

// ProfileOf summarises the rows of t as Fit does the training rows. It looks at up to 10,000 of them.
func (m *Model) ProfileOf(ctx context.Context, t *table.Table) (*profile.Profile, error) {
	if t == nil || t.Len() == 0 {
		return nil, errors.New("there are no rows to make a profile of")
	}
	if t.Len() > profileRows {
		t = t.Take(rand.New(rand.NewPCG(0, 0)).Perm(t.Len())[:profileRows])
	}
	columns, err := profile.Columns(t, m.Inputs())
	if err != nil {
		return nil, err
	}
	p := &profile.Profile{}
	for i, in := range m.saved.Encoder.Inputs {
		var levels []string
		if in.Kind == table.Category {
			levels = in.Category.Levels
		}
		h := profile.New(columns[i], levels)
		h.Name = in.Name
		p.Inputs = append(p.Inputs, h)
	}
	prediction, err := m.Predict(ctx, t)
	if err != nil {
		return nil, err
	}
	for _, column := range profile.Predicted(m.Targets(), prediction) {
		p.Predictions = append(p.Predictions, profile.New(column, nil))
	}
	p.Rows = t.Len()
	p.Novel = profile.CountNovel(prediction)
	return p, nil
}
