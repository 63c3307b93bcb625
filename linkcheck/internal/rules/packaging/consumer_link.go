package packaging

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/graph"
	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/consumer"
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/install"
	"linkgraph/linkcheck/internal/library"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/patch"
)

var consumerLinkFails = &diag.Rule{
	Name:    "consumer-link-fails",
	Command: diag.Package,
	Summary: "A program that uses all of an installed library does not link.",
	Explanation: `The link line is the one that CMake or pkg-config gives a user. Most often an archive calls a library that
Libs.private does not list, or lists before it. The project's own programs may hide the fault, since a link takes only the
members that it needs. An archive that is installed beside a shared library is tried too, and then this is a warning.`,
}

func explainLink(p *pass, f *consumer.Failure) *cause {
	c := f.Consumer
	if f.Kind != linker.Undefined {
		return &cause{consumerLinkFails, fmt.Sprint(f.Kind, f.Name, p.placeName(f.User), p.placeName(f.Other)), p.describeProblem}
	}
	if l := p.lackingLibrary(f); l != nil {
		return &cause{consumerLinkFails, "needed " + l.name, p.describeNeeded}
	}
	found := p.providerOf(f)
	if found == nil {
		return &cause{consumerLinkFails, "undefined " + p.placeName(f.User), p.describeUndefined}
	}
	// Each .pc file has its own line to mend, and the exported targets share the edge.
	describer := string(c.Kind)
	if c.Kind == consumer.PkgConfig {
		describer = p.describerOf(f).Name
	}
	return &cause{consumerLinkFails, describer + " " + found.path, func(g group) finding.Finding { return p.describeUnlisted(g, found) }}
}

func (p *pass) placeName(place linker.Place) string {
	switch {
	case place.Input == nil:
		return "the link line"
	case strings.HasPrefix(place.Input.Path, p.Scratch()):
		return "the user's program"
	}
	return p.display(place.Input.Path)
}

// describerOf returns the .pc file that stands for the library which has the reference, or else the consumer's own.
func (p *pass) describerOf(f *consumer.Failure) *install.File {
	user := p.At(f.User.Input.Path)
	for _, c := range append([]*consumer.Consumer{f.Consumer}, p.Consumers...) {
		if c.Kind == consumer.PkgConfig && slices.Contains(c.Libraries, user) && (c == f.Consumer || len(c.Failures) > 0) {
			return c.File
		}
	}
	return f.Consumer.File
}

func (p *pass) usesNote(g group) string {
	users := lists.Distinct(g, func(f *consumer.Failure) string { return p.placeName(f.User) })
	return does(users, "use") + " " + listSymbols(g.symbols()) + "."
}

func (p *pass) describeUndefined(g group) (found finding.Finding) {
	found.Symbols, found.Files = g.symbols(), []string{p.placeName(g[0].User)}
	found.Message = subject(found.Symbols) + " undefined"
	found.Notes = []string{p.usesNote(g), "No library of the package or on the linker's path defines " + pronoun(len(found.Symbols)) + "."}
	if users := p.usersIn(g); len(users) > 0 {
		p.pointAtFile(&found, users[0], "")
	}
	return found
}

func (p *pass) describeNeeded(g group) (found finding.Finding) {
	found.Libraries, _ = p.lackingIn(g)
	found.Message, found.Symbols = "the linker does not find "+found.Libraries[0], g.symbols()
	found.Notes = []string{p.usesNote(g), "GNU ld follows DT_NEEDED, and looks where the loader would."}
	return found
}

func (p *pass) describeProblem(g group) (found finding.Finding) {
	f := g[0]
	found.Symbols, found.Libraries = g.symbols(), lists.Unique([]string{f.Name})
	switch f.Kind {
	case linker.NotFound:
		found.Message, found.Searched = f.Name+" is not found", f.Tried
		if f.Consumer.Kind == consumer.PkgConfig {
			p.pointAtField(&found, p.describerWith(f.Consumer, f.Name), f.Name, "Libs")
		}
		found.Notes = lists.Unique([]string{p.whyNotFound(f)})
		return found
	case linker.Duplicate:
		found.Message = subject(found.Symbols) + " defined twice"
		found.Notes = []string{memberName(f.User, p.placeName(f.User)) + " and " + memberName(f.Other, p.placeName(f.Other)) + " both define " + listSymbols(found.Symbols) + "."}
	case linker.NotPIC:
		found.Message = p.placeName(f.User) + " is not position-independent"
		advise(&found, "set POSITION_INDEPENDENT_CODE on it")
	case linker.HiddenFromLibrary:
		found.Message, found.Notes = subject(found.Symbols)+" hidden in "+p.placeName(f.Other), []string{p.usesNote(g)}
	case linker.BadOption:
		found.Message = "the linker rejects " + f.Name
	default:
		found.Message = strings.TrimSpace("the linker cannot use " + cmp.Or(f.Name, p.placeName(f.User)) + " " + f.Detail)
	}
	if users := p.usersIn(g); len(users) > 0 {
		p.pointAtFile(&found, users[0], "")
	}
	return found
}

func (p *pass) whyNotFound(f *consumer.Failure) string {
	stem := "lib" + strings.TrimPrefix(f.Name, "-l")
	versioned := slices.IndexFunc(p.libraries, func(file *install.File) bool { return strings.HasPrefix(filepath.Base(file.Name), stem+".so.") })
	text, _ := p.Text(p.describerWith(f.Consumer, f.Name).Path)
	switch {
	case len(p.Named(stem+".so"))+len(p.Named(stem+".a")) > 0:
		return "The package has it, but no -L option leads there."
	case versioned >= 0:
		return p.libraries[versioned].Name + " is installed, but not the link " + stem + ".so."
	case f.Consumer.Kind == consumer.PkgConfig && !strings.Contains(text, f.Name) && !strings.Contains(field("Libs").FindString(text), "-l$"):
		return "It comes from a package that this one requires, and this machine lacks its development files."
	}
	return ""
}

func memberName(place linker.Place, file string) string {
	if _, member, ok := strings.Cut(filepath.Base(cmp.Or(place.Object, &objfile.Object{}).Path), "("); ok {
		return file + "(" + member
	} else if place.Object != nil && place.Object.Path != place.Input.Path {
		return file + "(" + filepath.Base(place.Object.Path) + ")"
	}
	return file
}

// describeUnlisted is for symbols whose provider is not on the line, or comes too early.
func (p *pass) describeUnlisted(g group, by *provider) (found finding.Finding) {
	f, name := g[0], filepath.Base(by.path)
	located, _ := p.Locate(by.path)
	early := slices.ContainsFunc(f.Consumer.Link.Inputs, func(in *linker.Input) bool { return in.Path == located && in.NeededBy == nil })
	found.Symbols, found.Libraries = g.symbols(), []string{name}
	found.Message = subject(found.Symbols) + " undefined"
	where := "is not on the user's link line"
	if early {
		where = "comes too early on the user's link line"
	}
	found.Notes = []string{p.usesNote(g), name + " defines " + pronoun(len(found.Symbols)) + ", and " + where + "."}
	users := p.usersIn(g)
	switch {
	case len(users) > 0 && users[0].Product != nil && (f.Consumer.Kind == consumer.CMake || !p.IsArchive(users[0])):
		p.linkInProject(&found, users, by)
	case f.Consumer.Kind == consumer.PkgConfig:
		p.listInPkgConfig(&found, g, by, early)
	}
	return found
}

// linkInProject adds the edge that the exported target or the shared library lacks.
func (p *pass) linkInProject(found *finding.Finding, users []*install.File, by *provider) {
	item := library.BareName(by.path)
	if by.target != nil {
		item = by.target.Name
	}
	var changes []patch.Change
	for _, user := range users {
		if user.Product == nil {
			continue
		}
		from := user.Product.Target
		if exposed := p.exposeEdge(from, by.target); len(exposed) > 0 {
			route := p.project.Routes.Path(from, by.target)
			p.pointAtCall(found, route[0].Stack, route[0].Item, "holds only in the build tree")
			changes = append(changes, exposed...)
		} else {
			changes = append(changes, patch.AddLink{Target: from, Visibility: graph.Private, Item: item})
		}
	}
	if found.Location == nil {
		p.pointAtCall(found, users[0].Product.Target.Defined, users[0].Product.Target.Name, "")
	}
	p.change(found, "link "+users[0].Product.Target.Name+" to "+item, changes...)
}

func (p *pass) listInPkgConfig(found *finding.Finding, g group, by *provider, early bool) {
	f := g[0]
	file, suffix, word := p.describerOf(f), ".private", library.LinkName(by.path)
	if !f.Consumer.Static {
		suffix = ""
	}
	found.Files = []string{file.Name}
	p.pointAtField(found, file, word, "Libs"+suffix)
	if module := p.pkgConfigModule(by); module != "" && by.file == nil && !early {
		p.rewrite(found, "add "+module+" to Requires"+suffix+" in "+filepath.Base(file.Name), file, func(text string) string {
			return editField(text, "Requires"+suffix, func(value string) string {
				if strings.Contains(value, ",") {
					return value + ", " + module
				}
				return value + " " + module
			})
		})
	}
	if dir := filepath.Dir(by.path); by.file == nil && !slices.ContainsFunc(f.Consumer.Link.SearchDirs, func(searched string) bool { return filepath.Clean(searched) == dir }) {
		word = "-L" + strings.ReplaceAll(dir, " ", `\ `) + " " + word
	}
	users := lists.Distinct(g, func(f *consumer.Failure) string { return library.LinkName(f.User.Input.Path) })
	title := "add " + word + " to Libs" + suffix
	if early {
		title = "put " + word + " after " + strings.Join(users, " and ")
	}
	p.rewrite(found, title+" in "+filepath.Base(file.Name), file, func(text string) string {
		return editField(text, "Libs"+suffix, func(value string) string { return insertLibrary(value, word, users, by.file != nil && suffix != "") })
	})
}

var blankAndWord = memo.Regexp(`\s*\S+`)

// insertLibrary puts another package's library last, and the package's own right after its users, since it may need what follows.
func insertLibrary(value, word string, users []string, own bool) string {
	words := blankAndWord().FindAllString(value, -1)
	at := len(words)
	if own {
		for at > 0 && !slices.Contains(users, strings.TrimSpace(words[at-1])) {
			at--
		}
	}
	return strings.Join(slices.Insert(words, at, " "+word), "")
}

// pkgConfigModule returns the name of a .pc file that stands for a library, or "".
func (p *pass) pkgConfigModule(by *provider) string {
	name := library.BareName(by.path)
	for _, dir := range []string{filepath.Join(filepath.Dir(by.path), "pkgconfig"), filepath.Join(filepath.Dir(by.path), "../share/pkgconfig")} {
		for _, module := range []string{name, "lib" + name, name + "lib"} {
			text, _ := p.Text(filepath.Join(dir, module+".pc"))
			if slices.Contains(strings.Fields(field("Libs").FindString(text)), "-l"+name) && !loader.IsCoreRuntime(by.path) {
				return module
			}
		}
	}
	return ""
}
