package xlsx

import (
	"archive/zip"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/mixden/mixden/table"
)

// A workbook is an archive of XML parts, as ECMA-376 lays them out. It holds what
// the sheets' cells refer to.
type workbook struct {
	parts    map[string]*zip.File // by partKey
	maxCells int64

	sheets   []sheet
	strings  [][]byte  // that the cells share
	meanings []meaning // of each style's number format
	from1904 bool
	// stale is set if the writer has asked for every formula to be calculated on opening,
	// as the programs do that can't calculate. What they save with a formula is a placeholder.
	stale bool
}

type sheet struct {
	name    string
	part    string
	visible bool
}

func damaged(err error) error {
	return fmt.Errorf("the workbook is damaged (%w); save it again", err)
}

func partKey(name string) string {
	return strings.ToLower(path.Join("/", strings.ReplaceAll(name, `\`, "/")))
}

const workbookLinks = "/_rels/workbook.xml.rels"

func openWorkbook(file io.ReaderAt, size int64) (*workbook, error) {
	archive, err := zip.NewReader(file, size)
	if err != nil {
		return nil, damaged(err)
	}
	w := &workbook{parts: make(map[string]*zip.File), maxCells: table.MaxUnpacked(size)}
	left := uint64(w.maxCells)
	links := ""
	for _, part := range archive.File {
		// The sizes that the archive states can be trusted, as archive/zip enforces them.
		if part.UncompressedSize64 > left {
			return nil, fmt.Errorf("the workbook unpacks to over %d bytes, the limit for its size; "+
				"if it is genuine, save it as CSV", w.maxCells)
		}
		left -= part.UncompressedSize64
		key := partKey(part.Name)
		w.parts[key] = part
		if strings.HasSuffix(key, workbookLinks) {
			links = key
		}
	}
	const advice = "save it as xlsx or CSV"
	switch {
	case w.parts["/xl/workbook.bin"] != nil:
		return nil, table.Unsupported("Excel's binary format (xlsb)", advice)
	case links == "" && w.parts["/content.xml"] != nil:
		return nil, table.Unsupported("the OpenDocument format", advice)
	case links == "":
		return nil, errors.New("this zip archive is not an xlsx workbook; unpack it, or " + advice)
	}
	if err := w.load(strings.TrimSuffix(links, workbookLinks)); err != nil {
		return nil, damaged(err)
	}
	return w, nil
}

// open returns a decoder of a part, which the caller must close.
func (w *workbook) open(name string) (*xml.Decoder, io.Closer, error) {
	part := w.parts[partKey(name)]
	if part == nil {
		return nil, nil, fmt.Errorf("its part %.60q is missing", name)
	}
	r, err := part.Open()
	if err != nil {
		return nil, nil, err
	}
	decoder := xml.NewDecoder(r)
	decoder.CharsetReader = func(charset string, r io.Reader) (io.Reader, error) {
		encoding, err := htmlindex.Get(charset)
		if err != nil {
			return nil, err
		}
		return encoding.NewDecoder().Reader(r), nil
	}
	return decoder, r, nil
}

func (w *workbook) decode(name string, into any) error {
	decoder, part, err := w.open(name)
	if err != nil {
		return err
	}
	defer part.Close()
	return decoder.Decode(into)
}

// load reads all but the sheets, from the folder of the workbook's own part.
func (w *workbook) load(folder string) error {
	var links struct {
		Relationship []struct {
			ID     string `xml:"Id,attr"`
			Type   string `xml:",attr"`
			Target string `xml:",attr"`
		}
	}
	if err := w.decode(folder+workbookLinks, &links); err != nil {
		return err
	}
	byID := make(map[string]string)
	byType := map[string]string{"styles": folder + "/styles.xml", "sharedStrings": folder + "/sharedStrings.xml"}
	for _, link := range links.Relationship {
		if !path.IsAbs(link.Target) {
			link.Target = folder + "/" + link.Target
		}
		byID[link.ID] = link.Target
		byType[path.Base(link.Type)] = link.Target
	}
	return errors.Join(
		w.loadSheets(folder+"/workbook.xml", byID),
		w.loadStyles(byType["styles"]),
		w.loadStrings(byType["sharedStrings"]))
}

func isTrue(attribute string) bool { return attribute == "1" || attribute == "true" }

func (w *workbook) loadSheets(name string, targets map[string]string) error {
	var book struct {
		Properties struct {
			From1904 string `xml:"date1904,attr"`
		} `xml:"workbookPr"`
		Sheets []struct {
			Name  string `xml:"name,attr"`
			State string `xml:"state,attr"`
			Link  string `xml:"id,attr"`
		} `xml:"sheets>sheet"`
		Calculation struct {
			OnLoad string `xml:"fullCalcOnLoad,attr"`
		} `xml:"calcPr"`
	}
	if err := w.decode(name, &book); err != nil {
		return err
	}
	w.from1904 = isTrue(book.Properties.From1904)
	w.stale = isTrue(book.Calculation.OnLoad)
	seen := make(map[string]bool)
	for _, s := range book.Sheets {
		part := targets[s.Link]
		if part == "" {
			continue // an old macro module has no cells
		}
		if seen[partKey(part)] {
			return errors.New("two sheets have the same cells")
		}
		seen[partKey(part)] = true
		w.sheets = append(w.sheets, sheet{unescape(s.Name), part, s.State == "" || s.State == "visible"})
	}
	return nil
}

func (w *workbook) loadStyles(name string) error {
	if w.parts[partKey(name)] == nil {
		return nil
	}
	var styles struct {
		Formats []struct {
			ID   int    `xml:"numFmtId,attr"`
			Code string `xml:"formatCode,attr"`
		} `xml:"numFmts>numFmt"`
		Styles []struct {
			Format int `xml:"numFmtId,attr"`
		} `xml:"cellXfs>xf"`
	}
	if err := w.decode(name, &styles); err != nil {
		return err
	}
	defined := make(map[int]meaning) // which may take the number of a built-in format
	for _, format := range styles.Formats {
		defined[format.ID] = meaningOfCode(format.Code)
	}
	for _, style := range styles.Styles {
		m, ok := defined[style.Format]
		if !ok {
			m = meaningOfBuiltIn(style.Format)
		}
		w.meanings = append(w.meanings, m)
	}
	return nil
}

func (w *workbook) loadStrings(name string) error {
	if w.parts[partKey(name)] == nil {
		return nil
	}
	var shared struct {
		Items []richText `xml:"si"`
	}
	if err := w.decode(name, &shared); err != nil {
		return err
	}
	for _, item := range shared.Items {
		w.strings = append(w.strings, []byte(item.String()))
	}
	return nil
}

// A richText is a string, or runs of it in different fonts. Any phonetic guide is left out.
type richText struct {
	Text string   `xml:"t"`
	Runs []string `xml:"r>t"`
}

func (r richText) String() string { return unescape(r.Text + strings.Join(r.Runs, "")) }

// escapes are how a workbook spells the UTF-16 code units that XML can't hold, as in _x000D_.
var escapes = regexp.MustCompile(`(_x[[:xdigit:]]{4}_)+`)

func unescape(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	return escapes.ReplaceAllStringFunc(text, func(run string) string {
		var units []uint16
		for ; run != ""; run = run[len("_x0000_"):] {
			unit, _ := strconv.ParseUint(run[2:6], 16, 16)
			units = append(units, uint16(unit))
		}
		return string(utf16.Decode(units))
	})
}
