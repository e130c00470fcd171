package train

import (
	"slices"

	"github.com/mixden/mixden/internal/nn"
)

// A Job is one network to train.
type Job struct {
	Options
	Net  *nn.Network
	Seed uint64
	// Start, if set, holds weights to go on from, in place of random ones.
	Start []float32
	// Bfloat16 rounds the factors in the products of wide layers, if the CPU is faster so. Validation stays exact.
	Bfloat16 bool

	Data *nn.Data
	Rows []int32
	// Spool, if set, deals the batches. Rows are then only a sample of its rows.
	Spool *Spool
	Held  []int32 // with none, the last weights are kept
}

// size returns the number of rows in an epoch.
func (j *Job) size() int {
	if j.Spool != nil {
		return j.Spool.Len()
	}
	return len(j.Rows)
}

// A Point is the mean negative log-likelihood after one round, in the target's units.
type Point struct {
	Step       int      `json:"step"`
	Epoch      float64  `json:"epoch"`
	Training   float64  `json:"training"` // over the round's batches, noise included
	Validation *float64 `json:"validation,omitempty"`
}

// State is all that training changes. Its vectors are saved as tensors and the rest as JSON.
type State struct {
	Step      int     `json:"step"`
	Updates   int     `json:"updates"`    // two for each step of Twice
	RoundLoss float64 `json:"round_loss"` // summed over this round's steps so far
	History   []Point `json:"history"`    // from before the first step
	BestPoint int     `json:"best_point"` // in History
	Done      bool    `json:"done"`

	Best     []float32   `json:"-"`
	Weights  []float32   `json:"-"` // this and the rest are nil once Done
	Averaged []float32   `json:"-"`
	Bases    []float32   `json:"-"`
	Moments  [][]float32 `json:"-"`
}

// vectors lists the state's vectors, always in the same order.
func (s *State) vectors() [][]float32 {
	return append([][]float32{s.Best}, s.stepped()...)
}

// stepped lists the vectors that a step changes.
func (s *State) stepped() [][]float32 {
	vectors := append([][]float32{s.Weights, s.Averaged, s.Bases}, s.Moments...)
	return slices.DeleteFunc(vectors, func(v []float32) bool { return v == nil })
}

// validated returns the weights that are validated, and kept if they are the best.
func (s *State) validated() []float32 {
	if s.Averaged != nil {
		return s.Averaged
	}
	return s.Weights
}

func totalWeight(data *nn.Data, rows []int32) float64 {
	var total float64
	for _, row := range rows {
		total += float64(data.Weight(int(row)))
	}
	return total
}

// meanOffset returns what turns the mean latent loss on rows into the target's units.
func meanOffset(data *nn.Data, rows []int32) float64 {
	var sum float64
	for _, row := range rows {
		sum += float64(data.Weight(int(row)) * data.Offset(int(row)))
	}
	return sum / totalWeight(data, rows)
}
