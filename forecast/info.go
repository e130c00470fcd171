package forecast

import (
	"encoding/json"
	"slices"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/internal/schema"
)

// Info describes a model and how it was fitted. Treat it as read-only.
type Info struct {
	// Kind is "forecaster".
	Kind string `json:"kind"`
	// Settings is the Config that Fit was given, as JSON.
	Settings json.RawMessage `json:"settings"`
	// Rows, in SeriesCount series, were fitted to, up to the time End. SkippedRows had no target.
	Rows        int    `json:"rows"`
	SkippedRows int    `json:"skipped_rows"`
	SeriesCount int    `json:"series_count"`
	End         string `json:"end"`

	// Step names the distance between rows, as in "30 minutes". The next three count steps.
	Step    string `json:"step"`
	Horizon int    `json:"horizon"`
	Window  int    `json:"window"`
	Seasons []int  `json:"seasons"`
	// Calendar lists the cycles that the model reads in Timezone: "day", "week" and "year".
	Calendar []string `json:"calendar"`
	Timezone string   `json:"timezone,omitempty"`

	// These name the columns by their roles.
	Time    []string            `json:"time"`
	Series  string              `json:"series,omitempty"`
	Targets []mixden.TargetInfo `json:"targets"`
	Known   []string            `json:"known"`
	Past    []string            `json:"past"`
	Static  []string            `json:"static"`
	LeftOut []mixden.Omission   `json:"left_out"`

	// Trials lists the networks that were scored on the latest rows.
	Trials []Trial `json:"trials,omitempty"`
	// Body is "dense", "LSTM", or "linear" if the linear path did as well alone.
	Body string `json:"body"`
	// Members is the size of the ensemble. The rest describe each member, with every setting as JSON.
	Members  int             `json:"members"`
	Weights  int             `json:"weights"`
	Network  json.RawMessage `json:"network"`
	Training json.RawMessage `json:"training"`
}

// A Trial is a network that was trained on the earlier rows and scored on the latest.
type Trial struct {
	Name string `json:"name"`
	// NLL is the least negative log-likelihood on the latest rows, over the whole horizon.
	NLL     float64       `json:"nll"`
	Chosen  bool          `json:"chosen,omitempty"`
	History []mixden.Loss `json:"history"`
}

// Info describes the model.
func (m *Model) Info() Info {
	s := &m.saved
	info := Info{Kind: fileKind, Settings: s.Settings, Rows: s.Rows, SkippedRows: s.SkippedRows, SeriesCount: s.Series, End: s.Clock.Format(s.End),
		Step: s.Clock.String(), Horizon: m.Horizon(), Window: s.Design.Window, Seasons: append([]int{}, s.Design.Seasons...), Calendar: []string{}, Timezone: s.Clock.Zone,
		Time: names(s.Keys.Time), Known: names(specsOf(&s.Known)), Past: names(specsOf(&s.Past)), Static: names(specsOf(&s.Static)),
		LeftOut: slices.Clone(s.LeftOut), Trials: slices.Clone(s.Trials), Body: s.body(), Members: len(s.Ensemble.Members)}
	if s.Keys.Series != nil {
		info.Series = s.Keys.Series.Name
	}
	for i, read := range []bool{s.Cycles.Day, s.Cycles.Week, s.Cycles.Year} {
		if read {
			info.Calendar = append(info.Calendar, []string{"day", "week", "year"}[i])
		}
	}
	for i, t := range s.Transforms {
		info.Targets = append(info.Targets, mixden.TargetInfo{Name: s.Keys.Targets[i].Name, Rules: schema.RulesOf(t), Shape: schema.ShapeOf(t), Transform: t})
	}
	first := s.Ensemble.Members[0]
	net, _ := first.Net()
	info.Weights = net.Count()
	info.Network, _ = json.Marshal(first.Network) // both are finite, plain data
	info.Training, _ = json.Marshal(first.Training)
	return info
}
