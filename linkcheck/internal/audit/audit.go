// Package audit says whether shipped files will load. The loader model gives the verdicts; this package
// chooses the context in which each file is judged, and says how sure each failure is. The rules that
// check shares are in rules/load; those that only shipped files need are here, one to a file.
package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"linkgraph/graph"
	"linkgraph/graph/build"
	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/artifact"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/policy"
)

// Options are described at linkcheck.AuditOptions.
type Options struct {
	Root, Target, Host           string
	LibraryPath, Search          []string
	SelfContained                bool
	HostLibraries, ShipLibraries loader.HostLibraries
	MesonBuild                   string
	Tree                         *build.Plan
	// Locate places the frames of a command of Tree, innermost first.
	Locate   func(graph.Stack) []finding.Location
	Closures bool
	Progress func(text string)
	// Shallow leaves the archives in a folder alone.
	Shallow bool

	// policy and rootIsTarget are what Target turns out to be.
	policy       *policy.Policy
	rootIsTarget bool
	// fromMachine offers this machine's libraries after those under Search, and allRequests follows what those open too.
	fromMachine, allRequests bool
}

// Result holds nothing that points into a mapped file.
type Result struct {
	Findings []finding.Finding
	// Files counts the programs and libraries that were judged.
	Files     int
	Closures  []Node
	Baselines []Baseline
	Trusted   []Trust
}

// Run audits the paths. An error means that there is no verdict.
func Run(ctx context.Context, paths []string, options Options) (*Result, error) {
	result := &Result{}
	err := analyse(ctx, paths, options, func(l *loads, plan installPlan) error {
		p := newPass(l, plan)
		result.Findings = append(result.Findings, p.run()...)
		result.Files += len(l.binaries)
		result.Baselines = append(result.Baselines, p.oldestBaseline()...)
		if options.Closures {
			result.Closures = append(result.Closures, closureTree{p.host, l}.roots()...)
		}
		return cmp.Or(judgeFormats(ctx, l, plan, result), ctx.Err())
	})
	return result, err
}

// analysis takes one subject after another.
type analysis struct {
	ctx     context.Context
	options Options
	search  *searchIndex
	use     func(*loads) error
}

// analyse loads everything in each subject, and hands the outcome to use while the files are still mapped.
func analyse(ctx context.Context, paths []string, options Options, use func(*loads, installPlan) error) error {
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
		target, err := options.openTarget(ctx, store)
		defer closeParts([]*artifact.Artifact{target})
		if err != nil {
			return err
		}
		a := analysis{ctx: ctx, options: options, search: search, use: func(l *loads) error { return use(l, plan) }}
		return a.openAll(store, paths, false)
	})
}

func (a *analysis) openAll(store *objfile.Store, paths []string, labelled bool) error {
	parts, err := openParts(a.ctx, store, paths, a.options)
	defer closeParts(parts)
	if err != nil {
		return err
	}
	subjects := groupSubjects(parts, a.options)
	for _, s := range subjects {
		if err := a.judge(s, labelled || len(subjects) > 1); err != nil {
			return err
		}
		for _, open := range s.Others {
			other, err := open(a.ctx)
			if err != nil {
				return err
			}
			if err := errors.Join(a.judge(groupSubjects([]*artifact.Artifact{other}, a.options)[0], true), other.Close()); err != nil {
				return err
			}
		}
	}
	return nil
}

func (a *analysis) judge(s *subject, labelled bool) error {
	if s.Label != "" {
		s.label = s.Name + " (" + s.Label + ")"
	} else if labelled && s.Packed() {
		s.label = s.Name
	}
	inv := newInventory(s)
	if err := inv.take(a.ctx); err != nil {
		return err
	}
	archives := inv.takeArchives()
	l, err := loadAll(a.ctx, inv, a.search)
	if err == nil {
		err = a.use(l)
	}
	// One at a time, so that a folder of many needs the scratch space of one.
	for i := 0; i < len(archives) && err == nil; i++ {
		store := &objfile.Store{}
		err = a.openAll(store, archives[i:i+1], true)
		store.Close()
	}
	return err
}

// inParallel calls work with each index of names, which are for the progress line.
func (s *subject) inParallel(ctx context.Context, verb string, names []string, work func(i int) error) error {
	return objfile.InParallel(ctx, len(names), func(step int) error {
		// Neighbours tend to share their libraries, and one would wait while the other reads them.
		i := step / 2
		if step%2 == 1 {
			i = len(names) - 1 - i
		}
		s.options.Progress(fmt.Sprintf("[%d/%d] %s %s", step+1, len(names), verb, names[i]))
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
