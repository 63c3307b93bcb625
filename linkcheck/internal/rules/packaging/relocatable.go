package packaging

import (
	"cmp"
	"path/filepath"
	"regexp"
	"strings"

	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/fspath"
	"linkgraph/linkcheck/internal/install"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/objfile"
)

var notRelocatable = &diag.Rule{
	Name:    "not-relocatable",
	Command: diag.Package,
	Summary: "An installed file has a path into the source or build folder, or the absolute path of its own prefix.",
	Explanation: `The first works only while the author's folders are there. The second breaks when a package manager moves
the prefix. Package files, .pc files, run paths, DT_NEEDED entries and symbolic links are looked at. The prefix= line of a
.pc file is left alone, since pkg-config can override it, and so is everything in /usr.`,
}

// absolutePath is one in an installed file.
type absolutePath struct {
	file *install.File
	path string
	// where says in which part of a binary it is. It is empty for a text.
	where string
}

var (
	commentLine = memo.Regexp(`(?m)^\s*#.*`)
	prefixLine  = memo.Regexp(`(?m)^\s*prefix\s*=.*`)
)

func (p *pass) warnOfPaths() {
	type warning struct {
		folder string
		paths  []absolutePath
	}
	var warnings diag.Groups[warning]
	pattern := p.PathPattern(p.Plan.SourceDir, p.Plan.BuildDir)
	for _, file := range p.Files {
		for _, found := range p.absolutePaths(file, pattern) {
			if folder := p.folderOf(found.path); folder != "" {
				w, _ := warnings.Get(diag.Key{Cause: folder + cmp.Or(found.where, filepath.Ext(file.Name))})
				w.folder, w.paths = folder, append(w.paths, found)
			}
		}
	}
	for _, w := range warnings.List {
		p.warn(notRelocatable, p.describePaths(w.folder, w.paths))
	}
}

func (p *pass) absolutePaths(file *install.File, pattern *regexp.Regexp) (found []absolutePath) {
	add := func(where string, paths ...string) {
		for _, path := range paths {
			if filepath.IsAbs(path) {
				found = append(found, absolutePath{file, path, where})
			}
		}
	}
	switch {
	case p.Prefix == "/usr" && p.Build == nil:
	case file.Link != "":
		add("link text", file.Link)
	case file.IsPackageFile():
		text, _ := p.Text(file.Path)
		for _, m := range pattern.FindAllStringSubmatch(prefixLine().ReplaceAllString(commentLine().ReplaceAllString(text, ""), ""), -1) {
			add("", m[2])
		}
	case file.Executable || file.IsLibrary():
		if module, ok := p.Binary(file).(*objfile.Module); ok {
			add("run path", install.RunPath(module)...)
			add("DT_NEEDED", module.Needed...)
		}
	}
	return found
}

const ownPrefix = "the prefix"

// folderOf names the folder that a path ties the package to, or returns "".
func (p *pass) folderOf(path string) string {
	switch path = filepath.Clean(path); {
	case fspath.Within(p.Prefix, path) && p.Holds(path):
		if p.Prefix == "/usr" || p.Prefix == "/" {
			return ""
		}
		return ownPrefix
	case fspath.Within(p.Plan.BuildDir, path):
		return "the build folder"
	case fspath.Within(p.Plan.SourceDir, path):
		return "the source folder"
	}
	return ""
}

func (p *pass) describePaths(folder string, paths []absolutePath) (found finding.Finding) {
	first := paths[0]
	var names diag.Set
	for _, path := range paths {
		names.Add(path.file.Name)
	}
	found.Files, found.Message = names.Names, does(names.Names, "name")+" "+folder
	if first.where != "" {
		found.Phase, found.Message = finding.Load, found.Message+" in the "+first.where
	}
	found.Notes = []string{first.file.Name + " has " + first.path + ", which other machines lack."}
	p.pointAtFile(&found, first.file, p.placeholderOf(first))
	if folder != ownPrefix {
		advise(&found, "install what is there and name the installed copy, or keep the path to the build tree with $<BUILD_INTERFACE:...>")
		return found
	}
	found.Message = strings.Replace(found.Message, folder, "the prefix by its absolute path", 1)
	found.Notes = []string{first.file.Name + " has " + first.path + ", which is wrong once the prefix is moved."}
	switch {
	case first.where != "":
		advise(&found, "make it relative; a run path can start with $ORIGIN")
	case strings.HasSuffix(first.file.Name, ".pc"):
		advise(&found, "write it from ${prefix}")
	default:
		advise(&found, "give install() relative destinations, and write the package file with configure_package_config_file")
	}
	return found
}

// placeholderOf returns how the path's line starts in the file that a person edits.
func (p *pass) placeholderOf(found absolutePath) string {
	text, _ := p.Text(found.file.Path)
	number := 0
	for line := range strings.Lines(text) {
		if number++; found.where == "" && strings.Contains(line, found.path) && !commentLine().MatchString(line) && !prefixLine().MatchString(line) {
			return p.lineAsWritten(found.file, number)
		}
	}
	return ""
}
