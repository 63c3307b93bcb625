package audit

import (
	"cmp"
	"slices"
	"strings"

	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/prose"
	"linkgraph/linkcheck/internal/rules/load"
)

// pass runs the rules over what one subject loads.
type pass struct {
	*inventory
	loads  *loads
	python python
	host   *host
	causes diag.Groups[cause]
	// guessed caches guesses.
	guessed map[*loader.Object][]string
	// underlinked counts, by folder, the plugins that leave symbols undefined.
	underlinked map[string]int
	demanded    []demands
}

// cause is a finding in the making. Its headline is "FILES EFFECT: REASON", and the effect may be empty.
type cause struct {
	load.Diagnostic
	key    diag.Key
	effect string
	uses   versionUses
}

func newPass(l *loads, plan installPlan) *pass {
	paths := &runPaths{inventory: l.inventory, plan: plan, fixes: map[*load.Diagnostic][]*binary{}}
	return &pass{
		inventory: l.inventory, loads: l, python: python{l.inventory, l},
		host: &host{inventory: l.inventory, providers: l.providers, runPaths: paths},
	}
}

func (p *pass) run() []finding.Finding {
	for _, s := range p.loads.contexts {
		s.failures = p.failures(s)
	}
	for _, rule := range rules {
		rule.check(reporter{p, rule.Rule})
	}
	return p.findings()
}

func (p *pass) findings() []finding.Finding {
	var all []finding.Finding
	for _, c := range p.causes.List {
		all = append(all, p.finding(c))
	}
	slices.SortStableFunc(all, diag.Compare)
	return all
}

func (p *pass) finding(c *cause) finding.Finding {
	found := finding.Finding{
		Severity: c.key.Severity, Phase: c.key.Phase,
		Message: strings.TrimSpace(prose.List(c.Files.Names, 2)+" "+c.effect) + ": " + c.Reason,
		Files:   c.Files.Names, Libraries: c.Libraries.Names, Symbols: slices.Sorted(slices.Values(c.Symbols.Names)),
		Notes: c.Notes(), Searched: c.Searched,
	}
	if p.label != "" {
		found.Message = p.label + ": " + found.Message
	}
	paths := p.host.runPaths
	files := paths.fixes[&c.Diagnostic]
	for _, title := range slices.Concat(paths.traceToCMake(files, &found), paths.commands(&c.Diagnostic), c.Advice.Names) {
		found.Fixes = append(found.Fixes, finding.Fix{Title: title})
	}
	return c.key.Rule.Finding(found)
}

// reporter is how a rule adds findings.
type reporter struct {
	*pass
	rule *diag.Rule
}

func (r reporter) key(severity finding.Severity, cause string) diag.Key {
	return diag.Key{Rule: r.rule, Severity: severity, Phase: finding.Load, Cause: cause}
}

// cause returns the cause with a key, and whether it is new and so still to be described.
func (r reporter) cause(severity finding.Severity, key string) (c *cause, isNew bool) {
	c, isNew = r.causes.Get(r.key(severity, key))
	c.key = r.key(severity, key)
	return c, isNew
}

// failure is cause for something that breaks a context.
func (r reporter) failure(s *loadContext, severity finding.Severity, key string) (c *cause, isNew bool) {
	c, isNew = r.cause(severity, key)
	if isNew {
		c.effect = s.effect(severity)
	} else if c.effect != s.effect(severity) {
		// This wording suits every kind of context.
		c.effect = (&loadContext{kind: plugin}).effect(severity)
	}
	c.Files.Add(r.display(s.file.path))
	return c, isNew
}

// reportShared gives a load rule the failures that it recognises, and keeps them from later rules.
func (r reporter) reportShared(rule *load.Rule) {
	for _, s := range r.loads.contexts {
		s.failures = slices.DeleteFunc(s.failures, func(f loader.Failure) bool {
			key := rule.Cause(r.host, f)
			if key != "" {
				r.report(rule, s, f, key)
			}
			return key != ""
		})
	}
}

func (r reporter) report(rule *load.Rule, s *loadContext, f loader.Failure, key string) {
	severity, doubt := r.severity(s, f)
	// A library that stops a program and is nowhere to be had is the same fault for a plugin.
	if f.Kind == loader.NotFound && f.Missing.StandIn == nil && s.kind == plugin && !s.foreign && r.causes.Has(r.key(finding.Error, key)) {
		severity = finding.Error
	}
	if doubt == requiredPackage {
		r.reportRequired(s, f)
		return
	}
	c, isNew := r.failure(s, severity, key)
	c.effect = cmp.Or(rule.Effect, c.effect)
	rule.Describe(&c.Diagnostic, r.host, f)
	if f.Kind == loader.NotFound {
		c.Symbols.Add(s.meantFor(f.Missing)...)
		if isNew && r.confined && !r.ships(f.Missing) {
			if c.Reason = f.Name + " is not in the artifact"; len(r.policies) > 0 && r.policies[0].Strict {
				c.Reason += ", and " + r.policies[0].Name + " does not promise it"
			}
		}
	}
	if isNew {
		c.Note(doubt)
	}
}

// reportRequired makes one finding of all that a package leaves to its dependencies. An RPM names the very libraries.
func (r reporter) reportRequired(s *loadContext, f loader.Failure) {
	severity := finding.Warning
	if slices.ContainsFunc(r.Requires, func(name string) bool { return strings.HasPrefix(name+"(", f.Name+"(") }) {
		severity = finding.Note
	}
	c, _ := r.failure(s, severity, requiredPackage)
	c.Libraries.Add(f.Name)
	c.Reason = "it leaves " + prose.List(c.Libraries.Names, 6) + " to other packages"
	c.Note("It depends on " + prose.List(r.Requires, 8) + ". Audit it where those are installed to be sure.")
}
