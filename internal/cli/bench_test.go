package cli_test

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/mixden/mixden/internal/cli"
)

// BenchmarkRows measures whole commands, from CSV to CSV, with a default fit of the inverted sine.
func BenchmarkRows(b *testing.B) {
	const rows = 200_000
	run := func(args ...string) {
		if status := cli.Main(args); status != 0 {
			b.Fatalf("%v ended with status %d", args, status)
		}
	}
	data, model := filepath.Join(b.TempDir(), "data.csv"), filepath.Join(b.TempDir(), "model.mixden")
	run("example", "inverted-sine", "-o", data)
	run("fit", data, "--target", "t", "-q", "-o", model)
	run("example", "inverted-sine", "--rows", strconv.Itoa(rows), "-o", data)
	for _, command := range []string{"predict", "sample", "eval"} {
		b.Run(command, func(b *testing.B) {
			for b.Loop() {
				run(command, model, data, "-o", os.DevNull)
			}
			b.ReportMetric(rows*float64(b.N)/b.Elapsed().Seconds(), "rows/s")
		})
	}
}
