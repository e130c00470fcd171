package server

import (
	"bytes"
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"time"
)

// private lets a request through if it may learn about the model.
func (h *Handler) private(next endpoint) endpoint {
	want := sha256.Sum256([]byte(h.opts.Token)) // digests, so that not even the token's length shows in the timing
	return func(w http.ResponseWriter, r *http.Request) error {
		if h.opts.LocalOnly && !isLocal(r.Host) {
			return refuse(http.StatusForbidden, "without a token, this server answers only to localhost and loopback addresses")
		}
		if h.origins.Check(r) != nil {
			return refuse(http.StatusForbidden, "pages from other sites may not call this server")
		}
		if h.opts.Token != "" {
			scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
			if got := sha256.Sum256([]byte(token)); !strings.EqualFold(scheme, "Bearer") || subtle.ConstantTimeCompare(got[:], want[:]) != 1 {
				w.Header().Set("WWW-Authenticate", "Bearer")
				return refuse(http.StatusUnauthorized, "send the server's token in the header Authorization: Bearer TOKEN")
			}
		}
		return next(w, r)
	}
}

func isLocal(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	address, err := netip.ParseAddr(name)
	return err == nil && address.IsLoopback() || strings.EqualFold(name, "localhost")
}

// A gate bounds the requests that hold memory, and among them those that are
// worked on. The two are apart so that a slow upload keeps nobody from working.
type gate struct {
	inside   atomic.Int64
	capacity int64
	working  chan struct{}
}

func newGate(concurrent, waiting int) *gate {
	const plenty = 1 << 30 // so that the sum can't overflow
	concurrent, waiting = min(concurrent, plenty), min(waiting, plenty)
	return &gate{capacity: int64(concurrent) + int64(waiting), working: make(chan struct{}, concurrent)}
}

var errBusy = refuse(http.StatusServiceUnavailable, "the server is at its limit; try again shortly")

// work runs an operation within every limit.
func (h *Handler) work(op operation) endpoint {
	return func(w http.ResponseWriter, r *http.Request) error {
		defer h.gate.inside.Add(-1)
		if h.gate.inside.Add(1) > h.gate.capacity {
			return errBusy
		}
		body, err := h.read(w, r)
		if err != nil {
			return err
		}
		ctx, cancel := context.WithTimeout(r.Context(), h.opts.Timeout)
		defer cancel()
		select {
		case h.gate.working <- struct{}{}:
			defer func() { <-h.gate.working }() // only after sending, since a large answer is memory too
		case <-ctx.Done():
			return errBusy
		}
		c := call{served: h.current.Load(), opts: &h.opts}
		if err := c.run(ctx, op, body); ctx.Err() != nil && errors.Is(err, ctx.Err()) {
			return refuse(http.StatusServiceUnavailable, "the answer took more than %v; ask for less at a time", h.opts.Timeout)
		} else if err != nil {
			return err
		}
		h.metrics.rows.Add(float64(c.rows))
		w.Header().Set("Mixden-Model", c.about.ID)
		_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(h.opts.Timeout)) // not every writer has deadlines
		send(w, "application/json", http.StatusOK, c.reply.finish(c.notes))
		return nil
	}
}

func (h *Handler) read(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	tooLarge := func() error {
		return refuse(http.StatusRequestEntityTooLarge, "the body is over the limit of %d bytes; send fewer rows at a time", h.opts.MaxBodyBytes)
	}
	if r.ContentLength > int64(h.opts.MaxBodyBytes) {
		return nil, tooLarge()
	}
	// A program that mounts the handler may have set no timeouts of its own.
	control := http.NewResponseController(w)
	_ = control.SetReadDeadline(time.Now().Add(h.opts.Timeout))
	var body bytes.Buffer
	_, err := body.ReadFrom(http.MaxBytesReader(w, r.Body, int64(h.opts.MaxBodyBytes)))
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return nil, tooLarge()
	} else if errors.Is(err, os.ErrDeadlineExceeded) {
		return nil, refuse(http.StatusRequestTimeout, "the body took more than %v to arrive", h.opts.Timeout)
	} else if err != nil {
		return nil, refuse(http.StatusBadRequest, "the body was cut short")
	}
	_ = control.SetReadDeadline(time.Time{}) // or its passing would cancel the request's context
	return body.Bytes(), nil
}
