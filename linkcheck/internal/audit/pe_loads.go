package audit

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/coff/image"
	"linkgraph/linkcheck/internal/coff/system"
	"linkgraph/linkcheck/internal/coff/winloader"
	"linkgraph/linkcheck/internal/memo"
)

// maxWindowsHosts is how many programs' folders a plugin is tried with.
const maxWindowsHosts = 16

// winLoad is a program's start, or the opening of a DLL by its path.
type winLoad struct {
	*winloader.Process
	// file is nil for a host that is not audited itself.
	file *winFile
	// host is the start of the program that opened it, if any.
	host *winLoad
	// python is set for an extension.
	python *interpreter
}

func (s *winLoad) isProgram() bool { return !s.Entry.Image.DLL }

// context is the load as the wording of ELF's rules takes it.
func (s *winLoad) context() *loadContext {
	if s.isProgram() {
		return &loadContext{file: s.file.binary, kind: program}
	}
	return &loadContext{file: s.file.binary, kind: plugin}
}

func (s *winLoad) process() *winloader.Process {
	if s == nil {
		return nil
	}
	return s.Process
}

// loadAll starts each program and imports each extension. Then it opens what nothing has loaded: first what no file imports.
func (p *winPass) loadAll(ctx context.Context) error {
	if err := p.startNamedHost(); err != nil {
		return err
	}
	imported := map[string]bool{}
	for _, f := range p.shipped {
		for _, wanted := range f.image.Imports {
			imported[dllName(wanted.DLL)] = true
		}
	}
	turn := func(f *winFile) int {
		return slices.Index([]bool{!f.image.DLL, f.isExtension(), !imported[dllName(f.path)], true}, true)
	}
	for _, f := range slices.SortedStableFunc(slices.Values(p.shipped), func(x, y *winFile) int { return turn(x) - turn(y) }) {
		p.options.Progress("loading " + path.Base(f.path))
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case !f.loaded && p.mayBeData(f):
			p.skipAsData(f)
		case !f.image.DLL:
			p.add(p.start(f.image))
		case f.isExtension():
			p.add(p.importExtension(f))
		case f.named || !f.loaded && !system.AlwaysOwn(path.Base(f.path)):
			p.add(p.openPlugin(f))
		}
	}
	return nil
}

func (p *winPass) add(s *winLoad) {
	p.loaded = append(p.loaded, s)
	for _, o := range s.Objects {
		if o.Image != nil && !p.disk.copied[o.Image] {
			if f := p.byFile[p.realPath(o.Image.Path)]; f != nil {
				f.loaded = true
			}
		}
	}
}

func (p *winPass) start(program *image.Image) *winLoad {
	return memo.Get(&p.starts, program.Path, func() *winLoad {
		onPath := p.onPath
		if p.isPythonPackage(program.Path) {
			onPath = slices.Concat(p.foldersOnPath(program.Path), onPath)
		}
		return &winLoad{Process: p.loader.Start(program, slices.Concat(onPath, p.condaPromises())), file: p.byFile[program.Path]}
	})
}

func (p *winPass) startNamedHost() error {
	if p.hostFile == "" {
		return nil
	}
	m, err := p.disk.Image(p.hostFile)
	if err != nil {
		return fmt.Errorf("cannot take %s for the host: %w", p.options.Host, err)
	} else if m.DLL {
		return fmt.Errorf("cannot take %s for the host: it is a DLL", p.options.Host)
	}
	p.namedHost = p.start(m)
	if at := slices.IndexFunc(p.namedHost.Failures, func(f winloader.Failure) bool { return !f.Delayed }); at >= 0 && p.namedHost.file == nil {
		return fmt.Errorf("cannot take %s for the host: it does not start, for want of a usable %s", p.options.Host, p.namedHost.Failures[at].Name)
	}
	return nil
}

// openPlugin opens a DLL that nothing is known to load. Without a named host, it gets the best of any shipped program.
func (p *winPass) openPlugin(f *winFile) *winLoad {
	if p.namedHost != nil {
		return p.open(f, p.namedHost, winloader.In(winloader.ProgramDir, path.Dir(p.hostFile)), choosesSearch(p.namedHost))
	}
	var around winloader.Order
	if p.isPythonPackage(f.path) {
		around = slices.Concat(p.interpreterOf(f).folder, p.foldersAdded(f.path))
	}
	best := p.open(f, nil, around, true)
	if len(best.Failures) == 0 {
		return best
	}
	for _, dir := range p.programFolders(f) {
		if other := p.open(f, nil, slices.Concat(around, winloader.In(winloader.ProgramDir, dir)), true); len(other.Failures) < len(best.Failures) {
			best = other
		}
	}
	return best
}

// open searches the plugin's own folder only if the host has the means to ask for that.
func (p *winPass) open(f *winFile, host *winLoad, program winloader.Order, ownFolder bool) *winLoad {
	onPath := slices.Concat(p.onPath, p.condaPromises())
	request := winloader.Request{Image: f.image, Host: host.process(), Order: winloader.Standard(program, onPath), AllExports: true}
	if request.Later = request.Order; ownFolder {
		request.Order = slices.Concat(winloader.In(winloader.LoadDir, path.Dir(f.path)), request.Order)
	}
	if host == nil { // it may be the plugin's own folder that has the program
		request.Later = request.Order
	}
	return &winLoad{Process: p.loader.Load(request), file: f, host: host}
}

// choosesSearch reports whether a program or one of its DLLs can have the loader look in other folders.
func choosesSearch(host *winLoad) bool {
	means := []string{"LoadLibraryEx", "SetDllDirectory", "AddDllDirectory", "SetEnvironmentVariable", "SetCurrentDirectory", "_putenv", "_wputenv"}
	for _, o := range host.Objects {
		for _, need := range o.Needs {
			if slices.ContainsFunc(need.Symbols, func(symbol image.Symbol) bool { return hasPrefixIn(symbol.Name, means) }) {
				return true
			}
		}
	}
	return false
}

// programFolders lists those of the programs that could load a file, the nearest first.
func (p *winPass) programFolders(f *winFile) (dirs []string) {
	for _, s := range p.loaded {
		if dir := path.Dir(s.file.path); s.isProgram() && winloader.Suits(f.image, s.file.image) && !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	distance := func(dir string) (steps int) {
		for ; !strings.HasPrefix(f.path, strings.TrimSuffix(dir, "/")+"/"); dir = path.Dir(dir) {
			steps++
		}
		return steps + strings.Count(f.path[len(dir):], "/")
	}
	slices.SortStableFunc(dirs, func(x, y string) int { return cmp.Compare(distance(x), distance(y)) })
	return dirs[:min(len(dirs), maxWindowsHosts)]
}
