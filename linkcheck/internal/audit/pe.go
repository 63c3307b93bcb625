package audit

import (
	"context"
	"path"
	"strings"

	"linkgraph/linkcheck/internal/artifact"
	"linkgraph/linkcheck/internal/coff/winloader"
	"linkgraph/linkcheck/internal/pysource"
)

func peFormat() *format {
	isTag := func(tag string) bool { return windowsMachines[tag] != 0 }
	return &format{content: artifact.PE, name: "PE", system: "Windows", isTag: isTag, condaSubdir: "win-", judge: judgePE}
}

// winPass judges a subject's PE files on a clean Windows.
type winPass struct {
	*formatPass
	disk   *winFiles
	loader *winloader.Loader
	// prefix is the conda environment or package that the files are in, if any.
	prefix string
	// platform is the tag or conda's name for the machine, if there is one.
	platform string
	// onPath is the PATH that programs start with.
	onPath winloader.Order

	shipped []*winFile
	byFile  map[string]*winFile
	loaded  []*winLoad
	// namedHost is the start of the program that --host names. It may be nil.
	namedHost *winLoad

	starts       map[string]*winLoad
	interpreters map[string]*interpreter
	modules      map[string]*pysource.Effects
	packages     map[string][]string
}

func judgePE(ctx context.Context, shared *formatPass) error {
	p := &winPass{formatPass: shared, disk: newWinFiles(shared), prefix: shared.CondaPrefix(), byFile: map[string]*winFile{}}
	p.loader = &winloader.Loader{FS: p.disk, StandIn: p.standIn}
	if p.platform = p.condaSubdir(p.Artifact); len(p.tags) > 0 {
		p.platform = p.tags[0]
	}
	p.onPath = append(winloader.In(winloader.Path, p.libraryPath()...), p.condaFolders(winloader.Path)...)
	if err := p.readAll(ctx); err != nil {
		return err
	}
	if err := p.loadAll(ctx); err != nil {
		return err
	}
	for _, s := range p.loaded {
		p.takeOnTrust(s)
		p.reportCPU(s)
		for _, f := range s.Failures {
			p.reportFailure(winFailure{f, s})
		}
		if s.python != nil {
			p.reportInit(s)
		}
		if p.options.Closures {
			p.closures = append(p.closures, p.closure(s))
		}
	}
	p.reportUnreadFiles()
	return ctx.Err()
}

// takeOnTrust counts what a load takes from DLLs that are known only by name.
func (p *winPass) takeOnTrust(s *winLoad) {
	for _, o := range s.Objects {
		for _, need := range o.Needs {
			if need.Object == nil || need.Object.Image != nil {
				continue
			}
			name, symbols := dllName(need.Name), make([]string, len(need.Symbols))
			for i, symbol := range need.Symbols {
				symbols[i] = name + "!" + symbol.String()
			}
			if owner, other := trustedOwners[need.Object.Found.Rule]; other {
				p.trustIn(owner, name, symbols...)
			} else {
				p.trust(name, symbols...)
			}
		}
	}
}

var trustedOwners = map[winloader.Rule]string{withPython: "Python", withCondaRuntime: "conda's Visual C++ runtime"}

// sameFolder compares as Windows does.
func sameFolder(dir, file string) bool { return strings.EqualFold(path.Clean(dir), path.Dir(file)) }
