// Package fileapi reads the replies of CMake's file API.
package fileapi

import (
	"bytes"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/sync/errgroup"

	"linkgraph/cmakeparse/internal/fspath"
	"linkgraph/graph"
)

// Where queries and replies live, relative to the build tree.
const (
	QueryFile = ".cmake/api/v1/query/client-linkgraph/query.json"
	ReplyDir  = ".cmake/api/v1/reply"
)

// Query asks for everything that this package reads.
const Query = `{"requests": [{"kind": "codemodel", "version": 2}, {"kind": "cache", "version": 2},
  {"kind": "cmakeFiles", "version": 1}, {"kind": "toolchains", "version": 1}]}
`

// Reply is one index and the objects it names, whichever client asked for them.
type Reply struct {
	Index   string
	objects map[string]string
	read    func(path string) ([]byte, error)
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

// Intact reports whether data can be a reply file.
func Intact(data []byte) bool { return hasKeys(data) && jsontext.Value(data).IsValid(lenient) }

// Complete reports whether the reply has the objects that every supported CMake can write.
func (r *Reply) Complete() bool { return r.objects["codemodel"] != "" && r.objects["cmakeFiles"] != "" }

// Fingerprint changes when the codemodel does: CMake names reply files after their content.
func (r *Reply) Fingerprint() string { return r.objects["codemodel"] }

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

// Item is an entry of the edge lists that CMake 4.2 added: a target's ID, or a fragment as written.
type Item struct {
	ID, Fragment   string
	FromDependency *struct{ ID string }
	Backtrace      *int
}

// CompileGroup holds the settings that some of a target's sources share.
type CompileGroup struct {
	Language                string
	CompileCommandFragments []struct{ Fragment string }
	Includes                []struct{ Path string }
	Defines                 []struct{ Define string }
}

// Target is one target of the codemodel.
type Target struct {
	Name, ID, Type string
	Imported       bool
	Backtrace      *int
	Paths          struct{ Source, Build string }
	Artifacts      []struct{ Path string }
	Dependencies   []Item
	Link           struct{ Language string }
	Install        struct{ Destinations []struct{ Path string } }
	Sources        []struct {
		Path              string
		CompileGroupIndex *int
	}
	CompileGroups []CompileGroup

	LinkLibraries, InterfaceLinkLibraries             []Item
	CompileDependencies, InterfaceCompileDependencies []Item

	BacktraceGraph struct {
		Commands, Files []string
		Nodes           []struct {
			File, Line      int
			Command, Parent *int
		}
	}
}

// Stack resolves one of the target's backtraces.
func (t *Target) Stack(sourceDir string, node *int) graph.Stack {
	b := &t.BacktraceGraph
	var stack graph.Stack
	for range b.Nodes { // no chain is longer, unless the file is damaged
		if !inRange(node, len(b.Nodes)) {
			break
		}
		n := b.Nodes[*node]
		if inRange(n.Command, len(b.Commands)) && inRange(&n.File, len(b.Files)) {
			stack = append(stack, graph.Frame{File: fspath.Absolute(sourceDir, b.Files[n.File]), Line: n.Line, Command: b.Commands[*n.Command]})
		}
		node = n.Parent
	}
	return stack
}

// Group returns the compile group with this index, or nil.
func (t *Target) Group(index *int) *CompileGroup {
	if !inRange(index, len(t.CompileGroups)) {
		return nil
	}
	return &t.CompileGroups[*index]
}

func inRange(index *int, length int) bool { return index != nil && *index >= 0 && *index < length }

// Codemodel is the targets of one configuration.
type Codemodel struct {
	Targets []*Target
	// HasEdges is set from codemodel 2.9 on.
	HasEdges bool
}

// Configurations returns the names of the configurations. There is at least one, which may be "".
func (r *Reply) Configurations() ([]string, error) {
	root, err := decode[struct{ Configurations []struct{ Name string } }](r, r.objects["codemodel"])
	var names []string
	for _, c := range root.Configurations {
		names = append(names, c.Name)
	}
	if err == nil && names == nil {
		err = fmt.Errorf("%s is damaged: it has no configuration", filepath.Join(filepath.Dir(r.Index), r.objects["codemodel"]))
	}
	return names, err
}

// Codemodel reads one configuration. Imported and interface targets are read only if abstract is set.
func (r *Reply) Codemodel(config string, abstract bool) (*Codemodel, error) {
	type reference struct{ JSONFile string }
	root, err := decode[struct {
		Version        struct{ Minor int }
		Configurations []struct {
			Name                     string
			Targets, AbstractTargets []reference
		}
	}](r, r.objects["codemodel"])
	if err != nil {
		return nil, err
	}
	var references []reference
	for _, c := range root.Configurations {
		if c.Name == config || len(root.Configurations) == 1 {
			if references = c.Targets; abstract {
				references = slices.Concat(c.Targets, c.AbstractTargets)
			}
		}
	}
	model := &Codemodel{Targets: make([]*Target, len(references)), HasEdges: root.Version.Minor >= 9}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, ref := range references {
		group.Go(func() error {
			target, err := decode[Target](r, ref.JSONFile)
			model.Targets[i] = &target
			return err
		})
	}
	return model, group.Wait()
}
