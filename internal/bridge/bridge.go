// Package bridge lets another program run commands in one long-lived process, over a pair of pipes. The Python package
// is its client. Both come from one build, so the protocol has no version and is no public interface.
//
// A request is a line of JSON, followed by the bytes of its attachments. The reply is a run of frames, of which the
// last is a [Done] or a [Failed]. A frame is its [Kind], a little-endian length of 4 bytes, and that many bytes.
// The client stops a command by closing its end, which also ends the process.
package bridge

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"
)

// A request asks for one command.
type request struct {
	Args        []string `json:"args"`
	Attachments []header `json:"attachments"`
	// Forget lists the keys of attachments that will not be named again.
	Forget []string `json:"forget"`
}

// A header describes an attachment. One with a key is kept, and later requests name it with no bytes.
type header struct {
	Name string `json:"name"`
	Key  string `json:"key"`
	Size int    `json:"size"`
}

// An Attachment stands in for a file.
type Attachment struct {
	Content []byte
	// Parsed is for a command to leave what it made of the content, so that the next need not.
	Parsed any
}

// grace is the time that a command has to save its work, once the client has left.
const grace = 30 * time.Second

// Serve runs each request's command in turn, until the client leaves. run sends the call's last frame.
func Serve(ctx context.Context, requests io.Reader, replies io.Writer, run func(context.Context, *Call)) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	r := receiver{in: bufio.NewReaderSize(requests, bufferSize), kept: map[string]*Attachment{}}
	out := bufio.NewWriterSize(replies, bufferSize)
	calls := make(chan *Call, 1) // with room, so that the end of the input is seen while a command runs
	go func() {
		defer close(calls)
		for {
			call, err := r.receive()
			if err != nil {
				stop(err)
				return
			}
			call.out = out
			calls <- call
		}
	}()
	idle := make(chan struct{})
	go func() {
		defer close(idle)
		for call := range calls {
			run(ctx, call)
		}
	}()
	<-ctx.Done()
	select {
	case <-idle:
	case <-time.After(grace):
	}
	if err := context.Cause(ctx); !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

const bufferSize = 64 << 10

type receiver struct {
	in   *bufio.Reader
	kept map[string]*Attachment
}

func (r receiver) receive() (*Call, error) {
	line, err := r.in.ReadBytes('\n')
	if err != nil {
		return nil, err
	}
	var asked request
	if err := json.Unmarshal(line, &asked); err != nil {
		return nil, fmt.Errorf("this is no request: %w", err)
	}
	for _, key := range asked.Forget {
		delete(r.kept, key)
	}
	call := &Call{Args: asked.Args, attachments: map[string]*Attachment{}}
	for _, h := range asked.Attachments {
		if call.attachments[h.Name], err = r.attachment(h); err != nil {
			return nil, err
		}
	}
	return call, nil
}

func (r receiver) attachment(h header) (*Attachment, error) {
	if h.Size < 0 {
		return nil, fmt.Errorf("attachment %s has the size %d", h.Name, h.Size)
	}
	if kept, ok := r.kept[h.Key]; ok && h.Size == 0 {
		return kept, nil
	}
	a := &Attachment{Content: make([]byte, h.Size)}
	if h.Key != "" {
		r.kept[h.Key] = a
	}
	_, err := io.ReadFull(r.in, a.Content)
	return a, err
}
