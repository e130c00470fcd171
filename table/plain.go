package table

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"strconv"
)

const (
	exactDigits  = 15 // that a float64 always holds
	uint64Digits = 19
)

var (
	powersOfTen = [exactDigits + 1]float64{
		1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
	}
	powersOfFive = func() (powers [uint64Digits]uint64) {
		powers[0] = 1
		for i := 1; i < len(powers); i++ {
			powers[i] = 5 * powers[i-1]
		}
		return powers
	}()
)

// parsePlain reads a number as programs write it, which is nearly every cell of
// a large file, to the same float64 as [strconv.ParseFloat]. It declines what a
// value and a shape could not spell again, such as 007, 1E5 or a 20-digit id.
//
//nolint:gocognit // one function, since it is the reader's innermost loop and its parts would be too large to inline
func parsePlain(text []byte) (value float64, s shape, ok bool) {
	if len(text) == 0 {
		return 0, 0, false
	}
	var negative uint64 // a number, because signs are too random to branch on
	if text[0] == '-' {
		negative = 1
	}
	digits := text[negative:]
	var mantissa uint64
	i := 0
	for ; i < len(digits) && digits[i]-'0' <= 9; i++ {
		mantissa = mantissa*10 + uint64(digits[i]-'0')
	}
	whole, decimals := i, 0
	if whole == 0 || whole > exactDigits || whole > 1 && digits[0] == '0' {
		return 0, 0, false
	}
	if i < len(digits) && (digits[i] == '.' || digits[i] == ',') {
		if digits[i] == ',' {
			s = shapeComma
		}
		for i++; i+8 <= len(digits); i += 8 {
			eight, ok := eightDigits(binary.LittleEndian.Uint64(digits[i:]))
			if !ok {
				break
			}
			mantissa = mantissa*1e8 + eight
		}
		for ; i < len(digits) && digits[i]-'0' <= 9; i++ {
			mantissa = mantissa*10 + uint64(digits[i]-'0')
		}
		if decimals = i - whole - 1; decimals == 0 || decimals > int(maxDecimals) {
			return 0, 0, false
		}
		s |= shape(decimals)
	}

	switch {
	case i < len(digits):
		if digits[i]|0x20 != 'e' || i+1 == len(digits) || decimals == 0 && digits[i+1]-'0' <= 9 {
			return 0, 0, false
		}
		return parseRare(text, shapeExponent)
	case whole+decimals <= exactDigits:
		value = float64(int64(mantissa)) / powersOfTen[decimals] // exact operands, so one rounding
	case whole+decimals <= uint64Digits:
		value = divide(mantissa, decimals)
	default:
		return parseRare(text, s)
	}
	return math.Float64frombits(math.Float64bits(value) | negative<<63), s, true
}

func parseRare(text []byte, s shape) (float64, shape, bool) {
	value, err := strconv.ParseFloat(string(text), 64)
	return value, s, err == nil && !slices.Contains(text, '_')
}

// eightDigits reads eight bytes as digits, by joining pairs, then fours, then
// halves, each with one multiplication.
func eightDigits(word uint64) (value uint64, ok bool) {
	value = word - eachByte*'0'
	ok = (value|(value+eachByte*(0x7f-9)))&(eachByte*0x80) == 0
	value = (value*10 + value>>8) & 0x00ff00ff00ff00ff
	value = (value*100 + value>>16) & 0x0000ffff0000ffff
	return (value*10000 + value>>32) & 0xffffffff, ok
}

// eachByte times a byte repeats it through a word.
const eachByte = 0x0101010101010101

// divide returns n / 10^k = n / 5^k / 2^k, correctly rounded. The quotient has 63
// or 64 bits, and its lowest records any remainder, so that the conversion to 53
// bits is the only rounding.
func divide(n uint64, k int) float64 {
	d := powersOfFive[k]
	nShift, dShift := bits.LeadingZeros64(n), bits.LeadingZeros64(d)
	n, d = n<<nShift, d<<dShift
	quotient, remainder := bits.Div64(n>>1, n<<63, d)
	// Halved, as converting an int64 takes no branch.
	rounded := float64(int64(quotient>>1 | quotient&1 | min(remainder, 1)))
	return rounded * math.Float64frombits(uint64(1023-62-nShift+dShift-k)<<52)
}

// plainFits returns the marks under which a cell that parsePlain accepted is a
// number, and whether they give it different values.
func plainFits(value float64, s shape) (fits marks, open bool) {
	switch size := math.Abs(value); {
	case s == 0 || s == shapeTyped:
		return eitherMark, false
	case s&maxDecimals == 3 && 1 <= size && size < 1000:
		return eitherMark, true
	case s&shapeComma != 0:
		return comma, false
	}
	return point, false
}

// plainNumeral gives both readings of a cell that parsePlain accepted.
func plainNumeral(value float64, s shape) numeral {
	fits, open := plainFits(value, s)
	n := numeral{fits: fits, point: value, comma: value}
	if open && s&shapeComma != 0 {
		n.point = math.Round(1000 * value)
	} else if open {
		n.comma = math.Round(1000 * value)
	}
	return n
}
