package audit

import (
	"cmp"
	"fmt"
	"path"

	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/loader"
)

var dlopenRefused = rule{&diag.Rule{
	Name:    "dlopen-refused",
	Command: diag.Audit,
	Summary: "A library can be loaded when a program starts, but not by dlopen.",
	Explanation: `glibc's dlopen refuses a library linked with -z nodlopen, one whose initial-exec thread-local storage
does not fit the small reserve made at start, and from 2.41 on one that asks for an executable stack. This
is checked for Python extensions, for modules that have no SONAME, and for libraries opened by name.`,
}, func(r reporter) {
	for _, s := range r.loads.contexts {
		// A library with a SONAME that nothing here loads is more likely to be linked than opened.
		linkable := s.kind == plugin && s.host == nil && s.entry.Module.SONAME != "" && looksLinkable(s.entry.Module.SONAME)
		if s.kind == program || linkable && !isExtension(s.file) || s.Musl() {
			continue
		}
		for _, object := range s.fresh() {
			if b := r.binaryOf(object); b != nil && !loader.IsCoreRuntime(b.path) {
				reportRefusal(r, s, object, b)
			}
		}
	}
}}

func reportRefusal(r reporter, s *loadContext, object *loader.Object, b *binary) {
	// The reserve is about 1.7 kB, unless a tunable enlarges it.
	const tlsReserve, firstWithoutExecStack = 2048, 41
	if b.late == nil {
		late := readLateLoading(r.HostPath(b.path))
		b.late = &late
	}
	name := cmp.Or(object.Name, path.Base(b.path))
	severity := finding.Warning
	var reason, advice string
	switch {
	case b.late.noOpen:
		reason, advice = "is linked with -z nodlopen", "link it without -z nodlopen"
		if s.kind == opened && s.certain || s.kind == plugin && object == s.entry && isExtension(b) {
			severity = finding.Error
		}
	case b.late.execStack && s.GlibcMinor() >= firstWithoutExecStack:
		reason, advice = "asks for an executable stack", "link it with -z noexecstack"
	case b.late.staticTLS > tlsReserve:
		reason = fmt.Sprintf("needs %d bytes of static thread-local storage", b.late.staticTLS)
		advice = "compile it without -ftls-model=initial-exec, or have the program link it"
	default:
		return
	}
	c, _ := r.failure(s, severity, b.path)
	c.Reason = path.Base(name) + " " + reason
	c.Libraries.Add(path.Base(name))
	c.Advice.Add(advice)
}
