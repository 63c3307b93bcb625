package packaging

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/graph"
	"linkgraph/graph/build"
	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/consumer"
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/fspath"
	"linkgraph/linkcheck/internal/headers"
	"linkgraph/linkcheck/internal/install"
	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/prose"
)

var headerNeedsDependency = &diag.Rule{
	Name:    "header-needs-dependency",
	Command: diag.Package,
	Summary: "An installed header needs a header or a library that its users are not given.",
	Explanation: `The header includes one that the library's own build finds and a user does not, because the edge to the
dependency is PRIVATE or the header is not installed. Or its inline code calls a library that only the shared library
itself links. A header belongs to the library that defines most of what it declares.`,
}

func (p *pass) warnOfDependencies(reading *headers.Reading) {
	owners := p.ownersOf(reading)
	reported := map[string]bool{}
	for _, include := range reading.Includes {
		users := p.usersOf(owners[include.File])
		name, dir := include.Path, ""
		if include.Missing {
			dir = p.foundByBuild(name, owners[include.File])
		} else if owners[include.File] != nil && p.header(include.Path) == nil {
			dir = p.optionDirOf(include.Path)
			name, _ = fspath.Below(dir, include.Path)
			users = slices.DeleteFunc(users, func(c *consumer.Consumer) bool { return dir == "" || slices.Contains(includeDirs(c), dir) })
		}
		if dir != "" && (include.Missing || len(users) > 0) && !reported[filepath.Join(dir, name)] {
			reported[filepath.Join(dir, name)], reported[include.File] = true, true
			p.warn(headerNeedsDependency, p.describeInclude(include.Place, name, dir, users))
		}
	}
	maps.DeleteFunc(owners, func(header string, _ *install.File) bool { return reported[header] })
	p.warnOfCalls(reading, owners)
}

// ownersOf gives, by path, the library that defines most of what each header declares.
func (p *pass) ownersOf(reading *headers.Reading) map[string]*install.File {
	owners, votes := map[string]*install.File{}, map[string]map[*install.File]int{}
	for _, d := range reading.Declarations {
		if file := p.offering().named[d.Name]; file != nil {
			if votes[d.File] == nil {
				votes[d.File] = map[*install.File]int{}
			}
			if votes[d.File][file]++; votes[d.File][file] > votes[d.File][owners[d.File]] || owners[d.File] == nil {
				owners[d.File] = file
			}
		}
	}
	if len(p.libraries) == 1 {
		for _, header := range p.Headers {
			owners[p.Stage.Path(header.Path)] = p.libraries[0]
		}
	}
	return owners
}

func (p *pass) usersOf(library *install.File) []*consumer.Consumer {
	return slices.DeleteFunc(slices.Clone(p.Consumers), func(c *consumer.Consumer) bool {
		return c.Extra || c.Link == nil || !slices.Contains(c.Libraries, library)
	})
}

var includeOption = memo.Regexp(`^-(?:I|isystem)(.+)`)

func includeDirs(c *consumer.Consumer) []string {
	return lists.Distinct(c.Options(), func(option string) string {
		if m := includeOption().FindStringSubmatch(option); m != nil {
			return filepath.Clean(m[1])
		}
		return ""
	})
}

// optionDirOf returns the innermost folder around a header that some consumer is given, or "".
func (p *pass) optionDirOf(path string) (found string) {
	if p.optionDirs == nil {
		for _, c := range p.compilers() {
			p.optionDirs = append(p.optionDirs, includeDirs(c)...)
		}
		p.optionDirs = lists.Unique(p.optionDirs)
	}
	for _, dir := range p.optionDirs {
		if fspath.Within(dir, path) && dir != "/usr/include" && dir != "/usr/local/include" && len(dir) > len(found) {
			found = dir
		}
	}
	return found
}

// foundByBuild returns the folder in which the build of a library, or if that is nil of any, finds a header.
func (p *pass) foundByBuild(name string, library *install.File) string {
	libraries := p.libraries
	if library != nil {
		libraries = []*install.File{library}
	}
	for _, file := range libraries {
		for _, unit := range cmp.Or(file.Product, &build.Product{}).Units {
			for _, dir := range append(slices.Clone(unit.IncludeDirs), filepath.Dir(unit.Source)) {
				if _, there := p.Build.Locate(filepath.Join(dir, name)); there {
					return dir
				}
			}
		}
	}
	return ""
}

func namesOfConsumers(consumers []*consumer.Consumer) []string {
	return lists.Distinct(consumers, func(c *consumer.Consumer) string { return c.Name })
}

func (p *pass) describeInclude(at headers.Place, name, dir string, users []*consumer.Consumer) (found finding.Finding) {
	header, path := p.header(at.File), filepath.Join(dir, name)
	found.Targets, found.Files, found.Libraries = namesOfConsumers(users), []string{header.Name}, []string{name}
	p.pointAtHeader(&found, header, at.Line, name, "")
	who := cmp.Or(prose.List(found.Targets, 3), "the package")
	installed := slices.IndexFunc(p.Headers, func(file *install.File) bool { return file.Origin == path })
	switch {
	case installed >= 0:
		found.Message = header.Name + " includes " + name + ", which users of " + who + " do not find"
		found.Notes = []string{"It is installed as " + p.Headers[installed].Name + "."}
		advise(&found, "include it by its installed path, or pass its folder on with $<INSTALL_INTERFACE:...>")
	case p.Build != nil && !p.isDependency(dir) && (p.editor.Owns(path) || fspath.Within(p.Plan.BuildDir, path) && !strings.Contains(path, "/_deps/")):
		found.Message = header.Name + " includes " + name + ", which is not installed"
		p.installFile(&found, path, filepath.Join(p.includeRootOf(header), filepath.Dir(name)), header)
	default:
		found.Message = header.Name + " includes " + name + ", which users of " + who + " do not find"
		found.Notes = []string{"It is in " + dir + "."}
		advise(&found, "link the dependency PUBLIC and list it under Requires, or keep it out of the installed header")
	}
	return found
}

// isDependency reports whether an include folder lies beside a prebuilt library, though that may be in the project's folder.
func (p *pass) isDependency(dir string) bool {
	return !fspath.Within(filepath.Dir(dir), p.Plan.SourceDir) && slices.ContainsFunc(p.Plan.Graph.Targets(), func(target *graph.Target) bool {
		return target.Imported && fspath.Within(filepath.Dir(dir), target.File)
	})
}

// includeRootOf returns the folder from which users include a header.
func (p *pass) includeRootOf(header *install.File) string {
	return cmp.Or(p.Stage.Cut(p.optionDirOf(p.Stage.Path(header.Path))), filepath.Dir(header.Path))
}

// warnOfCalls finds inline code that calls a library which only the header's own library links.
func (p *pass) warnOfCalls(reading *headers.Reading, owners map[string]*install.File) {
	type warning struct {
		at      headers.Place
		library string
		symbols []string
		users   []*consumer.Consumer
	}
	var warnings diag.Groups[warning]
	for _, name := range slices.Sorted(maps.Keys(reading.Calls)) {
		at := reading.Calls[name]
		if owners[at.File] == nil || p.IsArchive(owners[at.File]) {
			continue
		}
		for _, c := range p.usersOf(owners[at.File]) {
			if needed := p.onlyNeededFor(c, name); needed != "" {
				w, isNew := warnings.Get(diag.Key{Cause: at.File + " " + needed})
				if w.symbols, w.users = append(w.symbols, name), append(w.users, c); isNew {
					w.at, w.library = at, needed
				}
			}
		}
	}
	for _, w := range warnings.List {
		header := p.header(w.at.File)
		found := finding.Finding{Targets: namesOfConsumers(w.users), Files: []string{header.Name}, Libraries: []string{w.library}, Symbols: lists.Unique(w.symbols)}
		found.Message = header.Name + " calls " + w.library + ", which users of " + prose.List(found.Targets, 3) + " do not link"
		found.Notes = []string{"Its inline code calls " + listSymbols(found.Symbols) + "."}
		p.pointAtHeader(&found, header, w.at.Line, w.symbols[0], "")
		advise(&found, "link the dependency PUBLIC and list it under Requires, or move the code into the library")
		p.warn(headerNeedsDependency, found)
	}
}

// onlyNeededFor returns the library that defines a symbol if a consumer has it only through DT_NEEDED, or else "".
func (p *pass) onlyNeededFor(c *consumer.Consumer, symbol string) (needed string) {
	for _, in := range c.Link.Inputs {
		switch {
		case !p.offers(in.Path, symbol):
		case in.NeededBy == nil:
			return ""
		case !loader.IsCoreRuntime(in.NeededName()):
			needed = cmp.Or(needed, in.NeededName())
		}
	}
	return needed
}
