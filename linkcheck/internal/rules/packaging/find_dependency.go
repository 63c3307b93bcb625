package packaging

import (
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/graph"
	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/consumer"
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/install"
	"linkgraph/linkcheck/internal/memo"
)

var missingFindDependency = &diag.Rule{
	Name:    "missing-find-dependency",
	Command: diag.Package,
	Summary: "An exported target links a target that the package file does not look for.",
	Explanation: `An export file names the targets that a library passes on, and for an archive its PRIVATE ones too. It
does not define them, so the package file has to, with find_dependency. The fault is hidden from any user who happens to
find that package first.`,
}

func explainUnknownTarget(p *pass, f *consumer.Failure) *cause {
	if f.Step != consumer.UnknownTarget {
		return nil
	}
	return &cause{missingFindDependency, f.Consumer.Config.Name + " " + f.Name, p.describeUnknownTarget}
}

func (p *pass) describeUnknownTarget(g group) (found finding.Finding) {
	c, name := g[0].Consumer, g[0].Name
	found.Message, found.Libraries, found.Files = "nothing defines the target "+name, []string{name}, []string{c.Config.Name}
	found.Notes = []string{filepath.Base(c.File.Name) + " links it, and " + filepath.Base(c.Config.Name) + " does not find it first."}
	p.pointAtFile(&found, c.Config, filepath.Base(c.File.Name))
	guess, _, _ := strings.Cut(name, "::")
	calls, condition := []string{"find_dependency(" + guess + ")"}, ""
	if p.Build != nil {
		if target := p.Plan.Graph.Find(name); target != nil {
			calls, condition = p.callsThatFind(&found, target, calls)
		}
	}
	title := "call " + strings.Join(calls, " and ") + " in the package file"
	if c.Config == c.File {
		advise(&found, "give the export file another name, and install a package file that calls "+strings.Join(calls, " and ")+" and then includes it")
		return found
	}
	if condition != "" && c.Config.Template != "" {
		calls = []string{"if(@" + condition + "@)", "  " + strings.Join(calls, "\n  "), "endif()"}
	}
	p.rewrite(&found, title, c.Config, func(text string) string { return beforeExport(text, c.File, calls) })
	return found
}

var plainVariable = memo.Regexp(`^\w+$`)

// callsThatFind repeats the project's own search for a target. condition names the option that it is under, if any.
func (p *pass) callsThatFind(found *finding.Finding, target *graph.Target, guess []string) (calls []string, condition string) {
	if edges := p.Plan.Graph.To(target); len(edges) > 0 {
		p.relate(found, edges[0].Stack, edges[0].From.Name+" links it here")
	}
	for _, frame := range slices.Backward(target.Defined) {
		args, test := p.editor.Written(frame)
		if len(args) == 0 || !p.editor.Owns(frame.File) || frame.Command != "find_package" && !strings.HasPrefix(frame.Command, "pkg_") {
			continue
		}
		if len(test) == 1 && plainVariable().MatchString(test[0]) {
			condition = test[0]
		}
		if frame.Command != "find_package" {
			return []string{"find_dependency(PkgConfig)", frame.Command + "(" + strings.Join(args, " ") + ")"}, condition
		}
		if module := target.Defined[0].File; p.editor.Owns(module) && strings.HasPrefix(filepath.Base(module), "Find") {
			found.Notes = append(found.Notes, "It comes from "+p.Plan.Relative(module)+", which has to be installed too, and put on CMAKE_MODULE_PATH.")
		}
		// The project's variables mean nothing to its users.
		args = slices.DeleteFunc(args, func(arg string) bool { return arg == "REQUIRED" || arg == "QUIET" || strings.Contains(arg, "$") })
		if len(args) > 0 {
			return []string{"find_dependency(" + strings.Join(args, " ") + ")"}, condition
		}
	}
	return guess, ""
}

var includeCall = memo.Regexp(`(?im)^([ \t]*)include\s*\(([^)]*)\)`)

// beforeExport puts lines before the include of an export file, or else before the first include of a file beside it.
func beforeExport(text string, export *install.File, lines []string) string {
	includes := includeCall().FindAllStringSubmatchIndex(text, -1)
	for _, wanted := range []string{filepath.Base(export.Name), "/"} {
		at := slices.IndexFunc(includes, func(m []int) bool { return strings.Contains(text[m[4]:m[5]], wanted) })
		if at < 0 {
			continue
		}
		start, indent := includes[at][0], text[includes[at][2]:includes[at][3]]
		if !strings.Contains(text[:start], "CMakeFindDependencyMacro") {
			lines = append([]string{"include(CMakeFindDependencyMacro)"}, lines...)
		}
		return text[:start] + indent + strings.ReplaceAll(strings.Join(lines, "\n"), "\n", "\n"+indent) + "\n" + text[start:]
	}
	return text
}
