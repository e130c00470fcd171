package train

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"

	"github.com/mixden/mixden/internal/atomicfile"
	"github.com/mixden/mixden/internal/nn"
	"github.com/mixden/mixden/internal/rowset"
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
	return &Spool{file: file, remove: remove, like: data.Like(0), rng: rand.New(rand.NewPCG(seed, 0)), blocks: make([]block, blocks)}, nil
}

// Close removes the file.
func (s *Spool) Close() { s.remove() }

// Len returns the number of rows.
func (s *Spool) Len() int { return s.rows }

// Add adds all of data's rows. Call Flush after the last.
func (s *Spool) Add(data *nn.Data) error {
	s.like.SetHasCells(s.like.HasCells() || data.HasCells())
	for row := range data.Len() {
		b, bytes := &s.blocks[s.rng.IntN(len(s.blocks))], data.Bytes(row, row+1)
		if b.pending == nil {
			b.pending = make([]byte, 0, pieceBytes+len(bytes))
		}
		b.pending, b.rows, s.rows = append(b.pending, bytes...), b.rows+1, s.rows+1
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
	b.pieces, s.end, b.pending = append(b.pieces, piece{s.end, len(b.pending)}), s.end+int64(len(b.pending)), b.pending[:0]
	return nil
}

// A reel deals one job's batches from a spool. Like batches, it depends on the seed and the step alone.
type reel struct {
	*Spool
	order *batches // of the blocks
	seed  uint64

	// The block in hand is the turn-th of all epochs, and starts at this position among their rows.
	turn, start int
	loaded      bool
	block       *nn.Data
	shuffled    *batches

	batch     *nn.Data
	batchRows []int32
}

func newReel(s *Spool, size int, seed uint64) *reel {
	largest := 0
	for _, b := range s.blocks {
		largest = max(largest, b.rows)
	}
	r := &reel{Spool: s, order: newBatches(rowset.Upto(len(s.blocks)), 1, seed), seed: seed, block: s.like.Like(largest), batch: s.like.Like(size), batchRows: rowset.Upto(size)}
	r.shuffled = newBatches(r.block.Rows(), 1, 0)
	return r
}

// at returns the rows of a step, which is no earlier than the last.
func (r *reel) at(step int) (*nn.Data, []int32, error) {
	for i := range r.batchRows {
		position := step*len(r.batchRows) + i
		if !r.loaded || position >= r.start+len(r.shuffled.order) {
			if err := r.seek(position); err != nil {
				return nil, nil, err
			}
		}
		row := int(r.shuffled.order[position-r.start])
		copy(r.batch.Bytes(i, i+1), r.block.Bytes(row, row+1))
	}
	return r.batch, r.batchRows, nil
}

// seek loads the block that holds a position.
func (r *reel) seek(position int) error {
	b := &r.blocks[r.order.at(r.turn)[0]]
	for position >= r.start+b.rows {
		r.turn, r.start = r.turn+1, r.start+b.rows
		b = &r.blocks[r.order.at(r.turn)[0]]
	}
	bytes := r.block.Bytes(0, b.rows)
	for _, p := range b.pieces {
		if _, err := r.file.ReadAt(bytes[:p.size], p.offset); err != nil {
			return err
		}
		bytes = bytes[p.size:]
	}
	s := r.shuffled
	s.rows, s.order, s.seed, r.loaded = s.rows[:b.rows], s.order[:b.rows], ^r.seed, true
	s.shuffle(r.turn)
	return nil
}
