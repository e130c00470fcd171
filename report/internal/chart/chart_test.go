package chart

import (
	"encoding/xml"
	"math"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/plot"
	"pgregory.net/rapid"
)

func TestNumber(t *testing.T) {
	for x, want := range map[float64]string{0: "0", 0.5: "0.5", -1.23456: "−1.235", 2024: "2024", 1234567.8: "1,234,568", 100: "100", 1.5e-9: "1.5e-09", 3e20: "3e+20"} {
		if got := Number(x); got != want {
			t.Errorf("%v is %s, want %s", x, got, want)
		}
	}
}

func TestTicks(t *testing.T) {
	const day = 24 * 3600
	for want, ticks := range map[string][]plot.Tick{
		"0|0.1|0.2|0.3":              new(Axis).numberTicks(0, 0.3, 3),
		"0%|50%|100%":                (&Axis{Percent: true}).numberTicks(0, 1, 2),
		"1|2":                        (&Axis{Whole: true}).numberTicks(0.9, 2.1, 10),
		"1,000,000.0|1,000,000.1":    new(Axis).numberTicks(1e6, 1e6+0.15, 2),
		"Apr 1970|Jul 1970|Oct 1970": timeTicks(10*day, 300*day, 4, time.UTC),
		"Jan 1 03:00|Jan 1 06:00":    timeTicks(0, day/4, 2, time.FixedZone("", 3600)),
	} {
		var labels []string
		for _, tick := range ticks {
			labels = append(labels, tick.Label)
		}
		if got := strings.Join(labels, "|"); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAnyDataCanBeDrawn(t *testing.T) {
	value := rapid.OneOf(rapid.Float64(), rapid.SampledFrom([]float64{0, 1, 1e15, 1e15 + 1, math.NaN(), math.Inf(1), -math.MaxFloat64}))
	axis := rapid.Custom(func(t *rapid.T) Axis {
		return Axis{Label: rapid.String().Draw(t, "label"), Low: value.Draw(t, "low"), High: value.Draw(t, "high"),
			Zone: rapid.SampledFrom([]*time.Location{nil, time.UTC}).Draw(t, "zone")}
	})
	rapid.Check(t, func(t *rapid.T) {
		c, values := New(Half, axis.Draw(t, "x"), axis.Draw(t, "y")), rapid.SliceOfN(value, 4, 4)
		xs, ys, style := values.Draw(t, "xs"), values.Draw(t, "ys"), Style{Label: c.X.Label, Color: Blue, Size: 1}
		c.Line(Points(xs, ys), style)
		c.Dots(Points(xs, ys), style)
		c.Band(xs, xs, ys, style)
		c.Vertical(xs[0], style)
		if svg := c.SVG(); xml.Unmarshal([]byte(svg), new(struct{})) != nil || strings.Contains(svg, "NaN") {
			t.Fatal(svg)
		}
	})
}
