package audit

import "linkgraph/linkcheck/internal/coff/winloader"

// closure draws a load. A DLL's needs are listed where it is first loaded.
func (p *winPass) closure(s *winLoad) Node {
	root := p.node(s.Entry, map[*winloader.Object]bool{})
	switch root.Name = p.display(s.file.path); {
	case s.isProgram():
		root.Reason = "program"
	case s.host != nil:
		root.Reason = "plugin of " + p.disk.name(s.host.Entry.Image)
	default:
		root.Reason = "library"
	}
	return root
}

func (p *winPass) node(o *winloader.Object, drawn map[*winloader.Object]bool) Node {
	node := Node{Name: o.Name, Path: p.objectPath(o), Reason: string(o.Found.Rule)}
	if drawn[o] = true; o.Found.Rule == winloader.StandIn {
		node.Path, node.Reason = "", "not found; a copy is at "+node.Path
	}
	for _, need := range o.Needs {
		child := Node{Reason: "not found"}
		switch to := need.Object; {
		case to != nil && to.Parent == o && !drawn[to]:
			child = p.node(to, drawn)
		case to != nil && to.Found.Rule != winloader.StandIn:
			child = Node{Path: p.objectPath(to), Reason: "already loaded"}
		}
		if child.Name = need.Name; need.Forwarded {
			child.Reason += "; forwarded to"
		} else if need.Delayed {
			child.Reason += "; delay load"
		}
		node.Needs = append(node.Needs, child)
	}
	return node
}

// objectPath is only a name for a DLL that is taken on trust.
func (p *winPass) objectPath(o *winloader.Object) string {
	if o.Image == nil {
		return dllName(o.Name)
	}
	return p.disk.name(o.Image)
}
