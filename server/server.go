package server

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"math"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/mixden/mixden/modelfile"
)

// Options set a Handler's guards. A zero limit takes its default.
type Options struct {
	// Token, if set, must come as a bearer token with every request but those for
	// the health check and the page's own files, which tell nothing of the model.
	Token string
	// LocalOnly refuses requests whose Host is neither localhost nor a loopback
	// address. Without that or a token, any web site can reach a server on its
	// visitor's machine by pointing a name of its own at 127.0.0.1.
	LocalOnly bool

	// MaxBodyBytes is the size of the largest request: 8 MiB.
	MaxBodyBytes int
	// MaxRows is the most rows in a request, and the most steps in a forecast: 10,000.
	MaxRows int
	// MaxValues is the most numbers in an answer, draws included: 1,000,000.
	MaxValues int
	// MaxMemory is the bytes that large requests may hold together: 384 MiB, or more in step with MaxBodyBytes and
	// MaxValues. Others wait for room. The process also needs its model, and as much again for garbage.
	MaxMemory int64
	// MaxConcurrent large requests are worked on at once, each on one thread, and as many small ones: by default one
	// large and four small for each of GOMAXPROCS but one, which is kept free to notice new requests.
	MaxConcurrent int
	// MaxWaiting more of each size may be arriving, waiting or leaving: 128. Others get 503 at once.
	MaxWaiting int
	// Timeout bounds each of reading a request, answering it and writing the answer: 30 seconds.
	Timeout time.Duration

	// Logger is told of the server's own faults. If it is nil, nothing is logged.
	Logger *slog.Logger
}

func (o Options) withDefaults() (Options, error) {
	if min(o.MaxBodyBytes, o.MaxRows, o.MaxValues, o.MaxConcurrent, o.MaxWaiting) < 0 || o.MaxMemory < 0 || o.Timeout < 0 {
		return o, errors.New("a server's limits can't be negative")
	}
	o.MaxBodyBytes = cmp.Or(o.MaxBodyBytes, 8<<20)
	o.MaxRows = cmp.Or(o.MaxRows, 10_000)
	o.MaxValues = cmp.Or(o.MaxValues, 1_000_000)
	o.MaxMemory = cmp.Or(o.MaxMemory, o.defaultMemory())
	o.MaxWaiting = cmp.Or(o.MaxWaiting, 128)
	o.Timeout = cmp.Or(o.Timeout, 30*time.Second)
	o.Logger = cmp.Or(o.Logger, slog.New(slog.DiscardHandler))
	return o, nil
}

func (o Options) defaultMemory() int64 {
	bytes := max(384<<20, 48*float64(o.MaxBodyBytes), 384*float64(o.MaxValues))
	return int64(min(bytes, math.MaxInt64/4))
}

// A Handler serves one model at a time. It is safe for concurrent use. [New] makes one.
type Handler struct {
	opts      Options
	current   atomic.Pointer[served]
	admission *admission
	metrics   *metrics
	mux       *http.ServeMux
	origins   http.CrossOriginProtection
}

// New returns a Handler for a model.
func New(model Model, opts Options) (*Handler, error) {
	opts, err := opts.withDefaults()
	if err != nil {
		return nil, err
	}
	h := &Handler{opts: opts, admission: newAdmission(opts), mux: http.NewServeMux()}
	h.metrics = newMetrics(h.admission)
	if err := h.Swap(model); err != nil {
		return nil, err
	}
	for _, op := range operations {
		h.route("POST", op.path, h.private(h.work(op)))
	}
	h.route("GET", "/v1/model", h.private(h.document(func(s *served) []byte { return s.description })))
	h.route("GET", "/openapi.json", h.private(h.document(func(s *served) []byte { return s.openAPI })))
	h.route("GET", "/metrics", h.private(h.metrics.expose()))
	h.route("GET", "/healthz", func(w http.ResponseWriter, _ *http.Request) error {
		send(w, "application/json", http.StatusOK, []byte(`{"status":"ok"}`+"\n"))
		return nil
	})
	for path, file := range pageFiles {
		h.route("GET", path, file.serve)
	}
	h.mux.Handle("/", h.observe("other", func(http.ResponseWriter, *http.Request) error {
		return refuse(http.StatusNotFound, "there is no such route; /openapi.json lists them")
	}))
	return h, nil
}

// An endpoint writes an answer, or returns an error before it has written anything.
type endpoint func(http.ResponseWriter, *http.Request) error

func (h *Handler) route(method, path string, serve endpoint) {
	pattern := path
	if path == "/" {
		pattern = "/{$}"
	}
	allowed := []string{method}
	if method == http.MethodGet {
		allowed = append(allowed, http.MethodHead)
	}
	h.mux.Handle(pattern, h.observe(path, func(w http.ResponseWriter, r *http.Request) error {
		if !slices.Contains(allowed, r.Method) {
			w.Header().Set("Allow", strings.Join(allowed, ", "))
			return refuse(http.StatusMethodNotAllowed, "%s takes %s", path, method)
		}
		return serve(w, r)
	}))
}

func (h *Handler) document(of func(*served) []byte) endpoint {
	return func(w http.ResponseWriter, _ *http.Request) error {
		send(w, "application/json", http.StatusOK, of(h.current.Load()))
		return nil
	}
}

// MaxMemory returns the setting of that name, or its default.
func (h *Handler) MaxMemory() int64 { return h.opts.MaxMemory }

// ServeHTTP implements http.Handler.
func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) { h.mux.ServeHTTP(w, r) }

// Swap serves another model from now on. Requests under way finish with the one
// that they started with. After an error, nothing has changed.
func (h *Handler) Swap(model Model) error {
	next, err := prepare(model, h.opts)
	if err != nil {
		return err
	}
	h.metrics.swap(next, func() { h.current.Store(next) })
	return nil
}

// Reload is [modelfile.Load], then [Handler.Swap]. The metrics count its failures.
func (h *Handler) Reload(path string) error {
	model, err := modelfile.Load(path)
	if err == nil {
		err = h.Swap(model)
	}
	h.metrics.reloaded(err)
	return err
}

// Serve answers on a listener, with timeouts, until ctx ends. It then closes the
// listener, and returns nil once the requests under way have been answered.
func (h *Handler) Serve(ctx context.Context, listener net.Listener) error {
	server := &http.Server{
		Handler:           h,
		ReadHeaderTimeout: min(h.opts.Timeout, 10*time.Second),
		ReadTimeout:       h.opts.Timeout,
		WriteTimeout:      4 * h.opts.Timeout, // for waiting, reading, answering and sending
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          slog.NewLogLogger(h.opts.Logger.Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return errors.Join(err, server.Close())
	case <-ctx.Done():
	}
	const margin = 5 * time.Second // for work to notice its deadline, and Shutdown that a connection is idle
	drain, cancel := context.WithTimeout(context.WithoutCancel(ctx), server.WriteTimeout+margin)
	defer cancel()
	if err := server.Shutdown(drain); err != nil {
		return errors.Join(errors.New("some requests were cut short"), server.Close())
	}
	return nil
}
