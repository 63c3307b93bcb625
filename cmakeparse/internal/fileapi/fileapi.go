// Package fileapi reads the replies of CMake's file API.
package fileapi

import (
	"bytes"
	"fmt"
	"path/filepath"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"linkgraph/cmakeparse/internal/fspath"
)

// Where queries and replies live, relative to the build tree.
const (
	QueryFile = ".cmake/api/v1/query/client-linkgraph/query.json"
	ReplyDir  = ".cmake/api/v1/reply"
)

// Query asks for everything that this package reads.
const Query = `{"requests": [{"kind": "codemodel", "version": 2},
  {"kind": "cmakeFiles", "version": 1}, {"kind": "toolchains", "version": 1}]}
`

// Reply is one index and the objects it names, whichever client asked for them.
type Reply struct {
	Index   string
	objects map[string]string
	read    func(path string) ([]byte, error)
	ahead   map[string]func() (*Codemodel, error)
}

// Open reads an index file.
func Open(index string, read func(path string) ([]byte, error)) (*Reply, error) {
	r := &Reply{Index: index, objects: map[string]string{}, read: read}
	parsed, err := decode[struct {
		Objects []struct{ Kind, JSONFile string }
	}](r, filepath.Base(index))
	for _, object := range parsed.Objects {
		r.objects[object.Kind] = object.JSONFile
	}
	return r, err
}

// Replies hold every target's whole link line, and this decoder reads them in half the time that
// encoding/json takes.
var lenient = json.JoinOptions(json.MatchCaseInsensitiveNames(true), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

func decode[T any](r *Reply, name string) (T, error) {
	var value T
	path := filepath.Join(filepath.Dir(r.Index), name)
	data, err := r.read(path)
	if err != nil {
		return value, err
	}
	if err := json.Unmarshal(data, &value, lenient); err != nil {
		return value, fmt.Errorf("%s is damaged: %w", path, err)
	}
	if !hasKeys(data) {
		return value, fmt.Errorf("%s is damaged: it is not a reply object", path)
	}
	return value, nil
}

func hasKeys(data []byte) bool { return bytes.IndexByte(data, ':') >= 0 }

// Complete reports whether the reply has the objects that every supported CMake can write.
func (r *Reply) Complete() bool { return r.objects["codemodel"] != "" && r.objects["cmakeFiles"] != "" }

// Input is a file that CMake read while configuring.
type Input struct {
	Path                 string
	IsGenerated, IsCMake bool
}

// Inputs returns the files that CMake read, with absolute paths.
func (r *Reply) Inputs() ([]Input, error) {
	files, err := decode[struct {
		Paths  struct{ Source string }
		Inputs []Input
	}](r, r.objects["cmakeFiles"])
	for i := range files.Inputs {
		files.Inputs[i].Path = fspath.Absolute(files.Paths.Source, files.Inputs[i].Path)
	}
	return files.Inputs, err
}

// Toolchain is the compiler of one language.
type Toolchain struct {
	Language string
	Compiler struct{ Path, ID, Version string }
}

// Toolchains returns nothing before CMake 3.20.
func (r *Reply) Toolchains() ([]Toolchain, error) {
	if r.objects["toolchains"] == "" {
		return nil, nil
	}
	object, err := decode[struct{ Toolchains []Toolchain }](r, r.objects["toolchains"])
	return object.Toolchains, err
}
