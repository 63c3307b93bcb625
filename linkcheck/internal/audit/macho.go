package audit

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"
	"sync"

	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/artifact"
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/macho/dyld"
	"linkgraph/linkcheck/internal/macho/image"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/rules/load"
)

func machOFormat() *format {
	return &format{content: artifact.MachO, name: "Mach-O", system: "macOS", isTag: macTag().MatchString, condaSubdir: "osx-", judge: judgeMachO}
}

// macPass judges a subject's Mach-O files on a clean macOS.
type macPass struct {
	*formatPass
	machine *dyld.Machine
	read    memo.Results[string, *image.File]
	// prefix is the conda environment or package that the files are in, if any.
	prefix     string
	condaFiles func() []artifact.CondaFile
	// targets holds the oldest machine of each CPU that a tag or conda's records name.
	targets []macTarget

	// shipped holds the programs, libraries and bundles, and byFile the same by their real paths.
	shipped []*macFile
	byFile  map[string]*macFile
	// byLeaf lists the paths, of links too, that a library's name could mean.
	byLeaf map[string][]string
	// ofHost holds the real paths of what the named host loads. It is nil until that is known.
	ofHost map[string]bool

	starts, loaded []*macLoad
	// explained holds the run path entries that a missing library has been traced to.
	explained map[macEntry]bool
	// triedFirst holds those that dyld tries before the place that has a library, and unused the faulty ones that it does not.
	triedFirst map[macEntry]bool
	unused     diag.Set
}

// macFile is a file of the subject. Its binary has no module, and serves the wording that ELF's rules share.
type macFile struct {
	*binary
	file *image.File
	// images are those for macOS on the CPUs that matter.
	images []*image.Image
	loaded bool
}

func judgeMachO(ctx context.Context, shared *formatPass) error {
	p := &macPass{
		formatPass: shared, prefix: shared.CondaPrefix(), condaFiles: sync.OnceValue(shared.CondaFiles),
		byFile: map[string]*macFile{}, byLeaf: map[string][]string{},
		explained: map[macEntry]bool{}, triedFirst: map[macEntry]bool{},
	}
	p.machine = &dyld.Machine{Open: p.open, LibraryPath: p.libraryPath(), StandIn: p.standIn}
	p.chooseTargets()
	if err := p.readAll(ctx); err != nil {
		return err
	}
	if err := p.loadAll(ctx); err != nil {
		return err
	}
	for _, s := range p.loaded {
		p.reportLinks(s)
		p.reportSymbols(s)
		if p.options.Closures {
			p.closures = append(p.closures, p.closure(s))
		}
	}
	for _, f := range p.shipped {
		p.reportTargets(f)
		p.reportInit(f)
		p.reportRunPaths(f)
	}
	p.reportUnreadFiles()
	return ctx.Err()
}

func (p *macPass) readFile(resolved string) (*image.File, error) {
	return p.read.Get(resolved, func() (*image.File, error) {
		data, err := p.Bytes(resolved)
		if err != nil {
			return nil, err
		}
		return image.Read(resolved, data)
	})
}

func (p *macPass) readAll(ctx context.Context) error {
	var names []string
	for _, f := range p.files {
		names = append(names, path.Base(f.path))
	}
	err := p.inParallel(ctx, "reading", names, func(i int) error {
		if _, err := p.readFile(p.files[i].path); errors.Is(err, objfile.ErrChanged) {
			return err
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, f := range p.files {
		if file, err := p.readFile(f.path); err == nil && slices.ContainsFunc(file.Images, isLoadable) {
			p.enter(&macFile{binary: &binary{path: f.path, aliases: f.aliases, named: f.named}, file: file, images: p.imagesToJudge(file)})
		}
	}
	return nil
}

func isLoadable(m *image.Image) bool { return m.Kind != image.Other }

func (p *macPass) enter(f *macFile) {
	p.shipped, p.byFile[f.path] = append(p.shipped, f), f
	if len(f.images) == 0 {
		return
	}
	p.judged++
	for _, name := range append([]string{f.path}, f.aliases...) {
		p.byLeaf[path.Base(name)] = append(p.byLeaf[path.Base(name)], name)
	}
	if leaf := path.Base(f.images[0].InstallName); !slices.ContainsFunc(p.byLeaf[leaf], func(name string) bool { return p.realPath(name) == f.path }) {
		p.byLeaf[leaf] = append(p.byLeaf[leaf], f.path)
	}
}

// reportUnreadFiles comes last, since a missing library may have blamed a file already.
func (p *macPass) reportUnreadFiles() {
	for _, f := range p.files {
		_, err := p.readFile(f.path)
		if damaged, ok := errors.AsType[*objfile.DamagedError](err); ok {
			p.judged++
			used := f.named || !looksLikeAnyLibrary(f.path) && isExecutable(p.HostPath(f.path)) || extensionName().MatchString(f.path)
			reportDamage(p.under(damagedFile.Rule), f.path, damaged.Cause, used)
		} else if err != nil {
			reportUnread(p.under(load.NotJudged.Audit), f.path, err)
		}
	}
	for _, f := range p.shipped {
		if len(f.images) == 0 && len(p.tags) == 0 {
			platform := string(f.platform())
			c, _ := p.under(load.NotJudged.Audit).cause(finding.Warning, platform)
			c.effect, c.Reason = "", "skipped, as it is for "+platform+", and only the loader of macOS is modelled"
			c.Files.Add(p.display(f.path))
		}
	}
}

func (f *macFile) platform() image.Platform {
	return f.file.Images[slices.IndexFunc(f.file.Images, isLoadable)].Platform
}

// isExtension is as for ELF.
func (f *macFile) isExtension() bool {
	return slices.ContainsFunc(f.file.Images, func(m *image.Image) bool {
		return exportsC(m, "PyInit_"+moduleName(f.binary)) || exportsC(m, "PyModExport_"+moduleName(f.binary))
	})
}

func exportsC(m *image.Image, name string) bool {
	_, exported := m.Exports["_"+name]
	return exported
}

// sourceName takes off the underscore that Mach-O puts before every name.
func sourceName(symbol string) string { return strings.TrimPrefix(symbol, "_") }
