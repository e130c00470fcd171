package report

import (
	"fmt"
	"math"
)

// The three questions that every report opens with.
const (
	skillQuestion    = "Is the model better than the baseline?"
	intervalQuestion = "Are its intervals honest?"
	failureQuestion  = "Where does it fail?"
)

// fewestToJudge is the number of rows below which chance hides all but gross faults.
const fewestToJudge = 30

func (a *analysis) verdict() []Finding {
	return []Finding{a.judgeSkill(), a.judgeIntervals(), a.findFailures()}
}

func cannotTell(question, reason string) Finding {
	return Finding{question, "Can't tell", Unknown, []string{reason}}
}

// obstacle says why calibration can't be judged from exact values, if it can't.
func (a *analysis) obstacle() string {
	if a.partial() {
		return "The target is censored or truncated, so the exact values are no fair sample of it."
	}
	if len(a.judged()) == 0 {
		return fmt.Sprintf("That takes at least %d rows with a target.", fewestToJudge)
	}
	return ""
}

// exact reports whether the targets are numbers whose values are a fair sample, as errors and intervals need.
func (a *analysis) exact() bool { return !a.partial() && a.classes == nil }

// judged returns the targets that have enough such values.
func (a *analysis) judged() []*target {
	return where(a.targets, func(t *target) bool { return a.exact() && len(t.outcomes) >= fewestToJudge })
}

func (a *analysis) of(t *target) string { return of(t.Name, len(a.info.Targets)) }

func (a *analysis) judgeSkill() Finding {
	gain := a.scores.Baseline.NLL - a.scores.NLL
	margin := 0.01 // in nats: less is not worth a model
	var evidence []string
	worse := false
	for _, t := range where(a.targets, func(t *target) bool { return len(t.outcomes) > 0 }) {
		margin = max(margin, 2*average(t.outcomes, func(o outcome) float64 { return o.gain }).standardError())
		if !a.exact() {
			continue
		}
		model, baseline := a.scores.Targets[t.index].CRPS, a.scores.Baseline.Targets[t.index].CRPS
		evidence = append(evidence, compareErrors(a.of(t), model, baseline, "ignoring the inputs"))
		worse = worse || model > 1.02*baseline
	}
	if a.classes != nil {
		evidence = append(evidence, a.classes.skillEvidence())
	}
	if a.scores.Calibration != nil {
		evidence = append(evidence, concordanceEvidence(a.scores.Concordance))
	}
	evidence = append(evidence, compareLikelihoods(gain))
	evidence = append(evidence, a.mainInputs()...)

	better := a.exact() && a.scores.CRPS < 0.95*a.scores.Baseline.CRPS
	switch {
	case a.scores.Rows < fewestToJudge:
		return Finding{skillQuestion, "Too few rows to tell", Unknown, evidence}
	case gain > margin && !worse:
		return Finding{skillQuestion, "Yes", Good, evidence}
	case gain > margin || gain < 0 && better:
		return Finding{skillQuestion, "By one score only", Doubtful, evidence}
	case gain < -margin:
		return Finding{skillQuestion, "No", Bad, evidence}
	}
	return Finding{skillQuestion, "Not clearly", Doubtful, evidence}
}

func compareLikelihoods(gain float64) string {
	ratio := times(math.Exp(math.Abs(gain)))
	if gain < 0 {
		return fmt.Sprintf("The baseline finds the true values %s as likely as the model does, in geometric mean.", ratio)
	}
	return fmt.Sprintf("It finds the true values %s as likely as the baseline does, in geometric mean.", ratio)
}

func (a *analysis) judgeIntervals() Finding {
	if a.classes != nil {
		return a.classes.judgeChances()
	}
	if a.partial() && a.scores.Calibration != nil {
		return judgeEvents(a.scores.Calibration)
	}
	if reason := a.obstacle(); reason != "" {
		return cannotTell(intervalQuestion, reason)
	}
	var coverages []coverage
	var evidence []string
	chance := 0.0
	for _, t := range a.judged() {
		outer, inner := coverageOf(t.outcomes, 0.9), coverageOf(t.outcomes, 0.5)
		coverages = append(coverages, outer, inner)
		evidence = append(evidence, describeCoverages(a.of(t), outer, inner))
		chance = max(chance, 2*outer.standardError())
	}
	if joint := a.jointCoverages(); len(joint) > 0 {
		outer, inner := nearestLevel(joint, 0.9), nearestLevel(joint, 0.5)
		coverages = append(coverages, outer, inner)
		evidence = append(
			evidence,
			fmt.Sprintf("For the targets together, its 90%% regions hold %s, and its 50%% regions %s.",
				percent(outer.share), percent(inner.share)),
		)
	}
	evidence = append(evidence, fmt.Sprintf("Chance alone could move the 90%% by %.1f points.", 100*chance))
	return gradeCoverages(coverages, evidence)
}

func describeCoverages(suffix string, outer, inner coverage) string {
	return fmt.Sprintf("Its %.0f%% intervals%s hold %s of the true values, and its %.0f%% intervals %s.",
		100*outer.level, suffix, percent(outer.share), 100*inner.level, percent(inner.share))
}

func gradeCoverages(coverages []coverage, evidence []string) Finding {
	finding := func(answer string, grade Grade) Finding { return Finding{intervalQuestion, answer, grade, evidence} }
	// Three points matter at 90%, where they are a third more misses. At 50% it takes five.
	wrong := where(coverages, func(c coverage) bool {
		return math.Abs(c.share-c.level) > 0.1*math.Sqrt(c.level*(1-c.level))
	})
	if len(wrong) == 0 {
		return finding("Yes", Good)
	}
	worst := greatest(wrong, func(c coverage) float64 { return math.Abs(c.share-c.level) / c.standardError() })
	miss := worst.share - worst.level
	switch {
	case math.Abs(miss) < 2*worst.standardError():
		return finding("Yes, within chance", Good)
	case !worst.off(0) && miss < 0:
		return finding("Perhaps too narrow", Doubtful)
	case !worst.off(0):
		return finding("Perhaps too wide", Doubtful)
	case miss < -0.07:
		return finding("No, too narrow", Bad)
	case miss < 0:
		return finding("A little narrow", Doubtful)
	}
	return finding("Wider than needed", Doubtful)
}
