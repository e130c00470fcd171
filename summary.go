package mixden

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mixden/mixden/internal/plaintext"
	"github.com/mixden/mixden/table"
)

// Summary returns the text that ends the command's fit: what was chosen, and how it scored.
func (info Info) Summary() string {
	var p plaintext.Page
	rows := strconv.Itoa(info.Rows)
	if info.SkippedRows > 0 {
		rows += fmt.Sprintf(", after leaving out %d with no target or no weight", info.SkippedRows)
	}
	if info.InheritedRows > 0 {
		rows += fmt.Sprintf(", and about %d others through the earlier model", info.InheritedRows)
	}
	p.Field("Rows", rows)
	for _, target := range info.Targets {
		p.Field("Target", target.String())
	}
	p.Fields("Inputs", describeInputs(info.Inputs))
	p.Field("Left out", plaintext.List(each(info.LeftOut, Omission.String)))
	classes := slices.ContainsFunc(info.Targets, func(t TargetInfo) bool { return len(t.Transform.Classes) > 0 })
	p.Fields("Model", describeMembers(info.Members, classes))
	if len(info.Trials) > 1 {
		p.Field("Chosen", fmt.Sprintf("from %d candidates, by their likelihood on held-out rows", len(info.Trials)))
	}
	p.Field("Calibration", info.Calibration)
	p.Field("Part", info.Part)
	for _, note := range slices.Concat(info.Notes, info.Dependence) {
		p.Field("Note", note)
	}
	if info.Evidence != nil {
		p.Fields("Evidence", describeEvidence(info.Evidence))
	}
	if info.HeldOut != nil {
		p.Gap()
		p.Append(info.HeldOut.Summary("held-out row"))
	} else {
		p.Field("Scores", "none, since no rows were held out; mixden cv or mixden eval gives them")
	}
	return p.String()
}

// String returns the column's name, with the reason in brackets.
func (o Omission) String() string { return o.Name + " (" + o.Reason + ")" }

// String returns the target's name, with its rules and its scale.
func (target TargetInfo) String() string {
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

func describeInputs(inputs []InputInfo) []string {
	var groups []string
	headings := [...]string{table.Number: "numbers", table.Category: "categories", table.Time: "times"}
	for kind, heading := range headings {
		var names []string
		for _, in := range inputs {
			if in.Kind == table.Kind(kind) && !in.Idle && !in.Exposure {
				names = append(names, in.Name)
			}
		}
		if names != nil {
			groups = append(groups, heading+": "+plaintext.List(names))
		}
	}
	if i := slices.IndexFunc(inputs, func(in InputInfo) bool { return in.Exposure }); i >= 0 {
		groups = append(groups, "exposure: "+inputs[i].Name)
	}
	idle := slices.DeleteFunc(slices.Clone(inputs), func(in InputInfo) bool { return !in.Idle })
	if len(idle) > 0 {
		groups = append(groups, "with no effect: "+plaintext.List(each(idle, func(in InputInfo) string { return in.Name })))
	}
	if groups == nil {
		groups = []string{"none, so every row gets the same distribution"}
	}
	return groups
}

// describeMembers describes each design in the ensemble once.
func describeMembers(members []MemberInfo, classes bool) []string {
	var designs []string
	alike := map[string][]MemberInfo{}
	for _, member := range members {
		design := describeDesign(member)
		if alike[design] == nil {
			designs = append(designs, design)
		}
		alike[design] = append(alike[design], member)
	}
	return each(designs, func(design string) string {
		if first := alike[design][0]; first.Network == nil {
			return first.Name // a regression, whose two members are the sides of its posterior
		}
		components := each(alike[design], func(m MemberInfo) int { return m.Components })
		mixed := plaintext.Counted(slices.Max(components), alike[design][0].Kernel+" component")
		if slices.Min(components) < slices.Max(components) {
			mixed = "up to " + mixed
		}
		if classes {
			return plaintext.Counted(len(components), "network") + design
		}
		return plaintext.Counted(len(components), "network") + design + ", " + mixed
	})
}

func describeDesign(m MemberInfo) string {
	design := ": " + describeLayers(m.Hidden, m.Activation)
	if !strings.Contains(design, m.Name) {
		design = " (" + m.Name + ")" + design
	}
	if m.Posterior != "" {
		design += ", a " + m.Posterior + " posterior"
	}
	return design
}

// String describes the network's layers.
func (s NetworkSize) String() string { return describeLayers(s.Hidden, s.Activation) }

func describeLayers(hidden []int, activation string) string {
	if len(hidden) == 0 {
		return "linear"
	}
	return strings.Join(each(hidden, strconv.Itoa), ",") + " " + activation + " units"
}

func describeEvidence(e *Evidence) []string {
	figure := plaintext.Figure
	lines := []string{
		fmt.Sprintf("log evidence %s, prior precision alpha %s", figure(e.LogEvidence), figure(e.Alpha)),
		fmt.Sprintf("the data determine %s (gamma) of the %d weights", figure(e.Gamma), e.Weights),
	}
	if e.Relevance != nil {
		idle := func(r Relevance) bool { return r.Relevance < 0.02 }
		names := each(slices.DeleteFunc(slices.Clone(e.Relevance), idle), func(r Relevance) string { return r.Column })
		lines = append(lines, fmt.Sprintf("each input has its own prior (ARD), which keeps %d of the %d: %s",
			len(names), len(e.Relevance), plaintext.List(names)))
	}
	for _, noise := range e.Targets {
		lines = append(lines,
			fmt.Sprintf("the noise in %s has sd %s (beta %s)", noise.Target, figure(noise.NoiseSD), figure(noise.Beta)))
	}
	if !e.Settled {
		lines = append(lines, "these were still moving when the iterations ran out")
	}
	return lines
}
