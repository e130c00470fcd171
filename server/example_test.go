package server_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/server"
	"github.com/mixden/mixden/table"
)

// A program mounts a model under a prefix, beside its own routes.
func Example() {
	rng, rows := rand.New(rand.NewPCG(1, 2)), make([][]float64, 500)
	for i := range rows {
		km := 20 * rng.Float64()
		rows[i] = []float64{km, 10 + 2*km + 3*rng.NormFloat64()}
	}
	trips, err := table.FromRows([]string{"km", "minutes"}, rows)
	if err != nil {
		log.Fatal(err)
	}
	model, err := mixden.Fit(context.Background(), trips, mixden.Config{Model: "bayes", Hidden: []int{0}})
	if err != nil {
		log.Fatal(err)
	}

	handler, err := server.New(model, server.Options{})
	if err != nil {
		log.Fatal(err)
	}
	mux := http.NewServeMux()
	mux.Handle("/trips/", http.StripPrefix("/trips", handler))

	response := httptest.NewRecorder()
	mux.ServeHTTP(
		response,
		httptest.NewRequest("POST", "/trips/v1/predict", strings.NewReader(`{"rows": [{"km": 10}], "survival": [30]}`)),
	)
	var answer struct{ Rows []map[string]float64 }
	if err := json.NewDecoder(response.Body).Decode(&answer); err != nil {
		log.Fatal(err)
	}
	fmt.Printf(
		"%.0f minutes, with a chance of %.1f of more than 30\n",
		answer.Rows[0]["minutes_mean"],
		answer.Rows[0]["minutes_survival_30"],
	)
	// Output: 30 minutes, with a chance of 0.5 of more than 30
}
