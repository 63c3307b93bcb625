package audit

import (
	"cmp"
	"fmt"
	"path"

	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/loader"
)

var dlopenRefused = &Rule{
	Name:    "dlopen-refused",
	Summary: "A library can be loaded when a program starts, but not by dlopen.",
	Explanation: `glibc's dlopen refuses a library linked with -z nodlopen, one whose initial-exec thread-local storage
does not fit the small reserve made at start, and from 2.41 on one that asks for an executable stack. This
is checked for Python extensions, for modules that have no SONAME, and for libraries opened by name.`,
	check: func(a *auditor, r reporter) {
		for _, s := range a.scenes {
			// A library with a SONAME that nothing here loads is more likely to be linked than opened.
			linkable := s.kind == plugin && s.host == nil && s.entry.Module.SONAME != "" && looksLinkable(s.entry.Module.SONAME)
			if s.kind == program || linkable && !isExtension(s.file) || s.Musl() {
				continue
			}
			for _, object := range s.fresh() {
				if m := a.memberOf(object); m != nil && !loader.IsCoreRuntime(m.path) {
					reportRefusal(r, s, object, m)
				}
			}
		}
	},
}

func reportRefusal(r reporter, s *scene, object *loader.Object, m *member) {
	// The reserve is about 1.7 kB, unless a tunable enlarges it.
	const tlsReserve, firstWithoutExecStack = 2048, 41
	if m.late == nil {
		late := readLateLoading(r.HostPath(m.path))
		m.late = &late
	}
	name := cmp.Or(object.Name, path.Base(m.path))
	severity := finding.Warning
	var reason, advice string
	switch {
	case m.late.noOpen:
		reason, advice = "is linked with -z nodlopen", "link it without -z nodlopen"
		if s.kind == opened && s.certain || s.kind == plugin && object == s.entry && isExtension(m) {
			severity = finding.Error
		}
	case m.late.execStack && s.GlibcMinor() >= firstWithoutExecStack:
		reason, advice = "asks for an executable stack", "link it with -z noexecstack"
	case m.late.staticTLS > tlsReserve:
		reason = fmt.Sprintf("needs %d bytes of static thread-local storage", m.late.staticTLS)
		advice = "compile it without -ftls-model=initial-exec, or have the program link it"
	default:
		return
	}
	c, _ := r.failure(s, severity, m.path)
	c.reason = path.Base(name) + " " + reason
	c.libraries.add(path.Base(name))
	c.advise(advice)
}
