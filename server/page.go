package server

import (
	_ "embed"
	"net/http"
)

var (
	//go:embed page/index.html
	pageHTML []byte
	//go:embed page/style.css
	pageStyle []byte
	//go:embed page/page.js
	pageScript []byte
	//go:embed page/chart.js
	chartScript []byte
)

// The page is the same for every model, and asks the API for the rest by relative
// URLs. So it needs no token, has no user's text in its markup, and works under any prefix.
var pageFiles = map[string]pageFile{
	"/":          {"text/html; charset=utf-8", pageHTML},
	"/style.css": {"text/css; charset=utf-8", pageStyle},
	"/page.js":   {"text/javascript; charset=utf-8", pageScript},
	"/chart.js":  {"text/javascript; charset=utf-8", chartScript},
}

type pageFile struct {
	contentType string
	content     []byte
}

func (f pageFile) serve(w http.ResponseWriter, _ *http.Request) error {
	w.Header().Set("Content-Security-Policy", "default-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'self'")
	send(w, f.contentType, http.StatusOK, f.content)
	return nil
}
