//go:build unix

package cli_test

import (
	"bufio"
	"bytes"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
)

func TestServeAnswersAsTheCommandDoesAndHeedsSignals(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	const rows = `[{"area": 91.6, "town": "Cos", "sold": "2024-01-07", "rent": 8.63},
		{"area": null, "town": "Cos", "sold": "2025-02-01", "rent": 3}]`
	model := filepath.Join(t.TempDir(), "m.mixden")
	mixden := func(args string) string {
		t.Helper()
		cmd := exec.CommandContext(t.Context(), "mixden", strings.Fields(args)...)
		cmd.Args[slices.Index(cmd.Args, "MODEL")], cmd.Stdin = model, strings.NewReader(rows)
		output, err := cmd.Output()
		check(err)
		return `{"rows":[` + strings.ReplaceAll(string(bytes.TrimSpace(output)), "\n", ",") + "]"
	}
	const fit = "fit testdata/houses.csv --target price --hidden 4 --epochs 5 -o MODEL"
	mixden(fit)

	server := exec.CommandContext(t.Context(), "mixden", "serve", model, "--addr", "127.0.0.1:0")
	server.Env = append(os.Environ(), "MIXDEN_TOKEN=sesame")
	stderr, err := server.StderrPipe()
	check(err)
	check(server.Start())
	notes := bufio.NewScanner(stderr)
	expectNote := func(pattern string) string {
		t.Helper()
		notes.Scan()
		match := regexp.MustCompile(pattern).FindString(notes.Text())
		if match == "" {
			t.Fatalf("the server says %q, want %s", notes.Text(), pattern)
		}
		return match
	}
	address := expectNote(`http://127\.0\.0\.1:\d+/`)
	expectAnswer := func(route, options, want string) {
		t.Helper()
		request, err := http.NewRequest(http.MethodPost, address+route, strings.NewReader(`{"rows": `+rows+options+`}`))
		check(err)
		request.Header.Set("Authorization", "Bearer sesame")
		response, err := http.DefaultClient.Do(request)
		check(err)
		defer response.Body.Close()
		if got, _ := io.ReadAll(response.Body); !strings.HasPrefix(string(got), want) {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
	expectAnswer("v1/predict", `, "survival": [250, "area"], "modes": 2, "densest": [0.9],
		"grid": {"low": 0, "high": 500, "points": 3}, "keep": ["town"]`,
		mixden("predict MODEL - --format jsonl --survival 250,area --modes 2 --densest 0.9 --grid 0:500:3 --keep town"))
	expectAnswer("v1/sample", `, "draws": 300, "seed": 7`, mixden("sample MODEL - --format jsonl -n 300 --seed 7"))

	mixden(fit + " --seed 1")
	want := mixden("predict MODEL - --format jsonl")
	check(server.Process.Signal(syscall.SIGHUP))
	expectNote("reloaded")
	expectAnswer("v1/predict", "", want)
	check(os.WriteFile(model, []byte("no model"), 0o666))
	check(server.Process.Signal(syscall.SIGHUP))
	expectNote("keeping the old model")
	expectAnswer("v1/predict", "", want)

	check(server.Process.Signal(syscall.SIGTERM))
	if notes.Scan() {
		t.Errorf("the server also said %s", notes.Text())
	}
	check(server.Wait())
}
