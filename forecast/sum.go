package forecast

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/mixden/mixden/internal/calendar"
	"github.com/mixden/mixden/table"
)

// A bucket is the rows of one series within one period.
type bucket struct {
	start float64
	rows  []int
}

// sum makes one row of each series' rows within a period: with the sum of each target, the mean of each other column
// of numbers, and the first row's value of the rest.
func (k *keys) sum(source reshaped, zone *time.Location) (reshaped, error) {
	t := source.long
	records, err := k.group(t, zone)
	if err != nil {
		return source, err
	}
	period := calendar.Periods[k.Sum]
	clock := period.Clock(zone)
	buckets := bucketsOf(records, period, clock)
	var notes []string
	for _, partial := range partialPeriods(k.timesWithTargets(t, records), period, clock) {
		buckets = slices.DeleteFunc(buckets, func(b bucket) bool { return b.start == partial })
		notes = append(notes, fmt.Sprintf("the rows cover only part of the %s from %s, so it is left out",
			k.Sum, clock.Format(partial)))
	}
	if len(buckets) == 0 && t.Len() > 0 {
		return source, errors.New("the rows cover no whole " + k.Sum)
	}
	long, err := k.combine(t, buckets, clock)
	original := func(rows []int) *table.Table {
		var before []int
		for _, row := range rows {
			before = append(before, buckets[row].rows...)
		}
		slices.Sort(before)
		return source.original(before)
	}
	return reshaped{long: long, notes: append(source.notes, notes...), original: original}, err
}

func bucketsOf(records []*record, period calendar.Period, clock *calendar.Clock) (buckets []bucket) {
	for _, r := range records {
		for from := 0; from < len(r.rows); {
			start, end := period.Around(clock.Local(r.times[from]))
			to := from + 1
			for to < len(r.rows) && r.times[to] < float64(end.Unix()) {
				to++
			}
			buckets = append(buckets, bucket{start: float64(start.Unix()), rows: r.rows[from:to]})
			from = to
		}
	}
	return buckets
}

// timesWithTargets returns the distinct times of the rows that have a target, in order.
func (k *keys) timesWithTargets(t *table.Table, records []*record) (times []float64) {
	targets, err := k.targetValues(t)
	if err != nil { // a future has no targets
		return nil
	}
	p := panel{targets: targets}
	for _, r := range records {
		for i, row := range r.rows {
			if p.seen(row) {
				times = append(times, r.times[i])
			}
		}
	}
	slices.Sort(times)
	return slices.Compact(times)
}

// partialPeriods returns the starts of the first and the last period, if the export began or ended within them. That
// shows as a longer wait for the first row, or a longer silence after the last, than any other period has.
func partialPeriods(times []float64, period calendar.Period, clock *calendar.Clock) (starts []float64) {
	const margin = 0.04 // of a period: one day of a month
	var all, waits, silences []float64
	for i := 0; i < len(times); {
		from, to := period.Around(clock.Local(times[i]))
		start := float64(from.Unix())
		end := float64(to.Unix())
		next, _ := slices.BinarySearch(times, end)
		next = max(next, i+1)
		all = append(all, start)
		waits = append(waits, (times[i]-start)/(end-start))
		silences = append(silences, (end-times[next-1])/(end-start))
		i = next
	}
	last := len(all) - 1
	if last < 1 {
		return nil
	}
	if waits[0] > slices.Max(waits[1:])+margin {
		starts = append(starts, all[0])
	}
	if silences[last] > slices.Max(silences[:last])+margin {
		starts = append(starts, all[last])
	}
	return starts
}

// combine makes the table that has a row for each bucket.
func (k *keys) combine(t *table.Table, buckets []bucket, clock *calendar.Clock) (*table.Table, error) {
	firsts := make([]int, len(buckets))
	starts := make([]float64, len(buckets))
	for i, b := range buckets {
		firsts[i] = b.rows[0]
		starts[i] = b.start
	}
	columns := t.Take(firsts).Columns()
	times := k.timeColumns(starts, clock)
	for i, column := range t.Columns() {
		is := func(spec table.Spec) bool { return isNamed(t, column, []string{spec.Name}) }
		timeIndex := slices.IndexFunc(k.Time, is)
		target := slices.IndexFunc(k.Targets, is)
		switch {
		case timeIndex >= 0:
			columns[i] = times[timeIndex]
		case target >= 0:
			numbers, err := column.As(k.Targets[target])
			if err != nil {
				return nil, err
			}
			columns[i] = combineNumbers(numbers, buckets, func(sum, _ float64) float64 { return sum })
		case column.Kind() == table.Number && column.Err() == nil && !slices.ContainsFunc(k.Series, is):
			columns[i] = combineNumbers(column, buckets, func(sum, count float64) float64 { return sum / count })
		}
	}
	return table.New(columns...)
}

// combineNumbers skips blanks, and leaves a bucket blank if it has nothing else.
func combineNumbers(column *table.Column, buckets []bucket, of func(sum, count float64) float64) *table.Column {
	results := make([]float64, len(buckets))
	for i, b := range buckets {
		var sum, count float64
		for _, row := range b.rows {
			if value := column.Floats()[row]; !math.IsNaN(value) {
				sum += value
				count++
			}
		}
		results[i] = math.NaN()
		if count > 0 {
			// Rounding keeps a sum of cents in cents, and the mean of equal values equal to them.
			results[i], _ = strconv.ParseFloat(strconv.FormatFloat(of(sum, count), 'g', 14, 64), 64)
		}
	}
	return table.Numbers(column.Name(), results)
}
