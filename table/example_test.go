package table_test

import (
	"errors"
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
	if cell, ok := errors.AsType[*table.CellError](day.Err()); ok {
		fmt.Println(cell.Where, cell.Text, cell.Problem)
	}

	day, err = day.As(table.Spec{Kind: table.Time, DateOrder: "dmy"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(day.Text(0))
	// Output:
	// new.csv:2 03/04/2024 could be 3 April 2024 or 4 March 2024
	// 2024-04-03T00:00:00Z
}

func ExampleFromStructs() {
	type house struct {
		Area  float64  `table:"area"`
		Zip   int      `table:"zip,category"`
		Price *float64 `table:"price"`
	}
	houses, err := table.FromStructs([]house{{80, 10115, new(310_000.0)}, {Area: 55, Zip: 50667}})
	if err != nil {
		log.Fatal(err)
	}
	for _, c := range houses.Columns() {
		fmt.Printf("%s (%v): %q %q\n", c.Name(), c.Kind(), c.Text(0), c.Text(1))
	}
	// Output:
	// area (number): "80" "55"
	// zip (category): "10115" "50667"
	// price (number): "310000" ""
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
