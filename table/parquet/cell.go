package parquet

import (
	"bytes"
	"encoding/hex"
	"math/big"
	"strconv"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/mixden/mixden/table"
)

const (
	localTime = "2006-01-02T15:04:05.999999999"
	day       = 24 * 3600 // seconds
)

// converter returns how a type's values become cells, or nil if they cannot.
func converter(t parquet.Type) func(parquet.Value) table.Cell {
	var logical any
	if t.LogicalType() != nil {
		logical = t.LogicalType().Value
	}
	switch logical := logical.(type) {
	case *format.DateType:
		return func(v parquet.Value) table.Cell { return timeCell(time.Unix(integer(v)*day, 0), time.DateOnly) }
	case *format.TimeType:
		return instants(logical.Unit, "15:04:05.999999999")
	case *format.TimestampType:
		if logical.IsAdjustedToUTC {
			return instants(logical.Unit, time.RFC3339Nano)
		}
		return instants(logical.Unit, localTime)
	case *format.DecimalType:
		return func(v parquet.Value) table.Cell { return decimalCell(v, int(logical.Scale)) }
	case *format.IntType:
		if !logical.IsSigned {
			return unsignedCell
		}
	case *format.UUIDType:
		return func(v parquet.Value) table.Cell { return table.Cell{Text: uuid(v.ByteArray())} }
	case *format.NullType:
		return func(parquet.Value) table.Cell { return table.Cell{} }
	case *format.GeometryType, *format.GeographyType, *format.BsonType:
		return nil
	}
	return physical[t.Kind()]
}

var physical = map[parquet.Kind]func(parquet.Value) table.Cell{
	parquet.Boolean:   func(v parquet.Value) table.Cell { return table.Cell{Text: strconv.AppendBool(nil, v.Boolean())} },
	parquet.Int32:     func(v parquet.Value) table.Cell { return table.IntegerCell(integer(v)) },
	parquet.Int64:     func(v parquet.Value) table.Cell { return table.IntegerCell(integer(v)) },
	parquet.Int96:     int96Cell,
	parquet.Float:     floatCell,
	parquet.Double:    func(v parquet.Value) table.Cell { return number(v.Double()) },
	parquet.ByteArray: func(v parquet.Value) table.Cell { return table.Cell{Text: bytes.Clone(v.ByteArray())} },
}

func number(value float64) table.Cell { return table.Cell{Number: value, IsNumber: true} }

func integer(v parquet.Value) int64 {
	if v.Kind() == parquet.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

func unsignedCell(v parquet.Value) table.Cell {
	switch {
	case v.Kind() == parquet.Int32:
		return table.IntegerCell(int64(v.Uint32()))
	case v.Int64() < 0:
		return table.Cell{Text: strconv.AppendUint(nil, v.Uint64(), 10)}
	}
	return table.IntegerCell(v.Int64())
}

// floatCell gives a float32 the value that its text has, which is 0.1 and not
// 0.10000000149, so that it equals the same column saved as CSV.
func floatCell(v parquet.Value) table.Cell {
	var buf [32]byte
	value, _ := strconv.ParseFloat(string(strconv.AppendFloat(buf[:0], float64(v.Float()), 'e', -1, 32)), 64)
	return number(value)
}

func decimalCell(v parquet.Value, scale int) table.Cell {
	unscaled := new(big.Int)
	if v.Kind() == parquet.Int32 || v.Kind() == parquet.Int64 {
		unscaled.SetInt64(integer(v))
	} else if b := v.ByteArray(); len(b) > 0 {
		if unscaled.SetBytes(b); b[0] >= 0x80 { // two's complement
			unscaled.Sub(unscaled, new(big.Int).Lsh(big.NewInt(1), uint(8*len(b))))
		}
	}
	if scale == 0 {
		return table.Cell{Text: unscaled.Append(nil, 10)}
	}
	value, _ := strconv.ParseFloat(unscaled.String()+"e"+strconv.Itoa(-scale), 64)
	return number(value)
}

func timeCell(t time.Time, layout string) table.Cell {
	return table.Cell{Text: t.UTC().AppendFormat(nil, layout)}
}

func instants(unit format.TimeUnit, layout string) func(parquet.Value) table.Cell {
	instant := func(n int64) time.Time { return time.Unix(0, n) }
	switch unit.Value.(type) {
	case *format.MilliSeconds:
		instant = time.UnixMilli
	case *format.MicroSeconds:
		instant = time.UnixMicro
	}
	return func(v parquet.Value) table.Cell { return timeCell(instant(integer(v)), layout) }
}

// int96Cell reads Spark's timestamps: nanoseconds into a Julian day, in UTC.
func int96Cell(v parquet.Value) table.Cell {
	const julian1970 = 2440588
	words := v.Int96()
	return timeCell(time.Unix((int64(words[2])-julian1970)*day, int64(words[1])<<32|int64(words[0])), time.RFC3339Nano)
}

func uuid(b []byte) []byte {
	var text []byte
	for i := range b {
		if i == 4 || i == 6 || i == 8 || i == 10 {
			text = append(text, '-')
		}
		text = hex.AppendEncode(text, b[i:i+1])
	}
	return text
}
