// Command forecast backtests the default fit on the series that the peers are
// scored on, and prints the same JSON lines as they do.
//
//	go run ./bench/forecast [-tuning] [-many] bench/forecast/tasks.json DATA [TASK...]
package main

import (
	"context"
	"encoding/json"
	"flag"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/mixden/mixden/forecast"
	"github.com/mixden/mixden/internal/check"
	"github.com/mixden/mixden/table"
)

type task struct {
	File, Target string
	Time         []string
	Horizon      int
}

func main() {
	log.SetFlags(0)
	tuning := flag.Bool("tuning", false, "use only the first 80% of each series, which the benchmark never scores")
	many := flag.Bool("many", false, "also score from 400 origins, since 40 can't measure a coverage to within 5 points")
	flag.Parse()
	if flag.NArg() < 2 {
		log.Fatal("usage: forecast [-tuning] [-many] TASKS.json DATA [TASK...]")
	}
	counts := []int{40}
	if *many {
		counts = append(counts, 400)
	}
	var tasks map[string]task
	succeed(json.Unmarshal(must(os.ReadFile(flag.Arg(0))), &tasks))
	names := flag.Args()[2:]
	if len(names) == 0 {
		names = slices.Sorted(maps.Keys(tasks))
	}
	for _, name := range names {
		t := must(check.Choose("task", name, tasks))
		data := must(table.ReadFile(filepath.Join(flag.Arg(1), t.File)))
		if *tuning {
			data = firstPart(data)
		}
		start := time.Now()
		config := forecast.Config{Time: t.Time, Targets: []string{t.Target}, Horizon: t.Horizon}
		model := must(forecast.Fit(context.Background(), firstPart(data), config))
		seconds := time.Since(start).Seconds()
		for _, origins := range counts {
			e := must(model.Evaluate(context.Background(), data, origins))
			steps := e.Targets[0].Steps
			succeed(json.NewEncoder(os.Stdout).Encode(map[string]any{
				"peer":           "mixden",
				"task":           name,
				"body":           model.Info().Body,
				"origins":        origins,
				"rows":           e.Rows,
				"crps":           e.CRPS,
				"naive_crps":     e.NaiveCRPS,
				"coverage":       e.Coverage90,
				"coverage_first": steps[0].Coverage90,
				"coverage_last":  steps[len(steps)-1].Coverage90,
				"fit_seconds":    seconds,
			}))
		}
	}
}

// firstPart returns the first 80% of the rows, which are in order of time.
func firstPart(t *table.Table) *table.Table {
	rows := make([]int, t.Len()*8/10)
	for i := range rows {
		rows[i] = i
	}
	return t.Take(rows)
}

func succeed(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	succeed(err)
	return value
}
