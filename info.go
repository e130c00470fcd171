package mixden

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/ensemble"
	"github.com/mixden/mixden/internal/lists"
	"github.com/mixden/mixden/internal/plaintext"
	"github.com/mixden/mixden/internal/schema"
	"github.com/mixden/mixden/internal/search"
	"github.com/mixden/mixden/internal/train"
	"github.com/mixden/mixden/table"
)

// Info describes a model and how it was fitted. Treat it as read-only.
type Info struct {
	// Kind is "mdn" or "bayes".
	Kind string `json:"kind"`
	// Settings is the Config that Fit was given, as JSON.
	Settings json.RawMessage `json:"settings"`
	// Rows were fitted to. SkippedRows had no target or no weight.
	Rows        int `json:"rows"`
	SkippedRows int `json:"skipped_rows"`
	// InheritedRows is about how many other rows the model knows through the one that it went on from.
	InheritedRows int `json:"inherited_rows,omitempty"`

	// Notes has a sentence for each thing about the training targets that the user should know.
	Notes []string `json:"notes,omitempty"`

	Inputs  []InputInfo  `json:"inputs"`
	LeftOut []Omission   `json:"left_out"`
	Targets []TargetInfo `json:"targets"`

	// Trials lists the candidates that the default fit compared, the best first.
	Trials  []Trial      `json:"trials,omitempty"`
	Members []MemberInfo `json:"members"`
	// Calibration says how the members' pool is adjusted, if it is.
	Calibration string `json:"calibration,omitempty"`
	// Dependence has a sentence for each kind of row that gets a wider distribution than HeldOut's rows did.
	Dependence []string `json:"dependence,omitempty"`
	// HeldOut scores rows with the members that never trained on them. It is nil if no rows were held out.
	HeldOut *Evaluation `json:"held_out,omitempty"`
	// Part says which member of a larger fit this is, if it awaits Merge.
	Part string `json:"part,omitempty"`
	// Evidence is set for a bayes model.
	Evidence *Evidence `json:"evidence,omitempty"`
}

// An Omission is a column that is no input, and the reason.
type Omission struct {
	Name   string `json:"name"`
	Reason string `json:"reason"`
}

// A Trial is a candidate's negative log-likelihood on held-out rows.
type Trial struct {
	Name string  `json:"name"`
	NLL  float64 `json:"nll"`
}

// InputInfo describes one input.
type InputInfo struct {
	Name string     `json:"name"`
	Kind table.Kind `json:"type"`
	// Levels lists a category's values, the commonest first.
	Levels []string `json:"levels,omitempty"`
	// Typical holds a number's values, or a time's Unix seconds, at 16 evenly spaced quantiles of the training rows.
	Typical []float64 `json:"typical,omitempty"`
	// Min and Max are the least and the greatest of those in training. They are nil in a file of format 1.
	Min *float64 `json:"min,omitempty"`
	Max *float64 `json:"max,omitempty"`
	// Blank is the share of the training rows that had no value.
	Blank float64 `json:"blank,omitempty"`
	// Exposure marks the input to which the target's mean is proportional.
	Exposure bool `json:"exposure,omitempty"`
	// Idle says that the input showed no effect, so that predictions don't depend on it.
	Idle bool `json:"idle,omitempty"`
	// Encoding says in words how the column reaches the network.
	Encoding string `json:"encoding"`
}

// TargetInfo describes one target.
type TargetInfo struct {
	Name string `json:"name"`
	// Rules says in words which values it can take; it is empty if it can take any.
	Rules string `json:"rules,omitempty"`
	// Shape is "none", "asinh" or "log", as for Config.Transform.
	Shape     string          `json:"shape"`
	Transform *dist.Transform `json:"transform"`
}

// MemberInfo describes one member of the ensemble: a network, or one side of the posterior of a regression.
type MemberInfo struct {
	Name string `json:"name"`
	// Share is its weight in the pool; the shares sum to 1.
	Share      float64 `json:"share"`
	Hidden     []int   `json:"hidden"`
	Activation string  `json:"activation"`
	Kernel     string  `json:"kernel"`
	// Components counts those that are left after pruning.
	Components int    `json:"components"`
	Weights    int    `json:"weights"`
	Posterior  string `json:"posterior,omitempty"`
	// Network and Training hold every setting, as JSON. A regression has neither.
	Network  json.RawMessage `json:"network,omitempty"`
	Training json.RawMessage `json:"training,omitempty"`
	// History is the loss through training. The weights kept are those of History[Best].
	History []Loss `json:"history,omitempty"`
	Best    int    `json:"best"`
}

// Info describes the model.
func (m *Model) Info() Info {
	s := &m.saved
	info := Info{
		Kind:          s.Kind,
		Settings:      s.Settings,
		Rows:          s.Count,
		SkippedRows:   s.Skipped,
		InheritedRows: s.Inherited,
		Notes:         s.Notes,
		Inputs:        lists.Map(s.Encoder.Inputs, inputInfo),
		LeftOut:       lists.Map(s.LeftOut, func(o schema.Omission) Omission { return Omission(o) }),
		Trials:        lists.Map(s.Ranking, func(score search.Score) Trial { return Trial(score) }),
		Dependence:    s.Dependence.Describe(s.Encoder.Inputs),
		HeldOut:       s.HeldOut,
		Evidence:      s.Evidence,
	}
	for i, name := range m.Targets() {
		t := s.Transforms[i]
		info.Targets = append(info.Targets, TargetInfo{name, schema.RulesOf(t), schema.ShapeOf(t), t})
	}
	for _, member := range s.Ensemble.Members {
		info.Members = append(info.Members, memberInfo(member, s.Ensemble.TotalShare()))
	}
	if p := s.Part; p != nil {
		info.Part = fmt.Sprintf("member %d of %d, to be merged with the others", p.Member, p.Members)
	}
	if c := s.Ensemble.Calibration; c != nil && c.Sharpness > 0 {
		info.Calibration = fmt.Sprintf("log odds times %.2g", c.Sharpness)
	} else if c != nil && (c.Scale != 1 || c.Caution != 0) {
		info.Calibration = fmt.Sprintf("scales times %.2g, widened by %.2g times the members' disagreement",
			c.Scale, c.Caution)
	}
	return info
}

func inputInfo(in schema.Input) InputInfo {
	info := InputInfo{Name: in.Name, Kind: in.Kind, Blank: in.BlankShare, Idle: in.Idle, Encoding: describeEncoding(in)}
	info.Exposure = in.Exposure
	if in.Kind == table.Category {
		info.Levels = slices.Clone(in.Category.Levels)
	} else {
		info.Typical = slices.Clone(in.Typical)
	}
	if in.Range != nil {
		info.Min = new(in.Range[0])
		info.Max = new(in.Range[1])
	}
	return info
}

func describeEncoding(in schema.Input) string {
	if in.Idle {
		return "not used, since it showed no effect"
	}
	var parts []string
	add := func(has bool, part string) {
		if has {
			parts = append(parts, part)
		}
	}
	switch in.Kind {
	case table.Number:
		add(in.Exposure, "the exposure")
		add(!in.Exposure, "standardised")
		add(in.Number.Soft > 0, "tails compressed")
		add(in.Codes != nil, "a code with a level for each value")
	case table.Category:
		add(true, fmt.Sprint(len(in.Category.Levels), " levels"))
		add(in.Category.Rare, "rare ones pooled")
	case table.Time:
		add(in.Time.Open, "trend")
		add(!in.Time.Open, "trend up to "+time.Unix(int64(in.Time.Last), 0).UTC().Format(time.DateOnly))
		add(in.Time.Day, "time of day")
		add(in.Time.Week, "weekday")
		add(in.Time.Year && !in.Time.YearStops, "time of year")
		add(in.Time.YearStops, "time of year up to then")
	}
	add(in.Blanks, "blanks learned")
	return strings.Join(parts, ", ")
}

func memberInfo(m *ensemble.Member, totalShare float64) MemberInfo {
	head := m.Head()
	info := MemberInfo{
		Name:       m.Name,
		Share:      m.Share / totalShare,
		Hidden:     slices.Clone(m.Network.Hidden),
		Activation: m.Network.Activation,
		Kernel:     head.Kernel,
		Components: head.Components - len(m.Pruned),
		History:    lists.Map(m.History, func(point train.Point) Loss { return Loss(point) }),
		Best:       m.BestPoint,
	}
	if m.Regression != nil {
		info.Weights = m.Regression.Coefficients()
		return info
	}
	net, _ := m.Net()
	info.Weights = net.Count()
	info.Network, _ = json.Marshal(m.Network) // both are finite, plain data
	if m.Training != nil {
		info.Training, _ = json.Marshal(m.Training)
	}
	if m.Posterior != nil {
		info.Posterior = m.Posterior.Structure
	}
	return info
}

// Summary returns the text that ends the command's fit: what was chosen, and how it scored.
func (info Info) Summary() string {
	var p plaintext.Page
	rows := strconv.Itoa(info.Rows)
	if info.SkippedRows > 0 {
		rows += fmt.Sprintf(", after leaving out %d with no target (or no --weight)", info.SkippedRows)
	}
	if info.InheritedRows > 0 {
		rows += fmt.Sprintf(", and about %d others through the earlier model", info.InheritedRows)
	}
	p.Field("Rows", rows)
	for _, target := range info.Targets {
		p.Field("Target", target.String())
	}
	p.Fields("Inputs", describeInputs(info.Inputs))
	p.Field("Left out", plaintext.List(lists.Map(info.LeftOut, Omission.String)))
	classes := slices.ContainsFunc(info.Targets, func(t TargetInfo) bool { return len(t.Transform.Classes) > 0 })
	searched := len(info.Trials) > 1
	p.Fields("Model", describeMembers(info.Members, classes, searched))
	if searched {
		p.Field("Chosen", fmt.Sprintf("from %d candidates, by how well they predict held-out rows", len(info.Trials)))
	}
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
		names := lists.Map(idle, func(in InputInfo) string { return in.Name })
		groups = append(groups, "with no effect: "+plaintext.List(names))
	}
	if groups == nil {
		groups = []string{"none, so every row gets the same distribution"}
	}
	return groups
}

// describeMembers describes each design in the ensemble once. Networks that a search chose count as one design, since
// the user has no need of their settings.
func describeMembers(members []MemberInfo, classes, searched bool) []string {
	var designs []string
	alike := map[string][]MemberInfo{}
	for _, member := range members {
		design := describeDesign(member)
		if searched && member.Network != nil {
			design = ""
		}
		if alike[design] == nil {
			designs = append(designs, design)
		}
		alike[design] = append(alike[design], member)
	}
	return lists.Map(designs, func(design string) string {
		if first := alike[design][0]; first.Network == nil {
			return first.Name // a regression, whose two members are the sides of its posterior
		}
		components := lists.Map(alike[design], func(m MemberInfo) int { return m.Components })
		networks := plaintext.Counted(len(components), "neural network") + design
		if classes {
			return networks
		}
		component := alike[design][0].Kernel + " component"
		if searched {
			component = "bell curve"
		}
		mixed := plaintext.Counted(slices.Max(components), component)
		if slices.Min(components) < slices.Max(components) {
			mixed = "up to " + mixed
		}
		return networks + ", mixing " + mixed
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
	return strings.Join(lists.Map(hidden, strconv.Itoa), ",") + " " + activation + " units"
}

func describeEvidence(e *Evidence) []string {
	figure := plaintext.Figure
	lines := []string{
		fmt.Sprintf("log evidence %s, prior precision alpha %s", figure(e.LogEvidence), figure(e.Alpha)),
		fmt.Sprintf("the data determine %s (gamma) of the %d weights", figure(e.Gamma), e.Weights),
	}
	if e.Relevance != nil {
		idle := func(r Relevance) bool { return r.Relevance < 0.02 }
		names := lists.Map(slices.DeleteFunc(slices.Clone(e.Relevance), idle), func(r Relevance) string { return r.Column })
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
