package settings

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/platform"
)

type (
	ruleName    string
	hostPattern string
	// level is a finding.Severity, or off.
	level string
)

const off level = "off"

var levels = []level{level(finding.Error), level(finding.Warning), level(finding.Note), off}

// validate returns the line at fault with any error.
func (d *document) validate(data []byte, ruleNames []string) (int, error) {
	if _, key, err := d.compileKeys.read(); err != nil {
		return lineOf(data, 0, key), err
	}
	if _, key, err := d.Matrix.read(); err != nil {
		return lineOf(data, 0, "matrix", key), err
	}
	if err := platform.Validate(d.Platforms); err != nil {
		return lineOf(data, 0, "platforms"), err
	}
	for i, pattern := range slices.Concat(d.HostLibraries, d.ShipLibraries) {
		if _, err := path.Match(string(pattern), ""); err != nil {
			key := "host-libraries"
			if i >= len(d.HostLibraries) {
				key = "ship-libraries"
			}
			return lineOf(data, 0, key), fmt.Errorf("%q is not a valid pattern", pattern)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(d.Rules)) {
		err := name.check(ruleNames)
		if err == nil && !slices.Contains(levels, d.Rules[name]) {
			err = fmt.Errorf("unknown level %q; choose from error, warning, note, off", d.Rules[name])
		}
		if err != nil {
			return lineOf(data, 0, "rules", string(name)), err
		}
	}
	for i, entry := range d.Ignore {
		if entry == (ignore{Reason: entry.Reason}) {
			return lineOf(data, i, "ignore"), errors.New("this ignore would hide everything; give it a rule, target, library, symbol or file")
		}
		// The decoder lets a table pass for a pattern.
		if slices.ContainsFunc([]*glob{entry.Rule, entry.Target, entry.Library, entry.Symbol, entry.File}, func(g *glob) bool { return g != nil && g.name == nil }) {
			return lineOf(data, i, "ignore"), errors.New("each pattern of this ignore must be a string")
		}
		if entry.Rule != nil && !slices.ContainsFunc(ruleNames, entry.Rule.name.MatchString) {
			return lineOf(data, i, "ignore", "rule"), ruleName(entry.Rule.text).check(ruleNames)
		}
	}
	return 0, nil
}

func (name ruleName) check(ruleNames []string) error {
	if slices.Contains(ruleNames, string(name)) {
		return nil
	}
	return fmt.Errorf("unknown rule %q; `linkgraph rules` lists them", name)
}

// lineOf finds a key in a document that decodes, within the index-th element of an array of tables.
// It falls back on the line of the nearest enclosing key.
func lineOf(data []byte, index int, key ...string) int {
	var parser unstable.Parser
	parser.Reset(data)
	line, best, element := 1, 0, -1
	visit := func(node *unstable.Node, outer []string) []string {
		full, at := slices.Clone(outer), 0
		for parts := node.Key(); parts.Next(); {
			full, at = append(full, string(parts.Node().Data)), parser.Shape(parts.Node().Raw).Start.Line
		}
		if len(full) > best && len(full) <= len(key) && slices.EqualFunc(full, key[:len(full)], strings.EqualFold) && (element < 0 || element == index) {
			line, best = at, len(full)
		}
		return full
	}
	var table []string
	for parser.NextExpression() {
		switch node := parser.Expression(); node.Kind {
		case unstable.ArrayTable:
			if key[0] == "ignore" {
				element++
			}
			table = visit(node, nil)
		case unstable.Table:
			table = visit(node, nil)
		case unstable.KeyValue:
			visit(node, table)
		}
	}
	return line
}
