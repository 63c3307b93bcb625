package cmakeparse_test

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"linkgraph/cmakeparse"
	"linkgraph/graph/build"
)

const linksByEnvironment = libraryAndProgram + "\ntarget_link_libraries(app PRIVATE $ENV{EXTRA_LIBRARY})"

func TestPresetEnvironment(t *testing.T) {
	each(t, func(p *project) {
		p.needs("3.23")
		p.write("presets/base.json", `{"version": 4, "configurePresets": [
  {"name": "base", "hidden": true, "binaryDir": "${sourceParentDir}/build", "environment": {"EXTRA_LIBRARY": "-l$env{NAME}", "NAME": "dl", "GONE": "1"}},
  {"name": "other", "inherits": "base", "cacheVariables": {"KIND": "other"}}]}`)
		p.write("CMakePresets.json", "\ufeff"+`{"version": 4, "include": ["presets/base.json"]}`)
		p.write("CMakeUserPresets.json", `{"version": 4, "configurePresets": [
  {"name": "unused", "inherits": "base", "cacheVariables": {"NEVER_SET": true}},
  {"name": "m", "inherits": ["base"], "environment": {"NAME": "${presetName}", "GONE": null}, "cacheVariables": {"KIND": {"type": "STRING", "value": "mine"}}}]}`)
		p.start(linksByEnvironment, "--preset", "m")
		p.edit("")
		tree := p.load()
		equal(p, "variables", tree.Plan().Env, []string{"EXTRA_LIBRARY=-lm", "NAME=m"})
		equal(p, "edges", edges(tree, "app"), "PRIVATE lib, PRIVATE -lm")
		equal(p, "watched", slices.Contains(tree.Watched(), p.source+"/presets/base.json"), true)
	}, ninja)
}

func TestAnotherEnvironmentPutsTargetsInDoubt(t *testing.T) {
	for name, compared := range map[string]string{"never matched": "", "matched before": "-lm"} {
		t.Run(name, func(t *testing.T) {
			p := alone(t)
			t.Setenv("EXTRA_LIBRARY", "-lm")
			p.start(linksByEnvironment)
			t.Setenv("EXTRA_LIBRARY", compared)
			tree := p.load()
			app := p.product(tree, "app")
			equal(t, "the tree's own command", slices.Contains(app.Link.Args, "-lm"), true)
			equal(t, "doubt while up to date", doubtOf(tree, "app"), "")
			equal(t, "caveat", len(tree.Caveats) > 0, compared == "")

			t.Setenv("EXTRA_LIBRARY", "")
			p.edit("")
			for range 2 {
				tree = p.load()
				equal(t, "doubts", []bool{doubtOf(tree, "app") != "", doubtOf(tree, "lib") != ""}, []bool{true, false})
				equal(t, "caveats", len(tree.Caveats), 1)
			}
			p.configure()
			equal(t, "caveats once the tree agrees", len(p.load().Caveats), 0)
		})
	}
}

func TestACopyThatFailsIsNoFaultOfTheListfiles(t *testing.T) {
	p := alone(t)
	t.Setenv("SDK", "1")
	p.start(libraryAndProgram + "\nif(NOT \"$ENV{SDK}\")\nmessage(FATAL_ERROR \"set SDK\")\nendif()")
	t.Setenv("SDK", "")
	p.load()
	tree := p.load()
	equal(t, "runs", p.runs, 1)
	equal(t, "inferred", edge(p, tree, "app", "lib").Inferred, true)
	equal(t, "says why", strings.Contains(tree.Caveats[0], "set SDK") && !tree.Stale, true)
	p.edit("")
	equal(t, "stale after an edit", p.load().Stale, true)
	t.Setenv("SDK", "1")
	equal(t, "caveats in the right environment", len(p.load().Caveats), 0)
	p.edit("message(FATAL_ERROR broken)")
	p.refuses(cmakeparse.Options{}, "broken")
}

func TestCompilerNamedWithoutAFolder(t *testing.T) {
	p, bin, path := alone(t), t.TempDir(), os.Getenv("PATH")
	compiler, err := exec.LookPath("cc")
	must(t, err)
	must(t, os.Symlink(compiler, bin+"/cc"))
	t.Setenv("PATH", bin+":"+path)
	p.start(libraryAndProgram, "-DCMAKE_C_COMPILER=cc", "-DMINE=kept")
	p.configure("-DCMAKE_C_COMPILER=cc")
	t.Setenv("PATH", path)
	p.edit("")
	tree := p.load()
	equal(t, "setting", tree.CacheValue("MINE"), "kept")
	equal(t, "driver", p.product(tree, "app").Link.Args[0], bin+"/cc")
}

func doubtOf(tree *cmakeparse.Tree, name string) string {
	products := tree.Plan().Products
	return products[slices.IndexFunc(products, func(p *build.Product) bool { return p.Target.Name == name })].Doubt
}
