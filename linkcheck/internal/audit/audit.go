// Package audit says whether shipped files will load. The loader model gives the verdicts; this package
// chooses the context in which each file is judged, and explains the failures, one rule to a file.
package audit

import (
	"context"
	"debug/elf"
	"fmt"
	"sync"

	"linkgraph/graph"
	"linkgraph/graph/build"
	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/objfile"
)

// Options are described at linkcheck.AuditOptions.
type Options struct {
	Root                string
	LibraryPath, Search []string
	SelfContained       bool
	HostLibraries       []string
	MesonBuild          string
	Tree                *build.Plan
	// Locate places the frames of a command of Tree, innermost first.
	Locate   func(graph.Stack) []finding.Location
	Closures bool
	Progress func(text string)
}

// Result holds nothing that points into a mapped file.
type Result struct {
	Findings []finding.Finding
	// Files counts the programs and libraries that were judged.
	Files    int
	Closures []Node
}

// auditor is the state of one subject's audit.
type auditor struct {
	*subject
	options Options
	model   *loader.Loader
	search  *searchIndex
	plan    installPlan

	inventory
	scenes []*scene
	// hosts are the scenes that can open a plugin, programs first.
	hosts []*scene
	// unopened lists the dlopen requests that fail.
	unopened []failedRequest
	// accidents lists the dlopen requests that only an earlier load satisfies.
	accidents []accident
	// followed holds the requests whose library has been given a scene.
	followed map[followed]bool

	// These remember answers. Like all above, they are written only between the parallel steps.
	cpu             elf.Machine
	callsDlopen     map[*objfile.Module]bool
	outsideRequests map[*objfile.Module][]request
	copies          map[copiesKey][]provider
	guessed         map[*loader.Object][]string

	causes  causes
	repairs map[*member]*repair
}

// Run audits the paths. An error means that there is no verdict.
func Run(ctx context.Context, paths []string, options Options) (*Result, error) {
	result := &Result{}
	err := analyse(ctx, paths, options, func(a *auditor) error {
		for _, rule := range All {
			rule.check(a, reporter{a, rule})
		}
		result.Findings = append(result.Findings, a.findings()...)
		result.Files += len(a.members)
		if options.Closures {
			result.Closures = append(result.Closures, a.closures()...)
		}
		return ctx.Err()
	})
	return result, err
}

// analyse loads everything in each subject, and hands the outcome to use while the files are still mapped.
func analyse(ctx context.Context, paths []string, options Options, use func(*auditor) error) error {
	options.Progress = oneAtATime(options.Progress)
	store := &objfile.Store{}
	defer store.Close()
	search, err := newSearchIndex(store, options.Search)
	if err != nil {
		return err
	}
	plan, err := readInstallPlan(options.MesonBuild)
	if err != nil {
		return err
	}
	return objfile.Guard(func() error {
		parts, err := openParts(ctx, store, paths, options)
		defer closeParts(parts)
		if err != nil {
			return err
		}
		for _, s := range groupSubjects(parts, options) {
			a := &auditor{
				subject: s, options: options, search: search, plan: plan,
				followed: map[followed]bool{}, outsideRequests: map[*objfile.Module][]request{},
			}
			if err := a.load(ctx); err != nil {
				return err
			}
			if err := use(a); err != nil {
				return err
			}
		}
		return nil
	})
}

func (a *auditor) load(ctx context.Context) error {
	if err := a.takeInventory(ctx); err != nil {
		return err
	}
	environment := loader.Options{LibraryPath: a.libraryPath(a.options), WorkDir: a.WorkDir, StandIn: a.standIn}
	if a.options.SelfContained {
		environment.Outside = func(path string) bool {
			return !loader.IsCoreRuntime(path) && !a.hostProvides(path) && !a.contains(a.realPath(path))
		}
	}
	a.model = loader.New(a.FS, environment)
	if err := a.startPrograms(ctx); err != nil {
		return err
	}
	// From here on, a library that is in no scene is a plugin.
	return a.openPlugins(ctx)
}

// inParallel calls work with each index of names, which are for the progress line.
func (a *auditor) inParallel(ctx context.Context, verb string, names []string, work func(i int) error) error {
	return objfile.InParallel(ctx, len(names), func(i int) error {
		a.options.Progress(fmt.Sprintf("[%d/%d] %s %s", i+1, len(names), verb, names[i]))
		return work(i)
	})
}

// oneAtATime makes a progress function, which may be nil, safe to call from any goroutine.
func oneAtATime(progress func(string)) func(string) {
	var mu sync.Mutex
	return func(text string) {
		if progress != nil {
			mu.Lock()
			defer mu.Unlock()
			progress(text)
		}
	}
}
