package table_test

import (
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/mixden/mixden/table"
)

func ExampleRead() {
	sales, err := table.Read(strings.NewReader(`Sales report

Day;Shop;Revenue
28.02.2024;Köln;1.234,50 €
01.03.2024;Bonn;n/a
`))
	if err != nil {
		log.Fatal(err)
	}
	for _, c := range sales.Columns() {
		fmt.Printf("%s (%v): %q %q\n", c.Name(), c.Kind(), c.Text(0), c.Text(1))
	}
	fmt.Println(sales.Source().Notes[0])
	// Output:
	// Day (time): "2024-02-28T00:00:00Z" "2024-03-01T00:00:00Z"
	// Shop (category): "Köln" "Bonn"
	// Revenue (number): "1234.5" ""
	// skipped 2 lines above the table, from "Sales report"
}

// One row cannot show its date order, but the spec of the training file can.
func ExampleColumn_As() {
	one, err := table.Options{Name: "new.csv"}.Read(strings.NewReader("day\n03/04/2024\n"))
	if err != nil {
		log.Fatal(err)
	}
	day := one.Columns()[0]
	fmt.Println(day.Err())

	day, err = day.As(table.Spec{Kind: table.Time, DateOrder: "dmy"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(day.Text(0))
	// Output:
	// new.csv:2: column "day": "03/04/2024" could be 3 April 2024 or 4 March 2024; pass --date-order dmy for the first, or --date-order mdy for the second
	// 2024-04-03T00:00:00Z
}

func ExampleTable_Column() {
	houses, err := table.FromRows([]string{"Area", "Price"}, [][]float64{{80, 310_000}})
	if err != nil {
		log.Fatal(err)
	}
	_, err = houses.Column("prise")
	fmt.Println(err)
	// Output: no column "prise"; did you mean "Price"?
}

func ExampleWriter() {
	t, err := table.New(
		table.Categories("name", []string{"Smith, J.", "=1+1"}),
		table.Numbers("change", []float64{-0.25, 1e-9}),
	)
	if err != nil {
		log.Fatal(err)
	}
	w, err := table.NewWriter(os.Stdout, table.FormatOf("changes.csv"))
	if err != nil {
		log.Fatal(err)
	}
	if err := w.Write(t); err != nil {
		log.Fatal(err)
	}
	if err := w.Close(); err != nil {
		log.Fatal(err)
	}
	// Output:
	// name,change
	// "Smith, J.",-0.25
	// '=1+1,1e-09
}
