package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"syscall"
	"time"
)

// A server is the child process.
type server struct {
	process *exec.Cmd
	address string
}

// prepare makes the binary and the model, unless they were given.
func prepare(ctx context.Context, folder string) error {
	var steps [][]string
	if *binary == "" {
		*binary = filepath.Join(folder, "mixden")
		steps = append(steps, []string{"go", "build", "-o", *binary, "github.com/mixden/mixden/cmd/mixden"})
	}
	if *modelPath == "" {
		*modelPath = filepath.Join(folder, "arm.mixden")
		data := filepath.Join(folder, "arm.csv")
		steps = append(steps,
			[]string{*binary, "example", "robot-arm", "-o", data},
			[]string{*binary, "fit", data, "--target", "shoulder,elbow", "-o", *modelPath})
	}
	for _, step := range steps {
		if output, err := exec.CommandContext(ctx, step[0], step[1:]...).CombinedOutput(); err != nil {
			return fmt.Errorf("%v: %w\n%s", step, err, output)
		}
	}
	return nil
}

func start(ctx context.Context, folder string) (*server, error) {
	if err := prepare(ctx, folder); err != nil {
		return nil, err
	}
	// The limit on data counts every writable page that the process has mapped, and so is stricter than a cgroup's.
	capped := fmt.Sprintf(`ulimit -d %d && exec "$@"`, *capMB*1e6/1024)
	process := exec.CommandContext(ctx, "sh", "-c", capped, "sh", *binary, "serve", *modelPath, "--addr", "127.0.0.1:0")
	process.Env = slices.DeleteFunc(os.Environ(), regexp.MustCompile(`^(MIXDEN_TOKEN|GOGC|GOMEMLIMIT)=`).MatchString)
	notes, err := process.StderrPipe()
	if err != nil {
		return nil, err
	}
	if err := process.Start(); err != nil {
		return nil, err
	}
	line, _ := bufio.NewReader(notes).ReadString('\n')
	go io.Copy(io.Discard, notes) //nolint:errcheck // the metrics count the reloads that it tells of
	match := regexp.MustCompile(`http://(127\.0\.0\.1:\d+)/\n`).FindStringSubmatch(line)
	if match == nil {
		return nil, fmt.Errorf("the server didn't start: %s", line)
	}
	return &server{process: process, address: match[1]}, nil
}

func (s *server) stop() error {
	err := errors.Join(s.process.Process.Signal(syscall.SIGTERM), s.process.Wait())
	if usage, ok := s.process.ProcessState.SysUsage().(*syscall.Rusage); ok {
		fmt.Printf("\nThe server's peak was %d MB of %d, and it ended with %v.\n",
			usage.Maxrss*1024/1e6, *capMB, s.process.ProcessState)
	}
	return err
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

// An input is as /v1/model describes it.
type input struct {
	Name, Type string
	Levels     []string
	Typical    []float64
}

func (in input) draw(rng *rand.Rand) any {
	switch {
	case len(in.Levels) > 0:
		return in.Levels[rng.IntN(len(in.Levels))]
	case len(in.Typical) == 0:
		return nil
	case in.Type == "time":
		return time.Unix(int64(in.Typical[rng.IntN(len(in.Typical))]), 0).UTC()
	}
	return in.Typical[rng.IntN(len(in.Typical))]
}

// rows makes 100 varied rows from the typical values that the server lists.
func (s *server) rows() ([]object, error) {
	body, err := s.get("/v1/model")
	if err != nil {
		return nil, err
	}
	var model struct{ Inputs []input }
	if err := json.Unmarshal(body, &model); err != nil {
		return nil, err
	}
	rng := rand.New(rand.NewPCG(0, 0))
	rows := make([]object, 100)
	for i := range rows {
		rows[i] = object{}
		for _, in := range model.Inputs {
			rows[i][in.Name] = in.draw(rng)
		}
	}
	return rows, nil
}
