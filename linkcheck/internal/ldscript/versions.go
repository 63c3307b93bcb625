package ldscript

import (
	"path"
	"strings"

	"github.com/ianlancetaylor/demangle"
)

// A version script is a series of nodes, `NAME { global: ...; local: ...; } PARENT;`, that give
// exported symbols a version and make others local. A dynamic list is one such node with no name.

const versionPunctuation = "{};:"

// Rule is one pattern of a version script.
type Rule struct {
	Pattern string
	Version string // empty in an anonymous node
	Local   bool
	// Demangled is set inside extern "C++".
	Demangled bool
	Wildcard  bool
}

// VersionScript is one or more version scripts or dynamic lists.
type VersionScript struct {
	Versions []string
	Rules    []Rule

	exact, exactDemangled map[string]int
	wildcards             []int
}

// Add reads a script and adds its nodes.
func (v *VersionScript) Add(text string) error {
	t := newTokens(text, versionPunctuation)
	v.read(t, "")
	return t.err
}

// IsBlank reports whether a version script has only spaces and comments.
func IsBlank(text string) bool { return newTokens(text, versionPunctuation).peek() == "" }

// Merge adds the nodes of another script.
func (v *VersionScript) Merge(other *VersionScript) {
	v.Versions = append(v.Versions, other.Versions...)
	for _, rule := range other.Rules {
		v.AddRule(rule)
	}
}

func (v *VersionScript) read(t *tokens, closing string) {
	for token := t.next(); token != closing; token = t.next() {
		version := ""
		if token != "{" {
			version, v.Versions = token, append(v.Versions, token)
			t.expect("{")
		}
		v.readNode(t, version)
		for more := true; more; {
			_, more = t.until(";")
		}
		if t.err != nil {
			return
		}
	}
}

func (v *VersionScript) readNode(t *tokens, version string) {
	local := false
	add := func(token string, demangled bool) {
		if token != ";" {
			v.AddRule(Rule{
				Pattern: unquote(token), Version: version, Local: local, Demangled: demangled,
				Wildcard: token[0] != '"' && strings.ContainsAny(token, "*?["),
			})
		}
	}
	for token, more := t.until("}"); more; token, more = t.until("}") {
		switch {
		case (token == "global" || token == "local") && t.accept(":"):
			local = token == "local"
		case token == "extern" && strings.HasPrefix(t.peek(), `"`):
			demangled := strings.EqualFold(t.next(), `"C++"`)
			t.expect("{")
			for token, more := t.until("}"); more; token, more = t.until("}") {
				add(token, demangled)
			}
		case token == "{" || token == ":":
			t.unexpected(token)
		default:
			add(token, false)
		}
	}
}

// AddRule adds one pattern.
func (v *VersionScript) AddRule(rule Rule) {
	if v.exact == nil {
		v.exact, v.exactDemangled = map[string]int{}, map[string]int{}
	}
	exact := v.exact
	if rule.Demangled {
		exact = v.exactDemangled
	}
	if rule.Wildcard {
		v.wildcards = append(v.wildcards, len(v.Rules))
	} else if _, taken := exact[rule.Pattern]; !taken {
		exact[rule.Pattern] = len(v.Rules)
	}
	v.Rules = append(v.Rules, rule)
}

// Match returns the rule that decides a symbol, or nil. A full name beats a pattern, any pattern
// beats "*", and among equals global beats local and a later node an earlier one.
func (v *VersionScript) Match(name string) *Rule {
	if v == nil {
		return nil
	}
	if i, ok := v.exact[name]; ok {
		return &v.Rules[i]
	}
	readable := ""
	spelled := func(demangled bool) string {
		if !demangled {
			return name
		}
		if readable == "" {
			readable = demangle.Filter(name)
		}
		return readable
	}
	if i, ok := v.exactDemangled[spelled(len(v.exactDemangled) > 0)]; ok {
		return &v.Rules[i]
	}
	var best *Rule
	for _, i := range v.wildcards {
		if rule := &v.Rules[i]; (best == nil || rule.rank() >= best.rank()) && matches(rule.Pattern, spelled(rule.Demangled)) {
			best = rule
		}
	}
	return best
}

// HidesInNode reports whether one node, taken alone, makes a symbol local.
func (v *VersionScript) HidesInNode(name, version string) bool {
	if v == nil {
		return false
	}
	hidden := false
	for _, rule := range v.Rules {
		if rule.Version != version {
			continue
		}
		spelled := name
		if rule.Demangled {
			spelled = demangle.Filter(name)
		}
		if rule.Pattern == spelled || rule.Wildcard && matches(rule.Pattern, spelled) {
			if hidden = rule.Local; !hidden {
				break
			}
		}
	}
	return hidden
}

func (r *Rule) rank() int {
	rank := 0
	if r.Pattern != "*" {
		rank += 2
	}
	if !r.Local {
		rank++
	}
	return rank
}

// path.Match treats a slash specially, and C++ has operator/.
var asGlob = strings.NewReplacer("/", "\x00", "[!", "[^")

func matches(pattern, name string) bool {
	if prefix, ok := strings.CutSuffix(pattern, "*"); ok && !strings.ContainsAny(prefix, `*?[\`) {
		return strings.HasPrefix(name, prefix)
	}
	ok, _ := path.Match(asGlob.Replace(pattern), strings.ReplaceAll(name, "/", "\x00"))
	return ok
}
