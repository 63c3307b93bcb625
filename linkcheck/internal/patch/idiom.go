package patch

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/cmakeparse/listfile"
	"linkgraph/graph"
	"linkgraph/linkcheck/internal/fspath"
	"linkgraph/linkcheck/internal/library"
	"linkgraph/linkcheck/internal/memo"
)

// idiom is how a project links a library: by what name, and under which test.
type idiom struct{ item, test string }

// idiomaticLink is an AddLink in the project's own manner. Only a trial shows that a variable has its value there.
type idiomaticLink struct {
	AddLink
	test string
	// list is nil unless the item goes into a variable or a wrapper's arguments.
	list *itemList
}

// itemList is a command that names some of a target's link items.
type itemList struct {
	call
	kin map[string]bool
}

// Idiomatic returns the change as the project would write it, with the item's spelling. ok is false if that is no different.
func (e *Editor) Idiomatic(link AddLink) (option Option, ok bool) {
	if e.tree.Graph == nil || len(link.After) > 0 || link.Target.Imported || link.Visibility != graph.Private || e.Condition != "" {
		return Option{}, false
	}
	known := e.idiomFor(link.Item, link.Target)
	c := idiomaticLink{AddLink: link, test: known.test}
	c.Item = known.item
	if a, _ := e.anchorFor(link.Target); e.holds(known.test, link.Target, a) {
		c.test = ""
	}
	// A system library belongs in the list for this system, which is guard enough.
	if list := e.listFor(link.Target, link.Item); list != nil && (c.test == "" || enclosingBranch(list.Command) != nil) {
		c.list, c.test = list, ""
	}
	if c.list == nil && c.test == "" && e.writesOnlyPublic(link.Target) {
		c.Visibility = graph.Public
	}
	where := c.Item
	switch {
	case c.list != nil:
		where += " in " + e.listName(c.list.call, "its "+strings.ToLower(c.list.Name)+"()", enclosingBranch(c.list.Command) != nil)
	case c.test != "":
		where += " under if(" + c.test + ")"
	case c.Visibility != link.Visibility:
		where += ", beside its other items"
	}
	return Option{c, where}, where != link.Item
}

func (c idiomaticLink) apply(p *plan) bool {
	if c.list != nil {
		// Several targets may share the list.
		if indexOf(p.draft(c.list.call).Command, c.Item) >= 0 {
			return true
		}
		item, needs := p.guard(c.Item, c.Target, graph.Stack{c.list.frame()})
		p.draft(c.list.call).insertAmong(func(arg listfile.Argument) bool { return c.list.kin[arg.Value] }, item)
		return needs == nil
	}
	if c.test == "" {
		return c.AddLink.apply(p)
	}
	a, ok := p.anchorFor(c.Target)
	if a.test = c.test; ok {
		p.add(a, linkStatements(c.Target, p.nameAt(a, c.Target), c.Visibility, quote(c.Item), a.fetched)...)
	}
	return ok
}

func (e *Editor) holds(test string, target *graph.Target, a anchor) bool {
	return conditions(strings.Split(strings.ToUpper(test), " AND ")).impliedBy(slices.Concat(e.conditionsOf(a.place), e.conditionsOf(target.Defined)))
}

// writesOnlyPublic is true of a program with only PUBLIC items, and of a library in a project that never says PRIVATE.
func (e *Editor) writesOnlyPublic(target *graph.Target) bool {
	edges := e.edgesFrom(target)
	if len(edges) == 0 || target.PlainSignature {
		return false
	}
	if target.Type != graph.Executable {
		edges = e.tree.Graph.Edges()
	}
	return !slices.ContainsFunc(edges, func(edge *graph.Edge) bool {
		return edge.Visibility == graph.Private || edge.From == target && edge.Visibility != graph.Public
	})
}

// standsFor reports whether linking a node links the library that an item names, and little else.
func (e *Editor) standsFor(node *graph.Target, item string) bool {
	name := strings.TrimPrefix(item, "-l")
	switch edges := e.edgesFrom(node); {
	case node.Name == item || slices.Contains(node.Aliases, item):
		return true
	case node.Type == graph.InterfaceLibrary:
		return len(edges) == 1 && edges[0].To.Type != graph.InterfaceLibrary && e.standsFor(edges[0].To, item)
	case node.File != "" && (node.Imported || node.Type.IsRaw()):
		return library.BareName(node.File) == name && filepath.Ext(node.File) != ".a"
	}
	return node.Type.IsRaw() && strings.TrimPrefix(node.Name, "-l") == name
}

// UsualName returns the name by which the project links a library, unless that needs a test.
func (e *Editor) UsualName(item string, from *graph.Target) string {
	if known := e.idiomFor(item, from); known.test == "" {
		return known.item
	}
	return item
}

// idiomFor takes the commonest of the project's own edges to the library. One with no test shows that none is needed.
func (e *Editor) idiomFor(item string, from *graph.Target) idiom {
	counts, unguarded := map[idiom]int{}, map[string]bool{}
	for _, edge := range e.tree.Graph.Edges() {
		if edge.From.Imported || edge.From == from || !e.standsFor(edge.To, item) || edge.From.Type == graph.InterfaceLibrary && e.standsFor(edge.From, item) {
			continue
		}
		if found, ok := e.idiomOf(edge); ok {
			counts[found]++
			unguarded[found.item] = unguarded[found.item] || found.test == ""
		}
	}
	if len(counts) == 0 {
		return e.unusedIdiom(item)
	}
	best := slices.MaxFunc(slices.Collect(maps.Keys(counts)), func(a, b idiom) int {
		return cmp.Or(counts[a]-counts[b], cmp.Compare(b.item, a.item), cmp.Compare(b.test, a.test))
	})
	if unguarded[best.item] {
		best.test = ""
	}
	return best
}

// unusedIdiom looks for a target or a search that the project has for a library, though nothing links it.
func (e *Editor) unusedIdiom(item string) idiom {
	own := e.tree.Graph.Find(item)
	isTarget := own != nil && !own.Type.IsRaw()
	for _, node := range e.tree.Graph.Targets() {
		// A wrapper such as log picks log_shared or log_static, whichever is built.
		if !node.Type.IsRaw() && node != own && (!isTarget || strings.HasPrefix(item, node.Name)) && e.standsFor(node, item) {
			return idiom{item: node.Name}
		}
	}
	if isTarget {
		return idiom{item: item}
	}
	for _, name := range slices.Sorted(maps.Keys(e.tree.Cache)) {
		path := e.tree.Cache[name]
		if filepath.IsAbs(path) && strings.HasSuffix(path, "/lib"+item+".so") && len(e.Naming(name)) > 0 {
			return idiom{"${" + name + "}", name}
		}
	}
	return idiom{item: item}
}

var libraryVariable = memo.Regexp(`(?i)^\$\{\w*(lib|ldflags)\w*\}$`)

// idiomOf fails for an edge that comes from a longer list, or from a function's own variable.
func (e *Editor) idiomOf(edge *graph.Edge) (idiom, bool) {
	c, depth, ok := e.ownCall(edge.Stack)
	// A function's body may name the item itself.
	if ok && depth > 0 && e.Owns(edge.Stack[0].File) {
		if inner, read := e.callAt(edge.Stack[0]); read && indexOf(inner.Command, edge.Item) >= 0 {
			c = inner
		}
	}
	if !ok || edge.Item == "" || edge.LinkOnly || edge.Objects {
		return idiom{}, false
	}
	written := edge.Item
	if depth == 0 {
		written = e.asWrittenAlone(edge.Stack, edge.Item)
	}
	if indexOf(c.Command, written) < 0 || written != edge.Item && (!libraryVariable().MatchString(written) || !edge.To.Type.IsRaw()) {
		return idiom{}, false
	}
	found := idiom{item: written}
	for branch := enclosingBranch(c.Command); branch != nil && found.test == ""; branch = enclosingBranch(branch) {
		found.test = testAbout(call{branch, c.path, c.text}, edge.To, written)
	}
	return found, true
}

var platformWord = memo.Regexp(`^(UNIX|LINUX|WIN32|MSVC|MINGW|CYGWIN|APPLE|ANDROID|EMSCRIPTEN|HAIKU|BEOS|BSD|QNX|CMAKE_SYSTEM_NAME|\$\{CMAKE_SYSTEM_NAME\})$`)

// testAbout returns a branch's test if it is about the platform or the library, and not about the target that has it.
func testAbout(branch call, to *graph.Target, written string) string {
	if branch.Command == nil || !branch.Is("if") || len(branch.Args) == 0 {
		return ""
	}
	names := []string{strings.ToUpper(strings.Trim(written, "${}")), "LIB" + strings.ToUpper(library.BareName(to.Name))}
	if len(names[0]) < 3 {
		names = names[1:]
	} else if before, _, found := strings.Cut(strings.ReplaceAll(names[0], "::", "_"), "_"); found && len(before) > 2 {
		names = append(names, before+"_FOUND")
	}
	if !slices.ContainsFunc(branch.Args, func(arg listfile.Argument) bool {
		word := strings.ToUpper(arg.Value)
		return platformWord().MatchString(word) || slices.ContainsFunc(names, func(name string) bool { return strings.Contains(word, name) })
	}) {
		return ""
	}
	text := branch.text[branch.Start:branch.End]
	return strings.Join(strings.Fields(text[strings.IndexByte(text, '(')+1:len(text)-1]), " ")
}

var systemLibraries = strings.Fields("m dl rt pthread util resolv atomic nsl socket execinfo")

func isSystemLibrary(item string) bool {
	return slices.Contains(systemLibraries, strings.TrimPrefix(item, "-l")) || item == "${CMAKE_DL_LIBS}"
}

// listFor finds where a target's link items are really kept, if that is not in a plain target_link_libraries.
func (e *Editor) listFor(target *graph.Target, item string) (best *itemList) {
	kin, calls := e.ownItems(target)
	bestScore := 0
	for _, c := range e.withVariables(calls) {
		score, guarded := 0, !e.unconditional(graph.Stack{c.frame()}, &graph.Target{Defined: target.Defined})
		if guarded && (!isSystemLibrary(item) || testAbout(call{enclosingBranch(c.Command), c.path, c.text}, &graph.Target{Name: item}, item) == "") {
			continue
		}
		for _, arg := range c.Args[1:] {
			if kin[arg.Value] && isSystemLibrary(arg.Value) == isSystemLibrary(item) {
				score++
			}
		}
		if score > 0 && guarded {
			score += len(kin)
		}
		if score > bestScore {
			best, bestScore = &itemList{c, kin}, score
		}
	}
	if best != nil && best.Is(linkLibraries) && (enclosingBranch(best.Command) == nil || !isSystemLibrary(item)) {
		return nil
	}
	return best
}

// ownItems returns the items on a target's own line, and the calls that put them there.
func (e *Editor) ownItems(target *graph.Target) (items map[string]bool, calls []call) {
	items = map[string]bool{}
	for _, edge := range e.edgesFrom(target) {
		if c, ok := e.editable(edge.Stack); ok && edge.Own() {
			items[edge.Item] = true
			if !slices.ContainsFunc(calls, func(other call) bool { return other.Command == c.Command }) {
				calls = append(calls, c)
			}
		}
	}
	return items, calls
}

// withVariables adds the commands that fill the variables which some calls use.
func (e *Editor) withVariables(calls []call) []call {
	seen := map[string]bool{}
	for i := 0; i < len(calls); i++ {
		for _, arg := range calls[i].Args {
			name, isVariable := strings.CutPrefix(strings.TrimSuffix(arg.Value, "}"), "${")
			if !isVariable || seen[name] {
				continue
			}
			seen[name] = true
			for _, c := range e.byWord()[name] {
				// A variable is seen in the folder that sets it, and below.
				if listVariable(c.Command) == name && (filepath.Base(c.path) != "CMakeLists.txt" || fspath.Within(filepath.Dir(c.path), calls[i].path)) {
					calls = append(calls, c)
				}
			}
		}
	}
	return slices.DeleteFunc(calls, func(c call) bool { return len(c.Args) < 2 })
}
