package server

import (
	"embed"
	"net/http"
	"path"
)

// The page is the same for every model, and asks the API for the rest by relative URLs.
// So it needs no token, has no user's text in its markup, and works under any prefix.
//
//go:embed page
var pageFolder embed.FS

// pageFiles holds the page's files by their routes.
var pageFiles = readPage()

// pageTypes doesn't use package mime, whose answers depend on the machine's settings.
var pageTypes = map[string]string{".html": "text/html", ".css": "text/css", ".js": "text/javascript"}

type pageFile struct {
	contentType string
	content     []byte
}

func readPage() map[string]pageFile {
	files := map[string]pageFile{}
	entries, _ := pageFolder.ReadDir("page") // embedded files can't fail
	for _, entry := range entries {
		name := entry.Name()
		content, _ := pageFolder.ReadFile("page/" + name)
		route := "/page/" + name
		if name == "index.html" {
			route = "/"
		}
		files[route] = pageFile{pageTypes[path.Ext(name)] + "; charset=utf-8", content}
	}
	return files
}

const pagePolicy = "default-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'self'"

func (f pageFile) serve(w http.ResponseWriter, _ *http.Request) error {
	w.Header().Set("Content-Security-Policy", pagePolicy)
	send(w, f.contentType, http.StatusOK, f.content)
	return nil
}
