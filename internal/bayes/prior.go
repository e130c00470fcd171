package bayes

import (
	"fmt"
	"math"
)

// The ways of sharing prior precisions among the weights.
const (
	Single = "single" // one for all
	Layer  = "layer"  // one for each layer
	ARD    = "ard"    // one for each input column, the first layer's biases, and each later layer
)

// The limits of α. The upper one holds a group that the data don't support at next to nothing.
const (
	minAlpha = 1e-8
	maxAlpha = 1e10
)

// A prior is a zero-mean Gaussian with a precision for each group of parameters.
type prior struct {
	groups  []Group
	squares []float64 // each group's ‖w‖², as count last found it
	groupOf []int32   // for each parameter
	// columns is the number of leading groups that are input columns.
	columns int
}

func newPrior(l *layout, o *Options) *prior {
	p, alpha := &prior{}, o.startingAlpha()
	ard := o.Prior == ARD && l.spans[0].layer == 0
	if ard { // the columns come first, in their own order
		p.columns = len(o.Columns)
		for _, column := range o.Columns {
			p.groups = append(p.groups, Group{Name: "input " + column, Alpha: alpha})
		}
	}
	features := l.net.FeatureSources()
	for _, s := range l.spans {
		name := fmt.Sprint("layer ", s.layer+1)
		if o.Prior == Single {
			name = "all"
		} else if ard && s.layer == 0 {
			name += " biases"
		}
		if len(p.groups) == 0 || p.groups[len(p.groups)-1].Name != name {
			p.groups = append(p.groups, Group{Name: name, Alpha: alpha})
		}
		for row := range s.rows {
			group := len(p.groups) - 1
			if ard && s.layer == 0 && row < len(features) {
				group = o.Sources[features[row]]
			}
			p.groups[group].Weights += s.cols
			for range s.cols {
				p.groupOf = append(p.groupOf, int32(group))
			}
		}
	}
	p.squares = make([]float64, len(p.groups))
	return p
}

// setAll gives every group the same α.
func (p *prior) setAll(alpha float64) {
	for g := range p.groups {
		p.groups[g].Alpha = alpha
	}
}

// shareAmongColumns gives all the input columns together the prior variance that each has now. Otherwise a network with
// many would start out passing through every row, and could not tell which of them matter.
func (p *prior) shareAmongColumns() {
	for g := range p.columns {
		p.groups[g].Alpha *= float64(p.columns)
	}
}

// round moves each α to the nearest power of 2.
func (p *prior) round() {
	for g := range p.groups {
		p.groups[g].Alpha = math.Exp2(math.Round(math.Log2(p.groups[g].Alpha)))
	}
}

// expand sets each parameter's α.
func (p *prior) expand(alpha []float64) {
	for i, g := range p.groupOf {
		alpha[i] = p.groups[g].Alpha
	}
}

// count finds each group's ‖w‖², and the number of its parameters that the data
// determine, γ = P - α·tr A⁻¹. It returns the total γ.
func (p *prior) count(w, variances []float64) (gamma float64) {
	for g := range p.groups {
		p.groups[g].Gamma = 0
		p.squares[g] = 0
	}
	for i, g := range p.groupOf {
		determined := max(1-p.groups[g].Alpha*variances[i], 0)
		p.groups[g].Gamma += determined
		p.squares[g] += w[i] * w[i]
		gamma += determined
	}
	return gamma
}

// logDensity returns Σ (P/2)·ln α - α‖w‖²/2. It leaves out the powers of 2π, which cancel in the evidence.
func (p *prior) logDensity() (sum float64) {
	for g, group := range p.groups {
		sum += (float64(group.Weights)*math.Log(group.Alpha) - group.Alpha*p.squares[g]) / 2
	}
	return sum
}

// pooled returns the groups' harmonic mean α, weighted by γ. Once the groups
// have settled, it is their total γ over their total ‖w‖².
func (p *prior) pooled() float64 {
	var gamma, squares float64
	for _, group := range p.groups {
		gamma += group.Gamma
		squares += group.Gamma / group.Alpha
	}
	if len(p.groups) == 1 || squares == 0 {
		return p.groups[0].Alpha
	}
	return gamma / squares
}

// cost returns the α‖w‖² at which a group's α is best. For the evidence alone that is γ, and then a third of the
// inputs that do nothing stay in by chance, and explain away the noise. So each of D columns also pays ln D - 1 nats,
// times the share of its weights that the data determine (Schmolck and Everson 2007).
func (p *prior) cost(g int) float64 {
	group := &p.groups[g]
	if g >= p.columns {
		return group.Gamma
	}
	share := group.Gamma / float64(group.Weights)
	return group.Gamma + 2*max(math.Log(float64(p.columns))-1, 0)*share*(1-share)
}

// price returns what the evidence gains by chance from an α for each of D columns. Each that stays in pays ln D for
// being picked, and the Occam factor of its ln α, which the data fix to within √(2/γ) of a range of about 15.
func (p *prior) price() (sum float64) {
	for _, group := range p.groups[:p.columns] {
		occam := math.Log(15 * math.Sqrt(max(group.Gamma, 1)/(4*math.Pi)))
		sum += min(group.Gamma, 1) * (math.Log(float64(p.columns)) + occam)
	}
	return sum
}

// reestimate sets each α to its cost over ‖w‖², raising none by more than the given factor.
// It returns the largest relative change. A group that the data don't support
// has its α rise without end, so a change counts for less as γ falls below 1.
func (p *prior) reestimate(rise float64) (change float64) {
	for g := range p.groups {
		group := &p.groups[g]
		alpha := min(rise*group.Alpha, maxAlpha)
		if cost := p.cost(g); cost < alpha*p.squares[g] && cost > 0 {
			alpha = max(cost/p.squares[g], minAlpha)
		}
		change = max(change, min(group.Gamma, 1)*math.Abs(math.Log(alpha/group.Alpha)))
		group.Alpha = alpha
	}
	return change
}
