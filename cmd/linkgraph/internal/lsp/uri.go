package lsp

import (
	"net/url"
	"path/filepath"
)

type documentURI string

func fileURI(path string) documentURI {
	return documentURI((&url.URL{Scheme: "file", Path: path}).String())
}

// path is empty unless the URI names a file on this machine.
func (u documentURI) path() string {
	parsed, err := url.Parse(string(u))
	if err != nil || parsed.Scheme != "file" || parsed.Host != "" && parsed.Host != "localhost" || parsed.Path == "" {
		return ""
	}
	return filepath.Clean(parsed.Path)
}
