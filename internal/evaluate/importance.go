package evaluate

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/mixden/mixden/internal/nn"
	"github.com/mixden/mixden/internal/predict"
	"github.com/mixden/mixden/internal/rowset"
	"github.com/mixden/mixden/internal/schema"
	"github.com/mixden/mixden/score"
)

const (
	// diagnosticRows is the most rows, evenly spaced, that Importance and Stress look at.
	diagnosticRows = 5000
	// mostAlone is the most inputs that are all shuffled one by one. More are first shuffled in groups.
	mostAlone = 128
	// keptGroups is how many of those groups go on to be halved.
	keptGroups = 32
)

func thinned(rows *schema.Rows, most int) *schema.Rows {
	return rows.Take(rowset.Thin[int](rowset.Upto(rows.Len()), most))
}

// A Rise is how much worse the scores get when some inputs are shuffled together.
type Rise struct {
	Inputs []int
	// CRPS is 0 if it does not apply. With several targets, each counts in units of its baseline's CRPS.
	CRPS, NLL score.Estimate
}

// Importance returns a Rise for each input, the greatest first. It also reports whether that is by CRPS, and not NLL.
//
// One prediction takes time in proportion to the inputs, so shuffling each of very many would take their square.
// Instead the inputs are shuffled in groups, and only those that matter most are halved, until single inputs are left.
// The others get no Rise.
func Importance(ctx context.Context, model predict.Workers, rows *schema.Rows) (_ []Rise, byCRPS bool, _ error) {
	inputs := len(rows.Inputs)
	size := 1
	if inputs > mostAlone {
		size = (inputs + 2*keptGroups - 1) / (2 * keptGroups)
	}
	groups := slices.Collect(slices.Chunk(rowset.Thin[int](rowset.Upto(inputs), inputs), size))

	// The budget is in predictions of a narrow model; the rounds and the width of a wide one use it up faster.
	const budget, fewestRows = 200_000, 200
	cost := float64(len(groups)+1) * (1 + math.Log2(float64(size))) * (1 + float64(inputs)/200)
	s, err := newShuffler(ctx, model, thinned(rows, min(max(int(budget/cost), fewestRows), diagnosticRows)))
	if err != nil {
		return nil, false, err
	}
	var rises []Rise
	for {
		for _, group := range groups {
			rise, err := s.rise(ctx, group)
			if err != nil {
				return nil, false, err
			}
			rises = append(rises, rise)
		}
		slices.SortStableFunc(rises, func(a, b Rise) int { return cmp.Compare(s.size(b), s.size(a)) })
		if !slices.ContainsFunc(rises, func(r Rise) bool { return len(r.Inputs) > 1 }) {
			return rises, s.units != nil, nil
		}
		rises, groups = halve(rises[:min(len(rises), keptGroups)])
	}
}

// halve returns the rises of single inputs, and the halves of the other groups.
func halve(rises []Rise) (singles []Rise, halves [][]int) {
	for _, r := range rises {
		if n := len(r.Inputs); n == 1 {
			singles = append(singles, r)
		} else {
			halves = append(halves, r.Inputs[:n/2], r.Inputs[n/2:])
		}
	}
	return singles, halves
}

// A shuffler sets the scores of rows with shuffled inputs beside those of the same rows intact. It encodes them once.
type shuffler struct {
	model predict.Workers
	rows  *schema.Rows
	// shuffled equals encoded between calls.
	encoded, shuffled *nn.Data
	// places has each input's places in an encoded row.
	places [][]int
	intact []losses
	// orders has the shuffles, which are the same for every input. Few rows get several.
	orders [][]int
	// units has what to divide each target's CRPS by. It is nil if the CRPS doesn't apply.
	units []float64
}

// losses are the scores of one row, in the units of a Rise.
type losses struct{ crps, nll float64 }

func newShuffler(ctx context.Context, model predict.Workers, rows *schema.Rows) (*shuffler, error) {
	s := &shuffler{
		model:    model,
		rows:     rows,
		encoded:  model.Encode(rows, model.Threads),
		shuffled: model.Encode(rows, model.Threads),
		places:   make([][]int, len(rows.Inputs)),
		units:    crpsUnits(model.Model, rows.Observed),
	}
	for place, input := range model.Encoder.Sources() {
		s.places[input] = append(s.places[input], place)
	}
	const most, enough = 5, 20_000 // shuffles, and cells
	rng := rand.New(rand.NewPCG(0, 0))
	for len(s.orders) == 0 || len(s.orders) < most && len(s.orders)*rows.Len()*len(rows.Inputs) < enough {
		s.orders = append(s.orders, rng.Perm(rows.Len()))
	}
	var err error
	s.intact, err = s.score(ctx)
	return s, err
}

func crpsUnits(model *predict.Model, o *schema.Observed) []float64 {
	for row := range o.Len() {
		if o.From != nil || Censored(o, row) {
			return nil
		}
	}
	baseline := model.Unconditional()
	units := make([]float64, baseline.Dim())
	for target, t := range baseline.Transforms {
		if len(t.Classes) > 0 && !t.Ordered {
			return nil
		}
		var scorer score.Scorer
		scorer.Reset(baseline.Marginal(target))
		var crps score.Estimate
		for row, weight := range o.Weights {
			if y := o.Exact(row, target); !math.IsNaN(y) {
				crps.Add(scorer.Of(y).CRPS, weight)
			}
		}
		units[target] = 1
		if len(units) > 1 && crps.Mean() > 0 {
			units[target] = crps.Mean() * float64(len(units))
		}
	}
	return units
}

func (s *shuffler) size(r Rise) float64 {
	if s.units == nil {
		return r.NLL.Mean()
	}
	return r.CRPS.Mean()
}

// score returns the losses of the shuffled rows.
func (s *shuffler) score(ctx context.Context) ([]losses, error) {
	rows := s.shuffled.Rows()
	all := make([]losses, len(rows))
	err := s.model.EachTile(ctx, len(rows), func(w *predict.Worker, _, from, to int) {
		scorer := scorers.Get()
		defer scorers.Put(scorer)
		w.PredictEncoded(s.shuffled, rows[from:to], func(i int, a predict.Answer) {
			scorer.set(w.Joint(a))
			scores := scorer.score(s.rows.Observed, from+i)
			all[from+i].nll = scores.NLL
			for target, unit := range s.units {
				all[from+i].crps += scores.Targets[target].CRPS / unit
			}
		})
	})
	return all, err
}

// arrange gives each row the values of some inputs from the row at its place in an order.
func (s *shuffler) arrange(inputs, order []int) {
	for row, source := range order {
		to, from := s.shuffled.Inputs(row), s.encoded.Inputs(source)
		for _, input := range inputs {
			for _, place := range s.places[input] {
				to[place] = from[place]
			}
		}
	}
}

func (s *shuffler) rise(ctx context.Context, inputs []int) (Rise, error) {
	defer s.arrange(inputs, rowset.Thin[int](s.encoded.Rows(), s.rows.Len()))
	rises := make([]losses, s.rows.Len())
	for _, order := range s.orders {
		s.arrange(inputs, order)
		scores, err := s.score(ctx)
		if err != nil {
			return Rise{}, err
		}
		for row, after := range scores {
			rises[row].nll += after.nll - s.intact[row].nll
			rises[row].crps += after.crps - s.intact[row].crps
		}
	}
	rise := Rise{Inputs: inputs}
	for row, weight := range s.rows.Weights {
		rise.NLL.Add(rises[row].nll/float64(len(s.orders)), weight)
		rise.CRPS.Add(rises[row].crps/float64(len(s.orders)), weight)
	}
	return rise, nil
}
