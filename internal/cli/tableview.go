package cli

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/mixden/mixden/internal/lists"
	"github.com/mixden/mixden/table"
)

// A tableView is what inspect says about a table, in the form of its JSON.
type tableView struct {
	table.Source
	Rows    int          `json:"rows"`
	Columns []columnView `json:"columns"`
}

type columnView struct {
	Name    string     `json:"name"`
	Kind    table.Kind `json:"type"`
	Missing int        `json:"missing"`
	// A number has a mean and a range, a time a first and a last, and a category its levels.
	Mean      *float64 `json:"mean,omitempty"`
	Min       *float64 `json:"min,omitempty"`
	Max       *float64 `json:"max,omitempty"`
	First     string   `json:"first,omitempty"`
	Last      string   `json:"last,omitempty"`
	Levels    int      `json:"levels,omitempty"`
	Commonest []string `json:"commonest,omitempty"`

	Decimal   string `json:"decimal,omitempty"`
	DateOrder string `json:"date_order,omitempty"`
	Duration  bool   `json:"duration,omitempty"`  // its numbers are seconds
	RowNames  bool   `json:"row_names,omitempty"` // it is an index, and by default no input
	// Problem is the error that using the column would give.
	Problem string `json:"problem,omitempty"`
}

func viewTable(t *table.Table) tableView {
	return tableView{t.Source(), t.Len(), lists.Map(t.Columns(), viewColumn)}
}

func viewColumn(c *table.Column) columnView {
	spec := c.Spec()
	v := columnView{
		Name:      c.Name(),
		Kind:      c.Kind(),
		Missing:   c.Missing(),
		Decimal:   spec.Decimal,
		DateOrder: spec.DateOrder,
		Duration:  spec.Duration,
		RowNames:  c.IsRowNames(),
	}
	values := c.Floats()
	switch {
	case c.Err() != nil:
		v.Problem = c.Err().Error()
	case c.Missing() == c.Len():
	case c.Kind() == table.Category:
		v.Levels = len(c.Levels())
		v.Commonest = commonest(c, 5)
	case c.Kind() == table.Time:
		v.First = c.Text(floats.MinIdx(values))
		v.Last = c.Text(floats.MaxIdx(values))
	default:
		v.Mean = new(mean(values, c.Len()-c.Missing()))
		v.Min = new(floats.Min(values))
		v.Max = new(floats.Max(values))
	}
	return v
}

// mean skips NaNs. It divides before it adds, so that no sum overflows.
func mean(values []float64, present int) (sum float64) {
	for _, x := range values {
		if !math.IsNaN(x) {
			sum += x / float64(present)
		}
	}
	return sum
}

func commonest(c *table.Column, n int) []string {
	type tally struct {
		level string
		rows  int
	}
	tallies := lists.Map(c.Levels(), func(level string) tally { return tally{level: level} })
	for _, code := range c.Codes() {
		if code >= 0 {
			tallies[code].rows++
		}
	}
	slices.SortStableFunc(tallies, func(a, b tally) int { return cmp.Compare(b.rows, a.rows) })
	return lists.Map(tallies[:min(n, len(tallies))], func(t tally) string { return t.level })
}

func (v tableView) describe(p *page) {
	format := []string{v.Format}
	for _, fact := range []struct {
		applies bool
		text    string
	}{
		{v.Gzip, "in gzip"},
		{v.Delimiter != "", fmt.Sprintf("split at %q", v.Delimiter)},
		{v.Sheet != "", fmt.Sprintf("sheet %q", v.Sheet)},
		{!v.Header, "with no header"},
	} {
		if fact.applies {
			format = append(format, fact.text)
		}
	}
	p.Field("Format", strings.Join(format, ", "))
	p.Field("Size", counted(v.Rows, "row")+", "+counted(len(v.Columns), "column"))
	p.Fields("Notes", v.Notes)
	headings := []string{"name", "type", "missing", "values"}
	section(p, "Columns", "llrl", headings, v.Columns, func(c columnView) []string {
		return []string{c.Name, c.typeName(), strconv.Itoa(c.Missing), c.summary()}
	})
}

func (c columnView) typeName() string {
	switch {
	case c.RowNames:
		return "row names"
	case c.Duration:
		return "seconds"
	}
	return c.Kind.String()
}

func (c columnView) summary() string {
	switch {
	case c.Mean != nil:
		return fmt.Sprintf("%s to %s, mean %s", figure(*c.Min), figure(*c.Max), figure(*c.Mean))
	case c.First != "":
		return c.First + " to " + c.Last
	case c.Levels > len(c.Commonest):
		return fmt.Sprintf("%d levels: %s, …", c.Levels, strings.Join(lists.Map(c.Commonest, abridge), ", "))
	}
	return cmp.Or(c.Problem, strings.Join(lists.Map(c.Commonest, abridge), ", "))
}

func abridge(text string) string {
	const longest = 20
	if letters := []rune(text); len(letters) > longest {
		return string(letters[:longest-1]) + "…"
	}
	return text
}
