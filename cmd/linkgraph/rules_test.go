package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/tools/txtar"
)

const (
	fixturesDir  = "../../testdata/rules"
	examplesFile = "rules.txtar"
	rulesPage    = "../../docs/rules.md"
	howToUpdate  = "run `go test ./cmd/linkgraph -run TestRules -update`"
)

// TestRules holds each fixture's findings against the real toolchain. The script named after a rule
// also gives that rule's example.
func TestRules(t *testing.T) {
	examples := &exampleBook{entries: ruleEntries(ruleExamples)}
	if *update {
		t.Cleanup(func() { keepCurrent(t, examplesFile, examples.format()) })
	}
	seed := seedTree(t)
	testscript.Run(t, testscript.Params{
		Dir: fixturesDir,
		Setup: func(env *testscript.Env) error {
			env.Values[fixtureKey{}] = &fixture{seed: seed}
			env.Setenv("XDG_CACHE_HOME", filepath.Join(seed, "cache"))
			env.Setenv("LC_ALL", "C")
			return os.Mkdir(filepath.Join(env.WorkDir, ".git"), 0o755)
		},
		Condition: scriptCondition,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"configure": onFixture((*fixture).configure),
			"mingw":     onFixture((*fixture).mingw),
			"compile":   onFixture((*fixture).compile),
			"finds":     onFixture((*fixture).finds),
			"confirm":   onFixture((*fixture).confirm),
			"replace":   onFixture((*fixture).replace),
			"patched":   onFixture((*fixture).patched),
			"doubts":    onFixture((*fixture).doubts),
			"packages":  onFixture((*fixture).packages),
			"crosses":   onFixture((*fixture).crosses),
			"audits":    audits,
			"mends":     mends,
			"example":   examples.record,
			"exits":     exits,
			"jsonkeys":  jsonKeys,
		},
	})
}

// exampleBook is what `linkgraph rules` shows.
type exampleBook struct {
	mu      sync.Mutex
	entries []ruleEntry
}

var (
	placeCount     = regexp.MustCompile(`\d+ places`)
	cmakeArguments = regexp.MustCompile(`(To reproduce: cmake) .*`)
)

// record holds the last output against the example of the rule that the script is named after.
func (b *exampleBook) record(ts *testscript.TestScript, _ bool, _ []string) {
	text := ts.ReadFile("stdout")
	// Only the finding is shown, which matrix and package print under a table.
	output, rest, _ := strings.Cut(text, "\n\n")
	if !strings.Contains(output, "["+strings.TrimPrefix(ts.Name(), auditPrefix)+"]") {
		output, _, _ = strings.Cut(rest, "\n\n")
	}
	output = cmakeArguments.ReplaceAllString(output, "$1 ...")
	output = placeCount.ReplaceAllString(strings.ReplaceAll(output, ts.MkAbs("."), "/src"), "N places") + "\n"
	name, isAudit := strings.CutPrefix(ts.Name(), auditPrefix)
	var input string
	if isAudit {
		input = ts.ReadFile("make.sh")
	} else {
		input = ts.ReadFile("CMakeLists.txt")
	}
	_, _ = fmt.Fprint(ts.Stdout(), text) // for the script's next line

	b.mu.Lock()
	defer b.mu.Unlock()
	for i := range b.entries {
		entry := &b.entries[i]
		switch {
		case entry.Name != name:
			continue
		case !strings.Contains(output, "["+entry.Name+"]"):
			ts.Fatalf("the example does not show its rule")
		case *update:
			entry.Example, entry.Output = input, output
		case entry.Example != input || entry.Output != output:
			ts.Fatalf("%s is stale; %s\nit has:\n%s\nbut the output is:\n%s", examplesFile, howToUpdate, entry.Output, output)
		}
		return
	}
	ts.Fatalf("no rule is named %s", ts.Name())
}

func (b *exampleBook) format() string {
	archive := &txtar.Archive{Comment: []byte("Written from testdata/rules. To renew it, " + howToUpdate + ".\n")}
	for _, e := range b.entries {
		archive.Files = append(archive.Files,
			txtar.File{Name: e.Name + "/input", Data: []byte(e.Example)}, txtar.File{Name: e.Name + "/output", Data: []byte(e.Output)})
	}
	return string(txtar.Format(archive))
}

const rulesIntro = `# Rules

Each finding ends with the name of its rule. ` + "`linkgraph rules RULE`" + ` prints that rule's section of this page.

Each example is a project in [testdata/rules](../testdata/rules), where its sources are, checked once its objects are compiled; for a rule of [audit](audit.md) it is a script, and what it makes is audited. The projects of [package](package.md) are installed in /src/prefix. The output is real, except that the project's folder is shown as /src, the number of places searched as N, and the arguments of cmake as dots. A test then builds and runs the project to confirm the verdict, and does the same for a near miss that must stay silent.

This page is generated. To renew it, ` + howToUpdate + `.

| Rule | Cause |
|---|---|
`

// A word that Markdown could misread, or that a reader might copy.
var codeWord = regexp.MustCompile(`(^|[ (])(-z \w+|--?[A-Za-z][\w=-]*|\w*_\w+(?:\.\w+)*)`)

var patchLine = regexp.MustCompile(`(?m)^ +\d+ [-+] `)

func TestRulesPage(t *testing.T) {
	// From disk, since TestRules may just have rewritten what this program embeds.
	examples, err := os.ReadFile(examplesFile)
	if err != nil {
		t.Fatal(err)
	}
	markdown := func(prose string) string { return codeWord.ReplaceAllString(prose, "$1`$2`") }
	var index, sections strings.Builder
	for _, e := range ruleEntries(examples) {
		file, language, nearMiss := e.Name+".txtar", "cmake", "\nfinds\n"
		if e.Command == "audit" {
			file, language, nearMiss = auditPrefix+file, "sh", " --\n"
		}
		if e.Command == "package" {
			nearMiss = "\npackages\n"
		}
		archive, err := txtar.ParseFile(filepath.Join(fixturesDir, file))
		if err != nil {
			t.Fatal(err)
		}
		script := archive.Comment
		if e.Explanation == "" || e.Output == "" || !strings.Contains(string(script), "\nexample\n") || !strings.Contains(string(script), nearMiss) {
			t.Errorf("%s needs an explanation, and a fixture with an example and a near miss", e.Name)
		}
		if patchLine.MatchString(e.Output) && !strings.Contains(string(script), "\npatched") {
			t.Errorf("the example of %s shows a patch, which its fixture must apply with `patched`", e.Name)
		}
		purpose, _, _ := strings.Cut(strings.TrimPrefix(string(script), "# "), "\n")
		fmt.Fprintf(&index, "| [`%s`](#%[1]s) | %s |\n", e.Name, markdown(e.Summary))
		fmt.Fprintf(&sections, "\n## %s\n\n%s\n\n%s\n\n[Example](../testdata/rules/%s): %s\n\n```%s\n%s```\n\n```\n%s```\n",
			e.Name, markdown(e.Summary), markdown(e.Explanation), file, markdown(purpose), language, e.Example, e.Output)
	}
	keepCurrent(t, rulesPage, rulesIntro+index.String()+sections.String())
}

func keepCurrent(t *testing.T, path, want string) {
	t.Helper()
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if got, _ := os.ReadFile(path); string(got) != want {
		t.Errorf("%s is stale; %s", path, howToUpdate)
	}
}
