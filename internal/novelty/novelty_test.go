package novelty

import (
	"math/rand/v2"
	"testing"

	"github.com/mixden/mixden/internal/nn"
)

// cloud returns rows of two standard normal inputs, the first of them around a centre.
func cloud(rows int, center float32, seed uint64) *nn.Data {
	rng := rand.New(rand.NewPCG(seed, 0))
	data := nn.NewData(rows, 2, 0, false)
	for row := range rows {
		copy(data.Inputs(row), []float32{center + float32(rng.NormFloat64()), float32(rng.NormFloat64())})
	}
	return data
}

func novelShare(x *Index, data *nn.Data) (share float64) {
	meter := x.NewMeter()
	for row := range data.Len() {
		if novelty, _ := meter.Measure(data.Inputs(row)); novelty > 1 {
			share += 1 / float64(data.Len())
		}
	}
	return share
}

func fitted(slopes ...float64) *Index {
	data := cloud(4000, 0, 1)
	return Fit(data, data.Rows(), slopes)
}

func TestOneFreshRowInAHundredIsNovel(t *testing.T) {
	if share := novelShare(fitted(1, 1), cloud(10_000, 0, 2)); share < 0.004 || share > 0.02 {
		t.Errorf("%g of fresh rows are novel", share)
	}
}

func TestAnInputCountsByItsSlope(t *testing.T) {
	doubt := func(x *Index, inputs ...float32) float64 {
		_, variance := x.NewMeter().Measure(inputs)
		return variance
	}
	x := fitted(1, 0.2)
	if steep, gentle := doubt(x, 6, 0), doubt(x, 0, 6); !(gentle > 0 && steep > 10*gentle) {
		t.Errorf("the variance is %g along the steep input, and %g along the gentle one", steep, gentle)
	}
	if variance := doubt(fitted(1, -1), 0, 1000); variance != 0 {
		t.Errorf("an input that was left out adds a variance of %g", variance)
	}
}

func TestMoreRowsAreKnownBesideTheOld(t *testing.T) {
	x := fitted(1, 1)
	if same := cloud(1000, 0, 2); x.With(same, same.Rows()) != x {
		t.Error("rows like the old ones changed the index")
	}
	far := cloud(4000, 20, 3)
	grown := x.With(far, far.Rows())
	for _, c := range []struct {
		center    float32
		low, high float64
	}{{0, 0, 0.03}, {20, 0, 0.03}, {10, 0.99, 1.01}} {
		if share := novelShare(grown, cloud(2000, c.center, 4)); share < c.low || share > c.high {
			t.Errorf("around %g, %g of the rows are novel", c.center, share)
		}
	}
}
