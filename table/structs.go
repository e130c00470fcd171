package table

import (
	"cmp"
	"database/sql/driver"
	"encoding"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"time"
)

// FromStructs returns a table with a row for each struct, or pointer to one, and a
// column for each exported field.
//
//	type House struct {
//		Area  float64  `table:"area"`
//		Zip   int      `table:"zip,category"`
//		Price *float64 `json:"price"`
//		Notes []string `table:"-"`
//	}
//
// A column is named by the field's table tag, or else by its json tag or its name,
// and "-" leaves it out. Numbers are numbers, a [time.Time] is a time, and a
// [time.Duration] is a number of seconds. Strings, booleans and types that
// implement [encoding.TextMarshaler] are categories, as is any field with the
// option "category". A field of a nested struct is the column "outer.inner", and
// one of an embedded struct keeps its own name.
//
// A nil pointer, NaN, "", the zero time and a null of package database/sql are missing values.
func FromStructs[T any](rows []T) (*Table, error) {
	rowType := pointedTo(reflect.TypeFor[T]())
	if rowType.Kind() != reflect.Struct {
		return nil, fmt.Errorf("the rows are of type %v, which is not a struct", rowType)
	}
	fields, err := structFields(rowType, structField{})
	if err != nil {
		return nil, err
	}
	if len(fields) == 0 {
		return nil, fmt.Errorf("the type %v has no exported fields", rowType)
	}
	columns := make([]*Column, len(fields))
	for j, f := range fields {
		columns[j], err = f.column(reflect.ValueOf(rows))
		if err != nil {
			return nil, err
		}
	}
	return New(columns...)
}

var (
	timeType      = reflect.TypeFor[time.Time]()
	durationType  = reflect.TypeFor[time.Duration]()
	valuerType    = reflect.TypeFor[driver.Valuer]()
	marshalerType = reflect.TypeFor[encoding.TextMarshaler]()
)

// A structField is a field that becomes a column, or a struct on the way to one.
type structField struct {
	spec   Spec
	index  []int          // to the field, through any nested structs
	within []reflect.Type // those structs
}

// structFields lists the columns that a struct holds.
func structFields(t reflect.Type, outer structField) ([]structField, error) {
	if slices.Contains(outer.within, t) {
		return nil, fmt.Errorf("field %s holds the struct that it is in; tag it `table:\"-\"`", outer.spec.Name)
	}
	var fields []structField
	for member := range t.Fields() {
		tag := cmp.Or(member.Tag.Get("table"), member.Tag.Get("json"))
		isEmbedded := member.Anonymous && pointedTo(member.Type).Kind() == reflect.Struct
		if tag == "-" || !member.IsExported() && !isEmbedded {
			continue
		}
		name, options, _ := strings.Cut(tag, ",")
		f := structField{
			spec:   Spec{Name: qualify(outer.spec.Name, cmp.Or(name, member.Name))},
			index:  slices.Concat(outer.index, member.Index),
			within: append(slices.Clip(outer.within), t),
		}
		valueType := valueTypeOf(member.Type)
		if kind, ok := kindOfType(valueType); ok && member.IsExported() {
			f.spec.Kind = kind
			f.spec.Duration = valueType == durationType
			if slices.Contains(strings.Split(options, ","), "category") {
				f.spec = Spec{Name: f.spec.Name, Kind: Category}
			}
			fields = append(fields, f)
			continue
		}
		if valueType.Kind() != reflect.Struct {
			return nil, fmt.Errorf("field %s is of type %v, which no column can hold; tag it `table:\"-\"`",
				f.spec.Name, member.Type)
		}
		if isEmbedded && name == "" {
			f.spec.Name = outer.spec.Name
		}
		inner, err := structFields(valueType, f)
		if err != nil {
			return nil, err
		}
		fields = append(fields, inner...)
	}
	return fields, nil
}

func qualify(outer, inner string) string {
	if outer == "" {
		return inner
	}
	return outer + "." + inner
}

func pointedTo(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}

// isNullable recognises sql.NullFloat64 and its kin, which hold a value and then Valid.
func isNullable(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && t.Implements(valuerType) && t.NumField() == 2 &&
		t.Field(0).IsExported() && t.Field(1).Name == "Valid" && t.Field(1).Type.Kind() == reflect.Bool
}

// valueTypeOf returns the type that a field has when it is not missing.
func valueTypeOf(t reflect.Type) reflect.Type {
	t = pointedTo(t)
	if isNullable(t) {
		return t.Field(0).Type
	}
	return t
}

func kindOfType(t reflect.Type) (Kind, bool) {
	zero := reflect.Zero(t)
	switch {
	case t == timeType:
		return Time, true
	case t.Kind() == reflect.String || t.Kind() == reflect.Bool || t.Implements(marshalerType):
		return Category, true
	}
	return Number, zero.CanInt() || zero.CanUint() || zero.CanFloat()
}

// valueIn returns the field of a row, unless it is nil or null.
func (f structField) valueIn(row reflect.Value) (reflect.Value, bool) {
	row = reflect.Indirect(row)
	if !row.IsValid() {
		return row, false
	}
	value, err := row.FieldByIndexErr(f.index)
	value = reflect.Indirect(value)
	switch {
	case err != nil || !value.IsValid() || value.Kind() == reflect.Interface && value.IsNil():
		return value, false
	case isNullable(value.Type()):
		return value.Field(0), value.Field(1).Bool()
	}
	return value, true
}

func (f structField) column(rows reflect.Value) (*Column, error) {
	if f.spec.Kind != Category {
		values := slices.Repeat([]float64{math.NaN()}, rows.Len())
		for row := range values {
			if value, ok := f.valueIn(rows.Index(row)); ok {
				values[row] = floatOf(value)
			}
		}
		return ownFloats(f.spec, values, nil), nil
	}
	texts := make([]string, rows.Len())
	for row := range texts {
		value, ok := f.valueIn(rows.Index(row))
		if !ok {
			continue
		}
		text, err := textOf(value)
		if err != nil {
			return nil, fmt.Errorf("row %d: field %s: %w", row+1, f.spec.Name, err)
		}
		texts[row] = text
	}
	return Categories(f.spec.Name, texts), nil
}

func floatOf(value reflect.Value) float64 {
	switch {
	case value.Type() == timeType:
		t, _ := reflect.TypeAssert[time.Time](value)
		return timeValue(t)
	case value.Type() == durationType:
		return time.Duration(value.Int()).Seconds()
	case value.CanInt():
		return float64(value.Int())
	case value.CanUint():
		return float64(value.Uint())
	}
	return value.Float()
}

func textOf(value reflect.Value) (string, error) {
	if marshaler, ok := reflect.TypeAssert[encoding.TextMarshaler](value); ok {
		text, err := marshaler.MarshalText()
		return string(text), err
	}
	if value.CanFloat() && math.IsNaN(value.Float()) {
		return "", nil
	}
	return fmt.Sprint(value), nil
}
