// Package packaging explains what the consumers of an installed package meet, and warns of what they may. It has one
// rule to a file.
package packaging

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/consumer"
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/install"
	"linkgraph/linkcheck/internal/library"
	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/lookup"
	"linkgraph/linkcheck/internal/patch"
	"linkgraph/linkcheck/internal/rules/link"
)

// Rules describes the rules that only package reports.
func Rules() []*diag.Rule {
	return []*diag.Rule{
		packageFileFails, missingFindDependency, pkgConfigFails, notInstalled, missingInstallRPath, consumerLinkFails,
		declaredNotExported, foreignSymbols, notRelocatable, headerNeedsDependency, pkgConfigDisagrees,
	}
}

// cause is what a rule makes of a failure.
type cause struct {
	rule *diag.Rule
	// key is the same for the failures that make one finding.
	key      string
	describe func(group) finding.Finding
}

// group is the failures that share a cause. It is never empty.
type group []*consumer.Failure

// explanations are tried in order. The last takes whatever is left.
var explanations = []func(*pass, *consumer.Failure) *cause{
	explainPackageFile, explainUnknownTarget, explainPkgConfig, explainNotInstalled, explainRunPath, explainLoad, explainLink,
}

// pass is one run of the rules. It is not for concurrent use.
type pass struct {
	*consumer.Result
	ctx    context.Context
	editor *patch.Editor
	// project is zero if there is no build tree.
	project lookup.Project

	Findings
	providers      map[[2]string]*provider
	opened         map[string]library.Library
	listed, likely map[string][]string
	libraries      []*install.File
	// The fields below are filled on first use.
	prefixes, linked, optionDirs []string
	included                     map[string]bool
	offered                      *offered
}

// Findings is what the rules have to say.
type Findings struct {
	Diagnoses []link.Diagnosis
	// Unread gives the headers that were not looked at, by the reason.
	Unread map[string][]string
}

// Diagnose returns one finding for each cause, the worst first.
func Diagnose(ctx context.Context, result *consumer.Result, editor *patch.Editor) (Findings, error) {
	p := &pass{Result: result, ctx: ctx, editor: editor, libraries: result.Libraries(), Findings: Findings{Unread: map[string][]string{}}}
	if result.Build != nil {
		p.project = lookup.New(result.Build)
	}
	p.explainFailures()
	p.warnOfOtherCopies()
	p.warnOfPaths()
	p.warnOfDisagreement()
	p.warnOfLeaks()
	// What follows holds each library against the headers, which in a system's prefix are those of every package.
	if !p.Predicted && len(p.Headers) > mostHeaders {
		p.Unread[fmt.Sprintf("the prefix has more than %d", mostHeaders)] = p.namesOf(p.Headers)
	} else {
		p.warnOfForeignSymbols()
		p.warnOfHeaders()
	}
	slices.SortStableFunc(p.Diagnoses, func(a, b link.Diagnosis) int { return diag.Compare(a.Finding, b.Finding) })
	return p.Findings, ctx.Err()
}

const mostHeaders = 2000

func (p *pass) explainFailures() {
	type claim struct {
		*cause
		group group
	}
	var claims diag.Groups[claim]
	for _, c := range p.Consumers {
		for _, f := range c.Failures {
			var why *cause
			for i := 0; why == nil; i++ {
				why = explanations[i](p, f)
			}
			claimed, isNew := claims.Get(diag.Key{Rule: why.rule, Severity: severityOf(f), Cause: why.key})
			if claimed.group = append(claimed.group, f); isNew {
				claimed.cause = why
			}
		}
	}
	for _, claimed := range claims.List {
		p.write(claimed.rule, claimed.group, claimed.describe(claimed.group))
	}
}

func severityOf(f *consumer.Failure) finding.Severity {
	switch {
	case f.Load != nil && f.Load.Kind == loader.HostLibrary:
		return finding.Note
	case f.Doubt != "":
		return finding.Warning
	}
	return finding.Error
}

// write takes a finding whose Message is the reason alone.
func (p *pass) write(rule *diag.Rule, g group, found finding.Finding) {
	found.Severity, found.Phase = severityOf(g[0]), cmp.Or(found.Phase, finding.Link)
	found.Message, found.Targets = headline(g)+": "+found.Message, lists.Sorted(g.consumers())
	found.Symbols, found.Libraries, found.Files = lists.Sorted(found.Symbols), lists.Sorted(found.Libraries), lists.Sorted(found.Files)
	if doubt := g[0].Doubt; doubt != "" {
		found.Notes = append(found.Notes, "This is not certain: "+doubt+".")
	}
	if found.Location == nil {
		p.pointAtFile(&found, cmp.Or(g[0].Consumer.Config, g[0].Consumer.File), "")
	}
	failures := lists.Distinct(g, func(f *consumer.Failure) link.Failure {
		user := ""
		if f.User.Input != nil {
			user = f.User.Input.Path
		} else if f.Load != nil {
			user = f.Load.By.Path
		}
		// A fix that leaves another cause behind the same failure has still helped.
		what := fmt.Sprint(rule.Name, f.Step, f.Kind, f.Consumer.Extra, f.Symbol, f.Name)
		if file := p.At(cmp.Or(user, "/")); file != nil {
			what += filepath.Base(file.Name)
		}
		return link.Failure{Phase: found.Phase, Target: f.Consumer.Name, What: what}
	})
	p.Diagnoses = append(p.Diagnoses, link.Diagnosis{Finding: rule.Finding(found), Failures: failures, Underlinked: g[0].Consumer.Extra})
}

// warn adds a finding on which nothing is known to fail.
func (p *pass) warn(rule *diag.Rule, found finding.Finding) {
	found.Severity, found.Phase = finding.Warning, cmp.Or(found.Phase, finding.Link)
	what := fmt.Sprint(rule.Name, found.Files, found.Libraries)
	p.Diagnoses = append(p.Diagnoses, link.Diagnosis{Finding: rule.Finding(found), Failures: []link.Failure{{Phase: found.Phase, What: what}}, Underlinked: true})
}

func (g group) consumers() []string {
	return lists.Distinct(g, func(f *consumer.Failure) string { return f.Consumer.Name })
}

func (g group) symbols() []string {
	return lists.Sorted(lists.Distinct(g, func(f *consumer.Failure) string { return f.Symbol }))
}
