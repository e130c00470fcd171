package train

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"

	"github.com/mixden/mixden/internal/atomicfile"
	"github.com/mixden/mixden/internal/nn"
)

// A Spool holds encoded rows in a temporary file, shuffled in blocks: Add sends
// each row to a random block, and training takes the blocks in random order and
// shuffles each. So the order in which rows came, even by their target, is lost.
type Spool struct {
	file   *os.File
	remove func()
	end    int64
	like   *nn.Data // has the rows' layout
	rng    *rand.Rand
	blocks []block
	rows   int
}

// A block is pieces of the file, and the rows that are yet to be written.
type block struct {
	pieces  []piece
	pending []byte
	rows    int
}

type piece struct {
	offset int64
	size   int
}

const (
	blockBytes = 4 << 20
	maxBlocks  = 2048 // beyond which blocks grow, so that their pending rows take at most 64 MB
	pieceBytes = 32 << 10
)

// NewSpool makes a spool for about so many rows laid out like those of data. Close removes it.
func NewSpool(data *nn.Data, rows int, seed uint64) (*Spool, error) {
	file, remove, err := atomicfile.Scratch()
	if err != nil {
		return nil, err
	}
	blocks := min(rows*len(data.Bytes(0, 1))/blockBytes+1, maxBlocks)
	return &Spool{
		file:   file,
		remove: remove,
		like:   data.Like(0),
		rng:    rand.New(rand.NewPCG(seed, 0)),
		blocks: make([]block, blocks),
	}, nil
}

// Close removes the file.
func (s *Spool) Close() { s.remove() }

// Len returns the number of rows.
func (s *Spool) Len() int { return s.rows }

// Add adds all of data's rows. Call Flush after the last.
func (s *Spool) Add(data *nn.Data) error {
	s.like.SetHasCells(s.like.HasCells() || data.HasCells())
	for row := range data.Len() {
		b := &s.blocks[s.rng.IntN(len(s.blocks))]
		bytes := data.Bytes(row, row+1)
		if b.pending == nil {
			b.pending = make([]byte, 0, pieceBytes+len(bytes))
		}
		b.pending = append(b.pending, bytes...)
		b.rows++
		s.rows++
		if len(b.pending) >= pieceBytes {
			if err := s.write(b); err != nil {
				return err
			}
		}
	}
	return nil
}

// Flush writes the rows that are pending.
func (s *Spool) Flush() error {
	for i := range s.blocks {
		if err := s.write(&s.blocks[i]); err != nil {
			return err
		}
		s.blocks[i].pending = nil
	}
	if s.rows == 0 {
		return errors.New("every row is held out, and none is left to train on")
	}
	return nil
}

func (s *Spool) write(b *block) error {
	if _, err := s.file.Write(b.pending); err != nil {
		return fmt.Errorf("keeping the encoded rows (TMPDIR says where): %w", err)
	}
	b.pieces = append(b.pieces, piece{s.end, len(b.pending)})
	s.end += int64(len(b.pending))
	b.pending = b.pending[:0]
	return nil
}
