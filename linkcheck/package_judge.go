package linkcheck

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/cmakeparse"
	"linkgraph/graph/build"
	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/consumer"
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/install"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/patch"
	"linkgraph/linkcheck/internal/replay"
	rules "linkgraph/linkcheck/internal/rules/link"
	"linkgraph/linkcheck/internal/rules/packaging"
)

// judgedPackage holds no mapped memory.
type judgedPackage struct {
	Installed
	// Report has the consumers and what was not judged.
	Report
	diagnoses []rules.Diagnosis
	// borrowed names the targets whose borrowed objects are behind a failure.
	borrowed []string
}

// judgePackage takes the replay of the tree or of a trial patch, which has edited these files.
func (c *Checker) judgePackage(ctx context.Context, result *replay.Result, read func(string) (string, error), edited map[string]string) (*judgedPackage, error) {
	if result.Plan.ForWindows {
		judged := &judgedPackage{}
		judged.omit(OmittedConsumer, errWindowsPackage.Error(), nil, []string{result.Plan.BuildDir})
		return judged, nil
	}
	installing, err := cmakeparse.Installation(result.Plan)
	if err != nil {
		return nil, err
	}
	texts := map[string]string{}
	maps.Copy(texts, c.edited)
	maps.Copy(texts, edited)
	editor := patch.NewEditor(result.Plan, read)
	editor.Condition = c.condition
	for exact := []string{}; ; {
		tree := install.Predict(result, installing, c.installing.Components, texts)
		if c.installing.Prefix != "" {
			if tree, err = install.Read(ctx, c.installing.Prefix, c.store, result, installing); err != nil {
				return nil, err
			}
		}
		judged, err := judgeInstalled(ctx, tree, c.store, c.options, editor)
		if err != nil {
			return nil, err
		}
		known := len(exact)
		if exact = lists.Unique(append(exact, judged.borrowed...)); len(exact) == known {
			return judged, nil
		}
		if result, err = c.replay(ctx, result.Plan, exact...); err != nil {
			return nil, err
		}
	}
}

func judgeInstalled(ctx context.Context, tree *install.Tree, store *objfile.Store, options Options, editor *patch.Editor) (*judgedPackage, error) {
	if err := options.validateLinker(); err != nil {
		return nil, err
	}
	used, err := consumer.Run(ctx, tree, store, consumer.Options{Linker: linker.Kind(options.Linker), HostLibraries: options.HostLibraries})
	if err != nil {
		return nil, err
	}
	defer func() { _ = used.Close() }()
	found, err := packaging.Diagnose(ctx, used, editor)
	if err != nil {
		return nil, err
	}
	judged := &judgedPackage{Installed: describeInstalled(tree), diagnoses: found.Diagnoses, borrowed: used.Borrowed()}
	for _, c := range used.Consumers {
		if !c.Extra {
			judged.addConsumer(c)
			judged.Closures = append(judged.Closures, consumerClosure(tree, c))
		}
	}
	judged.omitScripts(tree.Scripts, editor)
	for _, reason := range slices.Sorted(maps.Keys(found.Unread)) {
		judged.omit(OmittedHeaders, strings.Clone(reason), lists.Sorted(found.Unread[reason]), nil)
	}
	if len(tree.Unread) > 0 {
		judged.omit(OmittedFolder, "it cannot be read", tree.Unread, nil)
	}
	return judged, nil
}

var consumerOutcomes = map[replay.Outcome]Outcome{replay.Unknown: Unknown, replay.Passes: Passes, replay.Fails: Fails}

func (j *judgedPackage) addConsumer(c *consumer.Consumer) {
	outcome, reason := c.Outcome()
	v := Consumer{Name: c.Name, Kind: string(c.Kind), Verdict: consumerOutcomes[outcome], Reason: strings.Clone(reason)}
	if j.Consumers = append(j.Consumers, v); v.Verdict == Unknown {
		j.omit(OmittedConsumer, v.Reason, []string{v.Name}, nil)
	}
}

func (j *judgedPackage) omitScripts(scripts []build.InstallScript, editor *patch.Editor) {
	places := lists.Distinct(scripts, func(script build.InstallScript) string {
		at := editor.Locate(editor.Site(script.Rule))
		return fmt.Sprintf("%s:%d", at.File, at.Line)
	})
	if len(places) > 0 {
		j.omit(OmittedScript, "linkgraph runs no install script", places, nil)
	}
}

func describeInstalled(tree *install.Tree) Installed {
	described := Installed{Prefix: tree.Prefix, SearchedByLoader: len(tree.SearchedDirs()) > 0, FileCount: len(tree.Files), Binaries: []Binary{}}
	for _, file := range tree.Files {
		target := tree.At(file.Path)
		if target == nil || !target.Executable && !target.IsLibrary() {
			continue
		}
		binary := Binary{Path: file.Name, Component: file.Component}
		switch opened := tree.Binary(target).(type) {
		case *objfile.Module:
			binary.RunPath = objfile.Owned(install.RunPath(opened))
		case *objfile.Archive:
		default:
			continue
		}
		if target != file {
			binary.Link, binary.RunPath = filepath.Base(target.Name), nil
		}
		described.Binaries = append(described.Binaries, binary)
	}
	return described
}

// addTo adds all but the findings.
func (j *judgedPackage) addTo(report *Report) {
	report.Consumers = append([]Consumer{}, j.Consumers...)
	for _, o := range j.NotJudged {
		report.omit(o.Kind, o.Reason, o.Targets, o.Trees)
	}
}

// result takes the findings of the build that keep it from being installed.
func (j *judgedPackage) result(failures []finding.Finding) *Package {
	result := &Package{Report: *newReport(failures), Installed: j.Installed}
	for _, d := range j.diagnoses {
		result.Findings = append(result.Findings, d.Finding)
	}
	slices.SortStableFunc(result.Findings, diag.Compare)
	j.addTo(&result.Report)
	return result
}
