package dataset

import (
	"context"
	"math"
	"slices"

	"github.com/mixden/mixden/internal/glm"
	"github.com/mixden/mixden/internal/rowset"
	"github.com/mixden/mixden/internal/schema"
	"github.com/mixden/mixden/internal/team"
)

// chooseTransforms gives each target the transform under which a regression explains the rows best, as Box and Cox
// (1964) chose theirs. The values alone can't tell: a straight line in a skewed input is skewed too.
func (s *Set) chooseTransforms(ctx context.Context, rows *schema.Rows) error {
	const margin = 3 // nats, by which another has to beat the likelier of a line and a logarithm
	for target, usual := range s.Targets {
		all := append([]*schema.Target{usual}, usual.Alternatives()...)
		if len(all) == 1 {
			continue
		}
		sample := rows.Take(telling(rows, target, usual))
		evidences := make([]float64, len(all))
		team.Each(team.Threads(s.options.Threads), len(all), func(_, i int) {
			evidences[i] = glm.Evidence(ctx, s.problem(target, all[i], sample))
		})
		if err := ctx.Err(); err != nil {
			return err
		}
		plain := slices.IndexFunc(all, func(t *schema.Target) bool { return schema.ShapeOf(&t.Transform) != schema.Asinh })
		evidences[max(plain, 0)] += margin
		best := slices.Index(evidences, slices.Max(evidences))
		evidences[best] -= clearly
		if free := all[best].Unbounded(); free != nil && evidences[best] >= slices.Max(evidences) {
			if s.runsThroughZero(ctx, target, free, sample) {
				all[best] = free
			}
		}
		s.Learned = s.With(target, all[best])
	}
	return nil
}

// clearly is the evidence, in nats, past which no other transform is in question.
const clearly = 10

func (s *Set) problem(target int, t *schema.Target, rows *schema.Rows) *glm.Problem {
	learned, alone := s.Alone(target, t, rows)
	return learned.Regression(learned.Encode(alone, 1))
}

// runsThroughZero reports whether it is mere chance that no value is negative: a straight line meets 0 with its noise
// undiminished, and puts a few rows below it. Near a real limit the noise shrinks, or many rows are missing.
func (s *Set) runsThroughZero(ctx context.Context, target int, free *schema.Target, rows *schema.Rows) bool {
	p := s.problem(target, free, rows)
	model, err := glm.Fit(ctx, p, p.Data.Rows())
	if err != nil || !model.Latent() {
		return false
	}
	zero, _ := free.Cell(0)
	expected := model.RowsBelow(p.Data, zero) * float64(s.Count) / float64(rows.Len())
	return expected > 0.5 && expected < 5
}

// telling returns evenly spaced rows, enough of which have a value that is on no point mass.
func telling(rows *schema.Rows, target int, t *schema.Target) []int {
	const enough, most = 600, 4000
	var known []int
	smooth := 0
	for row := range rows.Len() {
		if !rows.Has(row, target) {
			continue
		}
		known = append(known, row)
		if y := rows.Exact(row, target); !math.IsNaN(y) && !t.OnMass(y) {
			smooth++
		}
	}
	return rowset.Thin[int](known, min(enough*len(known)/max(smooth, 1), most))
}
