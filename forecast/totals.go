package forecast

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/mixden/mixden/internal/calendar"
	"github.com/mixden/mixden/table"
)

// A Group is some of a forecast's series, to be added up.
type Group struct {
	// Labels holds the value that its series have in each of the columns that it was grouped by.
	Labels []string
	// Series lists their indices.
	Series []int
}

// Groups sorts the series by columns of the history that never change within a series, in order of first appearance.
// With no columns, they are all one group.
func (f *Forecast) Groups(by ...string) (groups []Group, err error) {
	columns := make([]*table.Column, len(by))
	for i, name := range by {
		if columns[i], err = f.history.table.Column(name); err != nil {
			return nil, err
		}
	}
	indices := map[string]int{}
	for series, r := range f.records {
		labels := make([]string, len(columns))
		for i, column := range columns {
			if !isStatic(column, f.records[series:series+1]) {
				return nil, fmt.Errorf("column %q changes within %s, so the series can't be grouped by it",
					column.Name(), r.label())
			}
			labels[i] = column.Text(r.rows[0])
		}
		key := fmt.Sprintf("%q", labels)
		if _, ok := indices[key]; !ok {
			indices[key] = len(groups)
			groups = append(groups, Group{Labels: labels})
		}
		group := &groups[indices[key]]
		group.Series = append(group.Series, series)
	}
	return groups, nil
}

// Sum draws n paths of the sum of some series, given by their indices. They are the sums of those that Paths gives
// with the same n and seed, so the totals of any groupings add up. The series must end at the same time.
//
// Under a model of format 1, Paths draws each series apart. Sum still lets them move together.
func (f *Forecast) Sum(ctx context.Context, series []int, n int, seed uint64) (sum *Paths, err error) {
	if len(series) == 0 {
		return nil, errors.New("there are no series to add up")
	}
	for _, index := range series {
		if err := f.checkSeries(index); err != nil {
			return nil, err
		}
		if err := f.checkSameEnd(series[0], index); err != nil {
			return nil, err
		}
	}
	if len(series) == 1 {
		return f.Paths(ctx, series[0], n, seed)
	}
	for _, index := range series {
		paths, err := f.paths(ctx, index, n, seed, f.replay)
		if err != nil {
			return nil, err
		}
		if sum == nil {
			sum = paths
		} else {
			sum.add(paths)
		}
	}
	return sum, nil
}

func (f *Forecast) checkSameEnd(a, b int) error {
	if math.Abs(f.histories[a].end()-f.histories[b].end()) <= calendar.Tolerance {
		return nil
	}
	end := func(series int) string {
		last := f.time(series, f.histories[series].len()-1)
		return f.records[series].label() + " ends at " + f.model.saved.Clock.Format(last)
	}
	return fmt.Errorf("%s and %s, so their forecasts are for other times and can't be added up; "+
		"leave out the series that have ended, or pass --gaps zero if they have been 0 since", end(a), end(b))
}
