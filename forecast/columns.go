package forecast

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/internal/schema"
	"github.com/mixden/mixden/table"
)

// roles hands a table's columns their parts in a fit, one part each.
type roles struct {
	*Config
	table  *table.Table // the user's at first, and then its long form
	source reshaped
	claims *schema.Claims

	known, past, static []table.Spec
	leftOut             []mixden.Omission
}

const ignoredRole = "ignored"

func newRoles(config *Config, t *table.Table) roles {
	return roles{Config: config, table: t, claims: schema.NewClaims(t, config.Options.Timezone)}
}

// use goes on with another form of the table, in which the columns keep their roles.
func (r *roles) use(t *table.Table) {
	r.table = t
	r.claims = r.claims.On(t)
}

// claim gives the named column a role, and returns how it is read as the kind that choose picks.
func (r *roles) claim(name, role string, choose func(*table.Column) table.Kind) (table.Spec, error) {
	column, err := r.claims.Claim(name, role)
	if err != nil {
		return table.Spec{}, err
	}
	column, err = r.claims.As(column, choose(column))
	if err != nil {
		return table.Spec{}, err
	}
	return column.Spec(), nil
}

func (r *roles) claimAll(names []string, role string, choose func(*table.Column) table.Kind) ([]table.Spec, error) {
	specs := make([]table.Spec, len(names))
	for i, name := range names {
		spec, err := r.claim(name, role, choose)
		if err != nil {
			return nil, err
		}
		specs[i] = spec
	}
	return specs, nil
}

func always(kind table.Kind) func(*table.Column) table.Kind {
	return func(*table.Column) table.Kind { return kind }
}

// inputs sorts the columns that are no keys into known, static and past ones.
func (r *roles) inputs(records []*record) error {
	ignored := r.Options.Ignore
	if r.source.stacked {
		ignored = nil // they were never stacked
	}
	_, err := columnsNamed(r.table, slices.Concat(r.Options.Features, r.Options.Categorical))
	if err != nil {
		return err
	}
	if r.known, err = r.claimAll(r.Known, "known", r.inputKind); err != nil {
		return err
	}
	for _, name := range ignored {
		if _, err := r.claims.Claim(name, ignoredRole); err != nil {
			return err
		}
	}
	for _, column := range r.table.Columns() {
		if role := r.claims.Role(column); role != "" && role != ignoredRole {
			continue
		}
		static := isStatic(column, records)
		if reason := r.reasonToLeaveOut(column, static); reason != "" {
			r.leftOut = append(r.leftOut, mixden.Omission{Name: column.Name(), Reason: reason})
			continue
		}
		spec, err := r.claim(column.Name(), "an input", r.inputKind)
		if err != nil {
			return err
		}
		if static {
			r.static = append(r.static, spec)
		} else {
			r.past = append(r.past, spec)
		}
	}
	return nil
}

func (r *roles) inputKind(column *table.Column) table.Kind {
	if r.isNamed(column, r.Options.Categorical) {
		return table.Category
	}
	return column.Kind()
}

// reasonToLeaveOut returns "" for a column that is an input.
func (r *roles) reasonToLeaveOut(column *table.Column, static bool) string {
	switch {
	case r.claims.Role(column) == ignoredRole:
		return ignoredRole
	case r.isNamed(column, r.Options.Features):
		return ""
	case len(r.Options.Features) > 0:
		return "not among the features"
	case r.inputKind(column) == table.Time:
		return "another column of times"
	case r.Sum != "" && !static:
		return "its rows are summed"
	}
	return ""
}

func isStatic(column *table.Column, records []*record) bool {
	floats := column.Floats()
	codes := column.Codes()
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
