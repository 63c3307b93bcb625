package objects

import (
	"slices"
	"strings"

	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/cxxname"
	"linkgraph/linkcheck/internal/objfile"
)

// Reference is a symbol on which a link fails.
type Reference struct {
	Symbol string
	// User is nil if a library has the reference.
	User *objfile.Object
	// NotPIC is set if the fault is in the relocation, and Program if the output is one.
	NotPIC, Program bool
}

// FlagsDoubt says that compiling one of a product's units again with its new flags could end a failure, or
// returns "". Changing any edge changes include paths and definitions, so new flags alone are no reason for doubt,
// except in another configuration.
func (s *Set) FlagsDoubt(product *build.Product, failed Reference) string {
	for _, unit := range product.Units {
		if evidence := s.Evidence(unit); evidence.Kind == Reflagged && s.flagsMatter(unit, failed) || s.options.Base != nil && !evidence.Proves() && s.Peek(unit) != nil {
			return evidence.Reason
		}
	}
	return ""
}

func (s *Set) flagsMatter(unit *build.Unit, failed Reference) bool {
	object, symbol := s.Peek(unit), failed.Symbol
	isUser := object == failed.User
	switch {
	case object == nil || symbol == "":
		return false
	case failed.NotPIC:
		return isUser && IsPIC(unit, failed.Program)
	case isUser && isCompilerMade(symbol):
		return true
	}
	if definition := object.Definition(symbol); definition != nil && definition.Visibility != objfile.Default {
		return true
	}
	if class, ok := strings.CutPrefix(symbol, "_ZTI"); ok && (isUser || object.Definition("_ZTV"+class) != nil) {
		return true
	}
	choosesABI := func(define string) bool {
		return strings.Contains(define, "_GLIBCXX_USE_CXX11_ABI") || strings.Contains(define, "_GLIBCXX_DEBUG")
	}
	if cxxname.IsMangled(symbol) && (slices.ContainsFunc(slices.Concat(unit.Defines, unit.Flags), choosesABI) || strings.Contains(symbol, "Ss")) {
		return true
	}
	files := []string{unit.Source}
	if isUser {
		files = s.tree.ownFiles(unit)
	}
	base := cxxname.Base(symbol)
	return slices.ContainsFunc(files, func(file string) bool { return s.Scanner.MentionsConditionally(file, base) })
}

// isCompilerMade reports whether a reference comes from a compiler option rather than from the source.
func isCompilerMade(symbol string) bool {
	return strings.HasPrefix(symbol, "__") || strings.HasPrefix(symbol, "GOMP_") || strings.HasPrefix(symbol, "llvm_gc")
}
