// Package cxxname takes C++ symbol names apart, for people and for comparing near misses.
package cxxname

import (
	"iter"
	"slices"
	"strings"

	"github.com/ianlancetaylor/demangle"
)

// Substitutions let a short name stand for a huge one. This caps the result at 2^12 bytes.
var bounded = demangle.MaxLength(12)

// Readable demangles a name, and returns any other unchanged.
func Readable(symbol string) string {
	if name := Undecorated(symbol); IsMangled(name) {
		symbol = name
	}
	return demangle.Filter(symbol, bounded)
}

// IsMangled reports whether a symbol has a C++ name.
func IsMangled(symbol string) bool { return strings.HasPrefix(symbol, "_Z") }

// Undecorated returns f for the f@8 of stdcall and the @f@8 of fastcall, and any other name unchanged.
func Undecorated(symbol string) string {
	if name, size, ok := strings.Cut(strings.TrimPrefix(symbol, "@"), "@"); ok && size != "" && strings.Trim(size, "0123456789") == "" {
		return name
	}
	return symbol
}

// IsClassData reports whether a symbol is a class's vtable, VTT or type information.
func IsClassData(symbol string) bool {
	return len(symbol) > 4 && slices.Contains([]string{"_ZTV", "_ZTT", "_ZTI", "_ZTS"}, symbol[:4])
}

// Parts returns the qualified name without parameters, template arguments or ABI tags: a::B::f(int)
// gives a, B and f. For class data it names the class.
func Parts(symbol string) []string {
	name := demangle.Filter(Undecorated(symbol), demangle.NoParams, demangle.NoTemplateParams, bounded)
	if _, subject, ok := strings.Cut(name, " for "); ok {
		name = subject
	}
	parts := strings.Split(name, "::")
	for i := range parts {
		parts[i], _, _ = strings.Cut(parts[i], "[abi:")
	}
	return parts
}

// Base returns the last of Parts, as it would be spelled in a source file.
func Base(symbol string) string {
	parts := Parts(symbol)
	return strings.TrimPrefix(parts[len(parts)-1], "~")
}

// Instance returns the qualified name with its template arguments, and whether it has any.
func Instance(symbol string) (string, bool) {
	name := demangle.Filter(symbol, demangle.NoParams, bounded)
	return name, name != demangle.Filter(symbol, demangle.NoParams, demangle.NoTemplateParams, bounded)
}

// Identifiers yields the names inside a mangled one, without the cost of demangling it, and any other name whole.
// It may yield more than there are.
func Identifiers(symbol string) iter.Seq[string] {
	return func(yield func(string) bool) {
		if !IsMangled(symbol) {
			yield(Undecorated(symbol))
			return
		}
		for at := range len(symbol) {
			length, end := 0, at
			for ; end < len(symbol) && end < at+4 && symbol[end] >= '0' && symbol[end] <= '9'; end++ {
				length = 10*length + int(symbol[end]-'0')
			}
			if length > 0 && end+length <= len(symbol) && !yield(symbol[end:end+length]) {
				return
			}
		}
	}
}
