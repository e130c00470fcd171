package train

import (
	"fmt"

	"github.com/mixden/mixden/internal/memory"
)

// floatsToTrain returns about how many the trainer allocates beside its best weights, while it is under way.
func (t *Trainer) floatsToTrain() int64 {
	vectors := 1 + t.optimizer.moments + shardCount(t.Batch, t.Net.Count())
	if t.Average > 0 {
		vectors++
	}
	if t.L2 > 0 || t.ScaleL2 > 0 {
		vectors++
	}
	if t.optimizer.method != nil {
		vectors += 40 // the directions that it remembers, in double precision
	}
	var bases int
	if t.optimizer.rotates {
		vectors += 2
		_, bases = rotatedLayers(t.Net)
	}
	return int64(vectors)*int64(t.Net.Count()) + 3*int64(bases)
}

// checkMemory refuses trainers that would run out of memory, with so many under way at once.
func checkMemory(trainers []*Trainer, atOnce int, room func() int64) error {
	var floats int64
	var largest int
	for i, t := range trainers {
		if t.Weights != nil {
			continue // it has its state already
		}
		floats += int64(t.Net.Count())
		if i < atOnce {
			floats += t.floatsToTrain()
		}
		largest = max(largest, t.Net.Count())
	}
	const worthAsking = 64 << 20
	if needed := 4 * floats; needed > worthAsking && needed > room() {
		return fmt.Errorf("training networks of %d weights takes about %s of memory, and %s is left; "+
			"choose narrower layers or fewer members", largest, memory.Size(needed), memory.Size(room()))
	}
	return nil
}
