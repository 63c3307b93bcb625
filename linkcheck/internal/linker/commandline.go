package linker

import (
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/memo"
)

var symbolInExpression = memo.Regexp(`\b[A-Za-z_][\w.$]*\b\(?`)

func (l *Link) addCommandLineSymbols() {
	l.wrapped = map[string]string{}
	for _, name := range l.line.wrapped {
		l.wrapped[name], l.wrapped["__real_"+name] = "__wrap_"+name, name
	}
	if l.entry == "" && l.line.IsProgram() {
		l.entry = l.line.defaultEntry()
	}
	wanted := l.line.undefined
	if l.does.has(queuesMembers) {
		wanted = nil // see readQueue
	}
	for _, name := range slices.Concat(wanted, l.requiredNames(), strings.Fields(l.entry)) {
		l.addRoot(name)
	}
	for _, assignment := range l.line.definitions {
		name, _, _ := strings.Cut(assignment, "=")
		l.symbols.named(strings.TrimSpace(name)).synthetic = true
	}
}

func (l *Line) defaultEntry() string {
	switch {
	case !l.ForWindows():
		return "_start"
	case strings.HasPrefix(l.windows.subsystem, "windows"):
		return "WinMainCRTStartup"
	}
	return "mainCRTStartup"
}

func (l *Link) inheritVisibility() {
	for _, assignment := range l.line.definitions {
		if alias, target, _ := strings.Cut(assignment, "="); l.does.has(aliasInheritsVisibility) {
			s := l.symbols.named(strings.TrimSpace(alias))
			s.visibility = max(s.visibility, l.symbols.named(strings.TrimSpace(target)).visibility)
		}
	}
}

// requiredNames lists the symbols that the command line insists on.
func (l *Link) requiredNames() []string {
	names := slices.Clone(l.line.required)
	for _, assignment := range l.line.definitions {
		_, expression, _ := strings.Cut(assignment, "=")
		for _, name := range symbolInExpression().FindAllString(expression, -1) {
			if !strings.HasSuffix(name, "(") {
				names = append(names, name)
			}
		}
	}
	return names
}

func (l *Link) addRoot(name string) {
	s := l.symbols.named(name)
	s.forced, l.roots = true, append(l.roots, s)
	if l.does.has(forcedSymbolIsReference) {
		s.binding = strongly
	}
}
