package forecast

import (
	"math"
	"slices"
	"time"

	"github.com/mixden/mixden/internal/calendar"
	"github.com/mixden/mixden/internal/effects"
	"github.com/mixden/mixden/table"
)

const daysInYear = 365.2425

// features returns what may have an effect on a series, over its history and the horizon.
func (s *saved) features(h *history, horizon int) (features []effects.Feature) {
	steps := h.len() + horizon
	for i, in := range s.Known.Inputs {
		cells := h.known[i][:min(steps, len(h.known[i]))]
		switch {
		case in.Kind == table.Category:
			features = append(features, categoryFeatures(in.Name, cells, s.Pool.Usual[in.Name])...)
		case slices.Contains(s.Flags, in.Name):
			features = append(features, effects.Flag(in.Name, raws(cells)))
		case in.Kind == table.Number:
			features = append(features, effects.Quantity(in.Name, raws(cells), h.len())...)
		}
	}
	return append(features, s.calendarFeatures(h.record.start, steps)...)
}

func raws(cells []cell) []float64 {
	values := make([]float64, len(cells))
	for step, c := range cells {
		values[step] = c.raw
	}
	return values
}

// categoryFeatures returns one for each category but the usual one. If they are many, they are optional.
func categoryFeatures(column string, cells []cell, usual string) []effects.Feature {
	const most = 60
	names := map[string]string{} // by label
	features := effects.Events(column, len(cells), false, func(dst []string, step int) []string {
		label := cells[step].label
		name, ok := names[label]
		if !ok && label != "" && table.Fold(label) != table.Fold(usual) {
			name = column + " = " + table.Fold(label)
		}
		names[label] = name
		if name == "" {
			return dst
		}
		return append(dst, name)
	})
	for i := range features {
		features[i].Optional = len(features) > most
	}
	return features
}

// usualCategories returns the commonest category of each known column that has categories. A blank counts as one.
func (s *saved) usualCategories(t *table.Table) (map[string]string, error) {
	known, err := s.newSource(&s.Known, t)
	if err != nil {
		return nil, err
	}
	usual := map[string]string{}
	for i, column := range known.columns {
		if column.codes == nil {
			continue
		}
		counts := make([]int, len(column.levels)+1)
		for _, code := range column.codes {
			counts[code+1]++
		}
		most := counts[0]
		for code, level := range column.levels {
			name := s.Known.Inputs[i].Name
			if counts[code+1] > most || counts[code+1] == most && level < usual[name] {
				most = counts[code+1]
				usual[name] = level
			}
		}
	}
	return usual, nil
}

// isDaily reports whether each step lies within one day.
func (s *saved) isDaily() bool { return s.Clock.PerYear() > daysInYear/2 }

// calendarFeatures returns the dates and the holidays of so many steps from a position.
func (s *saved) calendarFeatures(start float64, steps int) (features []effects.Feature) {
	const fewestDays = 60 // for a day of the month to come twice
	dated := s.isDaily() && float64(steps) > fewestDays*s.Clock.PerYear()/daysInYear
	holidays := s.Pool.holiday != nil && s.Clock.PerYear() >= 4
	if !dated && !holidays {
		return nil
	}
	times := make([]time.Time, steps+1)
	for step := range times {
		times[step] = s.Clock.Local(s.Clock.Time(start + float64(step)))
		if s.Clock.Unit == calendar.Month {
			times[step] = times[step].AddDate(0, 0, 1-times[step].Day())
		}
	}
	if dated {
		features = effects.Dates(times[:steps])
	}
	if !holidays {
		return features
	}
	days := func(step int) int {
		if s.isDaily() {
			return 1
		}
		return int(math.Round(times[step+1].Sub(times[step]).Hours() / 24))
	}
	return append(features, effects.Holidays(times[:steps], days, s.Pool.holiday)...)
}
