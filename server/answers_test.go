package server

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/forecast"
)

func TestPredictGivesTheLibrarysNumbersAloneAndInABatch(t *testing.T) {
	rows := []string{
		house,
		`{"area": null, "town": "Boone", "sold": null}`,
		`{"area": 70, "town": "Nowhere", "sold": "2025-01-01T12:00:00+02:00"}`,
	}
	for i := range 150 { // more than one window
		rows = append(rows, fmt.Sprintf(`{"area": %v, "town": 7, "sold": "2024-03-%02d"}`, 50+float64(i)/3, 1+i%28))
	}
	want := must(
		houses().Predict(t.Context(), must(houses().ReadOptions().Read(strings.NewReader(strings.Join(rows, "\n"))))),
	)
	h := must(New(houses(), Options{}))
	options := `], "stats": ["mean", "novelty"], "quantiles": [0.1], "survival": [250]}`
	batch := answers(t, h, "/v1/predict", `{"rows": [`+strings.Join(rows, ",")+options)
	for i, row := range rows {
		price, rent := want.At(i), want.Joint(i).Marginal(1)
		expected := map[string]any{
			"price_mean":         price.Mean(),
			"price_q0.1":         price.Quantile(0.1),
			"price_survival_250": price.Survival(250),
			"rent_mean":          rent.Mean(),
			"rent_q0.1":          rent.Quantile(0.1),
			"rent_survival_250":  rent.Survival(250),
			"novelty":            want.Novelty(i),
		}
		alone := answers(t, h, "/v1/predict", `{"rows": [`+row+options)
		if !reflect.DeepEqual(batch.Rows[i], expected) || !reflect.DeepEqual(alone.Rows[0], expected) {
			t.Fatalf("row %d:\nin a batch %v\nalone      %v\nwant       %v", i, batch.Rows[i], alone.Rows[0], expected)
		}
		if unusual := i == 1 || i == 2; unusual != (len(alone.Notes) > 0) {
			t.Errorf("row %d has the notes %q", i, alone.Notes)
		}
	}
}

func TestOptionsReadOtherKeys(t *testing.T) {
	h := must(New(houses(), Options{}))
	row := `{"AREA": 100.5, "town": "Ames", "sold": "2024-06-01", "id": 12345678901234567890,
		"asking": 210, "price": 210, "rent": 10, "spare": {"a": []}}`
	const options = `"keep": ["id", "town"], "cdf": ["asking", 210], "stats": ["pit"], "quantiles": []`
	got := answers(t, h, "/v1/predict", `{"rows": [`+row+`], `+options+`}`).Rows[0]
	if got["id"] != "12345678901234567890" || got["town"] != "Ames" || got["price_cdf_asking"] != got["price_cdf_210"] ||
		got["price_pit"] != got["price_cdf_210"] {
		t.Errorf("got %v", got)
	}
	given := answers(t, h, "/v1/predict", `{"rows": [`+row+`], "given": {"price": "asking"}}`).Rows[0]
	if given["price_mean"] != nil || given["rent_mean"] == nil {
		t.Errorf("given the price, got %v", given)
	}
	if body := ask(h, "/v1/predict", `{"rows": []}`).Body.String(); body != `{"rows":[]}`+"\n" {
		t.Errorf("no rows gave %s", body)
	}
}

func TestMixtureIsTheWholeDistribution(t *testing.T) {
	h := must(New(houses(), Options{}))
	var got struct{ Rows []dist.Joint }
	must(0, json.Unmarshal(ask(h, "/v1/predict", `{"rows": [`+house+`], "mixture": true}`).Body.Bytes(), &got))
	if want := answers(t, h, "/v1/predict", `{"rows": [`+house+`]}`).Rows[0]["price_q0.5"]; got.Rows[0].Marginal(0).
		Median() !=
		want {
		t.Errorf("its median is %v, want %v", got.Rows[0].Marginal(0).Median(), want)
	}
}

func TestSampleFollowsItsSeed(t *testing.T) {
	h := must(New(houses(), Options{}))
	draw := func(seed int) []map[string]any {
		return answers(t, h, "/v1/sample", fmt.Sprintf(`{"rows": [%s, %[1]s], "draws": 3, "seed": %d}`, house, seed)).Rows
	}
	if got := draw(
		1,
	); len(got) != 6 || got[5]["row"] != 1.0 || got[5]["draw"] != 2.0 || !reflect.DeepEqual(got, draw(1)) ||
		reflect.DeepEqual(got, draw(2)) {
		t.Errorf("got %v", got)
	}
}

func TestForecastGivesTheLibrarysNumbers(t *testing.T) {
	data, h := sales(), must(New(forecaster(), Options{}))
	var past, ahead []int
	for row := range data.Len() {
		if row%127 < 120 {
			past = append(past, row)
		} else {
			ahead = append(ahead, row)
		}
	}
	want := must(forecaster().Forecast(t.Context(), data, nil))
	for _, body := range []string{
		`{"history": ` + jsonRows(data) + `}`,
		`{"history": ` + jsonRows(data.Take(past)) + `, "future": ` + jsonRows(data.Take(ahead)) + `}`,
	} {
		got := answers(t, h, "/v1/forecast", body).Rows
		if len(got) != want.Len() || got[7]["shop"] != "south" || got[7]["day"] != "2024-04-30" {
			t.Fatalf("got %v", got)
		}
		for i, row := range got {
			if row["sold_mean"] != want.At(i).Mean() || row["sold_q0.95"] != want.At(i).Quantile(0.95) {
				t.Errorf("step %d is %v, want the mean %v", i, row, want.At(i).Mean())
			}
		}
	}
	if got := answers(
		t,
		h,
		"/v1/forecast",
		`{"horizon": 2, "mixture": true, "history": `+jsonRows(data)+`}`,
	).Rows; len(got) != 4 ||
		got[0]["weights"] == nil {
		t.Errorf("two steps of two series gave %v", got)
	}
	for body, want := range map[string]string{
		`{"history": ` + jsonRows(data.Take(past)) + `}`:                    `\"promotion\" is known in advance`,
		`{"history": [{"shop": "a", "day": "2024-01-01", "promotion": 0}]}`: `history[0]: column \"sold\"`,
		`{"history": []}`: "no rows",
	} {
		if got := ask(h, "/v1/forecast", body); got.Code != 422 || !strings.Contains(got.Body.String(), want) {
			t.Errorf("got %d %s, want %s", got.Code, got.Body, want)
		}
	}
	few := must(New(forecaster(), Options{MaxRows: 6}))
	if got := ask(few, "/v1/forecast", `{"history": `+jsonRows(data.Take([]int{0, 1}))+`}`); got.Code != 413 {
		t.Errorf("too many steps gave %d %s", got.Code, got.Body)
	}
}

func TestOpenAPIHasTheModelsOwnRoutesAndColumns(t *testing.T) {
	for _, c := range []struct {
		model      Model
		has, lacks string
	}{
		{houses(), `"required":["area","town","sold"]`, "/v1/forecast"},
		{forecaster(), `"required":["day","promotion"]`, "/v1/predict"},
	} {
		h := must(New(c.model, Options{}))
		document := ask(h, "/openapi.json", "").Body.String()
		if !json.Valid([]byte(document)) || !strings.Contains(document, c.has) ||
			!strings.Contains(document, `"upper_shortfall"`) ||
			strings.Contains(document, c.lacks) {
			t.Errorf("got %s", document)
		}
		if got := ask(h, c.lacks, "{}"); got.Code != 404 {
			t.Errorf("%s gave %d", c.lacks, got.Code)
		}
	}
}

func TestNewRefusesWhatItCannotServe(t *testing.T) {
	empty := []Model{nil, (*mixden.Model)(nil), new(mixden.Model), (*forecast.Model)(nil), new(forecast.Model)}
	for _, model := range empty {
		if _, err := New(model, Options{}); err == nil {
			t.Errorf("%T was accepted", model)
		}
	}
	if _, err := New(houses(), Options{MaxRows: -1}); err == nil {
		t.Error("a negative limit was accepted")
	}
}

func BenchmarkOneRow(b *testing.B) {
	h := must(New(houses(), Options{}))
	for b.Loop() {
		ask(h, "/v1/predict", `{"rows": [`+house+`]}`)
	}
}
