package cli

import (
	"fmt"
	"os"

	"github.com/mixden/mixden/internal/bridge"
	"github.com/mixden/mixden/internal/plaintext"
)

// A page is a plaintext.Page, to which the commands add their own sections.
type page struct{ plaintext.Page }

func section[T any](p *page, title, align string, header []string, items []T, row func(T) []string) {
	plaintext.Section(&p.Page, title, align, header, items, row)
}

var (
	printable = plaintext.Printable
	figure    = plaintext.Figure
	decimals  = plaintext.Decimals
	percent   = plaintext.Percent
	counted   = plaintext.Counted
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
