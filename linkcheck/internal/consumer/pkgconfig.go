package consumer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/fspath"
	"linkgraph/linkcheck/internal/install"
	"linkgraph/linkcheck/internal/library"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/objfile"
)

const pkgConfigTimeout = time.Minute

func (r *Result) pkgConfigConsumers() ([]*Consumer, error) {
	var described []*install.File
	for _, file := range r.Files {
		if strings.HasSuffix(file.Name, ".pc") && (r.Predicted || filepath.Base(filepath.Dir(file.Name)) == "pkgconfig") {
			described = append(described, file)
		}
	}
	dirs := lists.Distinct(described, func(file *install.File) string { return r.Stage.Path(filepath.Dir(file.Path)) })
	dirs = append(dirs, r.PkgConfigPath()...)
	found := make([][]*Consumer, len(described))
	err := objfile.InParallel(r.ctx, len(described), func(i int) (err error) {
		text, _ := r.Text(described[i].Path) // pkg-config says if it cannot be read
		found[i], err = (&pkgConfigUse{Result: r, file: described[i], text: text, dirs: dirs, number: i}).judge()
		return err
	})
	return slices.Concat(found...), err
}

// PkgConfigPath lists the folders in which the project's own build looks for .pc files, apart from the system's.
func (r *Result) PkgConfigPath() []string {
	dirs := filepath.SplitList(r.getenv("PKG_CONFIG_PATH"))
	prefixes := slices.Concat([]string{r.Prefix}, strings.Split(r.Plan.Cache["CMAKE_PREFIX_PATH"], ";"), filepath.SplitList(r.getenv("CMAKE_PREFIX_PATH")))
	for _, prefix := range lists.Unique(prefixes) {
		for _, pattern := range []string{"lib*/pkgconfig", "lib/*/pkgconfig", "share/pkgconfig"} {
			found, _ := fs.Glob(os.DirFS(prefix), pattern)
			for _, dir := range found {
				dirs = append(dirs, filepath.Join(prefix, dir))
			}
		}
	}
	return dirs
}

func (r *Result) getenv(name string) string {
	for _, entry := range slices.Backward(r.Plan.Env) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return os.Getenv(name)
}

// pkgConfigUse is the links through one .pc file.
type pkgConfigUse struct {
	*Result
	file   *install.File
	text   string
	dirs   []string
	number int
}

// pkgConfigError is what pkg-config says when it fails.
type pkgConfigError string

func (e pkgConfigError) Error() string { return string(e) }

var (
	shellWord   = memo.Regexp(`(?s)(\\.|\S)+`)
	shellEscape = memo.Regexp(`(?s)\\(.)`)
)

func (u *pkgConfigUse) ask(flags ...string) ([]string, error) {
	ctx, cancel := context.WithTimeout(u.ctx, pkgConfigTimeout)
	defer cancel()
	program := u.Plan.Cache["PKG_CONFIG_EXECUTABLE"]
	if !filepath.IsAbs(program) {
		program = cmp.Or(u.getenv("PKG_CONFIG"), "pkg-config")
	}
	command := exec.CommandContext(ctx, program, append(flags, "--", strings.TrimSuffix(filepath.Base(u.file.Name), ".pc"))...)
	path := strings.Join(append([]string{u.Stage.Path(filepath.Dir(u.file.Path))}, u.dirs...), ":")
	command.Env, command.WaitDelay = slices.Concat(command.Environ(), u.Plan.Env, []string{"PKG_CONFIG_PATH=" + path, "LC_ALL=C"}), time.Second
	printed, err := command.Output()
	if exit, failed := errors.AsType[*exec.ExitError](err); failed && exit.Exited() {
		return nil, pkgConfigError(u.Stage.Cut(strings.TrimSpace(string(exit.Stderr))))
	} else if err != nil {
		return nil, fmt.Errorf("cannot run pkg-config: %w", cmp.Or(ctx.Err(), err))
	}
	words := shellWord().FindAllString(string(printed), -1)
	for i, word := range words {
		words[i] = shellEscape().ReplaceAllString(word, "$1")
	}
	return words, nil
}

// answer is ask, and records a failure in the consumer. doubt says why that is not certain.
func (u *pkgConfigUse) answer(c *Consumer, doubt string, flags ...string) ([]string, bool) {
	words, err := u.ask(flags...)
	if said, ok := errors.AsType[pkgConfigError](err); ok {
		c.fail(Failure{Step: Refused, Problem: linker.Problem{Detail: string(said), Doubt: doubt}})
	} else if err != nil {
		c.Doubt = err.Error()
	}
	return words, err == nil
}

// judge asks as little as it can, since some versions of pkgconf take seconds over a deep graph.
func (u *pkgConfigUse) judge() ([]*Consumer, error) {
	c := &Consumer{Name: filepath.Base(u.file.Name), Kind: PkgConfig, File: u.file, Static: u.namesArchive()}
	c.options = sync.OnceValue(func() []string {
		words, _ := u.ask("--cflags") // the question below reports a failure
		return includeOptions(words)
	})
	words, ok := u.libs(c, "")
	if c.Libraries = u.librariesIn(words, false); ok && c.Static != slices.ContainsFunc(c.Libraries, u.IsArchive) {
		c.Static = !c.Static
		words, ok = u.libs(c, "")
	}
	if !ok {
		return []*Consumer{c}, nil
	}
	if err := u.linkWith(c, words); err != nil || c.Static {
		return []*Consumer{c}, err
	}
	// What follows is no part of the link that the file promises.
	extra := &Consumer{Name: c.Name, Kind: PkgConfig, File: u.file, Extra: true, Static: true, Libraries: u.librariesIn(words, true)}
	if privateRequires().MatchString(u.text) {
		_, ok = u.answer(extra, "it fails only when asked for --cflags or --static", "--cflags")
	}
	if !ok || len(c.Failures) > 0 || len(extra.Libraries) == 0 {
		return []*Consumer{c, extra}, nil
	}
	return []*Consumer{c, extra}, u.linkArchives(extra)
}

func (u *pkgConfigUse) libs(c *Consumer, doubt string) ([]string, bool) {
	if c.Static {
		return u.answer(c, doubt, "--libs", "--static")
	}
	return u.answer(c, doubt, "--libs")
}

// namesArchive guesses from the file's text whether its library is installed only as an archive.
func (u *pkgConfigUse) namesArchive() bool {
	return slices.ContainsFunc(strings.Fields(libsLine().FindString(u.text)), func(word string) bool {
		name, isName := strings.CutPrefix(word, "-l")
		return isName && len(u.Named("lib"+name+".a")) > 0 && len(u.Named("lib"+name+".so")) == 0
	})
}

// linkArchives takes the archives that lie beside the shared libraries.
func (u *pkgConfigUse) linkArchives(c *Consumer) error {
	const doubt = "it fails only for a user who chooses the archive over the shared library"
	words, ok := u.libs(c, doubt)
	if !ok {
		return nil
	}
	for _, archive := range c.Libraries {
		for i, word := range words {
			if word == library.LinkName(archive.Name) {
				words[i] = archive.Path
			}
		}
	}
	err := u.linkWith(c, words)
	for _, f := range c.Failures {
		f.Doubt = cmp.Or(f.Doubt, doubt)
	}
	return err
}

var (
	libsLine        = memo.Regexp(`(?mi)^[ \t]*Libs\s*:(.*\\\r?\n)*.*`)
	privateRequires = memo.Regexp(`(?mi)^[ \t]*Requires\.private[ \t]*:[ \t]*\S`)
)

// librariesIn returns the package's libraries that the file itself names, as the linker would choose them or as archives.
func (u *pkgConfigUse) librariesIn(words []string, archives bool) (found []*install.File) {
	var dirs []string
	for _, word := range words {
		if dir, ok := strings.CutPrefix(u.Stage.Cut(word), "-L"); ok {
			dirs = append(dirs, dir)
		}
	}
	dirs = append(dirs, u.searched()...)
	own := strings.Join(libsLine().FindAllString(u.text, -1), " ")
	for _, word := range words {
		candidates := []string{u.Stage.Cut(word)}
		name, isName := strings.CutPrefix(word, "-l")
		if isName {
			candidates = libraryPaths(dirs, name, archives)
		}
		at := slices.IndexFunc(candidates, func(path string) bool { _, there := u.Locate(path); return there })
		if at < 0 {
			continue
		}
		file := u.installedLibrary("/", candidates[at])
		// The first may be named through a variable.
		named := slices.Contains(strings.Fields(own), word) || len(found) == 0 && strings.Contains(own, "$")
		if file != nil && named && !isRuntime(name) && (!archives || u.IsArchive(file)) {
			found = append(found, file)
		}
	}
	return lists.Unique(found)
}

func libraryPaths(dirs []string, name string, archives bool) (paths []string) {
	for _, dir := range dirs {
		if file, exact := strings.CutPrefix(name, ":"); exact {
			paths = append(paths, filepath.Join(dir, file))
			continue
		}
		if !archives {
			paths = append(paths, filepath.Join(dir, "lib"+name+".so"))
		}
		paths = append(paths, filepath.Join(dir, "lib"+name+".a"))
	}
	return paths
}

func isRuntime(name string) bool { return loader.IsCoreRuntime("lib" + name + ".so") }

func (u *pkgConfigUse) linkWith(c *Consumer, words []string) error {
	link, _, unit := u.plainProgram(slices.ContainsFunc(c.Libraries, u.IsForCXX))
	object := filepath.Join(u.Scratch(), fmt.Sprintf("pkg-config%d%t.o", u.number, c.Extra))
	command := build.Command{Dir: link.Dir}
	for _, arg := range link.Args {
		if fspath.Absolute(link.Dir, arg) == unit.Object {
			arg = object
		}
		command.Args = append(command.Args, arg)
	}
	for _, word := range words {
		command.Args = append(command.Args, u.Stage.Cut(word))
	}
	return u.link(c, command, object)
}
