package schema

import (
	"errors"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/nn"
	"github.com/mixden/mixden/internal/team"
	"github.com/mixden/mixden/table"
)

// Errors for a table or a schema that can't be used at all.
var (
	ErrNoTable   = errors.New("the table is nil")
	ErrEmpty     = errors.New("the model is empty: Fit, Load and Read make one")
	ErrNoTargets = errors.New("no row has a value for the target")
)

// A Schema says how to read a table's rows. It is stored in the model file.
type Schema struct {
	Encoder    Encoder           `json:"encoder"`
	Outcome    Outcome           `json:"outcome"`
	Transforms []*dist.Transform `json:"transforms"`
}

// Prepare checks a Schema that was decoded from JSON, and makes it ready for use.
func (s *Schema) Prepare() error {
	if len(s.Transforms) != len(s.Outcome.Targets) || slices.Contains(s.Transforms, nil) {
		return errors.New("its transforms don't fit its targets")
	}
	for i, transform := range s.Transforms {
		kind := table.Number
		if len(transform.Classes) > 0 {
			kind = table.Category
		}
		if s.Outcome.Targets[i].Kind != kind || !slices.Equal(transform.Classes, s.Outcome.Classes) {
			return errors.New("a target's kind doesn't fit its transform")
		}
		if err := transform.Validate(); err != nil {
			return err
		}
	}
	return s.Encoder.Prepare()
}

// ReadInputs returns the raw values of each input in t: [input][row].
func (s *Schema) ReadInputs(t *table.Table) ([][]float64, error) {
	if t == nil {
		return nil, ErrNoTable
	}
	if s.Outcome.Targets == nil {
		return nil, ErrEmpty
	}
	return s.Encoder.Raw(t)
}

// Read returns the inputs and the targets of every row of t.
func (s *Schema) Read(t *table.Table) (*Rows, error) {
	inputs, err := s.ReadInputs(t)
	if err != nil {
		return nil, err
	}
	observed, err := s.Outcome.Read(t)
	if err != nil {
		return nil, err
	}
	rows := &Rows{observed, inputs}
	return rows, s.checkTotals(t, rows)
}

// ReadUsable is Read for the rows that have a target and some weight. There must be one.
func (s *Schema) ReadUsable(t *table.Table) (*Rows, error) {
	rows, err := s.Read(t)
	if err != nil {
		return nil, err
	}
	usable := rows.Usable()
	switch len(usable) {
	case 0:
		return nil, ErrNoTargets
	case rows.Len():
		return rows, nil
	}
	return rows.Take(usable), nil
}

// Encode returns usable rows as a network reads them, with weights whose mean is 1.
func (s *Schema) Encode(rows *Rows, threads int) *nn.Data {
	targets := make([]*Target, len(s.Transforms))
	for i, transform := range s.Transforms {
		targets[i] = &Target{Transform: *transform}
	}
	return s.encode(rows, targets, stat.Mean(rows.Weights, nil), threads)
}

func (s *Schema) encode(rows *Rows, targets []*Target, meanWeight float64, threads int) *nn.Data {
	const run = 4096 // rows in a task
	data := nn.NewData(rows.Len(), s.Encoder.Layout().Width(), len(targets), rows.From != nil)
	// The cells are all one task, since setting one may change data.HasCells.
	tasks := 1 + (rows.Len()+run-1)/run
	team.Each(team.Threads(threads), tasks, func(_, task int) {
		if task == 0 {
			for row, weight := range rows.Weights {
				data.SetWeight(row, float32(max(weight/meanWeight, 1e-20)))
				setCells(data, rows.Observed, row, targets)
			}
			return
		}
		raw := make([]float64, len(rows.Inputs))
		for row := (task - 1) * run; row < min(task*run, rows.Len()); row++ {
			s.Encoder.Encode(data.Inputs(row), Row(raw, rows.Inputs, row), 0)
		}
	})
	return data
}
