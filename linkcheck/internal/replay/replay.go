// Package replay replays every link of a build tree, each on the predicted outputs of those before it.
package replay

import (
	"context"
	"errors"
	"sync"

	"linkgraph/graph"
	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/driver"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/objfile"
)

// Options say how to replay.
type Options struct {
	// Linker replaces the one on each line, unless it is empty.
	Linker   linker.Kind
	Progress func(done, total int, target string)
	// HostLibraries are patterns for SONAMEs that the running machine supplies.
	HostLibraries []string
	// Unpatched is set when the tree is a preview of a patch to this one.
	Unpatched *build.Plan
}

// Result is what building a tree will do.
type Result struct {
	Plan  *build.Plan
	Store *objfile.Store
	// Links has one entry for each program, shared library and module, in the tree's order.
	Links []*Link

	options  Options
	prober   *driver.Prober
	outputs  map[string]*output // by canonical path, symbolic links included
	objects  map[string]Object  // by canonical path
	products map[*graph.Target]*build.Product
	links    map[*graph.Target]*Link
	exports  objfile.Index
	lazy     lazyFacts
}

// Object is an object file that the build compiles.
type Object struct {
	Product *build.Product
	Unit    *build.Unit
}

// Link is the forecast for one linked target.
type Link struct {
	*build.Product
	// Line and Linker are nil when Refused or Unanalysed is set.
	Line   *linker.Line
	Linker *linker.Identity
	// Refused is the driver's message if it rejects the command. Unanalysed says why there is no verdict.
	Refused, Unanalysed string
	// UpToDate is set when the real output is up to date, which proves the link without a replay.
	UpToDate bool
	// Module is the real or predicted output. It is never nil.
	Module *objfile.Module
	// Troubled holds the replay if it met any problem or doubt, and is nil otherwise.
	Troubled *linker.Link
	// Process is what the loader makes of the output. It is nil if that cannot be said.
	Process *loader.Process

	getenv   func(string) string
	rejected []string
	inputs   []string
	wave     int
	ld       *linker.Link
}

// Run replays the tree's links. What it returns lives as long as the store.
func Run(ctx context.Context, tree *build.Plan, store *objfile.Store, options Options) (*Result, error) {
	f := &Result{Plan: tree, Store: store, options: options, prober: driver.NewProber(store.Stat, tree.Env...)}
	f.indexProducts()
	if err := inParallel(ctx, f.Links, func(link *Link) error { return f.readCommand(ctx, link) }); err != nil {
		return nil, err
	}
	var mu sync.Mutex
	done := 0
	for _, wave := range f.schedule() {
		err := inParallel(ctx, wave, func(link *Link) error {
			err := f.predict(link)
			mu.Lock()
			defer mu.Unlock()
			if done++; options.Progress != nil {
				options.Progress(done, len(f.Links), link.Target.Name)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return f, f.loadAll(ctx)
}

// Volatile reports whether a tool could answer differently while the files that the Store was asked about stay the same.
func (f *Result) Volatile() bool { return f.prober.Volatile() }

func inParallel(ctx context.Context, links []*Link, work func(*Link) error) error {
	return objfile.InParallel(ctx, len(links), func(i int) error { return work(links[i]) })
}

func (f *Result) readCommand(ctx context.Context, link *Link) error {
	if link.Product.Link == nil {
		link.Unanalysed = "its link command cannot be read: " + link.Unreadable
		return nil
	}
	expansion, err := f.prober.Expand(ctx, driver.Command(*link.Product.Link), f.options.Linker)
	if refusal, ok := errors.AsType[*driver.RefusedError](err); ok {
		link.Refused = refusal.Message
	} else if err != nil {
		link.Unanalysed = err.Error()
	} else {
		link.Line, link.Linker = linker.ParseLine(expansion.Args, link.Product.Link.Dir), expansion.Linker
		link.getenv, link.rejected = expansion.Getenv, f.prober.Rejected(ctx, expansion, link.Line.UnknownOptions())
		link.inputs = append(linker.Plan(link.Line, f.setting(link, link.Linker)), link.ResponseFiles...)
	}
	return ctx.Err()
}

// schedule sorts the links into waves, each of which needs only the outputs of earlier ones.
func (f *Result) schedule() [][]*Link {
	for _, link := range f.Links {
		f.addSONAME(link)
	}
	var waves [][]*Link
	visited := map[*Link]bool{}
	var place func(link *Link)
	place = func(link *Link) {
		if visited[link] {
			return
		}
		visited[link] = true
		for _, path := range link.inputs {
			if made := f.outputs[path]; made != nil && made.link != nil && made.link != link {
				place(made.link)
				link.wave = max(link.wave, made.link.wave+1)
			}
		}
		for len(waves) <= link.wave {
			waves = append(waves, nil)
		}
		waves[link.wave] = append(waves[link.wave], link)
	}
	for _, link := range f.Links {
		place(link)
	}
	return waves
}

func (f *Result) predict(link *Link) error {
	if link.Line == nil {
		link.Module = &objfile.Module{Path: link.Output, Program: link.Target.Type == graph.Executable, Partial: true}
		return nil
	}
	if f.options.Linker == "" && f.isCurrent(link) {
		file, err := f.openMade(link.Product)
		if err != nil {
			return err
		}
		if link.Module, link.UpToDate = file.(*objfile.Module); link.UpToDate {
			return nil
		}
	}
	f.readAhead(link)
	ld, err := linker.Replay(link.Line, f.setting(link, link.Linker))
	if err != nil {
		return err
	}
	link.Module = ld.Output
	if len(ld.Problems)+len(ld.Missing)+len(ld.Unmodelled) > 0 {
		link.Troubled, link.ld = ld, ld
	} else {
		ld.Release()
	}
	return nil
}

func (f *Result) setting(link *Link, id *linker.Identity) linker.Setting {
	return linker.Setting{
		Linker: id, Files: view{f, link}, Index: &f.exports, Getenv: link.getenv, Rejected: link.rejected, Unoptimised: f.unoptimised,
		MayAppear: func(candidates []string) bool { return f.MayAppear(link, candidates) },
	}
}

// Replay returns the link's replay, which is made again unless it was troubled. It is nil if the
// link cannot be replayed. Calls must not be concurrent.
func (f *Result) Replay(link *Link) *linker.Link {
	if link == nil || link.Line == nil {
		return nil
	}
	if link.ld == nil {
		link.ld, _ = linker.Replay(link.Line, f.setting(link, link.Linker))
	}
	return link.ld
}

// WouldLink returns the other linkers that would accept the same inputs.
func (f *Result) WouldLink(ctx context.Context, link *Link) []linker.Kind {
	var kinds []linker.Kind
	for _, kind := range linker.Kinds {
		if link.Line == nil || kind == link.Linker.Kind {
			continue
		}
		expansion, err := f.prober.Expand(ctx, driver.Command(*link.Product.Link), kind)
		if err != nil {
			continue
		}
		setting := f.setting(link, expansion.Linker)
		setting.Rejected = f.prober.Rejected(ctx, expansion, link.Line.UnknownOptions())
		ld, err := linker.Replay(link.Line, setting)
		if err == nil && len(ld.Problems) == 0 {
			kinds = append(kinds, kind)
		}
	}
	return kinds
}
