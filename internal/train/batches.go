package train

import "math/rand/v2"

// Streams of random numbers under one seed. Those of the tiles lie below these.
const (
	streamWeights = 1<<63 + iota
	streamShuffle // plus the epoch
)

// batches deals rows from one shuffled epoch after another. A batch may span
// two epochs, so every batch is full and every row is dealt equally often.
type batches struct {
	rows   []int32
	seed   uint64
	epoch  int // that order holds
	order  []int32
	batch  []int32
	source rand.PCG
	rng    *rand.Rand
}

func newBatches(rows []int32, size int, seed uint64) *batches {
	b := &batches{
		rows:  rows,
		seed:  seed,
		epoch: -1,
		order: make([]int32, len(rows)),
		batch: make([]int32, min(size, len(rows))),
	}
	b.rng = rand.New(&b.source)
	return b
}

// at returns the rows of a step. They are valid until the next call.
func (b *batches) at(step int) []int32 {
	for filled := 0; filled < len(b.batch); {
		position := step*len(b.batch) + filled
		if epoch := position / len(b.rows); epoch != b.epoch {
			b.shuffle(epoch)
		}
		filled += copy(b.batch[filled:], b.order[position%len(b.rows):])
	}
	return b.batch
}

func (b *batches) shuffle(epoch int) {
	b.epoch = epoch
	b.source.Seed(b.seed, streamShuffle+uint64(epoch))
	for i, row := range b.rows {
		j := b.rng.IntN(i + 1)
		b.order[i] = b.order[j]
		b.order[j] = row
	}
}
