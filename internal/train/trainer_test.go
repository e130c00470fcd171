package train

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/mixden/mixden/internal/nn"
	"github.com/mixden/mixden/internal/team"
)

// busyJob uses everything that is random or stateful, on batches large enough to be sharded.
func busyJob() Job {
	rng := rand.New(rand.NewPCG(1, 1))
	data := nn.NewData(2000, 2, 1, false)
	for row := range data.Len() {
		x := data.Inputs(row)
		x[0] = rng.Float32()
		x[1] = rng.Float32()
		y := x[0] * x[1]
		data.SetCell(row, 0, y, y+0.1)
	}
	net := must(nn.New(nn.Spec{
		Inputs: nn.Inputs{Numbers: 2}, Waves: 4, Frequency: 1, InputNoise: 0.01,
		Hidden: []int{90, 70}, Activation: "silu", Dropout: []float64{0.1, 0.1}, BatchNorm: true, Head: smallHead,
	}))
	options := Options{
		Optimizer: "soap", Rate: 0.01, Beta2: 0.99, Decay: 0.01, Cosine: true, Clip: 1, Average: 0.9, L2: 1e-4,
		Batch: 1600, Steps: 6, Round: 2, Adversarial: Twice, Epsilon: 0.05,
	}
	return Job{Options: options, Net: net, Seed: 7, Data: data, Rows: data.Rows()[:1800], Held: data.Rows()[1800:]}
}

func TestThreadsDontChangeTheResult(t *testing.T) {
	job := busyJob()
	if shards := shardCount(job.Batch, job.Net.Count()); shards < 4 {
		t.Fatalf("only %d shards", shards)
	}
	for _, job.Bfloat16 = range []bool{false, true} {
		one := must((&Checkpointer{Threads: 1}).Run(t.Context(), job))[0]
		for _, threads := range []int{2, 8} {
			many := must((&Checkpointer{Threads: threads}).Run(t.Context(), job))[0]
			if !reflect.DeepEqual(one.State, many.State) {
				t.Errorf("%d threads give another result than 1; bfloat16: %v", threads, job.Bfloat16)
			}
		}
	}
}

func TestResumingGivesTheSameResult(t *testing.T) {
	job, path := busyJob(), filepath.Join(t.TempDir(), "checkpoint")
	unbroken := must((&Checkpointer{Threads: 2}).Run(t.Context(), job))[0]

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	broken := &Checkpointer{Threads: 2, Checkpoint: path, Report: func(int, float64, Point) { cancel() }}
	named := func(name string) func(io.Writer) error {
		return func(w io.Writer) error {
			_, err := io.WriteString(w, name)
			return err
		}
	}
	if err := broken.Open(false, named("a")); err != nil {
		t.Fatal(err)
	}
	if _, err := broken.Run(ctx, job); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v, want an interruption", err)
	}
	if err := (&Checkpointer{Checkpoint: path}).Open(true, named("b")); err == nil {
		t.Error("resumed with other settings")
	}
	rounds := 0
	checkpointer := &Checkpointer{Threads: 1, Checkpoint: path, Report: func(int, float64, Point) { rounds++ }}
	if err := checkpointer.Open(true, named("a")); err != nil {
		t.Fatal(err)
	}
	resumed := must(checkpointer.Run(t.Context(), job))[0]
	if !reflect.DeepEqual(unbroken.State, resumed.State) || rounds != 2 {
		t.Errorf("after %d more rounds, the history is %+v; want 2 and %+v", rounds, resumed.History, unbroken.History)
	}
}

func TestAStepAllocatesNothing(t *testing.T) {
	job := busyJob()
	workers := team.New(1)
	defer workers.Close()
	job.Steps = 100
	trainer := New(job)
	if err := trainer.Advance(t.Context(), workers); err != nil {
		t.Fatal(err)
	}
	allocations := testing.AllocsPerRun(3, func() { _ = trainer.engine.advance(t.Context(), workers) })
	if allocations > 0 {
		t.Errorf("a step makes %g allocations", allocations)
	}
}

func TestBatchesDealEveryRowEquallyOften(t *testing.T) {
	rows := []int32{3, 5, 8, 13, 21, 34, 55}
	b := newBatches(rows, 3, 1)
	var dealt []int32
	for step := range 7 {
		dealt = append(dealt, b.at(step)...)
	}
	for epoch := range slices.Chunk(dealt, len(rows)) {
		if !slices.Equal(slices.Sorted(slices.Values(epoch)), rows) {
			t.Errorf("an epoch dealt %v", epoch)
		}
	}
	if slices.Equal(dealt[:7], dealt[7:14]) {
		t.Error("two epochs have the same order")
	}
}
