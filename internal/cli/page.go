package cli

import (
	"fmt"
	"os"

	"github.com/mixden/mixden/internal/bridge"
	"github.com/mixden/mixden/internal/plaintext"
)

// A page is a plaintext.Page, under the short names that the commands use.
type page struct{ plaintext.Page }

func (p *page) linef(format string, args ...any)    { p.Linef(format, args...) }
func (p *page) gap()                                { p.Gap() }
func (p *page) prose(text string)                   { p.Prose(text) }
func (p *page) field(label, text string)            { p.Field(label, text) }
func (p *page) fields(label string, texts []string) { p.Fields(label, texts) }
func (p *page) grid(align string, rows [][]string)  { p.Grid(align, rows) }

func section[T any](p *page, title, align string, header []string, items []T, row func(T) []string) {
	plaintext.Section(&p.Page, title, align, header, items, row)
}

var (
	printable = plaintext.Printable
	figure    = plaintext.Figure
	decimals  = plaintext.Decimals
	percent   = plaintext.Percent
	counted   = plaintext.Counted
	series    = plaintext.List
)

// notef prints one line on standard error.
func notef(format string, args ...any) {
	note := printable(fmt.Sprintf(format, args...))
	if call := client.Load(); call != nil {
		call.Send(bridge.Note, []byte(note))
		return
	}
	fmt.Fprintln(os.Stderr, "mixden:", note)
}
