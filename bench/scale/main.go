//go:build linux

// Command scale fits and predicts on files of 2 and 20 million rows of 20 columns,
// from disk and in memory, and prints the time, the peak memory and the NLL on new rows.
//
//	go run ./bench/scale MIXDEN_BINARY
//
// It needs 6 GB in the temporary folder, and 16 GB of memory for the fit that it compares with.
package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/mixden/mixden/bench/internal/measure"
)

func generate(path string, rows int) {
	file, rng := measure.Must(os.Create(path)), rand.New(rand.NewPCG(uint64(rows), 0))
	w := bufio.NewWriter(file)
	x, line := make([]float64, 19), []byte("a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,s,y\n")
	for range rows + 1 {
		measure.Must(w.Write(line))
		line = line[:0]
		for i := range x {
			thousandths := int64(1000 * rng.NormFloat64())
			x[i], line = float64(thousandths)/1000, append(strconv.AppendInt(line, thousandths, 10), ',')
		}
		y := math.Sin(x[0]*x[1]) + math.Abs(x[2]+x[3]) + float64(rng.IntN(2))*x[4] + 0.1*(1+math.Abs(x[5]))*rng.NormFloat64()
		line = append(strconv.AppendFloat(line, y, 'g', 7, 64), '\n')
	}
	measure.Check(w.Flush())
	measure.Check(file.Close())
}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: scale MIXDEN_BINARY")
	}
	binary, dir := measure.Must(filepath.Abs(os.Args[1])), measure.Must(os.MkdirTemp("", "scale"))
	defer os.RemoveAll(dir)
	command := func(line string) *exec.Cmd {
		cmd := exec.Command(binary, strings.Fields(line)...)
		cmd.Dir, cmd.Stderr = dir, os.Stderr
		return cmd
	}
	for name, rows := range map[string]int{"new": 50_000, "2M": 2_000_000, "20M": 20_000_000} {
		generate(filepath.Join(dir, name+".csv"), rows)
	}
	const plain = " --hidden 128,128 --epochs 2"
	fmt.Println("| Command | Seconds | Peak MB | NLL |\n|---|---|---|---|")
	for _, line := range []string{"fit 2M.csv" + plain, "fit 20M.csv" + plain, "fit 20M.csv" + plain + " --memory 20000", "fit 20M.csv", "predict m 2M.csv"} {
		cmd, fits, nll := command(line), strings.HasPrefix(line, "fit"), ""
		if fits {
			cmd = command(line + " --target y -q -o m")
		}
		start := time.Now()
		measure.Check(cmd.Run())
		seconds := time.Since(start).Seconds()
		if fits {
			var scores struct{ NLL float64 }
			measure.Check(json.Unmarshal(measure.Must(command("eval m new.csv --json").Output()), &scores))
			nll = fmt.Sprintf("%.3f", scores.NLL)
		}
		fmt.Printf("| `%s` | %.0f | %d | %s |\n", line, seconds, cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss>>10, nll)
	}
}
