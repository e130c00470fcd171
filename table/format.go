package table

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// A Format is a kind of file that a package of its own reads, and perhaps writes.
type Format struct {
	// Name is also the format's file extension.
	Name string

	// Magic is how each file starts. A format with none is read only on request.
	Magic string

	// Decode hands the rows of a file to a Builder.
	Decode func(b *Builder, file io.ReaderAt, size int64, opts Options) error

	// DecodeStream stands in for Decode, in a format that is read from front to back.
	// If there are both, Decode is for the files that do not start with Magic.
	DecodeStream func(b *Builder, r io.Reader) error

	// NewEncoder is nil for a format that cannot be written.
	NewEncoder func(w io.Writer) Encoder
}

// An Encoder writes one format for a [Writer], which sees to it that all tables
// have the same columns.
type Encoder interface {
	Encode(t *Table) error
	Close() error
}

var registry struct {
	sync.RWMutex
	formats []Format
}

// RegisterFormat makes a format known to [Read] and [NewWriter]. A format's
// package calls it from init.
func RegisterFormat(f Format) {
	registry.Lock()
	defer registry.Unlock()
	registry.formats = append(registry.formats, f)
}

func findFormat(match func(Format) bool) (Format, bool) {
	registry.RLock()
	defer registry.RUnlock()
	if i := slices.IndexFunc(registry.formats, match); i >= 0 {
		return registry.formats[i], true
	}
	return Format{}, false
}

func formatStarting(head []byte) (Format, bool) {
	return findFormat(func(f Format) bool { return f.Magic != "" && strings.HasPrefix(string(head), f.Magic) })
}

func formatNamed(name string) (Format, error) {
	if f, ok := findFormat(func(f Format) bool { return f.Name == name }); ok {
		return f, nil
	}
	if importPath, ok := formatPackages[name]; ok {
		return Format{}, fmt.Errorf(`this program lacks the %s format; add import _ "%s"`, name, importPath)
	}
	return Format{}, fmt.Errorf("%s is not a known format; use csv, json, jsonl, xlsx, parquet, arrow or feather",
		quote(name))
}

var formatPackages = map[string]string{
	"xlsx":    "github.com/mixden/mixden/table/xlsx",
	"parquet": "github.com/mixden/mixden/table/parquet",
	"arrow":   "github.com/mixden/mixden/table/arrow",
	"feather": "github.com/mixden/mixden/table/arrow",
}

// extensions maps each file extension to its format. Arrow has two: "arrow" is its
// stream, and "feather" its file, which is what other programs expect of x.arrow.
var extensions = map[string]string{
	"csv":     "csv",
	"tsv":     "tsv",
	"json":    "json",
	"jsonl":   "jsonl",
	"ndjson":  "jsonl",
	"xlsx":    "xlsx",
	"parquet": "parquet",
	"pq":      "parquet",
	"arrows":  "arrow",
	"arrow":   "feather",
	"feather": "feather",
	"ipc":     "feather",
}

// FormatOf returns the format that a path's extension asks for, and "csv" if it
// asks for none.
func FormatOf(path string) string { return cmp.Or(formatByExtension(path), "csv") }

func formatByExtension(path string) string {
	extension := strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))
	if name, ok := extensions[extension]; ok {
		return name
	}
	if _, err := formatNamed(extension); err == nil {
		return extension
	}
	return ""
}
