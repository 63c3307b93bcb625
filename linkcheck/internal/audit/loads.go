package audit

import (
	"context"
	"slices"

	"linkgraph/linkcheck/internal/artifact"
	"linkgraph/linkcheck/internal/ldconf"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/rules/load"
)

// loads chooses what is loaded in which host, and holds the outcome. It is written only between the
// parallel steps.
type loads struct {
	*inventory
	providers providers
	model     *loader.Loader
	// unconfined loads as this machine would, without stand-ins.
	unconfined *loader.Loader
	// namedHost is the start of the program that loads the plugins, if the caller has named one.
	namedHost *loadContext

	contexts []*loadContext
	// hosts are the contexts that can open a plugin, programs first.
	hosts []*loadContext
	// unopened lists the dlopen requests that fail.
	unopened []failedRequest
	// accidents lists the dlopen requests that only an earlier load satisfies.
	accidents []accident
	// followed holds the requests whose library has been given a context.
	followed map[followed]bool

	callsDlopen     map[*objfile.Module]bool
	outsideRequests map[*objfile.Module][]request
}

// loadAll starts each program, and then opens what no program loads.
func loadAll(ctx context.Context, inv *inventory, search *searchIndex) (*loads, error) {
	l := &loads{inventory: inv, providers: providers{inv, search}, followed: map[followed]bool{}, outsideRequests: map[*objfile.Module][]request{}}
	environment := inv.environment()
	l.unconfined = loader.New(inv.FS, environment)
	ofHost, err := l.hostLibraries()
	if err != nil {
		return nil, err
	}
	if environment.StandIn = l.providers.standIn; inv.confined {
		environment.Outside = func(path string) bool {
			return !inv.fromHost(path) && !ofHost[inv.realPath(path)] && !inv.contains(inv.realPath(path))
		}
		environment.Opaque = func(o *loader.Object) bool {
			file := inv.realPath(o.Path)
			return o.Found.Rule != loader.StandIn && !loader.IsCoreRuntime(o.Path) && !ofHost[file] && !inv.contains(file)
		}
	}
	l.model = loader.New(inv.FS, environment)
	if err := l.startNamedHost(); err != nil {
		return nil, err
	}
	if err := l.startPrograms(ctx); err != nil {
		return nil, err
	}
	// From here on, a library that is in no context is a plugin.
	return l, l.openPlugins(ctx)
}

func (inv *inventory) environment() loader.Options {
	environment := loader.Options{LibraryPath: inv.libraryPath(), Preload: inv.Preload, WorkDir: inv.WorkDir, ASanOptions: inv.Env["ASAN_OPTIONS"]}
	if inv.Kind == artifact.Package {
		// Installing it runs ldconfig.
		environment.Indexed = slices.DeleteFunc(inv.configuredDirs(), func(dir string) bool {
			return !slices.ContainsFunc(inv.FS.List(dir), func(name string) bool { return load.LooksLikeLibrary(name) && inv.contains(dir+"/"+name) })
		})
	}
	return environment
}

// configuredDirs returns the folders that ld.so.conf lists.
func (inv *inventory) configuredDirs() []string {
	text := func(name string) (string, error) {
		data, err := inv.FS.ReadFile(name)
		return string(data), err
	}
	return ldconf.Dirs(ldconf.Reader{Text: text, List: inv.FS.List})
}

func (l *loads) startPrograms(ctx context.Context) error {
	programs := slices.DeleteFunc(slices.Clone(l.binaries), func(b *binary) bool { return !b.module.Program })
	return l.loadEach(ctx, programs, func(b *binary) (*loadContext, error) {
		process, err := l.model.Load(b.path)
		if err != nil {
			return nil, err
		}
		return &loadContext{Process: process, file: b, entry: process.Objects[0], certain: true}, nil
	})
}

// loadEach makes a context of each file in parallel, then adds them in order, so that results do not vary.
func (l *loads) loadEach(ctx context.Context, files []*binary, open func(*binary) (*loadContext, error)) error {
	contexts, errs, names := make([]*loadContext, len(files)), make([]error, len(files)), make([]string, len(files))
	for i, b := range files {
		names[i] = b.path
	}
	err := l.inParallel(ctx, "loading", names, func(i int) error {
		contexts[i], errs[i] = open(files[i])
		return nil
	})
	if err != nil {
		return err
	}
	first := len(l.contexts)
	for i, s := range contexts {
		files[i].loaded = true
		if errs[i] != nil {
			l.unreadable = append(l.unreadable, unreadable{files[i].path, errs[i]})
		} else if s.Dynamic() {
			l.add(s)
		}
	}
	// Following a request adds a context, whose own requests are followed in turn.
	for i := first; i < len(l.contexts) && ctx.Err() == nil; i++ {
		l.followRequests(l.contexts[i])
	}
	return ctx.Err()
}

func (l *loads) add(s *loadContext) {
	s.foreign = l.isForeign(s)
	l.contexts = append(l.contexts, s)
	for _, object := range s.fresh() {
		if b := l.binaryOf(object); b != nil {
			b.loaded = true
		}
	}
	s.opener = l.findOpener(s)
	if s.opener != nil {
		l.hosts = append(l.hosts, s)
	}
}

// isForeign tells a file for another kind of system from one whose own system lacks its loader.
func (l *loads) isForeign(s *loadContext) bool {
	root := s.Objects[0].Module
	switch {
	case s.host != nil:
		return s.host.foreign
	case !s.NoLoader:
		return false
	case !root.Program:
		return true
	case l.options.rootIsTarget:
		return false
	case l.closed:
		return !l.runs(root.Arch)
	}
	return !l.runs(root.Arch) || loader.IsUsualInterpreter(root.Interpreter, root.Arch)
}

// findOpener returns the first new object of a context that calls dlopen, or nil. The C library does not count.
func (l *loads) findOpener(s *loadContext) *loader.Object {
	for _, object := range s.fresh() {
		if memo.Get(&l.callsDlopen, object.Module, func() bool { return !loader.IsCoreRuntime(object.Name) && object.Module.ImportsDlopen() }) {
			return object
		}
	}
	return nil
}
