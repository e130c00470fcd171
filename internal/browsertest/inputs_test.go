package browsertest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/server"
)

const areaBox = "#input-6"

func TestInputsStartUsualAndInOrderAndWarnByName(t *testing.T) {
	p := openChromium(t, serve(t, prices(), server.Options{}).page)
	p.awaitText("#usage", `"pool":null`)
	p.awaitText(".name", "^area\n")
	if notes := p.text("#notes"); notes != "" {
		t.Errorf("the usual row has the notes %q", notes)
	}
	p.expectNone("names became elements", `$$("#injected")`)
	p.awaitText("h1", regexp.QuoteMeta(markup))

	p.enter(areaBox, "-100")
	p.awaitText("#notes", "^area = -100 is outside")

	// The slider reaches both extremes, and a value that was typed stays as it is.
	areas := must(houses(houseColumns, 600, 0).Column("area")).Floats()
	for position, want := range map[string]float64{"0": slices.Min(areas), "100000": slices.Max(areas)} {
		p.enter("#inputs [type=range]", position)
		p.awaitText("#usage", fmt.Sprintf(`"area":%v}`, want))
	}
	p.enter(areaBox, "123.456")
	p.awaitText("#usage", `"area":123.456}`)

	p.enter("#search", "POO")
	p.awaitText(".name", "^pool$")
}

func TestRowsCanBePastedPinnedAndKeptInTheURL(t *testing.T) {
	data := houses(houseColumns, 2, 5)
	areas := must(data.Column("area")).Floats()
	want := must(prices().Predict(t.Context(), data))
	threshold := math.Round(want.At(1).Median())
	p := openChromium(t, serve(t, prices(), server.Options{}).page)
	p.await(`$(".bars path")`)
	p.click("summary")
	p.enter("textarea", "area\n12\n")
	p.awaitText(".source .notice", "not used.*pool")
	p.enter("textarea", strings.ReplaceAll(asCSV(data), ",", "\t"))
	p.awaitText("#usage", fmt.Sprintf(`"area":%v}`, areas[0]))
	p.click("#pin")
	p.enter("#row-choice input", "2")
	p.enter(".threshold", fmt.Sprint(threshold))
	check := func() {
		t.Helper()
		p.awaitText(".chance dd", percent(want.At(1).Survival(threshold))+"\npinned: ")
		p.awaitText("#notes", fmt.Sprintf("The pinned row has .*area = %v", areas[0]))
		p.await(`$(".bars .pinned") && $(".survival .pinned")`)
	}
	check()
	p.await(fmt.Sprintf(`decodeURIComponent(location.hash).includes('"threshold":%v}')`, threshold))
	p.reloadIn("UTC")
	check()
}

func TestTimesAreOnTheModelsClock(t *testing.T) {
	data := generate([]string{"at", "load"}, 24*40, 0, func(i int, rng *rand.Rand) []any {
		at := firstDay.Add(time.Duration(i) * time.Hour)
		return []any{at.Format(time.DateTime), 70 + 25*math.Sin(2*math.Pi*float64(i)/24) + 3*rng.NormFloat64()}
	})
	model := fit(data, mixden.Config{Timezone: "Australia/Melbourne", Components: 1})
	want := predict(model, "at\n2024-01-20 06:00").At(0)
	threshold := math.Round(want.Median())
	if threshold < 85 {
		t.Fatalf("the model has missed the daily cycle: its peak is %v", threshold)
	}
	p := openChromium(t, serve(t, model, server.Options{}).page)
	p.reloadIn("America/Los_Angeles")
	p.awaitText(".name", `at \(Australia/Melbourne\)`)
	p.await(`$(".bars path")`)
	p.enter("#input-0", "2024-01-20T06:00")
	p.enter(".threshold", fmt.Sprint(threshold))
	p.awaitText(".chance dd", percent(want.Survival(threshold)))

	p.enter("textarea", "at\n2024-01-20T19:00:00Z\n")
	p.await(`$("#input-0").value.startsWith("2024-01-21T06:00")`)
}
