package server

import (
	"sync"
	"time"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/table"
)

// A tableModel is a model of a table, ready to serve.
type tableModel struct {
	model   *mixden.Model
	targets []string
	inputs  []field
	levels  []map[string]bool // for each input
	spare   sync.Pool         // of *single
}

func newTableModel(model *mixden.Model) (*tableModel, about) {
	info := model.Info()
	m := &tableModel{model: model.WithThreads(1), targets: model.Targets()}
	m.spare.New = func() any { return &single{predictor: m.model.NewPredictor()} }
	a := about{Kind: info.Kind, Inputs: []aboutInput{}, Targets: aboutTargets(info.Targets)}
	for i, spec := range model.Inputs() {
		in, levels := info.Inputs[i], map[string]bool{}
		for _, level := range in.Levels {
			levels[level] = true
		}
		m.inputs, m.levels = append(m.inputs, field{Spec: spec}), append(m.levels, levels)
		a.Inputs = append(a.Inputs, aboutInput{Name: in.Name, Type: in.Kind.String(), Levels: in.Levels, Typical: in.Typical})
	}
	return m, a
}

// A single is the distribution of one row, and the memory that it lives in.
type single struct {
	predictor *mixden.Predictor
	joint     dist.Joint
}

func (s *single) Len() int            { return 1 }
func (s *single) Novelty(int) float64 { return s.predictor.Novelty() }

// JointInto shares its arrays with dst, which lives no longer than the request.
func (s *single) JointInto(dst *dist.Joint, _ int) { *dst = s.joint }

// predictOne answers the commonest request, for one row, without the buffers that
// Model.Predict would set up for each member. It returns nil for any other table,
// and for a blank or an unknown category, since only a Prediction has notes on those.
func (m *tableModel) predictOne(data *table.Table) *single {
	if data.Len() != 1 {
		return nil
	}
	columns := data.Columns()[:len(m.inputs)]
	for i, column := range columns {
		if column.Missing() > 0 || column.Kind() == table.Category && !m.levels[i][column.Text(0)] {
			return nil
		}
	}
	s := m.spare.Get().(*single)
	for _, column := range columns {
		switch column.Kind() {
		case table.Number:
			s.predictor.SetNumber(column.Name(), column.Floats()[0])
		case table.Category:
			s.predictor.SetCategory(column.Name(), column.Text(0))
		case table.Time:
			instant, _ := time.Parse(time.RFC3339Nano, column.Text(0)) // as parseTime has done
			s.predictor.SetTime(column.Name(), instant)
		}
	}
	var err error
	if s.joint, err = s.predictor.PredictJoint(); err != nil {
		return nil
	}
	return s
}
