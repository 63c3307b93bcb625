package link

import (
	"linkgraph/linkcheck/internal/fspath"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/patch"
	"linkgraph/linkcheck/internal/replay"
)

// diagnoseNoSONAME finds a library that is needed by the path that its user's link line had for it.
func diagnoseNoSONAME(p *pass, f *failure) *cause {
	user := p.LinkOf(f.User.Target)
	if f.How != replay.ByFolder && (f.Load == nil || f.Load.Missing == nil) || !replay.IsRelativeNeed(f.Name) || user == nil || user.Link == nil {
		return nil
	}
	path, _ := p.Locate(fspath.Absolute(user.Link.Dir, f.Name))
	return &cause{key: path, describe: func(group) diagnostic {
		target := p.Libraries.TargetOf(&linker.Input{Path: path})
		d := diagnostic{
			reason: p.FileName(path) + " has no SONAME, so it is needed as " + f.Name, at: p.edgeTo(f.Link.Target, target), libraries: []string{f.Name},
			notes: []string{"The loader takes a name with a slash for a path from the working folder, and does not search for it."},
			fixes: []fix{newFix("give the library a SONAME")},
		}
		if target != nil && target.Imported {
			d.at = definitionOf(target)
			d.fixes = append([]fix{newFix("tell CMake that "+target.Name+" has no SONAME", patch.SetProperty{Target: target, Name: "IMPORTED_NO_SONAME", Value: "TRUE"})}, d.fixes...)
		}
		return d
	}}
}
