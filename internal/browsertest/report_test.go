package browsertest

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/mixden/mixden"
)

// shown is an expression for the layout of a figure that is in view.
func shown(figure string) string { return `$$("#` + figure + ` .chart > svg").find(visible)` }

// bandsOf is an expression for a figure's swatches whose labels are levels, each with its band.
func bandsOf(figure string) string {
	return `[...` + shown(figure) + `.querySelectorAll(".legend [data-label$='%']")].map((swatch) =>
		[swatch, swatch.ownerSVGElement.querySelector(".data [data-label='" + swatch.dataset.label + "']")])`
}

// pointsOf defines a function that lists the corners or dots of some paths.
const pointsOf = `((paths) => [...paths].flatMap((path) =>
	[...path.getAttribute("d").matchAll(/M([-\d.]+) ([-\d.]+)/g)].map(([, x, y]) => new DOMPoint(x, y))))`

func TestShadesHoldTheirShareOfTheRows(t *testing.T) {
	p := openChromium(t, reportFile(t, charges(), policies(1000, 1)))
	var rows []struct {
		High   bool
		Inside map[string]bool
	}
	p.eval(&rows, `[`+shown("density")+`].flatMap((svg) => `+pointsOf+`(svg.querySelectorAll(".data [data-label=data]"))
		.map((dot) => ({
			high: dot.y < svg.viewBox.baseVal.height / 2,
			inside: Object.fromEntries([...svg.querySelectorAll(".data [data-label$='%']")]
				.map((region) => [region.dataset.label, region.isPointInFill(dot)])),
		})))`)
	for label, bounds := range map[string][2]float64{"50%": {0.45, 0.85}, "80%": {0.75, 0.93}, "99%": {0.96, 1}} {
		share := 0.0
		for _, row := range rows {
			if row.Inside[label] {
				share += 1 / float64(len(rows))
			}
			if row.High && row.Inside[label] && label != "99%" {
				t.Fatalf("the %s shade reaches the rare high charges", label)
			}
		}
		if share < bounds[0] || share > bounds[1]+1e-9 {
			t.Errorf("the %s shade holds %.3f of %d rows", label, share, len(rows))
		}
	}
	p.awaitText(".finding", `\d\.\d% of the rows are under-predicted by over`)
	p.expectNone("a row lies beyond the reach of the rows", `[`+shown("uncertainty")+`].flatMap((svg) => {
		const ticks = [...svg.querySelectorAll("text")].filter((text) => ["20", "60"].includes(text.textContent));
		const [x20, x60] = ticks.slice(-2).map((text) => text.x.baseVal[0].value);
		const ends = `+pointsOf+`(svg.querySelectorAll(".data [data-label^=reach]"));
		const ages = ends.map(({ x }) => Math.round(20 + 40 * (x - x20) / (x60 - x20)));
		return String(ages) === "18,64" ? [] : [ages];
	})`)
}

func TestSwatchesHaveTheirBandsColoursByDayAndByNight(t *testing.T) {
	p := openChromium(t, reportFile(t, forecaster(), sales(150, 0)))
	for scheme, dark := range map[string]bool{"light": false, "dark": true} {
		p.setScheme(scheme)
		p.expectSwatches(shown("fan"), bandsOf("fan"), 3)
		picture := p.photograph(shown("fan"))
		corner := picture.Bounds().Max
		if got := lightness(picture.At(corner.X-1, corner.Y-1)); (got < 60) != dark {
			t.Errorf("in %s mode, a figure's background has the lightness %d", scheme, got)
		}
	}
	p.resize(390)
	p.expectLegible()
}

func TestLongNamesStayApartAndLegibleAtEveryWidth(t *testing.T) {
	const form = "how satisfied were you with the %s during your most recent stay at one of our hotels"
	names := []string{fmt.Sprintf(form, "pool"), fmt.Sprintf(form, "food"), "branch", "score"}
	data := generate(names, 600, 0, func(_ int, rng *rand.Rand) []any {
		branch := rng.IntN(12)
		shift := float64(branch)
		if rng.IntN(4) == 0 {
			shift *= -1 // a fault for the slices to find
		}
		label := fmt.Sprintf("Regional distribution centre number %d of the northern division", branch)
		return []any{rng.Float64(), rng.Float64(), label, shift + rng.NormFloat64()}
	})
	shifted := generate(names, 600, 1, func(_ int, rng *rand.Rand) []any {
		label := fmt.Sprintf("Regional distribution centre number %d of the northern division", rng.IntN(12))
		return []any{rng.Float64(), rng.Float64(), label, 4 + 4*rng.NormFloat64()}
	})
	p := openChromium(t, reportFile(t, fit(data, mixden.Config{Components: 2}), shifted))
	p.awaitText("figcaption", "the 8 commonest of its 12 levels")
	for _, width := range []int64{1200, 800, 390} {
		p.resize(width)
		p.expectLegible()
		for _, word := range []string{"pool", "food"} {
			p.awaitText("#importance text", word)
		}
	}

	// The layout is for Arial's widths, which a reader may have no font with.
	p.eval(nil, `$$("svg").forEach((svg) => svg.setAttribute("font-family", "monospace"))`)
	p.expectLegible()

	var flagged int
	p.eval(&flagged, `$$("[data-label='outside it']").length`)
	if flagged == 0 {
		t.Error("no slice is flagged")
	}
	p.expectNone("a slice's colour disagrees with its grey bar", `[`+shown("slices")+`, `+shown("balance")+`]
		.flatMap((svg) => ["within that", "outside it"].flatMap((label) => {
			const bars = [...svg.querySelectorAll(".data [data-label=tolerated]")];
			const inside = ({ x, y }, by) => bars.some((bar) => bar.isPointInFill(new DOMPoint(x + by, y)));
			return `+pointsOf+`(svg.querySelectorAll(".data [data-label='" + label + "']"))
				.filter((dot) => [-0.3, 0.3].every((by) => inside(dot, by) === (label === "outside it")));
		}))`)
}

func TestReportKeepsMarkupAsTextAndSavesTitledFigures(t *testing.T) {
	p := openChromium(t, reportFile(t, prices(), houses(houseColumns, 200, 1)))
	p.expectNone("names became elements", `$$("#injected")`)
	for _, selector := range []string{"h1", "#density h3", "#why figcaption"} {
		if !strings.Contains(p.text(selector), markup) {
			t.Errorf("%s doesn't show the markup", selector)
		}
	}

	// The files are caught on their way out.
	p.eval(nil, `[files = [], URL.createObjectURL = (blob) => files.push(blob)]`)
	p.eval(nil, `[HTMLAnchorElement.prototype.click = () => {}]`)
	p.click("#pit [value=svg]")
	p.click("#pit [value=png]")
	p.await("files.length === 2")
	p.expectNone("the saved SVG doesn't show its title", `files[0].text().then((text) => {
		const svg = new DOMParser().parseFromString(text, "image/svg+xml").documentElement;
		const title = svg.querySelector(".title");
		return title.textContent === "PIT histogram" && title.getAttribute("y") - 12 > svg.viewBox.baseVal.y ? [] : [text];
	})`)
	p.await(`files[1].type === "image/png"`)
	p.expectNone("the saved PNG is small", `createImageBitmap(files[1]).then(({ width }) => width < 600 ? [width] : [])`)
}
