package mixden_test

import (
	"bytes"
	"reflect"
	"testing"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/internal/kernel"
)

func TestBfloat16ChangesOnlyTheLaterDigits(t *testing.T) {
	data := mixedRows()
	exact := fit(t, data, mixden.Config{Targets: []string{"a"}, Hidden: []int{64, 49}, Epochs: 20})
	rounded := exact.WithBfloat16()
	if !bytes.Equal(saved(rounded), saved(exact)) {
		t.Error("bfloat16 changes the model's file")
	}
	want := ok(exact.Predict(t.Context(), data))
	got := ok(rounded.Predict(t.Context(), data))
	for row := range data.Len() {
		for _, level := range []float64{0.05, 0.5, 0.95} {
			about(t, "a quantile", got.At(row).Quantile(level), want.At(row).Quantile(level), 0.02)
		}
	}
	if same := reflect.DeepEqual(got.Joint(0), want.Joint(0)); same == kernel.HasBfloat16() {
		t.Errorf("the same digits: %v; the CPU has bfloat16: %v", same, kernel.HasBfloat16())
	}
	alone := ok(rounded.Predict(t.Context(), data.Take([]int{77})))
	if !reflect.DeepEqual(alone.Joint(0), got.Joint(77)) {
		t.Error("a row's prediction depends on the other rows")
	}
}
