package matrix

import (
	"strings"

	"linkgraph/linkcheck/internal/memo"
)

var (
	trueValue  = memo.Regexp(`(?i)^(ON|TRUE|YES|Y|1)$`)
	falseValue = memo.Regexp(`(?i)^(OFF|FALSE|NO|N|0)$`)
	escapes    = strings.NewReplacer(`\`, `\\`, `"`, `\"`, `$`, `\$`)
)

// IsBoolean reports whether a value is one of CMake's usual spellings of true and false.
func IsBoolean(value string) bool {
	return trueValue().MatchString(value) || falseValue().MatchString(value)
}

// Condition spells the test of an if() that holds in just these rows, or if negated, in all but these. It is empty
// if there is none, as for a preset.
func Condition(rows []Row, negated bool) string {
	outer, inner := " OR ", " AND "
	if negated {
		outer, inner = inner, outer
	}
	var alternatives []string
	for _, row := range rows {
		var tests []string
		for _, setting := range row {
			if !setting.IsVariable() {
				return ""
			}
			tests = append(tests, setting.test(negated))
		}
		text := strings.Join(tests, inner)
		if len(tests) == 0 {
			return ""
		} else if len(tests) > 1 && len(rows) > 1 {
			text = "(" + text + ")"
		}
		alternatives = append(alternatives, text)
	}
	return strings.Join(alternatives, outer)
}

func (s Setting) test(negated bool) string {
	test := s.Name
	if !IsBoolean(s.Value) {
		test += ` STREQUAL "` + escapes.Replace(s.Value) + `"`
	}
	if falseValue().MatchString(s.Value) != negated {
		return "NOT " + test
	}
	return test
}
