package cli

import (
	"errors"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/mixden/mixden/table"
)

const (
	// standard is the path that stands for standard input or output.
	standard      = "-"
	standardInput = "standard input"
)

// input reads tables, as the reader's flags say.
type input struct{ table.Options }

var (
	inputFormats    = []string{"csv", "tsv", "json", "jsonl", "xlsx", "parquet", "arrow", "feather"}
	commonEncodings = words("utf-8", "windows-1252", "utf-16le", "shift_jis", "gbk", "euc-kr")
	delimiterNames  = words("comma", "semicolon", "tab", "pipe", "space", "none")
	decimalMarks    = cobra.FixedCompletions([]string{".", ","}, cobra.ShellCompDirectiveNoFileComp)
)

func (in *input) declare(cmd *cobra.Command) {
	declare(cmd, "Reading a table (worked out from the file by default)", []option{
		choice("input-format", &in.Format, "the file's `FORMAT`", inputFormats...),
		{"encoding", to(&in.Encoding, word), "the text's encoding, by its WHATWG `NAME` (default utf-8)", commonEncodings},
		{
			"delimiter",
			to(&in.Delimiter, word),
			"a `CHARACTER`, or comma, semicolon, tab, pipe, space or none",
			delimiterNames,
		},
		{"sheet", to(&in.Sheet, word), "a worksheet's `NAME`, or its number from 1", nil},
		{"skip", to(&in.Skip, count), "the table starts after `N` lines", nil},
		{"header", to(&in.Header, header), "whether the first row names the columns: `yes|no`", words("yes", "no")},
		{"decimal", to(&in.Decimal, oneOf(".", ",")), "the decimal `MARK`: . or ,", decimalMarks},
		choice("date-order", &in.DateOrder, "the `ORDER` of a date's parts", "dmy", "mdy", "ymd", "my", "yw"),
		{"timezone", to(&in.Zone, zone), "the IANA `ZONE` of times that state none (default UTC)", nil},
		{"missing", typed{in.addMissing, "[]marker"}, "more `MARKERS` of a missing value; a number matches by value", nil},
	})
}

func header(text string) (table.Header, error) {
	text, err := oneOf("yes", "no")(text)
	return map[string]table.Header{"yes": table.WithHeader, "no": table.WithoutHeader}[text], err
}

func zone(name string) (string, error) {
	if _, err := time.LoadLocation(name); err != nil || name == "" {
		return "", errors.New("expected an IANA name such as Europe/Paris")
	}
	return name, nil
}

var (
	twoNumbersOrOne = regexp.MustCompile(`^[-+]?\d+,\d+$`)
	commaInNumeral  = regexp.MustCompile(`^[^,]*\d,\d[^,]*$`)
)

// addMissing takes a list of markers, and also one marker with a comma in it,
// as the reader's errors suggest. Splitting 12,5x would silently blank every 12.
func (in *input) addMissing(text string) error {
	switch {
	case twoNumbersOrOne.MatchString(text):
		return errors.New("this could be one number or two; write it with a decimal point, or repeat the flag")
	case commaInNumeral.MatchString(text):
		in.Missing = append(in.Missing, text)
		return nil
	case strings.Contains(text, ","):
		in.Missing = append(in.Missing, text)
	}
	return list(&in.Missing, word).Set(text)
}

// read reads a table, and tells the user what the reader left out.
func (in input) read(path string) (data *table.Table, err error) {
	switch content := attached(path); {
	case content != nil:
		in.Name = path
		data, err = in.Read(content)
	case path == standard:
		in.Name = standardInput
		data, err = in.Read(os.Stdin)
	default:
		data, err = in.ReadFile(path)
	}
	if err != nil {
		return nil, err
	}
	readerNotes(data)
	return data, nil
}

func readerNotes(data *table.Table) {
	for _, note := range data.Source().Notes {
		notef("%s: %s", data.Source().Name, note)
	}
}

// like returns an input that reads a file as the model's training data was read.
func (in input) like(model anyModel) input {
	trained := model.ReadOptions()
	in.Specs = trained.Specs
	in.Targets = trained.Targets
	return in
}

// checkInputs refuses a call that would read standard input twice.
func checkInputs(paths []string) error {
	if i := slices.Index(paths, standard); i >= 0 && slices.Contains(paths[i+1:], standard) {
		return wrongf("only one file can come from standard input")
	}
	return nil
}
