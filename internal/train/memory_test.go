package train

import (
	"runtime"
	"strings"
	"testing"

	"github.com/mixden/mixden/internal/nn"
)

func TestTheMemoryEstimateIsWhatTrainingAllocates(t *testing.T) {
	net, err := nn.New(nn.Spec{
		Inputs: nn.Inputs{Numbers: 1}, Hidden: []int{1800, 1800}, Activation: "relu",
		Head: nn.Head{Targets: 1, Components: 1, Kernel: "gaussian", Covariance: nn.Full, Scale: "exp", ScaleFloor: 0.1},
	})
	if err != nil {
		t.Fatal(err)
	}
	data := nn.NewData(16, 1, 1, false)
	for row := range data.Len() {
		data.SetWeight(row, 1)
	}
	options := Options{Optimizer: "adamw", Rate: 1e-4, Beta2: 0.99, Average: 0.9, Batch: 16, Steps: 1, Round: 1}
	trainers := func() []*Trainer {
		return []*Trainer{New(Job{Options: options, Net: net, Data: data, Rows: data.Rows()})}
	}

	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	if err := Run(t.Context(), trainers(), 1); err != nil {
		t.Fatal(err)
	}
	runtime.ReadMemStats(&after)
	used := int64(after.TotalAlloc - before.TotalAlloc)
	if err := checkMemory(trainers(), 1, func() int64 { return used }); err != nil {
		t.Errorf("with room for the %d bytes that it took: %v", used, err)
	}
	err = checkMemory(trainers(), 1, func() int64 { return used * 3 / 4 })
	if err == nil || !strings.Contains(err.Error(), "of memory") {
		t.Errorf("with three quarters of the %d bytes that it took: %v", used, err)
	}
}
