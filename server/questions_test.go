package server

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"reflect"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/explain"
	"github.com/mixden/mixden/forecast"
	"github.com/mixden/mixden/portfolio"
	"github.com/mixden/mixden/query"
	"github.com/mixden/mixden/table"
)

// checkSame compares an answer with a table from the library, to the last bit.
func checkSame(t *testing.T, got results, want *table.Table) {
	t.Helper()
	var rows []map[string]any
	must(0, json.Unmarshal([]byte(jsonRows(want)), &rows))
	if len(rows) == 0 || !reflect.DeepEqual(got.Rows, rows) {
		t.Errorf("got  %v\nwant %v", got.Rows, rows)
	}
}

func described(h http.Handler) (a about) {
	must(0, json.Unmarshal(ask(h, "/v1/model", "").Body.Bytes(), &a))
	return a
}

const listings = "id;Town;sold;area\n1;Ames;2024-06-01;100,5\n2;Boone;2024-02-01;-999\n3;Ames;;70,25\n"

// readAsRows returns the rows that /v1/read makes of a text, as JSON.
func readAsRows(t *testing.T, h http.Handler, text string) string {
	t.Helper()
	return string(must(json.Marshal(answers(t, h, "/v1/read", text).Rows)))
}

func TestTextThatIsReadGivesTheLibrarysAnswers(t *testing.T) {
	h := must(New(houses(), Options{}))
	data := must(houses().ReadOptions().Read(strings.NewReader(listings)))
	rows := `{"rows": ` + readAsRows(t, h, listings)
	ctx := t.Context()

	got := answers(t, h, "/v1/predict", rows+`}`)
	checkSame(t, got, must(query.Query{}.Answer(ctx, query.FromModel(houses(), data))))
	if len(got.Notes) != 2 || !strings.Contains(got.Notes[0], "first at rows[1]") {
		t.Errorf("got the notes %q", got.Notes)
	}

	explainer := must(explain.New(ctx, houses(), explain.Options{Of: "q0.9", Samples: 4}))
	checkSame(t, answers(t, h, "/v1/explain", rows+`, "of": "q0.9", "samples": 4}`), must(explainer.Table(ctx, data)))

	if kept := answers(
		t,
		h,
		"/v1/explain",
		`{"keep": ["id"], "rows": [{"id": "x", `+house[1:]+`]}`,
	); kept.Rows[0]["id"] != "x" {
		t.Errorf("an explanation kept %v", kept.Rows[0]["id"])
	}

	sum := must(portfolio.New(houses(), portfolio.Options{By: []string{"town"}, Draws: 200, Seed: 3}))
	must(0, sum.Add(ctx, data))
	got = answers(t, h, "/v1/predict", rows+`, "over": "total", "by": ["town"], "draws": 2e2, "seed": 3.0}`)
	checkSame(t, got, must(sum.Answer(ctx, query.Query{})))
}

func TestAForecastersTotalsAreTheLibrarys(t *testing.T) {
	h := must(New(forecaster(), Options{}))
	next := must(forecaster().Forecast(t.Context(), sales(), nil))
	history := readAsRows(t, h, jsonRows(sales()))
	for options, paths := range map[string]query.Paths{
		`"over": "max", "span": {"first": 2.0, "last": 4}`: {Over: "max", Span: query.Span{First: 2, Last: 4}},
		`"total": true`:         {Total: true},
		`"paths": 3, "seed": 1`: {Count: 3, Seed: 1},
	} {
		got := answers(t, h, "/v1/forecast", `{"history": `+history+`, `+options+`}`)
		checkSame(t, got, must(query.Collect(query.Query{}.Paths(t.Context(), next, paths))))
	}
}

func TestAWideHistoryIsReadAsALongOne(t *testing.T) {
	text := "week,north,south\n"
	for week := range 30 {
		text += fmt.Sprintf("%d,%d,%d\n", week+1, 10+week%3, 50+week%4)
	}
	data := must(table.Read(strings.NewReader(text)))
	config := forecast.Config{Time: []string{"week"}, Wide: true, Horizon: 2}
	model := must(forecast.Pretrained(t.Context(), data, config))
	h := must(New(model, Options{}))
	history := `{"history": ` + readAsRows(t, h, text)
	next := must(model.Forecast(t.Context(), data, nil))
	checkSame(
		t,
		answers(t, h, "/v1/forecast", history+`}`),
		must(query.Query{}.Answer(t.Context(), query.FromForecast(next))),
	)

	if got := ask(h, "/v1/forecast", history+`, "future": []}`); got.Code != 422 {
		t.Errorf("a future that can't be used gave %d %s", got.Code, got.Body)
	}
	var sparse []string
	for i := range 100 {
		sparse = append(sparse, fmt.Sprintf("%d,1,1", 900*i))
	}
	got := ask(h, "/v1/read", "week,north,south\n"+strings.Join(sparse, "\n"))
	if got.Code != 422 || !strings.Contains(got.Body.String(), "span over") {
		t.Errorf("a few rows that span many steps gave %d %.200s", got.Code, got.Body)
	}
}

func TestEveryListedLevelIsAccepted(t *testing.T) {
	towns := []string{"NA", "null", "?", " padded ", "007", "true", "a\"\n\\", strings.Repeat("é", maxTextBytes)}
	h := must(New(fitHouses("area", "town", "price", towns, 0), Options{}))
	levels := described(h).Inputs[1].Levels
	if len(levels) < 5 {
		t.Fatalf("the levels are %q", levels)
	}
	for _, level := range levels {
		body := fmt.Sprintf(`{"rows": [{"area": 100, "town": %s, "sold": "2024-06-01"}]}`, must(json.Marshal(level)))
		if got := answers(t, h, "/v1/predict", body); got.Notes != nil {
			t.Errorf("%.20q has the notes %q", level, got.Notes)
		}
	}
}

// fitTo fits one target to an x between 0 and 1.
func fitTo(t *testing.T, config mixden.Config, y func(x float64, rng *rand.Rand) string) *Handler {
	t.Helper()
	rng := rand.New(rand.NewPCG(3, 3))
	lines := []string{"x,y"}
	for range 4000 {
		x := rng.Float64()
		lines = append(lines, fmt.Sprint(x, ",", y(x, rng)))
	}
	data := must(table.Read(strings.NewReader(strings.Join(lines, "\n"))))
	config.Hidden = []int{8}
	config.Members = 1
	config.Epochs = 40
	return must(New(must(mixden.Fit(t.Context(), data, config)), Options{}))
}

func checkNear(t *testing.T, row map[string]any, tolerance float64, want map[string]float64) {
	t.Helper()
	for name, value := range want {
		if got, ok := row[name].(float64); !ok || math.Abs(got-value) > tolerance {
			t.Errorf("%s is %v, want %.3f", name, row[name], value)
		}
	}
}

func TestExcessAndARowsOwnLevelAgreeWithTheTruth(t *testing.T) {
	h := fitTo(t, mixden.Config{}, func(x float64, rng *rand.Rand) string { return fmt.Sprint(4*x + rng.NormFloat64()) })
	body := `{"rows": [{"x": 0.5, "p": 0.8}], "excess": [3], "limited": [3], "quantiles": ["p"]}`
	normal := distuv.UnitNormal
	excess := normal.Prob(1) - normal.Survival(1)
	checkNear(t, answers(t, h, "/v1/predict", body).Rows[0], 0.1, map[string]float64{
		"y_excess_3": excess, "y_limited_3": 2 - excess, "y_qp": 2 + normal.Quantile(0.8),
	})
}

func TestATotalIsProportionalToItsExposure(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 4))
	lines := []string{"x,years,claims"}
	for range 2000 {
		years := 0.1 + rng.Float64()
		lines = append(lines, fmt.Sprint(rng.Float64(), ",", years, ",", distuv.Poisson{Lambda: 2 * years, Src: rng}.Rand()))
	}
	data := must(table.Read(strings.NewReader(strings.Join(lines, "\n"))))
	h := must(New(must(mixden.Fit(t.Context(), data, mixden.Config{Exposure: "years", Effort: 0.1})), Options{}))
	for _, years := range []float64{0, 0.02, 3} {
		row := answers(t, h, "/v1/predict", fmt.Sprintf(`{"rows": [{"x": 0.5, "years": %v}], "cdf": [0]}`, years)).Rows[0]
		checkNear(t, row, 1e-6+0.15*years, map[string]float64{"claims_mean": 2 * years, "claims_cdf_0": math.Exp(-2 * years)})
	}
	for _, years := range []string{"-1", "null"} {
		got := ask(h, "/v1/predict", `{"rows": [{"x": 0.5, "years": 1}, {"x": 0.5, "years": `+years+`}]}`)
		if got.Code != 422 || !strings.Contains(got.Body.String(), `"row":1,"column":"years"`) {
			t.Errorf("an exposure of %s got %d %s", years, got.Code, got.Body)
		}
	}
}

func TestClassesAgreeWithTheTruth(t *testing.T) {
	h := fitTo(t, mixden.Config{}, func(x float64, rng *rand.Rand) string {
		return map[bool]string{true: "yes", false: "no"}[rng.Float64() < x]
	})
	row := answers(t, h, "/v1/predict", `{"rows": [{"x": 0.8}]}`).Rows[0]
	checkNear(t, row, 0.05, map[string]float64{"y_p_yes": 0.8, "y_p_no": 0.2})
	if classes := described(h).Targets[0].Classes; row["y_class"] != "yes" || len(classes) != 2 {
		t.Errorf("got %v, of the classes %q", row, classes)
	}
}

func TestAnglesAgreeWithTheTruth(t *testing.T) {
	h := fitTo(t, mixden.Config{Period: 360}, func(x float64, rng *rand.Rand) string {
		return fmt.Sprint(math.Mod(340+50*x+10*rng.NormFloat64(), 360))
	})
	row := answers(t, h, "/v1/predict", `{"rows": [{"x": 0.5}], "modes": 1}`).Rows[0]
	checkNear(t, row, 3, map[string]float64{"y_mean": 5, "y_sd": 10, "y_mode1": 5, "y_q0.05": 348.6, "y_q0.95": 21.4})
	if period := described(h).Targets[0].Period; period != 360 {
		t.Errorf("the period is %v", period)
	}
}
