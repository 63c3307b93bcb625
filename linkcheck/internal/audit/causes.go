package audit

import (
	"cmp"
	"slices"
	"strings"

	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/prose"
)

// cause is a finding in the making. Failures that share a rule, a severity and a key add to the same one.
type cause struct {
	rule     *Rule
	severity finding.Severity
	// The headline is "FILES EFFECT: REASON". The effect may be empty.
	effect, reason string
	// files are broken by it, and users are the objects that ask for what is lacking.
	files, users       set
	libraries, symbols set
	// lead, if set, makes the first note once users and symbols are complete.
	lead            func(*cause) string
	notes, searched []string
	// mend lists the files whose run path is to be corrected. advice is any other repair.
	mend   []*member
	advice []string
}

// set keeps the order in which names were first added.
type set struct {
	names []string
	has   map[string]bool
}

func (s *set) add(names ...string) {
	for _, name := range names {
		if s.has == nil {
			s.has = map[string]bool{}
		}
		if !s.has[name] && name != "" {
			s.has[name], s.names = true, append(s.names, name)
		}
	}
}

type causeKey struct {
	rule     *Rule
	severity finding.Severity
	key      string
}

type causes struct {
	list  []*cause
	byKey map[causeKey]*cause
	// blamed holds the real paths of the unusable files that a finding already names.
	blamed set
}

// reporter is how a rule adds findings.
type reporter struct {
	*auditor
	rule *Rule
}

// cause returns the cause with a key, and whether it is new and so still to be described.
func (r reporter) cause(severity finding.Severity, key string) (c *cause, isNew bool) {
	all, id := &r.causes, causeKey{r.rule, severity, key}
	if c := all.byKey[id]; c != nil {
		return c, false
	}
	if all.byKey == nil {
		all.byKey = map[causeKey]*cause{}
	}
	c = &cause{rule: r.rule, severity: severity}
	all.byKey[id], all.list = c, append(all.list, c)
	return c, true
}

// failure is cause for something that breaks a scene.
func (r reporter) failure(s *scene, severity finding.Severity, key string, users ...*loader.Object) (c *cause, isNew bool) {
	if c, isNew = r.cause(severity, key); isNew {
		c.effect = s.effect(severity)
	} else if c.effect != s.effect(severity) {
		// This wording suits every kind of scene.
		c.effect = (&scene{kind: plugin}).effect(severity)
	}
	c.files.add(r.display(s.file.path))
	for _, user := range users {
		c.users.add(r.objectName(user))
	}
	return c, isNew
}

func (c *cause) note(text string) {
	const most = 6
	if text != "" && len(c.notes) < most && !slices.Contains(c.notes, text) {
		c.notes = append(c.notes, text)
	}
}

func (c *cause) advise(text string) {
	if !slices.Contains(c.advice, text) {
		c.advice = append(c.advice, text)
	}
}

var severityOrder = []finding.Severity{finding.Error, finding.Warning, finding.Note}

func (a *auditor) findings() []finding.Finding {
	slices.SortStableFunc(a.causes.list, func(x, y *cause) int {
		return cmp.Compare(slices.Index(severityOrder, x.severity), slices.Index(severityOrder, y.severity))
	})
	var all []finding.Finding
	for _, c := range a.causes.list {
		found := finding.Finding{
			Rule: c.rule.Name, Severity: c.severity, Phase: finding.Load,
			Message: strings.TrimSpace(prose.List(c.files.names, 2)+" "+c.effect) + ": " + c.reason,
			Targets: []string{}, Files: cloned(c.files.names), Libraries: cloned(c.libraries.names), Symbols: cloned(c.symbols.names),
			Notes: cloned(c.notes), Searched: cloned(c.searched), Related: []finding.Related{}, Fixes: []finding.Fix{},
		}
		slices.Sort(found.Symbols)
		if c.lead != nil && c.lead(c) != "" {
			found.Notes = slices.Insert(found.Notes, 0, strings.Clone(strings.TrimSpace(c.lead(c))))
		}
		for _, title := range slices.Concat(a.traceToCMake(c, &found), a.mendings(c.mend), c.advice) {
			found.Fixes = append(found.Fixes, finding.Fix{Title: title, Edits: []finding.Edit{}, Lines: []finding.PatchLine{}})
		}
		all = append(all, found)
	}
	return all
}

// cloned copies names out of the mapped files. The result is never nil.
func cloned(names []string) []string {
	copies := make([]string, len(names))
	for i, name := range names {
		copies[i] = strings.Clone(name)
	}
	return copies
}
