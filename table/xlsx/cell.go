package xlsx

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/mixden/mixden/table"
)

// A meaning is what a cell's number format says that its number is.
type meaning int

const (
	plain meaning = iota
	date
	timeOfDay
)

// An interpreter turns stored values into cells.
type interpreter struct {
	file     *excelize.File
	from1904 bool
	meanings map[int]meaning // by style
}

func newInterpreter(file *excelize.File) *interpreter {
	props, _ := file.GetWorkbookProps()
	return &interpreter{file: file, from1904: props.Date1904 != nil && *props.Date1904, meanings: make(map[int]meaning)}
}

func (in *interpreter) cell(stored string, info cellInfo) table.Cell {
	if info.kind == "b" && stored != "" {
		return table.Cell{Text: strconv.AppendBool(nil, stored == "1" || stored == "true")}
	}
	if !info.isNumber() || stored == "" {
		return table.Cell{Text: []byte(stored)}
	}
	value, err := strconv.ParseFloat(stored, 64)
	if err != nil {
		return table.Cell{Text: []byte(stored)}
	}
	const lastDay = 2958465 // 31 December 9999
	if m := in.meaning(info.style); m != plain && 0 <= value && value <= lastDay {
		return table.Cell{Text: in.timeText(value, m)}
	}
	return table.Cell{Number: value, IsNumber: true}
}

// timeText spells a count of days. It keeps milliseconds, as Excel does and
// excelize.ExcelDateToTime does not.
func (in *interpreter) timeText(days float64, m meaning) []byte {
	epoch := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	if in.from1904 {
		epoch = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	} else if days < 60 { // Excel counts a 29 February 1900
		epoch = epoch.AddDate(0, 0, 1)
	}
	t := time.UnixMilli(epoch.UnixMilli() + int64(math.Round(days*24*3600*1000))).UTC()
	switch {
	case m == timeOfDay && days < 1:
		return t.AppendFormat(nil, "15:04:05.999")
	case t.Equal(t.Truncate(24 * time.Hour)):
		return t.AppendFormat(nil, time.DateOnly)
	}
	return t.AppendFormat(nil, "2006-01-02 15:04:05.999")
}

func (in *interpreter) meaning(id int) meaning {
	m, ok := in.meanings[id]
	if !ok {
		if style, err := in.file.GetStyle(id); err == nil && style.CustomNumFmt != nil {
			m = meaningOfCode(*style.CustomNumFmt)
		} else if err == nil {
			m = meaningOfBuiltIn(style.NumFmt)
		}
		in.meanings[id] = m
	}
	return m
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
