package loader

import (
	"slices"
	"strings"
)

// hostPrefixes start the symbols that interpreters and servers export to their modules.
var hostPrefixes = []string{
	"Py", "_Py", "Perl_", "PL_", "PerlIO", "lua", "rb_", "ruby_", "Rf_", "R_", "Tcl_", "zend_", "php_", "jl_", "ijl_", "enif_",
	"napi_", "node_", "uv_", "_ZN2v8", "_ZNK2v8", "_ZN4node",
	"ap_", "apr_", "ngx_",
	// A debugger gives these to glibc's libthread_db.
	"ps_p", "ps_l", "ps_get",
}

// IsHostAPI reports whether a module may expect a symbol of a well-known program that loads it.
func IsHostAPI(symbol string) bool {
	return slices.ContainsFunc(hostPrefixes, func(prefix string) bool { return strings.HasPrefix(symbol, prefix) })
}
