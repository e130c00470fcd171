package browsertest

import (
	"context"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/forecast"
	"github.com/mixden/mixden/internal/example"
	"github.com/mixden/mixden/report"
	"github.com/mixden/mixden/server"
	"github.com/mixden/mixden/table"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// percent returns a pattern for a chance as the pages spell it.
func percent(chance float64) string { return "^" + regexp.QuoteMeta(fmt.Sprintf("%.1f%%", 100*chance)) }

// generate returns a table from a function that makes the cells of each row.
func generate(names []string, rows int, seed uint64, row func(i int, rng *rand.Rand) []any) *table.Table {
	rng := rand.New(rand.NewPCG(seed, 0))
	var text strings.Builder
	line := func(cells []any) {
		for i, cell := range cells {
			end := map[bool]string{true: "\n", false: ","}[i == len(cells)-1]
			fmt.Fprintf(&text, `"%s"%s`, strings.ReplaceAll(fmt.Sprint(cell), `"`, `""`), end)
		}
	}
	var header []any
	for _, name := range names {
		header = append(header, name)
	}
	line(header)
	for i := range rows {
		line(row(i, rng))
	}
	return must(table.Read(strings.NewReader(text.String())))
}

func asCSV(data *table.Table) string {
	var text strings.Builder
	writer := must(table.NewWriter(&text, "csv"))
	must(0, writer.Write(data))
	must(0, writer.Close())
	return text.String()
}

func fit(data *table.Table, config mixden.Config) *mixden.Model {
	if config.Hidden == nil {
		config.Hidden = []int{16}
	}
	config.Members = 1
	config.Epochs = 100
	return must(mixden.Fit(context.Background(), data, config))
}

// predict answers for the rows of some CSV.
func predict(model *mixden.Model, csv string) *mixden.Prediction {
	return must(model.Predict(context.Background(), must(model.ReadOptions().Read(strings.NewReader(csv)))))
}

// policies have charges that are all but fixed by age, except for 7% that are far higher.
func policies(rows int, seed uint64) *table.Table {
	return generate([]string{"age", "charges"}, rows, seed, func(_ int, rng *rand.Rand) []any {
		age := 18 + rng.IntN(47)
		charges := 150*float64(age) + 150*rng.NormFloat64()
		if rng.Float64() < 0.07 {
			charges += 18000 + 3000*rng.NormFloat64()
		}
		return []any{age, charges}
	})
}

var charges = sync.OnceValue(func() *mixden.Model { return fit(policies(2000, 0), mixden.Config{Components: 2}) })

func chargesAt(age int) dist.Mixture { return predict(charges(), fmt.Sprint("age\n", age)).At(0) }

// houses have a price that follows the last input most, and a pool that is usually blank.
func houses(names []string, rows int, seed uint64) *table.Table {
	return generate(names, rows, seed, func(_ int, rng *rand.Rand) []any {
		pool := []string{"", "", "", "", "", "", "excellent" + markup, "fair"}[rng.IntN(8)]
		area := 40 + math.Round(100*rng.ExpFloat64())
		cells := []any{pool}
		for range len(names) - 3 {
			cells = append(cells, rng.Float64())
		}
		return append(cells, area, 2*area+10*rng.NormFloat64())
	})
}

var houseColumns = []string{"pool", "a", "b", "c", "d", "e" + markup, "area", "price" + markup}

var prices = sync.OnceValue(func() *mixden.Model {
	return fit(houses(houseColumns, 600, 0), mixden.Config{Components: 1})
})

var robotArm = must(example.Named("robot-arm"))

var poses = sync.OnceValue(func() *mixden.Model {
	return fit(
		must(robotArm.Table(1500, 0)),
		mixden.Config{Targets: robotArm.Targets, Hidden: []int{32, 32}, Components: 4},
	)
})

var firstDay = time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)

// sales has two shops' daily sales, then some days for which only the promotions are known.
func sales(days, ahead int) *table.Table {
	names := []string{"shop", "day", "promotion", "sold"}
	return generate(names, 2*(days+ahead), 2, func(i int, rng *rand.Rand) []any {
		day := i / 2
		promotion := rng.IntN(2)
		var sold any = 20 + 30*float64(i%2) + 2*math.Sin(2*math.Pi*float64(day)/7) + float64(promotion) + rng.NormFloat64()
		if day >= days {
			sold = ""
		}
		return []any{[]string{"north", "south"}[i%2], firstDay.AddDate(0, 0, day).Format(time.DateOnly), promotion, sold}
	})
}

var forecaster = sync.OnceValue(func() *forecast.Model {
	return must(forecast.Fit(context.Background(), sales(120, 0), forecast.Config{
		Series:  "shop",
		Horizon: 7,
		Known:   []string{"promotion"},
		Options: mixden.Config{Hidden: []int{8}, Epochs: 2, Members: 1},
	}))
})

// A site serves a model under a prefix.
type site struct {
	*httptest.Server
	page    string
	handler atomic.Pointer[server.Handler]
	// hang holds each request until the client gives up.
	hang atomic.Bool
}

func serve(t *testing.T, model report.Model, options server.Options) *site {
	s := new(site)
	s.restart(model, options)
	s.Server = httptest.NewServer(http.StripPrefix("/models/a", s))
	s.page = s.URL + "/models/a/"
	t.Cleanup(s.Close)
	return s
}

func (s *site) restart(model report.Model, options server.Options) {
	s.handler.Store(must(server.New(model.(server.Model), options)))
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if s.hang.Load() {
		_, _ = io.Copy(io.Discard, r.Body) // until then, the server doesn't notice a client leave
		<-r.Context().Done()
		return
	}
	s.handler.Load().ServeHTTP(w, r)
}

// reportFile returns the URL of a report.
func reportFile(t *testing.T, model report.Model, data *table.Table) string {
	return reportFileWith(t, model, data, report.Options{})
}

func reportFileWith(t *testing.T, model report.Model, data *table.Table, options report.Options) string {
	path := filepath.Join(t.TempDir(), "report.html")
	file := must(os.Create(path))
	must(0, must(report.New(t.Context(), model, data, options)).WriteHTML(file))
	must(0, file.Close())
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
}
