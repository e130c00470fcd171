package mixden

import (
	"context"
	"errors"
	"math/rand/v2"

	"github.com/mixden/mixden/internal/schema"
	"github.com/mixden/mixden/profile"
	"github.com/mixden/mixden/table"
)

// profileRows is the most rows, chosen at random, that a profile counts.
const profileRows = 10_000

// Profile summarises the training rows. For a model of format 1, which kept none, it is a coarse one.
func (m *Model) Profile() *profile.Profile {
	if m.saved.Profile != nil {
		return m.saved.Profile
	}
	return &profile.Profile{Inputs: each(m.saved.Encoder.Inputs, coarseHistogram), Coarse: true}
}

func coarseHistogram(in schema.Input) profile.Histogram {
	if in.Kind != table.Category {
		h := profile.New(table.Numbers(in.Name, in.Typical), nil)
		h.Kind = in.Kind
		return h
	}
	texts := each(in.Typical, func(code float64) string { return in.Category.Levels[int(code)] })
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
