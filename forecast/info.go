package forecast

import (
	"cmp"
	"encoding/json"
	"maps"
	"math"
	"slices"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/internal/pool"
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

	Reading
	// These name the other columns by their roles.
	Targets []mixden.TargetInfo `json:"targets"`
	Known   []string            `json:"known"`
	Past    []string            `json:"past"`
	Static  []string            `json:"static"`
	LeftOut []mixden.Omission   `json:"left_out"`

	// Pools has one for each target, unless the model is one network that was asked for by name.
	Pools []Pool `json:"pools,omitempty"`

	// The rest describe the fitted member. Trials lists the networks that were scored on the latest rows.
	Trials []Trial `json:"trials,omitempty"`
	// Body is "dense", "LSTM", "linear" if the linear path did as well alone, or "none" if there is no fitted member.
	Body string `json:"body"`
	// Members is the size of its ensemble. The rest describe each network, with every setting as JSON.
	Members  int             `json:"members"`
	Weights  int             `json:"weights"`
	Network  json.RawMessage `json:"network"`
	Training json.RawMessage `json:"training"`
}

// A Pool describes how one target is forecast.
type Pool struct {
	Target string `json:"target"`
	// Members lists them heaviest first.
	Members []Member `json:"members"`
	// Effects lists the clear ones that the series share, greatest first.
	Effects []Effect `json:"effects,omitempty"`
	// Backtest is nil if the series were too short for one.
	Backtest *PoolScores `json:"backtest,omitempty"`
}

// A Member is one of the forecasters that a pool averages.
type Member struct {
	Name string `json:"name"`
	// Weight is its mean share of the forecasts, before each series' own record moves it.
	Weight float64 `json:"weight"`
	// Loss is as in PoolScores, and 0 if the member was never scored.
	Loss float64 `json:"loss,omitempty"`
}

// An Effect is what a known column, a holiday or a date does to the target. For a column of numbers, it is the effect
// of the value furthest from the median.
type Effect struct {
	Name string `json:"name"`
	// Factor multiplies the target. If that can be negative, Shift is added instead, in the series' standard deviations.
	Factor float64 `json:"factor,omitempty"`
	Shift  float64 `json:"shift,omitempty"`
}

// PoolScores sum up the backtest that set a pool's weights, with every series counting the same. They flatter it: the
// weights were chosen on them, and effects and strays were taken out first. Backtest gives honest scores.
type PoolScores struct {
	Forecasts int `json:"forecasts"`
	// Loss is the pinball loss over that of the seasonal naive forecast.
	Loss float64 `json:"loss"`
	// MASE and NaiveMASE are as in Scores.
	MASE       float64 `json:"mase"`
	NaiveMASE  float64 `json:"naive_mase"`
	Coverage90 float64 `json:"coverage90"`
	// Worst lists the series with the highest Loss, if there are several.
	Worst []SeriesLoss `json:"worst,omitempty"`
}

// A SeriesLoss is PoolScores.Loss for one series.
type SeriesLoss struct {
	Name string  `json:"name"`
	Loss float64 `json:"loss"`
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
	info := Info{
		Kind:        fileKind,
		Settings:    s.Settings,
		Rows:        s.Rows,
		SkippedRows: s.SkippedRows,
		SeriesCount: s.Series,
		End:         s.Clock.Format(s.End),
		Step:        s.Clock.String(),
		Horizon:     m.Horizon(),
		Window:      s.Design.Window,
		Seasons:     append([]int{}, s.Design.Seasons...),
		Calendar:    []string{},
		Timezone:    s.Clock.Zone,
		Reading:     s.Keys.reading(&s.Clock),
		Known:       names(specsOf(&s.Known)),
		Past:        names(specsOf(&s.Past)),
		Static:      names(specsOf(&s.Static)),
		LeftOut:     slices.Clone(s.LeftOut),
		Body:        "none",
	}
	for target, name := range m.Targets() {
		t, _ := s.rules(target)
		info.Targets = append(info.Targets,
			mixden.TargetInfo{Name: name, Rules: schema.RulesOf(t), Shape: schema.ShapeOf(t), Transform: t})
		if s.Pool != nil {
			info.Pools = append(info.Pools, s.Pool.Targets[target].info(name))
		}
	}
	if s.Trained() {
		s.describeFitted(&info)
	}
	return info
}

func (s *saved) describeFitted(info *Info) {
	for i, read := range []bool{s.Cycles.Day, s.Cycles.Week, s.Cycles.Year} {
		if read {
			info.Calendar = append(info.Calendar, []string{"day", "week", "year"}[i])
		}
	}
	first := s.Ensemble.Members[0]
	net, _ := first.Net()
	info.Trials = slices.Clone(s.Trials)
	info.Body = s.Body()
	info.Members = len(s.Ensemble.Members)
	info.Weights = net.Count()
	info.Network, _ = json.Marshal(first.Network) // both are finite, plain data
	info.Training, _ = json.Marshal(first.Training)
}

func (t *pooledTarget) info(name string) Pool {
	p := Pool{Target: name, Effects: t.clearEffects()}
	scores := cmp.Or(t.Scores, &pool.Scores{})
	for _, name := range slices.Sorted(maps.Keys(t.Shares)) {
		p.Members = append(p.Members, Member{name, t.Shares[name], scores.Members[name]})
	}
	slices.SortStableFunc(p.Members, func(a, b Member) int { return cmp.Compare(b.Weight, a.Weight) })
	if t.Scores == nil {
		return p
	}
	p.Backtest = &PoolScores{scores.Forecasts, scores.Loss, scores.MASE, scores.NaiveMASE, scores.Coverage90, nil}
	for _, series := range scores.Worst {
		p.Backtest.Worst = append(p.Backtest.Worst, SeriesLoss(series))
	}
	return p
}

func (t *pooledTarget) clearEffects() (found []Effect) {
	for _, effect := range t.Effects.Clear() {
		if t.Relative {
			found = append(found, Effect{Name: effect.Name, Factor: math.Exp(effect.Mean)})
		} else {
			found = append(found, Effect{Name: effect.Name, Shift: effect.Mean})
		}
	}
	return found
}
