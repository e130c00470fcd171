package glm

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/nn"
)

// A countLaw is a negative binomial distribution, with the variance mean + dispersion·mean².
type countLaw struct {
	mean, dispersion float64
	// The log probability of y is logWays + y·slope + logZero.
	slope, logZero float64
	// ways, unless it is nil, holds logWays for the first counts.
	ways []float64
}

func newCountLaw(mean, dispersion float64) countLaw {
	spread := math.Log1p(dispersion * mean)
	return countLaw{mean: mean, dispersion: dispersion, slope: math.Log(mean) - spread, logZero: -spread / dispersion}
}

func (c *countLaw) logProb(y float64) float64 {
	if y < float64(len(c.ways)) && y == math.Floor(y) {
		return c.ways[int(y)] + y*c.slope + c.logZero
	}
	return logWays(y, c.dispersion) + y*c.slope + c.logZero
}

// bin returns the mass and the mean of a run of counts. A long run is judged from a few of them.
func (c *countLaw) bin(from, width float64) (mass, mean float64) {
	points := min(width, 4)
	stride := width / points
	for i := range int(points) {
		y := from - 0.5 + (float64(i)+0.5)*stride
		p := stride*math.Exp(c.logProb(y)) + 1e-300
		mass += p
		mean += p * y
	}
	return mass, mean / mass
}

// countRenderer predicts with every predictor some standard deviations off its mean. While a count's range is short,
// each of its values is a component.
type countRenderer struct {
	dispersion, side float64
	// smooth is the target's transform without its grid.
	smooth dist.Transform
	// For each of the first counts, its logWays and the component that stands for it alone.
	ways    []float64
	singles []latentBin
}

// A latentBin is the place of a component on the latent line.
type latentBin struct{ center, logScale float32 }

func newCountRenderer(law Law, t *dist.Transform, side float64) *countRenderer {
	r := &countRenderer{dispersion: law.dispersion(), side: side, smooth: *t}
	r.smooth.Step = 0
	return r
}

// tabulate waits for the first row, since a renderer may be made only to be asked for its head.
func (r *countRenderer) tabulate() {
	const counts = 256
	for y := len(r.ways); y < counts; y++ {
		r.ways = append(r.ways, logWays(float64(y), r.dispersion))
		r.singles = append(r.singles, r.place(float64(y), 1))
	}
}

func (r *countRenderer) head() nn.Head { return gaussianHead(bins, nil) }

func (r *countRenderer) render(dst nn.Parameters, lane int, means, variances []float64, exposure float64) float64 {
	if exposure == 0 {
		setZero(dst, lane)
		return 0
	}
	r.tabulate()
	off := func(j int) float64 { return r.side * min(math.Sqrt(variances[j]), furthestLogMean) }
	law := r.law(exposure*math.Exp(min(max(means[logMean], -30), 20)), off(logMean))
	var extra float64
	if len(means) > zeroOdds {
		extra = logistic(means[zeroOdds] - off(zeroOdds))
	}
	masses, centers, widths := law.bins()
	floats.Scale(1-extra, masses[:])
	masses[0] += extra
	for k, mass := range masses {
		bin := r.place(centers[k], widths[k])
		dst.Logit[k][lane] = leastLogit
		if mass > 1e-30 {
			dst.Logit[k][lane] = float32(math.Log(mass))
		}
		dst.Center[k][lane] = bin.center
		dst.Scale[k][lane] = bin.logScale
	}
	return 0
}

// leastLogit is the logarithm of 1e-30.
const leastLogit = -69

// law returns one side's law, for a mean whose logarithm is in doubt by ±off. Two sides that are far apart beside the
// noise would be two modes, so they then move closer and grow wider. Their mean and their variance stay the same.
func (r *countRenderer) law(mean, off float64) countLaw {
	doubt := math.Tanh(off) // the sides' relative distance from their mean
	mean *= math.Cosh(off)
	excess := (doubt*doubt - 1/mean - r.dispersion) / 2
	if excess <= 0 {
		law := newCountLaw(mean*(1+doubt), r.dispersion)
		law.ways = r.ways
		return law
	}
	near := math.Copysign(math.Sqrt(doubt*doubt-excess), off)
	return newCountLaw(mean*(1+near), (1+r.dispersion)*(1+doubt*doubt)/(1+near*near)-1)
}

// bins divides the counts into runs, of which the first is 0 alone.
func (c *countLaw) bins() (masses, centers, widths [bins]float64) {
	const reach = 2e4 // how far the runs can grow
	sd := math.Sqrt(c.mean * (1 + c.dispersion*c.mean))
	end := c.mean + 5*sd + 8*(1+c.dispersion*c.mean)
	from := max(1, math.Floor(c.mean-5*sd), math.Floor(end/reach))
	masses[0] = math.Exp(c.logZero)
	widths[0] = 1
	for k := 1; k < bins; k++ {
		widths[k] = 1
		if left := float64(bins - k); end-from > left {
			// Even steps in the root of the count follow its spread, and no run is wide beside its distance from 0.
			next := math.Sqrt(from) + (math.Sqrt(end)-math.Sqrt(from))/left
			widths[k] = max(1, min(math.Round(next*next-from), math.Floor(from/2)))
		}
		masses[k], centers[k] = c.bin(from, widths[k])
		from += widths[k]
	}
	if end > 2*reach {
		masses[1] += max(1-floats.Sum(masses[:]), 0) // what lies below the runs
	}
	floats.Scale(1/floats.Sum(masses[:]), masses[:])

	// The wide runs, which are rough, move to make the mean exact.
	var wide float64
	for k, width := range widths {
		if width > 1 {
			wide += masses[k] * centers[k]
		}
	}
	stretch := 1 + min(max((c.mean-floats.Dot(masses[:], centers[:]))/(wide+1e-300), -0.1), 0.1)
	for k, width := range widths {
		if width > 1 {
			centers[k] *= stretch
		}
	}
	return masses, centers, widths
}

// place returns the component for a run. That of a single count lies wholly within its cell, and wider ones overlap.
func (r *countRenderer) place(mean, width float64) latentBin {
	sd := 0.45 * width
	if width == 1 {
		if mean+0.5 < float64(len(r.singles)) {
			return r.singles[int(mean+0.5)]
		}
		mean = max(mean, 0.125)
		sd = 1. / 24
	}
	low, _ := r.smooth.Cell(mean - sd/2)
	high, _ := r.smooth.Cell(mean + sd/2)
	return latentBin{float32((low + high) / 2), float32(math.Log(high - low))}
}
