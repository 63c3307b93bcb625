package linkcheck

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/graph"
	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/fspath"
	"linkgraph/linkcheck/internal/replay"
)

// pending is what one tree's next build will do before an external project is linked.
type pending struct {
	// files holds, by file name, the targets whose outputs it will make or make again.
	files map[string]string
	// reconfigured and rebuilt are the external projects whose configure, or build or install, step is due.
	reconfigured, rebuilt map[*external]bool
}

// doubtPendingInputs sets the Doubt of each external product whose commands or libraries the outer build
// may change first, so that it neither passes nor fails for certain. Libraries are known by name, since
// they are often installed or copied on the way.
func doubtPendingInputs(ctx context.Context, all []*external) error {
	due := pending{files: map[string]string{}, reconfigured: map[*external]bool{}, rebuilt: map[*external]bool{}}
	for _, e := range all {
		if e.checker == nil {
			continue
		}
		// An owner comes before what it builds, so its own doubts are set before it is replayed.
		err := e.owner.withReplay(ctx, func(result *replay.Result) error {
			due.add(result, e.owner, all)
			return nil
		})
		for _, product := range e.checker.plan.Products {
			if err != nil {
				product.Doubt = cmp.Or(product.Doubt, "the tree that builds "+e.path+" cannot be analysed")
			}
			product.Doubt = cmp.Or(product.Doubt, due.doubt(e, product, all))
		}
	}
	return ctx.Err()
}

func (p pending) add(result *replay.Result, owner *Checker, all []*external) {
	for _, product := range result.Plan.Products {
		link := result.LinkOf(product.Target)
		settled := result.Objects.UpToDate(product) && result.Objects.Unproven(product) == "" && (link == nil || link.Verdict.Link == replay.Passes)
		if !settled && product.Target.Type != graph.Executable {
			p.files[libraryName(product.Output)] = product.Target.Name
		}
	}
	for _, e := range all {
		if e.owner == owner {
			due := func(step string) bool { return result.Objects.Due(e.stamp(step)) }
			p.reconfigured[e], p.rebuilt[e] = due("configure"), due("build") || due("install")
		}
	}
}

// stamp returns the file that marks a step as done. Multi-config generators have a folder for each configuration.
func (e *external) stamp(step string) string {
	dir := filepath.Join(e.StampDir, e.owner.tree.Config)
	if _, err := os.Stat(dir); err != nil {
		dir = e.StampDir
	}
	return filepath.Join(dir, e.Name+"-"+step)
}

func (p pending) doubt(e *external, product *build.Product, all []*external) string {
	lineage := map[*external]bool{}
	for at := e; at != nil; at = at.parent {
		lineage[at] = true
		if p.reconfigured[at] {
			return "the build will configure " + at.path + " again"
		}
	}
	for _, input := range foreignLibraries(product, e.checker.tree.BuildDir) {
		if target := p.files[libraryName(input)]; target != "" {
			return "the build will first make " + target + ", which " + e.path + " links"
		}
		for _, other := range all {
			if !lineage[other] && p.rebuilt[other] && other.mayMake(input) {
				return "the build will first make " + other.path + ", which " + e.path + " links"
			}
		}
	}
	return ""
}

// foreignLibraries returns the -l options of a link, and its files and -L folders outside its own tree.
func foreignLibraries(product *build.Product, buildDir string) (inputs []string) {
	if product.Link == nil {
		return nil
	}
	for _, arg := range product.Link.Args[1:] {
		arg = strings.TrimPrefix(arg, "-L")
		if !strings.HasPrefix(arg, "-") {
			arg = filepath.Clean(fspath.Absolute(product.Link.Dir, arg))
		}
		if strings.HasPrefix(arg, "-l") || filepath.IsAbs(arg) && !fspath.Within(buildDir, arg) {
			inputs = append(inputs, arg)
		}
	}
	return inputs
}

// libraryName gives z for -lz, -l:libz.a and /lib/libz.so.1.
func libraryName(input string) string {
	if name, ok := strings.CutPrefix(input, "-l"); ok && !strings.HasPrefix(name, ":") {
		return name
	}
	name, _, _ := strings.Cut(filepath.Base(strings.TrimPrefix(input, "-l:")), ".so")
	return strings.TrimPrefix(strings.TrimSuffix(name, ".a"), "lib")
}

// mayMake takes a project that was not read for the maker of anything in the outer build tree, and
// of a library that is named after it.
func (e *external) mayMake(input string) bool {
	name := libraryName(input)
	if e.checker == nil {
		return fspath.Within(e.top().owner.tree.BuildDir, input) || strings.EqualFold(libraryName(e.Name), name)
	}
	return slices.ContainsFunc(e.checker.plan.Products, func(product *build.Product) bool { return libraryName(product.Output) == name })
}
