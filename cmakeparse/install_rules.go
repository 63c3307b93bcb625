package cmakeparse

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/cmakeparse/internal/fspath"
	"linkgraph/cmakeparse/listfile"
	"linkgraph/graph"
	"linkgraph/graph/build"
)

// ruleIndex holds the install() calls by what they name.
type ruleIndex struct {
	targets, exports, paths, names map[string]graph.Stack
}

// traceRules gives each file its install() call and its template, and lists the scripts.
func (r *installReader) traceRules() {
	index := ruleIndex{map[string]graph.Stack{}, map[string]graph.Stack{}, map[string]graph.Stack{}, map[string]graph.Stack{}}
	templates := map[string][]string{}
	for _, call := range r.plan.Calls {
		dir, args := r.directoryOf(call.Stack), strings.Split(strings.Join(call.Args, ";"), ";")
		switch command := strings.TrimLeft(call.Stack[0].Command, "_"); {
		case command == "configure_file" && len(args) > 1:
			templates[filepath.Base(args[1])] = append(templates[filepath.Base(args[1])], filepath.Clean(fspath.Absolute(dir, args[0])), args[1])
		case command == "install" && r.dirs[dir]:
			index.add(call.Stack, args, dir)
			r.addScripts(call, dir)
		}
	}
	makers := map[string]string{}
	for _, p := range r.plan.Products {
		makers[p.Output], makers[p.NameLink] = p.Target.Name, p.Target.Name
	}
	for i := range r.result.Files {
		file := &r.result.Files[i]
		file.Rule, file.Template = index.find(file.Source, makers[file.Source]), templateOf(file.Source, templates[filepath.Base(file.Source)])
	}
}

// directoryOf returns the source folder in which a call ran.
func (r *installReader) directoryOf(stack graph.Stack) string {
	for _, frame := range slices.Backward(stack) {
		if filepath.Base(frame.File) == "CMakeLists.txt" {
			return filepath.Dir(frame.File)
		}
	}
	return r.plan.SourceDir
}

func (x ruleIndex) add(stack graph.Stack, args []string, dir string) {
	if args[0] == "EXPORT" && len(args) > 1 {
		x.exports[cmp.Or(valueAfter(args, "FILE"), args[1]+".cmake")] = stack
		return
	}
	for _, arg := range args[1:] {
		switch {
		case arg == "DESTINATION" || arg == "EXPORT":
			return
		case args[0] == "TARGETS" && x.targets[arg] == nil:
			x.targets[arg] = stack
		case args[0] != "TARGETS" && arg != "":
			x.paths[filepath.Clean(fspath.Absolute(dir, arg))], x.names[filepath.Base(arg)] = stack, stack
		}
	}
}

func (x ruleIndex) find(source, target string) graph.Stack {
	name := filepath.Base(source)
	switch {
	case target != "" && x.targets[target] != nil:
		return x.targets[target]
	case x.exports[name] != nil && strings.Contains(source, "/CMakeFiles/Export/"):
		return x.exports[name]
	case x.exports[name[:max(strings.LastIndexByte(name, '-'), 0)]+".cmake"] != nil && strings.Contains(source, "/CMakeFiles/Export/"):
		return x.exports[name[:strings.LastIndexByte(name, '-')]+".cmake"]
	}
	for path := source; path != filepath.Dir(path); path = filepath.Dir(path) {
		if stack := x.paths[path]; stack != nil {
			return stack
		}
	}
	return x.names[name]
}

// templateOf takes the inputs and outputs of configure_file, in pairs. A relative output is taken on trust.
func templateOf(source string, pairs []string) (template string) {
	for pair := range slices.Chunk(pairs, 2) {
		if output := filepath.Clean(pair[1]); output == source || !filepath.IsAbs(output) && strings.HasSuffix(source, "/"+output) {
			template = pair[0]
		}
	}
	return template
}

func (r *installReader) addScripts(call build.Call, dir string) {
	var texts []string
	for i, arg := range call.Args {
		switch {
		case strings.HasPrefix(arg, "RUNTIME_DEPENDENC"):
			texts = append(texts, "GET_RUNTIME_DEPENDENCIES")
		case i+1 == len(call.Args) || call.Args[0] != "CODE" && call.Args[0] != "SCRIPT":
		case arg == "CODE":
			texts = append(texts, call.Args[i+1])
		case arg == "SCRIPT":
			text, _ := r.files.text(filepath.Clean(fspath.Absolute(dir, call.Args[i+1]))) // the build may have yet to make it
			texts = append(texts, call.Args[i+1], text)
		}
	}
	if texts != nil {
		r.result.Scripts = append(r.result.Scripts, build.InstallScript{Text: strings.Join(texts, "\n"), Rule: call.Stack})
	}
}

// findScripts serves where there is no trace. A script is a component's block that has commands and installs no file.
func (r *installReader) findScripts(path string, file *listfile.File) {
	for _, c := range file.Commands {
		if c.Block != nil || c.Closer == nil || r.placeOf(&listfile.Command{Block: c}).component == "" {
			continue
		}
		text := strings.TrimSpace(file.Text[c.End:c.Closer.Start])
		if text != "" && !strings.Contains(text, "file(INSTALL DESTINATION ") && !strings.Contains(text, "/install-cxx-module-bmi-") {
			r.result.Scripts = append(r.result.Scripts, build.InstallScript{Text: text, Rule: graph.Stack{{File: path, Line: c.Line, Command: "if"}}})
		}
	}
}
