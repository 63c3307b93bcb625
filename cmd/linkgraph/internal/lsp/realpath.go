package lsp

import (
	"path/filepath"
)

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
