package chart

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode"

	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"golang.org/x/image/font"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
)

// Text's measures, in pixels.
const (
	fontSize   = 12
	titleSize  = 15
	lineHeight = 14
)

// fontFamily lists faces with the widths of the one that text is measured in.
const fontFamily = "Liberation Sans,Arial,Helvetica,sans-serif"

var typeface = sync.OnceValue(func() *sfnt.Font {
	face, _ := sfnt.Parse(liberationsansregular.TTF) // an embedded font can't be faulty
	return face
})

// textWidth takes a character that the font lacks to be square, as Chinese ones are.
func textWidth(text string) (width float64) {
	var buffer sfnt.Buffer
	for _, r := range text {
		advance := fixed.I(fontSize)
		if glyph, _ := typeface().GlyphIndex(&buffer, r); glyph != 0 {
			advance, _ = typeface().GlyphAdvance(&buffer, glyph, fixed.I(fontSize), font.HintingNone)
		}
		width += float64(advance) / 64
	}
	return width
}

// measurable reports whether textWidth is exact for a text, as a browser shows it.
func measurable(text string) bool {
	var buffer sfnt.Buffer
	lacks := func(r rune) bool {
		glyph, _ := typeface().GlyphIndex(&buffer, r)
		return glyph == 0
	}
	return !strings.ContainsFunc(text, lacks) && !strings.Contains(text, "  ")
}

// printable makes a user's text one line that XML allows.
func printable(text string) []rune {
	runes := []rune(text)
	for i, r := range runes {
		if !unicode.IsGraphic(r) {
			runes[i] = ' '
		}
	}
	return runes
}

// wrap breaks text into lines of at most a width, between words where that wastes little room.
func wrap(text []rune, width float64) (lines []string) {
	for len(text) > 0 {
		end := fitting(text, width)
		for i := end; end < len(text) && i > end/2; i-- {
			if text[i] == ' ' || strings.ContainsRune("_-/", text[i-1]) {
				end = i
				break
			}
		}
		lines = append(lines, strings.TrimSpace(string(text[:end])))
		text = text[end:]
	}
	return lines
}

// fitting returns how many characters fit in a width, and at least one.
func fitting(text []rune, width float64) int {
	for i, r := range text {
		width -= textWidth(string(r))
		if width < -1e-6 {
			return max(i, 1)
		}
	}
	return len(text)
}

// fit wraps text to at most so many lines. If that takes a cut, it keeps the start and the part around an index.
func fit(text []rune, keep int, width float64, lines int) []string {
	const longest = 200 // characters that are worth trying
	if len(text) <= longest {
		if wrapped := wrap(text, width); len(wrapped) <= lines {
			return wrapped
		}
	}
	for n := min(len(text)-1, longest); ; n -= 1 + n/16 {
		if wrapped := wrap(abridge(text, keep, n), width); len(wrapped) <= lines || n <= 1 {
			return wrapped
		}
	}
}

// abridge returns n of text's characters, from its start and from around an index, with an ellipsis for each cut.
func abridge(text []rune, keep, n int) []rune {
	ellipsis := []rune{'…'}
	head := n / 3
	from := min(max(keep-n/3, head), len(text)-(n-head))
	to := from + n - head
	short := slices.Clone(text[:head])
	if from > head {
		short = append(short, ellipsis...)
	}
	short = append(short, text[from:to]...)
	if to < len(text) {
		short = append(short, ellipsis...)
	}
	return short
}

// fitLine cuts the middle out of a text until it fits a width.
func fitLine(text string, width float64) string {
	runes := printable(text)
	return strings.Join(fit(runes, len(runes), width, 1), " ")
}

// fitNames fits each name so that no two read alike: a cut keeps the place where a name departs from the most
// similar one, and any that still match are numbered.
func fitNames(names []string, width float64, lines int) [][]string {
	fitted := make([][]string, len(names))
	seen := map[string]bool{}
	for i, name := range names {
		text := printable(name)
		keep := 0
		for _, other := range names {
			if other != name {
				keep = max(keep, commonPrefix(text, printable(other)))
			}
		}
		fitted[i] = fit(text, keep, width, lines)
		if name != "" && seen[strings.Join(fitted[i], "")] {
			text = printable(fmt.Sprintf("%s (%d)", name, i+1))
			fitted[i] = fit(text, len(text), width, lines)
		}
		seen[strings.Join(fitted[i], "")] = true
	}
	return fitted
}

func commonPrefix(a, b []rune) (n int) {
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}
