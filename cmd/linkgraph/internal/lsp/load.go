package lsp

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"time"

	"linkgraph/cmakeparse"
	"linkgraph/cmd/linkgraph/internal/report"
	"linkgraph/graph"
	"linkgraph/linkcheck"
)

// maxLoads bounds the retries for listfiles that are saved while CMake runs.
const maxLoads = 3

// loader finds and reads the build tree. It is used by one goroutine.
type loader struct {
	options Options
	say     func(message string)
	compile linkcheck.CompileOptions
	// listfiles are those of the last tree that CMake accepted.
	listfiles []string
}

// loaded is a tree with the text that it came from, or why there is none.
type loaded struct {
	tree      *cmakeparse.Tree
	checker   *linkcheck.Checker
	externals []*cmakeparse.Tree
	err       error
	sourceDir string
	sources   sources
	// cmakeErrors is set when err is a failed configure.
	cmakeErrors []*cmakeError
	// watch is taken after CMake has run, so that what CMake wrote is not seen as a change.
	watch *watch
}

func (l *loader) load(ctx context.Context) *loaded {
	var earlier sources
	for attempt := 1; ; attempt++ {
		started := time.Now()
		in := l.loadOnce(ctx)
		if attempt == maxLoads || ctx.Err() != nil || !in.sources.writtenSince(started, earlier) {
			return in
		}
		earlier = in.sources
		in.close()
	}
}

func (l *loader) loadOnce(ctx context.Context) *loaded {
	in := &loaded{watch: newWatch()}
	project, err := l.chooseTree(in.watch)
	if err != nil {
		in.err = err
		return in
	}
	in.checker, in.err = linkcheck.Open(ctx, project, linkcheck.Options{Compile: l.compile, Platforms: l.options.Platforms})
	if in.err == nil {
		in.tree = in.checker.Tree()
		// An external project may finish configuring while it is being read.
		in.watch.add(inputsOf(in.tree)...)
		in.externals, in.err = in.checker.ExternalTrees(ctx)
		in.sourceDir, l.listfiles = in.tree.SourceDir, listfilesOf(in.tree)
		for _, tree := range in.externals {
			l.listfiles = append(l.listfiles, listfilesOf(tree)...)
			in.watch.add(inputsOf(tree)...)
		}
	}
	paths := slices.Clone(l.listfiles)
	if failure, ok := errors.AsType[*cmakeparse.ConfigureError](in.err); ok {
		cache, _ := cmakeparse.ReadCache(project.BuildDir)
		in.sourceDir = filepath.Clean(cmp.Or(cache["CMAKE_HOME_DIRECTORY"], l.options.Dir))
		in.cmakeErrors = parseErrors(in.sourceDir, failure.Output)
		paths = append(paths, filepath.Join(in.sourceDir, "CMakeLists.txt"))
		for _, e := range in.cmakeErrors {
			for _, frame := range e.frames {
				paths = append(paths, frame.path)
			}
		}
	}
	in.watch.add(paths...)
	in.sources = readSources(paths)
	return in
}

func listfilesOf(tree *cmakeparse.Tree) []string {
	paths := keep(tree.Watched(), isListfile)
	add := func(stack graph.Stack) {
		for _, frame := range stack {
			paths = append(paths, frame.File)
		}
	}
	for _, target := range tree.Graph.Targets() {
		add(target.Defined)
	}
	for _, edge := range tree.Graph.Edges() {
		add(edge.Stack)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// inputsOf lists the files that a verdict rests on.
func inputsOf(tree *cmakeparse.Tree) []string {
	paths := tree.Watched()
	for _, target := range tree.Graph.Targets() {
		paths = append(paths, target.File)
	}
	for _, external := range tree.Plan().Externals {
		paths = append(paths, filepath.Join(external.BuildDir, "CMakeCache.txt"), filepath.Join(external.StampDir, external.Name+"-configure"))
	}
	for _, product := range tree.Products {
		for _, unit := range product.Units {
			headers, _ := tree.Headers(unit)
			paths = append(append(paths, unit.Source, unit.Object), headers...)
		}
	}
	return paths
}

func (in *loaded) close() {
	if in.checker != nil {
		in.checker.Close()
	}
}

// problems puts what was not judged on the project's first line.
func (in *loaded) problems(checked *linkcheck.Report) []problem {
	problems := in.sources.problems(in.sourceDir, checked.Findings)
	for _, caveat := range in.tree.Caveats {
		problems = append(problems, in.sources.projectProblem(in.sourceDir, levelInfo, notAnalysed, caveat))
	}
	if len(checked.NotJudged) > 0 {
		message := report.Printable(report.NotJudgedBriefly(checked.NotJudged))
		problems = append(problems, in.sources.projectProblem(in.sourceDir, levelInfo, "not-judged", message))
	}
	return problems
}
