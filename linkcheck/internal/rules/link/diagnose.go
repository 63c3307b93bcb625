package link

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"linkgraph/graph"
	"linkgraph/graph/build"
	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/lookup"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/patch"
	"linkgraph/linkcheck/internal/replay"
	"linkgraph/linkcheck/internal/rules/load"
)

// pass is one run of the rules over a replay. It is not for concurrent use.
type pass struct {
	lookup.Project
	ctx        context.Context
	editor     *patch.Editor
	hasFortran bool

	misses          map[[2]string][]nearMiss
	namesakes       map[string]map[string][]nearMiss // by library, or "" for the project's objects
	fortranNames    map[*replay.Link]map[string][]nearMiss
	hiddenNames     map[*objfile.Object]map[string]bool
	wanted          map[string]bool
	accepting       map[*replay.Link][]linker.Kind
	byMembers       map[*objfile.Archive]*objfile.Archive
	mocClasses      map[string]sourceLine
	texts           map[[2]string]definingUnit
	headers         map[*build.Unit][]string
	clusters        map[string]string
	definers        map[string][]sourceLine
	defined         map[string]int
	switches        map[[2]*build.Unit][]macroSwitch
	unbuilt         []unbuiltSource
	pulls           map[[3]string]bool
	unlisted        []string
	lackedEdges     map[string]bool
	lackingSiblings map[[2]string][]*graph.Target
	mentions        map[string]map[mention]finding.Location // by file
}

// Diagnosis is a finding with what a caller needs to fix it. The finding holds no mapped memory.
type Diagnosis struct {
	finding.Finding
	Failures []Failure
	// Underlinked is set when nothing fails yet: a library only leaves symbols or libraries to whoever loads it.
	Underlinked bool
	// Elsewhere is set for a warning about another platform.
	Elsewhere bool
}

// Diagnose returns one finding for each cause in the replay, the worst first. Only the failures of
// the selected targets count; nil selects all.
func Diagnose(ctx context.Context, project lookup.Project, editor *patch.Editor, selected map[string]bool) ([]Diagnosis, error) {
	type claim struct {
		rule  *diag.Rule
		cause *cause
		group group
	}
	p := &pass{Project: project, ctx: ctx, editor: editor, hasFortran: usesFortran(project.Plan)}
	var claims diag.Groups[claim]
	for _, failed := range p.Failures {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if selected != nil && !selected[failed.Link.Target.Name] {
			continue
		}
		rule, why := p.explain(failed)
		c, isNew := claims.Get(diag.Key{Rule: rule, Severity: failed.Severity(), Phase: failed.Phase(), Cause: why.key})
		if isNew {
			c.rule, c.cause = rule, why
		}
		c.group = append(c.group, failed)
	}
	diagnoses := compileErrors(p, selected)
	for _, c := range claims.List {
		diagnoses = append(diagnoses, p.write(c.rule, c.group, c.cause.describe(c.group)))
	}
	slices.SortStableFunc(diagnoses, func(a, b Diagnosis) int { return diag.Compare(a.Finding, b.Finding) })
	return diagnoses, cmp.Or(ctx.Err(), p.Err())
}

func (p *pass) explain(f *failure) (*diag.Rule, *cause) {
	var r rule
	var why *cause
	for _, r = range rules {
		why = r.diagnose(p, f)
		if why != nil {
			break
		}
	}
	// An underlinked symbol has the cause of any undefined symbol, but a rule of its own to set a level for.
	if f.How == replay.Underlinked {
		return load.Underlinked.Check, &cause{key: keyOf(r.Name, why.key), describe: why.describe}
	}
	return r.Rule, why
}

// Failure identifies one thing that fails, whatever its cause turns out to be.
type Failure struct {
	Phase        finding.Phase
	Target, What string
}

func identify(f *failure) Failure {
	what := fmt.Sprintf("%d %s %s %s", f.Kind, f.Spelled(), f.Name, filepath.Base(f.User.Path))
	return Failure{Phase: f.Phase(), Target: f.Link.Target.Name, What: what}
}
