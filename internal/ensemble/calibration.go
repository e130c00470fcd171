package ensemble

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/optimize"

	"github.com/mixden/mixden/internal/check"
	"github.com/mixden/mixden/internal/kernel"
	"github.com/mixden/mixden/internal/nn"
)

// A Calibration widens a pool to what held-out rows showed. A network that
// trains long enough to place its components well comes to think them narrower
// than they are, so a component's variance σ² becomes
//
//	Scale²·σ² + f²·(Noise² + Caution²·v),   f = exp(Spread·rank),
//
// where v is the variance among the members' means for the row, and rank is the
// member's. Bold and timid members together give the pool the heavy tails that errors have.
type Calibration struct {
	Scale   float64   `json:"scale"`
	Noise   []float64 `json:"noise"` // for each target, in latent units
	Caution float64   `json:"caution"`
	Spread  float64   `json:"spread"`
	// Ranges holds the least and the greatest latent value of each target in training.
	Ranges [][2]float64 `json:"ranges"`
}

// terms returns f²·Noise² and f²·Caution².
func (c *Calibration) terms(m *Member, target int) (noise, caution float32) {
	if c.Noise == nil {
		return 0, 0
	}
	f := math.Exp(c.Spread * m.Rank)
	return float32(f * f * c.Noise[target] * c.Noise[target]), float32(f * f * c.Caution * c.Caution)
}

func (c *Calibration) check(targets int) error {
	if len(c.Noise) != targets || len(c.Ranges) != targets {
		return errors.New("its calibration doesn't fit its targets")
	}
	return cmp.Or(check.Within("the calibration's scale", c.Scale, 1e-3, 1e3), check.Within("its spread", c.Spread, 0, 10),
		check.Within("its caution", c.Caution, 0, 1e3), check.Within("its noise", max(slices.Max(c.Noise), -slices.Min(c.Noise)), 0, 1e6))
}

// A Trial is an ensemble, and rows that none of its members trained on.
type Trial struct {
	*Ensemble
	Fold int
	Held []int32
}

// A jury holds the uncalibrated pools of held-out rows, to score calibrations on.
type jury struct {
	data    *nn.Data // without inputs
	ranges  [][2]float64
	benches []bench
	rows    int
	weight  float64
	offset  float64   // weighted sum of the rows' offsets
	typical []float64 // the geometric mean of each target's scales
}

// A bench is one trial's part of a jury.
type bench struct {
	rows   [][]int32
	tiles  []*tile
	work   *tile
	scorer *nn.Pass
}

// Calibrate returns the calibration under which the trials' held-out rows are
// likeliest, or nil if it gains no more than chance would, and their mean loss with it.
func Calibrate(data *nn.Data, ranges [][2]float64, trials []Trial) (*Calibration, float64) {
	j := newJury(data, ranges, trials)
	// A weak prior on the logarithms keeps a few rows from deciding too much.
	objective := func(x []float64) float64 {
		prior := x[0]*x[0] + 0.05*(x[1]+1)*(x[1]+1) + 0.2*(x[2]+1)*(x[2]+1) + x[3]*x[3]
		return j.loss(j.calibration(x)) + prior/float64(j.rows)
	}
	result, err := optimize.Minimize(optimize.Problem{Func: objective}, []float64{0, -1, -1, 0},
		&optimize.Settings{FuncEvaluations: 100, Converger: &optimize.FunctionConverge{Absolute: 3e-4, Iterations: 15}}, &optimize.NelderMead{SimplexSize: 1})
	const chance = 2 // nats in all, which is what four idle parameters gain on average
	if raw := j.loss(&Calibration{Scale: 1}); err != nil || !(result.F+chance/float64(j.rows) < raw) {
		return nil, raw
	}
	return j.calibration(result.X), result.F
}

func (j *jury) calibration(x []float64) *Calibration {
	exp := func(x float64) float64 { return math.Exp(min(max(x, -6), 6)) }
	c := &Calibration{Scale: exp(x[0]), Caution: exp(x[2]), Spread: 2 / (1 + exp(-x[3])), Ranges: j.ranges}
	for _, scale := range j.typical {
		c.Noise = append(c.Noise, scale*exp(x[1]))
	}
	return c
}

func newJury(data *nn.Data, ranges [][2]float64, trials []Trial) *jury {
	j := &jury{data: data.WithoutInputs(), ranges: ranges, typical: make([]float64, data.Targets())}
	for _, trial := range trials {
		j.seat(data, trial)
	}
	for target, sum := range j.typical {
		j.typical[target] = math.Exp(sum / float64(j.rows))
	}
	return j
}

func (j *jury) seat(data *nn.Data, trial Trial) {
	p, b := trial.NewPredictor(), bench{work: trial.newTile()}
	p.calibration = &Calibration{Ranges: j.ranges}
	head := nn.Head{Targets: p.targets, Components: b.work.components(), Kernel: p.kernel.String(), Covariance: nn.Diagonal, Scale: "exp"}
	if p.pairs > 0 {
		head.Covariance = nn.Full
	}
	b.scorer = nn.NewScorer(head)
	for rows := range slices.Chunk(trial.Held, kernel.Lanes) {
		p.tile = trial.newTile()
		p.gather(data, rows)
		b.rows, b.tiles = append(b.rows, rows), append(b.tiles, p.tile)
		for target := range p.targets {
			var logScale kernel.Vec
			logs := b.work.field(p.scale(target))
			kernel.Log(logs, p.tile.field(p.scale(target)))
			kernel.RowDot(logs, p.tile.field(weightField), &logScale)
			for _, x := range logScale[:len(rows)] {
				j.typical[target] += float64(x)
			}
		}
		for _, row := range rows {
			weight := float64(data.Weight(int(row)))
			j.rows, j.weight, j.offset = j.rows+1, j.weight+weight, j.offset+weight*float64(data.Offset(int(row)))
		}
	}
	j.benches = append(j.benches, b)
}

// loss returns the held-out rows' mean loss under a calibration, in the targets' units.
func (j *jury) loss(c *Calibration) float64 {
	sum := j.offset
	for _, b := range j.benches {
		for i, raw := range b.tiles {
			t, mixture := b.work, b.scorer.Mixture()
			copy(t.fields, raw.fields)
			copy(t.disagreement, raw.disagreement)
			t.widen(c)
			copy(mixture.Weight(), t.field(weightField))
			for target := range t.targets {
				copy(mixture.Center(target), t.field(t.center(target)))
				copy(mixture.Scale(target), t.field(t.scale(target)))
				for other := 0; other < target && mixture.Correlated(); other++ {
					copy(mixture.Factor(target, other), t.field(t.factor(target, other)))
				}
			}
			b.scorer.Load(j.data, b.rows[i])
			sum += b.scorer.Rescore()
		}
	}
	return sum / j.weight
}
