package report

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"linkgraph/linkcheck"
	"linkgraph/linkcheck/finding"
)

// MatrixTable prints the rows of a matrix while it is judged. It is safe for concurrent use.
type MatrixTable struct {
	// AsDone prints each row at once, and not in the matrix's order. Silent prints only progress.
	AsDone, Silent, NamesOnly bool

	w      io.Writer
	status *Status
	style  Style

	mu       sync.Mutex
	started  time.Time
	progress string
	waiting  map[int]*linkcheck.Configuration
	printed  int
}

// NewMatrixTable leaves write errors for w to keep.
func NewMatrixTable(w io.Writer, status *Status, style Style) *MatrixTable {
	return &MatrixTable{w: w, status: status, style: style, waiting: map[int]*linkcheck.Configuration{}}
}

// Add takes a row that is done.
func (t *MatrixTable) Add(step linkcheck.MatrixProgress) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.started.IsZero() {
		t.started = time.Now()
	}
	if t.AsDone {
		step.Index = t.printed
	}
	if step.Configuration != nil && !t.Silent {
		t.waiting[step.Index] = step.Configuration
	}
	p := &printer{Style: t.style}
	for ; t.waiting[t.printed] != nil; t.printed++ {
		if row := t.waiting[t.printed]; t.NamesOnly {
			p.text(row.Name)
		} else {
			p.configuration(row)
		}
	}
	t.status.Clear()
	_, _ = io.WriteString(t.w, p.out.String())
	t.progress = fmt.Sprintf("[%d/%d]", step.Done, step.Total)
	// The tree's own row needs no configure, and so says nothing of the pace.
	if step.Done > 1 && step.Done < step.Total {
		left := time.Since(t.started) * time.Duration(step.Total-step.Done) / time.Duration(step.Done)
		t.progress += fmt.Sprintf(" about %s left", max(left.Round(time.Second), time.Second))
	}
	t.status.draw(t.progress)
}

// Compiling shows the source that is in hand.
func (t *MatrixTable) Compiling(_, _ int, source string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.status.Show(t.progress + " compiling " + source)
}

const doesNotConfigure = "does not configure"

// configuration puts the verdict first, since the widest name is not known until the last row.
func (p *printer) configuration(row *linkcheck.Configuration) {
	const mostReason = 80
	verdict, detail := rowOutcome(row)
	if !p.Verbose && width(detail) > mostReason {
		detail = clipped(detail, mostReason) + "..."
	}
	if o := row.Objects; p.Verbose && o != (linkcheck.ObjectCounts{}) {
		detail = strings.TrimPrefix(fmt.Sprintf("%s; objects: %d reused, %d borrowed, %d compiled, %d unknown", detail, o.Reused, o.Borrowed, o.Compiled, o.Unknown), "; ")
	}
	if detail != "" {
		detail = "  (" + detail + ")"
	}
	p.line(verdict, span{plain, spaces(len(doesNotConfigure)+2-len(verdict.text)) + row.Name}, span{faint, detail})
}

// rowOutcome gives the worst that is known of a row.
func rowOutcome(row *linkcheck.Configuration) (verdict span, detail string) {
	const mostNames = 3
	switch row.Status {
	case linkcheck.DoesNotConfigure:
		return span{cyan, doesNotConfigure}, row.Reason
	case linkcheck.NotJudged:
		return span{yellow, "not judged"}, row.Reason
	case linkcheck.DoesNotCompile:
		var sources []string
		for _, found := range row.Findings {
			if found.Rule == "compile-error" {
				sources = append(sources, found.Files...)
			}
		}
		return span{boldRed, "does not compile"}, someNames(sources, mostNames)
	}
	for _, kind := range []string{wontLink, wontStart, mayNotLink, mayNotStart} {
		var names []string
		for _, v := range row.Targets {
			if failure(v) == kind {
				verdict, names = outcome(v), append(names, v.Name)
			}
			if failure(v) == kind && v.Hidden {
				names[len(names)-1] += " [ignored]"
			}
		}
		if len(names) > 0 {
			return verdict, someNames(names, mostNames)
		}
	}
	if names := failing(row.Consumers); len(names) > 0 {
		return span{boldRed, "package fails"}, someNames(names, mostNames)
	}
	return passOutcome(row)
}

func passOutcome(row *linkcheck.Configuration) (verdict span, detail string) {
	// The row stands for the default build. The summary counts the targets outside it.
	open := slices.DeleteFunc(slices.Clone(row.NotJudged), func(o linkcheck.Omission) bool {
		return o.Reason == linkcheck.Excluded || o.Kind == linkcheck.OmittedScript || o.Kind == linkcheck.OmittedHeaders
	})
	detail = strings.Join(briefly(open), "; ")
	switch {
	case len(row.Consumers) == 0 && !slices.ContainsFunc(row.Targets, func(v linkcheck.Verdict) bool { return v.Reason != linkcheck.Excluded }):
		return span{plain, "nothing to link"}, detail
	case slices.ContainsFunc(open, func(o linkcheck.Omission) bool { return o.Kind != linkcheck.OmittedLoad }):
		return span{yellow, "unknown"}, detail
	case len(open) > 0:
		verdict = span{plain, "links"}
	default:
		verdict = span{green, "ok"}
	}
	if slices.ContainsFunc(row.Targets, func(v linkcheck.Verdict) bool { return v.Borrowed }) {
		verdict.text += ", borrowed"
	}
	if slices.ContainsFunc(row.Findings, func(f finding.Finding) bool { return f.Severity != finding.Note }) {
		detail = strings.TrimSuffix(countFindings(row.Findings)+"; "+detail, "; ")
	}
	return verdict, detail
}

// ListSummary counts the rows of a matrix that was only listed.
func ListSummary(m *linkcheck.Matrix) string {
	clauses := []string{count(len(m.Configurations), "configuration", "configurations")}
	return strings.Join(append(clauses, leftOut(m)...), "; ")
}

// matrixSummary counts what the findings break, so that it agrees with a baseline.
func matrixSummary(m *linkcheck.Matrix, findings []finding.Finding) string {
	text := countFindings(findings) + " in " + count(len(m.Configurations), "configuration", "configurations")
	var broken, doubtful, refused, borrowed int
	has := map[finding.Severity]map[string]bool{finding.Error: {}, finding.Warning: {}, finding.Note: {}}
	for _, found := range findings {
		for _, name := range found.Configurations {
			has[found.Severity][name] = true
		}
	}
	for _, row := range m.Configurations {
		verdict, _ := rowOutcome(row)
		switch {
		case row.Status == linkcheck.DoesNotConfigure:
			refused++
		case has[finding.Error][row.Name]:
			broken++
		case has[finding.Warning][row.Name]:
			doubtful++
		case strings.HasSuffix(verdict.text, "borrowed"):
			borrowed++
		}
	}
	var parts []string
	for _, part := range []struct {
		n         int
		one, many string
	}{
		{broken, "is broken", "are broken"}, {doubtful, "has warnings", "have warnings"},
		{refused, "does not configure", "do not configure"}, {borrowed, "passes on borrowed objects", "pass on borrowed objects"},
	} {
		if part.n > 0 {
			parts = append(parts, count(part.n, part.one, part.many))
		}
	}
	if len(parts) > 0 {
		text += ": " + strings.Join(parts, ", ")
	}
	return strings.Join(append([]string{text}, leftOut(m)...), "; ") + "."
}

func leftOut(m *linkcheck.Matrix) (clauses []string) {
	var whole, partly, excluded []string
	for _, o := range m.NotJudged {
		switch {
		case o.Kind == linkcheck.OmittedConfiguration:
			whole = append(whole, fmt.Sprintf("%s not judged (%s)", count(len(o.Configurations), "was", "were"), o.Reason))
		case o.Reason == linkcheck.Excluded:
			excluded = append(excluded, o.Targets...)
		default:
			partly = append(partly, o.Configurations...)
		}
	}
	if partly = slices.Compact(slices.Sorted(slices.Values(partly))); len(partly) > 0 {
		clauses = append(clauses, count(len(partly), "has", "have")+" targets that were not fully judged, which -v lists")
	}
	if excluded = slices.Compact(slices.Sorted(slices.Values(excluded))); len(excluded) > 0 {
		clauses = append(clauses, count(len(excluded), "target outside the default build was", "targets outside the default build were")+" left to --compile all")
	}
	if m.Pruned > 0 {
		clauses = append(clauses, count(m.Pruned, "combination of options was", "combinations of options were")+" pruned, since they cannot interact")
	}
	return append(whole, clauses...)
}
