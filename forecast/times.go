package forecast

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mixden/mixden/internal/calendar"
	"github.com/mixden/mixden/internal/schema"
	"github.com/mixden/mixden/table"
)

var isoWeek = regexp.MustCompile(`^\s*\d{4}-?W\d\d\s*$`)

// timeKind takes numbers for steps, unless they all spell months, weeks or days, as 202403 and 20240331 do.
func timeKind(column *table.Column) table.Kind {
	if column.Kind() != table.Number {
		return table.Time
	}
	unpacked := slices.ContainsFunc(column.Floats(), func(x float64) bool {
		return !(x > 1900_00 && x < 2200_00 || x > 1900_00_00 && x < 2200_00_00)
	})
	if unpacked {
		return table.Number
	}
	if _, err := column.As(table.Spec{Name: column.Name(), Kind: table.Time}); err != nil {
		return table.Number
	}
	return table.Time
}

// The parts of a date that a column can hold.
const (
	yearPart    = "year"
	quarterPart = "quarter"
	monthPart   = "month"
	weekPart    = "week"
	dayPart     = "day"
	hourPart    = "hour"
)

// partForms lists the sets of parts that make a time. Beside a year alone, the day is the day of the year.
var partForms = [][]string{
	{yearPart, quarterPart},
	{yearPart, monthPart},
	{yearPart, weekPart},
	{yearPart, dayPart},
	{yearPart, monthPart, dayPart},
	{yearPart, monthPart, dayPart, hourPart},
}

// partNames maps the usual names of columns to the parts that they hold.
var partNames = map[string]string{
	"year": yearPart, "yr": yearPart, "quarter": quarterPart, "qtr": quarterPart, "month": monthPart,
	"week": weekPart, "wk": weekPart, "day": dayPart, "hour": hourPart, "hr": hourPart,
}

func partsFit(parts []string) bool {
	sorted := slices.Sorted(slices.Values(parts))
	return slices.ContainsFunc(partForms, func(form []string) bool {
		return slices.Equal(sorted, slices.Sorted(slices.Values(form)))
	})
}

func holdsYears(column *table.Column) bool {
	other := func(x float64) bool { return !calendar.IsYear(x) && !math.IsNaN(x) }
	return column.Kind() == table.Number && !slices.ContainsFunc(column.Floats(), other)
}

// partsOf says which part of a date each column holds: by its name or, failing that, by its place and its values.
func partsOf(columns []*table.Column) ([]string, error) {
	parts := make([]string, len(columns))
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = column.Name()
		parts[i] = partNamed(column.Name())
		switch {
		case holdsYears(column):
			parts[i] = yearPart
		case parts[i] != "" && parts[i] != yearPart:
		case len(columns) > 2:
			parts[i] = partForms[len(partForms)-1][min(i, 3)]
		default:
			parts[i] = partByValues(column)
		}
	}
	if !partsFit(parts) {
		return nil, fmt.Errorf("the columns %s seem to hold %s, which make no time; --time takes a year with its "+
			"quarter, month, week or day, or a year, month and day", quoted(names), strings.Join(parts, ", "))
	}
	return parts, nil
}

// partNamed returns the part that the first telling word of a name stands for, as in "week_of_year", or "".
func partNamed(name string) string {
	for word := range strings.FieldsFuncSeq(table.Fold(name), func(r rune) bool { return r < 'a' || r > 'z' }) {
		if part, ok := partNames[word]; ok {
			return part
		}
	}
	return ""
}

func partByValues(column *table.Column) string {
	var highest float64
	for _, value := range partValues(column) {
		if value > highest {
			highest = value
		}
	}
	switch {
	case highest <= 4 && !slices.ContainsFunc(column.Levels(), func(level string) bool { return monthNamed(level) > 0 }):
		return quarterPart
	case highest <= 12:
		return monthPart
	case highest <= 53:
		return weekPart
	}
	return dayPart
}

// partValues returns a part's numbers. Text can be a month's name, or a number after a letter, as in Q3 and W07.
func partValues(column *table.Column) []float64 {
	if column.Kind() != table.Category {
		return column.Floats()
	}
	levels := []float64{math.NaN()} // for a blank, whose code is -1
	for _, level := range column.Levels() {
		number, err := strconv.Atoi(strings.TrimLeft(table.Fold(level), "qmwk "))
		if err != nil {
			number = monthNamed(level)
		}
		levels = append(levels, float64(number))
	}
	values := make([]float64, column.Len())
	for row, code := range column.Codes() {
		values[row] = levels[code+1]
	}
	return values
}

// monthNamed returns the number of an English month, from three or more of its letters, or 0.
func monthNamed(text string) int {
	text = strings.TrimSuffix(table.Fold(text), ".")
	for month := time.January; month <= time.December; month++ {
		if len(text) >= 3 && strings.HasPrefix(strings.ToLower(month.String()), text) {
			return int(month)
		}
	}
	return 0
}

// times returns each row's time.
func (k *keys) times(t *table.Table, zone *time.Location) ([]float64, error) {
	values := make([][]float64, len(k.Time))
	for i, spec := range k.Time {
		column, err := schema.Column(t, spec)
		if err != nil {
			return nil, err
		}
		values[i] = partValues(column)
		if row := slices.IndexFunc(values[i], func(x float64) bool { return !(math.Abs(x) < 1e18) }); row >= 0 {
			return nil, fmt.Errorf("%s: column %q: %q is no time; every row needs one",
				t.Where(row), spec.Name, column.Text(row))
		}
	}
	switch {
	case k.Parts != nil:
		return k.joinParts(t, values, zone)
	case len(values) == 2:
		return k.addHours(t, values[0], values[1], zone)
	}
	return slices.Clone(values[0]), nil
}

func (k *keys) addHours(t *table.Table, dates, hours []float64, zone *time.Location) ([]float64, error) {
	times := make([]float64, len(dates))
	for row, hour := range hours {
		if k.Time[1].Kind == table.Time {
			hour = hourOf(time.Unix(int64(hour), 0).In(zone))
		}
		if hour < 0 || hour > 24 {
			return nil, fmt.Errorf("%s: column %q: %v is no hour from 0 to 24", t.Where(row), k.Time[1].Name, hour)
		}
		times[row] = calendar.AtHour(dates[row], hour, zone)
	}
	return times, nil
}

func hourOf(at time.Time) float64 {
	return float64(at.Hour()) + float64(60*at.Minute()+at.Second())/3600
}

// joinParts returns the time that each row's parts make. It is right if it splits into those parts again.
func (k *keys) joinParts(t *table.Table, values [][]float64, zone *time.Location) ([]float64, error) {
	times := make([]float64, t.Len())
	for row := range times {
		part := func(name string, otherwise float64) float64 {
			if i := slices.Index(k.Parts, name); i >= 0 {
				return min(max(values[i][row], -1), 1e4)
			}
			return otherwise
		}
		year := int(part(yearPart, 0))
		day := int(part(dayPart, 1))
		if slices.Contains(k.Parts, weekPart) {
			// ISO week 1 holds 4 January.
			weekday := (int(time.Date(year, 1, 4, 0, 0, 0, 0, time.UTC).Weekday()) + 6) % 7
			day = 4 - weekday + 7*(int(part(weekPart, 1))-1)
		}
		date := calendar.Midnight(year, time.Month(part(monthPart, 3*part(quarterPart, 1)-2)), day, zone)
		hour := part(hourPart, 0)
		for i, name := range k.Parts {
			if name == hourPart && (hour < 0 || hour > 24) || name != hourPart && k.partOf(date, name) != values[i][row] {
				return nil, k.noSuchDate(t, row)
			}
		}
		times[row] = calendar.AtHour(float64(date.Unix()), hour, zone)
	}
	return times, nil
}

func (k *keys) noSuchDate(t *table.Table, row int) error {
	var cells []string
	for i, spec := range k.Time {
		column, _ := t.Column(spec.Name) // it has just been read
		cells = append(cells, k.Parts[i]+" "+column.Text(row))
	}
	advice := "correct it"
	if slices.Contains(k.Parts, weekPart) {
		advice = "weeks are those of ISO 8601, so give each week's date if yours are not"
	}
	return fmt.Errorf("%s: there is no %s; %s", t.Where(row), strings.Join(cells, ", "), advice)
}

// partOf returns one part of a time.
func (k *keys) partOf(at time.Time, part string) float64 {
	year, week := at.ISOWeek()
	switch {
	case part == yearPart && slices.Contains(k.Parts, weekPart):
		return float64(year)
	case part == yearPart:
		return float64(at.Year())
	case part == quarterPart:
		return float64((at.Month() + 2) / 3)
	case part == monthPart:
		return float64(at.Month())
	case part == weekPart:
		return float64(week)
	case part == dayPart && slices.Contains(k.Parts, monthPart):
		return float64(at.Day())
	case part == dayPart:
		return float64(at.YearDay())
	}
	return hourOf(at)
}

// zone returns the zone that a table's times are local to: the one that their offsets show, or else the usual one.
// Times in UTC say nothing of the local clock.
func (k *keys) zone(t *table.Table, usual string) (*time.Location, error) {
	zone, err := time.LoadLocation(usual)
	if err != nil || !k.Stated {
		return zone, err
	}
	column, err := schema.Column(t, k.Time[0])
	if err != nil {
		return nil, err
	}
	offsets := statedOffsets(column)
	if !slices.ContainsFunc(offsets, func(offset float64) bool { return math.Abs(offset) > 0 }) {
		return zone, nil
	}
	return calendar.ZoneOf(column.Floats(), offsets, zone), nil
}

var statedOffset = regexp.MustCompile(`:\d\d[\d.:\s]*(?:UTC|GMT)?(?:Z|([+-])(\d\d):?(\d\d)?)\s*$`)

// statedOffsets returns the offset that each cell states, in seconds, or nil if the first states none.
func statedOffsets(column *table.Column) []float64 {
	if column.Len() == 0 || !statedOffset.MatchString(firstCell(column)) {
		return nil
	}
	cells := column.Verbatim()
	offsets := make([]float64, column.Len())
	for row := range offsets {
		offsets[row] = math.NaN()
		if match := statedOffset.FindStringSubmatch(cells.Text(row)); match != nil {
			offset, _ := time.ParseDuration(match[1] + "0" + match[2] + "h0" + match[3] + "m")
			offsets[row] = offset.Seconds()
		}
	}
	return offsets
}
