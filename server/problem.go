package server

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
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

// leadingPlace matches the place that the library's errors start with, such as `rows[1]: column "area"`.
var leadingPlace = regexp.MustCompile(`^\w+\[(\d+)\]: (?:column ("(?:[^"\\]|\\.)*"))?`)

// asProblem takes any other error for a fault in the request, since the model is known to be sound.
func asProblem(err error, options []option) *problem {
	if p, ok := errors.AsType[*problem](err); ok {
		return p
	}
	p := invalid("%s", withoutFlags(err.Error(), options))
	if place := leadingPlace.FindStringSubmatch(p.Detail); place != nil {
		row, _ := strconv.Atoi(place[1])
		p.Row = &row
		p.Column, _ = strconv.Unquote(place[2])
	}
	return p
}

// wording matches the parts of a message that matter to withoutFlags: a quotation, a flag, and the start of advice.
var wording = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|\B--[a-z]+(?:-[a-z]+)*|; `)

// withoutFlags rewords a message that was written for the command. A flag that is one of a request's options takes
// its name in JSON, and advice that names any other flag is left out.
func withoutFlags(message string, options []option) string {
	const separator, unusable = "\x00", "\x01"
	marked := wording.ReplaceAllStringFunc(message, func(part string) string {
		flag, isFlag := strings.CutPrefix(part, "--")
		key := strings.ReplaceAll(flag, "-", "_")
		switch {
		case part == "; ":
			return separator
		case !isFlag:
			return part
		case slices.ContainsFunc(options, func(o option) bool { return o.key == key }):
			return strconv.Quote(key)
		}
		return unusable + flag
	})
	clauses := strings.Split(marked, separator)
	advice := slices.DeleteFunc(clauses[1:], func(clause string) bool { return strings.Contains(clause, unusable) })
	return strings.Join(append([]string{strings.ReplaceAll(clauses[0], unusable, "")}, advice...), "; ")
}

// observe turns an endpoint's errors into answers, and counts and times it.
func (h *Handler) observe(route string, serve endpoint) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		start := time.Now()
		status := http.StatusOK
		if err := h.contain(route, serve, w, r); err != nil {
			p := asProblem(err, nil)
			status = p.Status
			if status == http.StatusServiceUnavailable {
				w.Header().Set("Retry-After", "1")
			}
			body, _ := json.Marshal(p) // strings and integers can't fail
			send(w, "application/problem+json", status, append(body, '\n'))
		}
		h.metrics.record(route, status, time.Since(start))
	})
}

// contain turns a panic into a 500. It logs the stack but not the panic's value, which might quote a row.
func (h *Handler) contain(route string, serve endpoint, w http.ResponseWriter, r *http.Request) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			h.opts.Logger.Error("a request failed",
				"route", route, "panic", fmt.Sprintf("%T", fault), "stack", string(debug.Stack()))
			err = refuse(http.StatusInternalServerError, "the server has a bug, and its log says where")
		}
	}()
	return serve(w, r)
}

func send(w http.ResponseWriter, contentType string, status int, body []byte) {
	setHeaders(w, contentType, len(body))
	w.WriteHeader(status)
	_, _ = w.Write(body) // it fails only if the client has left
}

func setHeaders(w http.ResponseWriter, contentType string, size int) {
	header := w.Header()
	header.Set("Content-Type", contentType)
	header.Set("Content-Length", strconv.Itoa(size))
	header.Set("X-Content-Type-Options", "nosniff")
}
