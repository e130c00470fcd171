//go:build linux

// Command scale measures the figures of docs/scale.md on generated tables of 20 columns: a fit from disk and in memory,
// fits under a time limit, and fits that go on from a model.
//
//	go run ./bench/scale [-rows N] MIXDEN_BINARY [disk|limit|from]...
//
// Each million rows need 100 MB in the temporary folder, and 600 MB of memory for the fit that is compared with.
package main

import (
	"bufio"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/mixden/mixden/bench/internal/measure"
)

// generate writes so many rows. A longer file with the same seed starts with the same rows.
func generate(path string, rows int, seed uint64) {
	file := measure.Must(os.Create(path))
	rng := rand.New(rand.NewPCG(seed, 0))
	w := bufio.NewWriter(file)
	measure.Must(w.WriteString("a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,s,y\n"))
	x := make([]float64, 19)
	var line []byte
	for range rows {
		line = line[:0]
		for i := range x {
			thousandths := int64(1000 * rng.NormFloat64())
			x[i] = float64(thousandths) / 1000
			line = append(strconv.AppendInt(line, thousandths, 10), ',')
		}
		y := math.Sin(x[0]*x[1]) + math.Abs(x[2]+x[3]) + float64(rng.IntN(2))*x[4]
		y += 0.1 * (1 + math.Abs(x[5])) * rng.NormFloat64()
		line = append(strconv.AppendFloat(line, y, 'g', 7, 64), '\n')
		measure.Must(w.Write(line))
	}
	measure.Check(w.Flush())
	measure.Check(file.Close())
}

// A folder holds the files of one run.
type folder struct{ binary, path string }

func (f folder) generate(name string, rows int, seed uint64) {
	generate(filepath.Join(f.path, name), rows, seed)
}

func (f folder) command(line string) *exec.Cmd {
	cmd := exec.Command(f.binary, strings.Fields(line)...)
	cmd.Dir = f.path
	cmd.Stderr = os.Stderr
	return cmd
}

// measure runs a command, and prints its line of the table. A fit is saved under the given name, and scored.
func (f folder) measure(line, model string) {
	cmd := f.command(line)
	if model != "" {
		cmd = f.command(line + " --target y -q -o " + model)
	}
	start := time.Now()
	measure.Check(cmd.Run())
	seconds := time.Since(start).Seconds()
	var nll string
	if model != "" {
		var scores struct{ NLL float64 }
		measure.Check(json.Unmarshal(measure.Must(f.command("eval "+model+" fresh.csv --json").Output()), &scores))
		nll = fmt.Sprintf("%.3f", scores.NLL)
	}
	state := cmd.ProcessState
	cpu := (state.UserTime() + state.SystemTime()).Seconds()
	peak := state.SysUsage().(*syscall.Rusage).Maxrss >> 10
	fmt.Printf("| `%s` | %.1f | %.1f | %d | %s |\n", line, seconds, cpu, peak, nll)
}

func (f folder) disk(rows int) {
	const plain = "fit many.csv --hidden 128,128 --epochs 1"
	f.generate("many.csv", rows, 2)
	f.measure(plain+" --memory 200", "m")
	f.measure(plain+" --memory 100000", "m")
	f.measure("fit many.csv --memory 200", "m")
	f.measure("predict m many.csv", "")
}

func (f folder) limit() {
	f.generate("100k.csv", 100_000, 3)
	for _, limit := range []string{"", " --time-limit 5s", " --time-limit 2s", " --time-limit 1s"} {
		f.measure("fit 100k.csv"+limit, "m")
	}
}

func (f folder) from() {
	f.generate("old.csv", 10_000, 4)
	f.generate("all.csv", 12_000, 4)
	f.generate("new.csv", 2000, 5)
	f.measure("fit old.csv", "old.mixden")
	f.measure("fit all.csv", "m")
	f.measure("fit all.csv --from old.mixden", "m")
	f.measure("fit new.csv", "m")
	f.measure("fit new.csv --from old.mixden", "m")
}

func main() {
	rows := flag.Int("rows", 2_000_000, "the rows of the largest table")
	flag.Parse()
	if flag.NArg() == 0 {
		log.Fatal("usage: scale [-rows N] MIXDEN_BINARY [disk|limit|from]...")
	}
	f := folder{measure.Must(filepath.Abs(flag.Arg(0))), measure.Must(os.MkdirTemp("", "scale"))}
	defer os.RemoveAll(f.path)
	f.generate("fresh.csv", 20_000, 1)
	wanted := func(part string) bool { return flag.NArg() == 1 || slices.Contains(flag.Args()[1:], part) }
	fmt.Println("| Command | Seconds | CPU seconds | Peak MB | NLL |\n|---|---|---|---|---|")
	if wanted("disk") {
		f.disk(*rows)
	}
	if wanted("limit") {
		f.limit()
	}
	if wanted("from") {
		f.from()
	}
}
