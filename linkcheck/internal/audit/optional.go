package audit

import (
	"path"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/fspath"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/rules/load"
)

// These start the names of libraries that code takes if they happen to be there.
var (
	profilers  = []string{"libittnotify", "libJitPI", "libnvToolsExt", "libroctx", "libInjection", "libomptarget", "libarcher", "librenderdoc"}
	allocators = []string{"libmemkind", "libtbbbind", "libtcm", "libirml"}
	backEnds   = []string{"libze_intel", "libmfx", "libigc", "libigdmd", "libatiadl", "libamfrt", "libappindicator", "libayatana-appindicator"}
)

// fastPaths start the names of libraries without which GPU code goes on in silence, many times slower.
var fastPaths = []string{
	"libibverbs", "libmlx", "librdmacm", "libgdrapi", "libfabric", "libuc", "libnccl", "librccl", "libnv", "libcu", "libhip", "libamd", "libroc", "libhsa",
}

func hasPrefixIn(name string, prefixes ...[]string) bool {
	return slices.ContainsFunc(slices.Concat(prefixes...), func(prefix string) bool { return strings.HasPrefix(path.Base(name), prefix) })
}

// whyOptional says why a name that is only inferred is no fault, or returns "". known may be nil.
func (p *pass) whyOptional(failed failedRequest, name string, known *load.Copy) string {
	caller := failed.caller
	switch {
	case failed.priority != inferred:
		return ""
	case hasPrefixIn(name, profilers, allocators, backEnds) && known == nil:
		return "These are profilers, allocators and vendors' back ends, which code takes only where they are installed."
	case hasPrefixIn(name, fastPaths):
		return ""
	case known != nil && !known.Outside && fspath.Within(p.realPath(path.Dir(caller.Path)), known.Path) && findsOwnFolder(caller.Module) &&
		strings.HasPrefix(name, load.Stem(caller.Path)):
		return "These are a library's own plugins in a folder beside it, and it works out that folder itself."
	case known == nil && p.inEnvironment(caller.Path):
		return "conda has installed all that these files' packages depend on, so these are extras."
	}
	return ""
}

func findsOwnFolder(module *objfile.Module) bool {
	return slices.ContainsFunc(module.Imports(), func(imported objfile.Symbol) bool { return imported.Name == "dladdr" })
}

// inEnvironment reports whether a file is part of a conda environment.
func (inv *inventory) inEnvironment(file string) bool {
	for dir := path.Dir(inv.realPath(file)); dir != "/" && dir != "."; dir = path.Dir(dir) {
		if inv.IsDir(dir + "/conda-meta") {
			return true
		}
	}
	return false
}
