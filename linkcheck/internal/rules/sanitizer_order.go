package rules

import (
	"os"
	"slices"
	"strings"

	"linkgraph/graph"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/patch"
	"linkgraph/linkcheck/internal/prose"
)

var sanitizerOrder = &Rule{
	Name:    "sanitizer-not-first",
	Summary: "A library brings AddressSanitizer's runtime into a program that was not linked with it.",
	Explanation: `The runtime replaces malloc, so it stops the program unless it is the first library loaded. That
holds only if the program itself is linked with -fsanitize=address.`,
	diagnose: diagnoseSanitizerOrder,
}

// lateSanitizer returns the runtime if it is loaded too late, or nil.
func lateSanitizer(process *loader.Process) *loader.Object {
	at := slices.IndexFunc(process.Objects, func(o *loader.Object) bool {
		return strings.HasPrefix(o.Module.SONAME, "libasan.so") || strings.HasPrefix(o.Module.SONAME, "libclang_rt.asan")
	})
	if at <= 1 || process.Partial || process.Objects[at].Parent == nil || strings.Contains(os.Getenv("ASAN_OPTIONS"), "verify_asan_link_order") {
		return nil
	}
	return process.Objects[at]
}

func diagnoseSanitizerOrder(q *inquiry, f *failure) *cause {
	if f.stage != byLoader || f.Kind != linker.BadInput {
		return nil
	}
	return &cause{key: f.user.path, describe: func(g group) account {
		const option = "-fsanitize=address"
		told := account{
			reason: f.Name + " is not the first library loaded", libraries: []string{f.Name}, at: q.edgeTo(f.link.Target, f.user.target),
			notes: []string{q.userName(f.user) + " needs it.", chain(q.path(f.link.Target, f.user.target))},
		}
		direct := newRemedy("link " + prose.List(names(g.targets()), 3) + " with " + option)
		for _, program := range g.targets() {
			direct.changes = append(direct.changes, patch.AddLinkOption{Target: program, Visibility: graph.Private, Option: option})
		}
		told.remedies = []remedy{direct}
		return told
	}}
}
