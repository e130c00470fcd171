package cli

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/rivo/uniseg"
)

// pageWidth is where prose is wrapped.
const pageWidth = 96

// A page is text for a person to read. All that is put on it goes through
// printable, since names and cells come from the user's files.
type page struct{ text strings.Builder }

func (p *page) String() string { return p.text.String() }

// linef adds one line, as it is.
func (p *page) linef(format string, args ...any) {
	p.text.WriteString(strings.TrimRight(printable(fmt.Sprintf(format, args...)), " ") + "\n")
}

// gap starts a new section.
func (p *page) gap() {
	if p.text.Len() > 0 {
		p.linef("")
	}
}

// prose adds a paragraph.
func (p *page) prose(text string) { p.hang("", text) }

// field adds a paragraph beside a label, unless it is empty.
func (p *page) field(label, text string) { p.hang(fmt.Sprintf("%-12s", label), text) }

// fields adds several paragraphs beside one label.
func (p *page) fields(label string, texts []string) {
	for _, text := range texts {
		p.field(label, text)
		label = ""
	}
}

func (p *page) hang(label, text string) {
	line := label
	filled := false
	for word := range strings.FieldsSeq(printable(text)) {
		if filled && uniseg.StringWidth(line+word) > pageWidth {
			p.linef("%s", line)
			line = strings.Repeat(" ", len(label))
		}
		line += word + " "
		filled = true
	}
	if filled {
		p.linef("%s", line)
	}
}

// grid adds aligned rows. align has an l or an r for each column.
func (p *page) grid(align string, rows [][]string) {
	widths := make([]int, len(align))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], uniseg.StringWidth(printable(cell)))
		}
	}
	for _, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			padding := strings.Repeat(" ", widths[i]-uniseg.StringWidth(printable(cell)))
			if align[i] == 'l' {
				line.WriteString("  " + cell + padding)
			} else {
				line.WriteString("  " + padding + cell)
			}
		}
		p.linef("%s", line.String())
	}
}

// section adds a grid under a title, with a row for each item, unless there are none. The header may be nil.
func section[T any](p *page, title, align string, header []string, items []T, row func(T) []string) {
	if len(items) == 0 {
		return
	}
	rows := each(items, row)
	if header != nil {
		rows = slices.Insert(rows, 0, header)
	}
	p.gap()
	p.linef("%s:", title)
	p.grid(align, rows)
}

// notef prints one line on standard error.
func notef(format string, args ...any) {
	fmt.Fprintln(os.Stderr, "mixden:", printable(fmt.Sprintf(format, args...)))
}

// printable spells out the characters that would move the cursor, reorder a line or command a terminal.
func printable(text string) string {
	var safe strings.Builder
	for _, r := range text {
		if unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control) {
			safe.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

// figure rounds a number to four digits for reading, but keeps all of its whole part.
func figure(x float64) string {
	if size := math.Abs(x); size >= 1000 && size < 1e15 {
		return strconv.FormatFloat(x, 'f', 0, 64)
	}
	return strconv.FormatFloat(x, 'g', 4, 64)
}

// decimals is for logarithms, whose differences matter whatever their size.
func decimals(x float64) string { return strconv.FormatFloat(x, 'f', 3, 64) }

func percent(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// series joins items with commas, and counts those past the most that are worth reading.
func series(items []string) string {
	const most = 20
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
	}
	return strings.Join(items, ", ")
}

// each maps a slice.
func each[T, U any](items []T, f func(T) U) []U {
	results := make([]U, len(items))
	for i, item := range items {
		results[i] = f(item)
	}
	return results
}
