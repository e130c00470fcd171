// Package plaintext lays out summaries for a person to read in a terminal.
package plaintext

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"

	"github.com/rivo/uniseg"
)

// pageWidth is where prose is wrapped.
const pageWidth = 96

// A Page is text for a person to read. All that is put on it goes through
// printable, since names and cells come from the user's files.
type Page struct{ text strings.Builder }

// String returns the text so far.
func (p *Page) String() string { return p.text.String() }

// Linef adds one line, as it is.
func (p *Page) Linef(format string, args ...any) {
	p.text.WriteString(strings.TrimRight(Printable(fmt.Sprintf(format, args...)), " ") + "\n")
}

// Append adds the text of another page.
func (p *Page) Append(text string) { p.text.WriteString(text) }

// Gap starts a new section.
func (p *Page) Gap() {
	if p.text.Len() > 0 {
		p.Linef("")
	}
}

// Prose adds a paragraph.
func (p *Page) Prose(text string) { p.hang("", text) }

// Field adds a paragraph beside a label, unless it is empty.
func (p *Page) Field(label, text string) { p.hang(fmt.Sprintf("%-12s", label), text) }

// Fields adds several paragraphs beside one label.
func (p *Page) Fields(label string, texts []string) {
	for _, text := range texts {
		p.Field(label, text)
		label = ""
	}
}

func (p *Page) hang(label, text string) {
	line := label
	filled := false
	for word := range strings.FieldsSeq(Printable(text)) {
		if filled && uniseg.StringWidth(line+word) > pageWidth {
			p.Linef("%s", line)
			line = strings.Repeat(" ", len(label))
		}
		line += word + " "
		filled = true
	}
	if filled {
		p.Linef("%s", line)
	}
}

// Grid adds aligned rows. align has an l or an r for each column.
func (p *Page) Grid(align string, rows [][]string) {
	widths := make([]int, len(align))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], uniseg.StringWidth(Printable(cell)))
		}
	}
	for _, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			padding := strings.Repeat(" ", widths[i]-uniseg.StringWidth(Printable(cell)))
			if align[i] == 'l' {
				line.WriteString("  " + cell + padding)
			} else {
				line.WriteString("  " + padding + cell)
			}
		}
		p.Linef("%s", line.String())
	}
}

// Section adds a grid under a title, with a row for each item, unless there are none. The header may be nil.
func Section[T any](p *Page, title, align string, header []string, items []T, row func(T) []string) {
	if len(items) == 0 {
		return
	}
	var rows [][]string
	if header != nil {
		rows = append(rows, header)
	}
	for _, item := range items {
		rows = append(rows, row(item))
	}
	p.Gap()
	p.Linef("%s:", title)
	p.Grid(align, rows)
}

// Printable spells out the characters that would move the cursor, reorder a line or command a terminal.
func Printable(text string) string {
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

// Figure rounds a number to four digits for reading, but keeps all of its whole part.
func Figure(x float64) string {
	if size := math.Abs(x); size >= 1000 && size < 1e15 {
		return strconv.FormatFloat(x, 'f', 0, 64)
	}
	return strconv.FormatFloat(x, 'g', 4, 64)
}

// Decimals is for logarithms, whose differences matter whatever their size.
func Decimals(x float64) string { return strconv.FormatFloat(x, 'f', 3, 64) }

// Percent writes a share as a percentage.
func Percent(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }

// Counted writes a number and its noun, in the plural if need be.
func Counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// List joins items with commas, and counts those past the most that are worth reading.
func List(items []string) string {
	const most = 20
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
	}
	return strings.Join(items, ", ")
}
