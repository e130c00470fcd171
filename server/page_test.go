package server

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/mixden/mixden/internal/browsertest"
)

func mount(t *testing.T, model Model, opts Options) *browsertest.Page {
	server := httptest.NewServer(http.StripPrefix("/models/a", must(New(model, opts))))
	t.Cleanup(server.Close)
	return browsertest.Open(t, server.URL+"/models/a/")
}

func TestPageFollowsItsControlsAndKeepsMarkupAsText(t *testing.T) {
	area, town, price, level := "area"+browsertest.Markup, "town"+browsertest.Markup, "price"+browsertest.Markup, "Ames"+browsertest.Markup
	model := fitHouses(area, town, price, []string{level, "Boone"}, 0)
	page := mount(t, model, Options{})
	const figures = `[".interval", ".chance", ".curve"].map((part) => document.querySelector(part)?.outerHTML)`
	change := func(selector, assignment string) {
		t.Helper()
		page.Eval(fmt.Sprintf(`(before = %s, node = document.querySelector(%q), node.%s, node.dispatchEvent(new Event("input", {bubbles: true})))`, figures, selector, assignment))
	}
	page.Await(`document.querySelectorAll(".curve").length === 2`)

	change("[type=range]", "value = 60")
	page.Await(figures + `.every((now, i) => now !== before[i])`)
	change("#input-1", `value = "Boone"`)
	change("#input-2", `value = "2024-06-01T00:00"`)
	change(".threshold", "value = 161")
	predictor := model.NewPredictor()
	predictor.SetNumber(area, 60)
	predictor.SetCategory(town, "Boone")
	predictor.SetTime("sold", firstDay.AddDate(0, 5, 0))
	page.Await(fmt.Sprintf(`document.querySelector(".chance").textContent === "%.1f%%"`, 100*must(predictor.Predict()).Survival(161)))
	change(".blank", "checked = true")
	page.Await(`document.querySelector("#notes").textContent.includes("a blank")`)

	text := page.Eval("document.body.textContent")
	for _, want := range []string{area, town, price, level} {
		if !strings.Contains(text, want) {
			t.Errorf("the page doesn't show %s", want)
		}
	}
	if got := page.Eval(`document.querySelectorAll("#injected, #error:not([hidden])").length`); got != "0" {
		t.Errorf("markup got in, or there is an error: %s", text)
	}
}

func TestPageAsksForTheTokenAndExplainsAForecaster(t *testing.T) {
	page := mount(t, forecaster(), Options{Token: "sesame"})
	page.Await(`!document.querySelector("#login").hidden`)
	page.Eval(`(document.querySelector("#token").value = "sesame", document.querySelector("#login button").click())`)
	page.Await(`document.querySelector("#request").textContent.includes("/models/a/v1/forecast")`)
}
