// Command interfaces times each feature as users call it, through the library
// and through the command, on a small and a large input, and prints a table.
//
//	go run ./bench/interfaces MIXDEN_BINARY [WORD]
//
// With a WORD, it times only the commands that have it. Most use the default fit to 5,000 generated
// claims, of nine inputs and a skewed target.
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
	rng := rand.New(rand.NewPCG(uint64(n), 0))
	rows := make([][]float64, n)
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
	for calls, first := 0, time.Now(); calls < 30 && time.Since(first) < time.Second/2; calls++ {
		start := time.Now()
		call()
		least = min(least, time.Since(start))
	}
	return least
}

// A folder holds the tables and the models, and is where the command runs.
type folder struct{ path, binary string }

func (f folder) run(args ...string) {
	cmd := exec.Command(f.binary, args...)
	cmd.Dir = f.path
	if output, err := cmd.CombinedOutput(); err != nil {
		log.Fatalf("mixden %s: %v\n%s", strings.Join(args, " "), err, output)
	}
}

// table returns the path of so many rows of the named table, and writes them if they aren't there.
func (f folder) table(name string, rows int) string {
	path := filepath.Join(f.path, fmt.Sprint(name, rows, ".csv"))
	_, err := os.Stat(path)
	switch {
	case err == nil:
	case name == "claims":
		measure.Check(atomicfile.Write(path, func(w io.Writer) error { return writeCSV(w, claims(rows)) }))
	default:
		f.run("example", name, "--rows", fmt.Sprint(rows), "-o", path)
	}
	return path
}

// command returns a call that runs a feature on so many rows.
func (f folder) command(line string, rows int) func() {
	args := strings.Fields(line)
	for i, arg := range args {
		if name, ok := strings.CutSuffix(arg, ".csv"); ok {
			args[i] = f.table(name, rows)
		}
	}
	if args[0] == "drift" {
		args = append(args, "--threshold", "10") // so that its status is 0
	}
	return func() { f.run(append(args, "-o", "result")...) }
}

// printRow times what prepare returns for each size.
func printRow(name string, small, large int, prepare func(rows int) func()) {
	quick := best(prepare(small)).Seconds()
	slow := best(prepare(large)).Seconds()
	fmt.Printf("| %s | %d | %.0f | %d | %.3g |\n", name, small, math.Ceil(1000*quick), large, slow)
}

func timeLibrary(f folder) {
	ctx := context.Background()
	path := filepath.Join(f.path, "m")
	printRow("`Load`, then `Predict`", 1, 500_000, func(rows int) func() {
		data := claims(rows)
		return func() { measure.Must(measure.Must(mixden.Load(path)).Predict(ctx, data)) }
	})
	printRow("`table.ReadFile`", 1, 500_000, func(rows int) func() {
		file := f.table("claims", rows)
		return func() { measure.Must(table.ReadFile(file)) }
	})
	printRow("`table.Writer`", 1, 500_000, func(rows int) func() {
		data := claims(rows)
		return func() { measure.Check(writeCSV(io.Discard, data)) }
	})
}

func main() {
	log.SetFlags(0)
	if len(os.Args) < 2 || len(os.Args) > 3 {
		log.Fatal("usage: interfaces MIXDEN_BINARY [WORD]")
	}
	word := strings.Join(os.Args[2:], "")
	f := folder{measure.Must(os.MkdirTemp("", "interfaces")), measure.Must(filepath.Abs(os.Args[1]))}
	defer os.RemoveAll(f.path)
	f.run("fit", f.table("claims", 5000), "--target", "claim", "-o", "m")
	f.run("fit", f.table("claims", 5000), "--target", "claim", "--hidden", "128,128", "--epochs", "5", "-o", "plain")

	fmt.Println("| Feature | Few rows | ms | Many rows | s |\n|---|---|---|---|---|")
	for _, feature := range features {
		if strings.Contains(feature.line, word) {
			prepare := func(rows int) func() { return f.command(feature.line, rows) }
			printRow(feature.name(), feature.small, feature.large, prepare)
		}
	}
	if word == "" {
		timeLibrary(f)
	}
}
