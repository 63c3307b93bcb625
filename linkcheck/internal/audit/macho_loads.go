package audit

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/macho/dyld"
	"linkgraph/linkcheck/internal/macho/image"
)

// macLoad is one load of one image: a program's start, or the opening of a plugin.
type macLoad struct {
	*dyld.Process
	// file is nil for a named host that is not audited itself.
	file  *macFile
	entry *dyld.Object
	// host is the start of the program that opened it, if any.
	host *macLoad
	// named marks the host that the caller has named, and inOwnPython an extension whose interpreter is shipped too.
	named, inOwnPython bool
}

func (s *macLoad) isProgram() bool { return s.entry.Kind == image.Program }

func (s *macLoad) inNamedHost() bool { return s.host != nil && s.host.named }

// context is the load as the wording of ELF's rules takes it.
func (s *macLoad) context() *loadContext {
	if s.isProgram() {
		return &loadContext{file: s.file.binary, kind: program}
	}
	return &loadContext{file: s.file.binary, kind: plugin}
}

// loadAll starts each program, and then opens what nothing has loaded: first extensions, then what no file links.
func (p *macPass) loadAll(ctx context.Context) error {
	if err := p.startNamedHost(); err != nil {
		return err
	}
	linked := map[*macFile]bool{}
	for _, f := range p.shipped {
		for _, m := range f.images {
			for _, need := range m.Needs {
				for _, name := range p.byLeaf[path.Base(need.Name)] {
					linked[p.byFile[p.realPath(name)]] = true
				}
			}
		}
	}
	turn := func(f *macFile) int {
		return slices.Index([]bool{len(f.images) == 0 || f.images[0].Kind == image.Program, f.isExtension(), !linked[f], true}, true)
	}
	for _, f := range slices.SortedStableFunc(slices.Values(p.shipped), func(x, y *macFile) int { return turn(x) - turn(y) }) {
		if err := ctx.Err(); err != nil {
			return err
		}
		// A universal library that is loaded for one CPU need not work for the others.
		if !f.loaded || f.isExtension() {
			p.options.Progress("loading " + path.Base(f.path))
			p.loadFile(f)
		}
	}
	return nil
}

func (p *macPass) loadFile(f *macFile) {
	for _, m := range f.images {
		s := p.start(m)
		if m.Kind != image.Program {
			s = p.openPlugin(f, s)
		} else if p.hostFile == "" {
			p.starts = append(p.starts, s)
		}
		s.file, p.loaded = f, append(p.loaded, s)
		for _, object := range s.Fresh() {
			if other := p.byFile[object.Path]; other != nil {
				other.loaded = true
			}
		}
	}
}

func (p *macPass) start(m *image.Image) *macLoad {
	process := p.machine.Load(m)
	return &macLoad{Process: process, entry: process.Objects[0]}
}

func (p *macPass) startNamedHost() error {
	if p.hostFile == "" {
		return nil
	}
	file, err := p.readFile(p.hostFile)
	if err != nil {
		return fmt.Errorf("cannot take %s for the host: %w", p.options.Host, err)
	}
	ofHost := map[string]bool{}
	for _, m := range p.imagesToJudge(file) {
		s := p.start(m)
		s.named, p.starts = true, append(p.starts, s)
		for _, object := range s.Objects {
			ofHost[object.Path] = true
			// If it is audited too, that is a finding.
			if at := slices.IndexFunc(object.Links, stopsLoad); at >= 0 && p.byFile[p.hostFile] == nil {
				return fmt.Errorf("cannot take %s for the host: it does not find %s", p.options.Host, object.Links[at].Name)
			}
		}
	}
	if p.ofHost = ofHost; len(p.starts) == 0 || !p.starts[0].isProgram() {
		return fmt.Errorf("cannot take %s for the host: it is not a program for macOS", p.options.Host)
	}
	return nil
}

func stopsLoad(link dyld.Link) bool { return link.Missing && !link.Weak }

// openPlugin takes the load of a plugin by itself, and returns the best in the programs that may open it.
func (p *macPass) openPlugin(f *macFile, alone *macLoad) *macLoad {
	const mostHosts = 16
	hosts := slices.DeleteFunc(slices.Clone(p.starts), func(host *macLoad) bool { return f.file.For(host.entry.CPU) != alone.entry.Image })
	best, least := alone, alone.faults()
	if p.hostFile == "" && f.isExtension() {
		hosts = slices.DeleteFunc(hosts, func(host *macLoad) bool { return !host.isPythonFor(f.path) })
	} else if p.hostFile == "" && least == 0 {
		return alone
	}
	slices.SortStableFunc(hosts, func(x, y *macLoad) int {
		return cmp.Compare(distance(f.path, x.entry.Path), distance(f.path, y.entry.Path))
	})
	for i, host := range hosts[:min(len(hosts), mostHosts)] {
		process := host.Dlopen(alone.entry.Image)
		s := &macLoad{Process: process, entry: process.Loaded(alone.entry.Image), host: host, inOwnPython: f.isExtension() && !host.named}
		if faults := s.faults(); faults < least || i == 0 && (host.named || s.inOwnPython) {
			best, least = s, faults
		}
		if least == 0 {
			break
		}
	}
	return best
}

// faults weighs what goes wrong in a load.
func (s *macLoad) faults() (weight int) {
	const library = 1 << 20
	for _, object := range s.Fresh() {
		for _, link := range object.Links {
			if stopsLoad(link) || fallsBack(link) {
				weight += library
			}
		}
		for b := range s.Bindings(object) {
			if b.Outcome <= dyld.Unlikely {
				weight++
			}
		}
	}
	return weight
}

// isPythonFor reports whether a program is an interpreter of the version that an extension's name asks for, if any.
func (s *macLoad) isPythonFor(extension string) bool {
	tag := pythonTag().FindStringSubmatch(path.Base(extension))
	return slices.ContainsFunc(s.Objects, func(object *dyld.Object) bool {
		return exportsC(object.Image, "Py_Initialize") && (tag == nil || strings.Contains(path.Base(object.Path), "python"+tag[1]+"."+tag[2]) ||
			strings.Contains(object.Path, "/Versions/"+tag[1]+"."+tag[2]+"/"))
	})
}

// distance counts the folders to go up from one file before going down to another.
func distance(from, to string) int {
	return strings.Count(fromOrigin(path.Dir(from), path.Dir(to))+"/", "../")
}
