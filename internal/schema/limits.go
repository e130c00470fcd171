package schema

import (
	"cmp"
	"math"
	"slices"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/nn"
)

// A design is one way to turn a target's rules into a transform.
type design struct {
	shape string
	// taper is the least length of the taper to a smooth limit, as a share of the spread of the values.
	taper float64
	// tobit lets the rest of the distribution spill onto a limit that has a point mass, as censoring would make it.
	tobit bool
}

// The lengths of a taper. A short one bends no value that was seen; a long one spreads out those that crowd a limit.
const (
	shortTaper = 1e-3
	usualTaper = 0.2
	longTaper  = 0.6
)

// designed returns a copy of the target with its transform and its point masses made as d says.
func (t *Target) designed(d design) (*Target, error) {
	c := *t
	c.MinTaper = t.taperTo(t.Min, d)
	c.MaxTaper = t.taperTo(t.Max, d)
	c.pureLog = d.shape == Log && (c.MinTaper > 0 || t.censored())
	if c.pureLog && c.MinTaper > 0 && *t.Min == floor(&t.Transform) {
		c.MinTaper = min(t.smooth.Min()-*t.Min, c.MinTaper) // the logarithm goes on
	}
	if d.shape == Log && t.negative() && c.MaxTaper > 0 {
		c.MaxTaper = min(-t.smooth.Max(), c.MaxTaper)
	}
	if t.ownMasses && len(t.Masses) > 0 {
		c.MassWidth = nn.MassWidth
	}
	if err := c.Shape(d.shape); err != nil {
		return nil, err
	}
	c.PointMasses = nil
	for _, y := range t.massValues() {
		c.PointMasses = append(c.PointMasses, massPlace(&c.Transform, y))
	}
	return &c, nil
}

// rowsOn returns the number of rows that have exactly the value.
func (t *Target) rowsOn(value float64) float64 {
	return t.Summary.Exact.Where(func(y float64) bool { return y == value }).Rows()
}

// coarse reports whether the target has few values, as counts and ratings do. A limit is then a cell like the others.
func (t *Target) coarse() bool { return t.smooth.Spread() < 8*t.Step }

func (t *Target) censored() bool { return t.Summary.Above.Rows() > 0.02*t.Summary.Exact.Rows() }

// firstStep reports whether a limit is the first step of a lifetime, which holds all that is shorter.
func (t *Target) firstStep(limit *float64) bool {
	return t.censored() && t.Step > 0 && limit == t.Min && *limit == t.Step
}

// hasMass reports whether a limit is a point mass with a weight of its own.
func (t *Target) hasMass(limit *float64) bool {
	if !t.ownMasses || limit == nil || t.firstStep(limit) {
		return false
	}
	return t.rowsOn(*limit) >= enough && len(t.Summary.Exact.Values) > 2
}

// massValues returns the values that have weights of their own, in order.
func (t *Target) massValues() (values []float64) {
	if t.hasMass(t.Min) {
		values = append(values, *t.Min)
	}
	if t.ownMasses {
		values = append(values, t.Masses...)
	}
	if t.hasMass(t.Max) {
		values = append(values, *t.Max)
	}
	return values
}

// massPlace returns a latent point that lies well within the cell of a value.
func massPlace(t *dist.Transform, value float64) float64 {
	low, high := t.Cell(value)
	switch {
	case math.IsInf(low, 0):
		return high - 1
	case math.IsInf(high, 0):
		return low + 1
	}
	return (low + high) / 2
}

// taperTo returns the length of the taper to a limit, or 0 if the rest of the distribution has to reach it.
func (t *Target) taperTo(limit *float64, d design) float64 {
	if limit == nil || t.coarse() || t.onLimit(t.smooth.Min()) || t.onLimit(t.smooth.Max()) || t.firstStep(limit) {
		return 0
	}
	rows := t.rowsOn(*limit)
	byRounding := rows < enough && t.Step > 0
	if rows > 0 && !byRounding && (d.tobit || !t.hasMass(limit)) {
		return 0
	}
	spread := t.smooth.Spread()
	gap := min(math.Abs(t.smooth.Min()-*limit), math.Abs(t.smooth.Max()-*limit))
	length := min(max(gap, d.taper*spread), spread)
	if t.Min != nil && t.Max != nil {
		quarter := (*t.Max - *t.Min) / 4 // with which two tapers are most like a logit
		if d.taper == longTaper || length > quarter {
			return quarter
		}
	}
	return length
}

// sharpness returns the log-likelihood ratio with which the values nearest to a limit run right up to it, and don't
// thin out as an exponential tail does.
func (t Tally) sharpness(limit float64) float64 {
	distances := t.distances(limit)
	wanted := min(t.Rows()/10, 100*t.Unit)
	reach := distances.atRank(wanted)
	near := distances.Where(func(d float64) bool { return d < reach })
	if near.Rows() < 10*t.Unit {
		return 0
	}
	mean, _ := near.MeanSD()
	return near.Rows() / t.Unit * (math.Log((reach-mean)/reach) + 1)
}

// edge returns the limit at which the values on one side end, if they end too sharply for a tail. It lies a little
// past the last value, since a sample never quite reaches its bound.
func (t Tally) edge(side float64) *float64 {
	const evident = 7 // nats
	last, inside := t.Min(), t.Quantile(0.05)
	if side > 0 {
		last, inside = t.Max(), t.Quantile(0.95)
	}
	margin := 2 * math.Abs(last-inside) / (0.05 * t.Rows())
	// If the last few values thin out after all, as a short tail does, the limit keeps as far off as they reach.
	margin = max(margin, t.distances(last).atRank(8*t.Unit))
	digit := math.Floor(math.Log10(margin)) // it is rounded outwards there, so that it prints as a short number
	limit := side * math.Ceil((side*last+margin)/math.Pow(10, digit))
	if digit < 0 {
		limit /= math.Pow(10, -digit)
	} else {
		limit *= math.Pow(10, digit)
	}
	if !(side*limit > side*last) || t.sharpness(limit) < evident {
		return nil
	}
	return &limit
}

// Alternatives returns other transforms that the target might have, given what the user has left open. Whether
// one is better depends on the inputs too.
func (t *Target) Alternatives() []*Target {
	if !t.open || len(t.smooth.Values) < 3 {
		return nil
	}
	all := []*Target{t}
	add := func(from *Target, d design) {
		if t.shapeGiven != "" {
			d.shape = t.shapeGiven
		}
		c, err := from.designed(d)
		if err == nil && !slices.ContainsFunc(all, c.sameMap) {
			all = append(all, c)
		}
	}
	for _, shape := range t.Shapes() {
		if shape == Log && t.Min == nil && t.given.Min == nil && t.smooth.Min() > 0 {
			add(t.within(new(0.0), t.Max), design{shape: Log, taper: usualTaper})
			continue
		}
		add(t, design{shape: shape, taper: usualTaper})
	}
	add(t, design{shape: Linear, taper: shortTaper})
	add(t, design{shape: Linear, taper: longTaper})
	add(t, design{shape: Linear, taper: usualTaper, tobit: true})
	add(t, design{shape: ShapeOf(&t.Transform), taper: usualTaper, tobit: true})
	add(t.withinEdges(), design{shape: Linear, taper: longTaper})
	for _, whole := range []float64{1, 100} {
		if t.mayBeShareOf(whole) {
			add(t.within(cmp.Or(t.Min, new(0.0)), &whole), design{shape: Linear, taper: longTaper})
		}
	}
	return all[1:]
}

// mayBeShareOf reports whether the values lie between 0 and a whole, and come near enough to show if that is a limit.
func (t *Target) mayBeShareOf(whole float64) bool {
	near := 0.75
	if whole != 1 {
		near = 0.95 // ages and prices often end a little short of 100
	}
	possible := t.Summary.Possible()
	top := possible.Max() / whole
	return t.Max == nil && t.given.Max == nil && possible.Min() >= 0 && top > near && top < 1
}

func (t *Target) sameMap(other *Target) bool {
	same := func(a, b *float64) bool { return a == b || a != nil && b != nil && *a == *b }
	return ShapeOf(&t.Transform) == ShapeOf(&other.Transform) && t.Spread == other.Spread &&
		t.MinTaper == other.MinTaper && t.MaxTaper == other.MaxTaper && same(t.Min, other.Min) && same(t.Max, other.Max)
}

func (t *Target) within(lower, upper *float64) *Target {
	c := *t
	c.Min, c.Max = lower, upper
	return &c
}

// withinEdges returns the target with a limit wherever its values end sharply and it has none nearby.
func (t *Target) withinEdges() *Target {
	exact := t.Summary.Exact
	hidden := t.censored() || !t.Summary.Below.Empty() || !math.IsInf(t.Summary.To-t.Summary.From, 0)
	if exact.Empty() || t.coarse() || hidden {
		return t
	}
	c := t.within(t.Min, t.Max)
	nearby := exact.Spread() / 20
	if edge := exact.edge(-1); edge != nil && t.given.Min == nil && (t.Min == nil || *edge > *t.Min+nearby) {
		c.Min = edge
	}
	if edge := exact.edge(+1); edge != nil && t.given.Max == nil && (t.Max == nil || *edge < *t.Max-nearby) {
		c.Max = edge
	}
	if c.Min == t.Min && c.Max == t.Max {
		return t
	}
	return c
}

// Unbounded returns the target without a limit at 0 that was only guessed from the signs of its values, or nil.
// It is offered where the values run straight up to 0.
func (t *Target) Unbounded() *Target {
	guessed := t.open && t.given.Min == nil && t.Min != nil && *t.Min == 0 && t.rowsOn(0) == 0
	if !guessed || t.Warp != nil || t.MinTaper == 0 || t.MinTaper >= usualTaper*t.smooth.Spread()/4 {
		return nil
	}
	c, err := t.within(nil, t.Max).designed(design{shape: Linear, taper: usualTaper})
	if err != nil {
		return nil
	}
	return c
}
