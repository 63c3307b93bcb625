package loader_test

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/loader"
)

// verdict is what both the model and a real loader can say.
type verdict struct{ paths, missing, undefined, versions []string }

var (
	loadedLine    = regexp.MustCompile(`(?m)^\t(?:\S+ => )?(\S+) \(0x`)
	missingLine   = regexp.MustCompile(`(\S+) => not found|Error loading shared library (\S+):`)
	undefinedLine = regexp.MustCompile(`undefined symbol: (\w+)|: (\w+): symbol not found`)
	versionLine   = regexp.MustCompile("[^k] version `(\\w+)' not found")
	fatalLine     = regexp.MustCompile(`error while loading shared libraries|Inconsistency detected`)
)

func matches(pattern *regexp.Regexp, text string) []string {
	var found []string
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		found = append(found, strings.Join(match[1:], ""))
	}
	return found
}

func (l layout) normal(v verdict) verdict {
	var paths []string
	for _, path := range v.paths {
		if !filepath.IsAbs(path) {
			path = l.Join(path)
		}
		if strings.HasPrefix(path, l.Path) && !strings.Contains(path, "linux-vdso") {
			paths = append(paths, filepath.Clean(path))
		}
	}
	set := func(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }
	return verdict{paths, set(v.missing), set(v.undefined), set(v.versions)}
}

// compare holds a prediction against the real loader, which lists the program without starting it.
func (l layout) compare(p *loader.Process, options loader.Options) {
	l.t.Helper()
	command := exec.CommandContext(l.t.Context(), p.Objects[0].Path)
	command.Env = []string{"LD_TRACE_LOADED_OBJECTS=1", "LD_WARN=1", "LD_BIND_NOW=1"}
	if l.musl || !p.Objects[0].Module.Program {
		command.Path, command.Args = l.interpreter, []string{l.interpreter, p.Objects[0].Path}
	}
	if l.musl {
		command.Args = slices.Insert(command.Args, 1, "--list")
	}
	command.Dir = l.Path
	command.Env = append(command.Env, "LD_LIBRARY_PATH="+strings.Join(options.LibraryPath, ":"), "LD_PRELOAD="+strings.Join(options.Preload, ":"))
	printed, err := command.CombinedOutput()
	if command.ProcessState == nil {
		l.t.Fatal(err)
	}
	output := string(printed)

	var predicted verdict
	fatal := false
	for _, object := range p.Objects[1:] {
		predicted.paths = append(predicted.paths, object.Path)
	}
	for _, missing := range p.Missing {
		predicted.missing, fatal = append(predicted.missing, missing.Name), fatal || missing.Fatal != "" && !l.musl
	}
	for _, unresolved := range p.Unresolved {
		predicted.undefined = append(predicted.undefined, unresolved.Symbol.Name)
	}
	for _, version := range p.Versions {
		predicted.versions, fatal = append(predicted.versions, version.Version), fatal || len(version.In.Module.Versions) == 0 && len(p.Missing) == 0
	}
	// glibc lists nothing after these. Which one it meets first can depend on a search that only ldd goes on to.
	if died := fatalLine.MatchString(output); died && len(p.Missing) > 0 || died && fatal {
		return
	} else if died || fatal {
		l.t.Fatalf("predicted %s\nthe loader said:\n%s", l.describe(p), output)
	}
	got := l.normal(predicted)
	want := l.normal(verdict{matches(loadedLine, output), matches(missingLine, output), matches(undefinedLine, output), matches(versionLine, output)})
	// glibc's listing does not set up the versions of a library that it did not find, so what follows is unreliable.
	sameSymbols := len(want.missing) > 0 && !l.musl || slices.Equal(got.undefined, want.undefined) && slices.Equal(got.versions, want.versions)
	if !slices.Equal(got.paths, want.paths) || !slices.Equal(got.missing, want.missing) || !sameSymbols {
		l.t.Fatalf("predicted %v\nbut found %v\nthe loader said:\n%s", got, want, output)
	}
}
