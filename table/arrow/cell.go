package arrow

import (
	"math/big"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal"
	"github.com/apache/arrow-go/v18/arrow/float16"

	"github.com/mixden/mixden/table"
	"github.com/mixden/mixden/table/internal/typed"
)

type (
	// cells gives an array's value at an index, which must not be null.
	cells  func(i int) table.Cell
	binder func(arrow.Array) cells
)

// each makes a binder for the arrays whose values are of type T.
func each[T any](cell func(T) table.Cell) binder {
	return func(a arrow.Array) cells {
		values := a.(interface{ Value(int) T })
		return func(i int) table.Cell { return cell(values.Value(i)) }
	}
}

func integer[T int8 | int16 | int32 | int64 | uint8 | uint16 | uint32](n T) table.Cell {
	return table.IntegerCell(int64(n))
}

// Text isn't copied, since the guard never reuses a batch's memory.
func text(b []byte) table.Cell { return table.Cell{Text: b} }

var plain = map[arrow.Type]binder{
	arrow.NULL:                    func(arrow.Array) cells { return func(int) table.Cell { return table.Cell{} } },
	arrow.BOOL:                    each(typed.Bool),
	arrow.INT8:                    each(integer[int8]),
	arrow.INT16:                   each(integer[int16]),
	arrow.INT32:                   each(integer[int32]),
	arrow.INT64:                   each(integer[int64]),
	arrow.UINT8:                   each(integer[uint8]),
	arrow.UINT16:                  each(integer[uint16]),
	arrow.UINT32:                  each(integer[uint32]),
	arrow.UINT64:                  each(typed.Unsigned),
	arrow.FLOAT16:                 each(func(v float16.Num) table.Cell { return typed.Float32(v.Float32()) }),
	arrow.FLOAT32:                 each(typed.Float32),
	arrow.FLOAT64:                 each(typed.Number),
	arrow.STRING:                  each(func(s string) table.Cell { return text([]byte(s)) }),
	arrow.LARGE_STRING:            each(func(s string) table.Cell { return text([]byte(s)) }),
	arrow.STRING_VIEW:             each(func(s string) table.Cell { return text([]byte(s)) }),
	arrow.BINARY:                  each(text),
	arrow.LARGE_BINARY:            each(text),
	arrow.BINARY_VIEW:             each(text),
	arrow.INTERVAL_DAY_TIME:       each(dayTimeCell),
	arrow.INTERVAL_MONTH_DAY_NANO: each(monthDayNanoCell),
	arrow.DATE32:                  each(func(d arrow.Date32) table.Cell { return typed.Time(d.ToTime(), time.DateOnly) }),
	arrow.DATE64:                  each(func(d arrow.Date64) table.Cell { return typed.Time(d.ToTime(), time.DateOnly) }),
}

func dayTimeCell(v arrow.DayTimeInterval) table.Cell {
	return typed.Interval(0, int64(v.Days), time.Duration(v.Milliseconds)*time.Millisecond)
}

func monthDayNanoCell(v arrow.MonthDayNanoInterval) table.Cell {
	return typed.Interval(int64(v.Months), int64(v.Days), time.Duration(v.Nanoseconds))
}

// declaredBy takes a dictionary for categories, which is how pandas, Polars and R store them, unless it holds times.
func declaredBy(t arrow.DataType) table.Declared {
	dictionary, isDictionary := t.(*arrow.DictionaryType)
	if isDictionary {
		t = dictionary.ValueType
	}
	switch t := t.(type) {
	case *arrow.TimestampType:
		return table.Declared{Zone: t.TimeZone}
	case *arrow.DurationType, *arrow.DayTimeIntervalType, *arrow.MonthDayNanoIntervalType:
		return table.Declared{Durations: true}
	case *arrow.Date32Type, *arrow.Date64Type, *arrow.Time32Type, *arrow.Time64Type:
		return table.Declared{}
	}
	return table.Declared{Categories: isDictionary}
}

// periodBinder is binderOf for the periods of pandas.
func periodBinder(pandasType string) binder {
	if period := typed.Period(pandasType); period != nil {
		return each(period)
	}
	return nil
}

// binderOf returns how a field's values become cells, or nil if they cannot.
func binderOf(f arrow.Field) binder {
	switch t := f.Type.(type) {
	case *arrow.TimestampType:
		if t.TimeZone == "" {
			return instants[arrow.Timestamp](t.Unit, typed.LocalTime)
		}
		return instants[arrow.Timestamp](t.Unit, time.RFC3339Nano)
	case *arrow.DurationType:
		return each(func(n arrow.Duration) table.Cell { return typed.Duration(int64(n), t.Unit.Multiplier()) })
	case *arrow.Time32Type:
		return instants[arrow.Time32](t.Unit, typed.TimeOfDay)
	case *arrow.Time64Type:
		return instants[arrow.Time64](t.Unit, typed.TimeOfDay)
	case *arrow.Decimal32Type:
		return decimals(t.Scale, func(n decimal.Decimal32) *big.Int { return big.NewInt(int64(n)) })
	case *arrow.Decimal64Type:
		return decimals(t.Scale, func(n decimal.Decimal64) *big.Int { return big.NewInt(int64(n)) })
	case *arrow.Decimal128Type:
		return decimals(t.Scale, decimal.Decimal128.BigInt)
	case *arrow.Decimal256Type:
		return decimals(t.Scale, decimal.Decimal256.BigInt)
	case *arrow.DictionaryType:
		return lookUp(binderOf(arrow.Field{Type: t.ValueType}))
	case *arrow.FixedSizeBinaryType:
		if name, _ := f.Metadata.GetValue("ARROW:extension:name"); name == "arrow.uuid" {
			return each(typed.UUID)
		}
	}
	return plain[f.Type.ID()]
}

func instants[T ~int32 | ~int64](unit arrow.TimeUnit, layout string) binder {
	return each(func(n T) table.Cell { return typed.Time(arrow.Timestamp(n).ToTime(unit), layout) })
}

func decimals[T any](scale int32, unscaled func(T) *big.Int) binder {
	return each(func(n T) table.Cell { return typed.Decimal(unscaled(n), int(scale)) })
}

func lookUp(bind binder) binder {
	if bind == nil {
		return nil
	}
	return func(a arrow.Array) cells {
		codes := a.(*array.Dictionary)
		level := withNulls(codes.Dictionary(), bind(codes.Dictionary()))
		return func(i int) table.Cell { return level(codes.GetValueIndex(i)) }
	}
}
