// Command interfaces times each feature as users call it, through the library
// and through the command, on a small and a large input, and prints a table.
//
//	go run ./bench/interfaces MIXDEN_BINARY
//
// The model is the default fit to 5,000 generated rows of nine inputs and a skewed target.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/bench/internal/measure"
	"github.com/mixden/mixden/internal/atomicfile"
	"github.com/mixden/mixden/table"
)

func claims(n int) *table.Table {
	rng, rows := rand.New(rand.NewPCG(uint64(n), 0)), make([][]float64, n)
	for i := range rows {
		x := make([]float64, 9)
		for j := range x {
			x[j] = math.Round(1e4*rng.NormFloat64()) / 1e4
		}
		level := 6 + math.Sin(2*x[0])*x[1]/2 + math.Abs(x[2]+x[3])/3 + float64(rng.IntN(2))*math.Tanh(x[4])
		rows[i] = append(x, math.Round(100*math.Exp(level+0.1*rng.NormFloat64()))/100)
	}
	return measure.Must(table.FromRows(strings.Fields("a b c d e f g h i claim"), rows))
}

func writeCSV(w io.Writer, t *table.Table) error {
	writer := measure.Must(table.NewWriter(w, "csv"))
	measure.Check(writer.Write(t))
	return writer.Close()
}

// best returns the least time of a few calls, or of one if it is slow.
func best(call func()) time.Duration {
	least := time.Duration(math.MaxInt64)
	for calls, first := 0, time.Now(); calls < 30 && time.Since(first) < 2*time.Second; calls++ {
		start := time.Now()
		call()
		least = min(least, time.Since(start))
	}
	return least
}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: interfaces MIXDEN_BINARY")
	}
	const large = 500_000
	ctx, binary, dir := context.Background(), measure.Must(filepath.Abs(os.Args[1])), measure.Must(os.MkdirTemp("", "interfaces"))
	defer os.RemoveAll(dir)
	tables := map[int]*table.Table{}
	for _, n := range []int{1, 100, 1000, 5000, 50_000, large} {
		tables[n] = claims(n)
		measure.Check(atomicfile.Write(filepath.Join(dir, fmt.Sprint(n, ".csv")), func(w io.Writer) error { return writeCSV(w, tables[n]) }))
	}
	model, path := measure.Must(mixden.Fit(ctx, tables[5000], mixden.Config{})), filepath.Join(dir, "m")
	measure.Check(model.Save(path))
	info := model.Info()
	fmt.Printf("The model has %d members of %d components.\n\n", len(info.Members), info.Members[0].Components)

	command := func(line string) func(int) {
		return func(n int) {
			cmd := exec.Command(binary, strings.Fields(strings.ReplaceAll(line, "DATA", fmt.Sprint(n, ".csv")))...)
			cmd.Dir = dir
			measure.Check(cmd.Run())
		}
	}
	fmt.Println("| Feature | Small | Large |\n|---|---|---|")
	for _, f := range []struct {
		name         string
		small, large int
		run          func(rows int)
	}{
		{"`mixden fit`", 1000, 50_000, command("fit DATA --target claim -o fitted")},
		{"`mixden predict`", 1, large, command("predict m DATA")},
		{"`mixden predict --modes 2`", 1, 50_000, command("predict m DATA --modes 2")},
		{"`mixden sample -n 100`", 1, 50_000, command("sample m DATA -n 100")},
		{"`mixden eval`", 100, 50_000, command("eval m DATA")},
		{"`mixden report`", 100, large, command("report m DATA -o report.html")},
		{"`Load`, then `Predict`", 1, large, func(n int) { measure.Must(measure.Must(mixden.Load(path)).Predict(ctx, tables[n])) }},
		{"`Evaluate`", 100, 50_000, func(n int) { measure.Must(model.Evaluate(ctx, tables[n])) }},
		{"`table.ReadFile`", 1, large, func(n int) { measure.Must(table.ReadFile(filepath.Join(dir, fmt.Sprint(n, ".csv")))) }},
		{"`table.Writer`", 1, large, func(n int) { measure.Check(writeCSV(io.Discard, tables[n])) }},
	} {
		small, large := best(func() { f.run(f.small) }), best(func() { f.run(f.large) })
		fmt.Printf("| %s | %d: %.3g ms | %d: %.3g s, %.0f rows/s |\n", f.name, f.small, 1000*small.Seconds(), f.large, large.Seconds(), float64(f.large)/large.Seconds())
	}
}
