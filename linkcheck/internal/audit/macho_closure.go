package audit

import "linkgraph/linkcheck/internal/macho/dyld"

// closure draws a load as closureTree does one of ELF.
func (p *macPass) closure(s *macLoad) Node {
	root := Node{Name: p.display(s.file.path), Path: p.display(s.file.path), Reason: "library", Needs: p.needsOf(s.entry, map[*dyld.Object]bool{s.entry: true})}
	if s.isProgram() {
		root.Reason = "program"
	} else if s.host != nil {
		root.Reason = "plugin of " + p.imageName(s.host.entry)
	}
	if len(s.file.file.Images) > 1 {
		root.Reason += ", " + string(s.entry.CPU)
	}
	return root
}

func (p *macPass) needsOf(object *dyld.Object, drawn map[*dyld.Object]bool) (needs []Node) {
	for _, link := range object.Links {
		node := Node{Name: link.Name, Path: link.System, Reason: "part of macOS"}
		first := link.To != nil && link.To.Parent == object && !drawn[link.To]
		switch {
		case link.Missing && link.To != nil:
			node.Reason = "not found; a copy is at " + p.imageName(link.To)
		case link.Missing && link.Weak:
			node.Reason = "not found; weak"
		case link.Missing:
			node.Reason = "not found"
		case first:
			node.Path, node.Reason = p.imageName(link.To), p.whyTried(link.Found())
		case link.To != nil:
			node.Path, node.Reason = p.imageName(link.To), string(dyld.Loaded)
		}
		if first {
			drawn[link.To] = true
			node.Needs = p.needsOf(link.To, drawn)
		}
		needs = append(needs, node)
	}
	return needs
}
