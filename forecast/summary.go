package forecast

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/mixden/mixden/internal/lists"
	"github.com/mixden/mixden/internal/plaintext"
)

// Summary returns the text that ends the command's fit: how the table was read, what was chosen, and how it scored.
func (info Info) Summary() string {
	var p plaintext.Page
	rows := fmt.Sprintf("%d in %d series, up to %s", info.Rows, info.SeriesCount, info.End)
	if info.SkippedRows > 0 {
		rows += fmt.Sprintf(", besides %d with no target", info.SkippedRows)
	}
	p.Field("Rows", rows)
	info.describe(&p)
	p.Field("Horizon", plaintext.Counted(info.Horizon, "step")+" of "+info.Step)
	if len(info.Seasons) > 0 {
		p.Field("Seasons", strings.Join(lists.Map(info.Seasons, strconv.Itoa), " and ")+" steps")
	}
	p.Field("Time zone", info.Timezone)
	for _, target := range info.Targets {
		p.Field("Target", target.String())
	}
	p.Field("Known", plaintext.List(info.Known))
	p.Field("Past only", plaintext.List(info.Past))
	p.Field("Static", plaintext.List(info.Static))
	p.Field("Left out", info.leftOutText())
	p.Field("Fitted", info.fittedText())
	for _, pool := range info.Pools {
		pool.describe(&p)
	}
	if len(info.Pools) == 0 {
		p.Field("Scores", "mixden cv or mixden eval gives them")
	}
	return p.String()
}

func (r Reading) describe(p *plaintext.Page) {
	switch r.Form {
	case numberedForm:
		p.Field("Time", "none, so the rows of a series are its steps, in order")
	case periodsForm:
		p.Field("Time", "the columns' names")
	default:
		p.Field("Time", plaintext.List(r.Time))
	}
	if r.Form == columnsForm {
		p.Field("Series", "one for each column")
	} else {
		p.Field("Series", plaintext.List(r.SeriesColumns))
	}
	if r.Sum != "" {
		p.Field("Summed", "over each "+r.Sum)
	}
	if r.Open != "" {
		p.Field("Open", r.Open+"; other times never have a row, and aren't forecast")
	}
	if r.Absent > 0 {
		p.Field("Absent", fmt.Sprintf("%.3g%% of the steps have no row, and count as %s", 100*r.Absent, r.Gaps))
	}
}

// leftOutText lists the columns that were left out, with each reason once.
func (info Info) leftOutText() string {
	var reasons []string
	names := map[string][]string{}
	for _, omission := range info.LeftOut {
		if names[omission.Reason] == nil {
			reasons = append(reasons, omission.Reason)
		}
		names[omission.Reason] = append(names[omission.Reason], omission.Name)
	}
	return strings.Join(lists.Map(reasons, func(reason string) string {
		return plaintext.List(names[reason]) + " (" + reason + ")"
	}), "; ")
}

// fittedText describes the fitted member, if there is one.
func (info Info) fittedText() string {
	text := "a regression"
	switch info.Body {
	case "none":
		return ""
	case "dense", "LSTM":
		networks := plaintext.Counted(info.Members, info.Body+" network")
		text += fmt.Sprintf(" and %s of %d weights", networks, info.Weights)
	}
	text += ", from a window of " + plaintext.Counted(info.Window, "step")
	if len(info.Calendar) > 0 {
		text += " and the time of " + strings.Join(info.Calendar, ", ")
	}
	return text
}

func (pool Pool) describe(p *plaintext.Page) {
	title := "The pool for " + pool.Target
	header := []string{"", "weight", "loss over seasonal naive"}
	if pool.Backtest == nil {
		header = header[:2]
	}
	plaintext.Section(p, title, "lrr", header, pool.Members, func(m Member) []string {
		row := []string{m.Name, plaintext.Percent(m.Weight)}
		if m.Loss > 0 {
			row = append(row, twoDecimals(m.Loss))
		}
		return row
	})
	p.Gap()
	p.Field("Effects", plaintext.List(lists.Map(pool.Effects, Effect.String)))
	b := pool.Backtest
	if b == nil {
		p.Field("Backtest", "none, since the series are too short; the weights are the usual ones")
		return
	}
	p.Field("Backtest", fmt.Sprintf("%s, which also set the weights; mixden cv scores on new rows",
		plaintext.Counted(b.Forecasts, "forecast")))
	p.Field("Loss", twoDecimals(b.Loss)+" times the seasonal naive forecast's")
	p.Field("MASE", twoDecimals(b.MASE)+", and "+twoDecimals(b.NaiveMASE)+" for seasonal naive")
	p.Field("Coverage", plaintext.Percent(b.Coverage90)+" of values were in the 90% interval")
	p.Field("Worst", plaintext.List(lists.Map(b.Worst, func(s SeriesLoss) string {
		return s.Name + " (loss " + twoDecimals(s.Loss) + ")"
	})))
}

func twoDecimals(x float64) string { return strconv.FormatFloat(x, 'f', 2, 64) }

// String returns the effect's name and size, as in "promotion ×2.95".
func (e Effect) String() string {
	if e.Factor == 0 {
		return fmt.Sprintf("%s %+.2f sd", e.Name, e.Shift)
	}
	return e.Name + " ×" + twoDecimals(e.Factor)
}

// String returns the text that the commands cv and eval print: the scores at each step and in the worst series,
// beside the seasonal naive forecast's.
func (e *Evaluation) String() string {
	const worstShown = 5
	var p plaintext.Page
	p.Prose(fmt.Sprintf("Forecasts from %s, %s to %s. The naive forecast repeats the value from %s before, with the "+
		"spread of its own past errors. CRPS is the error of the whole distribution. MASE is the error of the median, "+
		"over the naive forecast's within the history. Coverage is of the 90%% interval.",
		plaintext.Counted(e.Origins, "origin"), e.First, e.Last, plaintext.Counted(e.Season, "step")))
	header := []string{"values", "CRPS", "naive", "MASE", "naive", "coverage", "naive", "RMSE", "NLL"}
	align := strings.Repeat("r", len(header))
	for _, target := range e.Targets {
		var steps []SeriesScores
		for step, scores := range target.Steps {
			steps = append(steps, SeriesScores{strconv.Itoa(step + 1), scores})
		}
		steps = append(steps, SeriesScores{"all", target.Scores})
		plaintext.Section(&p, target.Name, "r"+align, append([]string{"step"}, header...), steps, SeriesScores.cells)
		if len(target.Series) > 1 {
			title := fmt.Sprintf("The worst of the %d series, by CRPS over the naive forecast's", len(target.Series))
			worst := target.Worst(worstShown)
			plaintext.Section(&p, title, "l"+align, append([]string{"series"}, header...), worst, SeriesScores.cells)
		}
		if ratio := target.CRPS / target.NaiveCRPS; !math.IsNaN(ratio) && !math.IsInf(ratio, 0) {
			p.Gap()
			p.Linef("The CRPS of %s is %s times the naive forecast's.", target.Name, twoDecimals(ratio))
		}
	}
	return p.String()
}

func (s SeriesScores) cells() []string {
	if s.Rows == 0 {
		return []string{s.Name, "0"}
	}
	return []string{
		s.Name, strconv.Itoa(s.Rows),
		plaintext.Figure(s.CRPS), plaintext.Figure(s.NaiveCRPS),
		twoDecimals(s.MASE), twoDecimals(s.NaiveMASE),
		plaintext.Percent(s.Coverage90), plaintext.Percent(s.NaiveCoverage90),
		plaintext.Figure(s.RMSE), plaintext.Decimals(s.NLL),
	}
}
