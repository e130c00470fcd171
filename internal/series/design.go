package series

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/mixden/mixden/internal/check"
	"github.com/mixden/mixden/internal/nn"
)

// Limits on a design, far above real use.
const (
	MaxHorizon    = 10_000
	MaxWindow     = 10_000
	MaxSeasons    = 3
	MaxSeason     = 1_000_000
	maxRegressors = 2000
)

// A Design says how series become rows. It is stored in the model file.
type Design struct {
	Horizon int   `json:"horizon"`
	Window  int   `json:"window"`
	Seasons []int `json:"seasons,omitempty"` // ascending, in steps
	// Mature is the age from which the filter has settled. Younger origins have spreads of their own.
	Mature int `json:"mature"`
	// Tapered gives the earliest changes less of a say in the drift. Files of format 1 were fitted without it.
	Tapered bool `json:"tapered,omitempty"`
	// Typical has an element for each target, from the function of that name.
	Typical []float64 `json:"typical"`
	// Gains bring each regressor and each piece of context to a size of about 1.
	Gains []float32 `json:"gains"`

	layout     Layout
	regressors int
}

// A Layout describes what a Series holds.
type Layout struct {
	// Lowest is each target's lower limit, or -Inf.
	Lowest              []float64
	Past, Known, Static nn.Inputs
	Calendar            int
}

// CheckSeasons says what is wrong with a list of seasons.
func CheckSeasons(seasons []int) error {
	errs := []error{check.Within("the number of seasons", len(seasons), 0, MaxSeasons)}
	for _, season := range seasons {
		errs = append(errs, check.Within("a season's length", season, 2, MaxSeason))
	}
	return cmp.Or(errs...)
}

// Check says what is wrong with the design's lengths.
func (d *Design) Check() error {
	return cmp.Or(
		check.Within("the horizon", d.Horizon, 1, MaxHorizon),
		check.Within("the window", d.Window, 1, MaxWindow),
		CheckSeasons(d.Seasons))
}

// Prepare checks the design, and makes it ready for series of the given layout.
func (d *Design) Prepare(layout Layout) error {
	if err := d.Check(); err != nil {
		return err
	}
	scaled := len(d.Typical) > 0 && len(d.Typical) == len(layout.Lowest) && slices.Min(d.Typical) > 0
	if !slices.IsSorted(d.Seasons) || !scaled {
		return errors.New("its seasons or its scales are wrong")
	}
	d.layout = layout
	blank := func(width int) Columns { return Columns{width, make([]float32, width)} }
	sample := d.Track(Series{
		Values:   slices.Repeat([][]float64{{0}}, len(d.Typical)),
		Past:     blank(layout.Past.Width()),
		Known:    blank(layout.Known.Width()),
		Calendar: blank(layout.Calendar),
		Static:   blank(layout.Static.Width()),
	})
	d.regressors = len(d.appendRegressors(nil, sample, 0, 1))
	if d.regressors > maxRegressors {
		return fmt.Errorf("the targets and the other columns make %d regressors, and the limit is %d; "+
			"leave some columns out with --ignore", d.regressors, maxRegressors)
	}
	numbers := d.regressors + len(d.Typical)*contextOfTarget + contextOfRow
	if d.Gains == nil {
		d.Gains = slices.Repeat([]float32{1}, numbers)
	}
	if len(d.Gains) != numbers {
		return errors.New("its gains don't fit its columns")
	}
	return nil
}

// Inputs returns the layout of a row for an LSTM, or for a dense network, to which the window is just more numbers.
func (d *Design) Inputs(lstm bool) nn.Inputs {
	l := &d.layout
	in := nn.Inputs{Steps: d.Window, Channels: len(d.Typical) + 1 + continuous(l.Past) + continuous(l.Known),
		Numbers: len(d.Gains), Levels: slices.Concat(l.Past.Levels, l.Known.Levels, l.Static.Levels)}
	if !lstm {
		return nn.Inputs{Numbers: in.Continuous(), Levels: in.Levels}
	}
	return in
}

// continuous returns the number of a step's encoded values that come before its category codes.
func continuous(in nn.Inputs) int { return in.Numbers + in.Flags }

// A Question is one row: a track's value, Lead steps after the step Origin.
type Question struct {
	*Track
	Origin, Lead int
}

// An Anchor puts a row's prediction in its place: the target is Center + Spread·z, for the network's z.
type Anchor struct {
	Center, Spread float64
	Rival          Rival
}

// FitGains sets the Gains from a sample of the training rows.
func (d *Design) FitGains(sample []Question, path *Path) {
	const mostGain = 20
	squares := make([]float32, len(d.Gains))
	in := d.Inputs(true)
	row := make([]float32, in.Width())
	for _, q := range sample {
		d.Encode(row, nil, q, path)
		for i, x := range row[in.Steps*in.Channels:][:len(squares)] {
			squares[i] += x * x / float32(len(sample))
		}
	}
	for i, square := range squares {
		d.Gains[i] = min(1/sqrt(square), mostGain)
	}
}
