package query

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"reflect"
	"slices"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/forecast"
	"github.com/mixden/mixden/table"
)

// DefaultPaths is the number of paths that a summary rests on, where [forecast.MaxPathValues] allows so many.
const DefaultPaths = 2000

// Paths says how to draw sample paths from a forecast, and what to make of them.
type Paths struct {
	// Count is the number of paths for each series. Where they are summarised, the default is [DefaultPaths].
	Count int    `json:"paths,omitzero"`
	Seed  uint64 `json:"seed,omitzero"`
	// Over is "total", "max" or "min": the summary of each path that the query is asked about. If it is empty,
	// Count asks for the paths themselves.
	Over string `json:"over,omitzero"`
	// Span is the steps to summarise. The default is all of them.
	Span Span `json:"span,omitzero"`
	// Total asks about the sum of all the series. TotalBy asks about a sum for each value of some columns of the
	// history, such as a region. With neither Over nor Count, the query is asked about each step of each sum.
	Total   bool     `json:"total,omitzero"`
	TotalBy []string `json:"total_by,omitzero"`
}

// IsZero reports whether nothing is set, so that no paths need be drawn.
func (p Paths) IsZero() bool { return reflect.ValueOf(p).IsZero() }

// Lists reports whether the result is the paths themselves, and not answers about them.
func (p Paths) Lists() bool { return p.Over == "" && p.Count > 0 }

func (p Paths) adds() bool { return p.Total || len(p.TotalBy) > 0 }

// A Span is the steps from First to Last, which count from 1.
type Span struct {
	First int `json:"first"`
	Last  int `json:"last"`
}

var summaries = map[string]func(paths *forecast.Paths, target, from, to int) dist.Mixture{
	"total": (*forecast.Paths).Total,
	"max":   (*forecast.Paths).Max,
	"min":   (*forecast.Paths).Min,
}

// Validate says what is wrong with the settings, as far as that can be told without a forecast.
func (p Paths) Validate() error {
	switch {
	case p.Over != "" && summaries[p.Over] == nil:
		return fmt.Errorf("there is no summary %q; choose from total, max, min", p.Over)
	case p.Span != (Span{}) && p.Over == "":
		return errors.New("--span needs --over")
	case p.Span != (Span{}) && (p.Span.First < 1 || p.Span.Last < p.Span.First):
		return errors.New("a span runs from a first step to a last one, which count from 1")
	case p.Count < 0:
		return errors.New("the number of paths can't be negative")
	case p.Total && len(p.TotalBy) > 0:
		return errors.New("--total adds up all the series, and --total-by each group of them; choose one")
	case p.Count == 0 && p.Over == "" && !p.adds():
		return errors.New("only --paths, --over and --total draw random numbers, so --seed needs one of them")
	}
	return nil
}

// Paths yields a part for each series of a forecast, or for each sum of series, from its sample paths. Quantiles don't
// add, so this is the way to ask about a total or a peak.
//
// With p.Over, a part is one row: the series, the span's first time, its number of steps, and the answers for a target
// T under the name T_total, T_max or T_min. With p.Count alone, a part has a row for each step of each path, and
// the query must ask nothing. With neither, it has a row of answers for each step of a sum.
func (q Query) Paths(ctx context.Context, f *forecast.Forecast, p Paths) iter.Seq2[*table.Table, error] {
	return stream(func(emit func(*table.Table) error) error {
		if err := q.checkPaths(f, p); err != nil {
			return err
		}
		groups, steps, err := p.groups(f)
		if err != nil {
			return err
		}
		q.Keep = slices.Concat(columnNames(steps), q.Keep)
		if !p.adds() { // a sum of series has no one value of a column
			steps, err = q.withReads(steps, f)
			if err != nil {
				return err
			}
		}
		count := cmp.Or(p.Count, min(DefaultPaths, max(forecast.MaxPathValues/f.Horizon()/len(f.Targets()), 1)))
		for i, series := range groups {
			paths, err := f.Sum(ctx, series, count, p.Seed)
			if err != nil {
				return err
			}
			s := seriesPaths{Paths: paths, targets: f.Targets(), steps: steps.Take(rowsOf(i, f.Horizon()))}
			part, err := s.answer(ctx, q, p)
			if err != nil {
				return err
			}
			if err := emit(part); err != nil {
				return err
			}
		}
		return nil
	})
}

// withReads returns a forecast's keys, and the columns that the query reads.
func (q Query) withReads(keys *table.Table, f *forecast.Forecast) (*table.Table, error) {
	p, err := newPlan(q, numericTargets(f.Targets()))
	if err != nil {
		return nil, err
	}
	return withColumns(keys, f, headingNames(p.reads))
}

// groups returns the series that are added up for each part, and a table that labels each step of each part.
func (p Paths) groups(f *forecast.Forecast) (series [][]int, steps *table.Table, err error) {
	if !p.adds() {
		for i := range f.Series() {
			series = append(series, []int{i})
		}
		return series, f.Keys(), nil
	}
	groups, err := f.Groups(p.TotalBy...)
	if err != nil {
		return nil, nil, err
	}
	for _, group := range groups {
		series = append(series, group.Series)
	}
	steps, err = f.GroupKeys(p.TotalBy...)
	return series, steps, err
}

func (q Query) checkPaths(f *forecast.Forecast, p Paths) error {
	if err := cmp.Or(p.Validate(), q.Validate()); err != nil {
		return err
	}
	switch {
	case len(q.Given) > 0:
		return errors.New("--paths, --over and --total can't go with --given")
	case p.Span.Last > f.Horizon():
		return fmt.Errorf("--span ends at step %d, and the horizon is %d", p.Span.Last, f.Horizon())
	case p.Lists():
		_, err := q.rowsOnly("whole paths")
		return err
	}
	return nil
}

// rowsOf returns the rows of a forecast that belong to one series.
func rowsOf(series, horizon int) []int {
	rows := make([]int, horizon)
	for step := range rows {
		rows[step] = series*horizon + step
	}
	return rows
}

// seriesPaths is the paths of one series or sum, with a row of data for each step.
type seriesPaths struct {
	*forecast.Paths
	targets []string
	steps   *table.Table
}

func (s seriesPaths) answer(ctx context.Context, q Query, p Paths) (*table.Table, error) {
	switch {
	case p.Lists():
		return s.list()
	case p.Over != "":
		return s.summarise(ctx, q, p)
	}
	mixtures := make([][]dist.Mixture, len(s.targets))
	for target := range mixtures {
		for step := range s.steps.Len() {
			mixtures[target] = append(mixtures[target], s.Total(target, step, step+1))
		}
	}
	return q.Describe(ctx, s.steps, s.targets, mixtures)
}

// list returns a row for each step of each path.
func (s seriesPaths) list() (*table.Table, error) {
	var steps []int
	var numbers []float64
	values := make([][]float64, len(s.targets))
	for path := range s.Len() {
		for step := range s.steps.Len() {
			steps = append(steps, step)
			numbers = append(numbers, float64(path))
		}
		for target := range values {
			values[target] = append(values[target], s.Path(path, target)...)
		}
	}
	columns := append(s.steps.Take(steps).Columns(), table.Numbers("path", numbers))
	for target, name := range s.targets {
		columns = append(columns, table.Numbers(name, values[target]))
	}
	return newResult(columns)
}

// summarise returns one row, with the answers for the summary of a span.
func (s seriesPaths) summarise(ctx context.Context, q Query, p Paths) (*table.Table, error) {
	from := max(p.Span.First-1, 0)
	to := cmp.Or(p.Span.Last, s.steps.Len())
	var names []string
	var mixtures [][]dist.Mixture
	for target, name := range s.targets {
		names = append(names, name+"_"+p.Over)
		mixtures = append(mixtures, []dist.Mixture{summaries[p.Over](s.Paths, target, from, to)})
	}
	answers, err := q.Describe(ctx, s.steps.Take([]int{from}), names, mixtures)
	if err != nil {
		return nil, err
	}
	length := table.Numbers("steps", []float64{float64(to - from)})
	return newResult(slices.Insert(answers.Columns(), len(q.Keep), length))
}
