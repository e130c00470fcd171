package arrow

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/apache/arrow-go/v18/arrow/ipc"
	flatbuffers "github.com/google/flatbuffers/go"
)

// Limits on one message, which is held whole.
const (
	// MaxBatchBytes is the size of the largest batch, packed and unpacked together.
	MaxBatchBytes = 1 << 30
	maxHeadBytes  = 32 << 20
)

type batchTooLarge struct{}

func (*batchTooLarge) Error() string {
	return fmt.Sprintf("an Arrow batch takes more than the limit of %d GiB; write smaller batches", MaxBatchBytes>>30)
}

var errCounts = errors.New("a message counts more parts than it has room for")

// A guard stands between a stream and the library, which allocates whatever a
// message asks for. It checks each message's head, and is the allocator for its body.
type guard struct {
	ipc.MessageReader
	stream    io.Reader
	message   struct{ io.Reader } // what the library reads
	allocated int                 // for this message
}

func newGuard(stream io.Reader) *guard {
	g := &guard{stream: stream}
	g.MessageReader = ipc.NewMessageReader(&g.message, ipc.WithAllocator(g), ipc.WithBodySizeLimit(0))
	return g
}

// Message reads a marker, the head's length, the head and the body.
func (g *guard) Message() (*ipc.Message, error) {
	var head bytes.Buffer
	if n, err := io.CopyN(&head, g.stream, 8); err != nil {
		if n > 0 && errors.Is(err, io.EOF) {
			err = io.ErrUnexpectedEOF
		}
		return nil, err
	}
	size := binary.LittleEndian.Uint32(head.Bytes()[4:])
	switch {
	case !bytes.HasPrefix(head.Bytes(), []byte(streamMagic)) || size > maxHeadBytes:
		return nil, errors.New("no message starts where one should")
	case size == 0:
		return nil, io.EOF
	}
	if _, err := io.CopyN(&head, g.stream, int64(size)); errors.Is(err, io.EOF) {
		return nil, io.ErrUnexpectedEOF
	} else if err != nil {
		return nil, err
	}
	if err := checkHead(head.Bytes()[8:]); err != nil {
		return nil, err
	}
	g.message.Reader, g.allocated = io.MultiReader(&head, g.stream), 0
	return g.MessageReader.Message()
}

// Allocate can refuse only by a panic, which the library turns into an error.
func (g *guard) Allocate(size int) []byte {
	if size < 0 || size > MaxBatchBytes-g.allocated {
		panic(new(batchTooLarge))
	}
	g.allocated += size
	return make([]byte, size)
}

func (g *guard) Reallocate(size int, b []byte) []byte {
	grown := g.Allocate(size)
	copy(grown, b)
	return grown
}

func (*guard) Free([]byte) {}

// Slots in the tables of Arrow's Message.fbs and Schema.fbs.
const (
	messageKind, messageHeader, messageBody, messageMetadata     = 6, 8, 10, 12
	schemaFields, schemaMetadata                                 = 6, 8
	fieldName, fieldKind, fieldType, fieldChildren, fieldDetails = 4, 8, 10, 14, 16
	pairKey, pairValue                                           = 4, 6
	unionIDs, dictionaryBatch, batchViewCounts                   = 6, 6, 12

	unionKind = 14
)

// A census adds up the lengths that a head states, none of which the library checks.
// A sound head has a byte or more for each.
type census struct{ left int64 }

func checkHead(head []byte) (err error) {
	defer func() {
		if recover() != nil { // an offset leads outside the head
			err = errCounts
		}
	}()
	message := flatbuffers.Table{Bytes: head, Pos: flatbuffers.GetUOffsetT(head)}
	if message.GetInt64Slot(messageBody, 0) > MaxBatchBytes {
		return new(batchTooLarge)
	}
	c := census{left: 8 * int64(len(head))} // writers may share a string among fields
	c.tables(message, messageMetadata, c.pair)
	switch header := child(message, messageHeader); ipc.MessageType(message.GetByteSlot(messageKind, 0)) {
	case ipc.MessageSchema:
		c.tables(header, schemaMetadata, c.pair)
		c.tables(header, schemaFields, func(f flatbuffers.Table) { c.field(f, 0) })
	case ipc.MessageDictionaryBatch:
		c.batch(child(header, dictionaryBatch))
	case ipc.MessageRecordBatch:
		c.batch(header)
	}
	if c.left < 0 {
		return errCounts
	}
	return nil
}

func child(t flatbuffers.Table, slot flatbuffers.VOffsetT) flatbuffers.Table {
	return flatbuffers.Table{Bytes: t.Bytes, Pos: t.Indirect(t.Pos + flatbuffers.UOffsetT(t.Offset(slot)))}
}

// vector counts a vector or a string, and returns its length and its start.
func (c *census) vector(t flatbuffers.Table, slot flatbuffers.VOffsetT) (n int, start flatbuffers.UOffsetT) {
	at := flatbuffers.UOffsetT(t.Offset(slot))
	if at == 0 {
		return 0, 0
	}
	c.left -= int64(uint32(t.VectorLen(at)))
	return t.VectorLen(at), t.Vector(at)
}

func (c *census) tables(t flatbuffers.Table, slot flatbuffers.VOffsetT, visit func(flatbuffers.Table)) {
	n, start := c.vector(t, slot)
	for i := 0; i < n && c.left >= 0; i++ {
		c.left -= 32 // about the least that a table takes
		visit(flatbuffers.Table{Bytes: t.Bytes, Pos: t.Indirect(start + 4*flatbuffers.UOffsetT(i))})
	}
}

func (c *census) pair(t flatbuffers.Table) {
	c.vector(t, pairKey)
	c.vector(t, pairValue)
}

func (c *census) field(t flatbuffers.Table, depth int) {
	const deepest = 64 // the library's limit, which it applies only to batches
	if depth > deepest {
		c.left = -1
	}
	if c.vector(t, fieldName); t.GetByteSlot(fieldKind, 0) == unionKind {
		c.vector(child(t, fieldType), unionIDs)
	}
	c.tables(t, fieldDetails, c.pair)
	c.tables(t, fieldChildren, func(f flatbuffers.Table) { c.field(f, depth+1) })
}

func (c *census) batch(t flatbuffers.Table) {
	n, start := c.vector(t, batchViewCounts)
	for i := 0; i < n && c.left >= 0; i++ {
		c.left -= int64(min(t.GetUint64(start+8*flatbuffers.UOffsetT(i)), 1<<40))
	}
}
