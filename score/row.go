package score

import (
	"sync"

	"github.com/mixden/mixden/dist"
)

// A Row holds the scores of one prediction against its observed value.
type Row struct {
	Value     float64
	NLL, CRPS float64
	// Brier is [ClassRow.Brier] if the target is a class.
	Brier float64
	// For a periodic target, Mean and Median are on the turn that is nearest to the Value.
	Mean, Median float64
	// Width90 is the width of the central 90% interval.
	Width90 float64
	// PIT runs from P(Y < Value) to P(Y ≤ Value). Its ends differ if the value has a mass of its own.
	PIT dist.Interval
}

// Of scores the prediction m against the observed y, to the accuracy of a [dist.Sketch].
func Of(m dist.Mixture, y float64) Row {
	s := scorers.Get().(*Scorer)
	defer scorers.Put(s)
	s.Reset(m)
	return s.Of(y)
}

var scorers = sync.Pool{New: func() any { return new(Scorer) }}

// A Scorer is [Of] in two steps, so that one distribution, such as a baseline, is scored quickly against many values.
// The zero Scorer is ready for Reset. It must not be copied, and belongs to one goroutine.
type Scorer struct {
	sketch    dist.Sketch
	transform *dist.Transform
	// summary is the part of a Row that doesn't depend on the value.
	summary Row
	chances []float64
}

// Reset sets the distribution, whose components must not change while it is in use.
func (s *Scorer) Reset(m dist.Mixture) {
	s.sketch.Reset(m)
	s.transform = m.Transform
	s.chances = appendChances(s.chances[:0], m)
	s.summary = Row{Mean: s.sketch.Mean(), Median: s.sketch.Quantile(0.5)}
	if m.Transform.Periodic() {
		s.summary.Width90 = m.Central(0.9).Width()
	} else {
		s.summary.Width90 = s.sketch.Quantile(0.95) - s.sketch.Quantile(0.05)
	}
}

// Of scores the distribution against the observed y.
func (s *Scorer) Of(y float64) Row {
	logProb, pit := s.sketch.Observe(y)
	row := s.summary
	row.Value = y
	row.NLL = -logProb
	row.CRPS = s.sketch.CRPS(y)
	row.PIT = pit
	if len(s.chances) > 0 {
		row.Brier = ClassRow{Chances: s.chances, Class: int(y)}.Brier()
	}
	if s.transform.Periodic() {
		row.Mean = y + s.transform.Gap(row.Mean, y)
		row.Median = y + s.transform.Gap(row.Median, y)
	}
	return row
}

func pit(m dist.Mixture, y float64) dist.Interval {
	return dist.Interval{Low: m.PIT(y, 0), High: m.PIT(y, 1)}
}

// Coverage returns how much of the value lies in the central interval with the given level: 1 or 0 for a continuous
// value. A value with a mass of its own counts by the share of that mass which the interval needs. The mean over many
// rows of a calibrated model is then the level, even for counts or a target that is mostly 0.
func (r Row) Coverage(level float64) float64 { return centralShare(r.PIT, level) }

// Coverage is [Row.Coverage] for the prediction m and the observed y.
func Coverage(m dist.Mixture, y, level float64) float64 { return centralShare(pit(m, y), level) }

func centralShare(pit dist.Interval, level float64) float64 {
	central := dist.Interval{Low: (1 - level) / 2, High: (1 + level) / 2}
	if pit.Width() > 0 {
		return overlap(pit, central) / pit.Width()
	}
	return indicator(central.Contains(pit.Low))
}

func overlap(a, b dist.Interval) float64 { return max(min(a.High, b.High)-max(a.Low, b.Low), 0) }

func indicator(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}
