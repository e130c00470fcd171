package server

import (
	"context"
	"encoding/json"
	"math"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/forecast"
	"github.com/mixden/mixden/table"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var firstDay = time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)

// fitHouses fits a price and a rent to an area, a town and a date, under the given names.
func fitHouses(area, town, price string, towns []string, seed uint64) *mixden.Model {
	const n = 300
	rng := rand.New(rand.NewPCG(1, 1))
	var areas, prices, rents []float64
	var labels []string
	var dates []time.Time
	for i := range n {
		areas = append(areas, 50+100*rng.Float64())
		labels = append(labels, towns[i%len(towns)])
		dates = append(dates, firstDay.AddDate(0, 0, rng.IntN(400)))
		prices = append(prices, 2*areas[i]+40*float64(i%len(towns))+10*rng.NormFloat64())
		rents = append(rents, areas[i]/10+rng.NormFloat64())
	}
	data := must(
		table.New(must(table.Numbers(area, areas).As(table.Spec{Missing: []string{"-999"}})), table.Categories(town, labels),
			table.Times("sold", dates), table.Numbers(price, prices), table.Numbers("rent", rents)),
	)
	return must(
		mixden.Fit(
			context.Background(),
			data,
			mixden.Config{
				Targets:    []string{price, "rent"},
				Hidden:     []int{16},
				Members:    2,
				Components: 2,
				Epochs:     60,
				Seed:       seed,
			},
		),
	)
}

var houses = sync.OnceValue(
	func() *mixden.Model { return fitHouses("area", "town", "price", []string{"Ames", "Boone", "7"}, 0) },
)

const house = `{"area": 100.5, "town": "Ames", "sold": "2024-06-01"}`

// sales has two shops' daily sales, then a week in which only the promotions are known.
func sales() *table.Table {
	var shops []string
	var days []time.Time
	var promotions, sold []float64
	rng := rand.New(rand.NewPCG(2, 2))
	for _, shop := range []string{"north", "south"} {
		for day := range 127 {
			promotion := float64(rng.IntN(2))
			value := 20 + 5*math.Sin(2*math.Pi*float64(day)/7) + 4*promotion + rng.NormFloat64()
			if day >= 120 {
				value = math.NaN()
			}
			shops = append(shops, shop)
			days = append(days, firstDay.AddDate(0, 0, day))
			promotions = append(promotions, promotion)
			sold = append(sold, value)
		}
	}
	return must(
		table.New(
			table.Categories("shop", shops),
			table.Times("day", days),
			table.Numbers("promotion", promotions),
			table.Numbers("sold", sold),
		),
	)
}

var forecaster = sync.OnceValue(func() *forecast.Model {
	return must(
		forecast.Fit(context.Background(), sales(), forecast.Config{Series: "shop", Horizon: 7, Known: []string{"promotion"},
			Options: mixden.Config{Hidden: []int{8}, Epochs: 2, Members: 1}}),
	)
})

// jsonRows spells a table as a JSON array.
func jsonRows(data *table.Table) string {
	var lines strings.Builder
	writer := must(table.NewWriter(&lines, "jsonl"))
	must(0, writer.Write(data))
	return "[" + strings.ReplaceAll(strings.TrimSpace(lines.String()), "\n", ",") + "]"
}

// ask sends a POST if there is a body, and otherwise a GET. headers has names and values in turn.
func ask(h http.Handler, path, body string, headers ...string) *httptest.ResponseRecorder {
	request := httptest.NewRequest(map[bool]string{true: "GET", false: "POST"}[body == ""], path, strings.NewReader(body))
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response := httptest.NewRecorder()
	h.ServeHTTP(response, request)
	return response
}

type results struct {
	Rows  []map[string]any
	Notes []string
}

func answers(t *testing.T, h http.Handler, path, body string) (r results) {
	t.Helper()
	response := ask(h, path, body)
	if err := json.Unmarshal(response.Body.Bytes(), &r); err != nil || response.Code != http.StatusOK {
		t.Fatalf("%s: %d %s (%v)", path, response.Code, response.Body, err)
	}
	return r
}
