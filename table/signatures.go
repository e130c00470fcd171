package table

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
)

const (
	unpack = "unpack it first"
	export = "save the table as CSV or Parquet"
)

// signatures tell formats whose package may not be imported, and those that are
// unsupported. To name one is more help than a complaint about its bytes.
var signatures = []struct{ magic, format, unsupported, advice string }{
	{magic: "PK\x03\x04", format: "xlsx"},
	{magic: "PAR1", format: "parquet"},
	{magic: "\xff\xff\xff\xff", format: "arrow"},
	{magic: "ARROW1", format: "arrow"},
	{magic: "PARE", unsupported: "encrypted Parquet", advice: "decrypt it first"},
	{magic: "FEA1", unsupported: "Feather version 1", advice: "save it as version 2"},
	{magic: "\xd0\xcf\x11\xe0", unsupported: "old or encrypted Excel", advice: "save it as xlsx, with no password"},
	{magic: "\x28\xb5\x2f\xfd", unsupported: "zstd", advice: unpack},
	{magic: "\x04\x22\x4d\x18", unsupported: "LZ4", advice: unpack},
	{magic: "\xfd7zXZ", unsupported: "xz", advice: unpack},
	{magic: "BZh", unsupported: "bzip2", advice: unpack},
	{magic: "\x1f\x8b", unsupported: "gzip inside gzip", advice: unpack},
	{magic: "SQLite format", unsupported: "SQLite", advice: export},
	{magic: "ORC", unsupported: "ORC", advice: export},
	{magic: "Obj\x01", unsupported: "Avro", advice: export},
	{magic: "\x89HDF", unsupported: "HDF5", advice: export},
	{magic: "\x93NUMPY", unsupported: "NumPy's npy", advice: export},
	{magic: "\x80\x04\x95", unsupported: "Python's pickle", advice: export},
	{magic: "\x80\x05\x95", unsupported: "Python's pickle", advice: export},
	{magic: "<stata_dta>", unsupported: "Stata's dta", advice: export},
	{magic: "$FL2", unsupported: "SPSS's sav", advice: export},
}

// formatOf names the format of a file that starts with head, or returns "" for
// text, whose format shows only once it is decoded.
func (o Options) formatOf(head []byte) (string, error) {
	switch o.Format {
	case "":
	case "tsv":
		return "csv", nil
	case "json":
		return "jsonl", nil
	default:
		return o.Format, nil
	}
	// A column may be named PAR1, so a signature alone proves nothing.
	if !bytes.ContainsFunc(head, func(r rune) bool { return r < '\t' || '\r' < r && r < ' ' }) {
		return "", nil
	}
	if f, ok := formatStarting(head); ok {
		return f.Name, nil
	}
	for _, s := range signatures {
		if !strings.HasPrefix(string(head), s.magic) {
			continue
		}
		if s.unsupported != "" {
			return "", Unsupported(s.unsupported, s.advice)
		}
		return s.format, nil
	}
	return "", nil
}

// An UnsupportedError is for a sound file that uses something which can't be read.
// It matches [errors.ErrUnsupported].
type UnsupportedError struct {
	Feature string // such as "LZO compression"
	Advice  string
}

// Unsupported returns an [*UnsupportedError].
func Unsupported(feature, advice string) error { return &UnsupportedError{feature, advice} }

func (e *UnsupportedError) Error() string {
	return fmt.Sprintf("the file uses %s, which is unsupported; %s", e.Feature, e.Advice)
}

func (*UnsupportedError) Unwrap() error { return errors.ErrUnsupported }
