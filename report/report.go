package report

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/forecast"
	"github.com/mixden/mixden/internal/lists"
	"github.com/mixden/mixden/report/internal/chart"
	"github.com/mixden/mixden/table"
)

// A Model is a *mixden.Model or a *forecast.Model.
type Model interface {
	Targets() []string
	ReadOptions() table.Options
}

// Options choose what a report draws. With the zero value, it chooses for itself.
type Options struct {
	// Rows lists rows of a table to draw, by the numbers that [table.Table.Where] and the report give them: their
	// lines in the file. While one input moves, the others are held at the first of these rows.
	Rows []int
	// Series lists the series of a panel to draw, by name.
	Series []string
	// Threads is the most threads to use. 0 is one for each core.
	Threads int
}

// mostChosen bounds the rows or series that Options may list.
const mostChosen = 24

// New reports on a model. The data needs the targets, and should be new to the model. For a forecaster it holds
// the whole history, which is judged from where the training ended.
func New(ctx context.Context, model Model, data *table.Table, options Options) (*Report, error) {
	if data == nil {
		return nil, errors.New("a report needs a table")
	}
	if max(len(options.Rows), len(options.Series)) > mostChosen {
		return nil, fmt.Errorf("a report draws at most %d chosen rows or series", mostChosen)
	}
	if m, ok := model.(*mixden.Model); ok && m != nil {
		if len(options.Series) > 0 {
			return nil, errors.New("--series is for a forecaster, and this model predicts the rows of a table")
		}
		return ofTable(ctx, m, data, options)
	}
	if m, ok := model.(*forecast.Model); ok && m != nil {
		if len(options.Rows) > 0 {
			return nil, errors.New("--rows is for a table, and this model forecasts series; use --series")
		}
		return ofSeries(ctx, m, data, options)
	}
	return nil, errors.New("a report needs a fitted *mixden.Model or *forecast.Model")
}

// A Report is what the page says.
type Report struct {
	Title, Subtitle string
	// Warnings qualify all the rest.
	Warnings []string
	// Verdict says whether the model beats the baseline, whether it is calibrated, and where it fails.
	Verdict []Finding
	// Scores is a table, whose first row is its header and whose last column explains.
	Scores   [][]string
	Notes    []string
	Sections []*Section
}

// A Finding answers one question in a few words, then gives the evidence.
type Finding struct {
	Question, Answer string
	Grade            Grade
	Evidence         []string
}

// A Grade says how much an answer should worry the reader.
type Grade string

// The grades.
const (
	Good     Grade = "good"
	Doubtful Grade = "doubtful"
	Bad      Grade = "bad"
	Unknown  Grade = "unknown"
)

// A Section holds the figures and tables on one subject.
type Section struct {
	Title, Intro string
	Figures      []*Figure
	Tables       []Table

	report *Report
}

// A Figure is a chart with its words.
type Figure struct {
	// Name is unique within the report.
	Name, Title, Caption string

	chart *chart.Chart
}

// A Table is rows of text, the first of which is the header.
type Table struct {
	Title, Caption string
	Rows           [][]string
}

func (r *Report) section(title, intro string) *Section {
	s := &Section{Title: title, Intro: intro, report: r}
	r.Sections = append(r.Sections, s)
	return s
}

func (r *Report) dropEmptySections() {
	r.Sections = where(r.Sections, func(s *Section) bool { return len(s.Figures)+len(s.Tables) > 0 })
}

// add numbers the second and later figures of a kind: density, density-2.
func (s *Section) add(kind, title, caption string, c *chart.Chart) {
	taken := lists.Map(s.report.Figures(), func(f *Figure) string { return f.Name })
	name := kind
	for n := 2; slices.Contains(taken, name); n++ {
		name = fmt.Sprint(kind, "-", n)
	}
	s.Figures = append(s.Figures, &Figure{name, title, strings.TrimSpace(caption), c})
}

// fillLines leaves no gap after an odd number of half-width figures: three share a line, or else the first has its own.
func (s *Section) fillLines() {
	halves := where(s.Figures, func(f *Figure) bool { return f.chart.Size == chart.Half })
	switch {
	case len(halves) == 3 && !slices.ContainsFunc(halves, func(f *Figure) bool { return len(f.chart.Y.Names) > 8 }):
		for _, f := range halves {
			f.chart.Size = chart.Third
		}
	case len(halves)%2 == 1:
		halves[0].chart.Size = chart.Full
	}
}

// Figures returns the figures of all the sections.
func (r *Report) Figures() (all []*Figure) {
	for _, s := range r.Sections {
		all = append(all, s.Figures...)
	}
	return all
}

// Figure returns a figure by its name, or an error that lists the names.
func (r *Report) Figure(name string) (*Figure, error) {
	var names []string
	for _, f := range r.Figures() {
		if f.Name == name {
			return f, nil
		}
		names = append(names, f.Name)
	}
	return nil, fmt.Errorf("this report has no figure %q; choose from %s", name, strings.Join(names, ", "))
}
