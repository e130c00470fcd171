// Command reading compares table.ReadFile with pandas.read_csv on rows of 20
// numbers, and shows how the cost grows with the rows.
//
//	go run ./bench/reading -python python3
//
// Each read runs in a process of its own, so that its peak memory can be told.
// The time is the best of several, and leaves out the start of the process.
package main

import (
	"bufio"
	_ "embed"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/mixden/mixden/table"
)

//go:embed read_pandas.py
var pandasScript string

const columns = 20

var (
	rows    = flag.Int("rows", 1_000_000, "rows in the larger file; the smaller has a tenth as many")
	repeats = flag.Int("repeats", 3, "reads of each file")
	python  = flag.String("python", "", "a Python that has pandas; without it, only mixden is timed")
	child   = flag.String("read", "", "read this file once, and print the result as JSON")
)

type result struct {
	Seconds float64 `json:"seconds"`
	Peak    float64 `json:"peak"` // bytes
	Sum     float64 `json:"sum"`  // of all cells, to show that both read the same
}

func main() {
	flag.Parse()
	run := compareAll
	if *child != "" {
		run = readOnce
	}
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func compareAll() error {
	dir, err := os.MkdirTemp("", "reading")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	fmt.Println("| Numbers | Rows | mixden, s | Peak / numbers' size | pandas, s | Peak / numbers' size | Speed-up |")
	fmt.Println("|---|---|---|---|---|---|---|")
	for _, spelling := range []struct {
		name     string
		decimals int
	}{{"6 decimals", 6}, {"full precision", -1}} {
		for _, n := range []int{*rows / 10, *rows} {
			path := filepath.Join(dir, "numbers.csv")
			if err := generate(path, n, spelling.decimals); err != nil {
				return err
			}
			figures, err := compare(path, float64(8*columns*n))
			if err != nil {
				return err
			}
			fmt.Printf("| %s | %d | %s |\n", spelling.name, n, figures)
		}
	}
	return nil
}

func compare(path string, size float64) (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	ours, err := best(self, "-read", path)
	if err != nil {
		return "", err
	}
	figures := fmt.Sprintf("%.3f | %.2f", ours.Seconds, ours.Peak/size)
	if *python == "" {
		return figures + " | | |", nil
	}
	theirs, err := best(*python, "-c", pandasScript, path)
	if err != nil {
		return "", err
	}
	if math.Abs(ours.Sum-theirs.Sum) > 1e-6 {
		return "", fmt.Errorf("the cells sum to %v here, but to %v in pandas", ours.Sum, theirs.Sum)
	}
	return fmt.Sprintf(
		"%s | %.3f | %.2f | %.1fx",
		figures,
		theirs.Seconds,
		theirs.Peak/size,
		theirs.Seconds/ours.Seconds,
	), nil
}

// best returns the least time, and the greatest peak, of a command's runs.
func best(name string, args ...string) (result, error) {
	all := result{Seconds: math.Inf(1)}
	for range *repeats {
		command := exec.Command(name, args...)
		command.Stderr = os.Stderr
		out, err := command.Output()
		if err != nil {
			return all, err
		}
		var r result
		if err := json.Unmarshal(out, &r); err != nil {
			return all, err
		}
		all = result{min(all.Seconds, r.Seconds), max(all.Peak, r.Peak), r.Sum}
	}
	return all, nil
}

func generate(path string, rows, decimals int) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(file)
	names := make([]string, columns)
	for j := range names {
		names[j] = "x" + strconv.Itoa(j)
	}
	fmt.Fprintln(out, strings.Join(names, ","))
	random := rand.New(rand.NewPCG(1, 2))
	var line []byte
	for range rows {
		line = line[:0]
		for range columns {
			line = append(strconv.AppendFloat(line, random.NormFloat64(), 'f', decimals, 64), ',')
		}
		line[len(line)-1] = '\n'
		_, _ = out.Write(line) // Flush reports any failure
	}
	return errors.Join(out.Flush(), file.Close())
}

func readOnce() error {
	start := time.Now()
	t, err := table.ReadFile(*child)
	if err != nil {
		return err
	}
	r := result{Seconds: time.Since(start).Seconds(), Peak: peakBytes()}
	for _, c := range t.Columns() {
		for _, value := range c.Floats() {
			r.Sum += value
		}
	}
	return json.NewEncoder(os.Stdout).Encode(r)
}

// peakBytes returns the most memory that this process has held, or 0 off Linux.
func peakBytes() float64 {
	status, _ := os.ReadFile("/proc/self/status")
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	var kibibytes float64
	_, _ = fmt.Sscan(rest, &kibibytes)
	return 1024 * kibibytes
}
