package replay

import (
	"cmp"
	"path/filepath"
	"slices"

	"linkgraph/graph"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/objfile"
)

// loadFailures lists what keeps a target that links from starting or loading.
func (c collector) loadFailures(link *Link) []*Failure {
	var found []*Failure
	for _, met := range link.Process.Failures(c.options.HostLibraries) {
		if !c.counts(link, &met) {
			continue
		}
		f := Failure{Link: link, How: ByLoader, User: c.LoadedUser(met.By), Load: &met}
		f.Kind, f.Name, f.Doubt = linker.BadInput, met.Name, cmp.Or(link.unmodelled(), c.loadDoubt(link, met))
		symbols := []string{""}
		switch met.Kind {
		case loader.HostLibrary:
			f.How = NeedsHost
		case loader.NoVersion:
			f.Kind, f.Version = linker.Undefined, met.Version.Version
			if len(met.Version.Symbols) > 0 {
				symbols = met.Version.Symbols
			}
		case loader.Undefined:
			f.Kind, f.Version, symbols = linker.Undefined, met.Symbol.Version, []string{met.Symbol.Name}
		}
		for _, symbol := range symbols {
			each := f
			each.Symbol = symbol
			found = append(found, &each)
		}
	}
	return found
}

// counts reports whether a failure is the target's. It moves f.By to an object that surely needs the library.
func (c collector) counts(link *Link, f *loader.Failure) bool {
	needs := func(by *loader.Object) bool { return c.reallyNeeds(c.LoadedUser(by), f.Name) }
	switch {
	case link.Target.Type != graph.Executable && (f.Kind == loader.Undefined || f.Kind == loader.HostLibrary || f.Missing != nil && c.openerSupplies(f.Name)):
		return false // see underlinked for its symbols
	case f.Missing != nil:
		at := slices.IndexFunc(f.Missing.By, needs)
		f.By = f.Missing.By[max(at, 0)]
		return at >= 0
	case f.Kind == loader.StubLoaded:
		return needs(f.By)
	case f.Kind == loader.Undefined:
		return !c.mayComeFromMissing(f)
	}
	return true
}

// loadDoubt says why a failure is not certain, or returns "".
func (c collector) loadDoubt(link *Link, f loader.Failure) string {
	steps := c.Objects.Steps
	switch {
	case f.Kind == loader.HostLibrary || f.Kind == loader.StubLoaded:
	case f.Missing != nil && f.Process.Partial:
		return "not everything is compiled yet, and the link may drop the library as unused"
	case f.Kind == loader.Undefined && f.Symbol.Doubtful:
		return linker.OptimiserDoubt
	case link.Target.Type != graph.Executable:
		return "a program that loads it may supply the library"
	case link.UpToDate:
		// Once the program is linked, the steps tied to it have had their chance.
	case f.Kind == loader.NotFound && (steps.MayMake(link.Product, candidates(f.Missing)) || steps.MayEditRunPath()):
		return "a custom build step may put the library where the loader looks"
	case f.Kind == loader.NoInterpreter && (steps.MayMake(link.Product, []string{f.Name}) || steps.MayEditRunPath()):
		return "a custom build step may supply the interpreter"
	}
	return ""
}

// candidates lists the paths at which the loader looked for a library.
func candidates(missing *loader.Missing) (paths []string) {
	for _, place := range missing.Tried {
		if filepath.IsAbs(place.Dir) {
			paths = append(paths, filepath.Join(place.Dir, missing.Name))
		}
	}
	return paths
}

func (c collector) mayComeFromMissing(f *loader.Failure) bool {
	return slices.ContainsFunc(f.Process.Missing, func(missing loader.Missing) bool {
		file := c.Libraries.WithSONAME(missing.Name, c.LoadedUser(missing.By[0]))
		return !c.options.HostLibraries.Has(missing.Name) || file == nil || file.Defines(f.Symbol.Name)
	})
}

// openerSupplies reports whether a program that calls dlopen would give a library to its plugins: it has
// the library loaded, or an RPATH that leads to it.
func (c collector) openerSupplies(name string) bool {
	opens := func(o *loader.Object) bool { return !loader.IsCoreRuntime(o.Name) && o.Module.ImportsDlopen() }
	return slices.ContainsFunc(c.Links, func(host *Link) bool {
		p := host.Process
		if host.Target.Type != graph.Executable || p == nil || !p.Dynamic() {
			return false
		}
		found, place := p.Search(p.Objects[0], name)
		return (p.Loaded(name) != nil || found != "" && place.Rule == loader.RPath) && slices.ContainsFunc(p.Objects, opens)
	})
}

// loadedByOthers gives the libraries that are in another target's process, and so are judged there.
func (c collector) loadedByOthers() map[*objfile.Module]bool {
	loaded := map[*objfile.Module]bool{}
	for _, link := range c.Links {
		if link.Process != nil {
			for _, object := range link.Process.Objects[1:] {
				loaded[object.Module] = true
			}
		}
	}
	return loaded
}

// reallyNeeds weeds out what an uncompiled target only seems to need, since its prediction lists
// every library on its line.
func (c collector) reallyNeeds(u User, soname string) bool {
	if !u.Module.Partial {
		return true
	}
	file := c.Libraries.WithSONAME(soname, u)
	if file == nil {
		return false
	}
	provider := c.TargetAt(file.Path)
	direct := slices.ContainsFunc(c.Plan.Graph.From(u.Target), func(e *graph.Edge) bool { return e.To == provider })
	return c.Builds(provider) && direct || len(c.Sources.Mentioned(u.Target, file)) > 0
}
