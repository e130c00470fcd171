package mixden

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/ensemble"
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
		Inputs:        each(s.Encoder.Inputs, inputInfo),
		LeftOut:       each(s.LeftOut, func(o schema.Omission) Omission { return Omission(o) }),
		Trials:        each(s.Ranking, func(score search.Score) Trial { return Trial(score) }),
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
	if c := s.Ensemble.Calibration; c != nil {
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
		History:    each(m.History, func(point train.Point) Loss { return Loss(point) }),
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

// each maps a slice. Nil stays nil.
func each[T, U any](items []T, f func(T) U) []U {
	if items == nil {
		return nil
	}
	results := make([]U, len(items))
	for i, item := range items {
		results[i] = f(item)
	}
	return results
}
