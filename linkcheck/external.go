package linkcheck

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/cmakeparse"
	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/fspath"
)

// maxNesting bounds the depth of external projects within external projects.
const maxNesting = 4

// external is a project that ExternalProject_Add builds in a tree of its own.
type external struct {
	build.External
	// path has the names of the external projects that lead to it, as in outer/inner.
	path string
	// owner checks the tree that builds it. parent is nil if that is the top one.
	owner  *Checker
	parent *external
	// checker is nil if it is left out, for this reason.
	checker *Checker
	reason  string
}

// ExternalTrees returns the trees that are checked along with this one: those that ExternalProject_Add
// has configured from the project's own sources, at any depth.
func (c *Checker) ExternalTrees(ctx context.Context) ([]*cmakeparse.Tree, error) {
	externals, err := c.loadExternals(ctx)
	var trees []*cmakeparse.Tree
	for _, e := range externals {
		if e.checker != nil {
			trees = append(trees, e.checker.tree)
		}
	}
	return trees, err
}

// loadExternals lists every external project, each before those that it builds.
func (c *Checker) loadExternals(ctx context.Context) ([]*external, error) {
	if err := c.externalsLock.acquire(ctx); err != nil {
		return nil, err
	}
	defer c.externalsLock.release()
	if c.externals != nil {
		return c.externals, nil
	}
	var all []*external
	seen := map[string]bool{fspath.Resolved(c.tree.BuildDir): true}
	var visit func(owner *Checker, parent *external, prefix string)
	visit = func(owner *Checker, parent *external, prefix string) {
		for _, defined := range owner.plan.Externals {
			dir := fspath.Resolved(defined.BuildDir)
			e := &external{External: defined, path: prefix + defined.Name, owner: owner, parent: parent}
			all = append(all, e)
			if seen[dir] {
				e.reason = "it shares its build folder with another project"
				continue
			}
			seen[dir] = true
			c.openExternal(ctx, e)
			if e.checker != nil {
				visit(e.checker, e, e.path+"/")
			}
		}
	}
	visit(c, nil, "")
	if err := doubtPendingInputs(ctx, all); err != nil {
		closeExternals(all)
		return nil, err
	}
	c.externals = all
	return all, nil
}

// openExternal sets the checker, or else the reason.
func (c *Checker) openExternal(ctx context.Context, e *external) {
	cache, err := cmakeparse.ReadCache(e.BuildDir)
	_, noListfile := os.Stat(filepath.Join(e.SourceDir, "CMakeLists.txt"))
	switch {
	case fspath.Within(e.owner.tree.BuildDir, e.SourceDir) && !fspath.Within(e.owner.tree.BuildDir, e.owner.tree.SourceDir):
		e.reason = "the build downloads its sources"
	case errors.Is(err, fs.ErrNotExist) && noListfile != nil:
		e.reason = "it is not a CMake project, or is not configured yet"
	case errors.Is(err, fs.ErrNotExist):
		e.reason = "it is not configured yet"
	case strings.Count(e.path, "/") >= maxNesting:
		e.reason = "it is nested too deeply"
	}
	if e.reason != "" {
		return
	}
	load := cmakeparse.Options{BuildDir: e.BuildDir, NoConfigure: c.project.NoConfigure, Notify: c.project.Notify, Texts: c.project.stagedTexts()}
	if cache["CMAKE_GENERATOR"] == "Ninja Multi-Config" {
		load.Config = e.owner.tree.Config
	}
	tree, err := cmakeparse.Load(ctx, load)
	if err != nil {
		e.reason = firstLine(err)
		return
	}
	options := c.options
	options.Targets = nil
	e.checker = NewChecker(tree, options)
	e.checker.compileSettings, e.checker.listfiles.readFile = c.compileSettings, c.project.readFile
	c.project.warnOfUntracked(e.checker.plan)
	e.checker.plan.Env = slices.Concat(e.owner.plan.Env, e.checker.plan.Env) // the outer build runs this one
}

func firstLine(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return strings.TrimSuffix(line, ":")
}

func closeExternals(externals []*external) {
	for _, e := range externals {
		if e.checker != nil {
			e.checker.Close()
		}
	}
}

// top returns the external project of the top tree that leads to this one.
func (e *external) top() *external {
	if e.parent == nil {
		return e
	}
	return e.parent.top()
}

// feeds reports whether one of the selected targets may link what an external project makes. nil selects all.
func feeds(e build.External, plan *build.Plan, selected map[string]bool) bool {
	if selected == nil {
		return true
	}
	cache, _ := cmakeparse.ReadCache(e.BuildDir)
	prefix := cache["CMAKE_INSTALL_PREFIX"]
	return slices.ContainsFunc(plan.Products, func(product *build.Product) bool {
		// Without a cache it is not known where the project installs, only that it would be built first.
		return selected[product.Target.Name] && product.Link != nil &&
			(mentions(product, e.BuildDir) || product.AfterCustomStep && (prefix == "" || mentions(product, prefix)))
	})
}

// mentions reports whether a link line names a folder or something in it.
func mentions(product *build.Product, dir string) bool {
	return slices.ContainsFunc(product.Link.Args, func(arg string) bool {
		return strings.Contains(arg+"/", dir+"/") || fspath.Within(dir, fspath.Absolute(product.Link.Dir, arg))
	})
}
