package dist_test

import (
	"encoding/json"
	"math"
	"reflect"
	"strconv"
	"testing"

	"github.com/mixden/mixden/dist"
)

func TestCellInvertsValue(t *testing.T) {
	for _, transform := range transforms {
		previous := -inf
		for z := -9.0; z < 9; z += 0.00317 {
			y := transform.Value(z)
			if low, high := transform.Cell(y); y < previous || z < low-1e-9 || z > high+1e-9 {
				t.Fatalf("%s: Value(%v) = %v after %v, and its cell is [%v, %v]", transform.name, z, y, previous, low, high)
			}
			previous = y
		}
	}
}

func TestGridValuesPrintCleanly(t *testing.T) {
	for _, c := range []struct {
		step, origin, z float64
		want            string
	}{
		{0.1, 0, 0.31, "0.3"},
		{0.1, 0, -0.01, "0"},
		{0.3, 0.15, 1, "1.05"},
		{0.07, 0, 0.2, "0.21"},
		{1.0 / 60, 0, 0.35, "0.35"},
		{1.0 / 60, 0.5, 2.05, "2.05"},
		{0.01, 0, 1e9 + 0.071, "1000000000.07"},
		{0.1, 1e9 + 0.1, 1e9 + 0.71, "1000000000.7"},
		{1e-9, 0, 3.1e-9, "0.000000003"},
		{2500, 0, 8000, "7500"},
	} {
		transform := &dist.Transform{Spread: 1, Step: c.step, Origin: c.origin}
		if got := strconv.FormatFloat(transform.Value(c.z), 'f', -1, 64); got != c.want {
			t.Errorf("%v on the grid %v + k %v is %s, want %s", c.z, c.origin, c.step, got, c.want)
		}
	}
}

func TestValuesNearAGridPoint(t *testing.T) {
	m := gaussians(&dist.Transform{Spread: 1, Step: 1.0 / 60}, 1, 0, 1)
	near(t, "LogProb to four decimals", m.LogProb(0.0333), m.LogProb(2.0/60), 0)
	near(t, "CDF just below a point", m.CDF(0.0333), m.CDF(1.0/60), 0)
	near(t, "CDF a rounding error below a point", m.CDF(math.Nextafter(0.3, 0)), m.CDF(0.3), 0)
}

func TestStrayValuesScoreBadlyButFinitely(t *testing.T) {
	free := gaussians(&dist.Transform{Center: 2, Spread: 3, Warp: warp}, 1, 0, 1)
	counts := gaussians(&dist.Transform{Center: 2, Spread: 3, Warp: warp, Step: 1, Min: new(0.0), Max: new(9.0)}, 1, 0, 1)
	for _, y := range []float64{2.5, -1, 10, -1e6} {
		want := free.LogProb(y) + math.Log(dist.StrayMass)
		near(t, "LogProb", counts.LogProb(y), want, -1e-14*want)
	}
}

// The text is what model files hold, so it must always read back as the same Transform.
func TestStoredForm(t *testing.T) {
	const stored = `{"center":1,"spread":2,"warp":{"shift":0.1,"gain":0.8,"low":-2,"high":6},` +
		`"step":0.5,"origin":0.25,"min":0,"max":9,"masses":[3]}`
	want := dist.Transform{
		Center: 1,
		Spread: 2,
		Warp:   warp,
		Step:   0.5,
		Origin: 0.25,
		Min:    new(0.0),
		Max:    new(9.0),
		Masses: []float64{3},
	}
	var got dist.Transform
	if err := json.Unmarshal([]byte(stored), &got); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("read %+v, %v", got, err)
	}
	if text, err := json.Marshal(want); err != nil || string(text) != stored {
		t.Errorf("wrote %s, %v", text, err)
	}
}

func TestValidateRefusesBrokenTransforms(t *testing.T) {
	for _, transform := range []dist.Transform{
		{},
		{Spread: nan},
		{Spread: 1, Center: inf},
		{Spread: 1, Step: -1},
		{Spread: 1, Warp: &dist.Warp{}},
		{Spread: 1, Warp: &dist.Warp{Gain: 1, Low: 1}},
		{Spread: 1, Min: new(2.0), Max: new(1.0)},
		{Spread: 1, Max: new(nan)},
		{Spread: 1, Masses: []float64{2, 1}},
		{Spread: 1, Masses: []float64{0}, Min: new(0.0)},
	} {
		if transform.Validate() == nil {
			t.Errorf("%+v passed", transform)
		}
	}
}

func TestKernelNames(t *testing.T) {
	for _, kernel := range kernels {
		var got dist.Kernel
		text, _ := kernel.MarshalText()
		if err := got.UnmarshalText(text); err != nil || got != kernel {
			t.Errorf("%v came back as %v, %v", kernel, got, err)
		}
	}
	if _, err := dist.Kernel(7).MarshalText(); err == nil || new(dist.Kernel).UnmarshalText([]byte("cauchy")) == nil {
		t.Error("an unknown kernel passed")
	}
}
