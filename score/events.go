package score

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mixden/mixden/dist"
)

// An EventTest is a chi-squared test of calibration for censored values, after Akritas (1988) and Hjort (1990).
//
// If a model is right, the cumulative hazard that a row meets before its event is a unit exponential variable, so the
// hazard that some rows meet is the number of events to expect among them. The test compares the two for each third
// of the rows by risk, within each fifth of their predicted distributions.
type EventTest struct {
	Events   float64 `json:"events"`
	Expected float64 `json:"expected"`
	// ChiSquared has so many Degrees of freedom. These are 0 if too few events are expected for a test.
	ChiSquared float64 `json:"chi_squared"`
	Degrees    int     `json:"degrees"`
	// P is the chance that a calibrated model would do this badly or worse.
	P float64 `json:"p"`
}

// A cell holds the events that were observed and expected in some rows, over part of their distributions.
type cell struct{ observed, expected float64 }

func (c *cell) add(other cell) {
	c.observed += other.observed
	c.expected += other.expected
}

func testEvents(groups [][]subject) EventTest {
	rng := rand.New(rand.NewPCG(0, 0))
	unit := weightOfOneRow(slices.Concat(groups...))
	var cells []cell
	for _, group := range groups {
		cells = append(cells, countEvents(group, unit, rng)...)
	}
	test := EventTest{P: 1}
	for _, c := range cells {
		test.Events += c.observed
		test.Expected += c.expected
	}
	for _, c := range poolSmall(cells) {
		// The mean of the two counts stands for the variance, since the hazard met is itself random.
		test.ChiSquared += (c.observed - c.expected) * (c.observed - c.expected) / ((c.observed + c.expected) / 2)
		test.Degrees++
	}
	if test.Degrees > 0 && test.ChiSquared >= 0 {
		test.P = distuv.ChiSquared{K: float64(test.Degrees)}.Survival(test.ChiSquared)
	}
	return test
}

// countEvents returns a cell for each fifth of the predicted distributions. A row whose weight is unit counts once.
func countEvents(rows []subject, unit float64, rng *rand.Rand) []cell {
	const parts = 5
	hazard := func(p float64) float64 { return -math.Log(max(1-p, 1e-15)) }
	cells := make([]cell, parts)
	for _, row := range rows {
		span := chanceSpan(row.Prediction, row.Low, row.High)
		reached := span.Low
		if row.ended() {
			// An event within an interval, or on a tied value, gets a random place there.
			reached += rng.Float64() * span.Width()
		} else if passed := row.Prediction.CDF(row.Low); passed < 1 {
			reached = passed // a censored value is above its bound, and not on it
		}
		reached = row.recorded()(reached)
		met := dist.Interval{Low: 0, High: hazard(reached)}
		for i := range cells {
			part := dist.Interval{Low: hazard(float64(i) / parts), High: hazard(float64(i+1) / parts)}
			cells[i].expected += row.Weight / unit * overlap(met, part)
		}
		if row.ended() && reached >= 0 {
			cells[min(int(reached*parts), parts-1)].observed += row.Weight / unit
		}
	}
	return cells
}

// poolSmall joins neighbouring cells until each is large enough for the chi-squared approximation.
func poolSmall(cells []cell) []cell {
	const fewest = 5 // events, as the mean of the observed and the expected
	var pooled []cell
	var open cell
	for _, c := range cells {
		open.add(c)
		if open.observed+open.expected >= 2*fewest {
			pooled = append(pooled, open)
			open = cell{}
		}
	}
	if pooled != nil {
		pooled[len(pooled)-1].add(open)
	}
	return pooled
}
