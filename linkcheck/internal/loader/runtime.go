package loader

import (
	"path"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/objfile"
)

var coreLibraries = []string{
	"libc", "libm", "libmvec", "libdl", "libpthread", "librt", "libutil", "libanl", "libresolv", "libBrokenLocale",
	"libthread_db", "libnss_files", "libnss_dns", "libnss_compat", "ld", "ld64", "libgcc_s", "libstdc++",
}

var coreFamilies = []string{"ld-linux", "ld-musl-", "libc.musl-"}

// IsCoreRuntime reports whether a library is part of the C or C++ runtime that every system has.
func IsCoreRuntime(soname string) bool {
	soname = path.Base(soname)
	stem, version, ok := strings.Cut(soname, ".so")
	if !ok || version != "" && version[0] != '.' {
		return false
	}
	// Later versions of libnsl are not glibc's.
	return soname == "libnsl.so.1" || slices.Contains(coreLibraries, stem) ||
		slices.ContainsFunc(coreFamilies, func(prefix string) bool { return strings.HasPrefix(stem, prefix) })
}

// IsUsualInterpreter reports whether a path is where glibc or musl installs its loader for a CPU.
func IsUsualInterpreter(interpreter string, arch objfile.Arch) bool {
	port := ports[arch]
	return interpreter == port.interpreter || interpreter == "/lib/ld-musl-"+port.musl+".so.1"
}
