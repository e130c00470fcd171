package ensemble

import (
	"errors"
	"math"
	"slices"

	"github.com/mixden/mixden/internal/glm"
	"github.com/mixden/mixden/internal/kernel"
	"github.com/mixden/mixden/internal/nn"
	"github.com/mixden/mixden/internal/rowset"
)

// An Extrapolation answers for rows beyond the range of the training inputs, where nothing holds a network to a
// sensible shape. A network is asked about the nearest point within the range, and its answer then moves as far as
// the trend does from there. Nobody knows that the trend goes on, so the doubt grows to half of that move.
type Extrapolation struct {
	// Low and High bound each number and flag, as it is encoded.
	Low  []float32 `json:"low"`
	High []float32 `json:"high"`
	// Trend has a linear predictor of each target's latent centre, or none.
	Trend []glm.Predictor `json:"trend,omitempty"`
}

// NewExtrapolation finds the range of so many leading inputs in some rows.
func NewExtrapolation(data *nn.Data, rows []int32, numbers int, trend []glm.Predictor) *Extrapolation {
	first := data.Inputs(int(rows[0]))[:numbers]
	x := (&Extrapolation{Low: first, High: first}).With(data, rows)
	// With few rows, the next one is often a little beyond them all. To hold back some of its inputs and not others
	// would break the relations among them.
	margin := float32(min(40/float64(len(rows)), 0.5))
	for j := range x.Low {
		reach := margin * (x.High[j] - x.Low[j])
		x.Low[j] -= reach
		x.High[j] += reach
	}
	x.Follow(trend)
	return x
}

// Follow sets the trend.
func (x *Extrapolation) Follow(trend []glm.Predictor) {
	x.Trend = slices.Clone(trend)
	for i := range x.Trend {
		x.Trend[i].Root = nil
	}
}

// With returns an Extrapolation whose range also holds some rows.
func (x Extrapolation) With(data *nn.Data, rows []int32) *Extrapolation {
	x.Low = slices.Clone(x.Low)
	x.High = slices.Clone(x.High)
	for _, row := range rows {
		for j, value := range data.Inputs(int(row))[:len(x.Low)] {
			x.Low[j] = min(x.Low[j], value)
			x.High[j] = max(x.High[j], value)
		}
	}
	return &x
}

func (x *Extrapolation) check(inputs nn.Inputs, targets int) error {
	numbers := inputs.Numbers + inputs.Flags
	if len(x.Low) != numbers || len(x.High) != numbers || x.Trend != nil && len(x.Trend) != targets {
		return errors.New("its extrapolation doesn't fit its columns")
	}
	for _, trend := range x.Trend {
		if err := trend.Check(inputs); err != nil {
			return err
		}
	}
	return nil
}

// An extrapolator applies an Extrapolation to tiles. It belongs to one goroutine.
type extrapolator struct {
	*Extrapolation
	nearest       *nn.Data // the tile's rows, moved into the range
	lanes         []int32
	moves, doubts []kernel.Vec // [target]
	columns       []float64
}

func (x *Extrapolation) newExtrapolator(inputs nn.Inputs, targets int) *extrapolator {
	return &extrapolator{
		Extrapolation: x,
		nearest:       nn.NewData(kernel.Lanes, inputs.Width(), 0, false),
		lanes:         rowset.Upto(kernel.Lanes),
		moves:         kernel.NewVecs(targets),
		doubts:        kernel.NewVecs(targets),
	}
}

// needed reports whether any of the rows is out of range. If so, it sets nearest, moves and doubts.
func (x *extrapolator) needed(data *nn.Data, rows []int32) bool {
	if x == nil || !slices.ContainsFunc(rows, func(row int32) bool { return x.outside(data.Inputs(int(row))) }) {
		return false
	}
	clear(x.moves)
	clear(x.doubts)
	for lane, row := range rows {
		inputs := data.Inputs(int(row))
		copy(x.nearest.Inputs(lane), inputs)
		if x.outside(inputs) {
			x.move(lane, inputs)
		}
	}
	return true
}

func (x *extrapolator) outside(inputs []float32) bool {
	for j, low := range x.Low {
		if inputs[j] < low || inputs[j] > x.High[j] {
			return true
		}
	}
	return false
}

func (x *extrapolator) move(lane int, inputs []float32) {
	nearest := x.nearest.Inputs(lane)
	var beyond float64 // the furthest that an input is out, in lengths of its range
	for j, low := range x.Low {
		nearest[j] = min(max(inputs[j], low), x.High[j])
		beyond = max(beyond, math.Abs(float64(inputs[j]-nearest[j]))/(float64(x.High[j]-low)+1e-6))
	}
	for target := range x.Trend {
		var here, there float64
		here, x.columns = x.Trend[target].At(nearest, x.columns)
		there, x.columns = x.Trend[target].At(inputs, x.columns)
		const furthest = 1e12 // keeps a square finite in float32
		move := min(max(there-here, -furthest), furthest)
		sd := move / 2
		if !x.Trend[target].BendsBetween(nearest, inputs) { // a straight line is trusted for a while
			sd *= beyond / (beyond + 2)
		}
		x.moves[target][lane] = float32(move)
		x.doubts[target][lane] = float32(sd * sd)
	}
}
