package server

import (
	"context"
	"encoding/json"
)

// An evaluateRequest is the text of a table that has the targets. The answer's one row is as mixden eval's JSON.
type evaluateRequest struct{ tableText }

// scoringWork is the cost of scoring one target of a row, for the model and the baseline.
const scoringWork = 200

func (r *evaluateRequest) answer(ctx context.Context, c *call) error {
	rows, work, err := r.measure(c)
	if err != nil {
		return err
	}
	targets := float64(len(c.about.Targets))
	work.work += c.predicting(rows, scoringWork*targets).work
	work.memory += rows * c.predicting(1, 0).memory // the scores of classes and lifetimes rank all the rows
	const bytesForTarget = 64 << 10
	if err := c.admit(ctx, result{rows: 1, valueBytes: bytesForTarget * targets}, work); err != nil {
		return err
	}
	data, err := r.read(ctx, c)
	if err != nil {
		return err
	}
	scores, err := c.table.model.Evaluate(ctx, data)
	if err != nil {
		return err
	}
	c.rows = scores.Rows
	c.notes = append(c.notes, scores.Notes...)
	scores.Notes = nil
	return json.NewEncoder(c.reply).Encode(scores)
}
