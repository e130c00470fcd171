package glm

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mixden/mixden/internal/kernel"
	"github.com/mixden/mixden/internal/nn"
	"github.com/mixden/mixden/internal/rowset"
)

// The predictors of the latent family. The log odds of each point mass, against the rest, follow them. Classes
// have only log odds, against the first class.
const (
	location = iota
	logScale
	firstMass
)

// A component is one Gaussian of a law, in units of the scale.
type component struct{ logWeight, center, logScale float64 }

// fixedLaws holds the mixtures nearest to two laws, within 0.001 nats, as weight, centre and scale. Each has the mean
// 0 and the variance 1.
var fixedLaws = map[string][][3]float64{
	weibull: { // the logarithm of a Weibull variable
		{0.2703, 0.8560, 0.4191},
		{0.4556, 0.1169, 0.5754},
		{0.2354, -0.8516, 0.8462},
		{0.0387, -2.1721, 1.3951},
	},
	skewed: { // the logarithm of a gamma variable of shape 4, which lies between that and a normal
		{0.3877, 0.6580, 0.6519},
		{0.5072, -0.2496, 0.8223},
		{0.1051, -1.2222, 1.1361},
	},
}

// components returns the Gaussians of a latent law. A mixture's first is the standard one, and its Shape has the
// logit, the centre and the log-scale of each other.
func (l Law) components() []component {
	var all []component
	switch l.Name {
	case categorical:
	case weibull, skewed:
		for _, c := range fixedLaws[l.Name] {
			all = append(all, component{math.Log(c[0]), c[1], math.Log(c[2])})
		}
	default:
		all = append(all, component{})
		logits := []float64{0}
		for shape := range slices.Chunk(l.Shape, 3) {
			all = append(all, component{shape[0], shape[1], shape[2]})
			logits = append(logits, shape[0])
		}
		total := floats.LogSumExp(logits)
		for k := range all {
			all[k].logWeight -= total
		}
	}
	return all
}

// narrowest returns the place in a mixture's Shape of its least log-scale, or -1 if the first component has that.
func (l Law) narrowest() int {
	place, least := -1, 0.0
	for i := 2; l.Name == mixture && i < len(l.Shape); i += 3 {
		if l.Shape[i] < least {
			place, least = i, l.Shape[i]
		}
	}
	return place
}

// A latentMixture is a law and point masses, which a row's predictors turn into the parameters of a head.
type latentMixture struct {
	components []component
	masses     []float64
}

func (m latentMixture) head() nn.Head { return gaussianHead(len(m.components), m.masses) }

// set writes a row's parameters, and returns its scale.
func (m latentMixture) set(dst nn.Parameters, lane int, predictors []float64) (scale float64) {
	if len(m.components) == 0 {
		dst.Logit[0][lane] = 0
		for k, odds := range predictors {
			dst.Logit[1+k][lane] = float32(odds)
		}
		return 0
	}
	const reach = 15
	logarithm := min(max(predictors[logScale], -reach), reach)
	scale = math.Exp(logarithm)
	for k, c := range m.components {
		dst.Logit[k][lane] = float32(c.logWeight)
		dst.Center[k][lane] = float32(predictors[location] + scale*c.center)
		dst.Scale[k][lane] = float32(logarithm + c.logScale)
	}
	for k, odds := range predictors[firstMass:] {
		dst.Logit[len(m.components)+k][lane] = float32(odds)
	}
	return scale
}

// latentRenderer predicts with every predictor but the location some standard deviations off its mean.
type latentRenderer struct {
	latentMixture
	side float64
}

func (r latentRenderer) render(dst nn.Parameters, lane int, means, variances []float64, _ float64) (doubt float64) {
	first := 0
	if len(r.components) > 0 {
		first = logScale
		doubt = variances[location]
	}
	side := r.side
	for j := first; j < len(means); j++ {
		const furthest = 2 // far from the data a line in these means little
		means[j] += side * min(math.Sqrt(variances[j]), furthest)
		side = -side
	}
	r.set(dst, lane, means)
	return doubt
}

// latentFamily scores one target with a network's head, so cells, censoring and truncation count as they do there.
type latentFamily struct {
	data    *nn.Data // that target alone
	masses  []float64
	classes bool
	// onlyNormal keeps to normal noise, as correlated targets must.
	onlyNormal bool
	// outlasted says that many rows are only known to lie above some value.
	outlasted bool

	rows    []int32
	scorers map[int]*nn.Pass // by the number of smooth components
}

func newLatentFamily(p *Problem, rows []int32, target int) *latentFamily {
	above := 0
	for _, row := range rows {
		if _, high := p.Data.Cell(int(row), target); high > math.MaxFloat32 && p.Data.MassAt(row, p.Masses) < 0 {
			above++
		}
	}
	return &latentFamily{
		outlasted:  10*above > len(rows) && p.Transform != nil && p.Transform.Max == nil,
		data:       discounted(p.Data.Target(rows, target)),
		masses:     p.Masses,
		classes:    p.Classes,
		onlyNormal: p.Data.Targets() > 1,
		rows:       rowset.Upto(len(rows)),
		scorers:    map[int]*nn.Pass{},
	}
}

func (f *latentFamily) law() Law {
	if f.classes {
		return Law{Name: categorical}
	}
	return Law{Name: normal}
}

func (f *latentFamily) start() []float64 {
	counts := slices.Repeat([]float64{0.5}, 1+len(f.masses)) // of the rest, then of each point mass
	for _, row := range f.rows {
		counts[1+f.data.MassAt(row, f.masses)] += float64(f.data.Weight(int(row)))
	}
	start := make([]float64, firstMass)
	if f.classes {
		start, counts = nil, counts[1:]
	}
	for _, count := range counts[1:] {
		start = append(start, math.Log(count/counts[0]))
	}
	return start
}

func (f *latentFamily) scale() int {
	if f.classes {
		return -1
	}
	return logScale
}

func (f *latentFamily) bounded() (weight float64) {
	for _, row := range f.rows {
		if low, high := f.data.Cell(int(row), 0); high-low <= math.MaxFloat32 && f.data.MassAt(row, f.masses) < 0 {
			weight += float64(f.data.Weight(int(row)))
		}
	}
	return weight
}

func (f *latentFamily) unit(predictors [][]float64, predictor, row int) float64 {
	if f.classes || predictor != location {
		return 1
	}
	return max(math.Exp(predictors[logScale][row]), 1e-4)
}

func (f *latentFamily) rivals(present Law) []Law {
	const mostComponents = 3
	wider := []float64{-1.5, 0.1, 0.8}
	switch {
	case f.classes || f.onlyNormal:
		return nil
	case present.Name == normal:
		return []Law{{Name: skewed}, {Name: weibull}, {mixture, wider}}
	case present.Name == skewed:
		return []Law{{Name: normal}, {Name: weibull}, {mixture, []float64{-1, -1, 0.5}}}
	case present.Name == weibull:
		return []Law{{Name: skewed}, {mixture, []float64{-1, -1, 0.5}}}
	case len(present.Shape) < 3*(mostComponents-1):
		last := present.Shape
		return []Law{{Name: normal}, {mixture, append(slices.Clone(last), last[0]-2, 2*last[1], max(last[2], 0)+0.7)}}
	}
	return []Law{{Name: normal}}
}

func (f *latentFamily) price(law Law) float64 {
	const lighterTail = 2 // nats
	switch {
	case f.outlasted && law.Name == weibull:
		return -lighterTail // the rows hardly tell the tails apart, and a heavier one soon makes the mean absurd
	case law.Name == skewed:
		return tuningPrice // it is so like the normal that chance would often choose it
	}
	return 0
}

func (f *latentFamily) score(predictors [][]float64, law Law, byPredictor [][]float64, byShape []float64) float64 {
	m := latentMixture{law.components(), f.masses}
	scorer := f.scorers[len(m.components)]
	if scorer == nil {
		scorer = nn.NewScorer(m.head())
		f.scorers[len(m.components)] = scorer
	}
	values, gradient := scorer.Parameters()
	clear(byShape)
	row := make([]float64, len(predictors))
	var scales [kernel.Lanes]float64
	var loss float64
	for tile := range slices.Chunk(f.rows, kernel.Lanes) {
		for lane, i := range tile {
			for j := range row {
				row[j] = predictors[j][i]
			}
			scales[lane] = m.set(values, lane, row)
		}
		scorer.Load(f.data, tile)
		scorer.Mix()
		loss += scorer.Loss(-1)
		for lane, i := range tile {
			m.chain(gradient, lane, scales[lane], row, byShape)
			for j, slope := range row {
				byPredictor[j][i] = slope
			}
		}
	}
	m.throughSoftmax(byShape, byPredictor)
	return -loss
}

// chain takes the gradient by a lane's parameters back to its predictors, and adds that by the shape.
func (m latentMixture) chain(gradient nn.Parameters, lane int, scale float64, byPredictor, byShape []float64) {
	odds := byPredictor[len(byPredictor)-min(len(m.masses), len(byPredictor)):]
	for k := range odds {
		odds[k] = float64(gradient.Logit[len(gradient.Logit)-len(odds)+k][lane])
	}
	if len(m.components) == 0 {
		return
	}
	clear(byPredictor[:firstMass])
	for k, c := range m.components {
		byCenter := float64(gradient.Center[k][lane])
		byScale := float64(gradient.Scale[k][lane])
		byPredictor[location] += byCenter
		byPredictor[logScale] += byScale + byCenter*scale*c.center
		if k > 0 && len(byShape) > 0 {
			shape := byShape[3*(k-1):]
			shape[0] += float64(gradient.Logit[k][lane])
			shape[1] += byCenter * scale
			shape[2] += byScale
		}
	}
}

// throughSoftmax turns the gradient by the components' log-weights into that by their logits. The gradients by all
// of a head's logits sum to 0, so those of the point masses give the total of the others.
func (m latentMixture) throughSoftmax(byShape []float64, byPredictor [][]float64) {
	if len(byShape) == 0 {
		return
	}
	var total float64
	for _, byOdds := range byPredictor[firstMass:] {
		total -= floats.Sum(byOdds)
	}
	for k, c := range m.components[1:] {
		byShape[3*k] -= math.Exp(c.logWeight) * total
	}
}
