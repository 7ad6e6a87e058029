package server

import (
	"embed"
	"net/http"
)

const assetsPrefix = "/page/"

//go:embed page
var page embed.FS

// addPage serves the page. Its views live in the URL's fragment, and its links are relative, so it
// also works under a path of a reverse proxy.
func addPage(mux *http.ServeMux) {
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) { http.ServeFileFS(w, r, page, "page/index.html") })
	mux.Handle("GET "+assetsPrefix, http.FileServerFS(page))
}
