package audit

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/loader"
)

// hostPrefixes start the symbols that modules expect of a program which is seldom shipped with them.
var hostPrefixes = []string{
	"Py", "_Py",
	"napi_", "node_api_", "node_module_", "uv_", "_ZN2v8", "_ZNK2v8", "_ZN4node",
	"Perl_", "PL_", "PerlIO",
	"lua_", "luaL_",
	"rb_", "ruby_",
	"Rf_", "R_",
	// A debugger gives these to glibc's libthread_db.
	"ps_p", "ps_l", "ps_get",
}

var pythonTag = regexp.MustCompile(`\.cpython-(\d)(\d+)`)

// expectsOfHost reports whether a symbol is left to a well-known host. If the very Python that an
// extension is built for is in the scene, that has had its say.
func (s *scene) expectsOfHost(symbol string) bool {
	if !slices.ContainsFunc(hostPrefixes, func(prefix string) bool { return strings.HasPrefix(symbol, prefix) }) {
		return false
	}
	tag := pythonTag.FindStringSubmatch(path.Base(s.file.path))
	return tag == nil || !slices.ContainsFunc(s.Objects, func(o *loader.Object) bool {
		return strings.Contains(path.Base(o.Path), "python"+tag[1]+"."+tag[2]) && o.Module.Defines("Py_Initialize")
	})
}
