package linkcheck

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"linkgraph/cmakeparse"
	"linkgraph/graph/build"
	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/contrast"
	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/matrix"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/objects"
	"linkgraph/linkcheck/internal/replay"
)

// rowJudge configures and judges single rows of one state of the listfiles. It is safe for concurrent use.
type rowJudge struct {
	checker  *Checker
	variants *cmakeparse.Variants
	// texts are those of the files that a patch has changed.
	texts map[string]string
	// targets are those that are judged. Empty means all.
	targets []string
	// outlines asks for the outline of each row.
	outlines bool
	// compiler replaces the one that all rows share, unless it is nil.
	compiler  *objects.Compiler
	listfiles func() *contrast.Listfiles
	verdicts  memo.Results[[sha256.Size]byte, rowVerdict]
	replays   lock
}

// rowVerdict is shared by the rows whose plans are equal.
type rowVerdict struct {
	report  *Report
	objects ObjectCounts
	status  Status
	rowTraits
}

// rowTraits serve to compare rows.
type rowTraits struct {
	outline *contrast.Outline
	// linkInputs sums up which words each link line has, in whatever order.
	linkInputs [sha256.Size]byte
}

func newRowJudge(c *Checker, variants *cmakeparse.Variants, texts map[string]string) *rowJudge {
	j := &rowJudge{checker: c, variants: variants, texts: texts, targets: c.options.Targets, replays: make(lock, mostReplays)}
	j.listfiles = sync.OnceValue(func() *contrast.Listfiles { return contrast.ReadListfiles(c.tree.SourceDir, j.read) })
	return j
}

func (j *rowJudge) read(listfile string) (string, error) {
	if text, patched := j.texts[listfile]; patched {
		return text, nil
	}
	return j.checker.listfiles.read(listfile)
}

func (j *rowJudge) configure(ctx context.Context, settings matrix.Row) (*cmakeparse.Tree, error) {
	if len(settings) == 0 && j.texts == nil {
		return j.checker.tree, nil
	}
	variant := settings.Variant()
	variant.Listfiles = j.texts
	return j.variants.Configure(ctx, variant)
}

// open returns a Checker for a row's tree, which the caller must close.
func (j *rowJudge) open(settings matrix.Row, tree *cmakeparse.Tree) *Checker {
	c := j.checker.forRow(tree)
	c.edited, c.compiler = j.texts, cmp.Or(j.compiler, c.compiler)
	for path, text := range j.texts {
		_, _ = c.listfiles.texts.Get(path, func() (string, error) { return text, nil })
	}
	// A target that an option removes has nothing to fail on.
	c.options.Targets = slices.DeleteFunc(slices.Clone(j.targets), func(name string) bool { return tree.Graph.Find(name) == nil })
	if len(settings) == 0 {
		return c
	}
	c.externals = []*external{}
	for _, defined := range c.plan.Externals {
		c.externals = append(c.externals, &external{External: defined, path: defined.Name, owner: c, reason: "it is configured only for this tree"})
	}
	return c
}

func (j *rowJudge) judge(ctx context.Context, r *row, tree *cmakeparse.Tree) error {
	c := j.open(r.settings, tree)
	defer c.Close()
	r.selected = c.options.Targets
	if len(r.selected) == 0 && len(j.targets) > 0 {
		r.Status = Judged
		return nil
	}
	first := false
	verdict, err := j.verdicts.Get(rowDigest(c.plan, len(r.settings) == 0, c.options.Package), func() (rowVerdict, error) {
		first = true
		return j.replay(ctx, c)
	})
	if err != nil {
		return err
	}
	r.Status, r.Report, r.Objects, r.rowTraits = verdict.status, *verdict.report, verdict.objects, verdict.rowTraits
	if !first {
		r.Objects.Reused, r.Objects.Compiled = r.Objects.Reused+r.Objects.Compiled, 0
	}
	return nil
}

func (j *rowJudge) replay(ctx context.Context, c *Checker) (verdict rowVerdict, err error) {
	if err := j.replays.acquire(ctx); err != nil {
		return verdict, err
	}
	defer j.replays.release()
	err = c.withAnalysis(ctx, c.options.Targets, func(a *analysis) error {
		verdict = rowVerdict{report: a.report(), objects: ObjectCounts(a.Objects.Counts()), status: Judged}
		verdict.linkInputs = linkInputs(a.Plan)
		if j.outlines {
			verdict.outline = contrast.NewOutline(a.Result)
		}
		if failsToCompile(a.Result, a.selected) {
			verdict.status = DoesNotCompile
		}
		return nil
	})
	if err != nil {
		return verdict, err
	}
	return verdict, c.finish(ctx, verdict.report, c.options.Targets, checkOwnTargets, c.listfiles.read)
}

func failsToCompile(result *replay.Result, selected map[string]bool) bool {
	return slices.ContainsFunc(result.Plan.Products, func(product *build.Product) bool {
		return (selected == nil || selected[product.Target.Name]) &&
			slices.ContainsFunc(product.Units, func(unit *build.Unit) bool { return result.Objects.CompileError(unit) != nil })
	})
}

func linkInputs(plan *build.Plan) [sha256.Size]byte {
	hash := sha256.New()
	for _, product := range plan.Products {
		if product.Link != nil {
			_, _ = fmt.Fprintf(hash, "%q", lists.Sorted(product.Link.Args))
		}
	}
	return [sha256.Size]byte(hash.Sum(nil))
}

// rowDigest leaves out the cache, in which all rows differ, and takes in the commands that it decides.
func rowDigest(plan *build.Plan, own, packaged bool) [sha256.Size]byte {
	hash, read := sha256.New(), map[string]bool{}
	bare := *plan
	bare.Cache = nil
	_, _ = fmt.Fprint(hash, digest(&bare), own && len(plan.Externals) > 0)
	if packaged {
		installing, _ := cmakeparse.Installation(plan) // the replay meets any error again
		_ = json.NewEncoder(hash).Encode(installing)
	}
	for _, edge := range plan.Graph.Edges() {
		_, _ = fmt.Fprintln(hash, edge.From.Name, edge.To.Name, edge.Visibility, edge.Stack)
	}
	for _, product := range plan.Products {
		_, _ = fmt.Fprint(hash, plan.History.Excluded(product))
		for _, unit := range product.Units {
			command, _ := plan.History.Command(unit)
			_, _ = fmt.Fprintf(hash, "%q", command)
			headers, _ := plan.History.Headers(unit)
			for _, path := range append(slices.Clip(headers), unit.Source) {
				read[path] = true
			}
		}
	}
	for _, path := range slices.Sorted(maps.Keys(read)) {
		if made, ok := plan.History.Generated(path); ok {
			_, _ = fmt.Fprintln(hash, path, made.Changed, made.Inputs)
		}
	}
	return [sha256.Size]byte(hash.Sum(nil))
}

// refuse records why a row has no verdicts.
func (j *rowJudge) refuse(r *row, err error) {
	refusal, refused := errors.AsType[*cmakeparse.ConfigureError](err)
	if !refused {
		r.Status, r.Reason = NotJudged, firstLine(err)
		return
	}
	reason, at := matrix.Refusal(refusal.Output)
	if at != nil {
		at.File = j.checker.tree.Relative(at.File)
	}
	r.Status, r.Reason = DoesNotConfigure, reason
	r.Findings = append(r.Findings, matrix.DoesNotConfigure.Finding(finding.Finding{
		Severity: finding.Note, Phase: finding.Link, Message: "CMake refuses a configuration: " + reason, Location: at,
	}))
	j.checker.project.applySettings(&r.Report, j.checker.tree.SourceDir, j.read)
}
