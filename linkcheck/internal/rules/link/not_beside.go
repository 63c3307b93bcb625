package link

import (
	"path/filepath"

	"linkgraph/linkcheck/internal/coff/system"
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/prose"
	"linkgraph/linkcheck/internal/replay"
)

var dllNotBeside = rule{&diag.Rule{
	Name:    "dll-not-beside",
	Command: diag.Check,
	Summary: "A Windows program in the build tree needs a DLL that is not in its folder.",
	Explanation: `Windows has no run path. It looks for a DLL beside the program, in its own folders and on PATH. So a
program that links a DLL from another folder of the tree, or MinGW's runtime, starts only where PATH leads
there. This is always a warning, since PATH is not known.`,
}, diagnoseNotBeside}

func diagnoseNotBeside(p *pass, f *failure) *cause {
	if f.How != replay.NotBeside {
		return nil
	}
	key := f.Name
	if p.DLLNamed(f.Name) != nil {
		key = "the project's"
	} else if runtime := system.RuntimeOf(f.Name); runtime != system.NoRuntime {
		key = runtime.String()
	}
	return &cause{key: key, describe: func(g group) diagnostic {
		dlls := lists.Sorted(lists.Distinct(g, func(f *failure) string { return f.Name }))
		it, is := "it", " is"
		if len(dlls) > 1 {
			it, is = "them", " are"
		}
		d := diagnostic{reason: prose.List(dlls, 3) + is + " not in the same folder", libraries: dlls, searched: lists.Distinct(g, folderOf)}
		switch own, runtime := p.DLLNamed(f.Name), system.RuntimeOf(f.Name); {
		case own != nil:
			d.at = p.edgeTo(f.Link.Target, own.Target)
			d.notes = []string{"The build makes " + p.Plan.Relative(own.Output) + " and " + p.Plan.Relative(f.Link.Output) + "."}
			d.fixes = []fix{newFix("set CMAKE_RUNTIME_OUTPUT_DIRECTORY to one folder before the first target, or copy $<TARGET_RUNTIME_DLLS:" + f.Link.Target.Name + "> after the build")}
		case runtime == system.MinGW:
			d.notes = []string{"A clean Windows lacks " + runtime.String() + "."}
			d.fixes = []fix{newFix("copy " + it + " from the toolchain to each program's folder, or link with -static")}
		default:
			d.notes = []string{p.UserName(f.User) + " imports from " + f.Name + "."}
			d.fixes = []fix{newFix("copy " + it + " to each program's folder, or put " + it + " on PATH")}
		}
		return d
	}}
}

func folderOf(f *failure) string { return filepath.Dir(f.Link.Output) }
