// Package linkcheck predicts which targets of a build tree will fail to link or to start, and why.
package linkcheck

import (
	"context"
	"fmt"
	"slices"

	"linkgraph/cmakeparse"
	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/patch"
	"linkgraph/linkcheck/internal/replay"
	"linkgraph/linkcheck/internal/rules"
	"linkgraph/linkcheck/internal/tidy"
)

// Options say what to check.
type Options struct {
	// Targets limits the report to these targets and what they link. Empty means all.
	Targets []string
	// Linker is bfd, gold, lld or mold. Empty means the one on each link line.
	Linker string
	// HostLibraries are patterns for SONAMEs that the running machine supplies, as it does GPU drivers.
	HostLibraries []string
	// Tidy makes Check add notes on edges that could go or be PRIVATE.
	Tidy bool
	// Progress is called, never concurrently, after each link is replayed, if any is. It may be nil.
	Progress func(done, total int, target string)
}

// Check reports what will fail. An error means that the tree could not be analysed.
func Check(ctx context.Context, tree *cmakeparse.Tree, options Options) (report *Report, err error) {
	memory := newMemory(tree, options)
	if !options.Tidy {
		if report = memory.recall(); report != nil {
			return report, nil
		}
	}
	err = analyse(ctx, tree, options, func(a *analysis) error {
		report = a.report()
		if !options.Tidy {
			memory.keep(report, a.Store)
			return nil
		}
		notes, err := tidy.Notes(ctx, a.Result, patch.NewEditor(tree.Plan(), readText), a.selected)
		report.Findings = append(report.Findings, notes...)
		return err
	})
	return report, err
}

// analysis is a forecast with its causes. It points into mapped files, so it lives only within analyse.
type analysis struct {
	*replay.Result
	diagnoses []rules.Diagnosis
	// selected is nil when every target is.
	selected map[string]bool
}

func analyse(ctx context.Context, tree *cmakeparse.Tree, options Options, use func(*analysis) error) error {
	store := &objfile.Store{}
	defer store.Close()
	return request{tree: tree, options: options, store: store, read: readText}.run(ctx, use)
}

// request is one tree to analyse.
type request struct {
	tree    *cmakeparse.Tree
	options Options
	store   *objfile.Store
	read    func(listfile string) (string, error)
	// unpatched is the real tree when tree is a preview.
	unpatched *cmakeparse.Tree
}

func (r request) run(ctx context.Context, use func(*analysis) error) error {
	kind := linker.Kind(r.options.Linker)
	if kind != "" && !slices.Contains(linker.Kinds, kind) {
		return fmt.Errorf("unknown linker %q; choose from %v", kind, linker.Kinds)
	}
	selected, err := selectTargets(r.tree, r.options.Targets)
	if err != nil {
		return err
	}
	return objfile.Guard(func() error {
		f, err := replay.Run(ctx, r.tree.Plan(), r.store, replay.Options{
			Linker: kind, Progress: r.options.Progress, HostLibraries: r.options.HostLibraries, Unpatched: r.unpatched.Plan(),
		})
		if err != nil {
			return err
		}
		if len(f.Links) > 0 && !slices.ContainsFunc(f.Links, func(link *replay.Link) bool { return link.Unanalysed == "" }) {
			return fmt.Errorf("cannot analyse %s: %s", f.Links[0].Target.Name, f.Links[0].Unanalysed)
		}
		diagnoses, err := rules.Diagnose(ctx, f, patch.NewEditor(r.tree.Plan(), r.read), selected)
		if err != nil {
			return err
		}
		// A trial shares its store with earlier ones, during which anything may have been saved.
		if r.unpatched == nil && slices.ContainsFunc(diagnoses, func(d rules.Diagnosis) bool { return d.Severity == finding.Error }) && rewritten(r.store) {
			return objfile.ErrChanged
		}
		return use(&analysis{Result: f, diagnoses: diagnoses, selected: selected})
	})
}

func (a *analysis) report() *Report {
	report := &Report{Findings: []finding.Finding{}, Targets: []Verdict{}}
	byTarget := map[string][]*finding.Finding{}
	for i := range a.diagnoses {
		found := &a.diagnoses[i].Finding
		report.Findings = append(report.Findings, *found)
		for _, name := range found.Targets {
			byTarget[name] = append(byTarget[name], found)
		}
	}
	for _, link := range a.Links {
		if a.selected == nil || a.selected[link.Target.Name] {
			report.Targets = append(report.Targets, a.verdict(link, byTarget[link.Target.Name]))
		}
	}
	return report
}
