package chart

import (
	"math"
	"strconv"
	"strings"
)

// Number spells x for reading: four digits, but all of its whole part.
func Number(x float64) string {
	if x == 0 || !finite(x) {
		return spell(x, 1)
	}
	text := spell(x, math.Pow(10, math.Floor(math.Log10(math.Abs(x)))-3))
	if strings.Contains(text, ".") && !strings.Contains(text, "e") {
		text = strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
	}
	return text
}

// spell gives x the digits that tell it from its neighbours a step away.
func spell(x, step float64) string {
	sign := ""
	if x < 0 {
		sign = "−"
	}
	size := math.Abs(x)
	place := int(math.Floor(math.Log10(step) + 1e-9))
	switch {
	case x == 0:
		return "0"
	case !finite(x):
		return strconv.FormatFloat(x, 'g', 3, 64)
	case size < 1e-4 || size >= 1e12:
		digits := int(math.Floor(math.Log10(size)+1e-9)) - place + 1
		return sign + strconv.FormatFloat(size, 'g', max(digits, 1), 64)
	}
	text := strconv.FormatFloat(size, 'f', max(-place, 0), 64)
	// Four digits stay together, since they may be a year.
	if whole, _, _ := strings.Cut(text, "."); len(whole) > 4 || step >= 1000 {
		for i := len(whole) - 3; i > 0; i -= 3 {
			text = text[:i] + "," + text[i:]
		}
	}
	return sign + text
}
