package pretrained

import (
	"bytes"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/mixden/mixden/internal/nn"
	"github.com/mixden/mixden/internal/pretrained/simulate"
)

// simulated returns series that no training has seen.
func simulated(n int) (histories []History, futures [][]float64) {
	simulator := simulate.New(rand.New(rand.NewPCG(math.MaxUint64, 0)))
	for range n {
		s := simulator.Next()
		histories = append(histories, History{Values: slices.Clone(s.History), Seasons: s.Seasons, PerYear: s.PerYear})
		futures = append(futures, slices.Clone(s.Future))
	}
	return histories, futures
}

func TestTheEmbeddedNetworkIsCalibratedOnNewSeries(t *testing.T) {
	const horizon = 12
	histories, futures := simulated(10_000)
	predictions, err := Embedded().Forecast(t.Context(), histories, horizon, 1)
	if err != nil {
		t.Fatal(err)
	}
	rng := rand.New(rand.NewPCG(1, 0))
	for _, lengths := range [][2]int{{1, 9}, {10, 29}, {30, 99}, {100, 3000}} {
		var count, in50, in90 float64
		for i, history := range histories {
			if len(history.Values) < lengths[0] || len(history.Values) > lengths[1] {
				continue
			}
			for step, y := range futures[i][:horizon] {
				distance := math.Abs(predictions[i].At(step).PIT(y, rng.Float64()) - 0.5)
				count++
				in50 += indicator(distance < 0.25)
				in90 += indicator(distance < 0.45)
			}
		}
		t.Logf("histories of %v values: %.1f%% and %.1f%%", lengths, 100*in50/count, 100*in90/count)
		if math.Abs(in50/count-0.5) > 0.035 || math.Abs(in90/count-0.9) > 0.025 {
			t.Error("want 50% and 90%")
		}
	}
}

// The embedded weights suit only the series and the inputs that they were trained on. If this test fails, make them
// again, and raise inputLayout if the inputs changed.
func TestTheTrainingRowsAreThoseOfTheEmbeddedWeights(t *testing.T) {
	const wantMeanSquare = 1.547709
	if got, want := Embedded().Recipe, EmbeddedRecipe(); !reflect.DeepEqual(got, want) {
		t.Errorf("the embedded weights were made by %+v, want %+v", got, want)
	}
	data := nn.NewData(RowsInRound, inputCount(), 1, false)
	simulateRound(data, 1, 0, 2)
	var squares float64
	for row := range RowsInRound {
		for _, x := range data.Inputs(row) {
			squares += float64(x) * float64(x)
		}
	}
	if got := squares / float64(RowsInRound*inputCount()); !(math.Abs(got-wantMeanSquare) < 1e-5) {
		t.Errorf("the inputs' mean square is %.6f, want %.6f", got, wantMeanSquare)
	}
}

func TestTrainingLearnsTheSameWeightsOnAnyThreads(t *testing.T) {
	recipe := Recipe{Seed: 5, Rounds: 2, Hidden: []int{16}, Batch: 1024, Rate: 0.01}
	var files [2]bytes.Buffer
	for i := range files {
		var losses []float64
		network, err := Train(t.Context(), recipe, 1+2*i, func(_ int, loss float64) { losses = append(losses, loss) })
		if err != nil {
			t.Fatal(err)
		}
		if len(losses) != 2 || !(losses[1] < losses[0]) {
			t.Errorf("the losses are %v, want two that fall", losses)
		}
		if err := network.Write(&files[i]); err != nil {
			t.Fatal(err)
		}
	}
	if !bytes.Equal(files[0].Bytes(), files[1].Bytes()) {
		t.Error("one thread and three made different files")
	}
	if network, err := Read(&files[0]); err != nil || !reflect.DeepEqual(network.Recipe, recipe) {
		t.Errorf("the file reads back with the error %v, or without its recipe", err)
	}
}

func TestWeightsForOtherInputsAreRefused(t *testing.T) {
	for want, change := range map[string]func(*Network){
		"input layout 2":   func(n *Network) { n.Layout = 2 },
		"lacks the inputs": func(n *Network) { n.Spec.Inputs.Flags++ },
	} {
		network := *Embedded()
		change(&network)
		var file bytes.Buffer
		if err := network.Write(&file); err != nil {
			t.Fatal(err)
		}
		if _, err := Read(&file); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q in it", err, want)
		}
	}
}
