package report

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/mixden/mixden/table"
)

func TestVerdictFollowsTheTruth(t *testing.T) {
	inGroupC := func(inside, outside law) law {
		return func(x float64, group string, e float64) float64 {
			if group == "c" {
				return inside(x, group, e)
			}
			return outside(x, group, e)
		}
	}
	line := func(shift, noise float64) law {
		return func(x float64, group string, e float64) float64 { return shift + truth(x, group, noise*e) }
	}
	for name, c := range map[string]struct {
		law     law
		answers [3]string
	}{
		"the same law": {truth, [3]string{"^Yes.*It relies most on x\\.", "^Yes", "^No weak spot"}},
		"more noise":   {line(0, 1.5), [3]string{"^Yes", "^No, too narrow", "^In "}},
		"less noise":   {line(0, 0.5), [3]string{"^Yes", "^Wider", "^No weak spot"}},
		"another law": {
			func(x float64, _ string, e float64) float64 { return 15 - 10*x + e },
			[3]string{"^No:", "^No, too narrow", "^In "},
		},
		"one noisy group": {
			inGroupC(line(0, 1.6), line(0, 0.93)),
			[3]string{"^Yes", "^Yes", "^In 1 of 18 slices: With group = c, 90% intervals"},
		},
		"one shifted group": {
			inGroupC(line(0.5, 0.85), truth),
			[3]string{"^Yes", "^Yes", `^In 1 of 18 slices: .* with group = c, the predicted total is 0\.9[56] times`},
		},
		"a twelfth of the total": {
			func(x float64, group string, e float64) float64 { return truth(x, group, e) / 12 },
			[3]string{"", "", "^In its total: Over all rows, the predicted total is 12 times the actual"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			for i, finding := range verdictOn(t, linear(), generate(3000, 1, c.law)) {
				expectMatch(t, finding.text(), c.answers[i])
			}
		})
	}
}

func TestARightModelSeldomHasAWeakSpot(t *testing.T) {
	const reports = 40
	alarms := 0
	for seed := range uint64(reports) {
		if verdictOn(t, linear(), generate(150, 100+seed, truth))[2].Grade != Good {
			alarms++
		}
	}
	if alarms > 5 { // one in 20 is expected, and more than 5 in 40 has a chance of 1.4%
		t.Errorf("%d of %d reports found a weak spot", alarms, reports)
	}
}

func TestFarMissesCountEvenIfTheModelExpectsThem(t *testing.T) {
	sometimesHigh := func(x float64, _ string, e float64) float64 {
		return x + 0.1*math.Sin(100*e) + 20*indicator(e > 1.34) // 9% of the time
	}
	config := quick("y")
	config.Epochs = 100
	model := fit(t, generate(2000, 0, sometimesHigh), config)
	findings := verdictOn(t, model, generate(2000, 1, sometimesHigh))
	expectMatch(t, findings[2].text(), `(8|9)\.\d% of the rows are under-predicted by over`)
}

func TestUnknownValuesAreAWeakSpotAndAreFoundInTheFilesOrder(t *testing.T) {
	columns := generate(200, 1, truth).Columns()
	groups := slices.Repeat([]string{"new"}, 200)
	groups[0] = "a"
	columns[1] = table.Categories("group", groups)
	r := reportOn(t, linear(), must(table.New(columns...)))
	expectMatch(t, r.Verdict[2].text(), "^On unknown values")
	expectMatch(t, render(t, r), `199 of 200 rows .*\(first at row 2\)`)
}

func TestItSaysWhenRowsAreFromTheTraining(t *testing.T) {
	warning := func(data *table.Table) string {
		return strings.Join(must(analyse(t.Context(), linear(), data, Options{})).trainingWarning(), "")
	}
	expectMatch(t, warning(generate(4000, 0, truth)), "^This is data that the model was trained on")
	expectMatch(t, warning(generate(500, 1, truth)), "^$")
	mixed := must(table.Concat(generate(600, 0, truth), generate(1400, 1, truth)))
	expectMatch(t, warning(mixed), `^About (2[4-9]|3[0-6])% of these rows`)
}

func TestToleranceIsTheBinomialRange(t *testing.T) {
	// Of 20 tries at 90%, 14 or fewer succeed with a chance of 0.0113, and 15 or fewer with one of 0.0432.
	for inside, fails := range map[float64]bool{14: true, 15: false, 20: false} {
		if got := (coverage{0.9, inside / 20, 20}).check(0.025); got.fails() != fails {
			t.Errorf("%v of 20 gave %+v", inside, got)
		}
	}
}

func TestErrorsAreComparedInWords(t *testing.T) {
	for errors, want := range map[[2]float64]string{
		{1, 2}: "50% lower than", {3, 2}: "50% higher than", {24, 2}: "12 times that", {1e-3, 0}: "that of it is 0",
	} {
		expectMatch(t, compareErrors("", errors[0], errors[1], "it"), want)
	}
}
