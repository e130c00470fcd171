package compare

import (
	"slices"
	"strconv"
	"strings"

	"github.com/mixden/mixden/internal/plaintext"
)

// Summary returns the text that the command prints: the verdict, every score, and the main score by slice.
func (r *Result) Summary() string {
	var p plaintext.Page
	p.Prose(r.verdict())
	header := []string{"A", "B", "B - A", "std. error", "better"}
	plaintext.Section(&p, "Scores", "lrrrrl", slices.Concat([]string{""}, header), r.Scores,
		func(d Difference) []string { return append([]string{r.name(d)}, d.cells()...) })

	// The first score is the NLL. If there is one target and it has a CRPS, that is easier to read.
	main := r.Scores[0]
	if r.oneTarget() && len(r.Scores) > 1 && r.Scores[1].Score == "crps" {
		main = r.Scores[1]
	}
	previous := ""
	plaintext.Section(&p, r.name(main)+" by slice", "llrrrrrl", slices.Concat([]string{"", "", "rows"}, header), r.Slices,
		func(s Slice) []string {
			row := []string{s.Column, s.Label, strconv.Itoa(s.Rows)}
			if s.Column == previous {
				row[0] = ""
			}
			previous = s.Column
			if i := slices.IndexFunc(s.Scores, func(d Difference) bool { return d.Score == main.Score }); i >= 0 {
				row = append(row, s.Scores[i].cells()...)
			}
			return row
		})
	return p.String()
}

func (r *Result) verdict() string {
	var clauses []string
	for _, model := range []string{"a", "b"} {
		var wins []string
		for _, d := range r.Scores {
			if d.Better == model {
				wins = append(wins, r.name(d))
			}
		}
		if wins != nil {
			clauses = append(clauses, strings.ToUpper(model)+" is better in "+plaintext.List(wins))
		}
	}
	if clauses == nil {
		clauses = []string{"neither model is better by more than chance would give"}
	}
	return "On " + plaintext.Counted(r.Rows, "row") + ", " + strings.Join(clauses, "; ") + "."
}

func (r *Result) oneTarget() bool {
	last := r.Scores[len(r.Scores)-1].Target
	return !slices.ContainsFunc(r.Scores, func(d Difference) bool { return d.Target != "" && d.Target != last })
}

var scoreNames = map[string]string{
	"nll": "NLL", "log_loss": "log loss", "brier": "Brier", "crps": "CRPS", "rmse": "RMSE", "mae": "MAE",
	"bias": "bias", "coverage90": "coverage",
}

func (r *Result) name(d Difference) string {
	if d.Target == "" || r.oneTarget() {
		return scoreNames[d.Score]
	}
	return d.Target + " " + scoreNames[d.Score]
}

func (d Difference) cells() []string {
	format := plaintext.Figure
	switch d.Score {
	case "nll", "log_loss", "brier":
		format = func(x float64) string { return strconv.FormatFloat(x, 'f', 4, 64) }
	case "coverage90":
		format = plaintext.Percent
	}
	return []string{format(d.A), format(d.B), format(d.Difference), format(d.StdErr), strings.ToUpper(d.Better)}
}
