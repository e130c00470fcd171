package forecast

import (
	"context"
	"slices"

	"github.com/mixden/mixden/internal/ensemble"
	"github.com/mixden/mixden/internal/kernel"
	"github.com/mixden/mixden/internal/nn"
	"github.com/mixden/mixden/internal/series"
	"github.com/mixden/mixden/internal/team"
)

// A crew answers questions on several threads, and keeps their buffers between calls.
type crew struct {
	*Model
	workers []*worker
}

type worker struct {
	*ensemble.Predictor
	data *nn.Data
	row  []float32
}

func (m *Model) newCrew() *crew { return &crew{m, make([]*worker, team.Threads(m.threads))} }

func (c *crew) worker(index int) *worker {
	if c.workers[index] == nil {
		e := &c.saved.Ensemble
		c.workers[index] = &worker{e.NewPredictor(), nn.NewData(kernel.Lanes, e.Inputs().Width(), 0, false), make([]float32, c.saved.Design.Inputs(false).Width())}
	}
	return c.workers[index]
}

func (c *crew) ask(ctx context.Context, questions []series.Question) ([]answer, error) {
	answers := make([]answer, len(questions))
	team.Each(len(c.workers), (len(questions)+kernel.Lanes-1)/kernel.Lanes, func(index, tile int) {
		if ctx.Err() != nil {
			return
		}
		w, from := c.worker(index), tile*kernel.Lanes
		rows := w.data.Rows()[:min(kernel.Lanes, len(questions)-from)]
		for lane := range rows {
			answers[from+lane].anchors = make([]series.Anchor, len(c.saved.Transforms))
			c.saved.Design.Encode(w.row, answers[from+lane].anchors, questions[from+lane], c.path)
			copy(w.data.Inputs(lane), w.row)
		}
		w.Forward(w.data, rows)
		for lane := range rows {
			answers[from+lane].pool = slices.Clone(w.Pool(lane))
		}
	})
	return answers, ctx.Err()
}

// appendHorizon appends a question for each step after an origin.
func (m *Model) appendHorizon(questions []series.Question, t *series.Track, origin int) []series.Question {
	for lead := 1; lead <= m.Horizon(); lead++ {
		questions = append(questions, series.Question{Track: t, Origin: origin, Lead: lead})
	}
	return questions
}
