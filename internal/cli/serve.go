package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/mixden/mixden/server"
)

// tokenVariable holds the token, which as a flag would show in the list of processes.
const tokenVariable = "MIXDEN_TOKEN"

type serve struct {
	server.Options
	address, tokenFile string
	noToken            bool
}

func serveCommand() *cobra.Command {
	s := serve{address: "127.0.0.1:8080"}
	cmd := &cobra.Command{
		Use:   "serve MODEL",
		Short: "Answer over HTTP, with a page for exploring the model",
		Long: `Serve POST /v1/predict, /v1/sample and /v1/explain, or /v1/forecast, and a page at / with a
control for each input. /openapi.json describes the routes, and /metrics is for Prometheus.

An address other than loopback needs a bearer token, from ` + tokenVariable + ` or --token-file, or
else --no-token. SIGHUP reloads MODEL, and keeps the old model if the file is bad. SIGTERM
and Ctrl-C let the requests under way finish.`,
		Example: `  mixden serve houses.mixden
  curl localhost:8080/v1/predict --json '{"rows": [{"area": 120, "town": "Ames"}]}'
  mixden serve houses.mixden --addr :8080 --token-file token.txt`,
		Args: arguments("MODEL"),
		RunE: func(cmd *cobra.Command, args []string) error { return s.run(cmd.Context(), args[0]) },
	}
	declare(cmd, "Listening", []option{
		{"addr", to(&s.address, word), "listen on `HOST:PORT` (default " + s.address + "); port 0 is any free one", nil},
		{"token-file", to(&s.tokenFile, word), "require the bearer token that is in `FILE`", files},
		{"no-token", on(&s.noToken), "answer anyone who can reach the address, by any name", nil},
	})
	const concurrentUsage = "work on `N` large requests at once, and N small (default: 1 and 4 for each core)"
	declare(cmd, "Limits", []option{
		{"max-body", to(&s.MaxBodyBytes, count), "a request has at most so many `BYTES` (default 8388608)", nil},
		{"max-rows", to(&s.MaxRows, count), "and at most `N` rows (default 10000)", nil},
		{"max-values", to(&s.MaxValues, count), "an answer has at most `N` numbers or draws (default 1000000)", nil},
		{"max-memory", to(&s.MaxMemory, megabytes), "large requests hold at most so many `MB` together (default 384)", nil},
		{"max-concurrent", to(&s.MaxConcurrent, count), concurrentUsage, nil},
		{"max-waiting", to(&s.MaxWaiting, count), "let `N` more of each size wait, and refuse the rest (default 128)", nil},
		{"timeout", to(&s.Timeout, period), "the `TIME` for each of reading, answering and sending (default 30s)", nil},
	})
	return cmd
}

func (s *serve) run(ctx context.Context, modelPath string) error {
	// From the start, since by default this signal ends the process.
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	defer signal.Stop(hangups)

	address, err := s.secure()
	if err != nil {
		return err
	}
	model, err := loadAny(modelPath)
	if err != nil {
		return err
	}
	s.Logger = slog.New(slog.NewTextHandler(os.Stderr, nil))
	runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + 1) // the handler keeps one free, and no core need be idle for that
	handler, err := server.New(model, s.Options)
	if err != nil {
		return err
	}
	limitHeap(handler.MaxMemory())
	ctx, release := untilSignal(ctx, os.Interrupt, syscall.SIGTERM) // SIGHUP reloads
	defer release()
	listener, err := net.ListenTCP("tcp", address)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --addr", err)
	}
	notef("serving %s at http://%s/", modelPath, listener.Addr())
	if s.Token != "" && !address.IP.IsLoopback() {
		notef("HTTP sends the token in the clear; on a network that you don't trust, put a TLS proxy in front")
	}
	stopped := make(chan error, 1)
	go func() { stopped <- handler.Serve(ctx, listener) }()
	for {
		select {
		case <-hangups:
			reload(handler, modelPath)
		case err := <-stopped:
			return err
		}
	}
}

// limitHeap has the garbage collected sooner as the process nears what its model and its requests can need.
func limitHeap(requestBytes int64) {
	if os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	const models = 3 // during a reload: the old, the new and its file
	debug.SetMemoryLimit(requestBytes*3/2 + models*int64(stats.HeapAlloc) + 64<<20)
}

// secure reads the token, and returns the address to listen on if that is safe.
func (s *serve) secure() (*net.TCPAddr, error) {
	address, err := net.ResolveTCPAddr("tcp", s.address)
	if err != nil {
		return nil, wrongf("--addr: %v; expected HOST:PORT", err)
	}
	token, set := os.LookupEnv(tokenVariable)
	if s.tokenFile != "" {
		content, err := os.ReadFile(s.tokenFile)
		if err != nil {
			return nil, err
		}
		token, set = string(content), true
	}
	s.Token = strings.TrimSpace(token)
	switch source := cmp.Or(s.tokenFile, tokenVariable); {
	case set && s.noToken:
		return nil, wrongf("--no-token can't go with the token in %s", source)
	case set && (s.Token == "" || strings.ContainsFunc(s.Token, func(r rune) bool { return r <= ' ' || r > '~' })):
		return nil, errors.New(source + " must hold the token, as one word of ASCII")
	case !set && !s.noToken && !address.IP.IsLoopback():
		return nil, wrongf("other machines can reach %s; set a token with %s or --token-file, or pass --no-token",
			s.address, tokenVariable)
	}
	s.LocalOnly = !set && !s.noToken
	return address, nil
}

func reload(handler *server.Handler, path string) {
	if path == standard {
		notef("a model from standard input can't be reloaded")
	} else if err := handler.Reload(path); err != nil {
		notef("keeping the old model: %v", err)
	} else {
		notef("reloaded %s", path)
	}
}
