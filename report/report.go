// Package report judges a model on some data, and shows it as one HTML page that needs no network.
//
// [OfTable] and [OfSeries] gather the evidence, and fill a [Report] with a verdict,
// scores and figures. page.html lays it out, and package chart draws the figures.
// Every count of rows, dots and cells is bounded, so neither the page's size nor the
// time that it takes grows with the data. The same model and data give the same bytes.
package report

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"

	"github.com/mixden/mixden/report/internal/chart"
)

// A Report is what the page says.
type Report struct {
	Title, Subtitle string
	// Warnings qualify all the rest.
	Warnings []string
	Verdict  []finding
	// Scores is a table, whose first row is its header and whose last column explains.
	Scores [][]string
	Notes  []string
	// Strangers tells, column by column, of values that the model had never met.
	Strangers []string
	Sections  []*section
}

// A finding answers one question in a few words, then gives the evidence.
type finding struct {
	Question, Answer string
	Grade            grade
	Evidence         []string
}

type grade string

const (
	good    grade = "good"
	doubt   grade = "doubt"
	bad     grade = "bad"
	unknown grade = "unknown"
)

type section struct {
	Title, Intro string
	Figures      []*Figure
	report       *Report
}

// A Figure is a chart with its words.
type Figure struct {
	// Name is unique within the report.
	Name, Title, Caption string
	*chart.Chart
}

func (r *Report) section(title, intro string) *section {
	s := &section{Title: title, Intro: intro, report: r}
	r.Sections = append(r.Sections, s)
	return s
}

// add numbers the second and later figures of a kind: density, density-2.
func (s *section) add(kind, title, caption string, c *chart.Chart) {
	name := kind
	for n := 2; slices.ContainsFunc(s.report.figures(), func(f *Figure) bool { return f.Name == name }); n++ {
		name = fmt.Sprint(kind, "-", n)
	}
	s.Figures = append(s.Figures, &Figure{name, title, caption, c})
}

func (r *Report) figures() (all []*Figure) {
	for _, s := range r.Sections {
		all = append(all, s.Figures...)
	}
	return all
}

// Figure returns a figure by its name, or an error that lists the names.
func (r *Report) Figure(name string) (*Figure, error) {
	var names []string
	for _, f := range r.figures() {
		if f.Name == name {
			return f, nil
		}
		names = append(names, f.Name)
	}
	return nil, fmt.Errorf("this report has no figure %q; choose from %s", name, strings.Join(names, ", "))
}

var (
	//go:embed page.html
	pageTemplate string
	//go:embed page.css
	pageStyle string
	//go:embed page.js
	pageScript string
)

// WriteHTML writes the page.
func (r *Report) WriteHTML(w io.Writer) error {
	digest := sha256.Sum256([]byte(strings.ReplaceAll(pageScript, "\r", ""))) // as a browser takes it, whatever the checkout's line ends
	page, err := template.New("page").Funcs(template.FuncMap{
		"style":  func() template.CSS { return template.CSS(pageStyle) },
		"script": func() template.JS { return template.JS(pageScript) },
		"digest": func() string { return base64.StdEncoding.EncodeToString(digest[:]) },
		"svg":    func(f *Figure) template.HTML { return template.HTML(f.SVG()) }, // the canvas escapes all its text
	}).Parse(pageTemplate)
	if err != nil {
		return err
	}
	return page.Execute(w, r)
}
