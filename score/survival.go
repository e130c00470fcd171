package score

import (
	"cmp"
	"math"
	"slices"

	"github.com/mixden/mixden/dist"
)

// A Lifetime is a prediction for a value that may be censored or truncated. The value need not be a time.
type Lifetime struct {
	Prediction dist.Mixture
	// The value lies from Low to High. They are equal if it is exact, and High is +Inf if it is censored on the right.
	Low, High float64
	// Window is the range outside which the row would never have been recorded, or nil if there is none.
	Window *dist.Interval
	Weight float64
}

// ended reports whether the row has an event: a value that is known to be finite.
func (l *Lifetime) ended() bool { return !math.IsInf(l.High, 1) }

func (l *Lifetime) window() dist.Interval {
	if l.Window == nil {
		return dist.Interval{Low: math.Inf(-1), High: math.Inf(1)}
	}
	return *l.Window
}

// recorded returns the function that turns P(Y ≤ t) into the same chance given that Y lies in the Window.
func (l *Lifetime) recorded() func(p float64) float64 {
	if l.Window == nil {
		return func(p float64) float64 { return p }
	}
	span := chanceSpan(l.Prediction, l.Window.Low, l.Window.High)
	return func(p float64) float64 { return min(max((p-span.Low)/max(span.Width(), 1e-300), 0), 1) }
}

// chanceSpan returns the interval from P(Y < low) to P(Y ≤ high).
func chanceSpan(m dist.Mixture, low, high float64) dist.Interval {
	span := dist.Interval{Low: 0, High: 1}
	if !math.IsInf(low, -1) {
		span.Low = m.PIT(low, 0)
	}
	if !math.IsInf(high, 1) {
		span.High = m.PIT(high, 1)
	}
	return span
}

// SurvivalSummary holds the scores that stay valid under censoring, provided that the censoring says nothing about a
// row's value. The Brier score and the Kaplan-Meier curves also need it not to depend on the inputs.
type SurvivalSummary struct {
	// Concordance is Harrell's C. Among the pairs of rows whose order is known, it is the share that the predictions
	// put in that order: 0.5 for a guess, and 1 at best. It is 0.5 if there is no such pair.
	Concordance float64 `json:"concordance"`
	// Brier is the squared error of the chance of passing a time, with rows weighted for censoring (Graf et al. 1999),
	// averaged over the times of the Curves.
	Brier float64 `json:"brier,omitzero"`
	// Calibration tests whether events come as often as they are predicted to.
	Calibration EventTest `json:"calibration"`
	// Curves has a curve for all the rows and then, if they can be told apart, one for each third of them by risk.
	// It and Brier are left out unless all censoring is on the right, and all rows have the same Window.
	Curves []Curve `json:"curves,omitempty"`
}

// Survival scores predictions of values that are censored or truncated. With no rows, the result is zero.
func Survival(rows []Lifetime) SurvivalSummary {
	if len(rows) == 0 {
		return SurvivalSummary{}
	}
	times := curveTimes(rows)
	subjects := make([]subject, len(rows))
	lengths := make([]float64, len(rows))
	for i, row := range rows {
		subjects[i], lengths[i] = newSubject(row, times)
	}
	groups := riskGroups(subjects, lengths)
	summary := SurvivalSummary{Concordance: Concordance(rows, lengths), Calibration: testEvents(groups)}
	if times != nil && hasCurves(rows) {
		summary.Brier = brier(subjects, times)
		summary.Curves = curves(subjects, groups, times)
	}
	return summary
}

// A subject is a Lifetime with its chance of having ended by each of some times, given that it was recorded.
type subject struct {
	Lifetime
	chances []float64
}

// newSubject also returns a length to rank the row by. That is the area under its survival curve over the times, which
// doesn't depend on what it says of times that no row reached. With no times it is the median.
func newSubject(row Lifetime, times []float64) (s subject, length float64) {
	s.Lifetime = row
	if times == nil {
		return s, row.Prediction.Median()
	}
	recorded := row.recorded()
	for _, t := range times {
		survival := row.Prediction.Survival(t)
		length += survival
		s.chances = append(s.chances, recorded(1-survival))
	}
	return s, length
}

// riskGroups splits the rows into thirds by their predicted lengths, the shortest first. It returns one group if the
// rows are few or their predictions tie.
func riskGroups(rows []subject, lengths []float64) [][]subject {
	const fewest = 20 // rows in a group
	sorted := slices.Sorted(slices.Values(lengths))
	cuts := []float64{sorted[len(sorted)/3], sorted[2*len(sorted)/3]}
	groups := make([][]subject, len(cuts)+1)
	for i, length := range lengths {
		group, _ := slices.BinarySearch(cuts, length)
		groups[group] = append(groups[group], rows[i])
	}
	groups = slices.DeleteFunc(groups, func(group []subject) bool { return group == nil })
	if slices.ContainsFunc(groups, func(group []subject) bool { return len(group) < fewest }) {
		return [][]subject{rows}
	}
	return groups
}

// Concordance returns Harrell's C for predicted lengths, or for any numbers that should rise with the values. It reads
// only the rows' bounds, windows and weights, and takes time n log n.
//
// Two rows make a pair if one had its event while the other was under observation: in its Window, and still to end.
// A pair whose predictions tie counts half.
func Concordance(rows []Lifetime, lengths []float64) float64 {
	// Going back in time, a row comes under observation at Low and leaves it at the start of its Window. Steps at the
	// same time are taken in this order, so that a censored row outlasts an event at its time, and an exact one doesn't.
	const (
		censoredEnters = iota
		leaves
		event
		endedEnters
	)
	type step struct {
		time      float64
		kind, row int
	}
	var steps []step
	for i := range rows {
		row := &rows[i]
		if row.ended() {
			steps = append(steps, step{row.High, event, i}, step{row.Low, endedEnters, i})
		} else {
			steps = append(steps, step{row.Low, censoredEnters, i})
		}
		steps = append(steps, step{min(row.window().Low, math.Nextafter(row.Low, math.Inf(-1))), leaves, i})
	}
	slices.SortFunc(steps, func(a, b step) int { return cmp.Or(cmp.Compare(b.time, a.time), a.kind-b.kind) })

	distinct := slices.Compact(slices.Sorted(slices.Values(lengths)))
	observed := make(fenwick, len(distinct))
	var pairs, concordant float64
	for _, s := range steps {
		rank, _ := slices.BinarySearch(distinct, lengths[s.row])
		switch weight := rows[s.row].Weight; s.kind {
		case event:
			all := observed.below(len(distinct))
			pairs += weight * all
			concordant += weight * (all - (observed.below(rank)+observed.below(rank+1))/2)
		case leaves:
			observed.add(rank, -weight)
		default:
			observed.add(rank, weight)
		}
	}
	if !(pairs > 0) {
		return 0.5
	}
	return concordant / pairs
}

// A fenwick tree holds a weight for each rank, and sums those below a rank in logarithmic time.
type fenwick []float64

func (f fenwick) add(rank int, weight float64) {
	for ; rank < len(f); rank |= rank + 1 {
		f[rank] += weight
	}
}

func (f fenwick) below(rank int) float64 {
	var sum float64
	for ; rank > 0; rank &= rank - 1 {
		sum += f[rank-1]
	}
	return sum
}
