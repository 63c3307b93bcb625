// Package system knows the libraries of a clean macOS by name. Since macOS 11 they are not files but parts of
// dyld's shared cache, and their symbols are not known here.
package system

import (
	_ "embed"
	"path"
	"slices"
	"strings"
	"sync"
)

//go:embed libraries.txt
var listed string

var patterns = sync.OnceValue(func() (all []string) {
	dir := ""
	for line := range strings.Lines(listed) {
		if strings.HasPrefix(line, "/") {
			dir = strings.TrimSpace(line)
		} else if !strings.HasPrefix(line, "#") {
			for name := range strings.FieldsSeq(line) {
				all = append(all, path.Join(dir, name))
			}
		}
	}
	return all
})

// Owns reports whether a path is in a folder that only Apple can write to.
func Owns(file string) bool {
	file = path.Clean(file)
	return slices.ContainsFunc([]string{"/usr/lib/", "/System/", "/Library/Apple/"}, func(dir string) bool { return strings.HasPrefix(file, dir) })
}

// Has reports whether macOS is known to have a library. Any file in a framework counts.
func Has(file string) bool {
	if !Owns(file) {
		return false
	}
	dir, name := path.Split(path.Clean(file))
	if framework, _, isFramework := strings.Cut(dir, ".framework/"); isFramework {
		file = framework
	} else {
		file = dir + unversioned(name)
	}
	return slices.ContainsFunc(patterns(), func(pattern string) bool {
		anyVersion, _ := path.Match(pattern, file)
		exact, _ := path.Match(pattern, dir+name)
		return anyVersion || exact
	})
}

// unversioned gives the libSystem of libSystem.B.dylib.
func unversioned(name string) string {
	stem, _, _ := strings.Cut(name, ".")
	return stem
}

// HasLinked is Has for the very path that a file was linked against. That comes from Apple's SDK, whose
// frameworks are too many to list. Python 2 left macOS in 12.3.
func HasLinked(file string) bool {
	return Has(file) || Owns(file) && !strings.HasPrefix(path.Clean(file), "/usr/lib/") && !strings.Contains(file, "/Python.framework/")
}

// runtimePrefixes start the symbols of libc++, libc++abi and libobjc.
var runtimePrefixes = []string{
	"__ZNSt", "__ZNKSt", "__ZSt", "__ZTVNSt", "__ZTINSt", "__ZTTNSt", "__ZTVSt", "__ZTISt", "__ZTVN10__cxxabiv1", "__Znw", "__Zna", "__Zdl", "__Zda",
	"___cxa_", "___gxx_personality", "___dynamic_cast", "_objc_", "_OBJC_CLASS_$_NSObject",
}

// IsRuntime reports whether a symbol is of the C++ or Objective-C runtime, which libSystem loads into every process.
func IsRuntime(symbol string) bool {
	return slices.ContainsFunc(runtimePrefixes, func(prefix string) bool { return strings.HasPrefix(symbol, prefix) })
}
