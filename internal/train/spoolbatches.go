package train

import (
	"github.com/mixden/mixden/internal/nn"
	"github.com/mixden/mixden/internal/rowset"
)

// spoolBatches deals one job's batches from a spool. Like batches, it depends on the seed and the step alone.
type spoolBatches struct {
	*Spool
	order *batches // of the blocks

	// The block in hand is the turn-th of all epochs, and starts at this position among their rows.
	turn, start int
	loaded      bool
	block       *nn.Data
	shuffled    *batches

	batch     *nn.Data
	batchRows []int32
}

func newSpoolBatches(s *Spool, size int, seed uint64) *spoolBatches {
	largest := 0
	for _, b := range s.blocks {
		largest = max(largest, b.rows)
	}
	return &spoolBatches{
		Spool:     s,
		order:     newBatches(rowset.Upto(len(s.blocks)), 1, seed),
		block:     s.like.Like(largest),
		shuffled:  newBatches(rowset.Upto(largest), 1, ^seed),
		batch:     s.like.Like(size),
		batchRows: rowset.Upto(size),
	}
}

// at returns the rows of a step, which is no earlier than the last.
func (s *spoolBatches) at(step int) (*nn.Data, []int32, error) {
	first := step * len(s.batchRows)
	if first < s.start { // the same step again, and its batch spans blocks
		return s.batch, s.batchRows, nil
	}
	for i := range s.batchRows {
		position := first + i
		if !s.loaded || position >= s.start+len(s.shuffled.order) {
			if err := s.seek(position); err != nil {
				return nil, nil, err
			}
		}
		row := int(s.shuffled.order[position-s.start])
		copy(s.batch.Bytes(i, i+1), s.block.Bytes(row, row+1))
	}
	return s.batch, s.batchRows, nil
}

// seek loads the block that holds a position.
func (s *spoolBatches) seek(position int) error {
	b := &s.blocks[s.order.at(s.turn)[0]]
	for position >= s.start+b.rows {
		s.turn++
		s.start += b.rows
		b = &s.blocks[s.order.at(s.turn)[0]]
	}
	bytes := s.block.Bytes(0, b.rows)
	for _, p := range b.pieces {
		if _, err := s.file.ReadAt(bytes[:p.size], p.offset); err != nil {
			return err
		}
		bytes = bytes[p.size:]
	}
	s.shuffled.rows = s.shuffled.rows[:b.rows]
	s.shuffled.order = s.shuffled.order[:b.rows]
	s.shuffled.shuffle(s.turn)
	s.loaded = true
	return nil
}
