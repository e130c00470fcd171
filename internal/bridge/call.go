package bridge

import (
	"bufio"
	"encoding/binary"
	"io"
	"slices"
	"sync"
)

// A Kind says what a frame holds.
type Kind byte

// The kinds of frame.
const (
	Output   Kind = 'o' // a part of the result
	Text     Kind = 't' // a part of a summary for people
	Note     Kind = 'n' // one sentence
	Progress Kind = 'p' // the share that is done, a space and a description
	Done     Kind = 'd'
	Failed   Kind = 'f' // the error
	Wrong    Kind = 'w' // as Failed, for an error in the arguments
)

// A Call is a request that is being answered.
type Call struct {
	Args        []string
	attachments map[string]*Attachment

	mutex sync.Mutex
	out   *bufio.Writer // nil once the last frame has gone
	// pending gathers small parts of the output, since each frame costs the client time.
	pending []byte
}

// Attachment returns the one of that name, or nil. A nil Call has none.
func (c *Call) Attachment(name string) *Attachment {
	if c == nil {
		return nil
	}
	return c.attachments[name]
}

// Send sends a frame. It can only fail if the client has left, which ends the command's context, or if the call is
// over, so nothing is lost that anyone waits for.
func (c *Call) Send(kind Kind, content []byte) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.out == nil {
		return
	}
	if kind == Output && len(c.pending)+len(content) <= bufferSize {
		c.pending = append(c.pending, content...)
		return
	}
	if len(c.pending) > 0 {
		c.frame(Output, c.pending)
		c.pending = c.pending[:0]
	}
	c.frame(kind, content)
	switch kind {
	case Progress:
		_ = c.out.Flush()
	case Done, Failed, Wrong:
		_ = c.out.Flush()
		c.out = nil
	}
}

func (c *Call) frame(kind Kind, content []byte) {
	_, _ = c.out.Write(binary.LittleEndian.AppendUint32([]byte{byte(kind)}, uint32(len(content))))
	_, _ = c.out.Write(content)
}

// Writer returns a writer that sends frames of one kind.
func (c *Call) Writer(kind Kind) io.Writer { return frameWriter{c, kind} }

type frameWriter struct {
	call *Call
	kind Kind
}

func (w frameWriter) Write(content []byte) (int, error) {
	const largest = 1 << 30
	for part := range slices.Chunk(content, largest) {
		w.call.Send(w.kind, part)
	}
	return len(content), nil
}
