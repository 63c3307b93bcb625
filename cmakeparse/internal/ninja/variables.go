package ninja

import (
	"slices"
	"strings"
)

// Variable returns a variable as the statement's rule would see it.
func (s *Statement) Variable(name string) string {
	budget := 1000 // rule variables can refer to each other
	open := map[string]bool{}
	var lookup func(string) string
	lookup = func(name string) string {
		switch name {
		case "in":
			return shellJoin(s.Inputs, " ")
		case "in_newline":
			return shellJoin(s.Inputs, "\n")
		case "out":
			return shellJoin(s.Outputs, " ")
		}
		if value, ok := s.bindings[name]; ok {
			return expand(value, s.manifest.variable)
		}
		if value, ok := s.manifest.rules[s.Rule][name]; ok {
			if budget--; budget < 0 || open[name] {
				return ""
			}
			open[name] = true
			defer delete(open, name)
			return expand(value, lookup)
		}
		return s.manifest.variables[name]
	}
	return lookup(name)
}

// CommandWithout returns the command with the named variables replaced by the shell's no-op.
func (s *Statement) CommandWithout(names ...string) string {
	return expand(s.manifest.rules[s.Rule]["command"], func(name string) string {
		if slices.Contains(names, name) {
			return ":"
		}
		return s.Variable(name)
	})
}

func shellJoin(paths []string, separator string) string {
	quoted := make([]string, len(paths))
	for i, path := range paths {
		quoted[i] = path
		if strings.ContainsFunc(path, func(r rune) bool { return !isNameRune(r) && r != '+' && r != '.' && r != '/' }) {
			quoted[i] = "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, separator)
}

func isNameRune(r rune) bool {
	return r == '_' || r == '-' || r >= '0' && r <= '9' || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z'
}

func expand(text string, lookup func(string) string) string {
	if !strings.Contains(text, "$") {
		return text
	}
	var out strings.Builder
	for out.Len() < maxExpansion {
		before, rest, found := strings.Cut(text, "$")
		out.WriteString(before)
		if !found || rest == "" {
			break
		}
		text = strings.TrimLeftFunc(rest, isNameRune)
		switch {
		case rest[0] == '{':
			var name string
			name, text, _ = strings.Cut(rest[1:], "}")
			out.WriteString(lookup(name))
		case text == rest:
			out.WriteByte(rest[0])
			text = rest[1:]
		default:
			out.WriteString(lookup(rest[:len(rest)-len(text)]))
		}
	}
	return out.String()
}
