package report

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
)

// WriteSVG writes the figure under its title.
func (f *Figure) WriteSVG(w io.Writer) error { return f.chart.WriteSVG(w, f.Title) }

// WritePNG is like WriteSVG. Its font has only Latin, Greek and Cyrillic letters.
func (f *Figure) WritePNG(w io.Writer) error { return f.chart.WritePNG(w, f.Title) }

// A Writer writes a report, or a part of it, in one format.
type Writer func(r *Report, w io.Writer) error

// WriterFor returns the Writer that a file's name asks for: the page for .html or no extension, or else one figure
// for .svg or .png. It lets a program refuse a wrong name before it does the work.
func WriterFor(path, figure string) (Writer, error) {
	extension := strings.ToLower(filepath.Ext(path))
	pictures := map[string]func(*Figure, io.Writer) error{".svg": (*Figure).WriteSVG, ".png": (*Figure).WritePNG}
	writePicture, isPicture := pictures[extension]
	switch {
	case !isPicture && extension != "" && extension != ".html" && extension != ".htm":
		return nil, fmt.Errorf("%s: a report is written as .html, and one figure as .svg or .png; "+
			"for a PDF, print the page from a browser", path)
	case isPicture != (figure != ""):
		return nil, errors.New("--figure NAME and an output that ends in .svg or .png go together")
	case !isPicture:
		return (*Report).WriteHTML, nil
	}
	return func(r *Report, w io.Writer) error {
		f, err := r.Figure(figure)
		if err != nil {
			return err
		}
		return writePicture(f, w)
	}, nil
}
