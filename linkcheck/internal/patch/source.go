package patch

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/cmakeparse/listfile"
	"linkgraph/graph"
	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/fspath"
	"linkgraph/linkcheck/internal/memo"
)

// Option is one of several ways to make a change, with the words that tell it from the others.
type Option struct {
	Change
	Where string
}

// NewSource is a file to add to a target.
type NewSource struct {
	Product *build.Product
	Path    string
	// Users are the sources that need it. A list that has them all has the right condition too.
	Users []string
}

const mostLists = 3

// AddSource returns the ways to add a source, best first: to each list that has the target's other sources, and last
// by a command of its own.
func (e *Editor) AddSource(source NewSource) (options []Option) {
	var lists []*sourceList
	for _, c := range e.callsIn(e.listfiles(), func(c *listfile.Command) bool { return !c.Is(notSourceLists...) }) {
		if list := e.sourceListIn(c, source); list != nil {
			lists = append(lists, list)
		}
	}
	slices.SortStableFunc(lists, func(a, b *sourceList) int { return cmp.Or(b.score-a.score, len(b.kin)-len(a.kin)) })
	for _, list := range lists[:min(len(lists), mostLists)] {
		options = append(options, Option{list, e.listName(list.call, "the sources of "+source.Product.Target.Name, len(options) > 0)})
	}
	if len(lists) == 0 {
		options = e.makefileLists(source)
	}
	return append(options, Option{addSourceCommand{source.Product.Target, source.Path}, source.Product.Target.Name + " with target_sources"})
}

// listName names the variable that a command fills, or else gives the fallback.
func (e *Editor) listName(c call, fallback string, withLine bool) string {
	name := cmp.Or(listVariable(c.Command), fallback)
	if withLine {
		name += e.at(graph.Stack{c.frame()})
	}
	return name
}

// listVariable returns the variable that a command adds its arguments to, or "".
func listVariable(c *listfile.Command) string {
	switch {
	case c.Is("set") && len(c.Args) > 1:
		return c.Args[0].Value
	case c.Is("list") && len(c.Args) > 2 && (c.Args[0].Value == "APPEND" || c.Args[0].Value == "PREPEND"):
		return c.Args[1].Value
	}
	return ""
}

var notSourceLists = strings.Fields(`set_source_files_properties source_group install set_property add_custom_command add_custom_target
	configure_file if elseif message file try_compile try_run`)

// sourceList is a command that names some of a target's sources.
type sourceList struct {
	call
	// kin are the arguments beside which the new one goes, and value is how they would spell it.
	kin   map[string]bool
	value string
	score int
}

var leadingFolder = memo.Regexp(`^(\$\{[^}]*\}/?|\./)*`)

// sourceListIn returns nil unless a command could be a list of the target's sources.
func (e *Editor) sourceListIn(c call, source NewSource) *sourceList {
	target := source.Product.Target
	own := slices.Contains(target.Defined, c.frame()) || c.Is("target_sources") && len(c.Args) > 0 && (c.Args[0].Value == target.Name || hasVariable(c.Args[0]))
	if !own && listVariable(c.Command) == "" && !c.Is("foreach") {
		return nil
	}
	list, named := &sourceList{call: c, kin: map[string]bool{}}, map[string]bool{}
	nearest := -1
	for _, arg := range c.Args {
		prefix := leadingFolder().FindString(arg.Value)
		sibling := siblingNamed(source.Product, c.path, arg.Value[len(prefix):])
		if sibling == "" {
			continue
		}
		named[sibling] = true
		relative, err := filepath.Rel(filepath.Dir(sibling), source.Path)
		closeness := len(commonPrefix(filepath.Dir(sibling)+"/", filepath.Dir(source.Path)+"/"))*2 - strings.Count(relative, "../")
		if err != nil || closeness < nearest {
			continue
		}
		if closeness > nearest {
			nearest, list.value = closeness, prefix+filepath.Join(filepath.Dir(arg.Value[len(prefix):]), relative)
			clear(list.kin)
		}
		list.kin[arg.Value] = true
	}
	if len(named) == 0 {
		return nil
	}
	list.score = 2 * nearest
	if !e.unconditional(graph.Stack{c.frame()}, &graph.Target{Defined: target.Defined}) {
		if list.score--; len(source.Users) > 0 && !slices.ContainsFunc(source.Users, func(user string) bool { return !named[user] }) {
			list.score += 2
		}
	}
	return list
}

// siblingNamed returns the source of a product that a name in a listfile stands for, or "".
func siblingNamed(product *build.Product, listfile, name string) string {
	if filepath.Ext(name) == "" || strings.Contains(name, "$") {
		return ""
	}
	dir, ending := filepath.Dir(listfile), "/"+strings.TrimLeft(filepath.Clean(name), "./")
	for _, unit := range product.Units {
		// The folder may be put in front later, but not by a list in another part of the tree.
		if strings.HasSuffix(unit.Source, ending) && (filepath.Join(dir, name) == unit.Source || fspath.Within(dir, unit.Source) ||
			fspath.Within(dir, product.Target.Dir) || filepath.Base(listfile) != "CMakeLists.txt") {
			return unit.Source
		}
	}
	return ""
}

func commonPrefix(a, b string) string {
	for !strings.HasPrefix(b, a) {
		a = a[:strings.LastIndexByte(a[:len(a)-1], '/')+1]
	}
	return a
}

func (l *sourceList) describe(e *Editor) string {
	return fmt.Sprintf("add %s%s", quote(l.value), e.at(graph.Stack{l.frame()}))
}

func (l *sourceList) apply(p *plan) bool {
	p.draft(l.call).insertAmong(func(arg listfile.Argument) bool { return l.kin[arg.Value] }, l.value)
	return true
}

type addSourceCommand struct {
	target *graph.Target
	path   string
}

func (c addSourceCommand) statement(name string) statement {
	return statement{"target_sources", []string{name, "PRIVATE", c.spelling()}}
}

func (c addSourceCommand) spelling() string {
	path, _ := filepath.Rel(c.target.Dir, c.path)
	return quoteExpanded(path)
}

func (c addSourceCommand) describe(*Editor) string {
	return toAdd(c.statement(quoteExpanded(c.target.Name)))
}

func (c addSourceCommand) apply(p *plan) bool { return p.addAfterDefinition(c.target, c.statement) }

// addAfterDefinition adds a command about a target, given how the target is spelled there.
func (p *plan) addAfterDefinition(target *graph.Target, command func(name string) statement) bool {
	a, ok := p.anchorAfter(target.Defined, target)
	if ok {
		p.add(a, command(p.nameAt(a, target)))
	}
	return ok
}

// Naming returns the commands that have a word as an argument, or as the end of a path, whether or not they ran.
func (e *Editor) Naming(word string) (frames []graph.Frame) {
	for _, c := range e.byWord()[word] {
		frames = append(frames, c.frame())
	}
	return frames
}

func (e *Editor) indexWords() map[string][]call {
	calls := map[string][]call{}
	for _, c := range e.callsIn(e.listfiles(), func(*listfile.Command) bool { return true }) {
		for _, arg := range c.Args {
			word := filepath.Base(arg.Value)
			if known := calls[word]; len(known) == 0 || known[len(known)-1].Command != c.Command {
				calls[word] = append(known, c)
			}
		}
	}
	return calls
}

// ListOf returns the command that an option of AddSource extends, or nil.
func ListOf(change Change) graph.Stack {
	if list, ok := change.(*sourceList); ok {
		return graph.Stack{list.frame()}
	}
	return nil
}
