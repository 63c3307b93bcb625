package packaging

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/graph"
	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/consumer"
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/fspath"
	"linkgraph/linkcheck/internal/install"
	"linkgraph/linkcheck/internal/library"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/patch"
)

var notInstalled = &diag.Rule{
	Name:    "not-installed",
	Command: diag.Package,
	Summary: "An installed file needs a library of the project that is not installed.",
	Explanation: `A shared library that a program loads has to be installed with it. An archive holds only its own
objects, so a bundled archive that it calls has to be installed and exported too. Hiding that edge in BUILD_INTERFACE
silences CMake, and leaves the user with undefined symbols.`,
}

func explainNotInstalled(p *pass, f *consumer.Failure) *cause {
	if p.Build == nil {
		return nil
	}
	var target *graph.Target
	switch l := p.lackingLibrary(f); {
	case l != nil && l.copy != "" && p.At(l.copy) == nil:
		target = p.Build.TargetAt(l.copy)
	case l != nil || f.Step != consumer.Link:
	case f.Kind == linker.NotFound:
		for _, product := range p.Plan.Products {
			if product.Output != "" && product.Target.Type != graph.Executable && library.LinkName(product.Output) == f.Name {
				target = product.Target
			}
		}
	case f.Kind == linker.Undefined:
		if found := p.providerOf(f); found != nil && p.Build.Builds(found.target) {
			target = found.target
		}
	}
	if target == nil || p.installed(target) != nil || !p.Build.Builds(target) && !fspath.Within(p.Plan.SourceDir, target.File) && !fspath.Within(p.Plan.BuildDir, target.File) {
		return nil
	}
	return &cause{notInstalled, target.Name, func(g group) finding.Finding { return p.describeNotInstalled(g, target) }}
}

// installed returns the file that a target installs, or nil.
func (p *pass) installed(target *graph.Target) *install.File {
	for _, file := range p.libraries {
		if file.Product != nil && file.Product.Target == target || file.Origin != "" && file.Origin == target.File {
			return file
		}
	}
	return nil
}

func (p *pass) describeNotInstalled(g group, target *graph.Target) (found finding.Finding) {
	names, needers := p.lackingIn(g)
	if len(names) > 0 {
		found.Phase = finding.Load
	} else {
		names, needers, found.Symbols = []string{cmp.Or(filepath.Base(target.File), target.Name)}, p.usersIn(g), g.symbols()
	}
	if len(needers) == 0 {
		needers = []*install.File{g[0].Consumer.File}
	}
	found.Libraries, found.Files = names, p.namesOf(needers)
	found.Message = does(found.Files, "need") + " " + target.Name + ", which is not installed"
	if len(found.Symbols) > 0 {
		found.Notes = []string{target.Name + " defines " + listSymbols(found.Symbols) + "."}
	}
	p.pointAtFile(&found, needers[0], "")
	p.relate(&found, target.Defined, target.Name+" is defined here")
	if i := slices.IndexFunc(p.Left, func(file *install.File) bool { return file.Product != nil && file.Product.Target == target }); i >= 0 {
		found.Notes = append(found.Notes, "Only the component "+p.Left[i].Component+" installs it.")
		p.pointAtFile(&found, p.Left[i], "")
		return found
	}
	p.fixNotInstalled(&found, target, needers)
	return found
}

func (p *pass) fixNotInstalled(found *finding.Finding, target *graph.Target, needers []*install.File) {
	if !p.Build.Builds(target) {
		advise(found, "install it with install(IMPORTED_RUNTIME_ARTIFACTS) or install(FILES)")
		return
	}
	var passOn []patch.Change
	for _, needer := range needers {
		if needer.Product != nil && needer.Product.Target.Type == graph.StaticLibrary {
			passOn = append(passOn, p.exposeEdge(needer.Product.Target, target)...)
		}
	}
	title := "install " + target.Name
	if len(passOn) > 0 {
		title += ", and pass it on"
	}
	if rule := needers[0].Rule; needers[0].Product != nil && len(rule) > 0 {
		if fix, ok := p.editor.Fix(title, append(slices.Clone(passOn), patch.InstallWith{Call: rule, Target: target})...); ok {
			found.Fixes, title = append(found.Fixes, fix), title+", with a rule of its own"
		}
	}
	args := []string{"TARGETS", target.Name}
	if set := p.exportSetOf(needers[0]); set != "" && len(passOn) > 0 {
		args = append(args, "EXPORT", set)
	}
	if len(p.libraries) > 0 {
		args = append(args, "DESTINATION", p.display(filepath.Dir(p.libraries[0].Path)))
	}
	p.change(found, title, append(passOn, patch.AddInstall{After: target.Defined, Args: args})...)
}

// exposeEdge takes the BUILD_INTERFACE off the edges that lead from one target to another.
func (p *pass) exposeEdge(from, to *graph.Target) (changes []patch.Change) {
	for _, edge := range p.project.Routes.Path(from, to) {
		for _, opening := range []string{"$<BUILD_INTERFACE:", "$<BUILD_LOCAL_INTERFACE:"} {
			if inner, hidden := strings.CutPrefix(edge.Item, opening); hidden {
				changes = append(changes, patch.ReplaceItem{Stack: edge.Stack, Old: edge.Item, New: strings.TrimSuffix(inner, ">")})
			}
		}
	}
	return changes
}

func (p *pass) exportSetOf(file *install.File) string {
	for _, call := range p.Plan.Calls {
		if at := slices.Index(call.Args, "EXPORT"); at > 0 && at+1 < len(call.Args) && slices.Equal(call.Stack, file.Rule) {
			return call.Args[at+1]
		}
	}
	return ""
}

// usersIn returns the installed files that have the group's references.
func (p *pass) usersIn(g group) []*install.File {
	return lists.Distinct(g, func(f *consumer.Failure) *install.File {
		if f.User.Input == nil {
			return nil
		}
		return p.At(f.User.Input.Path)
	})
}
