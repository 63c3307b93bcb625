package linker

import (
	"strings"

	"linkgraph/linkcheck/internal/ldscript"
)

// readSymbolLists reads the version scripts, and all that tells a program what to export.
func (l *Link) readSymbolLists() {
	for _, path := range l.line.VersionScripts {
		l.readSymbolList(&l.versions, path, l.does.has(acceptsEmptyVersionScript))
	}
	for _, path := range l.line.dynamicLists {
		l.readSymbolList(&l.exports, path, false)
	}
	for _, name := range l.line.exportedNames {
		if l.exports == nil {
			l.exports = &ldscript.VersionScript{}
		}
		l.exports.AddRule(ldscript.Rule{Pattern: name, Wildcard: strings.ContainsAny(name, "*?[")})
	}
}

func (l *Link) readSymbolList(list **ldscript.VersionScript, path string, mayBeEmpty bool) {
	found, tried := l.searchFile(path, "")
	if found == "" {
		l.notFound(path, "", tried)
		return
	}
	if *list == nil {
		*list = &ldscript.VersionScript{}
	}
	text, err := l.setting.Files.Text(found)
	text, marked := strings.CutPrefix(text, "\ufeff")
	if err == nil {
		err = (*list).Add(text)
	}
	switch {
	case err != nil:
		l.unmodelled(path + " (" + err.Error() + ")")
	case marked && !l.does.has(skipsByteOrderMark):
		l.refuseList(found, "starts with a byte-order mark")
	case ldscript.IsBlank(text) && !mayBeEmpty:
		l.refuseList(found, "holds nothing but blanks and comments (a # comment runs to the next line feed)")
	}
}

func (l *Link) refuseList(path, why string) {
	p := Problem{Kind: BadInput, Name: path, Detail: why}
	if l.setting.MayAppear != nil && l.setting.MayAppear([]string{path}) {
		p.Doubt = "a custom step may write the file again before the link"
	}
	l.report(p)
}
