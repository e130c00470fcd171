package chart

import (
	"encoding/xml"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestNumber(t *testing.T) {
	for x, want := range map[float64]string{
		0: "0", 0.5: "0.5", -1.23456: "−1.235", 2024: "2024", 1234567.8: "1,234,568", 100: "100",
		1.5e-9: "1.5e-09", 3e20: "3e+20",
	} {
		if got := Number(x); got != want {
			t.Errorf("%v is %s, want %s", x, got, want)
		}
	}
}

func TestTicks(t *testing.T) {
	for want, ticks := range map[string][]tick{
		"0|0.1|0.2|0.3":              new(Axis).numberTicks(0, 0.3, 3),
		"0%|50%|100%":                (&Axis{Percent: true}).numberTicks(0, 1, 2),
		"1|2":                        (&Axis{Whole: true}).numberTicks(0.9, 2.1, 10),
		"1,000,000.0|1,000,000.1":    new(Axis).numberTicks(1e6, 1e6+0.15, 2),
		"Apr 1970|Jul 1970|Oct 1970": timeTicks(10*day, 300*day, 4, time.UTC),
		"Jan 1 03:00|Jan 1 06:00":    timeTicks(0, day/4, 2, time.FixedZone("", 3600)),
	} {
		var labels []string
		for _, tick := range ticks {
			labels = append(labels, tick.lines...)
		}
		if got := strings.Join(labels, "|"); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestCutNamesKeepWhatTellsThemApart(t *testing.T) {
	const form = "how_satisfied_were_you_with_the_%s_during_your_most_recent_stay_at_one_of_our_hotels"
	parts := []string{"pool", "food", "staff"}
	var names []string
	for _, part := range parts {
		names = append(names, fmt.Sprintf(form, part))
	}
	for i, lines := range fitNames(names, 140, 2) {
		if len(lines) > 2 || widest([]tick{{lines: lines}}) > 140 || !strings.Contains(strings.Join(lines, ""), parts[i]) {
			t.Errorf("the name with %s became %q", parts[i], lines)
		}
	}
}

func TestADotBeyondTheAxisIsMarkedAtTheEdge(t *testing.T) {
	c := New(Third, Axis{High: 1}, Axis{High: 1})
	c.Dots([]Point{{0.5, 0.5}, {0.5, 70}}, Style{Color: Blue, Size: 2})
	d := c.widest("")
	want := Point{(d.plot[0].X + d.plot[1].X) / 2, d.plot[0].Y}
	if arrows := d.front[0].pieces; len(arrows) != 1 || arrows[0][0] != want {
		t.Errorf("the arrowheads are %v, want one with its tip at %v", arrows, want)
	}
	if !slices.ContainsFunc(d.labels, func(l label) bool { return l.text == beyondLabel }) {
		t.Error("the legend doesn't explain it")
	}
}

func TestAnyDataCanBeDrawn(t *testing.T) {
	awkward := []float64{0, 1, 1e15, 1e15 + 1, math.NaN(), math.Inf(1), -math.MaxFloat64}
	value := rapid.OneOf(rapid.Float64(), rapid.SampledFrom(awkward))
	axis := rapid.Custom(func(t *rapid.T) Axis {
		return Axis{
			Label: rapid.String().Draw(t, "label"),
			Low:   value.Draw(t, "low"),
			High:  value.Draw(t, "high"),
			Names: rapid.SliceOfN(rapid.String(), 0, 2).Draw(t, "names"),
			Zone:  rapid.SampledFrom([]*time.Location{nil, time.UTC}).Draw(t, "zone"),
		}
	})
	values := rapid.SliceOfN(value, 4, 4)
	rapid.Check(t, func(t *rapid.T) {
		c := New(Third, axis.Draw(t, "x"), axis.Draw(t, "y"))
		xs, ys := values.Draw(t, "xs"), values.Draw(t, "ys")
		points := Points(xs, ys)
		style := Style{Label: c.X.Label, Color: Blue, Size: 1}
		c.Line(points, style)
		c.Dots(points, style)
		c.Band(xs, xs, ys, style)
		c.Cells([]Box{{points[0], points[1]}}, style)
		c.Vertical(xs[0], style)
		svg := c.Elements(c.Y.Label)
		if xml.Unmarshal([]byte(svg), new(struct{})) != nil || strings.Contains(svg, "NaN") {
			t.Fatal(svg)
		}
	})
}
