package report

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/internal/browsertest"
	"github.com/mixden/mixden/table"
)

func TestPageStandsAloneKeepsMarkupAsTextAndSavesFigures(t *testing.T) {
	columns, x, y := line(300, 0, truth).Columns(), "x"+browsertest.Markup, "y"+browsertest.Markup
	levels := each(columns[1].Codes(), func(code int32) string { return []string{"<b id=injected>", "<!--"}[code%2] })
	data := must(table.New(table.Numbers(x, columns[0].Floats()), table.Categories("<i id=injected>", levels), table.Numbers(y, columns[2].Floats())))
	path := filepath.Join(t.TempDir(), "report.html")
	must(0, os.WriteFile(path, []byte(render(t, must(OfTable(t.Context(), must(mixden.Fit(t.Context(), data, quick(y))), data, 0)))), 0o666))
	page := browsertest.Open(t, (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String())

	if got := page.Eval(`document.querySelectorAll("#injected").length`); got != "0" {
		t.Errorf("%s names became elements", got)
	}
	for selector, want := range map[string]string{"h1": y, "#density h3": x, "#density-2 svg": "<b id=injected>", "#importance svg": "<i id=injected>"} {
		if got := page.Eval(`document.querySelector("` + selector + `").textContent`); !strings.Contains(got, want) {
			t.Errorf("%s doesn't show %s", selector, want)
		}
	}

	// The files are caught on their way out.
	page.Eval(`(files = [], URL.createObjectURL = (blob) => files.push(blob), HTMLAnchorElement.prototype.click = () => {},
		document.querySelectorAll("#density button").forEach((button) => button.click()))`)
	page.Await("files.length === 2")
	if got := page.Eval(`files[0].text().then((text) => new DOMParser().parseFromString(text, "image/svg+xml").querySelectorAll("svg image").length)`); got == "0" {
		t.Error("the saved SVG has no heat map")
	}
	if got := page.Eval(`createImageBitmap(files[1]).then((picture) => [files[1].type, picture.width > 900])`); got != "image/png,true" {
		t.Errorf("the saved PNG is %s", got)
	}
}
