package link

import (
	"fmt"
	"slices"
	"strings"

	"linkgraph/graph"
	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/lookup"
	"linkgraph/linkcheck/internal/patch"
	"linkgraph/linkcheck/internal/platform"
)

var platformOption = platformRule{&diag.Rule{
	Name:    "platform-option",
	Command: diag.Platform,
	Summary: "A linker option or a system library of Linux is given with no guard.",
	Explanation: `Apple's linker has none of GNU ld's long options, and MinGW's lacks those for ELF, such as -z. Windows has
no libdl, macOS no librt, and MSVC not even libm. The finding is dropped if an if(), a generator expression or the
result of a check may keep the item off that platform.`,
}, func(p *pass, problem *platform.Problem) string {
	return keyOf(problem.Name, fmt.Sprint(p.originOfItem(problem.Failure).Stack))
}, func(p *pass, ps problems) diagnostic {
	item := ps[0].Name
	d := diagnostic{reason: "its linker does not take " + item, at: p.originOfItem(ps[0].Failure)}
	if name := strings.TrimPrefix(item, "-l"); !strings.HasPrefix(name, "-") && !strings.HasPrefix(name, "LINKER:") {
		d.reason, d.libraries = "there is no library "+name, []string{name}
		if name == "dl" {
			d.fixes = []fix{newFix("use CMAKE_DL_LIBS, which is empty there", patch.ReplaceItem{Stack: d.at.Stack, Old: item, New: "${CMAKE_DL_LIBS}"})}
		}
	}
	if len(d.at.Stack) > 0 && slices.Contains(takeExpressions, d.at.Stack[0].Command) {
		inline := patch.ReplaceItem{Stack: d.at.Stack, Old: item, New: "$<$<NOT:" + expressionFor(ps) + ">:" + item + ">"}
		if _, ok := p.editor.Fix("", inline); ok {
			d.fixes = append(d.fixes, newFix("guard "+item+" with a generator expression", inline))
		}
	}
	d.written = []finding.Fix{p.guardItem(ps, d.at.Stack)}
	return d
}}

var takeExpressions = []string{"target_link_libraries", "target_link_options", "link_libraries", "add_link_options"}

// expressionFor holds on the systems that have the problems. What link.exe does not fail on, it warns of.
func expressionFor(ps problems) string {
	var tests []string
	if ps.on(platform.MinGW) {
		tests = []string{"$<PLATFORM_ID:Windows>"}
	} else if ps.on(platform.MSVC) {
		tests = []string{"$<BOOL:${MSVC}>"}
	}
	if ps.on(platform.Apple) {
		tests = append(tests, "$<PLATFORM_ID:Darwin>")
	}
	if len(tests) == 1 {
		return tests[0]
	} else if ps.on(platform.MinGW) {
		return "$<PLATFORM_ID:Windows,Darwin>"
	}
	return "$<OR:" + strings.Join(tests, ",") + ">"
}

func (p *pass) originOfItem(f *failure) lookup.Blame {
	closure := p.Routes.Closure(f.Link.Target)
	if path := closure.Path(p.Plan.Graph.Find(f.Name)); len(path) > 0 {
		return itemOf(path[len(path)-1], "")
	}
	return p.Commands.SourceOf(f.Link.Target, f.Name).Blame
}

// guardItem keeps the command as it is for every other system.
func (p *pass) guardItem(ps problems, stack graph.Stack) finding.Fix {
	var tests []string
	switch {
	case ps.on(platform.MinGW):
		tests = []string{"WIN32"}
	case ps.on(platform.MSVC):
		tests = []string{"MSVC"}
	}
	if ps.on(platform.Apple) {
		tests = append(tests, "APPLE")
	}
	editor, item := patch.NewEditor(p.Plan, p.editor.Text), ps[0].Name
	editor.Condition = strings.Join(tests, " OR ")
	written, ok := editor.Fix("leave out "+item, patch.RemoveFlag{Stack: stack, Flag: item})
	if ok {
		return written
	}
	// A variable may have brought it to that command.
	var changes []patch.Change
	var variables []string
	for _, frame := range editor.Naming(item) {
		if args, _ := editor.Written(frame); len(args) > 1 && (frame.Command == "set" || frame.Command == "list") {
			changes = append(changes, patch.RemoveFlag{Stack: graph.Stack{frame}, Flag: item})
			if frame.Command == "list" {
				args = args[1:]
			}
			variables = append(variables, args[0])
		}
	}
	if len(lists.Unique(variables)) == 1 {
		written, _ = editor.Fix("leave out "+item, changes...)
	}
	return written
}
