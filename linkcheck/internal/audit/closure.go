package audit

import (
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/rules/load"
)

// Node is described at linkcheck.Loaded.
type Node struct {
	Name, Path, Reason string
	Dlopen             bool
	Needs              []Node
}

// detached copies a tree's names out of the mapped files.
func (n Node) detached() Node {
	n.Name, n.Path = strings.Clone(n.Name), strings.Clone(n.Path)
	for i, need := range n.Needs {
		n.Needs[i] = need.detached()
	}
	return n
}

// closureTree draws what is loaded.
type closureTree struct {
	*host
	loads *loads
}

// roots draws each program and plugin. An object's needs are listed where it is first loaded.
func (t closureTree) roots() []Node {
	var roots []Node
	for _, s := range t.loads.contexts {
		if s.kind == opened {
			continue
		}
		root := t.node(s, s.entry)
		root.Name, root.Reason = t.display(s.file.path), "program"
		if s.kind == plugin {
			root.Reason = "library"
		}
		if s.host != nil {
			root.Reason = "plugin of " + t.objectName(s.host.entry)
		}
		roots = append(roots, root.detached())
	}
	return roots
}

func (t closureTree) node(s *loadContext, object *loader.Object) Node {
	node := Node{Name: object.Name, Path: t.objectName(object), Reason: load.WhySearched(t, object.Found)}
	if object.Found.Rule == loader.StandIn {
		node.Path, node.Reason = "", "not found; a copy is at "+node.Path
	}
	for _, name := range object.Module.Needed {
		needed := s.Loaded(name)
		if needed == nil {
			if found, _ := s.Search(object, name); found != "" {
				needed = t.objectAt(s, found)
			}
		}
		failed := slices.ContainsFunc(s.Missing, func(m loader.Missing) bool { return m.Name == name && slices.Contains(m.By, object) })
		switch {
		case needed != nil && needed.Parent == object && needed.Name == name:
			node.Needs = append(node.Needs, t.node(s, needed))
		case needed == nil || failed:
			node.Needs = append(node.Needs, Node{Name: name, Reason: "not found"})
		default:
			node.Needs = append(node.Needs, Node{Name: name, Path: t.objectName(needed), Reason: "already loaded"})
		}
	}
	for _, r := range t.loads.requestsOf(object) {
		node.Needs = append(node.Needs, t.requestNode(s, object, r))
	}
	return node
}

func (t closureTree) objectAt(s *loadContext, name string) *loader.Object {
	if at := slices.IndexFunc(s.Objects, func(o *loader.Object) bool { return t.realPath(o.Path) == t.realPath(name) }); at >= 0 {
		return s.Objects[at]
	}
	return nil
}

func (t closureTree) requestNode(s *loadContext, caller *loader.Object, r request) Node {
	for _, name := range r.names {
		if loaded := s.Loaded(name); loaded != nil {
			return Node{Name: name, Path: t.objectName(loaded), Reason: "already loaded", Dlopen: true}
		}
		if found, place := s.Search(s.Opener(caller), name); found != "" {
			return Node{Name: name, Path: t.display(found), Reason: load.WhySearched(t, place), Dlopen: true}
		}
	}
	return Node{Name: r.names[0], Reason: "not found", Dlopen: true}
}
