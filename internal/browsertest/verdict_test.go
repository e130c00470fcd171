package browsertest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/forecast"
	"github.com/mixden/mixden/report"
	"github.com/mixden/mixden/table"
)

// premiums are all but fixed by their inputs. Shuffling any one costs much NLL, and only smoking much CRPS.
func premiums(rows int, seed uint64, regions []string, scale float64) *table.Table {
	return generate([]string{"age", "region", "smoker", "premium"}, rows, seed, func(_ int, rng *rand.Rand) []any {
		age, region := 18+rng.IntN(47), rng.IntN(len(regions))
		premium := 2000 + 40*float64(age) + 300*float64(region) + 30*rng.NormFloat64()
		smoker := rng.IntN(5) == 0
		if smoker {
			premium += 20000
		}
		return []any{age, regions[region], smoker, scale * premium}
	})
}

func TestReportRanksInputsAndNamesEachFault(t *testing.T) {
	regions := []string{"north", "south"}
	model := fit(premiums(1000, 0, regions, 1), mixden.Config{Components: 1})

	mixed := must(table.Concat(premiums(200, 0, regions, 1), premiums(200, 1, regions, 1)))
	p := openChromium(t, reportFileWith(t, model, mixed, report.Options{Rows: []int{7}}))
	p.awaitText(".warning", `^About (4\d|5\d)% of these rows`)
	p.awaitText(".finding", "relies most on smoker")
	p.awaitText("#density h3", "along smoker")
	p.awaitText("#row h3", `[: ]7$`)
	p.awaitText("#importance text", "rise in CRPS")
	p.expectNone("the top bar isn't smoker's, or isn't far the longest, or has no error bar", `[`+shown("importance")+`]
		.flatMap((svg) => {
			const boxes = (selector) => [...svg.querySelectorAll(selector)].map((node) => node.getBBox());
			const [first, second] = boxes(".data > [fill]").toSorted((a, b) => a.y - b.y);
			const label = [...svg.querySelectorAll("text")].find((text) => text.textContent === "smoker").getBBox();
			const [whiskers] = boxes(".data > [data-label*=errors]");
			const beside = Math.abs(label.y + label.height / 2 - first.y - first.height / 2) < 4;
			const overshoots = whiskers.x + whiskers.width > first.x + first.width + 2;
			return beside && first.width > 5 * second.width && overshoots ? [] : [first.width, second.width];
		})`)

	p = openChromium(t, reportFile(t, model, premiums(300, 1, []string{"east", "west"}, 1.0/12)))
	p.awaitText(".finding.bad", `100\.0% of the rows have a category`)
	p.awaitText(".finding.bad", `the predicted total is 1[123] times the actual`)
	p.awaitText("td", `column "region": 300 of 300 rows .*first at \S*[: ]2\)`)
	p.awaitText("h3", "The worst rows")
}

func TestTheMostUncertainRowsAreMarked(t *testing.T) {
	data := generate([]string{"x", "y"}, 300, 0, func(_ int, rng *rand.Rand) []any {
		x := rng.Float64()
		return []any{x, math.Sin(6*x) + 0.1*rng.NormFloat64()}
	})
	model := must(mixden.Fit(t.Context(), data, mixden.Config{Hidden: []int{16}, Members: 3, Epochs: 100, Components: 1}))
	stray := generate([]string{"x", "y"}, 1, 0, func(int, *rand.Rand) []any { return []any{40, 0} })
	p := openChromium(t, reportFile(t, model, must(table.Concat(data, stray))))
	var dots, arrows int
	svg := shown("uncertainty-2")
	p.eval(&dots, pointsOf+`(`+svg+`.querySelectorAll(".data [data-label='a row']")).length`)
	p.eval(&arrows, pointsOf+`(`+svg+`.querySelectorAll(".front path")).length`)
	if arrows == 0 || dots+arrows != 301 {
		t.Errorf("301 rows have %d dots and %d marks at the edge", dots, arrows)
	}
	p.awaitText("#uncertainty-2 text", "beyond the axis")
}

func TestReportNamesItsBaselineAndASeriesThatFails(t *testing.T) {
	panel := func(steps int) *table.Table {
		return generate([]string{"shop", "step", "sold"}, 4*steps, 0, func(i int, rng *rand.Rand) []any {
			shop, step := i%4, i/4
			noise := rng.NormFloat64()
			if shop == 3 && step >= 100 {
				noise *= math.Pow(1.06, float64(step-100)) // faster than a forecaster can learn
			}
			return []any{fmt.Sprint("shop ", shop), step, 50 + noise}
		})
	}
	config := forecast.Config{Time: []string{"step"}, Series: "shop", Horizon: 5}
	model := must(forecast.Pretrained(t.Context(), panel(100), config))
	p := openChromium(t, reportFile(t, model, panel(200)))
	p.awaitText(".finding", "that of repeating the last value")
	p.awaitText(".finding", "In shop 3, 90% intervals hold")
	p.awaitText("h3", "The last stretch of sold in shop 3")
	p.await(pointsOf + `(` + shown("series") + `.querySelectorAll(".data [data-label='outside it']")).length === 1`)
}
