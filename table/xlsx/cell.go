package xlsx

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/mixden/mixden/table"
)

// A meaning is what a cell's number format says that its number is.
type meaning int

const (
	plain meaning = iota
	date
	timeOfDay
)

var uncalculated = table.UnreadableCell("holds a formula that was never calculated",
	"open the workbook in Excel and save it")

func (w *workbook) isUncalculated(c storedCell) bool {
	return c.hasFormula && (w.stale || !c.hasValue || c.value == "" && c.isNumber())
}

func (w *workbook) isFilled(c storedCell) bool { return c.value != "" || w.isUncalculated(c) }

// appendRow appends a row's cells, up to the last that is filled.
func (w *workbook) appendRow(row []table.Cell, stored []storedCell) ([]table.Cell, error) {
	for _, c := range stored {
		if !w.isFilled(c) {
			continue
		}
		cell, err := w.cell(c)
		if err != nil {
			return nil, err
		}
		if cell.IsNumber || len(cell.Text) > 0 {
			row = append(row, make([]table.Cell, c.column-len(row))...)
			row[c.column-1] = cell
		}
	}
	return row, nil
}

func (w *workbook) cell(c storedCell) (table.Cell, error) {
	switch {
	case w.isUncalculated(c):
		return uncalculated, nil
	case c.kind == "s":
		i, err := strconv.Atoi(strings.TrimSpace(c.value))
		if err != nil || i < 0 || i >= len(w.strings) {
			return table.Cell{}, fmt.Errorf("there is no shared string %.20q", c.value)
		}
		return table.Cell{Text: w.strings[i]}, nil
	case c.kind == "b":
		return table.Cell{Text: strconv.AppendBool(nil, isTrue(c.value))}, nil
	case c.kind == "str":
		return table.Cell{Text: []byte(unescape(c.value))}, nil
	}
	value, err := strconv.ParseFloat(c.value, 64)
	if err != nil || !c.isNumber() {
		return table.Cell{Text: []byte(c.value)}, nil
	}
	const endOfDays = 2958466 // 1 January 10000
	if m := w.meaning(c.style); m != plain && 0 <= value && value < endOfDays {
		return table.Cell{Text: w.timeText(value, m)}, nil
	}
	return table.Cell{Number: value, IsNumber: true}, nil
}

func (w *workbook) meaning(style int) meaning {
	if style < 0 || style >= len(w.meanings) {
		return plain
	}
	return w.meanings[style]
}

// timeText spells a count of days, to the millisecond as Excel does.
func (w *workbook) timeText(days float64, m meaning) []byte {
	// A time of day may run past midnight, as 24:00 does. One far past it has a date that isn't shown.
	hasDate := m == date || days >= 366
	epoch := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	switch {
	case !hasDate:
		epoch = time.Unix(0, 0)
	case w.from1904:
		epoch = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	case days < 60: // Excel counts a 29 February 1900
		epoch = epoch.AddDate(0, 0, 1)
	}
	t := time.UnixMilli(epoch.UnixMilli() + int64(math.Round(days*24*3600*1000))).UTC()
	switch {
	case !hasDate && t.YearDay() == 1 && t.Year() == 1970:
		return t.AppendFormat(nil, "15:04:05.999")
	case t.Equal(t.Truncate(24 * time.Hour)):
		return t.AppendFormat(nil, time.DateOnly)
	}
	return t.AppendFormat(nil, "2006-01-02 15:04:05.999")
}

// meaningOfBuiltIn knows the numbered formats, with those of East Asian locales.
func meaningOfBuiltIn(id int) meaning {
	switch {
	case 18 <= id && id <= 21, 32 <= id && id <= 35, id == 45, id == 47:
		return timeOfDay
	case 14 <= id && id <= 22, 27 <= id && id <= 36, 50 <= id && id <= 58:
		return date
	}
	return plain
}

var (
	// literals are the parts of a format code that do not stand for the value.
	literals = regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]]*\]|general`)
	elapsed  = regexp.MustCompile(`\[(h+|m+|s+)\]`)
)

func meaningOfCode(code string) meaning {
	code = strings.ToLower(code)
	fields := literals.ReplaceAllString(code, "")
	switch {
	case elapsed.MatchString(code), strings.ContainsAny(fields, "#?"):
		return plain
	case strings.ContainsAny(fields, "yd"):
		return date
	case strings.ContainsAny(fields, "hs"):
		return timeOfDay
	case strings.Contains(fields, "mm"):
		return date
	}
	return plain
}
