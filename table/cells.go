package table

import (
	"bytes"
	"math"
	"slices"
	"strconv"
	"strings"
	"unique"
)

// cells holds a column as its file spelled it, before anything is decided.
//
// Keeping every cell's text would take several times the memory of the numbers.
// So a plain number is kept as its value and one byte that gives its spelling
// back, and any other text is a word, which is kept once however often it
// occurs. A word's value is a NaN that carries the word's index, so a column of
// plain numbers and missing markers is its own result, with no copy.
type cells struct {
	values []float64
	shapes []shape
	words  []string
	index  map[string]int // of words; only while cells are being added

	unreadable []unreadableCell // in order of row; each has the shape of a blank
}

type unreadableCell struct {
	row    int
	reason string
}

// A shape tells how a cell was spelled. Below shapeExponent it is a plain
// decimal: the count of its decimals, plus shapeComma if that was its mark.
type shape uint8

const (
	maxDecimals   shape = 31
	shapeComma    shape = 32
	shapeExponent shape = 64 // 1.5e-07
	shapeTyped    shape = 65 // a number in a format that has types
	shapeBlank    shape = 66
	shapeWord     shape = 67
)

const quietNaN = 0x7ff8 << 48

func (c *cells) len() int { return len(c.values) }

func (c *cells) push(value float64, s shape) {
	c.values = append(c.values, value)
	c.shapes = append(c.shapes, s)
}

func (c *cells) reserve(rows int) {
	c.values = append(make([]float64, 0, rows), c.values...)
	c.shapes = append(make([]shape, 0, rows), c.shapes...)
}

// truncate keeps the first rows, and the words that they use.
func (c *cells) truncate(rows int) {
	c.words = c.words[:c.wordsBefore(rows)]
	c.values = c.values[:rows]
	c.shapes = c.shapes[:rows]
	before, _ := c.findUnreadable(rows)
	c.unreadable = c.unreadable[:before]
}

// findUnreadable returns the place that a row has, or would have, in c.unreadable.
func (c *cells) findUnreadable(row int) (int, bool) {
	return slices.BinarySearchFunc(c.unreadable, row, func(cell unreadableCell, row int) int { return cell.row - row })
}

// wordsBefore counts the words that first occur before a row. They come first in
// c.words.
func (c *cells) wordsBefore(end int) int {
	words := 0
	for row, s := range c.shapes[:end] {
		if s == shapeWord {
			words = max(words, c.word(row)+1)
		}
	}
	return words
}

func (c *cells) isEmpty() bool {
	return len(c.unreadable) == 0 && !slices.ContainsFunc(c.shapes, func(s shape) bool { return s != shapeBlank })
}

func (c *cells) addBlank() { c.push(math.NaN(), shapeBlank) }

func (c *cells) addUnreadable(reason []byte) {
	// A column of formulas gives the same reason in every row.
	c.unreadable = append(c.unreadable, unreadableCell{c.len(), unique.Make(string(reason)).Value()})
	c.addBlank()
}

func (c *cells) addNumber(value float64) {
	if math.IsNaN(value) {
		c.addBlank()
		return
	}
	c.push(value, shapeTyped)
}

func (c *cells) addText(text []byte) {
	value, s, ok := parsePlain(text)
	if !ok {
		text = bytes.TrimFunc(text, isPadding)
		value, s, ok = parsePlain(text)
	}
	if ok {
		c.push(value, s)
	} else {
		c.addWord(text)
	}
}

// addWord adds a cell exactly as it is spelled.
func (c *cells) addWord(text []byte) {
	if len(text) == 0 {
		c.addBlank()
		return
	}
	i, ok := c.index[string(text)]
	if !ok {
		i = c.newWord(string(text))
	}
	c.pushWord(i)
}

func (c *cells) newWord(word string) int {
	if c.index == nil {
		c.index = make(map[string]int)
	}
	c.index[word] = len(c.words)
	c.words = append(c.words, word)
	return len(c.words) - 1
}

func (c *cells) pushWord(i int) { c.push(math.Float64frombits(quietNaN|uint64(i)), shapeWord) }

// word returns the index in c.words of a cell whose shape is shapeWord.
func (c *cells) word(row int) int { return int(math.Float64bits(c.values[row]) &^ quietNaN) }

// text returns a cell's spelling. It is exact, but for numbers with an exponent
// or over 15 digits, which get another spelling of the same float64.
func (c *cells) text(row int) string {
	switch value, s := c.values[row], c.shapes[row]; s {
	case shapeBlank:
		return ""
	case shapeWord:
		return c.words[c.word(row)]
	case shapeTyped, shapeExponent:
		return formatNumber(value)
	default:
		text := strconv.FormatFloat(value, 'f', int(s&maxDecimals), 64)
		if s&shapeComma != 0 {
			return strings.Replace(text, ".", ",", 1)
		}
		return text
	}
}

// census counts the cells that hold each word, and those that hold a number.
func (c *cells) census() (words []int, numbers int) {
	words = make([]int, len(c.words))
	for row, s := range c.shapes {
		if s == shapeWord {
			words[c.word(row)]++
		} else if s != shapeBlank {
			numbers++
		}
	}
	return words, numbers
}

func (c *cells) take(rows []int) *cells {
	taken := new(cells)
	taken.reserve(len(rows))
	for _, row := range rows {
		taken.copyCell(c, row)
	}
	taken.index = nil
	return taken
}

// extend adds all of other's cells.
func (c *cells) extend(other *cells) {
	if len(other.words) == 0 && len(other.unreadable) == 0 {
		c.values = append(c.values, other.values...)
		c.shapes = append(c.shapes, other.shapes...)
		return
	}
	for row := range other.len() {
		c.copyCell(other, row)
	}
}

func (c *cells) copyCell(from *cells, row int) {
	if i, found := from.findUnreadable(row); found {
		c.unreadable = append(c.unreadable, unreadableCell{c.len(), from.unreadable[i].reason})
	}
	if from.shapes[row] != shapeWord {
		c.push(from.values[row], from.shapes[row])
		return
	}
	word := from.words[from.word(row)]
	i, ok := c.index[word]
	if !ok {
		i = c.newWord(word)
	}
	c.pushWord(i)
}
