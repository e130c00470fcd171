package chart

import (
	"fmt"
	"slices"
	"strings"
)

// A Color has one value for a light page and another for a dark one. The light value identifies it.
type Color struct {
	light, dark  uint32
	transparency float64
}

func pair(light, dark uint32) Color { return Color{light: light, dark: dark} }

// The hues are from Okabe and Ito's set, which colour-blind readers can tell apart.
var (
	Blue      = pair(0x0072b2, 0x56b4e9)
	Vermilion = pair(0xd55e00, 0xff8a45)
	Green     = pair(0x009e73, 0x2fcf9f)
	Orange    = pair(0xe69f00, 0xf0b53c)
	Ink       = pair(0x1c2430, 0xe8ecf1)
	Grey      = pair(0x7b8594, 0x8d98a8)

	// Series colours lines that have no meaning but to differ.
	Series = []Color{Blue, Vermilion, Green, Orange, pair(0xcc79a7, 0xe39bc4), pair(0x56b4e9, 0x8c86f0), Ink}
	// Shades are for nested regions, the strongest first. They are opaque, so each region has its swatch's colour.
	Shades = []Color{
		pair(0x2b7fc0, 0x4a9fe0), pair(0x74b4de, 0x3272a6), pair(0xb3d6ed, 0x274f72), pair(0xe2eff8, 0x213548),
	}
	// Ramp follows the plasma colour map, whose lightness rises steadily.
	Ramp = []Color{
		pair(0x0d0887, 0x5a55e0), pair(0x46039f, 0x7a45d8), pair(0x7201a8, 0x9638cc), pair(0x9c179e, 0xb035b2),
		pair(0xbd3786, 0xc84593), pair(0xd8576b, 0xd8576b), pair(0xed7953, 0xed7953), pair(0xfb9f3a, 0xfb9f3a),
		pair(0xfdbe2a, 0xfdbe2a),
	}

	paperColor = pair(0xffffff, 0x1a212b)
	labelColor = pair(0x4a5563, 0xb4bdc9)
	ruleColor  = pair(0xb9c0ca, 0x566170)
	gridColor  = pair(0xeceff2, 0x28313d)
)

// Faint returns a colour at an opacity from 0 to 1.
func Faint(c Color, opacity float64) Color {
	c.transparency = 1 - opacity
	return c
}

func (c Color) hex() string { return fmt.Sprintf("#%06x", c.light) }

// DarkStyle returns the CSS rules that recolour charts for a dark page. A saved chart lacks them, and stays light.
func DarkStyle() string {
	var rules strings.Builder
	for _, c := range slices.Concat(Series, Shades, Ramp, []Color{Grey, paperColor, labelColor, ruleColor, gridColor}) {
		for _, property := range []string{"fill", "stroke"} {
			fmt.Fprintf(&rules, "[%s=%q] { %s: #%06x; }\n", property, c.hex(), property, c.dark)
		}
	}
	return rules.String()
}
