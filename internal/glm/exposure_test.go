package glm

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/expect"
)

func TestTheMeanIsProportionalToTheExposure(t *testing.T) {
	events := func(rng *rand.Rand, mean float64) float64 { return distuv.Poisson{Lambda: mean, Src: rng}.Rand() }
	amounts := &dist.Transform{Spread: 100, Min: new(0.0)}
	for name, c := range map[string]struct {
		transform *dist.Transform
		draw      func(rng *rand.Rand, x, exposure float64) float64
		// At x = 0 and an exposure of 4:
		mean, sd, zero float64
	}{
		"poisson regression": {
			&dist.Transform{Spread: 1, Step: 1, Min: new(0.0)},
			func(rng *rand.Rand, x, exposure float64) float64 { return events(rng, 0.5*exposure*math.Exp(x)) },
			2, math.Sqrt2, math.Exp(-2),
		},
		"compound poisson-gamma regression": {
			amounts,
			func(rng *rand.Rand, x, exposure float64) (sum float64) {
				for range int(events(rng, 0.5*exposure*math.Exp(x))) {
					sum += 100 * rng.ExpFloat64()
				}
				return sum
			},
			200, 200, math.Exp(-2),
		},
		"gamma regression": {
			amounts,
			func(rng *rand.Rand, x, exposure float64) float64 {
				return distuv.Gamma{Alpha: 25 * exposure, Beta: 0.25 / math.Exp(x), Src: rng}.Rand()
			},
			400, 40, 0,
		},
		"regression with normal noise": {
			&dist.Transform{Spread: 100},
			func(rng *rand.Rand, x, exposure float64) float64 {
				return exposure*(50+100*x) + 30*math.Sqrt(exposure)*rng.NormFloat64()
			},
			200, 60, 0,
		},
	} {
		p := generate(2500, 2, func(rng *rand.Rand, x []float32) (float64, float64) {
			x[1] = 0.05 + 2*rng.Float32()
			return c.transform.Cell(c.draw(rng, 0.5*float64(x[0]), float64(x[1])))
		})
		p.Transform = c.transform
		p.Exposure = new(1)
		m := fit(t, p)
		if m.Name() != name {
			t.Errorf("%s: got a %s", name, m.Name())
		}
		got := predict(m, c.transform, 0, 4)
		expect.Near(t, name+": mean", got.Mean(), c.mean, 0.08*c.mean)
		expect.Near(t, name+": sd", got.StdDev(), c.sd, 0.12*c.sd)
		expect.Near(t, name+": chance of 0", got.CDF(0), c.zero, 0.025)
		for _, exposure := range []float32{0, 0.01, 1000} {
			want := got.Mean() * float64(exposure) / 4
			expect.Near(t, name+": a mean in proportion", predict(m, c.transform, 0, exposure).Mean(), want, 2e-4*want)
		}
	}
}

func poissonProblem(rows int, rate func(x []float32) float64) *Problem {
	counts := &dist.Transform{Spread: 1, Step: 1, Min: new(0.0)}
	p := generate(rows, 3, func(rng *rand.Rand, x []float32) (float64, float64) {
		x[2] = 0.5 + rng.Float32()
		return counts.Cell(distuv.Poisson{Lambda: float64(x[2]) * rate(x), Src: rng}.Rand())
	})
	p.Transform = counts
	p.Exposure = new(2)
	return p
}

func TestARateWithAnInteraction(t *testing.T) {
	rate := func(x []float32) float64 { return math.Exp(float64(0.4*x[0] - 0.3*x[1] + 0.3*x[0]*x[1])) }
	p := poissonProblem(3000, rate)
	m := fit(t, p)
	for _, x := range [][]float32{{1, 1, 1}, {1, -1, 1}, {-1, 1, 1}} {
		expect.Near(t, "rate", predict(m, p.Transform, x...).Mean(), rate(x), 0.1*rate(x))
	}
}

func TestASampleKeepsRareEventsAndTheirRate(t *testing.T) {
	p := poissonProblem(40_000, func([]float32) float64 { return 0.02 })
	tally := func(p *Problem, rows []int32) (events, total float64) {
		for _, row := range rows {
			total += p.weight(row)
			if !p.isZero(row) {
				events += p.weight(row)
			}
		}
		return events, total
	}
	wantEvents, wantTotal := tally(p, p.Data.Rows())
	weighted, rows := p.sampled(p.Data.Rows(), 3, 1000)
	events, total := tally(weighted, rows)
	expect.Near(t, "rows", float64(len(rows)), 4000, 0)
	expect.Near(t, "events", events, wantEvents, 0)
	expect.Near(t, "weight", total, wantTotal, 1e-6)
}

func TestAVastExposureHasOneMode(t *testing.T) {
	p := poissonProblem(300, func([]float32) float64 { return 1 })
	m := fit(t, p)
	got := predict(m, p.Transform, 0, 0, 1e6)
	expect.Near(t, "mean", got.Mean()/predict(m, p.Transform, 0, 0, 1).Mean(), 1e6, 200)
	expect.Near(t, "relative sd", got.StdDev()/got.Mean(), 1/math.Sqrt(300), 0.01)
	mean, sd := got.Mean(), got.StdDev()
	expect.Near(t, "mass within half an sd", got.CDF(mean+sd/2)-got.CDF(mean-sd/2), 0.38, 0.05)
}
