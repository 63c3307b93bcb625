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

// UsualInterpreter returns the path of glibc's or musl's loader for a CPU.
func UsualInterpreter(arch objfile.Arch, musl bool) string {
	if musl {
		return "/lib/ld-musl-" + ports[arch].musl + ".so.1"
	}
	return ports[arch].interpreter
}

// NeedsMusl and NeedsGlibc are both false of a file that names no C library.
func NeedsMusl(file *objfile.Module) bool {
	return isMusl(file.Interpreter) || slices.ContainsFunc(file.Needed, func(name string) bool { return name == "libc.so" || strings.HasPrefix(name, "libc.musl-") })
}

// NeedsGlibc is described at NeedsMusl.
func NeedsGlibc(file *objfile.Module) bool {
	return slices.Contains(file.Needed, "libc.so.6") ||
		slices.ContainsFunc(file.VersionNeeds, func(need objfile.VersionNeed) bool {
			return strings.HasPrefix(need.Version, "GLIBC_") && need.Library != "libgcc_s.so.1"
		})
}

// IsUsualInterpreter reports whether a path is where glibc or musl installs its loader for a CPU.
func IsUsualInterpreter(interpreter string, arch objfile.Arch) bool {
	return interpreter == UsualInterpreter(arch, false) || interpreter == UsualInterpreter(arch, true)
}
