package mixden

import (
	"gonum.org/v1/gonum/stat"

	"cmp"
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"math"
	"slices"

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
	if d.inputs, err = m.rawInputs(t); err != nil {
		return nil, err
	}
	d.observed, err = m.saved.Outcome.read(t)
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

// fingerprint identifies the usable rows by their targets. It is a sum over the rows, so their order doesn't matter.
func (o *observed) fingerprint() (sum uint64) {
	for _, row := range o.usable() {
		hash := fnv.New64a()
		for _, column := range o.low {
			hash.Write(binary.LittleEndian.AppendUint32(nil, math.Float32bits(float32(column[row]))))
		}
		sum += hash.Sum64()
	}
	return sum
}

// TrainedOn reports whether t holds the targets that the model was fitted to.
// Scores on such a table flatter the model.
func (m *Model) TrainedOn(t *table.Table) bool {
	d, rows, err := m.scorable(t)
	return err == nil && len(rows) == m.saved.Rows && d.fingerprint() == m.saved.Fingerprint
}

// usable returns the rows of t that have a target and some weight, and their places in t.
func (o *outcome) usable(t *table.Table) (*table.Table, []int, error) {
	obs, err := o.read(t)
	if err != nil {
		return nil, nil, err
	}
	rows := obs.usable()
	if len(rows) < t.Len() {
		t = t.Take(rows)
	}
	return t, rows, nil
}

// prepare gives t's columns their roles, encodes its rows and those of any validation file, and divides them.
func (f *fitting) prepare(t *table.Table) error {
	m, r := f.model, &roles{f.Config, t, map[string]string{}}
	f.roles = r
	o, err := r.outcome()
	if err != nil {
		return err
	}
	m.saved.Outcome = *o
	if r.table, f.usable, err = o.usable(t); err != nil {
		return err
	}
	if m.saved.Rows, m.saved.SkippedRows = r.table.Len(), t.Len()-r.table.Len(); m.saved.Rows < MinRows {
		return fmt.Errorf("too few rows: %d with a value for %q, and a fit needs at least %d", m.saved.Rows, o.Targets[0].Name, MinRows)
	}
	if err := f.learn(t.Len(), nil); err != nil {
		return err
	}
	if rows, weights := f.unfold(); rows != nil && f.among == 0 {
		fingerprint := m.saved.Fingerprint
		r.table = r.table.Take(rows)
		if err := f.learn(t.Len(), weights); err != nil {
			return err
		}
		m.saved.Fingerprint = fingerprint
	}
	f.split, err = f.divide()
	return err
}

// learn fits the encoders and the transforms to the training rows, which came
// from a table of the given size, and encodes them. weights, if any, replace theirs.
func (f *fitting) learn(among int, weights []float64) (err error) {
	if err := f.fitEncoder(max(among, f.among)); err != nil {
		return err
	}
	if f.rows, err = f.model.dataset(f.roles.table); err != nil {
		return err
	}
	copy(f.rows.weights, weights)
	f.model.saved.Fingerprint = f.rows.fingerprint()
	if err := f.fitTargets(); err != nil {
		return err
	}
	if f.ValidationData != nil {
		if err := f.addValidation(); err != nil {
			return fmt.Errorf("validation data: %w", err)
		}
	}
	f.data = f.encode()
	return nil
}

func (f *fitting) fitEncoder(among int) error {
	columns, omitted, err := f.roles.inputs()
	if err != nil {
		return err
	}
	encoder, useless, err := feature.Fit(columns, feature.Options{Soft: !f.plain(), Chosen: f.Features != nil, Among: among})
	if err != nil {
		return err
	}
	for _, column := range useless {
		omitted = append(omitted, Omission(column))
	}
	f.model.saved.Encoder, f.model.saved.LeftOut = *encoder, omitted
	return nil
}

func (f *fitting) addValidation() error {
	t, _, err := f.model.saved.Outcome.usable(f.ValidationData)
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
	return f.model.encode(f.rows, rows, f.bounds, stat.Mean(f.rows.weights, nil))
}

func (f *fitting) bounds(target int, low, high float64) (from, to float64) {
	return f.targets[target].Bounds(low, high)
}

// encode returns some rows of d as a network reads them, with each weight divided by unit.
func (m *Model) encode(d *dataset, rows []int, bounds bounder, unit float64) *nn.Data {
	data := nn.NewData(len(rows), m.layout().Width(), len(m.saved.Transforms), d.from != nil)
	for at, row := range rows {
		data.SetWeight(at, float32(max(d.weights[row]/unit, 1e-20)))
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
		return search.After(f.roles.table.Len(), f.data.Len()), nil
	}
	share := search.Share(f.data.Len(), f.plain())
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
		groups, _, err := f.roles.groups()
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
