package mixden_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/score"
	"github.com/mixden/mixden/table"
)

func coverage(t *testing.T, model *mixden.Model, data *table.Table) float64 {
	t.Helper()
	return ok(model.Evaluate(t.Context(), data)).Coverage90
}

func TestFewRowsAndManyIdleInputs(t *testing.T) {
	trains(t)
	var names strings.Builder
	for i := range 30 {
		fmt.Fprint(&names, "x", i, " ")
	}
	row := func(r *rand.Rand) (row []float64) {
		for range 30 {
			row = append(row, r.NormFloat64())
		}
		return append(row, row[0]+0.5*r.NormFloat64())
	}
	for seed := range uint64(3) {
		model := fit(t, generate(names.String()+"y", 200, seed, row), mixden.Config{})
		scores := ok(model.Evaluate(t.Context(), generate(names.String()+"y", 2000, 9, row)))
		between(t, "coverage", scores.Coverage90, 0.85, 0.95)
		between(t, "RMSE", scores.RMSE, 0.45, 0.62)
	}
}

func TestCoverageHoldsInEachFifth(t *testing.T) {
	trains(t)
	within := func(low, high float64) func(*rand.Rand) []float64 {
		return func(r *rand.Rand) []float64 {
			x := low + (high-low)*r.Float64()
			return []float64{x, math.Sin(3*x) + (0.05+x)*(r.ExpFloat64()-1)}
		}
	}
	model := fit(t, generate("x y", 3000, 1, within(0, 1)), mixden.Config{})
	for fifth := range 5 {
		low := float64(fifth) / 5
		about(
			t,
			fmt.Sprint("coverage from ", low),
			coverage(t, model, generate("x y", 2000, 2, within(low, low+0.2))),
			0.9,
			0.04,
		)
	}
}

func sineAroundAGap(r *rand.Rand) []float64 {
	x := math.Copysign(1+3*r.Float64(), r.Float64()-0.5)
	return []float64{x, math.Sin(2*x) + 0.1*r.NormFloat64()}
}

func TestSpreadGrowsAwayFromTheData(t *testing.T) {
	trains(t)
	sine := fit(t, generate("x y", 500, 1, sineAroundAGap), mixden.Config{})
	about(t, "the noise", one(sine, 2.5).NoiseSD(), 0.1, 0.02)
	for _, x := range []float64{0, -6, 6} {
		between(t, fmt.Sprint("the sd at ", x, " over that inside"), one(sine, x).StdDev()/one(sine, 2.5).StdDev(), 2.5, 1000)
	}
	cubic := fit(t, generate("x y", 400, 1, func(r *rand.Rand) []float64 {
		x := 8*r.Float64() - 4
		return []float64{x, x*x*x + 3*r.NormFloat64()}
	}), mixden.Config{})
	about(t, "the cubic's noise", one(cubic, 1).NoiseSD(), 3, 0.6)
	for _, x := range []float64{-6, 6} {
		between(t, fmt.Sprint("the cubic's sd at ", x), one(cubic, x).StdDev(), 12, 1000)
	}
	novelty := ok(sine.Predict(t.Context(), csv("x\n2.5\n0\n6\n")))
	between(t, "novelty inside", novelty.Novelty(0), 0, 1)
	between(t, "novelty in the gap", novelty.Novelty(1), 3, 1000)
	between(t, "novelty beyond", novelty.Novelty(2), 3, 1000)
}

func TestMoreRowsShrinkOnlyTheModelsDoubt(t *testing.T) {
	trains(t)
	var noise, doubt [2]float64
	for i, rows := range []int{200, 2000} {
		model := fit(t, generate("x y", rows, 1, sineAroundAGap), mixden.Config{})
		for x := 1.25; x < 3.8; x += 0.25 {
			noise[i], doubt[i] = noise[i]+one(model, x).NoiseSD()/11, doubt[i]+one(model, x).ModelSD()/11
		}
		about(t, "noise_sd", noise[i], 0.1, 0.025)
	}
	between(t, "model_sd's ratio", doubt[1]/doubt[0], 0, 0.85)
}

func TestCopiesAndGroupsDontShrinkTheIntervals(t *testing.T) {
	trains(t)
	row := func(r *rand.Rand) []float64 {
		a, b, c := r.NormFloat64(), r.NormFloat64(), r.NormFloat64()
		return []float64{a, b, c, a + r.NormFloat64()}
	}
	var repeats []int
	var subjects []float64
	for i := range 1000 {
		repeats, subjects = append(repeats, i%200), append(subjects, float64(i%200))
	}
	copies, fresh := generate("a b c y", 200, 1, row).Take(repeats), generate("a b c y", 2000, 2, row)
	between(t, "coverage with copies", coverage(t, fit(t, copies, mixden.Config{}), fresh), 0.84, 0.96)

	rng := rand.New(rand.NewPCG(3, 3))
	visits := with(
		copies,
		table.Numbers("subject", subjects),
		mapped(copies, "y", func(y float64) float64 { return y + 0.05*rng.NormFloat64() }),
	)
	between(t, "coverage with groups", coverage(t, fit(t, visits, mixden.Config{Group: "subject"}), fresh), 0.84, 0.96)
}

func TestEachCategorysShareOfZeros(t *testing.T) {
	trains(t)
	share := func(level int) float64 { return 0.87 + 0.12*float64(level)/39 }
	data := generate("level y", 16000, 1, func(r *rand.Rand) []float64 {
		level := r.IntN(40)
		if r.Float64() < share(level) {
			return []float64{float64(level), 0}
		}
		return []float64{float64(level), math.Exp(r.NormFloat64())}
	})
	pred := ok(fit(t, data, mixden.Config{Categorical: []string{"level"}}).Predict(t.Context(), data))
	var squares float64
	for row, level := range values(data, "level")[:1000] {
		squares += math.Pow(pred.At(row).CDF(0)-share(int(level)), 2)
	}
	// Counting each category's 400 rows would be off by 0.013, and ignoring the category by 0.036.
	between(t, "the error in P(y = 0)", math.Sqrt(squares/1000), 0, 0.018)
}

func TestConformalIntervalsMendAWrongModel(t *testing.T) {
	noisier := func(r *rand.Rand) []float64 {
		row := line(r)
		return []float64{row[0], row[1] + 10*r.NormFloat64()}
	}
	model, fresh := fit(t, generate("x y", 100, 1, line), quick()), generate("x y", 2000, 3, noisier)
	calibration := ok(model.Conformal(t.Context(), generate("x y", 1000, 2, noisier), 0.9))[0]
	pred := ok(model.Predict(t.Context(), fresh))
	var own, conformal float64
	for row, y := range values(fresh, "y") {
		if interval := calibration.Interval(pred.At(row)); y >= interval.Low && y <= interval.High {
			conformal++
		}
		if score.Covers(pred.At(row), y, 0.9) {
			own++
		}
	}
	between(t, "the model's own coverage", own/2000, 0, 0.5)
	about(t, "conformal coverage", conformal/2000, 0.9, 0.03)
}
