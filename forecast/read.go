package forecast

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mixden/mixden/internal/calendar"
	"github.com/mixden/mixden/table"
)

func (f *fitting) readSeries(t *table.Table) error {
	k := &f.common.Keys
	zone := cmp.Or(f.Options.Timezone, k.Time[0].Zone)
	records, err := k.group(t, zone)
	if err != nil {
		return err
	}
	times := make([][]float64, len(records))
	for i, r := range records {
		times[i] = r.times
	}
	clock, err := calendar.Infer(times, k.Time[0].Kind == table.Time, zone)
	if err != nil {
		return fmt.Errorf("column %q: %w", k.Time[0].Name, err)
	}
	f.common.Clock = *clock
	f.panel, err = k.panel(t, records, clock)
	return err
}

// ReadOptions returns the options with which a history or a future is read as the model's training data was.
func (m *Model) ReadOptions() table.Options {
	s := &m.saved
	optional := slices.Concat(s.Keys.Targets, specsOf(&s.Past), specsOf(&s.Static)) // in a future
	opts := table.Options{Specs: slices.Concat(s.Keys.Time, specsOf(&s.Known), optional), Targets: names(optional)}
	if s.Keys.Series != nil {
		opts.Specs = append(opts.Specs, *s.Keys.Series)
	}
	return opts
}

// read places a table's rows on the model's clock.
func (m *Model) read(t *table.Table) (*panel, error) {
	if t == nil {
		return nil, errNoTable
	}
	records, err := m.saved.Keys.group(t, m.saved.Clock.Zone)
	if err != nil {
		return nil, err
	}
	return m.saved.Keys.panel(t, records, &m.saved.Clock)
}
