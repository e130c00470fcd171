package browsertest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"testing"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/server"
)

// paintedShare returns the share of the bars' painted area that some of them have.
func (p *chromiumPage) paintedShare(selector string) float64 {
	p.t.Helper()
	// In pure colours on black, a pixel's channels say how much of it each kind covers.
	rules := `.bars { background: #000 } .bars * { fill: none !important; stroke: none !important }
		.bars :is(.below, .above) { fill: #00f !important } #answer .bars ` + selector + ` { fill: #f00 !important }`
	p.eval(nil, `(document.adoptedStyleSheets = [new CSSStyleSheet()])[0].replaceSync(`+quote(rules)+`)`)
	picture := p.photograph(`$(".bars")`)
	var chosen, others float64
	for y := picture.Bounds().Min.Y; y < picture.Bounds().Max.Y; y++ {
		for x := picture.Bounds().Min.X; x < picture.Bounds().Max.X; x++ {
			red, _, blue, _ := picture.At(x, y).RGBA()
			chosen += float64(red)
			others += float64(blue)
		}
	}
	return chosen / (chosen + others)
}

func TestPaintedAreaIsProbability(t *testing.T) {
	p := openChromium(t, serve(t, charges(), server.Options{}).page)
	p.await(`$(".bars path")`)
	for _, c := range []struct{ age, threshold int }{{36, 15000}, {37, 15000}, {38, 15000}, {38, 5750}, {60, 100}} {
		want := chargesAt(c.age).Survival(float64(c.threshold))
		p.enter("#input-0", fmt.Sprint(c.age))
		p.enter(".threshold", fmt.Sprint(c.threshold))
		p.awaitText("#usage", fmt.Sprintf(`"age":%d\b.*"survival":\[%d\]`, c.age, c.threshold))
		if got := p.paintedShare(".above"); math.Abs(got-want) > 0.015 {
			t.Errorf("at %+v, %.3f of the area is above the threshold, and %.3f of the probability", c, got, want)
		}
	}
	p.enter(".threshold", "")
	p.awaitText(".chance dd", "^–$")
	p.resize(390)
	p.await(`$(".bars").getBBox().width < 390`)
	p.expectLegible()
}

func TestAPointMassHasItsOwnChance(t *testing.T) {
	for _, step := range []float64{0, 0.1} {
		data := generate([]string{"cloud", "rain"}, 1000, 0, func(_ int, rng *rand.Rand) []any {
			rain := max(4+6*rng.NormFloat64(), 0)
			if step > 0 {
				rain = math.Round(rain*10) / 10
			}
			return []any{rng.Float64(), rain}
		})
		rules := map[string]mixden.Rules{"rain": {Min: new(0.0), Step: &step}}
		model := fit(data, mixden.Config{Components: 1, Rules: rules})
		want := predict(model, "cloud\n0.5").At(0).CDF(0)
		p := openChromium(t, serve(t, model, server.Options{}).page)
		p.await(`$(".bars path")`)
		p.enter("#input-0", "0.5")
		p.awaitText("#usage", `"cloud":0.5}`)
		p.awaitText(".caption", percent(want)[1:]+" at exactly 0[.,]")
		if got := p.paintedShare(".mass"); want < 0.15 || math.Abs(got-want) > 0.01 {
			t.Errorf("with a step of %v, the mass at 0 has %.3f of the area, and %.3f of the probability", step, got, want)
		}
	}
}

func TestJointPeaksAreTheHeadline(t *testing.T) {
	model := poses()
	modes := predict(model, "x,y\n0,0.75").Joint(0).Modes()
	if len(modes) < 2 || modes[0].Mass > 0.7 {
		t.Fatalf("the model has the modes %v", modes)
	}
	p := openChromium(t, serve(t, model, server.Options{}).page)
	p.await(`$("#joint")`)
	p.enter("#input-0", "0")
	p.enter("#input-1", "0.75")
	p.awaitText("#usage", `"x":0,"y":0.75`)
	var cells [][]float64
	p.eval(
		&cells,
		`$$("#joint tr").slice(1).map((row) => [...row.cells].slice(1).map((td) => parseFloat(td.textContent)))`,
	)
	for i, mode := range modes[:2] {
		for k, want := range []float64{100 * mode.Mass, mode.Values[0], mode.Values[1]} {
			if math.Abs(cells[i][k]-want) > 0.002*math.Abs(want) {
				t.Errorf("peak %d reads %v, want %+v", i+1, cells[i], mode)
			}
		}
	}
	if median := p.text(".mean, .median"); median != "" {
		t.Errorf("the page still shows %q, which may be neither pose", median)
	}
}

func TestAForecastersPageDrawsAPastedHistory(t *testing.T) {
	history := sales(120, 7)
	next := must(forecaster().Forecast(t.Context(), history, nil))
	p := openChromium(t, serve(t, forecaster(), server.Options{}).page)
	p.awaitText("#needs", "End with 7 rows that have promotion")
	p.enter("textarea", "shop,day\nnorth,2024-01-01\n")
	p.awaitText("#status", "promotion|sold")
	p.enter("textarea", asCSV(history))
	p.awaitText("#answer h2", "sold in north")
	p.enter("#series-choice select", "south")
	p.awaitText("#answer h2", "sold in south")
	p.click("#answer summary")
	median := regexp.MustCompile(`\.?0*$`).ReplaceAllString(fmt.Sprintf("%.2f", next.At(7).Median()), "")
	p.awaitText("#answer tr:nth-child(2)", "^2024-04-30"+median)
	total := 0.0
	for step := range 7 {
		total += next.At(7 + step).Mean()
	}
	expectNear(t, "the total", []float64{p.number("#total dd", "")}, []float64{total}, 1)
	p.expectSwatches(`$("#answer article")`,
		`["inner", "middle", "outer"].map((band) => [$(".swatch." + band), $("path." + band)])`, 3)
	p.resize(390)
	p.await(`$("#answer svg").getBBox().width < 390`)
	p.expectLegible()
}
