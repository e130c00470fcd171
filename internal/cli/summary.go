package cli

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/table"
)

// model adds the summary that ends a fit.
func (p *page) model(info mixden.Info) {
	rows := strconv.Itoa(info.Rows)
	if info.SkippedRows > 0 {
		rows += fmt.Sprintf(", after leaving out %d with no target or no weight", info.SkippedRows)
	}
	p.field("Rows", rows)
	for _, target := range info.Targets {
		p.field("Target", describeTarget(target))
	}
	p.inputs(info.Inputs)
	p.leftOut(info.LeftOut)
	p.members(info.Members)
	if len(info.Trials) > 1 {
		p.field("Chosen", fmt.Sprintf("from %d candidates, by their likelihood on held-out rows", len(info.Trials)))
	}
	p.field("Calibration", info.Calibration)
	p.field("Part", info.Part)
	for _, note := range info.Notes {
		p.field("Note", note)
	}
	if info.Evidence != nil {
		p.evidence(info.Evidence)
	}
	if info.HeldOut != nil {
		p.gap()
		p.scores("held-out row", info.HeldOut)
	} else {
		p.field("Scores", "none, since no rows were held out; mixden cv or mixden eval gives them")
	}
}

func describeTarget(target mixden.TargetInfo) string {
	var facts []string
	if target.Rules != "" {
		facts = append(facts, target.Rules)
	}
	if target.Shape != "none" {
		facts = append(facts, "modelled on the "+target.Shape+" scale")
	}
	if len(facts) == 0 {
		return target.Name
	}
	return target.Name + ": " + strings.Join(facts, "; ")
}

func (p *page) inputs(inputs []mixden.InputInfo) {
	var groups []string
	for kind, heading := range [...]string{table.Number: "numbers", table.Category: "categories", table.Time: "times"} {
		var names []string
		for _, in := range inputs {
			if in.Kind == table.Kind(kind) {
				names = append(names, in.Name)
			}
		}
		if names != nil {
			groups = append(groups, heading+": "+series(names))
		}
	}
	if groups == nil {
		groups = []string{"none, so every row gets the same distribution"}
	}
	p.fields("Inputs", groups)
}

// members describes each design in the ensemble once.
func (p *page) members(members []mixden.MemberInfo) {
	var designs []string
	alike := map[string][]mixden.MemberInfo{}
	for _, member := range members {
		design := describeDesign(member)
		if alike[design] == nil {
			designs = append(designs, design)
		}
		alike[design] = append(alike[design], member)
	}
	p.fields("Model", each(designs, func(design string) string {
		components := each(alike[design], func(m mixden.MemberInfo) int { return m.Components })
		mixed := counted(slices.Max(components), alike[design][0].Kernel+" component")
		if slices.Min(components) < slices.Max(components) {
			mixed = "up to " + mixed
		}
		return counted(len(components), "network") + design + ", " + mixed
	}))
}

func describeDesign(m mixden.MemberInfo) string {
	design := ": " + describeLayers(m.Hidden, m.Activation)
	if !strings.Contains(design, m.Name) {
		design = " (" + m.Name + ")" + design
	}
	if m.Posterior != "" {
		design += ", a " + m.Posterior + " posterior"
	}
	return design
}

func describeLayers(hidden []int, activation string) string {
	if len(hidden) == 0 {
		return "linear"
	}
	return strings.Join(each(hidden, strconv.Itoa), ",") + " " + activation + " units"
}

func (p *page) evidence(e *mixden.Evidence) {
	lines := []string{
		fmt.Sprintf("log evidence %s, prior precision alpha %s", figure(e.LogEvidence), figure(e.Alpha)),
		fmt.Sprintf("the data determine %s (gamma) of the %d weights", figure(e.Gamma), e.Weights),
	}
	for _, noise := range e.Targets {
		lines = append(lines, fmt.Sprintf("the noise in %s has sd %s (beta %s)", noise.Target, figure(noise.NoiseSD), figure(noise.Beta)))
	}
	if !e.Settled {
		lines = append(lines, "these were still moving when the iterations ran out")
	}
	p.fields("Evidence", lines)
}

// scores sets a model's scores beside the baseline's, and says how to read them.
func (p *page) scores(noun string, e *mixden.Evaluation) {
	p.linef("Scores on %s:", counted(e.Rows, noun))
	rows := [][]string{{"", "model", "baseline"}, {"NLL", decimals(e.NLL), decimals(e.Baseline.NLL), "surprise at the true values; lower is better"}}
	for i, target := range e.Targets {
		if target.Rows == 0 || i >= len(e.Baseline.Targets) {
			continue
		}
		base := e.Baseline.Targets[i]
		lines := [][]string{
			{"CRPS", figure(target.CRPS), figure(base.CRPS), "error of the whole distribution, in the target's units"},
			{"RMSE", figure(target.RMSE), figure(base.RMSE), "error of the mean alone"},
			{"coverage", percent(target.Coverage90), percent(base.Coverage90), "true values inside the 90% interval; 90% is right"},
		}
		for _, line := range lines {
			if len(e.Targets) > 1 {
				line[0] = target.Name + " " + line[0]
			}
			if i > 0 {
				line[3] = ""
			}
		}
		rows = append(rows, lines...)
	}
	p.grid("lrrl", rows)
	p.prose(strings.Join(advice(e), " "))
}

func advice(e *mixden.Evaluation) []string {
	sentences := []string{"The baseline ignores the inputs."}
	for _, a := range []struct {
		applies bool
		text    string
	}{
		{e.NLL >= e.Baseline.NLL, "The model does no better, so its inputs say little about these rows."},
		{e.NLL < 0, "An NLL depends on the units, and below 0 is no fault: only its distance from the baseline's counts."},
		{e.Censored > 0, fmt.Sprintf("Only NLL counts the %s; the other scores are of the exact rows, which are no fair sample.", counted(e.Censored, "censored row"))},
		{e.Skipped > 0, fmt.Sprintf("Not scored: %s with no target or no weight.", counted(e.Skipped, "row"))},
	} {
		if a.applies {
			sentences = append(sentences, a.text)
		}
	}
	return sentences
}
