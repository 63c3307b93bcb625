package consumer

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/fspath"
	"linkgraph/linkcheck/internal/install"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/replay"
)

// newLoader leaves the build tree out of the user's library path, since the package's users do not have it.
func (r *Result) newLoader() *loader.Loader {
	return loader.New(files{r}, loader.Options{
		LibraryPath: slices.DeleteFunc(loader.OwnLibraryPath(), func(dir string) bool {
			return fspath.Within(r.Plan.BuildDir, dir) && !fspath.Within(r.Prefix, dir)
		}),
		Indexed: r.searched(), ASanOptions: os.Getenv("ASAN_OPTIONS"), StandIn: r.Copy,
	})
}

// Copy finds the library that an object was meant to load: in the package, or else where its link found it.
func (r *Result) Copy(name string, by *loader.Object) (string, *objfile.Module) {
	if r.options.HostLibraries.Has(name) {
		return "", nil
	}
	return r.CopyFor(name, by.Path, by.Module)
}

// CopyFor is Copy, for a file that is not loaded.
func (r *Result) CopyFor(name, path string, by *objfile.Module) (string, *objfile.Module) {
	for _, file := range r.Named(name) {
		if module, ok := r.Binary(file).(*objfile.Module); ok && module.Arch == by.Arch {
			return file.Path, module
		}
	}
	if user := r.At(path); user != nil && user.Product != nil && user.Product.Link != nil {
		r.buildLock.Lock()
		defer r.buildLock.Unlock()
		if module := r.Build.Libraries.WithSONAME(name, replay.User{Path: user.Origin, Target: user.Product.Target}); module != nil {
			return fspath.Absolute(user.Product.Link.Dir, module.Path), module
		}
	}
	return "", nil
}

// start adds what the loader meets. doubt, unless it is empty, keeps that from being certain.
func (r *Result) start(c *Consumer, path, doubt string) error {
	if r.Build != nil && r.Build.ForOtherMachine() {
		c.Doubt = cmp.Or(c.Doubt, "it is built for another machine")
		return nil
	}
	process, err := r.loader().Load(path)
	if errors.Is(err, objfile.ErrChanged) {
		return err
	} else if err != nil {
		c.Doubt = err.Error()
		return nil
	}
	root := process.Objects[0].Module
	if process.NoLoader && (!root.Program || loader.IsUsualInterpreter(root.Interpreter, root.Arch)) {
		c.Doubt = "it is built for another CPU or C library"
		return nil
	}
	c.Process = process
	lacksFile := slices.ContainsFunc(process.Missing, func(m loader.Missing) bool { return m.StandIn == nil })
	for _, met := range process.Failures(r.options.HostLibraries) {
		if met.Kind == loader.Undefined && (lacksFile || !root.Program && r.hostDefines(met.Symbol.Name)) {
			continue
		}
		f := Failure{Step: Load, Load: &met, Problem: linker.Problem{Kind: linker.BadInput, Name: met.Name, Doubt: cmp.Or(doubt, c.Doubt)}}
		switch {
		case met.Kind == loader.StubLoaded:
			f.Doubt = "it loads a stub"
		case met.Kind == loader.Undefined && met.Symbol.Doubtful:
			f.Doubt = linker.OptimiserDoubt
		}
		if met.Symbol != nil {
			f.Symbol = met.Symbol.Name
		}
		c.fail(f)
	}
	return nil
}

// hostDefines reports whether a program that may load a plugin has a symbol for it.
func (r *Result) hostDefines(symbol string) bool {
	return loader.IsHostAPI(symbol) || slices.ContainsFunc(r.hosted, func(module *objfile.Module) bool { return module.Defines(symbol) })
}

func (r *Result) programConsumers() ([]*Consumer, error) {
	var all []*Consumer
	for _, file := range r.Files {
		if target := r.At(file.Path); target != nil && target.Executable && (file.Link == "" || isCommand(file)) && !target.IsLibrary() {
			all = append(all, &Consumer{Name: file.Name, Kind: Program, File: target})
		}
	}
	isProgram := make([]bool, len(all))
	err := objfile.InParallel(r.ctx, len(all), func(i int) (err error) {
		isProgram[i], err = r.judgeProgram(all[i])
		return err
	})
	var programs []*Consumer
	for i, c := range all {
		if isProgram[i] {
			programs = append(programs, c)
		}
	}
	return programs, err
}

// isCommand reports whether a file is in a folder for PATH.
func isCommand(file *install.File) bool {
	return slices.Contains([]string{"bin", "sbin", "games"}, filepath.Dir(file.Name))
}

func (r *Result) judgeProgram(c *Consumer) (isProgram bool, err error) {
	command := isCommand(&install.File{Name: c.Name})
	opened, err := r.Open(c.File.Path)
	if errors.Is(err, objfile.ErrChanged) {
		return false, err
	}
	switch file := opened.(type) {
	case *objfile.Module:
		doubt := ""
		if !command && c.File.Product == nil {
			doubt = "it is not a command, and whatever starts it may set its environment"
		}
		if file.Program {
			return true, r.start(c, c.File.Path, doubt)
		}
	case *objfile.Other:
		c.Doubt = r.scriptDoubt(file.Text)
		return command, nil
	case objfile.Pending:
		return command, nil
	case nil:
		c.Doubt = err.Error()
		return true, nil
	}
	return false, nil
}

// scriptDoubt looks no further than the interpreter.
func (r *Result) scriptDoubt(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	line, isScript := strings.CutPrefix(line, "#!")
	words := strings.FieldsFunc(line, func(r rune) bool { return r == ' ' || r == '\t' })
	if !isScript || len(words) == 0 {
		return "it is neither an ELF program nor a script"
	}
	_, found := r.Locate(words[0])
	if filepath.Base(words[0]) == "env" && len(words) == 2 {
		_, err := exec.LookPath(words[1])
		found, words = err == nil || r.At(filepath.Join(r.Prefix, "bin", words[1])) != nil, words[1:]
	}
	if !found {
		return "this machine lacks its interpreter, " + strings.Clone(words[0])
	}
	return ""
}

// pluginConsumers loads the shared objects that no other consumer does.
func (r *Result) pluginConsumers() ([]*Consumer, error) {
	used, hosted := map[*install.File]bool{}, map[*objfile.Module]bool{}
	for _, c := range r.Consumers {
		for _, file := range r.Reads(c) {
			used[file] = true
		}
		if c.Kind == Program && c.Process != nil && slices.ContainsFunc(c.Process.Objects, opensPlugins) {
			for _, object := range c.Process.Objects {
				if !hosted[object.Module] {
					hosted[object.Module], r.hosted = true, append(r.hosted, object.Module)
				}
			}
		}
	}
	var plugins []*Consumer
	for _, file := range r.Libraries() {
		if module, shared := r.Binary(file).(*objfile.Module); shared && !used[file] && !module.Program {
			plugins = append(plugins, &Consumer{Name: file.Name, Kind: Program, File: file, Extra: module.SONAME != ""})
		}
	}
	return plugins, objfile.InParallel(r.ctx, len(plugins), func(i int) error {
		c := plugins[i]
		err := r.start(c, c.File.Path, "a program that loads it may supply what it lacks")
		c.Failures = slices.DeleteFunc(c.Failures, func(f *Failure) bool {
			return f.Load.Kind == loader.NotFound && slices.ContainsFunc(r.hosted, func(module *objfile.Module) bool { return module.SONAME == f.Name })
		})
		return err
	})
}

func opensPlugins(object *loader.Object) bool {
	return !loader.IsCoreRuntime(object.Name) && object.Module.ImportsDlopen()
}
