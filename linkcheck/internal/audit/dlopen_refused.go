package audit

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/policy"
	"linkgraph/linkcheck/internal/prose"
)

var dlopenRefused = rule{&diag.Rule{
	Name:    "dlopen-refused",
	Command: diag.Audit,
	Summary: "A library can be loaded when a program starts, but not by dlopen.",
	Explanation: `glibc's dlopen refuses a library linked with -z nodlopen, libraries whose initial-exec thread-local storage
does not fit the small reserve made at start, and from 2.41 on one that asks for an executable stack. musl refuses
any initial-exec storage. This is checked for Python extensions, for modules that have no SONAME, and for libraries
opened by name.`,
}, func(r reporter) {
	for _, s := range r.loads.contexts {
		// A library with a SONAME that nothing here loads is more likely to be linked than opened.
		linkable := s.kind == plugin && s.host == nil && s.entry.Module.SONAME != "" && looksLinkable(s.entry.Module.SONAME)
		if s.kind == program || linkable && !isExtension(s.file) {
			continue
		}
		for _, object := range s.fresh() {
			if b := r.binaryOf(object); b != nil && !loader.IsCoreRuntime(b.path) && !s.Musl() {
				reportRefusal(r, s, object, b)
			}
		}
		reportStaticTLS(r, s)
	}
}}

func reportRefusal(r reporter, s *loadContext, object *loader.Object, b *binary) {
	const firstWithoutExecStack = 41
	name, late, severity := path.Base(cmp.Or(object.Name, b.path)), b.module.LateLoading(), finding.Warning
	// A policy promises every later glibc too.
	anyGlibc := slices.ContainsFunc(r.policies, func(p *policy.Policy) bool { return p.Libc == policy.Glibc })
	var reason, advice string
	switch {
	case late.NoOpen:
		reason, advice = "is linked with -z nodlopen", "link it without -z nodlopen"
		if s.kind == opened && s.certain || s.kind == plugin && object == s.entry && isExtension(b) || s.inNamedHost() {
			severity = finding.Error
		}
	case late.ExecStack && (s.GlibcMinor() >= firstWithoutExecStack || anyGlibc):
		reason, advice = "asks for an executable stack, which glibc refuses from 2.41 on", "link it with -z noexecstack"
	default:
		return
	}
	c, _ := r.failure(s, severity, b.path)
	c.Reason = name + " " + reason
	c.Libraries.Add(name)
	c.Advice.Add(advice)
}

// reportStaticTLS adds up the libraries of one dlopen, which share the reserve.
func reportStaticTLS(r reporter, s *loadContext) {
	var names []string
	var total uint64
	for _, object := range s.fresh() {
		if size := object.Module.LateLoading().StaticTLS; size > 0 && !loader.IsCoreRuntime(object.Path) && object.Found.Rule != loader.Interpreter {
			names, total = append(names, path.Base(cmp.Or(object.Name, object.Path))), total+size
		}
	}
	if total == 0 || !s.Musl() && total <= r.tlsReserve() {
		return
	}
	c, _ := r.failure(s, finding.Warning, strings.Join(names, " "))
	c.Reason = fmt.Sprintf("%s needs %d bytes of static thread-local storage", names[0], total)
	if len(names) > 1 {
		c.Reason = fmt.Sprintf("%s need %d bytes of static thread-local storage in all", prose.List(names, 3), total)
	}
	if s.Musl() {
		c.Note("musl gives none to a library that is opened at run time.")
	}
	c.Libraries.Add(names...)
	c.Advice.Add("compile it without -ftls-model=initial-exec, or have the program link it")
}

// tlsReserve is a little above the 1.7 kB that glibc has, unless an image's tunable enlarges that.
func (s *subject) tlsReserve() uint64 {
	const usual = 2048
	_, value, _ := strings.Cut(s.Env["GLIBC_TUNABLES"], "glibc.rtld.optional_static_tls=")
	value, _, _ = strings.Cut(value, ":")
	more, _ := strconv.ParseUint(value, 0, 32)
	return usual + more
}
