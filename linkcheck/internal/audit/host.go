package audit

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/rules/load"
)

// host is the subject as the load rules see it.
type host struct {
	*inventory
	providers providers
	runPaths  *runPaths
	copies    map[copiesKey][]load.Copy
	// blamed holds the real paths of the unusable files that a finding already names.
	blamed diag.Set
	// optional is set while the failure in hand is one that bundle mends only with --dlopen.
	optional bool
}

type copiesKey struct {
	name string
	by   *objfile.Module
}

func (h *host) Display(path string) string { return h.display(path) }

func (h *host) Argument(path string) string { return h.argument(path) }

func (h *host) Name(object *loader.Object) string { return h.objectName(object) }

func (h *host) Copies(name string, by *loader.Object) []load.Copy {
	return memo.Get(&h.copies, copiesKey{name, by.Module}, func() []load.Copy { return h.providers.find(name, by.Module) })
}

func (h *host) Fix(d *load.Diagnostic, f loader.Failure) {
	switch f.Kind {
	case loader.NoInterpreter:
		if h.closed && !f.Process.Musl() && slices.ContainsFunc(h.FS.List("/lib"), func(file string) bool { return strings.HasPrefix(file, "ld-musl-") }) {
			d.Note("This system has musl, and the program is built for glibc.")
		}
		h.fixInterpreter(d, h.binaryOf(f.By))
	case loader.NotFound:
		h.explainAbsence(d, f.Process, f.By, f.Missing)
		if f.Missing.StandIn != nil {
			d.Symbols.Add(importsFrom(f.By.Module, f.Missing.StandIn.Module)...)
		}
	case loader.Unusable:
		h.blamed.Add(h.realPath(load.StoppedAt(f.Missing)))
	case loader.HostLibrary:
		const nixDriverDir = "/run/opengl-driver/lib"
		if entries, _ := runPathOf(f.By.Module); !slices.Contains(entries, nixDriverDir) && (inNixStore(f.By.Path) || slices.ContainsFunc(entries, inNixStore)) {
			d.Advice.Add("add autoAddDriverRunpath to the derivation's nativeBuildInputs, which puts " + nixDriverDir + " on the run path")
		}
	case loader.NoVersion, loader.Undefined:
		h.fixWrongCopy(d, f)
	case loader.StubLoaded:
		h.fixStub(d, f.In)
	case loader.LateSanitizer:
		d.Advice.Add("link the program with -fsanitize=address")
	}
}

func (h *host) fixWrongCopy(d *load.Diagnostic, f loader.Failure) {
	loaded, better := load.BetterCopy(h, f)
	if h.options.SelfContained && better.Outside && h.binaryOf(loaded) == nil {
		d.Advice.Add("require a newer " + loaded.Name + " of the machines that run it, or ship " + better.Path + ", which bundle will not do for you")
		return
	}
	owner := cmp.Or(loaded.Found.Owner, loaded.Parent)
	if loaded.Found.Rule == loader.LibraryPath {
		d.Advice.Add("take " + h.display(loaded.Found.Dir) + " off LD_LIBRARY_PATH, or update the copy there")
	} else if owner != nil && h.binaryOf(owner) != nil && (!better.Outside || !h.closed && path.Base(better.Path) == loaded.Name) {
		h.bringInReach(d, f.Process, owner, loaded.Name, better, "make the link", "")
	}
	if h.binaryOf(loaded) != nil {
		d.Advice.Add("replace " + h.objectName(loaded) + " with the newer copy")
	} else if len(h.runPaths.commands(d)) == 0 {
		d.Advice.Add("have " + h.objectName(f.By) + " find " + better.Display(h) + " first")
	}
}

func (h *host) fixStub(d *load.Diagnostic, stub *loader.Object) {
	owner := stub.Found.Owner
	if owner == nil || h.binaryOf(owner) == nil || !loader.IsStub(stub.Path) {
		d.Advice.Add("keep " + h.display(path.Clean(stub.Path)) + " out of the loader's reach")
		return
	}
	entries, _ := runPathOf(owner.Module)
	for _, entry := range entries {
		if loader.IsStubsDir(entry) {
			wanted := h.runPaths.edit(d, h.binaryOf(owner))
			wanted.dropped.Add(entry)
			wanted.explained.Add(entry)
		}
	}
}

// fixInterpreter suggests the usual loader, if the system has it. b may be nil.
func (h *host) fixInterpreter(d *load.Diagnostic, b *binary) {
	if b == nil {
		return
	}
	usual := loader.UsualInterpreter(b.module.Arch, loader.NeedsMusl(b.module))
	if _, absent := h.FS.RealPath(usual); absent == nil && usual != "" && usual != b.module.Interpreter {
		h.runPaths.step(d, "use the system's loader", load.ShellCommand("patchelf", "--set-interpreter", usual, h.fileArgument(b)))
	}
}
