package parquet

import (
	"bytes"
	"math/big"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/mixden/mixden/table"
	"github.com/mixden/mixden/table/internal/typed"
)

const day = 24 * 3600 // seconds

// converter returns how a type's values become cells, or nil if they cannot.
func converter(t parquet.Type) func(parquet.Value) table.Cell {
	var logical any
	if t.LogicalType() != nil {
		logical = t.LogicalType().Value
	}
	switch logical := logical.(type) {
	case *format.DateType:
		return func(v parquet.Value) table.Cell { return typed.Time(time.Unix(integer(v)*day, 0), time.DateOnly) }
	case *format.TimeType:
		return instants(logical.Unit, typed.TimeOfDay)
	case *format.TimestampType:
		if logical.IsAdjustedToUTC {
			return instants(logical.Unit, time.RFC3339Nano)
		}
		return instants(logical.Unit, typed.LocalTime)
	case *format.DecimalType:
		return func(v parquet.Value) table.Cell { return decimalCell(v, int(logical.Scale)) }
	case *format.IntType:
		if !logical.IsSigned {
			return unsignedCell
		}
	case *format.UUIDType:
		return func(v parquet.Value) table.Cell { return typed.UUID(v.ByteArray()) }
	case *format.NullType:
		return func(parquet.Value) table.Cell { return table.Cell{} }
	case *format.GeometryType, *format.GeographyType, *format.BsonType:
		return nil
	}
	return physical[t.Kind()]
}

var physical = map[parquet.Kind]func(parquet.Value) table.Cell{
	parquet.Boolean:   func(v parquet.Value) table.Cell { return typed.Bool(v.Boolean()) },
	parquet.Int32:     func(v parquet.Value) table.Cell { return table.IntegerCell(integer(v)) },
	parquet.Int64:     func(v parquet.Value) table.Cell { return table.IntegerCell(integer(v)) },
	parquet.Int96:     int96Cell,
	parquet.Float:     func(v parquet.Value) table.Cell { return typed.Float32(v.Float()) },
	parquet.Double:    func(v parquet.Value) table.Cell { return typed.Number(v.Double()) },
	parquet.ByteArray: func(v parquet.Value) table.Cell { return table.Cell{Text: bytes.Clone(v.ByteArray())} },
}

func integer(v parquet.Value) int64 {
	if v.Kind() == parquet.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

func unsignedCell(v parquet.Value) table.Cell {
	if v.Kind() == parquet.Int32 {
		return typed.Unsigned(uint64(v.Uint32()))
	}
	return typed.Unsigned(v.Uint64())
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
	return typed.Decimal(unscaled, scale)
}

func instants(unit format.TimeUnit, layout string) func(parquet.Value) table.Cell {
	instant := func(n int64) time.Time { return time.Unix(0, n) }
	switch unit.Value.(type) {
	case *format.MilliSeconds:
		instant = time.UnixMilli
	case *format.MicroSeconds:
		instant = time.UnixMicro
	}
	return func(v parquet.Value) table.Cell { return typed.Time(instant(integer(v)), layout) }
}

// int96Cell reads Spark's timestamps: nanoseconds into a Julian day, in UTC.
func int96Cell(v parquet.Value) table.Cell {
	const julian1970 = 2440588
	words := v.Int96()
	return typed.Time(time.Unix((int64(words[2])-julian1970)*day, int64(words[1])<<32|int64(words[0])), time.RFC3339Nano)
}
