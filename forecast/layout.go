package forecast

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/mixden/mixden/table"
)

// The forms of table that are reshaped before they are read. The long form has a row for each time of each series.
const (
	longForm     = ""
	numberedForm = "numbered" // no column of times: the rows of a series are its steps, in order
	countedForm  = "counted"  // transactions with no amount: each row is 1, to be summed
	columnsForm  = "columns"  // a column for each series
	periodsForm  = "periods"  // a row for each series, and a column for each period
	yearsForm    = "years"    // a row for each year, and a column for each month or quarter
)

// The names of the columns that reshaping makes, unless the user gives others.
const stepName, timeName, seriesName, valueName, countName = "step", "time", "series", "value", "count"

// A layout says how a table is given the long form. It is stored in the model file.
type layout struct {
	Form string `json:"form,omitempty"`
	// Made names the column that reshaping makes from the rows' order or the columns' names, and Value the one that it
	// makes from their cells.
	Made  string `json:"made,omitempty"`
	Value string `json:"value,omitempty"`
	// Keep names the columns that are no series or period, and stay. In the numbered form they tell the series apart.
	Keep []string `json:"keep,omitempty"`
	// In the columns form, the series are those in Only or, if it is empty, all columns of numbers but those in Ignore.
	Only   []string `json:"only,omitempty"`
	Ignore []string `json:"ignore,omitempty"`
}

func (l *layout) valid() bool {
	return l.Form == longForm || (l.Form == numberedForm || l.Form == countedForm) && l.Made != "" ||
		slices.Contains([]string{columnsForm, periodsForm, yearsForm}, l.Form) && l.Made != "" && l.Value != ""
}

// keyNames lists the columns of a long table by their roles.
type keyNames struct{ time, series, targets []string }

// chooseLayout finds the table's form, puts its long form in its place, and names the keys of that.
func (r *roles) chooseLayout(k *keys) (wanted keyNames, err error) {
	t := r.table
	if len(t.Columns()) == 0 {
		return wanted, errors.New("the table has no columns")
	}
	wanted = keyNames{time: r.Time, series: r.seriesNames(), targets: r.Targets}
	if len(wanted.targets) == 0 {
		wanted.targets = r.Options.Targets
	}
	switch {
	case r.hasPeriodsAcross(wanted):
		k.Layout, wanted, err = r.periodsLayout(wanted)
	case r.hasYearsDown(wanted):
		k.Layout, wanted, err = r.yearsLayout(wanted)
	default:
		k.Layout, wanted, err = r.rowsLayout(wanted)
	}
	if err != nil {
		return wanted, err
	}
	if r.source, err = k.Layout.reshape(t); err != nil {
		return wanted, err
	}
	r.use(r.source.long)
	return wanted, nil
}

// seriesNames splits Config.Series at its commas, unless a column has that very name.
func (r *roles) seriesNames() []string {
	if r.Series == "" {
		return nil
	}
	if has(r.table, r.Series) {
		return []string{r.Series}
	}
	return strings.Split(r.Series, ",")
}

// hasPeriodsAcross reports whether the header holds the times. Names for the time and the target are then new ones.
func (r *roles) hasPeriodsAcross(wanted keyNames) bool {
	const fewest = 3
	exists := func(name string) bool { return has(r.table, name) }
	if slices.ContainsFunc(slices.Concat(wanted.time, wanted.targets), exists) {
		return false
	}
	if len(wanted.time) == 0 && len(timeColumns(r.table, wanted)) > 0 && r.Wide {
		return false
	}
	periods := periodColumns(r.table, nil)
	numbered := slices.ContainsFunc(periods, func(c *table.Column) bool { return isStepNumber(c.Name()) })
	return len(periods) >= fewest && (r.Wide || !numbered)
}

func (r *roles) periodsLayout(wanted keyNames) (layout, keyNames, error) {
	if len(wanted.time) > 1 || len(wanted.targets) > 1 || len(r.Known) > 0 {
		return layout{}, wanted, errors.New("a table with periods across the top holds one target and no known columns")
	}
	l := layout{
		Form:  periodsForm,
		Made:  cmp.Or(strings.Join(wanted.time, ""), unusedName(r.table, timeName)),
		Value: cmp.Or(strings.Join(wanted.targets, ""), unusedName(r.table, valueName)),
		Keep:  slices.Clone(wanted.series),
	}
	// The columns before the periods describe the series. Any after them, such as a total, are left out.
	columns := r.table.Columns()
	var complete []string
	for _, column := range columns[:slices.Index(columns, periodColumns(r.table, nil)[0])] {
		if r.isNamed(column, slices.Concat(r.Options.Ignore, wanted.series)) {
			continue
		}
		l.Keep = append(l.Keep, column.Name())
		if column.Missing() == 0 {
			complete = append(complete, column.Name())
		}
	}
	if wanted.series == nil {
		wanted.series = complete
	}
	if wanted.series == nil && r.table.Len() > 1 {
		return l, wanted, errors.New("the table has periods across the top, and no column before them names each row")
	}
	return l, keyNames{time: []string{l.Made}, series: wanted.series, targets: []string{l.Value}}, nil
}

// rowsLayout is the layout of a table whose rows are its times.
func (r *roles) rowsLayout(wanted keyNames) (layout, keyNames, error) {
	columns := r.table.Columns()
	counted := r.countsRows(wanted)
	switch {
	case counted:
		wanted.targets = []string{unusedName(r.table, countName)}
	case len(wanted.targets) == 0 && !r.Wide:
		wanted.targets = []string{columns[len(columns)-1].Name()}
	}
	if len(wanted.time) == 0 {
		var err error
		if wanted.time, err = r.defaultTime(wanted); err != nil {
			return layout{}, wanted, err
		}
	}
	if slices.Equal(wanted.time, []string{NoTime}) && !has(r.table, NoTime) {
		wanted.time = nil
	}
	switch {
	case r.Wide:
		return r.columnsLayout(wanted)
	case len(wanted.time) == 0:
		l := layout{Form: numberedForm, Made: unusedName(r.table, stepName), Keep: wanted.series}
		wanted.time = []string{l.Made}
		return l, wanted, nil
	case counted:
		return layout{Form: countedForm, Made: wanted.targets[0]}, wanted, nil
	}
	return layout{}, wanted, nil
}

// countsRows reports whether what is summed is the rows themselves: the target is "count" and no column has that name,
// or there is no target and the last column holds no amounts.
func (r *roles) countsRows(wanted keyNames) bool {
	if r.Sum == "" || r.Wide {
		return false
	}
	if len(wanted.targets) > 0 {
		return slices.Equal(wanted.targets, []string{countName}) && !has(r.table, countName)
	}
	columns := r.table.Columns()
	last := columns[len(columns)-1]
	return last.Kind() != table.Number || r.isNamed(last, wanted.series)
}

func (r *roles) columnsLayout(wanted keyNames) (layout, keyNames, error) {
	if len(wanted.time) == 0 {
		wanted.time = []string{unusedName(r.table, stepName)}
	}
	l := layout{
		Form:   columnsForm,
		Made:   unusedName(r.table, seriesName),
		Value:  unusedName(r.table, valueName),
		Keep:   slices.Concat(wanted.time, wanted.series, r.Known, r.Options.Features),
		Only:   wanted.targets,
		Ignore: r.Options.Ignore,
	}
	if _, err := columnsNamed(r.table, slices.Concat(r.Time, l.Ignore)); err != nil && !slices.Contains(r.Time, NoTime) {
		return l, wanted, err
	}
	return l, keyNames{time: wanted.time, series: append(wanted.series, l.Made), targets: []string{l.Value}}, nil
}

// isNamed reports whether one of the names stands for the column.
func (r *roles) isNamed(column *table.Column, names []string) bool {
	return isNamed(r.table, column, names)
}

func isNamed(t *table.Table, column *table.Column, names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		named, _ := t.Column(name)
		return named == column
	})
}

func unusedName(t *table.Table, name string) string {
	for has(t, name) {
		name += "_"
	}
	return name
}
