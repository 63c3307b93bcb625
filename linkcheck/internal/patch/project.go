package patch

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/cmakeparse/listfile"
	"linkgraph/graph"
)

// EnableLanguage adds a language to the project.
type EnableLanguage struct{ Language string }

func (c EnableLanguage) describe(*Editor) string { return toAdd(c.statement()) }

func (c EnableLanguage) statement() statement {
	return statement{"enable_language", []string{c.Language}}
}

var languages = []string{"C", "CXX", "CUDA", "HIP", "Fortran", "OBJC", "OBJCXX", "ASM", "ASM_NASM"}

// apply takes the top one, since a language must be enabled above every target that links its code.
func (c EnableLanguage) apply(p *plan) bool {
	calls := p.callsIn([]string{filepath.Join(p.tree.SourceDir, "CMakeLists.txt")}, func(c *listfile.Command) bool { return c.Is("project") })
	if len(calls) == 0 {
		return false
	}
	for at, arg := range slices.Backward(calls[0].Args) {
		if at > 0 && slices.Contains(languages, arg.Value) && p.Condition == "" {
			p.draft(calls[0]).insertAfter(at, c.Language)
			return true
		}
	}
	p.add(anchor{call: calls[0], direct: true}, c.statement())
	return true
}

// WatchGlob has the build run a file(GLOB) again.
type WatchGlob struct{ Stack graph.Stack }

func (c WatchGlob) describe(e *Editor) string { return "add CONFIGURE_DEPENDS" + e.at(c.Stack) }

func (c WatchGlob) apply(p *plan) bool {
	glob, ok := p.callAt(c.Stack[0])
	if ok = ok && len(glob.Args) > 2 && p.Owns(glob.path); ok {
		d := p.draft(glob)
		d.splice(d.Args[1].End, d.Args[1].End, " CONFIGURE_DEPENDS")
	}
	return ok
}

// AddCompileOption adds one option to a target's own sources.
type AddCompileOption struct {
	Target *graph.Target
	Option string
}

func (c AddCompileOption) statement(name string) statement {
	return statement{"target_compile_options", []string{name, "PRIVATE", quote(c.Option)}}
}

func (c AddCompileOption) describe(*Editor) string {
	return toAdd(c.statement(quoteExpanded(c.Target.Name)))
}

func (c AddCompileOption) apply(p *plan) bool { return p.addAfterDefinition(c.Target, c.statement) }

// AddLinkDirectory adds a folder to a target's search for libraries, and to that of what links it.
type AddLinkDirectory struct {
	Target *graph.Target
	Dir    string
}

func (c AddLinkDirectory) statement(name string) statement {
	scope := graph.Public
	if c.Target.Type == graph.Executable {
		scope = graph.Private
	}
	return statement{"target_link_directories", []string{name, string(scopeFor(c.Target, scope)), quote(c.Dir)}}
}

func (c AddLinkDirectory) describe(*Editor) string {
	return toAdd(c.statement(quoteExpanded(c.Target.Name)))
}

func (c AddLinkDirectory) apply(p *plan) bool { return p.addAfterDefinition(c.Target, c.statement) }

// KeepPairs joins each use of an option to the word after it, so that CMake does not drop the repeats.
type KeepPairs struct {
	Stack  graph.Stack
	Option string
}

func (c KeepPairs) describe(e *Editor) string {
	return fmt.Sprintf(`write "SHELL:%s VALUE"%s`, c.Option, e.at(c.Stack))
}

func (c KeepPairs) apply(p *plan) (found bool) {
	d := p.draftAt(c.Stack)
	for at := 0; d != nil && at+1 < len(d.Args); at++ {
		if value := d.Args[at+1].Value; d.Args[at].Value == c.Option && !strings.ContainsAny(value, " \t\"'") {
			d.remove(at+1, at+1)
			d.replace(at, `"SHELL:`+c.Option+" "+value+`"`)
			found = true
		}
	}
	return found
}
