package link

import (
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/graph"
	"linkgraph/linkcheck/internal/fspath"
	"linkgraph/linkcheck/internal/lookup"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/patch"
	"linkgraph/linkcheck/internal/prose"
)

// This file holds the causes for which a link line names another file than its author meant. Each changes the
// diagnostic of a file that is not found, and reports whether it applies.

var notAsMeant = []func(*pass, group, *diagnostic) bool{droppedRepeat, barePkgConfigName, lateDirectory, conditionalTarget, otherLibraryFolder}

// droppedRepeat finds a value whose option CMake took out, since an earlier one was spelled the same.
func droppedRepeat(p *pass, g group, d *diagnostic) bool {
	f, option := g[0], ""
	var calls []graph.Stack
	for _, call := range p.Plan.Calls {
		args, owner := strings.Split(strings.Join(call.Args, ";"), ";"), p.Commands.OwnerOf(call)
		if !strings.HasSuffix(call.Stack[0].Command, "_link_options") || owner != nil && owner != f.Link.Target && !p.Routes.Closure(f.Link.Target).Has(owner) {
			continue
		}
		calls = append(calls, call.Stack)
		if at := slices.Index(args, f.Name); at > 0 && strings.HasPrefix(args[at-1], "-") && slices.Contains(f.Link.Link.Args, args[at-1]) {
			option, d.at = args[at-1], lookup.Blame{Stack: call.Stack, Item: f.Name, Label: "has lost its option"}
		}
	}
	if at := slices.Index(f.Link.Link.Args, f.Name); option == "" || at < 1 || f.Link.Link.Args[at-1] == option {
		return false
	}
	d.reason = "CMake drops a repeated " + option + ", so " + f.Name + " is taken for a file"
	keep := newFix("join each " + option + " to its value with SHELL:")
	for _, stack := range calls {
		if written, _ := p.editor.Written(stack[0]); slices.Contains(written, option) {
			keep.changes = append(keep.changes, patch.KeepPairs{Stack: stack, Option: option})
		}
	}
	d.notes, d.fixes = nil, []fix{keep}
	return true
}

var pkgConfigLibraries = memo.Regexp(`^\$\{(\w+?)(_STATIC)?_LIBRARIES\}$`)

// barePkgConfigName finds a name from pkg_check_modules whose folder is in another variable.
func barePkgConfigName(p *pass, g group, d *diagnostic) bool {
	if len(d.at.Stack) == 0 {
		return false
	}
	written, _ := p.editor.Written(p.editor.Site(d.at.Stack))
	for _, arg := range written {
		m := pkgConfigLibraries().FindStringSubmatch(strings.Trim(arg, `"`))
		if m == nil {
			continue
		}
		if dir := p.folderWith(g[0].Name, strings.Split(p.Plan.Cache[m[1]+m[2]+"_LIBRARY_DIRS"], ";")); dir != "" {
			d.reason, d.at.Item = m[0]+" holds bare names, and "+g[0].Name+" is not in the linker's folders", m[0]
			d.notes = []string{"pkg-config says that it is in " + dir + "."}
			d.fixes = []fix{
				newFix("link ${"+m[1]+"_LINK_LIBRARIES}, which holds paths", patch.ReplaceItem{Stack: d.at.Stack, Old: m[0], New: "${" + m[1] + "_LINK_LIBRARIES}"}),
				newFix("give pkg_check_modules IMPORTED_TARGET, and link PkgConfig::" + m[1]),
			}
			return true
		}
	}
	return false
}

// folderWith returns the first folder in which an -l option would find a library, or "".
func (p *pass) folderWith(option string, dirs []string) string {
	name, searched := strings.CutPrefix(option, "-l")
	for _, dir := range dirs {
		for _, suffix := range []string{".so", ".a"} {
			if _, there := p.Locate(filepath.Join(dir, "lib"+name+suffix)); there && searched && filepath.IsAbs(dir) {
				return dir
			}
		}
	}
	return ""
}

// lateDirectory finds a link_directories that has the library, and that the target does not get.
func lateDirectory(p *pass, g group, d *diagnostic) bool {
	for _, call := range p.Plan.Calls {
		if call.Stack[0].Command != "link_directories" {
			continue
		}
		here := filepath.Dir(call.Stack[len(call.Stack)-1].File)
		for written := range strings.SplitSeq(strings.Join(call.Args, ";"), ";") {
			dir := p.folderWith(g[0].Name, []string{filepath.Clean(fspath.Absolute(here, written))})
			if dir == "" {
				continue
			}
			d.reason = g[0].Name + " is in a folder that link_directories adds only after " + g[0].Link.Target.Name + " is made"
			if !p.Commands.Reaches(call, g[0].Link.Target) {
				d.reason = g[0].Name + " is in a folder that link_directories adds only for another part of the project"
			}
			add := newFix("give the folder to " + prose.List(names(g.targets()), 3))
			for _, target := range g.targets() {
				add.changes = append(add.changes, patch.AddLinkDirectory{Target: target, Dir: p.pathSpelling(dir)})
			}
			d.at, d.notes, d.fixes = lookup.Blame{Stack: call.Stack, Item: written}, []string{"It is in " + dir + "."}, []fix{add}
			return true
		}
	}
	return false
}

// conditionalTarget finds a name that a branch which was not taken would have made a target.
func conditionalTarget(p *pass, g group, d *diagnostic) bool {
	name, searched := strings.CutPrefix(g[0].Name, "-l")
	for _, frame := range p.editor.Naming(name) {
		written, condition := p.editor.Written(frame)
		if !searched || condition == nil || frame.Command != "add_subdirectory" && (frame.Command != "add_library" || written[0] != name) {
			continue
		}
		if target := p.Plan.Graph.Find(name); target != nil && !target.Type.IsRaw() || slices.Contains(p.Plan.Listfiles, filepath.Join(filepath.Dir(frame.File), written[0], "CMakeLists.txt")) {
			continue
		}
		test := strings.Join(condition, " ")
		d.reason = name + " is a target only under if(" + test + "), so here CMake passes it on as " + g[0].Name
		d.related, d.fixes = []relation{{"it would be made here", graph.Stack{frame}}}, []fix{newFix("link it under the same condition, or find the library where that is false")}
		return true
	}
	return false
}

// otherLibraryFolder finds a file under lib64 that is named under lib, or the reverse.
func otherLibraryFolder(p *pass, g group, d *diagnostic) bool {
	for _, path := range g[0].Tried {
		dir, found := filepath.Dir(filepath.Clean(path)), fspath.Lib64Twin(path)
		if _, there := p.Locate(found); !there || found == "" {
			continue
		}
		d.reason = filepath.Base(path) + " is installed to " + filepath.Base(filepath.Dir(found)) + ", not to " + filepath.Base(dir)
		d.notes = []string{"It is " + p.Plan.Relative(found) + ". GNUInstallDirs picks that folder by distribution."}
		d.fixes = []fix{newFix("configure the project that installs it with -DCMAKE_INSTALL_LIBDIR=" + filepath.Base(dir))}
		return true
	}
	return false
}
