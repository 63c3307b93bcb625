package fileapi

import (
	"bytes"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"golang.org/x/sync/errgroup"

	"linkgraph/cmakeparse/internal/fspath"
	"linkgraph/graph"
)

// Item is an entry of the edge lists that CMake 4.2 added: a target's ID, or a fragment as written.
type Item struct {
	ID, Fragment   string
	FromDependency *struct{ ID string }
	Backtrace      *int
}

// Names is a CMake list of targets. CMake writes an object for each target that is built earlier, which on a large
// project is most of the reply. Slim writes this string.
type Names string

// UnmarshalJSON takes either form.
func (names *Names) UnmarshalJSON(data []byte) error {
	if !bytes.HasPrefix(data, []byte("[")) {
		return json.Unmarshal(data, (*string)(names), lenient)
	}
	var items []struct {
		ID string `json:"id"`
	}
	err := json.Unmarshal(data, &items, lenient)
	list := make([]string, len(items))
	for i, item := range items {
		list[i], _, _ = strings.Cut(item.ID, "::@")
	}
	*names = Names(strings.Join(list, ";"))
	return err
}

// Any reports whether a set holds one of them.
func (names Names) Any(in map[string]bool) bool {
	for name := range strings.SplitSeq(string(names), ";") {
		if in[name] {
			return true
		}
	}
	return false
}

// Slim drops from a file of the reply what this package does not read, so that a copy that is kept is quick to decode.
func Slim(name string, data []byte) []byte {
	var target Target
	if !strings.HasPrefix(name, "target-") || json.Unmarshal(data, &target, lenient) != nil {
		return data
	}
	slim, err := json.Marshal(&target, json.OmitZeroStructFields(true))
	if err != nil || !hasKeys(slim) {
		return data
	}
	return slim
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
	Dependencies   Names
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

// FileOf returns the innermost file of one of the target's backtraces, or "".
func (t *Target) FileOf(node *int) string {
	if b := &t.BacktraceGraph; inRange(node, len(b.Nodes)) && inRange(&b.Nodes[*node].File, len(b.Files)) {
		return b.Files[b.Nodes[*node].File]
	}
	return ""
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

// ReadAhead starts on what the next call of Codemodel, with this configuration and no abstract targets, returns.
func (r *Reply) ReadAhead(config string) {
	model := sync.OnceValues(func() (*Codemodel, error) { return r.readCodemodel(config, false) })
	r.ahead = map[string]func() (*Codemodel, error){config: model}
	go func() { _, _ = model() }()
}

// Codemodel reads one configuration. Imported and interface targets are read only if abstract is set.
func (r *Reply) Codemodel(config string, abstract bool) (*Codemodel, error) {
	if model := r.ahead[config]; model != nil && !abstract {
		r.ahead = nil
		return model()
	}
	return r.readCodemodel(config, abstract)
}

func (r *Reply) readCodemodel(config string, abstract bool) (*Codemodel, error) {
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
