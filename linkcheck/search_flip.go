package linkcheck

import (
	"cmp"
	"context"
	"slices"

	"linkgraph/graph/build"
	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/matrix"
	"linkgraph/linkcheck/internal/objects"
)

const thisTree = "this tree"

// flipCheck judges a patch with BUILD_SHARED_LIBS the other way, since that changes what an edge does.
type flipCheck struct {
	checker *Checker
	// unpatched is made on first use, and its row is judged only once a patch leaves an error.
	unpatched *matrixRun
	judged    bool
}

// flipVerdict is what a patch does to the flipped configuration.
type flipVerdict struct {
	row *row
	// harm is what it breaks, and remains is an error that it mends only in the tree's own configuration.
	harm, remains string
}

func (f *flipCheck) close() {
	if f.unpatched != nil {
		f.unpatched.compiler.Close()
		f.unpatched.close()
	}
}

// judge takes the findings that the patch is for.
func (f *flipCheck) judge(ctx context.Context, texts map[string]string, mended []finding.Finding) (v flipVerdict, err error) {
	if f.unpatched == nil {
		value := "=ON"
		if build.IsTrue(f.checker.plan.Cache[matrix.SharedLibs]) {
			value = "=OFF"
		}
		if f.unpatched, err = newMatrixRun(ctx, f.checker, MatrixOptions{Vary: []string{matrix.SharedLibs + value}}); err != nil {
			return v, err
		}
		// Nobody asked for a matrix, and the flip may change every source, so it gets the usual budget.
		limits, _ := f.checker.options.Compile.limits(f.checker.compileSettings) // the tree's replay has checked them
		f.unpatched.targets, f.unpatched.compiler = nil, objects.NewCompiler(limits)
		f.unpatched.add(f.unpatched.named[0], true, nil)
	}
	run := f.unpatched.patched(texts)
	if err := run.visitAll(ctx, run.rows); err != nil {
		return v, err
	}
	v.row = run.rows[0]
	errors := slices.DeleteFunc(slices.Clone(v.row.Findings), func(found finding.Finding) bool { return found.Severity != finding.Error })
	if v.row.hasVerdicts() && len(errors) == 0 {
		return v, nil
	}
	if !f.judged {
		if err := f.unpatched.visitAll(ctx, f.unpatched.rows); err != nil {
			return v, err
		}
		f.judged = true
	}
	if old := f.unpatched.rows[0]; old.hasVerdicts() {
		v.harm = worse(old, v.row, true)
	}
	for _, found := range errors {
		if slices.ContainsFunc(mended, func(old finding.Finding) bool {
			return shareAny(old.Symbols, found.Symbols) && shareAny(old.Targets, found.Targets)
		}) {
			v.remains = found.Message
		}
	}
	return v, nil
}

func shareAny(sorted, other []string) bool {
	return slices.ContainsFunc(other, func(name string) bool { _, found := slices.BinarySearch(sorted, name); return found })
}

// reason says why to reject the patch, or returns "".
func (v flipVerdict) reason() string {
	if v.harm+v.remains == "" {
		return ""
	}
	return "with " + v.row.Name + ", " + cmp.Or(v.harm, v.remains)
}

// name says how far the patch was verified there.
func (v flipVerdict) name() string {
	switch {
	case !v.row.hasVerdicts():
		return ""
	case v.remains != "":
		return v.row.Name + " (no worse, but still broken)"
	case slices.ContainsFunc(v.row.Targets, func(target Verdict) bool { return target.Link == Unknown }):
		return v.row.Name + " (in part)"
	}
	return v.row.Name
}

// fixBothWays judges the flipped configuration once, for the whole patch. Only if that is not mended too does it
// search again, with each step judged there.
func (s *search) fixBothWays(start *trial, flip *flipCheck) (best *trial, verifiedOn []string, err error) {
	judge := func(t *trial) (flipVerdict, error) {
		mended := slices.DeleteFunc(slices.Clone(start.report.Findings), func(found finding.Finding) bool {
			return slices.ContainsFunc(t.report.Findings, func(left finding.Finding) bool { return matrix.Alike(&found, &left) })
		})
		return flip.judge(s.ctx, t.texts, mended)
	}
	if best, err = s.fixAll(start); err != nil || best == start {
		return best, nil, err
	}
	verdict, err := judge(best)
	if err == nil && verdict.reason() != "" {
		rejected := s.rejected
		s.veto = func(t *trial) (string, error) {
			v, err := judge(t)
			return v.reason(), err
		}
		careful, err := s.fixAll(start)
		switch {
		case err != nil:
			return nil, nil, err
		case verdict.harm == "" && len(careful.failures) > len(best.failures):
			s.rejected = rejected
		case careful == start:
			return start, nil, nil
		default:
			best = careful
			if verdict, err = judge(best); err != nil {
				return nil, nil, err
			}
		}
	}
	if err != nil {
		return nil, nil, err
	}
	return best, lists.Unique([]string{thisTree, verdict.name()}), nil
}
