// Package consumer acts as each user of an installed package, and gives the failures that they meet. The real CMake
// and pkg-config say what they would link; the link and the start are replayed.
package consumer

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"linkgraph/cmakeparse"
	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/driver"
	"linkgraph/linkcheck/internal/install"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/replay"
)

// Kind says how a consumer uses the package.
type Kind string

// The kinds of consumer.
const (
	CMake     Kind = "cmake"
	PkgConfig Kind = "pkg-config"
	Program   Kind = "program"
)

// Consumer is one use of the package.
type Consumer struct {
	Name string
	Kind Kind
	// File describes it: the export file, the .pc file, or the program.
	File *install.File
	// Config is the package file that find_package loads. It may be nil.
	Config *install.File
	// Libraries are the package's own, of which it uses all.
	Libraries []*install.File
	// Static is set if pkg-config was asked for --static.
	Static bool
	// Extra is set for a use that the package does not promise, which has no verdict of its own.
	Extra bool
	// Link is nil if none was replayed.
	Link     *linker.Result
	Failures []*Failure
	// Doubt says why it cannot pass.
	Doubt string
	// Process is nil if it was not started.
	Process *loader.Process

	options func() []string
}

// Options returns the include folders and macros that it compiles with. They name files of the stage.
func (c *Consumer) Options() []string {
	if c.options == nil {
		return nil
	}
	return c.options()
}

// Step says where a consumer fails.
type Step uint8

// The steps.
const (
	// NoPackageFile: nothing that find_package loads defines the target.
	NoPackageFile Step = iota + 1
	// NotSearched: find_package does not look where the package file is.
	NotSearched
	// Refused: CMake or pkg-config fails, and Detail is its message.
	Refused
	// UnknownTarget: the link interface names the target Name, which nothing defines.
	UnknownTarget
	Link
	Load
)

// Failure is one thing on which a consumer fails. Its Doubt is empty only if it is certain.
type Failure struct {
	linker.Problem
	Consumer *Consumer
	Step     Step
	// Load is set for the step of that name.
	Load *loader.Failure
	// At is the file that a tool complains of, if it names one, and Line the line there.
	At   *install.File
	Line int
}

func (c *Consumer) fail(f Failure) {
	f.Consumer = c
	c.Failures = append(c.Failures, &f)
}

// Outcome is as strong as the consumer's weakest input.
func (c *Consumer) Outcome() (outcome replay.Outcome, reason string) {
	reason = c.Doubt
	for _, f := range c.Failures {
		switch {
		case f.Load != nil && f.Load.Kind == loader.HostLibrary:
		case f.Doubt == "":
			return replay.Fails, ""
		default:
			reason = cmp.Or(reason, f.Doubt)
		}
	}
	if reason != "" {
		return replay.Unknown, reason
	}
	return replay.Passes, ""
}

// Options say how to judge.
type Options struct {
	// Linker replaces the one on each line, unless it is empty.
	Linker        linker.Kind
	HostLibraries loader.HostLibraries
}

// Result is what the users of a package will meet. It lives as long as the Store of its tree.
type Result struct {
	*install.Tree
	Stage     install.Stage
	Consumers []*Consumer
	// Plan is that of the build tree, and empty if there is none.
	Plan *build.Plan

	ctx      context.Context
	options  Options
	projects *cmakeparse.CleanProjects
	driver   *driver.Prober
	exports  objfile.Index
	loader   func() *loader.Loader
	// programs holds the objects and outputs of the consumers' own programs, by path.
	programs sync.Map
	surveys  memo.Table[*install.File, *Survey]
	// Headers lists the installed headers, and Mentions reports whether an identifier is in one.
	Headers  []*install.File
	Mentions func(identifier string) bool
	byName   func() map[string][]*install.File
	searched func() []string
	// hosted holds what is loaded in the programs that may open plugins.
	hosted []*objfile.Module
	// buildLock guards the questions to the build tree's replay.
	buildLock sync.Mutex
}

// Run judges every consumer. The caller must Close the result.
func Run(ctx context.Context, tree *install.Tree, store *objfile.Store, options Options) (r *Result, err error) {
	r = &Result{Tree: tree, Plan: &build.Plan{}, ctx: ctx, options: options}
	if tree.Build != nil {
		r.Plan = tree.Build.Plan
	}
	r.driver, r.loader, r.byName = driver.NewProber(store.Stat, r.Plan.Env...), sync.OnceValue(r.newLoader), sync.OnceValue(r.indexLibraries)
	r.searched = sync.OnceValue(tree.SearchedDirs)
	r.findHeaders()
	if r.projects, err = cmakeparse.NewCleanProjects(ctx, r.Plan); err != nil {
		return nil, err
	}
	if r.Stage, err = tree.Stage(filepath.Join(r.Scratch(), "stage")); err == nil {
		err = r.run()
	}
	if err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

func (r *Result) run() error {
	// Each waits on other programs for much of its time.
	kinds := []func() ([]*Consumer, error){r.cmakeConsumers, r.pkgConfigConsumers, r.programConsumers}
	found := make([][]*Consumer, len(kinds))
	var group errgroup.Group
	for i, find := range kinds {
		group.Go(func() error {
			return objfile.Guard(func() (err error) {
				found[i], err = find()
				return err
			})
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	r.Consumers = slices.Concat(found...)
	plugins, err := r.pluginConsumers()
	r.Consumers = append(r.Consumers, plugins...)
	for _, c := range r.Consumers {
		r.qualify(c)
	}
	return cmp.Or(r.ctx.Err(), err)
}

// Scratch is a folder that lasts until Close.
func (r *Result) Scratch() string { return r.projects.Dir() }

// Close removes the stage.
func (r *Result) Close() error { return r.projects.Close() }

func (r *Result) indexLibraries() map[string][]*install.File {
	named := map[string][]*install.File{}
	for _, file := range r.Files {
		if file.IsLibrary() {
			named[filepath.Base(file.Name)] = append(named[filepath.Base(file.Name)], file)
		}
	}
	return named
}

// Named returns the installed libraries, and links to them, that have a file name.
func (r *Result) Named(name string) []*install.File { return r.byName()[name] }
