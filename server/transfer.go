package server

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"sync"
	"sync/atomic"
	"time"
)

// While others wait for what it holds, a client that moves less than leastBytes in a period of patience is cut off.
// On a server that has room, it has the whole timeout.
const (
	patience   = 2 * time.Second
	leastBytes = 256 << 10
)

// A transfer watches the progress of a body or an answer.
type transfer struct {
	moved atomic.Int64 // bytes since the last check

	mutex sync.Mutex
	timer *time.Timer // nil once it has stopped
}

// watch sets the connection's deadline, and brings it forward if the client is too slow. A program that mounts the
// handler may have set no deadlines of its own, and not every writer has them.
func (t *ticket) watch(deadline time.Time, setDeadline func(time.Time) error) *transfer {
	_ = setDeadline(deadline)
	queue := t.queue
	x := new(transfer)
	x.mutex.Lock()
	defer x.mutex.Unlock()
	x.timer = time.AfterFunc(patience, func() {
		x.mutex.Lock()
		defer x.mutex.Unlock()
		switch {
		case x.timer == nil:
		case x.moved.Swap(0) < leastBytes && t.wanted(queue):
			_ = setDeadline(time.Now())
		default:
			x.timer.Reset(patience)
		}
	})
	return x
}

func (x *transfer) stop() {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	x.timer.Stop()
	x.timer = nil
}

// Write counts bytes that have been moved.
func (x *transfer) Write(p []byte) (int, error) {
	x.moved.Add(int64(len(p)))
	return len(p), nil
}

// receive admits a request and reads its body.
func (t *ticket) receive(w http.ResponseWriter, r *http.Request, o *Options) ([]byte, error) {
	limit := int64(o.MaxBodyBytes)
	tooLarge := func() error {
		return excessive("the body is over the limit of %d bytes; send fewer rows at a time", limit)
	}
	if r.ContentLength > limit {
		return nil, tooLarge()
	}
	control := http.NewResponseController(w)
	_ = control.SetReadDeadline(time.Now().Add(o.Timeout))
	var body bytes.Buffer
	// A small body takes no more memory than a header may, so it needs no place in a queue until it has come.
	if r.ContentLength <= smallBodyBytes { // or not stated
		if _, err := body.ReadFrom(io.LimitReader(r.Body, min(smallBodyBytes, limit)+1)); err != nil {
			return nil, describeReadError(err)
		}
	}
	var err error
	switch {
	case r.ContentLength > smallBodyBytes || body.Len() > smallBodyBytes:
		err = t.receiveLarge(&body, control, r, o)
	case bytes.Count(body.Bytes(), []byte("{")) > smallObjects:
		err = t.join(t.large)
	default:
		err = t.join(t.small)
	}
	if err != nil {
		return nil, err
	}
	if int64(body.Len()) > limit {
		return nil, tooLarge()
	}
	t.body.shrinkTo(bodyCopies * int64(body.Len()))
	_ = control.SetReadDeadline(time.Time{}) // or its passing would cancel the request's context
	return body.Bytes(), nil
}

// receiveLarge reads the rest of a large body, which stays with its sender until there is room for it.
func (t *ticket) receiveLarge(body *bytes.Buffer, control *http.ResponseController, r *http.Request, o *Options) error {
	size := r.ContentLength
	if size < 0 {
		size = int64(o.MaxBodyBytes)
	}
	ctx, cancel := context.WithTimeout(r.Context(), o.Timeout)
	defer cancel()
	if err := t.awaitBody(ctx, size); err != nil {
		return err
	}
	body.Grow(int(max(r.ContentLength, 0)) + bytes.MinRead)
	x := t.watch(time.Now().Add(o.Timeout), control.SetReadDeadline) // the wait was not the client's doing
	defer x.stop()
	_, err := body.ReadFrom(io.TeeReader(io.LimitReader(r.Body, size+1-int64(body.Len())), x))
	return describeReadError(err)
}

func describeReadError(err error) error {
	switch {
	case errors.Is(err, os.ErrDeadlineExceeded):
		return refuse(http.StatusRequestTimeout, "the body took too long to arrive")
	case err != nil:
		return refuse(http.StatusBadRequest, "the body was cut short")
	}
	return nil
}

// deliver sends an answer, and gives back its memory as it goes.
func (t *ticket) deliver(w http.ResponseWriter, answer *reply, timeout time.Duration) {
	t.keepOnly(answer.size)
	x := t.watch(time.Now().Add(timeout), http.NewResponseController(w).SetWriteDeadline)
	defer x.stop()
	setHeaders(w, "application/json", answer.size)
	to := io.MultiWriter(w, x)
	left := answer.size
	for i, piece := range answer.pieces {
		if _, err := to.Write(piece); err != nil {
			return // the client has left, or was cut off
		}
		answer.pieces[i] = nil
		left -= len(piece)
		t.keepOnly(left)
	}
}
