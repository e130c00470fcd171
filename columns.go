package mixden

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/mixden/mixden/table"
)

// indexOf finds a name as table.Column does: as it is spelled, or else by table.Fold.
func indexOf(names []string, name string) int {
	if i := slices.Index(names, name); i >= 0 {
		return i
	}
	return slices.IndexFunc(names, func(other string) bool { return table.Fold(other) == table.Fold(name) })
}

// roles hands a table's columns their parts in a fit, one part each.
type roles struct {
	*Config
	table *table.Table
	taken map[string]string // by column name
}

// claim gives the named column a role. An empty name claims nothing, and returns nil.
func (r *roles) claim(name, role string) (*table.Column, error) {
	if name == "" {
		return nil, nil
	}
	column, err := r.table.Column(name)
	if err != nil {
		return nil, err
	}
	if earlier, ok := r.taken[column.Name()]; ok {
		return nil, fmt.Errorf("column %q can't be both %s and %s", column.Name(), earlier, role)
	}
	r.taken[column.Name()] = role
	return column, nil
}

// as returns a column as the given kind, in the fit's time zone.
func (r *roles) as(column *table.Column, kind table.Kind) (*table.Column, error) {
	spec := column.Spec()
	if spec.Kind = kind; kind == table.Time && r.Timezone != "" {
		spec.Zone = r.Timezone
	}
	return column.As(spec)
}

// outcome claims the targets, the weights and the columns that censor.
func (r *roles) outcome() (*outcome, error) {
	names, columns := r.Targets, r.table.Columns()
	if len(names) == 0 && len(columns) > 0 {
		names = []string{columns[len(columns)-1].Name()}
	}
	if len(names) == 0 || slices.Contains(names, "") {
		return nil, errors.New("there is no target to predict")
	}
	o := &outcome{Weight: r.Weight, Censoring: r.Censoring}
	for _, name := range names {
		column, err := r.claim(name, "a target")
		if err == nil {
			column, err = r.as(column, table.Number)
		}
		if err != nil {
			return nil, err
		}
		o.Targets = append(o.Targets, column.Spec())
	}
	c := &o.Censoring
	for _, other := range []struct {
		name         *string
		role         string
		flag, number bool // it holds yes and no; it may be a number in place of a column
	}{
		{name: &o.Weight, role: "the weight"},
		{&c.Event, "the event flag", true, false}, {&c.Right, "the right-censoring flag", true, false}, {&c.Left, "the left-censoring flag", true, false},
		{name: &c.Lower, role: "the lower bound"}, {name: &c.Upper, role: "the upper bound"},
		{&c.TruncatedBelow, "the lower truncation", false, true}, {&c.TruncatedAbove, "the upper truncation", false, true},
	} {
		column, err := r.claim(*other.name, other.role)
		if _, notNumber := strconv.ParseFloat(*other.name, 64); *other.name == "" || other.number && notNumber == nil && errors.Is(err, table.ErrNoColumn) {
			continue
		}
		if err == nil && other.flag {
			column, err = r.as(column, table.Category)
		} else if err == nil {
			column, err = r.as(column, table.Number)
		}
		if err != nil {
			return nil, err
		}
		*other.name, o.Others = column.Name(), append(o.Others, column.Spec())
	}
	return o, nil
}

// inputs returns the columns to learn from, and those that have another role or are ignored.
func (r *roles) inputs() ([]*table.Column, []Omission, error) {
	for _, name := range r.Ignore {
		column, err := r.table.Column(name)
		if err == nil && r.taken[column.Name()] != "ignored" {
			_, err = r.claim(name, "ignored")
		}
		if err != nil {
			return nil, nil, err
		}
	}
	// A subject's own level can't be learned from other subjects, so a group is no input unless it is asked for.
	group, err := r.names([]string{r.Group})
	if err != nil {
		return nil, nil, err
	}
	features, err := r.names(r.Features)
	if err != nil {
		return nil, nil, err
	}
	categorical, err := r.names(r.Categorical)
	if err != nil {
		return nil, nil, err
	}
	var inputs []*table.Column
	var omitted []Omission
	for _, column := range r.table.Columns() {
		name, kind := column.Name(), column.Kind()
		role, listed := r.taken[name], slices.Contains(features, name)
		if slices.Contains(categorical, name) {
			kind = table.Category
		}
		switch {
		case listed && role == "a target":
			return nil, nil, fmt.Errorf("column %q can't be both a target and an input", name)
		case role == "a target":
		case !listed && role != "":
			omitted = append(omitted, Omission{name, role})
		case !listed && slices.Contains(group, name):
			omitted = append(omitted, Omission{name, "the group"})
		case !listed && len(features) > 0:
			omitted = append(omitted, Omission{name, "not among the features"})
		default:
			if column, err = r.as(column, kind); err != nil {
				return nil, nil, err
			}
			inputs = append(inputs, column)
		}
	}
	return inputs, omitted, nil
}

// names returns names as the table spells them, skipping empty ones.
func (r *roles) names(names []string) (spelled []string, err error) {
	for _, name := range names {
		if name == "" {
			continue
		}
		column, err := r.table.Column(name)
		if err != nil {
			return nil, err
		}
		spelled = append(spelled, column.Name())
	}
	return spelled, nil
}

// groups returns a code for each row's group, which is -1 for a blank, and each
// code's key. Spellings of one key share a code. Both are nil if there are no groups.
func (r *roles) groups() (codes []int32, keys []string, err error) {
	if r.Group == "" {
		return nil, nil, nil
	}
	column, err := r.table.Column(r.Group)
	if err == nil {
		column, err = r.as(column, table.Category)
	}
	if err != nil {
		return nil, nil, err
	}
	byKey, merged := map[string]int32{}, []int32{-1}
	for _, level := range column.Levels() {
		key := table.Fold(level)
		if _, ok := byKey[key]; !ok {
			byKey[key], keys = int32(len(keys)), append(keys, key)
		}
		merged = append(merged, byKey[key])
	}
	for _, code := range column.Codes() {
		codes = append(codes, merged[code+1])
	}
	return codes, keys, nil
}

// times returns the values of the ValidateBy column, or nil if there is none.
func (r *roles) times() ([]float64, error) {
	if r.ValidateBy == "" {
		return nil, nil
	}
	column, err := r.table.Column(r.ValidateBy)
	if err != nil {
		return nil, err
	}
	if column.Kind() == table.Category {
		return nil, fmt.Errorf("column %q holds categories, and --validate-by needs times or numbers", column.Name())
	}
	if column, err = r.as(column, column.Kind()); err != nil {
		return nil, err
	}
	if row := slices.IndexFunc(column.Floats(), math.IsNaN); row >= 0 {
		return nil, fmt.Errorf("%s: column %q is blank, and --validate-by needs a value in every row", r.table.Where(row), column.Name())
	}
	return column.Floats(), nil
}
