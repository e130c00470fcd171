package table

import "fmt"

// Header says whether a file's first row names its columns.
type Header uint8

// The choices of Header.
const (
	DetectHeader Header = iota
	WithHeader
	WithoutHeader
)

// Options overrides what the reader would work out by itself. The zero value
// overrides nothing. Error messages refer to each field by the flag of the
// mixden command that is given here.
type Options struct {
	// Name stands for the input in messages. The default is the file's path.
	Name string

	// Format (--input-format) is csv, json, jsonl, xlsx, parquet or arrow.
	Format string

	// Encoding (--encoding) is a WHATWG name such as windows-1252. The default
	// is UTF-8, and a byte-order mark overrides either.
	Encoding string

	// Delimiter (--delimiter) is one ASCII character or its name: comma,
	// semicolon, tab, pipe, space (runs of spaces and tabs) or none.
	Delimiter string

	// Sheet (--sheet) is a worksheet's name, or its number from 1. The default
	// is the first visible one that holds a table.
	Sheet string

	// Skip (--skip) is the number of lines above the table. If it is set, or
	// Header is WithoutHeader, no other line is taken for a title.
	Skip int

	// Header (--header yes|no) says whether the first row names the columns.
	Header Header

	// Decimal (--decimal) is "." or ",".
	Decimal string

	// DateOrder (--date-order) is dmy, mdy or ymd. It is my if Jan-20 is a month
	// and its year, and yw if 202203 is a year and its week.
	DateOrder string

	// Zone (--timezone) is the IANA name of the zone of times that state none.
	Zone string

	// Missing (--missing) lists more markers of a missing value. A number
	// matches by value.
	Missing []string

	// Verbatim names columns whose every character [Column.Verbatim] must keep.
	Verbatim []string

	// Specs describes the columns that a model was trained on, and Targets names
	// those among them that this file may lack. They help to find the header,
	// name the columns if there is none, and give each column its kind. As each
	// row is then a question to answer, empty rows inside the table are kept.
	Specs   []Spec
	Targets []string
}

// told returns the options that apply to every column.
func (o Options) told() Spec {
	return Spec{Decimal: o.Decimal, DateOrder: o.DateOrder, Zone: o.Zone, Missing: o.Missing}.clone()
}

func (o Options) validate() error {
	if o.Skip < 0 {
		return fmt.Errorf("cannot skip %d lines; pass --skip a count from 0", o.Skip)
	}
	for _, spec := range o.Specs {
		if err := spec.validate(); err != nil {
			return fmt.Errorf("column %s: %w", quote(spec.Name), err)
		}
	}
	return o.told().validate()
}
