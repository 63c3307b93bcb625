package consumer

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/cmakeparse"
	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/fspath"
	"linkgraph/linkcheck/internal/install"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/objfile"
)

// cmakeConsumers judges each target with the first package that defines it.
func (r *Result) cmakeConsumers() ([]*Consumer, error) {
	packages, strays := r.findPackages()
	uses := make([]*packageUse, len(packages))
	err := objfile.InParallel(r.ctx, len(packages), func(i int) error {
		uses[i] = &packageUse{Result: r, cmakePackage: packages[i]}
		return uses[i].judge(strays)
	})
	if err != nil {
		return nil, err
	}
	var all []*Consumer
	seen := map[importedTarget]bool{}
	add := func(c *Consumer) {
		if key := (importedTarget{name: c.Name, file: c.File}); !seen[key] {
			seen[key], all = true, append(all, c)
		}
	}
	for _, use := range uses {
		for _, c := range use.consumers {
			add(c)
		}
	}
	for _, use := range uses {
		for _, target := range use.undefined {
			add(use.notDefined(target))
		}
	}
	for _, target := range strays {
		add((&packageUse{Result: r, cmakePackage: &cmakePackage{}}).notDefined(target))
	}
	return all, nil
}

// packageUse is the clean projects that find one package.
type packageUse struct {
	*Result
	*cmakePackage
	consumers []*Consumer
	// named are the targets in the package's own folder.
	named []*importedTarget
	// undefined are the package's exported targets that it does not define.
	undefined []*importedTarget
	// unknown are the targets that the link interfaces name and nothing defines.
	unknown []string
	runs    int
}

// mostRuns bounds the search for the targets that CMake refuses.
const mostRuns = 500

func (u *packageUse) judge(strays []*importedTarget) error {
	var targets []*importedTarget
	for _, target := range u.targets {
		if !slices.ContainsFunc(targets, func(other *importedTarget) bool { return other.name == target.name }) {
			targets = append(targets, target)
		}
	}
	own := slices.DeleteFunc(slices.Clone(targets), func(target *importedTarget) bool { return slices.Contains(strays, target) })
	u.named = own
	undefined, err := u.use(targets, "")
	for _, target := range undefined {
		if err != nil || !target.exported || !slices.Contains(own, target) {
			continue
		}
		left := []*importedTarget{target}
		if u.hasComponents {
			left, err = u.use(left, target.name[strings.LastIndexByte(target.name, ':')+1:])
		}
		u.undefined = append(u.undefined, left...)
	}
	return err
}

func (u *packageUse) newConsumer(target *importedTarget) *Consumer {
	return &Consumer{Name: target.name, Kind: CMake, File: target.file, Config: u.config}
}

// notDefined is certain only if no package file could load the target's file under some condition.
func (u *packageUse) notDefined(target *importedTarget) *Consumer {
	c, name := u.newConsumer(target), strings.TrimSuffix(filepath.Base(target.file.Name), ".cmake")
	for _, file := range u.Files {
		if file != target.file && strings.HasSuffix(file.Name, ".cmake") {
			if text, _ := u.Text(file.Path); strings.Contains(text, name+".cmake") || file == u.config && computedInclude().MatchString(text) {
				c.Doubt = "find_package does not define it by default"
			}
		}
	}
	if c.Doubt == "" {
		c.fail(Failure{Step: NoPackageFile})
	}
	return c
}

var computedInclude = memo.Regexp(`(?i)include\s*\([^)]*\$\{[^/)]*(\.cmake|"?\s*(OPTIONAL\s*)?\))`)

// use makes a consumer of each target that the package defines, and returns the others.
func (u *packageUse) use(targets []*importedTarget, component string) (undefined []*importedTarget, err error) {
	dir, err := os.MkdirTemp(u.Scratch(), "cmake")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	u.runs++
	plan, err := u.projects.Configure(u.ctx, dir, u.commands(targets, component))
	considered, unloaded := os.ReadFile(filepath.Join(dir, loadedFile))
	refusal, refused := errors.AsType[*cmakeparse.ConfigureError](err)
	switch {
	case err == nil:
		return u.linkAll(plan, targets, strings.Split(string(considered), ";"))
	case u.ctx.Err() != nil:
		return nil, u.ctx.Err()
	case !refused || u.runs > mostRuns:
		u.giveUp(targets, func(c *Consumer) { c.Doubt = err.Error() })
		return nil, nil
	case component != "" && unloaded != nil:
		return targets, nil
	case unloaded == nil && u.learnUnknown(refusal.Output):
		return u.use(targets, component)
	case unloaded == nil && len(targets) > 1:
		// An error of the generate step need not say which program meets it.
		first, err := u.use(targets[:len(targets)/2], component)
		if err != nil {
			return nil, err
		}
		second, err := u.use(targets[len(targets)/2:], component)
		return append(first, second...), err
	}
	u.giveUp(targets, func(c *Consumer) {
		if f := u.refusal(refusal.Output); unloaded != nil && u.hasComponents && asksForComponent().MatchString(f.Detail) {
			c.Doubt = "find_package needs to be given components"
		} else {
			c.fail(f)
		}
	})
	return nil, nil
}

var asksForComponent = memo.Regexp(`(?i)(at least one|no|without|specify|requires?) (\w+ )?components?`)

// giveUp settles the package's own exported targets, or if it has none, the package itself.
func (u *packageUse) giveUp(targets []*importedTarget, settle func(*Consumer)) {
	anyExported := slices.ContainsFunc(targets, func(target *importedTarget) bool { return target.exported && slices.Contains(u.named, target) })
	targets = slices.DeleteFunc(slices.Clone(targets), func(target *importedTarget) bool {
		return anyExported && !target.exported || len(targets) > 1 && len(u.named) > 0 && !slices.Contains(u.named, target)
	})
	if len(targets) == 0 {
		targets = []*importedTarget{{name: u.name, file: u.config}}
	}
	for _, target := range targets {
		c := u.newConsumer(target)
		settle(c)
		u.consumers = append(u.consumers, c)
	}
}

const (
	// loadedFile is written once the package has loaded. It lists the package files that a search of the prefix meets.
	loadedFile = "loaded"
	// unknownMark is the folder of a shared library that stands in for a target. Unlike any other kind, it shows on the
	// line even where CMake meets it only behind another shared library's PRIVATE edge, and fails there too.
	unknownMark = "/linkgraph-unknown-%d-target"
)

func bracket(text string) string { return "[=====[" + text + "]=====]" }

func (u *packageUse) commands(targets []*importedTarget, component string) string {
	var out strings.Builder
	if component != "" {
		component = " COMPONENTS " + component
	}
	// No package has the version that the first search asks for, so that it loads nothing.
	fmt.Fprintf(&out, `list(PREPEND CMAKE_PREFIX_PATH %[2]s)
find_package(%[1]s 987654321 EXACT CONFIG QUIET NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH PATHS %[2]s)
set(linkgraph_name %[1]s)
set(linkgraph_considered "${${linkgraph_name}_CONSIDERED_CONFIGS}")
set(${linkgraph_name}_DIR %[3]s CACHE PATH "" FORCE)
if(CMAKE_FIND_ROOT_PATH)
  list(APPEND CMAKE_FIND_ROOT_PATH %[2]s)
endif()
find_package(%[1]s CONFIG REQUIRED%[4]s)
file(WRITE "${CMAKE_BINARY_DIR}/%[5]s" "${linkgraph_considered}")
`, bracket(u.name), bracket(u.Stage.Path(u.prefixOf(u.config))), bracket(u.Stage.Path(filepath.Dir(u.config.Path))), component, loadedFile)
	for i, name := range u.unknown {
		fmt.Fprintf(&out, "add_library(%[1]s SHARED IMPORTED)\nset_property(TARGET %[1]s PROPERTY IMPORTED_LOCATION %[2]s/libunknown%[3]d.so)\n", bracket(name), fmt.Sprintf(unknownMark, i), i)
	}
	for i, target := range targets {
		fmt.Fprintf(&out, "if(TARGET %[1]s)\nadd_executable(linkgraph%[2]d main.c)\ntarget_link_libraries(linkgraph%[2]d PRIVATE %[1]s)\nendif()\n", target.name, i)
	}
	return out.String()
}

var innerPrefix = memo.Regexp(`^(.+?)/(lib\w*(/[^/]+)?|share)/cmake/[^/]+/[^/]+$`)

// prefixOf allows for a prefix inside a real one, such as /usr/lib/llvm-14.
func (r *Result) prefixOf(config *install.File) string {
	if m := innerPrefix().FindStringSubmatch(config.Name); m != nil && !r.Predicted && m[1] != "lib" {
		return filepath.Join(r.Prefix, m[1])
	}
	return r.Prefix
}

// linkAll replays the programs of a project that configured.
func (u *packageUse) linkAll(plan *build.Plan, targets []*importedTarget, considered []string) (undefined []*importedTarget, err error) {
	searched := slices.ContainsFunc(considered, func(path string) bool { return u.At(u.Stage.Cut(path)) == u.At(u.config.Path) })
	programs := map[string]*build.Product{}
	for _, p := range plan.Products {
		programs[p.Target.Name] = p
	}
	var consumers []*Consumer
	var products []*build.Product
	for i, target := range targets {
		if p := programs[fmt.Sprint("linkgraph", i)]; p != nil {
			consumers, products = append(consumers, u.newConsumer(target)), append(products, p)
		} else {
			undefined = append(undefined, target)
		}
	}
	err = objfile.InParallel(u.ctx, len(consumers), func(i int) error { return u.linkOne(consumers[i], plan, products[i]) })
	if len(consumers) == 0 && u.runs == 1 && !slices.ContainsFunc(u.named, func(target *importedTarget) bool { return target.exported }) {
		consumers = []*Consumer{u.newConsumer(&importedTarget{name: u.name, file: u.config})}
	}
	for _, c := range consumers {
		if !searched && u.Predicted {
			c.fail(Failure{Step: NotSearched})
		} else if !searched {
			c.fail(Failure{Step: NotSearched, Problem: linker.Problem{Doubt: "its users may be meant to name its folder"}})
		}
	}
	u.consumers = append(u.consumers, consumers...)
	return undefined, err
}

func (u *packageUse) linkOne(c *Consumer, plan *build.Plan, p *build.Product) error {
	at := slices.IndexFunc(p.Units, func(unit *build.Unit) bool { return unit.Source == filepath.Join(plan.SourceDir, "main.c") })
	if p.Link == nil || at < 0 {
		c.Doubt = "the link command of a consumer cannot be read"
		return nil
	}
	if compile, err := plan.History.Command(p.Units[at]); err == nil {
		c.options = func() []string { return includeOptions(compile.Args) }
	}
	command := build.Command{Dir: p.Link.Dir}
	for _, arg := range p.Link.Args {
		command.Args = append(command.Args, u.Stage.Cut(arg))
		if library := u.installedLibrary(p.Link.Dir, u.Stage.Cut(arg)); library != nil && c.Libraries == nil && !strings.HasPrefix(arg, "-") {
			c.Libraries = append(c.Libraries, library)
		}
	}
	for i, name := range u.unknown {
		if slices.ContainsFunc(command.Args, func(arg string) bool { return strings.Contains(arg, fmt.Sprintf(unknownMark, i)) }) {
			c.fail(Failure{Step: UnknownTarget, Problem: linker.Problem{Name: name}})
		}
	}
	if len(c.Failures) > 0 {
		return nil
	}
	for _, unit := range slices.Delete(slices.Clone(p.Units), at, at+1) {
		if err := u.compile(plan, unit); err != nil {
			c.Doubt = "a source that it adds to its users cannot be compiled: " + u.Stage.Cut(err.Error())
			return u.ctx.Err()
		}
	}
	if err := u.link(c, command, filepath.Clean(p.Units[at].Object)); err != nil || c.Link == nil || len(c.Link.Problems) > 0 {
		return err
	}
	output := fspath.Absolute(p.Link.Dir, p.Output)
	u.programs.Store(output, c.Link.Output)
	return u.start(c, output, "")
}

// includeOptions keeps what tells the preprocessor where to look and what is defined, each as one word.
func includeOptions(args []string) (options []string) {
	for i, arg := range args {
		switch {
		case slices.Contains([]string{"-isystem", "-I", "-D"}, arg) && i+1 < len(args):
			options = append(options, arg+args[i+1])
		case strings.HasPrefix(arg, "-I") || strings.HasPrefix(arg, "-D") || strings.HasPrefix(arg, "-isystem"):
			options = append(options, arg)
		}
	}
	return lists.Unique(options)
}
