package schema

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/mixden/mixden/table"
)

// Roles names the columns that have a part in a fit. Its fields are those of mixden.Config.
type Roles struct {
	Targets     []string
	Features    []string
	Ignore      []string
	Categorical []string
	Weight      string
	Exposure    string
	Classes     bool
	Ordered     []string
	// Levels, if set, lists the classes that have no order, although the rows may lack some.
	Levels     []string
	Increasing []string
	Decreasing []string
	Censoring  Censoring
	Group      string
	ValidateBy string
	Timezone   string
}

const (
	targetRole  = "a target"
	ignoredRole = "ignored"
)

// A sideColumn is one that says something about the targets, and is no input.
type sideColumn struct {
	name *string
	role string
	kind table.Kind
	// constant says that a number may be given in place of a column.
	constant bool
}

func (o *Outcome) sideColumns() []sideColumn {
	c := &o.Censoring
	return []sideColumn{
		{&o.Weight, "the weight", table.Number, false},
		{&c.Event, "the event flag", table.Category, false},
		{&c.Right, "the right-censoring flag", table.Category, false},
		{&c.Left, "the left-censoring flag", table.Category, false},
		{&c.Lower, "the lower bound", table.Number, false},
		{&c.Upper, "the upper bound", table.Number, false},
		{&c.TruncatedBelow, "the lower truncation", table.Number, true},
		{&c.TruncatedAbove, "the upper truncation", table.Number, true},
	}
}

// outcome claims the targets and their side columns.
func (r *Roles) outcome(claims *Claims) (*Outcome, error) {
	names := r.Targets
	if columns := claims.table.Columns(); len(names) == 0 && len(columns) > 0 {
		names = []string{columns[len(columns)-1].Name()}
	}
	if len(names) == 0 || slices.Contains(names, "") {
		return nil, errors.New("there is no target to predict")
	}
	o := &Outcome{Weight: r.Weight, Censoring: r.Censoring, Classes: r.Ordered}
	if r.Ordered == nil {
		o.Classes = r.Levels
	}
	for _, name := range names {
		column, err := claims.Claim(name, targetRole)
		if err == nil {
			column, err = claims.As(column, r.targetKind(claims, column))
		}
		if err != nil {
			return nil, err
		}
		o.Targets = append(o.Targets, column.Spec())
	}
	for _, side := range o.sideColumns() {
		if *side.name == "" {
			continue
		}
		column, err := claims.ClaimAs(*side.name, side.role, side.kind)
		if errors.Is(err, table.ErrNoColumn) && side.constant && isNumber(*side.name) {
			continue
		}
		if err != nil {
			return nil, err
		}
		*side.name = column.Name()
		o.Others = append(o.Others, column.Spec())
	}
	return o, cmp.Or(o.checkClasses(), checkOrder(r.Ordered))
}

func isNumber(text string) bool {
	_, err := strconv.ParseFloat(text, 64)
	return err == nil
}

// inputs returns the columns to learn from, and those that have another role or are ignored.
func (r *Roles) inputs(claims *Claims) (inputs []*table.Column, omitted []Omission, err error) {
	if err := r.ignore(claims); err != nil {
		return nil, nil, err
	}
	group, groupErr := claims.Names(r.Group)
	features, featuresErr := claims.Names(r.Features...)
	categorical, categoricalErr := claims.Names(r.Categorical...)
	exposure, exposureErr := claims.Names(r.Exposure)
	if err := cmp.Or(groupErr, featuresErr, categoricalErr, exposureErr); err != nil {
		return nil, nil, err
	}
	for _, column := range claims.table.Columns() {
		name := column.Name()
		role := claims.Role(column)
		switch {
		case exposure[name] && (role != "" || categorical[name]):
			return nil, nil, fmt.Errorf("column %q can't be both the exposure and %s", name, cmp.Or(role, "a category"))
		case role == targetRole && features[name]:
			return nil, nil, fmt.Errorf("column %q can't be both a target and an input", name)
		case role == targetRole:
			continue
		case features[name] || exposure[name]:
			role = ""
		case group[name]: // a subject's own level can't be learned from other subjects
			role = cmp.Or(role, "the group")
		case len(features) > 0:
			role = cmp.Or(role, "not among the features")
		}
		if role != "" {
			omitted = append(omitted, Omission{name, role})
			continue
		}
		kind := column.Kind()
		if categorical[name] {
			kind = table.Category
		} else if exposure[name] {
			kind = table.Number
		}
		input, err := claims.As(column, kind)
		if err != nil {
			return nil, nil, err
		}
		inputs = append(inputs, input)
	}
	return inputs, omitted, nil
}

func (r *Roles) ignore(claims *Claims) error {
	for _, name := range r.Ignore {
		column, err := claims.table.Column(name)
		if err == nil && claims.Role(column) != ignoredRole {
			_, err = claims.Claim(name, ignoredRole)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Groups returns a code for each row's group, which is -1 for a blank, and each
// code's key. Spellings of one key share a code. Both are nil if there are no groups.
func (r *Roles) Groups(t *table.Table) (codes []int32, keys []string, err error) {
	if r.Group == "" {
		return nil, nil, nil
	}
	column, err := NewClaims(t, r.Timezone).ClaimAs(r.Group, "the group", table.Category)
	if err != nil {
		return nil, nil, err
	}
	byKey := map[string]int32{}
	byLevel := []int32{-1}
	for _, level := range column.Levels() {
		key := table.Fold(level)
		if _, ok := byKey[key]; !ok {
			byKey[key] = int32(len(keys))
			keys = append(keys, key)
		}
		byLevel = append(byLevel, byKey[key])
	}
	for _, code := range column.Codes() {
		codes = append(codes, byLevel[code+1])
	}
	return codes, keys, nil
}

// Times returns the values of the ValidateBy column, or nil if there is none.
func (r *Roles) Times(t *table.Table) ([]float64, error) {
	if r.ValidateBy == "" {
		return nil, nil
	}
	column, err := t.Column(r.ValidateBy)
	if err != nil {
		return nil, err
	}
	if column.Kind() == table.Category {
		return nil, fmt.Errorf("column %q holds categories, and --validate-by needs times or numbers", column.Name())
	}
	column, err = NewClaims(t, r.Timezone).As(column, column.Kind())
	if err != nil {
		return nil, err
	}
	if row := slices.IndexFunc(column.Floats(), math.IsNaN); row >= 0 {
		return nil, fmt.Errorf("%s: column %q is blank, and --validate-by needs a value in every row",
			t.Where(row), column.Name())
	}
	return column.Floats(), nil
}
