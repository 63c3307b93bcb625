package report

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"linkgraph/linkcheck"
	"linkgraph/linkcheck/finding"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// awkward is a project below its repository's root, with a name and a text that need every escape.
func awkward(t *testing.T) *Result {
	const name, text = "a:b, é#%.cmake", "\ufeff#[[é😀]] link(a PRIVATE b)\r\n"
	root := t.TempDir()
	must(t, os.Mkdir(filepath.Join(root, ".git"), 0o755))
	must(t, os.Mkdir(filepath.Join(root, "src"), 0o755))
	must(t, os.WriteFile(filepath.Join(root, "src", name), []byte(text), 0o644))
	at := finding.Location{File: name, Line: 1, Column: strings.Index(text, "link") + 1}
	outside := finding.Related{Message: "here", Location: finding.Location{File: "/opt/x y.cmake", Line: 3}}
	return &Result{SourceDir: filepath.Join(root, "src"), Caveats: []string{"inferred"}, Report: linkcheck.Report{Findings: []finding.Finding{{
		Rule: "non-pic-code", Severity: finding.Error, Message: "100%\n::error::\x1b", Location: &at, Related: []finding.Related{outside, outside},
		Fixes: []finding.Fix{{Title: "edit", Edits: []finding.Edit{
			{Location: at, Offset: strings.Index(text, "PRIVATE"), Length: len("PRIVATE"), Text: "PUBLIC"},
			{Location: at, Offset: len(text), Text: "more()\r\n"},
		}}, {Title: "think"}},
	}, {Rule: "host-driver", Severity: finding.Note, Message: "nowhere"}}}}
}

// officialSchema comes from go-sarif, which holds it as an unexported raw string.
func officialSchema(t *testing.T) *jsonschema.Schema {
	dir, err := exec.Command("go", "list", "-f", "{{.Dir}}", reflect.TypeFor[sarif.Report]().PkgPath()).Output()
	must(t, err)
	source, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(dir)), "schema.go"))
	must(t, err)
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(strings.Split(string(source), "`")[1]))
	must(t, err)
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	must(t, compiler.AddResource(sarifSchema, document))
	schema, err := compiler.Compile(sarifSchema)
	must(t, err)
	return schema
}

func TestSARIFFitsTheSchema(t *testing.T) {
	schema := officialSchema(t)
	treeless := &Result{Report: linkcheck.Report{
		Findings:  []finding.Finding{{Rule: "non-pic-code", Severity: finding.Warning, Message: "m", Files: []string{"a:b/lib x.so"}}},
		NotJudged: []linkcheck.Omission{{Kind: linkcheck.OmittedTree, Trees: []string{"/b"}, Reason: "r"}},
	}}
	for _, result := range []*Result{awkward(t), treeless, {}} {
		var out bytes.Buffer
		must(t, result.WriteSARIF(&out, "1.0"))
		log, err := jsonschema.UnmarshalJSON(&out)
		must(t, err)
		must(t, schema.Validate(log))
	}
}

func TestSARIFPlaces(t *testing.T) {
	var out bytes.Buffer
	must(t, awkward(t).WriteSARIF(&out, "1.0"))
	var log sarifLog
	must(t, json.Unmarshal(out.Bytes(), &log))
	result, file := log.Runs[0].Results[0], sarifArtifact{"src/a:b,%20%C3%A9%23%25.cmake", sarifRoot}
	expect(t, log.Runs[0].Tool.Driver.Rules[result.RuleIndex].ID, "non-pic-code")
	expect(t, result.RelatedLocations[0].Physical.Artifact.URI, "file:///opt/x%20y.cmake")
	if got := result.Locations[0].Physical; got != (sarifPhysical{file, sarifRegion{StartLine: 1, StartColumn: 10}}) {
		t.Errorf("location: %+v", got)
	}
	want := []sarifFix{{sarifText{"edit"}, []sarifChange{{file, []sarifReplacement{
		{sarifRegion{1, 17, 1, 24}, sarifText{"PUBLIC"}}, {sarifRegion{2, 1, 2, 1}, sarifText{"more()\r\n"}},
	}}}}}
	if !reflect.DeepEqual(result.Fixes, want) || !strings.HasSuffix(result.Message.Text, "fix: think") {
		t.Errorf("fixes: %+v", result)
	}
}

func TestGitHub(t *testing.T) {
	var out strings.Builder
	must(t, awkward(t).WriteGitHub(&out))
	commands, _, _ := strings.Cut(out.String(), "1 error")
	expect(t, commands, `
::error file=src/a%3Ab%2C é#%25.cmake,line=1,col=10,title=linkgraph%3A non-pic-code::100%25%0A::error::\x1b%0A/opt/x y.cmake:3: here%0A/opt/x y.cmake:3: here%0Afix: edit
::notice title=linkgraph%3A host-driver::nowhere
`)
}
