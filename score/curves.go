package score

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"
)

// A Curve sets the predicted share of some rows that pass each time beside the share that did.
type Curve struct {
	// Group is "all", "high risk", "medium risk" or "low risk". A high risk is a short predicted value.
	Group  string       `json:"group"`
	Rows   int          `json:"rows"`
	Points []CurvePoint `json:"points"`
}

// A CurvePoint is one time of a Curve.
type CurvePoint struct {
	Time float64 `json:"time"`
	// Predicted is the mean of the rows' chances of a value above Time.
	Predicted float64 `json:"predicted"`
	// Observed is the Kaplan-Meier estimate of that share. Low and High are its 95% limits, from Greenwood's variance
	// on the log(-log) scale.
	Observed float64 `json:"observed"`
	Low      float64 `json:"low"`
	High     float64 `json:"high"`
}

func hasCurves(rows []Lifetime) bool {
	return !slices.ContainsFunc(rows, func(row Lifetime) bool {
		return row.ended() && row.Low != row.High || row.window() != rows[0].window()
	})
}

// curveTimes returns evenly spaced times from the least recorded one to the one that a twentieth of them pass. Beyond
// that, too few rows are left to judge by. It returns nil if those two are equal.
func curveTimes(rows []Lifetime) []float64 {
	const points = 41
	var recorded []float64
	for _, row := range rows {
		if row.ended() {
			recorded = append(recorded, row.High)
		} else {
			recorded = append(recorded, row.Low)
		}
	}
	slices.Sort(recorded)
	first, last := recorded[0], recorded[(len(recorded)-1)*19/20]
	if !(first < last) {
		return nil
	}
	// Each time is the middle of a step, so none is the end of a study, at which every row left is censored.
	half := (last - first) / points / 2
	return floats.Span(make([]float64, points), first+half, last-half)
}

// A kaplanMeier curve has a step at each distinct time of some rows that are exact or censored on the right.
type kaplanMeier []kaplanMeierStep

// A kaplanMeierStep holds the estimates just after a time.
type kaplanMeierStep struct {
	time float64
	// survival is the chance of no event so far, and uncensored the chance of no censoring.
	survival, uncensored float64
	// greenwood is the variance of the logarithm of survival.
	greenwood float64
}

func newKaplanMeier(rows []subject) kaplanMeier {
	rows = slices.SortedFunc(slices.Values(rows), func(a, b subject) int { return cmp.Compare(a.Low, b.Low) })
	// later[i] is the weight of the rows from i on.
	later := make([]float64, len(rows)+1)
	for i, row := range slices.Backward(rows) {
		later[i] = later[i+1] + row.Weight
	}
	unit := weightOfOneRow(rows)
	step := kaplanMeierStep{time: math.Inf(-1), survival: 1, uncensored: 1}
	curve := kaplanMeier{step}
	for i := 0; i < len(rows); {
		step.time = rows[i].Low
		var events, censored float64
		for ; i < len(rows) && rows[i].Low == step.time; i++ {
			if rows[i].ended() {
				events += rows[i].Weight
			} else {
				censored += rows[i].Weight
			}
		}
		survivors := later[i] + censored // events come before any censoring at the same time
		step.survival *= survivors / (survivors + events)
		if survivors > 0 {
			step.uncensored *= later[i] / survivors
			step.greenwood += unit * events / (survivors * (survivors + events))
		}
		curve = append(curve, step)
	}
	return curve
}

// weightOfOneRow returns the total weight over Kish's effective number of rows.
func weightOfOneRow(rows []subject) float64 {
	var weights Estimate
	for _, row := range rows {
		weights.Add(1, row.Weight)
	}
	return weights.ww / weights.w
}

func (k kaplanMeier) at(t float64) kaplanMeierStep {
	return k[sort.Search(len(k), func(i int) bool { return k[i].time > t })-1]
}

func (s kaplanMeierStep) limits() (low, high float64) {
	if s.survival == 0 || s.survival == 1 {
		return s.survival, s.survival
	}
	power := math.Exp(distuv.UnitNormal.Quantile(0.975) * math.Sqrt(s.greenwood) / -math.Log(s.survival))
	return math.Pow(s.survival, power), math.Pow(s.survival, 1/power)
}

// brier returns the mean Brier score over the times. A row whose state at a time is known stands for those like it
// that were censored before then.
func brier(rows []subject, times []float64) float64 {
	curve := newKaplanMeier(rows)
	uncensored := make([]float64, len(times))
	for i, t := range times {
		uncensored[i] = curve.at(t).uncensored
	}
	var sum, total float64
	for _, row := range rows {
		atEvent := curve.at(math.Nextafter(row.Low, math.Inf(-1))).uncensored
		for i, t := range times {
			ended := row.chances[i]
			if row.Low > t {
				sum += row.Weight * ended * ended / uncensored[i]
			} else if row.ended() {
				sum += row.Weight * (1 - ended) * (1 - ended) / atEvent
			}
		}
		total += row.Weight
	}
	return sum / total / float64(len(times))
}

func curves(rows []subject, groups [][]subject, times []float64) []Curve {
	all := []Curve{newCurve("all", rows, times)}
	names := map[int][]string{2: {"high risk", "low risk"}, 3: {"high risk", "medium risk", "low risk"}}
	for i, name := range names[len(groups)] {
		all = append(all, newCurve(name, groups[i], times))
	}
	return all
}

// newCurve ends a curve where its rows' follow-up does.
func newCurve(group string, rows []subject, times []float64) Curve {
	predicted := make([]Estimate, len(times))
	for _, row := range rows {
		for i, ended := range row.chances {
			predicted[i].Add(1-ended, row.Weight)
		}
	}
	observed := newKaplanMeier(rows)
	curve := Curve{Group: group, Rows: len(rows)}
	for i, t := range times {
		step := observed.at(t)
		if step.uncensored == 0 {
			break
		}
		low, high := step.limits()
		curve.Points = append(curve.Points, CurvePoint{t, predicted[i].Mean(), step.survival, low, high})
	}
	return curve
}
