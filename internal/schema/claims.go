package schema

import (
	"fmt"
	"slices"

	"github.com/mixden/mixden/table"
)

// Claims gives the columns of one table their roles, one role each.
type Claims struct {
	table *table.Table
	zone  string
	roles map[string]string // by the column's own name
}

// NewClaims returns Claims in which no column has a role. zone, if set, is that of times that state none.
func NewClaims(t *table.Table, zone string) *Claims { return &Claims{t, zone, map[string]string{}} }

// On returns Claims on another form of the table. The two share their roles, by the columns' names.
func (c *Claims) On(t *table.Table) *Claims { return &Claims{t, c.zone, c.roles} }

// Claim gives the named column a role, such as "a target", which errors quote.
func (c *Claims) Claim(name, role string) (*table.Column, error) {
	column, err := c.table.Column(name)
	if err != nil {
		return nil, err
	}
	if earlier, ok := c.roles[column.Name()]; ok {
		return nil, fmt.Errorf("column %q can't be both %s and %s", column.Name(), earlier, role)
	}
	c.roles[column.Name()] = role
	return column, nil
}

// ClaimAs is Claim and then As.
func (c *Claims) ClaimAs(name, role string, kind table.Kind) (*table.Column, error) {
	column, err := c.Claim(name, role)
	if err != nil {
		return nil, err
	}
	return c.As(column, kind)
}

// Role returns the role of a column, or "".
func (c *Claims) Role(column *table.Column) string { return c.roles[column.Name()] }

// As returns a column as the given kind, in the time zone.
func (c *Claims) As(column *table.Column, kind table.Kind) (*table.Column, error) {
	spec := column.Spec()
	spec.Kind = kind
	if kind == table.Time && c.zone != "" {
		spec.Zone = c.zone
	}
	return column.As(spec)
}

// Names returns the set of names as the table spells them. It skips empty ones.
func (c *Claims) Names(names ...string) (map[string]bool, error) {
	spelled := map[string]bool{}
	for _, name := range names {
		if name == "" {
			continue
		}
		column, err := c.table.Column(name)
		if err != nil {
			return nil, err
		}
		spelled[column.Name()] = true
	}
	return spelled, nil
}

// IndexOf finds a name as table.Column does: as it is spelled, or else by table.Fold. It returns -1 for none.
func IndexOf(names []string, name string) int {
	if i := slices.Index(names, name); i >= 0 {
		return i
	}
	return slices.IndexFunc(names, func(other string) bool { return table.Fold(other) == table.Fold(name) })
}
