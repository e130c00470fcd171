// Command load starts mixden serve on loopback, and measures it under load from the same machine.
//
//	go run ./bench/load [-model FILE] [-seconds 10]
//
// With no model, it fits the default one to the robot-arm example. It sends traffic
// to no server but its own child, each phase is bounded in time and in requests, and
// the child is stopped at the end. Reloads need SIGHUP, so it doesn't run on Windows.
package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"syscall"
	"time"
)

var (
	modelPath   = flag.String("model", "", "a model of a table to serve")
	seconds     = flag.Int("seconds", 10, "the length of each of the two main phases, up to 60")
	connections = flag.Int("connections", 8, "the number of connections in those phases, up to 128")
	rate        = flag.Int("rate", 10_000, "requests a second in the paced phase")
)

func main() {
	log.SetFlags(0)
	if flag.Parse(); *seconds < 1 || *seconds > 60 || *connections < 1 || *connections > 128 || *rate < 100 {
		log.Fatal("a flag is out of range; see -help")
	}
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	ctx, cancel := context.WithTimeout(ctx, 10*time.Minute)
	defer cancel()
	folder, err := os.MkdirTemp("", "mixden-load")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	s, err := start(ctx, folder)
	if err != nil {
		return err
	}
	runtime.GOMAXPROCS(1) // enough for the client, which would otherwise spin on the cores that it is measuring
	err = s.measure(ctx)
	return errors.Join(err, s.process.Process.Signal(syscall.SIGTERM), s.process.Wait())
}

type server struct {
	process *exec.Cmd
	address string
}

func start(ctx context.Context, folder string) (*server, error) {
	mixden, data := filepath.Join(folder, "mixden"), filepath.Join(folder, "arm.csv")
	steps := [][]string{{"go", "build", "-o", mixden, "github.com/mixden/mixden/cmd/mixden"}}
	if *modelPath == "" {
		*modelPath = filepath.Join(folder, "arm.mixden")
		steps = append(steps, []string{mixden, "example", "robot-arm", "-o", data}, []string{mixden, "fit", data, "--target", "shoulder,elbow", "-o", *modelPath})
	}
	for _, step := range steps {
		if output, err := exec.CommandContext(ctx, step[0], step[1:]...).CombinedOutput(); err != nil {
			return nil, fmt.Errorf("%v: %w\n%s", step, err, output)
		}
	}
	s := &server{process: exec.CommandContext(ctx, mixden, "serve", *modelPath, "--addr", "127.0.0.1:0")}
	s.process.Env = slices.DeleteFunc(os.Environ(), regexp.MustCompile(`^MIXDEN_TOKEN=`).MatchString)
	notes, err := s.process.StderrPipe()
	if err == nil {
		err = s.process.Start()
	}
	if err != nil {
		return nil, err
	}
	line, _ := bufio.NewReader(notes).ReadString('\n')
	go io.Copy(io.Discard, notes) //nolint:errcheck // the metrics count the reloads that it tells of
	match := regexp.MustCompile(`http://(127\.0\.0\.1:\d+)/\n`).FindStringSubmatch(line)
	if match == nil {
		return nil, fmt.Errorf("the server didn't start: %s", line)
	}
	s.address = match[1]
	return s, nil
}

func (s *server) measure(ctx context.Context) error {
	rows, err := s.rows()
	if err != nil {
		return err
	}
	var single [][]byte
	for _, row := range rows {
		single = append(single, request(row))
	}
	length, heavy := time.Duration(*seconds)*time.Second, [][]byte{request(slices.Repeat(rows, 3)...)}
	fmt.Println("CPU is the server's for each success. Memory is its resident MB: first, most and last.")
	fmt.Printf("%-10s %9s %8s %8s %8s %8s %8s  %-12s %s\n", "phase", "200s/s", "p50 ms", "p99 ms", "max ms", "CPU µs", "reloads", "memory", "statuses")
	for _, p := range []phase{
		{name: "warm-up", requests: single, connections: *connections, length: time.Second},
		{name: "flat out", requests: single, connections: *connections, length: length, reload: true},
		{name: "paced", requests: single, connections: *connections, length: length, reload: true, rate: *rate},
		{name: "overload", requests: heavy, connections: 400, length: 2 * time.Second, mayRefuse: true},
		{name: "recovered", requests: single, connections: *connections, length: 2 * time.Second},
	} {
		if err := s.run(ctx, p); err != nil {
			return fmt.Errorf("%s: %w", p.name, err)
		}
	}
	return nil
}

func (s *server) get(path string) ([]byte, error) {
	response, err := (&http.Client{Timeout: time.Minute}).Get("http://" + s.address + path)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	return io.ReadAll(response.Body)
}

// metric returns NaN if the server doesn't give it.
func (s *server) metric(name string) float64 {
	page, _ := s.get("/metrics")
	text := "NaN"
	if match := regexp.MustCompile(`(?m)^` + regexp.QuoteMeta(name) + ` (\S+)$`).FindSubmatch(page); match != nil {
		text = string(match[1])
	}
	value, _ := strconv.ParseFloat(text, 64)
	return value
}

// rows makes varied rows from the typical values that the server lists.
func (s *server) rows() ([]map[string]any, error) {
	var model struct {
		Inputs []struct {
			Name, Type string
			Levels     []string
			Typical    []float64
		}
	}
	body, err := s.get("/v1/model")
	if err == nil {
		err = json.Unmarshal(body, &model)
	}
	rng, rows := rand.New(rand.NewPCG(0, 0)), make([]map[string]any, 100)
	for i := range rows {
		rows[i] = map[string]any{}
		for _, in := range model.Inputs {
			switch {
			case len(in.Levels) > 0:
				rows[i][in.Name] = in.Levels[rng.IntN(len(in.Levels))]
			case len(in.Typical) == 0:
				rows[i][in.Name] = nil
			case in.Type == "time":
				rows[i][in.Name] = time.Unix(int64(in.Typical[rng.IntN(len(in.Typical))]), 0).UTC()
			default:
				rows[i][in.Name] = in.Typical[rng.IntN(len(in.Typical))]
			}
		}
	}
	return rows, err
}

// request spells out a whole request once, since the client shares its cores with the server.
func request(rows ...map[string]any) []byte {
	body, _ := json.Marshal(map[string]any{"rows": rows}) // they came from JSON
	return fmt.Appendf(nil, "POST /v1/predict HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s", len(body), body)
}
