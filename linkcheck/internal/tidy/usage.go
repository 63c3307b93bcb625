package tidy

import (
	"slices"
	"strings"

	"linkgraph/graph"
	"linkgraph/linkcheck/internal/fspath"
	"linkgraph/linkcheck/internal/lookup"
)

// requirement is one value of one INTERFACE_ property, named without that prefix.
type requirement struct{ property, value string }

func (r requirement) isDirectory() bool {
	return (r.property == lookup.IncludeProperty || r.property == lookup.SystemProperty) && lookup.IsPlainPath(r.value)
}

func (r requirement) isForLinking() bool { return strings.Contains(r.property, "LINK_") }

func (s *survey) requirementsOf(t *graph.Target) []requirement {
	var found []requirement
	for name, values := range s.declared.Properties[t.Name] {
		property, passedOn := strings.CutPrefix(name, lookup.ForUsers)
		if passedOn && property != "LINK_LIBRARIES" || strings.HasPrefix(name, "IMPORTED_LINK_INTERFACE_LANGUAGES") {
			for _, value := range values {
				found = append(found, requirement{property, value})
			}
		}
	}
	if t.Imported {
		for _, dir := range s.declared.IncludeDirs(t) {
			found = append(found, requirement{lookup.SystemProperty, dir})
		}
	}
	// What these stand for is unknown, or differs on another platform.
	if t.Imported && t.Type == graph.InterfaceLibrary || t.Type == graph.ObjectLibrary || s.declared.ImplicitDirs && !t.Type.IsRaw() {
		found = append(found, requirement{"TARGET", t.Name})
	}
	return found
}

// lostRequirements returns those that only the lost targets supplied.
func (s *survey) lostRequirements(v view, kept, lost reach) []requirement {
	var found []requirement
	for t := range lost {
		found = append(found, s.requirementsOf(t)...)
	}
	if len(found) == 0 {
		return nil
	}
	supplied := map[requirement]bool{}
	for t := range kept {
		for _, r := range s.requirementsOf(t) {
			supplied[r] = true
		}
	}
	own := s.declared.Properties[v.root.Name]
	return slices.DeleteFunc(found, func(r requirement) bool {
		if v.outside {
			return supplied[r] || slices.Contains(own[lookup.ForUsers+r.property], r.value)
		}
		return supplied[r] || slices.Contains(own[r.property], r.value)
	})
}

// harmsInterface looks after those who link the target and are not in this tree, or not yet.
func (s *survey) harmsInterface(t *graph.Target) bool {
	if t.Type == graph.Executable && s.declared.Properties[t.Name]["ENABLE_EXPORTS"] == nil && !s.declared.Inspected[t.Name] {
		return false
	}
	v := view{root: t, compile: true, outside: true}
	kept, lost := s.compare(v)
	if s.declared.Shipped[t.Name] || s.declared.Inspected[t.Name] {
		_, unlinked := s.compare(view{root: t, outside: true})
		return len(lost)+len(unlinked) > 0
	}
	for other := range lost {
		if s.exposes(t, other) {
			return true
		}
	}
	return slices.ContainsFunc(s.lostRequirements(v, kept, lost), func(r requirement) bool { return !r.isDirectory() })
}

func (s *survey) harmsCompile(t *graph.Target) bool {
	v := view{root: t, compile: true}
	read := s.readBy(t)
	// Any edge on the way can change the order of include directories, and of the build's steps.
	if read.fragile {
		return true
	}
	kept, lost := s.compare(v)
	if len(lost) > 0 && s.declared.Inspected[t.Name] {
		return true
	}
	for other := range lost {
		if product := s.ProductOf(other); product != nil && product.AfterCustomStep || s.readsHeaderOf(t, other) {
			return true
		}
	}
	return slices.ContainsFunc(s.lostRequirements(v, kept, lost), func(r requirement) bool {
		return !r.isDirectory() || slices.ContainsFunc(read.headers, func(header string) bool { return fspath.Within(r.value, header) })
	})
}
