package mixden

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"math"
	"slices"
	"strconv"

	"github.com/mixden/mixden/internal/feature"
	"github.com/mixden/mixden/internal/nn"
	"github.com/mixden/mixden/internal/search"
	"github.com/mixden/mixden/internal/team"
	"github.com/mixden/mixden/table"
)

// MinRows is the fewest rows with a target that Fit accepts.
const MinRows = 10

// A dataset is rows that have targets, with their inputs as raw values.
type dataset struct {
	*observed
	inputs [][]float64 // [input][row]
}

// dataset reads the columns of t that the model knows.
func (m *Model) dataset(t *table.Table) (d *dataset, err error) {
	d = &dataset{}
	if d.observed, err = m.saved.Outcome.read(t); err != nil {
		return nil, err
	}
	d.inputs, err = m.rawInputs(t)
	return d, err
}

// extend adds another dataset's rows.
func (d *dataset) extend(more *dataset) {
	for _, pair := range [][2][][]float64{{d.inputs, more.inputs}, {d.low, more.low}, {d.high, more.high}} {
		for i := range pair[0] {
			pair[0][i] = slices.Concat(pair[0][i], pair[1][i])
		}
	}
	d.from, d.to, d.weights = append(d.from, more.from...), append(d.to, more.to...), append(d.weights, more.weights...)
}

// fingerprint identifies the first n usable rows by their targets, in whatever order they come.
func (o *observed) fingerprint(n int) string {
	var sum uint64
	for _, row := range o.usable()[:n] {
		hash := fnv.New64a()
		for _, column := range o.low {
			hash.Write(binary.LittleEndian.AppendUint32(nil, math.Float32bits(float32(column[row]))))
		}
		sum += hash.Sum64()
	}
	return strconv.FormatUint(sum, 16)
}

// TrainedOn reports whether t holds the targets that the model was fitted to.
// Scores on such a table flatter the model.
func (m *Model) TrainedOn(t *table.Table) bool {
	d, rows, err := m.scorable(t)
	return err == nil && len(rows) == m.saved.Rows && d.fingerprint(len(rows)) == m.saved.Fingerprint
}

// usable returns the rows of t that have a target and some weight.
func (o *outcome) usable(t *table.Table) (*table.Table, error) {
	obs, err := o.read(t)
	if err != nil {
		return nil, err
	}
	if rows := obs.usable(); len(rows) < t.Len() {
		t = t.Take(rows)
	}
	return t, nil
}

// prepare fits the encoders and the transforms to the training rows, and encodes those and any validation file.
func (f *fitting) prepare(t *table.Table) error {
	m, r := f.model, &roles{f.Config, t, map[string]string{}}
	f.roles = r
	o, err := r.outcome()
	if err != nil {
		return err
	}
	m.saved.Outcome = *o
	if r.table, err = o.usable(t); err != nil {
		return err
	}
	if m.saved.Rows, m.saved.SkippedRows = r.table.Len(), t.Len()-r.table.Len(); m.saved.Rows < MinRows {
		return fmt.Errorf("too few rows: %d with a value for %q, and a fit needs at least %d", m.saved.Rows, o.Targets[0].Name, MinRows)
	}
	if err := f.fitEncoder(); err != nil {
		return err
	}
	if f.rows, err = m.dataset(r.table); err != nil {
		return err
	}
	if err := f.fitTargets(); err != nil {
		return err
	}
	if f.ValidationData != nil {
		if err := f.addValidation(); err != nil {
			return fmt.Errorf("validation data: %w", err)
		}
	}
	f.data = f.encode()
	f.split, err = f.divide()
	return err
}

func (f *fitting) fitEncoder() error {
	columns, omitted, err := f.roles.inputs()
	if err != nil {
		return err
	}
	encoder, useless, err := feature.Fit(columns, feature.Options{Soft: !f.plain(), Chosen: f.Features != nil})
	if err != nil {
		return err
	}
	for _, column := range useless {
		omitted = append(omitted, Omission(column))
	}
	f.model.saved.Encoder, f.model.saved.LeftOut = *encoder, omitted
	return nil
}

func (f *fitting) fitTargets() error {
	names := f.model.saved.Outcome.names()
	rules, err := f.rulesFor(names)
	if err != nil {
		return err
	}
	for i, name := range names {
		exact := make([]float64, len(f.rows.weights))
		var bounds []float64
		for row := range exact {
			if exact[row] = f.rows.exact(row, i); math.IsNaN(exact[row]) {
				bounds = append(bounds, f.rows.low[i][row], f.rows.high[i][row])
			}
		}
		bounds = slices.DeleteFunc(bounds, func(y float64) bool { return math.IsInf(y, 0) })
		// What truncation hides isn't ruled out, so only the user can set its rules.
		infer := !f.plain() && f.Model != "bayes" && f.rows.from == nil
		target, err := feature.NewTarget(exact, bounds, feature.Rules(rules[i]), infer)
		if err == nil {
			shape := feature.Linear
			if !f.plain() && f.Model != "bayes" {
				shape = target.Shapes()[0]
			}
			err = target.Shape(cmp.Or(f.Transform, shape))
		}
		if err != nil {
			return fmt.Errorf("target %q: %w", name, err)
		}
		f.targets, f.model.saved.Transforms = append(f.targets, target), append(f.model.saved.Transforms, &target.Transform)
	}
	return nil
}

func (f *fitting) addValidation() error {
	t, err := f.model.saved.Outcome.usable(f.ValidationData)
	if err != nil {
		return err
	}
	if t.Len() == 0 {
		return errNothingToScore
	}
	more, err := f.model.dataset(t)
	if err == nil {
		f.rows.extend(more)
	}
	return err
}

func (f *fitting) encode() *nn.Data {
	rows := make([]int, len(f.rows.weights))
	for row := range rows {
		rows[row] = row
	}
	return f.model.encode(f.rows, rows, func(target int, low, high float64) (float64, float64) { return f.targets[target].Bounds(low, high) })
}

// encode returns some rows of d as a network reads them, with weights that average 1.
func (m *Model) encode(d *dataset, rows []int, bounds bounder) *nn.Data {
	data := nn.NewData(len(rows), m.layout().Width(), len(m.saved.Transforms), d.from != nil)
	var mean float64
	for _, row := range rows {
		mean += d.weights[row] / float64(len(rows))
	}
	for at, row := range rows {
		data.SetWeight(at, float32(max(d.weights[row]/mean, 1e-20)))
		d.encode(data, at, row, m.saved.Transforms, bounds)
	}
	const chunk = 4096
	team.Each(team.Threads(m.threads), (len(rows)+chunk-1)/chunk, func(_, task int) {
		raw := make([]float64, len(d.inputs))
		for at := task * chunk; at < min((task+1)*chunk, len(rows)); at++ {
			m.saved.Encoder.Encode(data.Inputs(at), gather(raw, d.inputs, rows[at]), 0)
		}
	})
	return data
}

// gather fills raw with one row of the columns.
func gather(raw []float64, columns [][]float64, row int) []float64 {
	for i, column := range columns {
		raw[i] = column[row]
	}
	return raw
}

// divide decides which rows each member holds out.
func (f *fitting) divide() (*search.Split, error) {
	if f.ValidationData != nil {
		return search.After(f.model.saved.Rows, f.data.Len()), nil
	}
	share := search.Share(f.model.saved.Rows, f.plain())
	switch {
	case f.Model == "bayes":
		share = valueOr(f.Validation, 0)
	case f.plain() || f.refit() != search.FromTheStart:
		share = valueOr(f.Validation, share)
	}
	return f.splitBy(share)
}

func (f *fitting) splitBy(share float64) (split *search.Split, err error) {
	if f.ValidateBy != "" {
		times, err := f.roles.times()
		if err != nil {
			return nil, err
		}
		split = search.Latest(times, share)
	} else {
		groups, err := f.roles.groups()
		if err != nil {
			return nil, err
		}
		units := search.Units(f.data, groups)
		if groups == nil && slices.Min(units) == slices.Max(units) {
			units = f.data.Rows() // one row over and over: there is nothing to leak
		}
		split = search.Shuffle(units, func(row int32) float32 { return f.data.Middle(row, 0) }, share, f.Seed)
	}
	if share > 0 && split.Units() < 2 {
		return nil, fmt.Errorf("no rows can be held out, since column %q has the same value in all of them", cmp.Or(f.ValidateBy, f.Group))
	}
	return split, nil
}
