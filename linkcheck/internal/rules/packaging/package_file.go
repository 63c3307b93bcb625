package packaging

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/consumer"
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/fspath"
	"linkgraph/linkcheck/internal/install"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/patch"
)

var packageFileFails = &diag.Rule{
	Name:    "package-file-fails",
	Command: diag.Package,
	Summary: "find_package does not give a clean project the exported targets.",
	Explanation: `The package file is missing, lies where find_package does not look, does not load the export file, or
stops with an error, such as for a file or an include folder that is not installed. The message is that of the real CMake.`,
}

func explainPackageFile(p *pass, f *consumer.Failure) *cause {
	c := f.Consumer
	switch {
	case c.Kind != consumer.CMake:
	case f.Step == consumer.NoPackageFile:
		return &cause{packageFileFails, "unloaded " + c.File.Name, p.describeUnloaded}
	case f.Step == consumer.NotSearched:
		return &cause{packageFileFails, "unsearched " + c.Config.Name, p.describeUnsearched}
	case f.Step == consumer.Refused:
		// CMake names the consumer's own target, which differs from one to the next.
		return &cause{packageFileFails, c.Config.Name + importedName().ReplaceAllString(f.Detail, ""), p.describeRefusal}
	}
	return nil
}

var (
	importedName = memo.Regexp(`[tT]arget "[^"]*"`)
	quotedPath   = memo.Regexp(`(?:references the file|non-existent path|requested file:|load file:|File or directory) "?(/[^"]*?)(?:"|$| referenced by)`)
)

func (p *pass) describeUnloaded(g group) (found finding.Finding) {
	c := g[0].Consumer
	name := filepath.Base(c.File.Name)
	found.Files = []string{c.File.Name}
	if c.Config != nil {
		found.Message = fmt.Sprintf("%s does not load %s", filepath.Base(c.Config.Name), name)
		p.pointAtFile(&found, c.Config, "")
		p.rewrite(&found, "include "+name+" in the package file", c.Config, func(text string) string {
			return strings.TrimSuffix(text, "\n") + "\ninclude(\"${CMAKE_CURRENT_LIST_DIR}/" + name + "\")\n"
		})
		return found
	}
	found.Message = "no package file loads " + c.File.Name
	found.Notes = []string{"find_package looks only for NAMEConfig.cmake and name-config.cmake."}
	p.pointAtFile(&found, c.File, "")
	if config := p.uninstalled(func(name string) bool { return strings.HasSuffix(name, "onfig.cmake") }); config != "" {
		p.installFile(&found, config, filepath.Dir(c.File.Path), c.File)
	} else {
		advise(&found, "install a package file beside it that includes it, or give install(EXPORT) such a name with FILE")
	}
	return found
}

func (p *pass) describeUnsearched(g group) (found finding.Finding) {
	config := g[0].Consumer.Config
	name := strings.TrimSuffix(strings.TrimSuffix(filepath.Base(config.Name), "Config.cmake"), "-config.cmake")
	found.Message, found.Files = "find_package does not look in "+p.display(filepath.Dir(config.Path)), []string{config.Name}
	p.pointAtCall(&found, config.Rule, "DESTINATION", "")
	advise(&found, "install the package's CMake files in lib/cmake/"+name+" or share/cmake/"+name)
	return found
}

func (p *pass) describeRefusal(g group) (found finding.Finding) {
	const mostShown = 400
	f := g[0]
	at := cmp.Or(f.At, f.Consumer.Config)
	found.Message, found.Files = "CMake fails on "+at.Name, []string{at.Name}
	found.Notes = []string{"It says: " + f.Detail[:min(len(f.Detail), mostShown)]}
	p.pointAtFile(&found, at, p.lineAsWritten(at, f.Line))
	m := quotedPath().FindStringSubmatch(f.Detail)
	if m == nil {
		return found
	}
	missing := filepath.Clean(m[1])
	found.Message, found.Notes, found.Libraries = at.Name+" needs "+p.underPrefix(missing)+", which is not installed", nil, []string{filepath.Base(missing)}
	if strings.Contains(f.Detail, "non-existent path") {
		found.Message = "an include folder of the target, " + p.underPrefix(missing) + ", is not installed"
		p.pointAtFile(&found, f.Consumer.File, "")
	}
	if i := slices.IndexFunc(p.Left, func(file *install.File) bool { return fspath.Within(missing, file.Path) }); i >= 0 {
		found.Notes = append(found.Notes, "Only the component "+p.Left[i].Component+" installs it.")
		p.relate(&found, p.Left[i].Rule, "it is installed here")
	} else if source := p.uninstalled(func(name string) bool { return name == filepath.Base(missing) }); source != "" {
		p.installFile(&found, source, filepath.Dir(missing), f.Consumer.Config)
	}
	return found
}

func (p *pass) underPrefix(path string) string {
	if name, inside := fspath.Below(p.Prefix, path); inside && name != "" {
		return name
	}
	return path
}

// lineAsWritten returns the start of an installed file's line, which its template is likely to have too.
func (p *pass) lineAsWritten(file *install.File, number int) string {
	installed, _ := p.Text(file.Path)
	own, _ := p.editor.Text(p.textOf(file))
	lines := strings.Split(installed, "\n")
	if number < 1 || number > len(lines) {
		return ""
	}
	line := strings.TrimSpace(lines[number-1])
	for line != "" && !strings.Contains(own, line) {
		line = line[:len(line)-1]
	}
	return strings.Clone(line)
}

// uninstalled finds a CMake file with a suitable name that the project has or configures, and does not install.
func (p *pass) uninstalled(suits func(name string) bool) string {
	if p.Build == nil {
		return ""
	}
	var candidates []string
	for _, dir := range []string{p.Plan.BuildDir, p.Plan.SourceDir, filepath.Join(p.Plan.SourceDir, "cmake")} {
		for _, name := range p.List(dir) {
			candidates = append(candidates, filepath.Join(dir, name))
		}
	}
	for _, call := range p.Plan.Calls {
		if call.Stack[0].Command == "configure_file" && len(call.Args) > 1 {
			candidates = append(candidates, filepath.Clean(fspath.Absolute(p.Plan.BuildDir, call.Args[1])))
		}
	}
	for _, path := range candidates {
		name := filepath.Base(path)
		if suits(name) && strings.HasSuffix(name, ".cmake") && !strings.HasPrefix(name, "CPack") && !strings.HasPrefix(name, "CTest") &&
			!slices.ContainsFunc(p.Files, func(file *install.File) bool { return file.Origin == path }) {
			return path
		}
	}
	return ""
}

// installFile adds the fix that installs one more file, under the rule of another.
func (p *pass) installFile(found *finding.Finding, source, dir string, beside *install.File) {
	p.change(found, "install "+filepath.Base(source),
		patch.AddInstall{After: beside.Rule, Args: []string{"FILES", p.sourcePath(source), "DESTINATION", p.destination(dir)}})
}
