// Package portfolio predicts the total of a target over many rows: a year's claims on a book of policies, or the cost
// of a list of jobs.
//
// Noise is independent from row to row, and mostly cancels in a total. Doubt about the model does not, since a model
// that is too high for one row is too high for the rows like it. In a total of more rows than the model was trained
// on, that doubt is most of the spread.
//
// Rows are added a chunk at a time. Memory grows with the number of groups, and not with the number of rows.
package portfolio

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/check"
	"github.com/mixden/mixden/internal/team"
	"github.com/mixden/mixden/query"
	"github.com/mixden/mixden/table"
)

const (
	// MinDraws is the least that Options.Draws can be.
	MinDraws = 100
	// MaxDraws is the most.
	MaxDraws = 1_000_000
	// MaxValues is the most that the number of groups, times the targets, times Options.Draws can be.
	MaxValues = 100_000_000
)

// Options are the flags of mixden predict --over total. The zero Options give one total of all the rows.
type Options struct {
	// By names columns. Rows that agree in all of them make a group, with a total of its own.
	By []string `json:"by,omitzero"`
	// Draws is the number of simulated totals that give a group's distribution its shape. The default is 10,000, or
	// 2,000 with By.
	Draws int    `json:"draws,omitzero"`
	Seed  uint64 `json:"seed,omitzero"`
	// Threads is the most to use. The default is one for each core.
	Threads int `json:"-"`
}

// Validate says what is wrong with the options, as far as that can be told without a model.
func (o Options) Validate() error {
	if o.Draws == 0 {
		return nil
	}
	return check.Within("the number of draws", o.Draws, MinDraws, MaxDraws)
}

// A Portfolio adds up a model's predictions. It belongs to one goroutine. Its results don't depend on where the chunks
// end, or on the number of threads.
type Portfolio struct {
	model     *mixden.Model
	opts      Options
	design    *design
	members   []bool // whether each is a regression
	surprises *mixden.Surprises

	keys   *keys
	groups []*group
	rows   int
}

// New returns a Portfolio with no rows. The total of a target with two classes is the count of the second.
func New(model *mixden.Model, opts Options) (*Portfolio, error) {
	if err := opts.Validate(); err != nil {
		return nil, err
	}
	for _, target := range model.Info().Targets {
		if target.Transform.Periodic() || len(target.Transform.Classes) > 2 {
			return nil, fmt.Errorf("target %q has no total: it wraps around, or has more than two classes", target.Name)
		}
	}
	if opts.Draws == 0 && len(opts.By) > 0 {
		opts.Draws = 2000
	}
	opts.Draws = cmp.Or(opts.Draws, 10_000)
	opts.Threads = team.Threads(opts.Threads)
	return &Portfolio{
		model:     model.WithThreads(opts.Threads),
		opts:      opts,
		design:    newDesign(model),
		members:   regressions(model.Info().Members),
		surprises: model.NewSurprises(),
		keys:      newKeys(opts.By),
	}, nil
}

// Add adds the rows of t. After an error, the Portfolio is of no further use.
func (p *Portfolio) Add(ctx context.Context, t *table.Table) error {
	if err := p.surprises.Add(t); err != nil {
		return err
	}
	places, err := p.keys.place(t)
	if err != nil {
		return err
	}
	if most := MaxValues / p.opts.Draws / len(p.model.Targets()); p.keys.len() > most {
		return fmt.Errorf("there are over %d groups, the most that %d draws allow; use fewer of either", most, p.opts.Draws)
	}
	for len(p.groups) < p.keys.len() {
		p.groups = append(p.groups, p.newGroup(len(p.groups)))
	}
	inputs, err := p.design.read(t)
	if err != nil {
		return err
	}
	for part, err := range p.model.PredictParts(ctx, t) {
		if err != nil {
			return err
		}
		p.addPart(ctx, part, inputs, places[part.Start():][:part.Len()])
		p.rows += part.Len()
	}
	return ctx.Err()
}

// addPart measures the rows in parallel, and then adds them to each group in order.
func (p *Portfolio) addPart(ctx context.Context, part *mixden.Prediction, inputs *inputs, places []int) {
	targets := len(p.model.Targets())
	terms := make([]term, part.Len()*targets) // [row][target]
	meters := make([]meter, p.opts.Threads)
	const run = 64
	team.Each(len(meters), (part.Len()+run-1)/run, func(worker, task int) {
		m := &meters[worker]
		for row := task * run; row < min((task+1)*run, part.Len()); row++ {
			part.JointInto(&m.joint, row)
			m.source.Seed(p.opts.Seed, uint64(p.rows+row))
			for target := range targets {
				terms[row*targets+target] = m.measure(target, p.members)
			}
		}
	})
	team.Each(len(meters), len(meters), func(worker, shard int) {
		m := &meters[worker]
		for row, place := range places {
			if place%len(meters) != shard || ctx.Err() != nil {
				continue
			}
			m.point = inputs.point(m.point.features, part.Start()+row)
			m.point.beyond = m.point.beyond || part.Novelty(row) > 1
			p.groups[place].add(m, terms[row*targets:][:targets], func() { part.JointInto(&m.joint, row) })
		}
	})
}

// Memory returns the most bytes that so many groups will take, roughly.
func (p *Portfolio) Memory(groups int) int64 {
	const (
		featureBytes = 100      // an input's entries in a group's sums
		totalBytes   = 16 << 10 // a total's mixture
		copies       = 8        // of the draws, while a total is made
	)
	draws := 8 * int64(p.opts.Draws)
	each := draws + totalBytes + featureBytes*int64(len(p.design.specs))
	return int64(groups)*int64(len(p.model.Targets()))*each + copies*draws*int64(p.opts.Threads)
}

// Notes is [mixden.Prediction.Notes] for all the rows so far.
func (p *Portfolio) Notes() []string { return p.surprises.Notes() }

// A Total is the distribution of one target's sum over a group of rows.
type Total struct {
	dist.Mixture
	// Noise is the standard deviation that more training data would not remove, and Doubt that which is uncertainty
	// about the model. They take the place of the Mixture's NoiseSD and ModelSD.
	Noise, Doubt float64
}

// Keys returns a row for each group, in order of first appearance, with its values of Options.By and then its number of
// rows, as "rows".
func (p *Portfolio) Keys() (*table.Table, error) {
	rows := make([]float64, len(p.groups))
	for i, g := range p.groups {
		rows[i] = float64(g.rows)
	}
	return table.New(append(p.keys.columns(), table.Numbers("rows", rows))...)
}

// Totals returns the totals of the rows so far: [target][group].
func (p *Portfolio) Totals(ctx context.Context) ([][]Total, error) {
	if p.rows == 0 {
		return nil, errors.New("there are no rows to add up")
	}
	totals := make([][]Total, len(p.model.Targets()))
	for target, info := range p.model.Info().Targets {
		totals[target] = make([]Total, len(p.groups))
		team.Each(p.opts.Threads, len(p.groups), func(_, i int) {
			if ctx.Err() == nil {
				totals[target][i] = p.groups[i].total(target, info.Transform)
			}
		})
	}
	return totals, ctx.Err()
}

// Answer returns [Portfolio.Keys] and the answers to q for each total. Those for a target T are named as if for a
// target T_total, such as T_total_mean.
func (p *Portfolio) Answer(ctx context.Context, q query.Query) (*table.Table, error) {
	if err := Check(q); err != nil {
		return nil, err
	}
	totals, err := p.Totals(ctx)
	if err != nil {
		return nil, err
	}
	keys, err := p.Keys()
	if err != nil {
		return nil, err
	}
	columns := keys.Columns()
	for target, name := range p.model.Targets() {
		answers, err := describe(ctx, q, keys, name+"_total", totals[target])
		if err != nil {
			return nil, err
		}
		columns = append(columns, answers...)
	}
	return table.New(columns...)
}

func describe(ctx context.Context, q query.Query, keys *table.Table, name string, totals []Total) (
	[]*table.Column, error,
) {
	var mixtures []dist.Mixture
	own := map[string][]float64{} // the answers that the Mixture doesn't know
	for _, total := range totals {
		mixtures = append(mixtures, total.Mixture)
		own[name+"_noise_sd"] = append(own[name+"_noise_sd"], total.Noise)
		own[name+"_model_sd"] = append(own[name+"_model_sd"], total.Doubt)
	}
	answers, err := q.Describe(ctx, keys, []string{name}, [][]dist.Mixture{mixtures})
	if err != nil {
		return nil, err
	}
	columns := answers.Columns()
	for i, column := range columns {
		if values, ok := own[column.Name()]; ok {
			columns[i] = table.Numbers(column.Name(), values)
		}
	}
	return columns, nil
}

// Check returns an error if q asks what only single rows can answer.
func Check(q query.Query) error {
	switch {
	case len(q.Keep) > 0:
		return errors.New("a total has no one row to keep columns of; group the rows by them instead")
	case len(q.Given) > 0 || len(q.Conformal) > 0:
		return errors.New("a total can't be given a target's value, and has no conformal interval")
	}
	ofRows := []string{"heaviest", "log_density", "pit", "joint_log_density", "covariance", "correlation", "novelty"}
	for _, name := range q.Stats {
		if slices.Contains(ofRows, name) {
			return fmt.Errorf("a total has no statistic %q", name)
		}
	}
	return q.Validate()
}
