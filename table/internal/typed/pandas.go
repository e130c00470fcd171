package typed

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/mixden/mixden/table"
)

// PandasKey is the key under which pandas describes its columns in a file's metadata.
const PandasKey = "pandas"

// PandasTypes returns the type that each column had in pandas, such as "period[M]".
func PandasTypes(metadata string) map[string]string {
	var frame struct {
		Columns []struct {
			Name string `json:"field_name"`
			Type string `json:"numpy_type"`
		}
	}
	_ = json.Unmarshal([]byte(metadata), &frame) // most files have none
	types := make(map[string]string)
	for _, c := range frame.Columns {
		types[c.Name] = c.Type
	}
	return types
}

// A period is a length of time that pandas counts from 1970.
type period struct {
	months  int
	seconds int64
	start   int64 // of period 0, in Unix seconds
}

const day = 24 * 3600 // seconds

var periods = map[string]period{
	"period[Y-DEC]": {months: 12},
	"period[A-DEC]": {months: 12},
	"period[Q-DEC]": {months: 3},
	"period[M]":     {months: 1},
	"period[W-SUN]": {seconds: 7 * day, start: -10 * day},
	"period[D]":     {seconds: day},
	"period[h]":     {seconds: 3600},
	"period[H]":     {seconds: 3600},
	"period[min]":   {seconds: 60},
	"period[T]":     {seconds: 60},
	"period[s]":     {seconds: 1},
	"period[S]":     {seconds: 1},
}

// IsPeriod reports whether a type of pandas is a period, which a file holds as a whole number.
func IsPeriod(pandasType string) bool { return strings.HasPrefix(pandasType, "period[") }

// Period returns how such a number becomes the time at which its period starts, or
// nil if the frequency is unsupported.
func Period(pandasType string) func(n int64) table.Cell {
	p, ok := periods[pandasType]
	if !ok {
		return nil
	}
	return func(n int64) table.Cell {
		return Time(time.Unix(p.start+n*p.seconds, 0).UTC().AddDate(0, int(n)*p.months, 0), LocalTime)
	}
}
