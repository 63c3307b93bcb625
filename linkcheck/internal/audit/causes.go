package audit

import (
	"slices"

	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/loader"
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
