package parquet

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"github.com/mixden/mixden/table"
	"github.com/mixden/mixden/table/internal/arrowmeta"
	"github.com/mixden/mixden/table/internal/typed"
)

// A field is a Parquet column, and how it becomes a column of the table.
type field struct {
	name     string
	index    int // among the file's leaves
	cell     func(parquet.Value) table.Cell
	declared table.Declared

	unsupported string // what it holds, if it can't be read
}

// hints are what a writer says about its columns beyond Parquet's own types.
type hints struct {
	types    map[string]arrowmeta.Type // by column
	pandas   map[string]string         // each column's type there
	variants map[string]bool           // the groups that hold values of any type
}

// fieldsOf describes each leaf of a file's schema.
func fieldsOf(file *parquet.File) ([]field, error) {
	h, err := readHints(file)
	if err != nil {
		return nil, err
	}
	var leaves []format.SchemaElement
	for _, element := range file.Metadata().Schema[1:] {
		if _, ok := element.LogicalType.Value.(*format.VariantType); ok {
			h.variants[element.Name] = true
		} else if element.Type.Valid && element.NumChildren.V == 0 {
			leaves = append(leaves, element)
		}
	}
	var fields []field
	for _, path := range file.Schema().Columns() {
		leaf, _ := file.Schema().Lookup(path...)
		if leaf.ColumnIndex >= len(leaves) {
			return nil, errors.New("a column has no type")
		}
		fields = append(fields, h.describe(path, leaf, leaves[leaf.ColumnIndex]))
	}
	return fields, nil
}

func (h hints) describe(path []string, leaf parquet.LeafColumn, element format.SchemaElement) field {
	f := field{name: strings.Join(path, "."), index: leaf.ColumnIndex}
	hint := h.types[f.name]
	f.declared = table.Declared{Categories: hint.Categories, Zone: hint.Zone}
	isInt64 := leaf.Node.Type().Kind() == parquet.Int64
	_, isHalf := element.LogicalType.Value.(*format.Float16Type)
	clock, isClock := element.LogicalType.Value.(*format.TimeType)
	switch pandasType := h.pandas[f.name]; {
	case leaf.MaxRepetitionLevel > 0:
		return field{name: outerName(path), unsupported: "lists or maps"}
	case slices.ContainsFunc(path, func(name string) bool { return h.variants[name] }):
		return field{name: path[0], unsupported: "variants"}
	case isInt64 && isClock && strings.HasPrefix(pandasType, "timedelta"): // as fastparquet writes them
		return f.ofDurations(unitOf(clock.Unit))
	case isInt64 && hint.Unit != 0:
		return f.ofDurations(hint.Unit)
	case element.ConvertedType.Valid && element.ConvertedType.V == deprecated.Interval:
		f.cell = intervalCell
		f.declared.Durations = true
	case isInt64 && typed.IsPeriod(pandasType):
		period := typed.Period(pandasType)
		if period == nil {
			return field{name: f.name, unsupported: fmt.Sprintf("%.40s", pandasType)}
		}
		f.cell = func(v parquet.Value) table.Cell { return period(v.Int64()) }
	case isHalf:
		f.cell = halfCell
	default:
		f.cell = converter(leaf.Node.Type())
	}
	if f.cell == nil {
		f.unsupported = "binary data"
	}
	return f
}

func (f field) ofDurations(unit time.Duration) field {
	f.cell = func(v parquet.Value) table.Cell { return typed.Duration(v.Int64(), unit) }
	f.declared.Durations = true
	return f
}

// outerName leaves off the levels that Parquet adds below a list or a map.
func outerName(path []string) string {
	if i := slices.IndexFunc(path[1:], func(name string) bool { return name == "list" || name == "key_value" }); i >= 0 {
		path = path[:1+i]
	}
	return strings.Join(path, ".")
}

func readHints(file *parquet.File) (hints, error) {
	pandas, _ := file.Lookup(typed.PandasKey)
	h := hints{types: map[string]arrowmeta.Type{}, pandas: typed.PandasTypes(pandas), variants: map[string]bool{}}
	if schema, ok := file.Lookup("ARROW:schema"); ok {
		var err error
		h.types, err = arrowTypes(schema)
		if err != nil {
			return h, fmt.Errorf("its ARROW:schema can't be read: %w", err)
		}
	}
	if text, ok := file.Lookup("org.apache.spark.sql.parquet.row.metadata"); ok {
		addSparkDurations(h.types, json.RawMessage(text), "")
	}
	return h, nil
}

// arrowTypes reads the schema that pandas, Polars and pyarrow store: a message, in base64.
func arrowTypes(schema string) (map[string]arrowmeta.Type, error) {
	message, err := base64.StdEncoding.DecodeString(schema)
	if err != nil {
		return nil, err
	}
	prefix := 4 // the head's length, after a marker in all but old files
	if len(message) >= 4 && binary.LittleEndian.Uint32(message) == 0xffffffff {
		prefix = 8
	}
	return arrowmeta.Types(message[min(prefix, len(message)):])
}

// addSparkDurations finds the intervals of days, hours, minutes or seconds in one of Spark's types.
func addSparkDurations(types map[string]arrowmeta.Type, sparkType json.RawMessage, name string) {
	var simple string
	if json.Unmarshal(sparkType, &simple) == nil {
		unit, isInterval := strings.CutPrefix(simple, "interval ")
		if isInterval && !strings.HasPrefix(unit, "year") && unit != "month" {
			types[strings.TrimPrefix(name, ".")] = arrowmeta.Type{Unit: time.Microsecond}
		}
		return
	}
	var group struct {
		Fields []struct {
			Name string
			Type json.RawMessage
		}
	}
	const deepest = 64
	if strings.Count(name, ".") < deepest && json.Unmarshal(sparkType, &group) == nil {
		for _, member := range group.Fields {
			addSparkDurations(types, member.Type, name+"."+member.Name)
		}
	}
}
