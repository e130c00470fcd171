package forecast_test

import (
	"context"
	"fmt"
	"log"

	"github.com/mixden/mixden/forecast"
	"github.com/mixden/mixden/table"
)

func Example() {
	ctx := context.Background()
	sales, err := table.ReadFile("testdata/sales.csv") // month,units
	if err != nil {
		log.Fatal(err)
	}
	model, err := forecast.Fit(ctx, sales, forecast.Config{Horizon: 12})
	if err != nil {
		log.Fatal(err)
	}
	next, err := model.Forecast(ctx, sales, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s: above 150 with chance %.1f\n", next.Time(3).Format("January 2006"), next.At(3).Survival(150))

	paths, err := next.Paths(ctx, 0, 1000, 1)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("the year's total: about %.1f thousand\n", paths.Total(0, 0, 12).Median()/1000)
	// Output:
	// April 2025: above 150 with chance 1.0
	// the year's total: about 1.9 thousand
}

func ExampleBacktest() {
	sales, err := table.ReadFile("testdata/sales.csv")
	if err != nil {
		log.Fatal(err)
	}
	scores, err := forecast.Backtest(
		context.Background(),
		sales,
		forecast.Config{Horizon: 6},
		forecast.Rolling{Origins: 20},
	)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(
		"from",
		scores.First,
		"to",
		scores.Last,
		"it beats the seasonal naive forecast:",
		scores.CRPS < scores.NaiveCRPS,
	)
	// Output:
	// from 2023-01 to 2024-07 it beats the seasonal naive forecast: true
}
