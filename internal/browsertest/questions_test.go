package browsertest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/explain"
	"github.com/mixden/mixden/score"
	"github.com/mixden/mixden/server"
	"github.com/mixden/mixden/table"
)

// number waits for the text under a selector to have a number after some words, and returns it.
func (p *page) number(selector, words string) float64 {
	p.t.Helper()
	digits := p.awaitText(selector, regexp.QuoteMeta(words)+`(-?[\d,]*\.?\d+)`)[1]
	return must(strconv.ParseFloat(strings.ReplaceAll(digits, ",", ""), 64))
}

func expectNear(t *testing.T, name string, got, want []float64, tolerance float64) {
	t.Helper()
	if len(want) == 0 || !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) <= tolerance }) {
		t.Errorf("%s: got %.4g, want %.4g", name, got, want)
	}
}

func each[T any](items []T, f func(T) float64) (values []float64) {
	for _, item := range items {
		values = append(values, f(item))
	}
	return values
}

// shares reads the points of a path against the grid lines for 0% and 100%, as the eye would.
func (p *page) shares(path string) (shares []float64) {
	p.t.Helper()
	p.await(path)
	p.eval(&shares, `[`+path+`].flatMap((path) => {
		const svg = path.closest("svg:not(svg svg)");
		const lines = [...svg.querySelectorAll("line.grid, .grid > path")].map((line) => line.getBBox());
		const levels = lines.filter(({ height }) => height === 0).map(({ y }) => y);
		const [top, bottom] = [Math.min(...levels), Math.max(...levels)];
		const steps = [...path.getAttribute("d").matchAll(/([MLHV])([-\d.]+) ?([-\d.]*)/g)];
		const isDots = getComputedStyle(path).strokeLinecap === "round";
		let y;
		return steps.filter(([, command]) => !isDots || command === "M").map(([, command, first, second]) => {
			y = command === "H" ? y : Number(second || first);
			return (bottom - y) / (bottom - top);
		});
	})`)
	return shares
}

// barWidths returns the painted lengths of the bars in a card, as shares of their tracks.
func (p *page) barWidths(card string) (widths []float64) {
	p.t.Helper()
	p.eval(&widths, `$$("`+card+` .track > :first-child").map((bar) =>
		bar.getBoundingClientRect().width / bar.parentNode.getBoundingClientRect().width)`)
	return widths
}

// openWithRows opens a model's page, and pastes rows into it.
func openWithRows(t *testing.T, model *mixden.Model, data *table.Table) *chromiumPage {
	t.Helper()
	p := openChromium(t, serve(t, model, server.Options{}).page)
	p.await(`$("#usage")`)
	p.enter("textarea", asCSV(data))
	p.awaitText("#rows h2", fmt.Sprintf("All %d rows", data.Len()))
	return p
}

func TestBarsOfAnExplanationAreItsParts(t *testing.T) {
	data := houses(houseColumns, 2, 5)
	p := openWithRows(t, prices(), data)
	p.enter(".threshold", "200")
	p.awaitText("#usage", `"survival":\[200\]`)
	for choice, of := range map[string]string{"mean": "mean", "chance": "survival_200"} {
		want := must(must(explain.New(t.Context(), prices(), explain.Options{Of: of})).Explain(t.Context(), data))[0][0]
		p.enter("#why select", "price"+markup+" "+choice)
		scale := 1.0
		if choice == "chance" {
			scale = 100
		}
		p.await(fmt.Sprintf(`$("#why .track") && seen("#why .slow").includes("points") === %v`, choice == "chance"))
		expectNear(t, of, []float64{p.number("#why", "it is "), p.number("#why", "take it to ")},
			[]float64{scale * want.Base, scale * want.Value}, 0.06)

		span := max(slices.Max(want.Parts), 0) - min(slices.Min(want.Parts), 0)
		widths := each(want.Parts, func(part float64) float64 { return math.Abs(part) / span })
		slices.Sort(widths)
		slices.Reverse(widths)
		expectNear(t, "the bars of "+of, p.barWidths("#why"), widths, 0.005)
	}
	p.awaitText("#why .bar-list", "^area = ")
	p.expectNone("names became elements", `$$("#injected")`)

	// The explanation comes later than the answer, and the old one must not stay meanwhile.
	p.enter(areaBox, "77")
	p.awaitText("#usage", `"area":77`)
	p.expectNone(
		"the old row is still explained",
		`[seen("#why .bar-list")].filter((text) => /^area = (?!77)/.test(text))`,
	)
}

func TestPastedRowsGetTheirTotalAndBalance(t *testing.T) {
	data := policies(400, 1)
	prediction := must(charges().Predict(t.Context(), data))
	var predicted, actual float64
	for row, value := range must(data.Column("charges")).Floats() {
		predicted += prediction.At(row).Mean()
		actual += value
	}
	p := openWithRows(t, charges(), data)
	expectNear(t, "the total", []float64{p.number("#rows dd", "")}, []float64{predicted}, 1)
	balance := p.number("#rows td", "actual total\n")
	expectNear(t, "the balance", []float64{balance}, []float64{predicted / actual}, 0.001)

	p.enter("textarea", "age\n30\n40\n")
	p.awaitText("#rows", `All 2 rows.*Expected total.*can't be scored.*"charges"`)
}

func TestBothPagesShowClassesAndTheirReliability(t *testing.T) {
	grades := func(rows int, seed uint64) *table.Table {
		return generate([]string{"hours", "luck", "grade"}, rows, seed, func(_ int, rng *rand.Rand) []any {
			hours := rng.Float64()
			grade := int(min(max(3*hours+0.6*rng.NormFloat64(), 0), 2))
			return []any{hours, rng.Float64(), []string{"fail", "pass", "merit" + markup}[grade]}
		})
	}
	model := fit(grades(1000, 0), mixden.Config{Targets: []string{"grade"}})
	data := grades(300, 1)
	bins := must(model.Evaluate(t.Context(), data)).Targets[0].Classes.Reliability
	observed := each(bins, func(bin score.Bin) float64 { return bin.Observed })

	p := openWithRows(t, model, data)
	first := must(model.Predict(t.Context(), data)).At(0)
	expectNear(t, "the classes' bars", p.barWidths("#classes"), each([]float64{0, 1, 2}, first.Prob), 0.005)
	expectNear(t, "the live reliability", p.shares(`$(".reliability path.observed")`), observed, 0.005)
	p.awaitText("#why", "the chance of .*points")
	p.resize(390)
	p.await(`$(".reliability svg").getBBox().width < 390`)
	p.expectLegible()

	p = openChromium(t, reportFile(t, model, data))
	dots := shown("reliability") + `.querySelector(".data [data-label='within that']")`
	expectNear(t, "the report's reliability", p.shares(dots), observed, 0.005)
	p.expectNone("names became elements", `$$("#injected")`)
	p.resize(390)
	p.expectLegible()
}

func TestBothPagesSetSurvivalBesideKaplanMeier(t *testing.T) {
	patients := func(rows int, seed uint64) *table.Table {
		return generate([]string{"dose", "died", "days"}, rows, seed, func(_ int, rng *rand.Rand) []any {
			dose := rng.Float64()
			lifetime := 100 * math.Exp(2*dose+0.5*rng.NormFloat64())
			followed := 800 * rng.Float64()
			return []any{dose, lifetime < followed, min(lifetime, followed)}
		})
	}
	model := fit(patients(1000, 0), mixden.Config{Components: 1, Censoring: mixden.Censoring{Event: "died"}})
	data := patients(300, 1)
	points := must(model.Evaluate(t.Context(), data)).Curves[0].Points
	predicted := each(points, func(p score.CurvePoint) float64 { return p.Predicted })
	observed := each(points, func(p score.CurvePoint) float64 { return p.Observed })

	p := openWithRows(t, model, data)
	expectNear(t, "the live prediction", p.shares(`$(".survival-check path.predicted")`), predicted, 0.005)
	expectNear(t, "the live Kaplan-Meier", p.shares(`$(".survival-check path[class=curve]")`), observed, 0.005)
	if text := p.text(".mean, #rows dl"); text != "" {
		t.Errorf("a censored target has the mean or total %q", text)
	}

	p = openChromium(t, reportFile(t, model, data))
	for label, want := range map[string][]float64{"predicted": predicted, "Kaplan-Meier": observed} {
		path := shown("survival") + `.querySelector(".data [data-label=` + label + `]")`
		expectNear(t, "the report's "+label, p.shares(path), want, 0.005)
	}
}

func TestBothPagesShowJointCoverage(t *testing.T) {
	data := must(robotArm.Table(200, 1))
	levels := must(poses().Evaluate(t.Context(), data)).JointCoverage
	want := each(levels, func(level score.JointLevel) float64 { return level.Coverage })
	p := openWithRows(t, poses(), data)
	expectNear(t, "the live joint coverage", p.shares(`$(".joint-coverage path.observed")`), want, 0.005)

	// The report ranks the rows in another order, and so among other draws.
	p = openChromium(t, reportFile(t, poses(), data))
	path := shown("joint-coverage") + `.querySelector(".data > :last-child")`
	expectNear(t, "the report's joint coverage", p.shares(path), want, 0.08)
}
