package report

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"io"
	"strings"

	g "maragu.dev/gomponents"
	"maragu.dev/gomponents/html"

	"github.com/mixden/mixden/report/internal/chart"
)

// The page is a tree of nodes, which escape their text and attributes. html/template would do that too, but it finds
// methods by name, so the linker would keep every method of every type: a sixth of the program.

var (
	//go:embed page.css
	pageStyle string
	//go:embed page.js
	pageScript string
)

// WriteHTML writes the page.
func (r *Report) WriteHTML(w io.Writer) error {
	var links, sections g.Group
	for i, s := range r.Sections {
		id := fmt.Sprint("section-", i)
		links = append(links, html.A(html.Href("#"+id), g.Text(s.Title)))
		sections = append(sections, s.node(id))
	}
	body := html.Body(
		html.Header(paragraphs("brand", "mixden report"), html.H1(g.Text(r.Title)), paragraphs("muted", r.Subtitle)),
		paragraphs("warning", r.Warnings...),
		html.Div(html.Class("cards"), g.Map(r.Verdict, Finding.node), r.scoresNode()),
		html.Nav(links),
		sections,
		html.Script(g.Raw(pageScript)),
	)
	return html.Doctype(html.HTML(html.Lang("en"), headNode(r.Title), body)).Render(w)
}

func headNode(title string) g.Node {
	// A browser hashes the script with plain line ends, whatever the checkout has.
	digest := sha256.Sum256([]byte(strings.ReplaceAll(pageScript, "\r", "")))
	policy := "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-" +
		base64.StdEncoding.EncodeToString(digest[:]) + "'"
	return html.Head(
		html.Meta(html.Charset("utf-8")),
		html.Meta(g.Attr("http-equiv", "Content-Security-Policy"), html.Content(policy)),
		html.Meta(html.Name("viewport"), html.Content("width=device-width, initial-scale=1")),
		html.TitleEl(g.Text(title+" · mixden")),
		html.Link(html.Rel("icon"), html.Href("data:,")),
		html.StyleEl(g.Raw(pageStyle)),
		html.StyleEl(g.Attr("media", "screen and (prefers-color-scheme: dark)"), g.Raw(chart.DarkStyle())),
	)
}

func (f Finding) node() g.Node {
	return html.Div(html.Class("card finding "+string(f.Grade)),
		html.H2(g.Text(f.Question)),
		paragraphs("answer", f.Answer),
		paragraphs("", f.Evidence...),
	)
}

func (r *Report) scoresNode() g.Node {
	return g.If(len(r.Scores)+len(r.Notes) > 0,
		html.Div(html.Class("card full scores"), rowsNode(r.Scores), paragraphs("muted", r.Notes...)))
}

func (s *Section) node(id string) g.Node {
	return html.Section(html.ID(id),
		html.H2(g.Text(s.Title)),
		paragraphs("intro", s.Intro),
		html.Div(html.Class("cards"), g.Map(s.Figures, (*Figure).node), g.Map(s.Tables, Table.node)),
	)
}

func (f *Figure) node() g.Node {
	button := func(format string) g.Node {
		return html.Button(html.Title("Save as "+f.Name+"."+format), html.Value(format), g.Text(strings.ToUpper(format)))
	}
	picture := g.Raw(f.chart.Elements(f.Title)) // package chart escapes all the text that it draws
	return html.Figure(html.ID(f.Name), html.Class("card "+string(f.chart.Size)),
		html.Div(html.Class("heading"), html.H3(g.Text(f.Title)), button("svg"), button("png")),
		html.Div(html.Class("chart"), html.Role("img"), html.Aria("label", f.Title), picture),
		html.FigCaption(html.Class("muted"), g.Text(f.Caption)),
	)
}

func (t Table) node() g.Node {
	return html.Div(html.Class("card full"),
		html.H3(g.Text(t.Title)),
		rowsNode(t.Rows),
		paragraphs("muted caption", t.Caption),
	)
}

// rowsNode is a table whose first row is its header, or nothing if there are no rows.
func rowsNode(rows [][]string) g.Node {
	if len(rows) == 0 {
		return nil
	}
	rowOf := func(cell func(...g.Node) g.Node, texts []string) g.Node {
		return html.Tr(g.Map(texts, func(text string) g.Node { return cell(g.Text(text)) }))
	}
	body := g.Map(rows[1:], func(texts []string) g.Node { return rowOf(html.Td, texts) })
	return html.Div(html.Class("scroller"), html.Table(html.THead(rowOf(html.Th, rows[0])), html.TBody(body)))
}

func paragraphs(class string, texts ...string) g.Node {
	return g.Map(texts, func(text string) g.Node { return html.P(g.If(class != "", html.Class(class)), g.Text(text)) })
}
