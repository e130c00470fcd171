// Package typed makes cells of the values that Parquet and Arrow share, so that a
// table means the same in both, and in CSV.
package typed

import (
	"encoding/hex"
	"math"
	"math/big"
	"strconv"
	"time"

	"github.com/mixden/mixden/table"
)

// The layouts of times that have no zone.
const (
	LocalTime = "2006-01-02T15:04:05.999999999"
	TimeOfDay = "15:04:05.999999999"
)

// Number returns the cell for a float64.
func Number(value float64) table.Cell { return table.Cell{Number: value, IsNumber: true} }

// Float32 gives a float32 the value that its text has, which is 0.1 and not 0.10000000149.
func Float32(value float32) table.Cell {
	var buf [32]byte
	wide, _ := strconv.ParseFloat(string(strconv.AppendFloat(buf[:0], float64(value), 'e', -1, 32)), 64)
	return Number(wide)
}

// Unsigned is [table.IntegerCell] for a uint64.
func Unsigned(n uint64) table.Cell {
	if n > math.MaxInt64 {
		return table.Cell{Text: strconv.AppendUint(nil, n, 10)}
	}
	return table.IntegerCell(int64(n))
}

// Bool returns the cell "true" or "false".
func Bool(value bool) table.Cell { return table.Cell{Text: strconv.AppendBool(nil, value)} }

// Decimal returns the cell for unscaled / 10^scale. A whole number keeps its digits.
func Decimal(unscaled *big.Int, scale int) table.Cell {
	if scale == 0 {
		return table.Cell{Text: unscaled.Append(nil, 10)}
	}
	value, _ := strconv.ParseFloat(unscaled.String()+"e"+strconv.Itoa(-scale), 64)
	return Number(value)
}

// Time returns the cell for an instant, as a clock in UTC shows it. One that has no
// year of four digits, as infinity has not, becomes the nearest date that has.
func Time(t time.Time, layout string) table.Cell {
	t = t.UTC()
	switch {
	case t.Year() > 9999:
		return table.Cell{Text: []byte("9999-12-31")}
	case t.Year() < 1:
		return table.Cell{Text: []byte("0001-01-01")}
	case layout == TimeOfDay && t.Unix() >= day: // 24:00
		layout = LocalTime
	}
	return table.Cell{Text: t.AppendFormat(make([]byte, 0, len(layout)), layout)}
}

// Duration returns the cell for a count of some unit, in seconds.
func Duration(n int64, unit time.Duration) table.Cell {
	return Number(float64(n) / float64(time.Second/unit))
}

var monthsCell = table.UnreadableCell("is an interval of months, which have no fixed length",
	"write it in days or seconds")

// Interval returns the cell for an interval of SQL, in seconds.
func Interval(months, days int64, rest time.Duration) table.Cell {
	if months != 0 {
		return monthsCell
	}
	return Number(float64(days)*day + rest.Seconds())
}

// UUID returns the cell for 16 bytes, in the usual five groups.
func UUID(b []byte) table.Cell {
	var text []byte
	for i := range b {
		if i == 4 || i == 6 || i == 8 || i == 10 {
			text = append(text, '-')
		}
		text = hex.AppendEncode(text, b[i:i+1])
	}
	return table.Cell{Text: text}
}

// Microseconds converts a time column's value for a file.
func Microseconds(seconds float64) int64 { return int64(math.Round(seconds * 1e6)) }
