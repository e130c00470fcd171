package server

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"runtime/debug"
	"strconv"
	"time"
)

// A problem is an error with its status, in the form of RFC 9457.
type problem struct {
	Status int    `json:"status"`
	Title  string `json:"title"`
	Detail string `json:"detail" doc:"What is wrong, and what to do."`
	Row    *int   `json:"row,omitempty" doc:"The faulty row's place in its list, from 0."`
	Column string `json:"column,omitempty"`
}

func (p *problem) Error() string { return p.Detail }

func refuse(status int, format string, args ...any) *problem {
	return &problem{Status: status, Title: http.StatusText(status), Detail: fmt.Sprintf(format, args...)}
}

func invalid(format string, args ...any) *problem {
	return refuse(http.StatusUnprocessableEntity, format, args...)
}

func excessive(format string, args ...any) *problem {
	return refuse(http.StatusRequestEntityTooLarge, format, args...)
}

// observe turns an endpoint's errors into answers, and counts and times it.
func (h *Handler) observe(route string, serve endpoint) http.Handler {
	record := h.metrics.recorder(route)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		start, status := time.Now(), http.StatusOK
		if err := h.contain(route, serve, w, r); err != nil {
			p, ok := errors.AsType[*problem](err)
			if !ok {
				p = invalid("%v", err) // the model is sound, so the library's errors are about the request
			}
			if status = p.Status; status == http.StatusServiceUnavailable {
				w.Header().Set("Retry-After", "1")
			}
			body, _ := json.Marshal(p) // strings and integers can't fail
			send(w, "application/problem+json", status, append(body, '\n'))
		}
		record(status, time.Since(start))
	})
}

// contain turns a panic into a 500. It logs the stack but not the panic's value, which might quote a row.
func (h *Handler) contain(route string, serve endpoint, w http.ResponseWriter, r *http.Request) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			h.opts.Logger.Error("a request failed", "route", route, "panic", fmt.Sprintf("%T", fault), "stack", string(debug.Stack()))
			err = refuse(http.StatusInternalServerError, "the server has a bug, and its log says where")
		}
	}()
	return serve(w, r)
}

func send(w http.ResponseWriter, contentType string, status int, body []byte) {
	header := w.Header()
	header.Set("Content-Type", contentType)
	header.Set("Content-Length", strconv.Itoa(len(body)))
	header.Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	_, _ = w.Write(body) // it fails only if the client has left
}
