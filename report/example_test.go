package report_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"math/rand/v2"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/report"
	"github.com/mixden/mixden/table"
)

func houses(rng *rand.Rand) *table.Table {
	rows := make([][]float64, 500)
	for i := range rows {
		area := 50 + 100*rng.Float64()
		rows[i] = []float64{area, 2*area + 10*rng.NormFloat64()}
	}
	data, _ := table.FromRows([]string{"area", "price"}, rows)
	return data
}

func Example() {
	ctx := context.Background()
	rng := rand.New(rand.NewPCG(1, 1))
	model, err := mixden.Fit(ctx, houses(rng), mixden.Config{Model: "bayes", Hidden: []int{0}})
	if err != nil {
		log.Fatal(err)
	}
	r, err := report.New(ctx, model, houses(rng), report.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(r.Verdict[0].Question, r.Verdict[0].Answer)
	if err := r.WriteHTML(io.Discard); err != nil {
		log.Fatal(err)
	}
	// Output: Is the model better than the baseline? Yes
}
