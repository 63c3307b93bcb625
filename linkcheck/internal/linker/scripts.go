package linker

import (
	"fmt"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/ldscript"
	"linkgraph/linkcheck/internal/objfile"
)

// Scripts name scripts two or three deep at most; these bounds stop one that names itself.
const (
	maxScriptDepth = 16
	maxScripts     = 1 << 14
	maxInputs      = 1 << 20
)

var scriptFormats = map[string]string{"elf64-x86-64": "elf_x86_64", "elf32-i386": "elf_i386", "elf64-littleaarch64": "aarch64linux"}

func (l *Link) openScript(in *Input, file *objfile.Other, depth int) {
	if file.Format != "" {
		l.badInput(in.Path, "is a "+file.Format+" file")
		return
	}
	if file.Text == "" && l.does.has(rejectsEmptyFile) {
		l.badInput(in.Path, "is empty")
		return
	}
	if l.scripts++; depth == maxScriptDepth || l.scripts > maxScripts || len(l.Inputs) > maxInputs {
		l.err = fmt.Errorf("%s: linker scripts name each other more than %d deep or %d times", in.Path, maxScriptDepth, maxScripts)
		return
	}
	script, err := ldscript.Parse(file.Text)
	if err != nil {
		if strings.Contains(file.Text, "SECTIONS") { // too rich a language to call it wrong
			l.unmodelled("the linker script " + in.Path)
		} else {
			l.badInput(in.Path, "is not an object, a library or a linker script ("+err.Error()+")")
		}
		return
	}
	if l.does.has(misreadsAsNeededScript) && strings.HasPrefix(in.Spelled, "-l") && script.Format == "" &&
		len(script.Lists) > 0 && len(script.Lists[0].Inputs) > 0 && script.Lists[0].Inputs[0].AsNeeded {
		l.badInput(in.Path, "is a linker script whose first input is under AS_NEEDED, which mold before 2.41 cannot read")
		return
	}
	if !l.does.has(takesSearchDirFromInput) && !slices.ContainsFunc(l.line.items, func(it item) bool { return it.kind == scriptItem }) {
		script.SearchDirs = nil
	}
	l.applyScript(in.Path, script)
	for _, list := range script.Lists {
		if list.Group {
			l.steps = append(l.steps, step{kind: groupStart})
		}
		for _, input := range list.Inputs {
			it := item{name: input.Name, mode: in.mode}
			it.mode.asNeeded = it.mode.asNeeded || input.AsNeeded
			if name, ok := strings.CutPrefix(input.Name, "-l"); ok {
				it.kind, it.name = libraryItem, name
			}
			l.openItem(it, in.named, depth+1)
		}
		if list.Group {
			l.steps = append(l.steps, step{kind: groupEnd})
		}
	}
}

func (l *Link) applyScript(path string, script *ldscript.Script) {
	for _, dir := range script.SearchDirs {
		l.addSearchDir(dir)
	}
	for _, name := range script.Defines {
		l.symbols.named(name).synthetic = true
	}
	for _, name := range script.Externs {
		l.addRoot(name)
	}
	if l.entry == "" {
		l.entry = script.Entry
	}
	if script.Versions != nil {
		if l.versions == nil {
			l.versions = &ldscript.VersionScript{}
		}
		l.versions.Merge(script.Versions)
	}
	if script.Unmodelled != "" {
		l.unmodelled(script.Unmodelled + " in the linker script " + path)
	}
}
