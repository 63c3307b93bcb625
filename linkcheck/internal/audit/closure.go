package audit

import (
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/loader"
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

// closures draws each program and plugin. An object's needs are listed where it is first loaded.
func (a *auditor) closures() []Node {
	var roots []Node
	for _, s := range a.scenes {
		if s.kind == opened {
			continue
		}
		root := a.node(s, s.entry)
		root.Name, root.Reason = a.display(s.file.path), "program"
		if s.kind == plugin {
			root.Reason = "library"
		}
		if s.host != nil {
			root.Reason = "plugin of " + a.objectName(s.host.entry)
		}
		roots = append(roots, root.detached())
	}
	return roots
}

func (a *auditor) node(s *scene, object *loader.Object) Node {
	node := Node{Name: object.Name, Path: a.objectName(object), Reason: a.reason(object.Found)}
	if object.Found.Rule == loader.StandIn {
		node.Path, node.Reason = "", "not found; a copy is at "+node.Path
	}
	for _, name := range object.Module.Needed {
		needed := s.Loaded(name)
		if needed == nil {
			if found, _ := s.Search(object, name); found != "" {
				needed = a.objectAt(s, found)
			}
		}
		failed := slices.ContainsFunc(s.Missing, func(m loader.Missing) bool { return m.Name == name && slices.Contains(m.By, object) })
		switch {
		case needed != nil && needed.Parent == object && needed.Name == name:
			node.Needs = append(node.Needs, a.node(s, needed))
		case needed == nil || failed:
			node.Needs = append(node.Needs, Node{Name: name, Reason: "not found"})
		default:
			node.Needs = append(node.Needs, Node{Name: name, Path: a.objectName(needed), Reason: "already loaded"})
		}
	}
	for _, r := range a.requestsOf(object) {
		node.Needs = append(node.Needs, a.requestNode(s, object, r))
	}
	return node
}

func (a *auditor) objectAt(s *scene, name string) *loader.Object {
	if at := slices.IndexFunc(s.Objects, func(o *loader.Object) bool { return a.realPath(o.Path) == a.realPath(name) }); at >= 0 {
		return s.Objects[at]
	}
	return nil
}

func (a *auditor) requestNode(s *scene, caller *loader.Object, r request) Node {
	for _, name := range r.names {
		if loaded := s.Loaded(name); loaded != nil {
			return Node{Name: name, Path: a.objectName(loaded), Reason: "already loaded", Dlopen: true}
		}
		if found, place := s.Search(s.Opener(caller), name); found != "" {
			return Node{Name: name, Path: a.display(found), Reason: a.reason(place), Dlopen: true}
		}
	}
	return Node{Name: r.names[0], Reason: "not found", Dlopen: true}
}
