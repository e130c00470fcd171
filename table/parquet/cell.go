package parquet

import (
	"bytes"
	"encoding/binary"
	"math"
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
		unscaled.SetBytes(b)
		if b[0] >= 0x80 { // two's complement
			unscaled.Sub(unscaled, new(big.Int).Lsh(big.NewInt(1), uint(8*len(b))))
		}
	}
	return typed.Decimal(unscaled, scale)
}

func instants(unit format.TimeUnit, layout string) func(parquet.Value) table.Cell {
	tick := int64(unitOf(unit))
	perSecond := int64(time.Second) / tick
	return func(v parquet.Value) table.Cell {
		n := integer(v)
		return typed.Time(time.Unix(n/perSecond, n%perSecond*tick), layout)
	}
}

func unitOf(unit format.TimeUnit) time.Duration {
	switch unit.Value.(type) {
	case *format.MilliSeconds:
		return time.Millisecond
	case *format.MicroSeconds:
		return time.Microsecond
	}
	return time.Nanosecond
}

// intervalCell reads three counts: months, days and milliseconds.
func intervalCell(v parquet.Value) table.Cell {
	count := func(i int) int64 { return int64(binary.LittleEndian.Uint32(v.ByteArray()[4*i:])) }
	return typed.Interval(count(0), count(1), time.Duration(count(2))*time.Millisecond)
}

// halfCell reads IEEE 754's 16 bits: a sign, 5 of exponent and 10 of fraction.
func halfCell(v parquet.Value) table.Cell {
	bits := binary.LittleEndian.Uint16(v.ByteArray())
	exponent := int(bits >> 10 & 31)
	fraction := float64(bits & 1023)
	var value float64
	switch {
	case exponent == 0:
		value = math.Ldexp(fraction, -24)
	case exponent < 31:
		value = math.Ldexp(1024+fraction, exponent-25)
	case fraction == 0:
		value = math.Inf(1)
	default:
		value = math.NaN()
	}
	if bits>>15 == 1 {
		value = -value
	}
	return typed.Float32(float32(value))
}

// int96Cell reads Spark's timestamps: nanoseconds into a Julian day, in UTC.
func int96Cell(v parquet.Value) table.Cell {
	const julian1970 = 2440588
	words := v.Int96()
	nanoseconds := int64(words[1])<<32 | int64(words[0])
	return typed.Time(time.Unix((int64(words[2])-julian1970)*day, nanoseconds), time.RFC3339Nano)
}
