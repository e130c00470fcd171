package forecast

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mixden/mixden/internal/calendar"
	"github.com/mixden/mixden/table"
)

// keys says how a table is read as series: the columns that place a row, those that are forecast, and the table's form.
type keys struct {
	Time    []table.Spec `json:"time"`
	Series  specList     `json:"series,omitempty"`
	Targets []table.Spec `json:"targets"`

	// Parts says what each column of Time holds, if they are the parts of a date: "year", then "month" and so on.
	Parts []string `json:"parts,omitempty"`
	// Weeks says that times are written as ISO weeks.
	Weeks bool `json:"weeks,omitempty"`
	// Stated says that the offsets in each table's times set the zone, since none was given.
	Stated bool `json:"stated,omitempty"`

	Layout layout `json:"layout,omitzero"`
	// Sum names the period that rows are summed over, if any.
	Sum string `json:"sum,omitempty"`
	// Gaps says what a step with no row means, and Absent is the share of such steps in the training data.
	Gaps   string  `json:"gaps,omitempty"`
	Absent float64 `json:"absent,omitempty"`
}

// A specList is a list of columns. Format 1 stored a lone one in its place.
type specList []table.Spec

func (l *specList) UnmarshalJSON(data []byte) error {
	if strings.HasPrefix(string(data), "{") {
		data = slices.Concat([]byte("["), data, []byte("]"))
	}
	return json.Unmarshal(data, (*[]table.Spec)(l))
}

// check makes sure that decoded keys can be used.
func (k *keys) check() error {
	allAre := func(specs []table.Spec, kinds ...table.Kind) bool {
		return !slices.ContainsFunc(specs, func(spec table.Spec) bool { return !slices.Contains(kinds, spec.Kind) })
	}
	timeFits := len(k.Time) >= 1 && len(k.Time) <= 2 && allAre(k.Time, table.Time, table.Number)
	if k.Parts != nil {
		timeFits = len(k.Parts) == len(k.Time) && partsFit(k.Parts)
	}
	_, summed := calendar.Periods[k.Sum]
	if !timeFits || len(k.Targets) == 0 ||
		!allAre(k.Series, table.Category) || !allAre(k.Targets, table.Number, table.Time) ||
		!k.Layout.valid() || k.Sum != "" && (!summed || !k.dated()) {
		return errors.New("its columns don't place a row")
	}
	return nil
}

// dated reports whether times are dates, and not plain numbers.
func (k *keys) dated() bool { return k.Parts != nil || k.Time[0].Kind == table.Time }

// keys gives the table its long form, and claims the columns that place a row and the targets.
func (r *roles) keys() (k keys, err error) {
	wanted, err := r.chooseLayout(&k)
	if err != nil {
		return k, err
	}
	if err := r.claimTime(&k, wanted.time); err != nil {
		return k, err
	}
	if k.Series, err = r.claimAll(wanted.series, "the series", always(table.Category)); err != nil {
		return k, err
	}
	if k.Targets, err = r.claimAll(wanted.targets, "a target", always(table.Number)); err != nil {
		return k, err
	}
	k.Sum = r.Sum
	k.Gaps = r.Gaps
	if k.Sum != "" && !k.dated() {
		return k, fmt.Errorf("--sum %s needs dates, and column %q holds none", k.Sum, k.Time[0].Name)
	}
	return k, nil
}

// claimTime claims one column of times, a date and an hour, or the parts of a date.
func (r *roles) claimTime(k *keys, names []string) error {
	columns, err := columnsNamed(r.table, names)
	if err != nil {
		return err
	}
	kind := timeKind
	if len(columns) > 1 && slices.ContainsFunc(columns, holdsYears) {
		if k.Parts, err = partsOf(columns); err != nil {
			return err
		}
		kind = (*table.Column).Kind
	}
	if k.Time, err = r.claimAll(names, "the time", kind); err != nil {
		return err
	}
	if len(names) > 1 && k.Parts == nil && (len(names) > 2 || k.Time[0].Kind != table.Time) {
		return fmt.Errorf("the columns %s make no time; --time takes dates and then hours, or a year with its "+
			"quarter, month, week or day", quoted(names))
	}
	if len(names) == 1 && k.dated() && columns[0].Len() > 0 {
		k.Weeks = k.Time[0].DateOrder == "yw" || isoWeek.MatchString(firstCell(columns[0]))
	}
	k.Stated = len(names) == 1 && k.dated() && cmp.Or(r.Options.Timezone, k.Time[0].Zone) == ""
	return nil
}

func columnsNamed(t *table.Table, names []string) ([]*table.Column, error) {
	columns := make([]*table.Column, len(names))
	for i, name := range names {
		column, err := t.Column(name)
		if err != nil {
			return nil, err
		}
		columns[i] = column
	}
	return columns, nil
}

// firstCell returns a column's first cell as its file spelled it.
func firstCell(column *table.Column) string {
	alone, _ := table.New(column) // one named column is always a table
	return alone.Take([]int{0}).Columns()[0].Verbatim().Text(0)
}

func has(t *table.Table, name string) bool {
	_, err := t.Column(name)
	return err == nil
}

func quoted(names []string) string {
	texts := make([]string, len(names))
	for i, name := range names {
		texts[i] = fmt.Sprintf("%q", name)
	}
	return some(texts)
}

// some lists the first few of many things.
func some(things []string) string {
	const shown = 3
	if len(things) <= shown {
		return strings.Join(things, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(things[:shown], ", "), len(things)-shown)
}
