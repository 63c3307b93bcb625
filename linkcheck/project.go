package linkcheck

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"linkgraph/cmakeparse"
	"linkgraph/linkcheck/internal/gitindex"
	"linkgraph/linkcheck/internal/settings"
)

// Project says where to find a build tree and the settings that go with it, as the command's flags do.
// The zero value is the only tree near the working directory.
type Project struct {
	// Dir is where the search for the tree and for .linkgraph.toml starts. Empty means the working directory.
	Dir string
	// BuildDir and Config override the settings. Config picks a configuration of a multi-config tree.
	BuildDir, Config string
	// NoConfigure forbids running CMake.
	NoConfigure bool
	// Notify receives one line when CMake is about to run. It may be nil.
	Notify func(message string)

	settings *settings.Settings // nil until they are read
	commit   *gitindex.Commit   // nil unless the project is Staged
}

// Open reads a project's tree, and returns a Checker that obeys its settings and ignore comments. The
// caller must Close it.
func Open(ctx context.Context, project Project, options Options) (*Checker, error) {
	project, err := project.withSettings()
	if err == nil && project.BuildDir == "" {
		if project.BuildDir, err = cmakeparse.Find(project.Dir); err == nil {
			project, err = project.at(project.BuildDir)
		}
	}
	if err != nil {
		return nil, err
	}
	tree, err := project.load(ctx, project.BuildDir)
	if err != nil {
		return nil, err
	}
	options.HostLibraries = slices.Concat(project.settings.HostLibraries, options.HostLibraries)
	if len(options.Platforms) == 0 {
		options.Platforms = project.settings.Platforms
	}
	checker := newChecker(project, tree, options)
	project.warnOfUntracked(checker.plan)
	return checker, nil
}

func (p Project) load(ctx context.Context, buildDir string) (*cmakeparse.Tree, error) {
	return cmakeparse.Load(ctx, cmakeparse.Options{
		BuildDir: buildDir, Config: cmp.Or(p.Config, p.settings.ConfigFor(buildDir)), NoConfigure: p.NoConfigure, Notify: p.Notify,
		Texts: p.stagedTexts(),
	})
}

// withSettings reads the settings, and takes BuildDir from them if it is empty.
func (p Project) withSettings() (Project, error) {
	if p.settings != nil {
		return p, nil
	}
	p, err := p.at(p.BuildDir)
	if err == nil {
		p.BuildDir = cmp.Or(p.BuildDir, p.settings.BuildDir)
	}
	return p, err
}

// at returns the project with one tree, which may be none, and that tree's settings.
func (p Project) at(buildDir string) (Project, error) {
	var err error
	if p.Dir, err = filepath.Abs(p.Dir); err != nil {
		return p, err
	}
	var ruleNames []string
	for _, rule := range Rules() {
		ruleNames = append(ruleNames, rule.Name)
	}
	p.BuildDir = buildDir
	p.settings, err = settings.Load(p.Dir, buildDir, ruleNames)
	return p, err
}

// Trees returns one Project for each build tree: the one that BuildDir or the settings name, or else all
// that are nearby. If there is none, the error is cmakeparse.ErrNoTree.
func (p Project) Trees() ([]Project, error) {
	p, err := p.withSettings()
	if err != nil {
		return nil, err
	}
	if p.BuildDir != "" {
		if _, err := os.Stat(filepath.Join(p.BuildDir, cacheFile)); errors.Is(err, fs.ErrNotExist) {
			return nil, noTreeError(p.BuildDir)
		}
		return []Project{p}, nil
	}
	var trees []Project
	for _, dir := range cmakeparse.FindAll(p.Dir) {
		tree, err := p.at(dir)
		if err != nil {
			return nil, err
		}
		trees = append(trees, tree)
	}
	if len(trees) == 0 {
		return nil, fmt.Errorf("%w in or around %s", cmakeparse.ErrNoTree, p.Dir)
	}
	return trees, nil
}

const cacheFile = "CMakeCache.txt"

// noTreeError holds a folder that was named as a build tree and is not one.
type noTreeError string

func (e noTreeError) Error() string { return "no CMake build tree at " + string(e) }
func (e noTreeError) Unwrap() error { return cmakeparse.ErrNoTree }

// Watched returns the files, present or not, whose change could give the project other settings, or
// make or unmake the tree that it names.
func (p Project) Watched() []string {
	paths := settings.Candidates(p.Dir, p.BuildDir)
	if named, _ := p.withSettings(); named.BuildDir != "" {
		paths = append(paths, filepath.Join(named.BuildDir, cacheFile))
	}
	return paths
}
