package ensemble

import (
	"cmp"
	"math"
	"slices"

	"github.com/mixden/mixden/internal/kernel"
	"github.com/mixden/mixden/internal/nn"
)

// HeldOut holds the uncalibrated pools of held-out rows, to score calibrations on.
type HeldOut struct {
	data   *nn.Data // without inputs
	ranges [][2]float64
	folds  []foldTiles
	// steady rules out widening by the members' disagreement. That would undo a monotone input, and on a circle
	// their means can differ by whole turns.
	steady bool
	// networks says that the pools have any.
	networks bool
	// classes says that they have no smooth components.
	classes bool

	rows    int
	weight  float64
	squares float64   // sum of the squares of the rows' weights
	offset  float64   // weighted sum of the rows' offsets
	typical []float64 // the geometric mean of each target's scales
}

// foldTiles is one pool's part of a HeldOut.
type foldTiles struct {
	rows   [][]int32
	tiles  []*tile
	work   *tile
	scorer *nn.Pass
}

// NewHeldOut predicts for each pool's rows. ranges holds the least and the greatest latent value of each target.
func NewHeldOut(data *nn.Data, ranges [][2]float64, pools []FoldPool) *HeldOut {
	h := &HeldOut{data: data.WithoutInputs(), ranges: ranges, typical: make([]float64, data.Targets())}
	for _, pool := range pools {
		h.add(data, pool)
	}
	for target, sum := range h.typical {
		h.typical[target] = math.Exp(sum / float64(h.rows))
	}
	return h
}

func (h *HeldOut) add(data *nn.Data, pool FoldPool) {
	p := pool.NewPredictor()
	p.calibration = &Calibration{Ranges: h.ranges}
	fold := foldTiles{work: pool.newTile()}
	head := nn.Head{Targets: p.targets, Components: fold.work.components, Kernel: p.kernel.String(), Scale: "exp"}
	head.Covariance = nn.Diagonal
	head.Period = pool.Members[0].Head().Period
	h.steady = head.Period > 0 || pool.Members[0].Network.Monotone != nil
	h.networks = slices.ContainsFunc(pool.Members, func(m *Member) bool { return m.Regression == nil })
	h.classes = pool.classifies()
	if p.pairs > 0 {
		head.Covariance = nn.Full
	}
	fold.scorer = nn.NewScorer(head)
	for rows := range slices.Chunk(pool.Held, kernel.Lanes) {
		p.tile = pool.newTile()
		p.gather(data, rows)
		fold.rows = append(fold.rows, rows)
		fold.tiles = append(fold.tiles, p.tile)
		for target := range p.targets {
			for _, x := range p.tile.meanLogScales(target, fold.work.fields)[:len(rows)] {
				h.typical[target] += float64(x)
			}
		}
		for _, row := range rows {
			weight := float64(data.Weight(int(row)))
			h.rows++
			h.weight += weight
			h.squares += weight * weight
			h.offset += weight * float64(data.Offset(int(row)))
		}
	}
	h.folds = append(h.folds, fold)
}

// meanLogScales returns each row's weighted mean of the logarithms of its smooth components' scales.
func (t *tile) meanLogScales(target int, scratch []kernel.Vec) *kernel.Vec {
	var sum, weight [1]kernel.Vec
	kernel.Fill(weight[:], 1e-30)
	for i := range t.places {
		scales := t.smooth(i, t.scale(target))
		logs := scratch[:len(scales)]
		kernel.Log(logs, scales)
		kernel.RowDot(logs, t.smooth(i, weightField), &sum[0])
		kernel.RowSum(t.smooth(i, weightField), &weight[0])
	}
	kernel.RowDiv(sum[:], &weight[0])
	return &sum[0]
}

// Rows returns the number of equally weighted rows that would tell as much (Kish's effective size).
func (h *HeldOut) Rows() float64 { return h.weight * h.weight / h.squares }

// Discount says that the rows tell only as much as a share of them would, since they repeat each other.
func (h *HeldOut) Discount(share float64) { h.squares /= share }

// Loss returns the rows' mean loss under a calibration, in the targets' units.
func (h *HeldOut) Loss(c *Calibration) float64 {
	sum := h.offset
	h.score(c, func(_ []int32, total float64, _ *kernel.Vec) { sum += total })
	return sum / h.weight
}

// Losses returns each row's latent loss under a calibration, in the order of the pools and their rows.
func (h *HeldOut) Losses(c *Calibration) []float64 {
	all := make([]float64, 0, h.rows)
	h.score(c, func(rows []int32, _ float64, losses *kernel.Vec) {
		for _, loss := range losses[:len(rows)] {
			all = append(all, float64(loss))
		}
	})
	return all
}

// score visits each tile with the weighted sum of its rows' losses, and the losses.
func (h *HeldOut) score(c *Calibration, visit func(rows []int32, total float64, losses *kernel.Vec)) {
	c = cmp.Or(c, &Calibration{Scale: 1})
	for _, fold := range h.folds {
		for i, raw := range fold.tiles {
			copy(fold.work.fields, raw.fields)
			copy(fold.work.disagreement, raw.disagreement)
			fold.work.widen(c)
			fold.work.fill(fold.scorer.Mixture())
			fold.scorer.Load(h.data, fold.rows[i])
			visit(fold.rows[i], fold.scorer.Rescore(), fold.scorer.RowLosses())
		}
	}
}

// fill copies the tile into a scorer's mixture.
func (t *tile) fill(mixture *nn.Mixture) {
	copy(mixture.Weight(), t.field(weightField))
	for target := range t.targets {
		copy(mixture.Center(target), t.field(t.center(target)))
		copy(mixture.Scale(target), t.field(t.scale(target)))
		for other := 0; other < target && mixture.Correlated(); other++ {
			copy(mixture.Factor(target, other), t.field(t.factor(target, other)))
		}
	}
}
