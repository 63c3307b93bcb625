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

// realPath has no symbolic links. The editor and CMake may each reach a file by another way, so
// files are compared only in this form.
type realPath string

func resolve(path string) realPath {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return realPath(resolved)
	}
	if dir := filepath.Dir(path); path != "" && dir != path {
		return realPath(filepath.Join(string(resolve(dir)), filepath.Base(path)))
	}
	return realPath(path)
}
