// Package audit says whether shipped files will load. The loader model gives the verdicts; this package
// chooses the context in which each file is judged, and says how sure each failure is. The rules that
// check shares are in rules/load; those that only shipped files need are here, one to a file.
package audit

import (
	"context"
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
	HostLibraries       loader.HostLibraries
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

// Run audits the paths. An error means that there is no verdict.
func Run(ctx context.Context, paths []string, options Options) (*Result, error) {
	result := &Result{}
	err := analyse(ctx, paths, options, func(l *loads, plan installPlan) error {
		p := newPass(l, plan)
		result.Findings = append(result.Findings, p.run()...)
		result.Files += len(l.binaries)
		if options.Closures {
			result.Closures = append(result.Closures, closureTree{p.host, l}.roots()...)
		}
		return ctx.Err()
	})
	return result, err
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
		parts, err := openParts(ctx, store, paths, options)
		defer closeParts(parts)
		if err != nil {
			return err
		}
		for _, s := range groupSubjects(parts, options) {
			inv := newInventory(s)
			if err := inv.take(ctx); err != nil {
				return err
			}
			l, err := loadAll(ctx, inv, search)
			if err != nil {
				return err
			}
			if err := use(l, plan); err != nil {
				return err
			}
		}
		return nil
	})
}

// inParallel calls work with each index of names, which are for the progress line.
func (s *subject) inParallel(ctx context.Context, verb string, names []string, work func(i int) error) error {
	return objfile.InParallel(ctx, len(names), func(i int) error {
		s.options.Progress(fmt.Sprintf("[%d/%d] %s %s", i+1, len(names), verb, names[i]))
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
