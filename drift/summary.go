package drift

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/mixden/mixden/internal/plaintext"
	"github.com/mixden/mixden/table"
)

// Summary returns the text that the command prints: the verdict, and then each column's change.
func (r *Report) Summary() string {
	var p plaintext.Page
	p.Prose(r.verdict())
	// Every input that has moved is listed, and others while the list is short.
	const short = 20
	listed := r.Inputs
	for len(listed) > short && !listed[len(listed)-1].Moved {
		listed = listed[:len(listed)-1]
	}
	header := []string{"", "PSI", "", "before and now"}
	plaintext.Section(&p, "Inputs", "lrll", header, listed, Change.cells)
	if rest := len(r.Inputs) - len(listed); rest > 0 {
		p.Linef("  and %d more that haven't moved", rest)
	}
	plaintext.Section(&p, "Predictions", "lrll", nil, r.Predictions, Change.cells)
	p.Gap()
	p.Linef("Rows far from the training rows: %s.", Shift{r.Novelty.Before, r.Novelty.After}.text(plaintext.Percent))
	p.Linef("A column has moved if its population stability index (PSI) is %v or more, and beyond chance.", r.Threshold)
	return p.String()
}

func (r *Report) verdict() string {
	var moved []string
	for _, c := range slices.Concat(r.Inputs, r.Predictions) {
		if c.Moved {
			moved = append(moved, c.Name)
		}
	}
	if r.Novelty.Moved {
		moved = append(moved, "the share of rows far from the training rows")
	}
	if moved == nil {
		return "No drift shows in " + plaintext.Counted(r.Rows, "row") + "."
	}
	return fmt.Sprintf("Drift in %s: %s.", plaintext.Counted(r.Rows, "row"), plaintext.List(moved))
}

func (c Change) cells() []string {
	if c.Kind == table.Time {
		return []string{c.Name, "", "", c.describe()}
	}
	mark := ""
	if c.Moved {
		mark = "moved"
	}
	return []string{c.Name, plaintext.Decimals(c.PSI), mark, c.describe()}
}

func (c Change) describe() string {
	var facts []string
	hasValues := c.Blank.Before < 1 && c.Blank.After < 1
	switch {
	case hasValues && c.Kind == table.Category:
		facts = append(facts, cmp.Or(c.Level, "new and rare values")+" "+c.Share.text(plaintext.Percent))
	case hasValues && c.Kind == table.Time:
		facts = append(facts, "mean "+c.Mean.text(date))
	case hasValues:
		facts = append(facts, "mean "+c.Mean.text(plaintext.Figure), "sd "+c.SD.text(plaintext.Figure))
	}
	if math.Abs(c.Blank.After-c.Blank.Before) >= 0.001 {
		facts = append(facts, "blank "+c.Blank.text(plaintext.Percent))
	}
	return strings.Join(facts, ", ")
}

func (s Shift) text(format func(float64) string) string {
	return format(s.Before) + " to " + format(s.After)
}

func date(seconds float64) string { return time.Unix(int64(seconds), 0).UTC().Format(time.DateOnly) }
