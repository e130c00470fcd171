package mixden_test

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/table"
)

// deliveries returns a table in which a trip takes about 2 minutes for each
// kilometre, and one in four is held up for half an hour.
func deliveries() *table.Table {
	rng, rows := rand.New(rand.NewPCG(1, 2)), make([][]float64, 1000)
	for i := range rows {
		km := 5 + 10*rng.Float64()
		rows[i] = []float64{km, 2*km + rng.NormFloat64()}
		if i%4 == 0 {
			rows[i][1] += 30
		}
	}
	trips, _ := table.FromRows([]string{"km", "minutes"}, rows)
	return trips
}

func Example() {
	ctx := context.Background()
	model, err := mixden.Fit(ctx, deliveries(), mixden.Config{Targets: []string{"minutes"}, Effort: 0.2})
	if err != nil {
		log.Fatal(err)
	}
	trips, _ := table.New(table.Numbers("km", []float64{10}))
	pred, err := model.Predict(ctx, trips)
	if err != nil {
		log.Fatal(err)
	}
	minutes := pred.At(0)
	for _, mode := range minutes.Modes() {
		fmt.Printf("about %.0f minutes\n", mode.Value)
	}
	fmt.Println("an hour is enough:", minutes.Survival(60) < 0.01)
	// Output:
	// about 20 minutes
	// about 50 minutes
	// an hour is enough: true
}

func ExampleModel_NewPredictor() {
	model, err := mixden.Fit(context.Background(), deliveries(), mixden.Config{Hidden: []int{8}, Components: 2})
	if err != nil {
		log.Fatal(err)
	}
	p := model.NewPredictor() // one for each goroutine
	p.SetNumber("km", 10)
	minutes, err := p.Predict()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.0f minutes\n", minutes.Mode())
	// Output: 20 minutes
}
