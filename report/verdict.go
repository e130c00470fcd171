package report

import (
	"fmt"
	"math"
	"slices"
)

// The three questions that every report opens with.
const (
	skillQuestion    = "Is the model better than the baseline?"
	intervalQuestion = "Are its intervals honest?"
	failureQuestion  = "Where does it fail?"
)

// fewestToJudge is the number of rows below which chance hides all but gross faults.
const fewestToJudge = 30

func cannotTell(question, reason string) finding {
	return finding{question, "Can't tell", unknown, []string{reason}}
}

// obstacle says why calibration can't be judged, if it can't.
func (s *study) obstacle() string {
	if s.partial() {
		return "The target is censored or truncated, so the exact values are no fair sample of it."
	}
	if len(s.judged()) == 0 {
		return fmt.Sprintf("That takes at least %d rows with a target.", fewestToJudge)
	}
	return ""
}

func (s *study) judged() []*target {
	return where(s.targets, func(t *target) bool { return len(t.outcomes) >= fewestToJudge })
}

func (s *study) of(t *target) string { return of(t.Name, len(s.info.Targets)) }

func (s *study) judgeSkill() finding {
	gain := s.scores.Baseline.NLL - s.scores.NLL
	margin := 0.01 // in nats: less is not worth a model
	for _, t := range s.targets {
		if e := average(t.outcomes, func(o outcome) float64 { return o.gain }); e.rows > 0 {
			margin = max(margin, 2*e.sd/math.Sqrt(e.rows))
		}
	}
	f, worse := finding{Question: skillQuestion}, false
	for _, t := range s.targets {
		if model, baseline := s.scores.Targets[t.index], s.scores.Baseline.Targets[t.index]; model.Rows > 0 && !s.partial() {
			f.Evidence = append(f.Evidence, fmt.Sprintf("Its error%s (CRPS) is %s that of ignoring the inputs.", s.of(t), compared(model.CRPS, baseline.CRPS)))
			worse = worse || model.CRPS > 1.02*baseline.CRPS
		}
	}
	if ratio := math.Exp(math.Abs(gain)); gain >= 0 {
		f.Evidence = append(f.Evidence, fmt.Sprintf("It finds the true values %s as likely as the baseline does, in geometric mean.", times(ratio)))
	} else {
		f.Evidence = append(f.Evidence, fmt.Sprintf("The baseline finds the true values %s as likely as the model does, in geometric mean.", times(ratio)))
	}
	better := !s.partial() && s.scores.CRPS < 0.95*s.scores.Baseline.CRPS
	switch {
	case s.scores.Rows < fewestToJudge:
		f.Answer, f.Grade = "Too few rows to tell", unknown
	case gain > margin && !worse:
		f.Answer, f.Grade = "Yes", good
	case gain > margin || gain < 0 && better:
		f.Answer, f.Grade = "By one score only", doubt
	case gain < -margin:
		f.Answer, f.Grade = "No", bad
	default:
		f.Answer, f.Grade = "Not clearly", doubt
	}
	return f
}

func times(ratio float64) string {
	switch {
	case ratio < 10:
		return fmt.Sprintf("%.2f times", ratio)
	case ratio < 1e6:
		return number(math.Round(ratio)) + " times"
	}
	return "over a million times"
}

func (s *study) judgeIntervals() finding {
	if reason := s.obstacle(); reason != "" {
		return cannotTell(intervalQuestion, reason)
	}
	var coverages []coverage
	var evidence []string
	chance, tied := 0.0, false
	for _, t := range s.judged() {
		outer, inner := coverageOf(t.outcomes, 0.9), coverageOf(t.outcomes, 0.5)
		coverages, chance = append(coverages, outer, inner), max(chance, outer.chance())
		evidence = append(evidence, fmt.Sprintf("Its 90%% intervals%s hold %s of the true values, and its 50%% intervals %s.", s.of(t), percent(outer.share), percent(inner.share)))
		tied = tied || s.scores.Targets[t.index].Coverage90-outer.share > 0.001
	}
	evidence = append(evidence, fmt.Sprintf("Chance alone could move the 90%% by %.1f points.", 200*chance))
	if tied {
		evidence[len(evidence)-1] += " A value on an interval's end counts in part here."
	}
	return gradeCoverages(coverages, evidence)
}

func gradeCoverages(coverages []coverage, evidence []string) finding {
	// Three points matter at 90%, where they are a third more misses. At 50% it takes five.
	wrong := where(coverages, func(c coverage) bool { return math.Abs(c.share-c.level) > 0.1*math.Sqrt(c.level*(1-c.level)) })
	if len(wrong) == 0 {
		return finding{intervalQuestion, "Yes", good, evidence}
	}
	worst := greatest(wrong, func(c coverage) float64 { return math.Abs(c.share-c.level) / c.chance() })
	switch miss := worst.share - worst.level; {
	case math.Abs(miss) < 2*worst.chance():
		return finding{intervalQuestion, "Yes, within chance", good, evidence}
	case !worst.off(0):
		return finding{intervalQuestion, map[bool]string{true: "Perhaps too narrow", false: "Perhaps too wide"}[miss < 0], doubt, evidence}
	case miss < -0.07:
		return finding{intervalQuestion, "No, too narrow", bad, evidence}
	case miss < 0:
		return finding{intervalQuestion, "A little narrow", doubt, evidence}
	}
	return finding{intervalQuestion, "Wider than needed", doubt, evidence}
}

func (s *study) findFailures() finding {
	if reason := s.obstacle(); reason != "" {
		return cannotTell(failureQuestion, reason)
	}
	type fault struct {
		slice
		target *target
	}
	var all []fault
	for _, t := range s.judged() {
		all = append(all, each(slices.Concat(t.slices...), func(one slice) fault { return fault{one, t} })...)
	}
	all = rising(all, func(f fault) float64 { return f.share })
	sentence := func(f fault) string {
		return fmt.Sprintf("With %v, 90%% intervals%s hold %s of %s.", f.slice, s.of(f.target), percent(f.share), counted(int(f.rows+0.5), "row"))
	}
	narrow := where(all, func(f fault) bool { return f.fails() && f.share < f.level })
	wide := where(all, func(f fault) bool { return f.fails() && f.share > f.level })
	strange := slices.Concat(s.surprises(), s.novelRows())

	f := finding{failureQuestion, "No weak spot found", good, strange}
	switch {
	case len(narrow) > 0:
		f.Answer, f.Grade = fmt.Sprintf("In %d of %s", len(narrow), counted(len(all), "slice")), doubt
		if f.Evidence = append(each(first(narrow, 2), sentence), strange...); narrow[0].share < 0.75 {
			f.Grade = bad
		}
	case len(strange) > 0:
		f.Answer, f.Grade = "On unusual rows", doubt
	case len(all) == 0:
		return cannotTell(failureQuestion, "The rows are too few or too alike to cut into slices.")
	default:
		f.Evidence = []string{fmt.Sprintf("Intervals are not clearly too narrow in any of %s of the data.", counted(len(all), "slice")),
			sentence(all[0]) + " That is the lowest."}
	}
	if len(wide) > 0 && len(narrow) == 0 {
		f.Evidence = append(f.Evidence, fmt.Sprintf("Intervals are wider than needed in %s, the most so with %v.", counted(len(wide), "slice"), wide[len(wide)-1].slice))
	}
	return f
}

// surprises tells of tails that are too light, which 90% intervals don't show.
func (s *study) surprises() (sentences []string) {
	for _, t := range s.judged() {
		if c := coverageOf(t.outcomes, 0.999); c.share < c.level && c.off(0.004) && (1-c.share)*c.rows > 2.5 {
			sentences = append(sentences, fmt.Sprintf("%s of the values%s lie outside even the 99.9%% interval.", percent(1-c.share), s.of(t)))
		}
	}
	return sentences
}

func (s *study) novelRows() []string {
	const usual = 0.01 // of the training rows have a novelty above 1
	novel := where(upTo(s.data.Len()), func(row int) bool { return s.prediction.Novelty(row) > 1 })
	if c := (coverage{usual, float64(len(novel)) / float64(s.data.Len()), float64(s.data.Len())}); c.off(0.04) {
		return []string{fmt.Sprintf("%s of the rows have inputs unlike the training rows', where 1%% is usual.", percent(c.share))}
	}
	return nil
}
