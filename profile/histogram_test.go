package profile_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/mixden/mixden/profile"
	"github.com/mixden/mixden/table"
)

func TestTiesShareABin(t *testing.T) {
	for _, ones := range []int{2, 200, 998} {
		values := make([]float64, 1000, 1001)
		for i := range ones {
			values[i] = 1
		}
		h := profile.New(table.Numbers("flag", append(values, math.NaN())), nil)
		if !slices.Equal(h.Centers, []float64{0, 1}) || !slices.Equal(h.Counts, []int{1000 - ones, ones, 0, 1}) {
			t.Errorf("%d ones gave %+v", ones, h)
		}
	}
}

func TestTypicalValuesHaveTheMeanAndAreNoRow(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	for _, rows := range []int{30, 5000} {
		values := make([]float64, rows)
		for i := range values {
			values[i] = 1e6 + math.Exp(rng.NormFloat64())
		}
		h := profile.New(table.Numbers("x", values), nil)
		mean, sd := stat.MeanStdDev(values, nil)
		for _, n := range []int{16, 25, 100} {
			if got := stat.Mean(h.Typical(n).Floats(), nil); math.Abs(got-mean) > 0.05*sd {
				t.Errorf("%d of %d values have the mean %v, not %v", n, rows, got, mean)
			}
		}
		for _, kept := range slices.Concat(h.Centers, h.Cuts) {
			if slices.Contains(values, kept) {
				t.Errorf("the histogram holds the value %v", kept)
			}
		}
	}
}

func TestCategories(t *testing.T) {
	h := profile.New(table.Categories("c", []string{"a", "a", "A ", "a", "b", "b", "", "", "rare"}), []string{"a", "b"})
	if want := []int{4, 2, 1, 2}; !slices.Equal(h.Counts, want) {
		t.Errorf("the counts are %v, not %v", h.Counts, want)
	}
	typical := h.Typical(4)
	for row, want := range []string{"a", "a", "b", ""} {
		if got := typical.Text(row); got != want {
			t.Errorf("typical value %d is %q, not %q", row, got, want)
		}
	}
}

func TestValidateRefusesDamage(t *testing.T) {
	specs := []table.Spec{{Name: "x"}}
	for name, damage := range map[string]func(*profile.Histogram){
		"":       func(*profile.Histogram) {},
		"counts": func(h *profile.Histogram) { h.Counts = nil },
		"cuts":   func(h *profile.Histogram) { h.Cuts = append(h.Cuts, 9) },
		"kind":   func(h *profile.Histogram) { h.Kind = table.Category },
	} {
		h := profile.New(table.Numbers("x", []float64{1, 2, 3}), nil)
		damage(&h)
		p := profile.Profile{Inputs: []profile.Histogram{h}}
		if err := p.Validate(specs); (err == nil) != (name == "") {
			t.Errorf("damage %q gave the error %v", name, err)
		}
	}
}
