package arrow

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/mixden/mixden/table/internal/arrowmeta"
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
	head, err := readHead(g.stream)
	if err != nil {
		return nil, err
	}
	body, err := arrowmeta.Check(head)
	if err != nil {
		return nil, err
	}
	if body > MaxBatchBytes {
		return nil, new(batchTooLarge)
	}
	g.message.Reader = io.MultiReader(framed(head), g.stream)
	g.allocated = 0
	return g.MessageReader.Message()
}

// readHead returns the head of the next message, or io.EOF where the stream ends.
func readHead(stream io.Reader) ([]byte, error) {
	word := make([]byte, 4)
	if _, err := io.ReadFull(stream, word); err != nil {
		return nil, err
	}
	if string(word) == streamMagic { // which files from before Arrow 0.15 lack
		if _, err := io.ReadFull(stream, word); err != nil {
			return nil, unexpected(err)
		}
	}
	size := binary.LittleEndian.Uint32(word)
	switch {
	case size > maxHeadBytes:
		return nil, errors.New("no message starts where one should")
	case size == 0:
		return nil, io.EOF
	}
	var head bytes.Buffer
	_, err := io.CopyN(&head, stream, int64(size))
	return head.Bytes(), unexpected(err)
}

func unexpected(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}

// framed returns a head as it stands in a stream.
func framed(head []byte) io.Reader {
	prefix := binary.LittleEndian.AppendUint32([]byte(streamMagic), uint32(len(head)))
	return io.MultiReader(bytes.NewReader(prefix), bytes.NewReader(head))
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
