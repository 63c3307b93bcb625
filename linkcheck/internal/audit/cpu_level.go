package audit

import (
	"fmt"
	"strings"

	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/diag"
)

var cpuLevel = rule{&diag.Rule{
	Name:    "cpu-level",
	Command: diag.Audit,
	Summary: "A file is marked as needing a newer x86-64 CPU than its users may have.",
	Explanation: `glibc refuses a file whose note asks for a level that the CPU lacks. The note comes from -z x86-64-v3, from
-mneeded, or from the start files of a distribution that is built for that level. It is an error above the level of a
target, a warning in what is meant to run anywhere, and otherwise a note. v2, which nearly every CPU has, is one step
lower. Instructions in a file with no note are not looked for.`,
}, func(r reporter) {
	severities, allowed, step := []finding.Severity{finding.Error, finding.Warning, finding.Note, finding.Note}, 1, 2
	if len(r.policies) > 0 && r.policies[0].Libc != "" {
		allowed, step = max(r.policies[0].Level, 1), 0
	} else if r.options.SelfContained || len(r.policies) > 0 {
		step = 1
	}
	for _, b := range r.binaries {
		level := b.module.CPULevel()
		if level <= allowed || strings.Contains(b.path, "/glibc-hwcaps/") {
			continue
		}
		severity := severities[step]
		if level == 2 {
			severity = severities[step+1]
		}
		c, _ := r.cause(severity, fmt.Sprint(level))
		c.effect = "will not run on a CPU without " + map[int]string{2: "SSE4.2", 3: "AVX2", 4: "AVX-512"}[level]
		c.Reason = fmt.Sprint("it needs x86-64-v", level)
		c.Files.Add(r.display(b.path))
		c.Advice.Add("build it with -march=x86-64, on a system whose start files ask for no more")
	}
}}
