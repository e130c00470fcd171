package cli

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"unicode"

	"github.com/spf13/cobra"
	"golang.org/x/term"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"github.com/mixden/mixden/internal/atomicfile"
	"github.com/mixden/mixden/internal/bridge"
	"github.com/mixden/mixden/table"
)

// errReaderLeft means that standard output was a pipe whose reader had all it wanted, as head does.
var errReaderLeft = errors.New("standard output was closed")

var tableFormats = []string{"csv", "tsv", "json", "jsonl", "parquet", "arrow", "feather", textFormat}

// Extensions that promise what no output is. CSV under such a name would open nowhere.
var (
	packedExtensions  = strings.Fields(".gz .bz2 .xz .zst .lz4 .zip")
	foreignExtensions = strings.Fields(".xls .xlsb .xlsm .ods .orc .avro .h5 .hdf5 .npy .npz .pkl .pickle " +
		".rds .rdata .dta .sav .mat .db .sqlite .duckdb")
)

// An output is where a result goes. The zero output is standard output.
type output struct {
	path   string
	format string // of a table
	json   bool   // of a report
}

func (o *output) pathOption() option {
	return option{"output o", to(&o.path, word), "write to `FILE` (default: standard output)", files}
}

// declareTable adds the flags of a command whose result is a table.
func (o *output) declareTable(cmd *cobra.Command, more ...option) {
	declare(cmd, "Output", append([]option{o.pathOption(),
		choice("format", &o.format, "the `FORMAT` (default: by the file's extension, or csv)", tableFormats...),
	}, more...))
}

// declareReport adds the flags of a command whose result is text or JSON.
func (o *output) declareReport(cmd *cobra.Command) {
	declare(cmd, "Output", []option{o.pathOption(), {"json", on(&o.json), "write JSON, with every number in full", nil}})
}

func (o output) isStandard() bool { return o.path == "" || o.path == standard }

// check finds out before any work is done whether the output can be written, and
// that it is none of the inputs. Empty paths among those are skipped.
func (o output) check(inputs ...string) error {
	if err := checkInputs(inputs); err != nil {
		return err
	}
	existing, _ := statOr(os.Stdout, cmp.Or(o.path, standard))
	if existing != nil && !existing.Mode().IsRegular() && !existing.IsDir() {
		return nil // a device or a pipe holds nothing to lose, and opening it twice would disturb it
	}
	for _, path := range inputs {
		info, err := statOr(os.Stdin, path)
		switch {
		case err != nil:
		case existing != nil && os.SameFile(info, existing):
			return wrongf("the output would overwrite the input %s; choose another name", path)
		case info.IsDir() && !o.isStandard() && isWithin(o.path, info):
			return wrongf("the output would become a part of the input %s; choose another folder", path)
		}
	}
	if o.isStandard() {
		return nil
	}
	return atomicfile.Check(o.path)
}

func statOr(stream *os.File, path string) (os.FileInfo, error) {
	if path == standard {
		return stream.Stat()
	}
	return os.Stat(path)
}

// isWithin reports whether a path, which need not exist yet, lies in a folder or below it.
func isWithin(path string, folder os.FileInfo) bool {
	path, _ = filepath.Abs(path)
	for dir := filepath.Dir(path); dir != path; path, dir = dir, filepath.Dir(dir) {
		if info, err := os.Stat(dir); err == nil && os.SameFile(info, folder) {
			return true
		}
	}
	return false
}

// samePlace reports whether two paths name one entry of one folder, which need not exist yet.
func samePlace(a, b string) bool {
	folderA, errA := os.Stat(filepath.Dir(a))
	folderB, errB := os.Stat(filepath.Dir(b))
	return errA == nil && errB == nil && os.SameFile(folderA, folderB) && filepath.Base(a) == filepath.Base(b)
}

// write gives a file all that produce writes, or leaves it as it was.
func (o output) write(ctx context.Context, produce func(context.Context, io.Writer) error) error {
	var err error
	if o.isStandard() {
		err = writeStandard(ctx, produce)
	} else {
		ctx, release := interruptible(ctx)
		defer release()
		err = atomicfile.Write(o.path, func(w io.Writer) error { return cmp.Or(produce(ctx, w), ctx.Err()) })
	}
	if errors.Is(err, syscall.EPIPE) && (o.isStandard() || o.path == "/dev/stdout") {
		return errReaderLeft
	}
	return err
}

func writeStandard(ctx context.Context, produce func(context.Context, io.Writer) error) error {
	if call := client.Load(); call != nil {
		return produce(ctx, call.Writer(bridge.Output))
	}
	var stdout io.Writer = os.Stdout
	if isTerminal(os.Stdout) {
		stdout = transform.NewWriter(stdout, runes.Map(disarm))
	}
	buffer := bufio.NewWriterSize(stdout, 64<<10)
	return cmp.Or(produce(ctx, buffer), buffer.Flush())
}

// disarm replaces the characters by which a copied cell could control a terminal.
func disarm(r rune) rune {
	if unicode.IsControl(r) && r != '\n' && r != '\t' {
		return unicode.ReplacementChar
	}
	return r
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

func (o output) tableFormat() string {
	named := table.FormatOf(o.path)
	if o.format == "arrow" && named == "feather" {
		return named // no other program would open a stream under such a name
	}
	return cmp.Or(o.format, named)
}

// isUntyped reports a format that spells numbers and text alike.
func (o output) isUntyped() bool {
	return slices.Contains([]string{"csv", "tsv", textFormat}, o.tableFormat())
}

// A tableWriter writes a table in parts.
type tableWriter interface {
	Write(part *table.Table) error
	Close() error
}

func (o output) newTableWriter(w io.Writer) (tableWriter, error) {
	if o.format == textFormat {
		return &textWriter{w: w}, nil
	}
	return table.NewWriter(w, o.tableFormat())
}

// checkTable is check for a table, whose format has to be one that can be written.
func (o output) checkTable(inputs ...string) error {
	if _, err := o.newTableWriter(io.Discard); err != nil {
		return wrong(err)
	}
	isBinary := slices.Contains([]string{"parquet", "arrow", "feather"}, o.tableFormat())
	switch extension := strings.ToLower(filepath.Ext(o.path)); {
	case slices.Contains(packedExtensions, extension):
		return wrongf("results are not compressed; pipe them through gzip, or write Parquet")
	case o.format == "" && slices.Contains(foreignExtensions, extension):
		return wrongf("%s files can't be written; use .csv, .json, .jsonl, .parquet or .arrow", extension)
	case isBinary && o.isStandard() && isTerminal(os.Stdout):
		return wrongf("the %s format is not text; name a file with --output", o.tableFormat())
	}
	return o.check(inputs...)
}

// writeTable writes the parts of a table as they come.
func (o output) writeTable(ctx context.Context, parts iter.Seq2[*table.Table, error]) error {
	return o.writeStream(ctx, func(context.Context) iter.Seq2[*table.Table, error] { return parts })
}

// writeStream is writeTable for parts that may wait for input, and so have to hear of an interruption.
func (o output) writeStream(ctx context.Context, parts func(context.Context) iter.Seq2[*table.Table, error]) error {
	return o.write(ctx, func(ctx context.Context, w io.Writer) error {
		writer, err := o.newTableWriter(w)
		if err != nil {
			return err
		}
		for part, err := range parts(ctx) {
			if err := cmp.Or(err, ctx.Err()); err != nil {
				return err
			}
			if err := cmp.Or(writer.Write(part), flush(w)); err != nil {
				return err
			}
		}
		return writer.Close()
	})
}

// flush sends a part on, since its reader may wait for it before it sends more rows.
func flush(w io.Writer) error {
	if buffer, ok := w.(*bufio.Writer); ok {
		return buffer.Flush()
	}
	return nil
}

// writeReport writes a value as JSON if that was asked for, and otherwise the page that describes it.
// A client gets both.
func (o output) writeReport(ctx context.Context, value any, describe func(*page)) error {
	var p page
	describe(&p)
	if !o.json {
		return o.writePage(ctx, &p)
	}
	if call := client.Load(); call != nil {
		call.Send(bridge.Text, []byte(p.String()))
	}
	return o.write(ctx, func(_ context.Context, w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		err := encoder.Encode(value)
		if unsupported, ok := errors.AsType[*json.UnsupportedValueError](err); ok {
			return fmt.Errorf("a result is %s, which JSON can't hold; leave out --json to see which", unsupported.Str)
		}
		return err
	})
}

func (o output) writePage(ctx context.Context, p *page) error {
	return o.write(ctx, func(_ context.Context, w io.Writer) error {
		_, err := io.WriteString(w, p.String())
		return err
	})
}

// A noteWriter shows what the library logs as notes of the command.
type noteWriter struct{}

func (noteWriter) Write(line []byte) (int, error) {
	notef("%s", bytes.TrimSpace(line))
	return len(line), nil
}
