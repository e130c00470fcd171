package forecast

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/table"
)

// roles hands a table's columns their parts in a fit, one part each.
type roles struct {
	*Config
	table *table.Table
	taken map[string]string // by column name

	known, past, static []table.Spec
	leftOut             []mixden.Omission
}

// claim gives the named column a role, and returns how it is read as the kind that choose picks.
func (r *roles) claim(name, role string, choose func(*table.Column) table.Kind) (table.Spec, error) {
	column, err := r.table.Column(name)
	if err != nil {
		return table.Spec{}, err
	}
	if earlier, ok := r.taken[column.Name()]; ok {
		return table.Spec{}, fmt.Errorf("column %q can't be both %s and %s", column.Name(), earlier, role)
	}
	r.taken[column.Name()] = role
	if choose == nil {
		return column.Spec(), nil
	}
	spec := column.Spec()
	if spec.Kind = choose(column); spec.Kind == table.Time {
		spec.Zone = cmp.Or(r.Options.Timezone, spec.Zone)
	}
	if column, err = column.As(spec); err != nil {
		return table.Spec{}, err
	}
	return column.Spec(), nil
}

func (r *roles) claimAll(names []string, role string, choose func(*table.Column) table.Kind) (specs []table.Spec, err error) {
	specs = make([]table.Spec, len(names))
	for i := 0; i < len(names) && err == nil; i++ {
		specs[i], err = r.claim(names[i], role, choose)
	}
	return specs, err
}

func always(kind table.Kind) func(*table.Column) table.Kind {
	return func(*table.Column) table.Kind { return kind }
}

// timeKind takes numbers for steps, unless they all spell months or days, as 202403 and 20240331 do.
func timeKind(column *table.Column) table.Kind {
	if column.Kind() != table.Number {
		return table.Time
	}
	packed := !slices.ContainsFunc(column.Floats(), func(x float64) bool {
		return !(x > 1900_00 && x < 2200_00 || x > 1900_00_00 && x < 2200_00_00)
	})
	if _, err := column.As(table.Spec{Name: column.Name(), Kind: table.Time}); packed && err == nil {
		return table.Time
	}
	return table.Number
}

// keys claims the columns that place a row, and the targets.
func (r *roles) keys() (k keys, err error) {
	times, targets, columns := r.Time, r.Targets, r.table.Columns()
	if len(times) == 0 {
		for _, column := range columns {
			if column.Kind() == table.Time {
				times = append(times, column.Name())
			}
		}
		if len(times) != 1 {
			return k, fmt.Errorf("the table has %d columns of times; name the one to use with --time", len(times))
		}
	}
	if k.Time, err = r.claimAll(times, "the time", timeKind); err != nil {
		return k, err
	}
	if len(times) == 2 && k.Time[0].Kind != table.Time {
		return k, fmt.Errorf("column %q holds no dates, and --time takes dates first, then hours", k.Time[0].Name)
	}
	if r.Series != "" {
		spec, err := r.claim(r.Series, "the series", always(table.Category))
		if k.Series = &spec; err != nil {
			return k, err
		}
	}
	if len(targets) == 0 {
		if targets = r.Options.Targets; len(targets) == 0 {
			targets = []string{columns[len(columns)-1].Name()}
		}
	}
	k.Targets, err = r.claimAll(targets, "a target", always(table.Number))
	return k, err
}

// inputs sorts the other columns into known, static and past ones.
func (r *roles) inputs(records []*record) (err error) {
	listed := func(names []string) map[string]bool {
		set := map[string]bool{}
		for _, name := range names {
			column, missing := r.table.Column(name)
			if err = cmp.Or(err, missing); missing == nil {
				set[column.Name()] = true
			}
		}
		return set
	}
	features, categorical := listed(r.Options.Features), listed(r.Options.Categorical)
	if err != nil {
		return err
	}
	kind := func(column *table.Column) table.Kind {
		if categorical[column.Name()] {
			return table.Category
		}
		return column.Kind()
	}
	if r.known, err = r.claimAll(r.Known, "known", kind); err != nil {
		return err
	}
	if _, err = r.claimAll(r.Options.Ignore, "ignored", nil); err != nil {
		return err
	}
	for _, column := range r.table.Columns() {
		name, reason := column.Name(), ""
		switch role := r.taken[name]; {
		case role == "ignored":
			reason = role
		case role != "":
			continue
		case len(features) > 0 && !features[name]:
			reason = "not among the features"
		case kind(column) == table.Time && !features[name]:
			reason = "another column of times"
		}
		if reason != "" {
			r.leftOut = append(r.leftOut, mixden.Omission{Name: name, Reason: reason})
			continue
		}
		spec, err := r.claim(name, "an input", kind)
		if err != nil {
			return err
		}
		if isStatic(column, records) {
			r.static = append(r.static, spec)
		} else {
			r.past = append(r.past, spec)
		}
	}
	return nil
}

func isStatic(column *table.Column, records []*record) bool {
	floats, codes := column.Floats(), column.Codes()
	for _, r := range records {
		first := r.rows[0]
		for _, row := range r.rows {
			if codes != nil && codes[row] != codes[first] || floats != nil && cmp.Compare(floats[row], floats[first]) != 0 {
				return false
			}
		}
	}
	return true
}

// targetRules returns the user's rules for each target.
func (r *roles) targetRules(targets []table.Spec) ([]mixden.Rules, error) {
	rules := make([]mixden.Rules, len(targets))
	for name, given := range r.Options.Rules {
		column, err := r.table.Column(name)
		i := slices.IndexFunc(targets, func(spec table.Spec) bool { return err == nil && spec.Name == column.Name() })
		if i < 0 {
			return nil, fmt.Errorf("there are rules for %q, which is no target", name)
		}
		rules[i] = given
	}
	return rules, nil
}

var errNoTable = errors.New("the table is nil")
