package main

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
)

// randomTarget is a library or program with one source and one header, both named after it.
type randomTarget struct {
	name, kind string // kind is empty for a program
	// calls and links name earlier libraries. links gives each edge's visibility.
	calls []string
	links map[string]string
	// Each of these can break the target or its users.
	renamed, hidden, headerRenames, compiledOut, noRunPath bool
	comments                                               int
}

// randomProject starts sound, and goes from sound to broken and back as it is edited.
type randomProject struct {
	random  *rand.Rand
	targets []randomTarget
}

const randomLibraries, randomPrograms = 4, 3

var (
	libraryKinds = []string{"STATIC", "SHARED", "SHARED", "OBJECT"}
	visibilities = []string{"PRIVATE", "PUBLIC"}
)

func (p *randomProject) pick(words []string) string { return words[p.random.IntN(len(words))] }

func newRandomProject(seed uint64) *randomProject {
	p := &randomProject{random: rand.New(rand.NewPCG(seed, 0))}
	for i := range randomLibraries + randomPrograms {
		target := randomTarget{name: fmt.Sprint("app", i), links: map[string]string{}}
		if i < randomLibraries {
			target.name, target.kind = fmt.Sprint("part", i), p.pick(libraryKinds[:3])
		}
		for _, library := range p.targets[:min(i, randomLibraries)] {
			if p.random.IntN(2) == 0 {
				target.calls, target.links[library.name] = append(target.calls, library.name), p.pick(visibilities)
			}
		}
		p.targets = append(p.targets, target)
	}
	return p
}

// edit changes a source, a header or the listfile, and says what it did. The sources always compile.
func (p *randomProject) edit() string {
	at := 1 + p.random.IntN(len(p.targets)-1)
	user, used := &p.targets[at], &p.targets[p.random.IntN(min(at, randomLibraries))]
	edits := []struct {
		what  string
		apply func()
	}{
		{"source: rename the definition in %[2]s", func() { used.renamed = true }},
		{"source: hide the definition in %[2]s", func() { used.hidden = true }},
		{"source: call %[2]s from %[1]s", func() { user.calls = append(user.calls, used.name) }},
		{"source: comment in %[2]s", func() { used.comments++ }},
		{"header: rename the function of %[2]s", func() { used.headerRenames = true }},
		{"listfile: compile out the definition in %[2]s", func() { used.compiledOut = true }},
		{"listfile: drop the edge from %[1]s to %[2]s", func() { delete(user.links, used.name) }},
		{"listfile: link %[1]s to %[2]s", func() { user.links[used.name] = p.pick(visibilities) }},
		{"listfile: change the kind of %[2]s", func() { used.kind = p.pick(libraryKinds) }},
		{"listfile: skip the run path of %[1]s", func() { user.noRunPath = true }},
	}
	edit := edits[p.random.IntN(len(edits))]
	edit.apply()
	return fmt.Sprintf(edit.what, user.name, used.name)
}

// save returns a function that undoes all later edits.
func (p *randomProject) save() (restore func()) {
	saved := slices.Clone(p.targets)
	for i := range saved {
		saved[i].calls, saved[i].links = slices.Clone(saved[i].calls), maps.Clone(saved[i].links)
	}
	return func() { p.targets = saved }
}

func (p *randomProject) files() map[string]string {
	files := map[string]string{}
	listfile := "cmake_minimum_required(VERSION 3.17)\nproject(random C)\nset(CMAKE_POSITION_INDEPENDENT_CODE ON)\n"
	for _, target := range p.targets {
		files[target.name+".c"], files[target.name+".h"] = target.source(), target.header()
		listfile += target.commands()
	}
	files["CMakeLists.txt"] = listfile
	return files
}

func (t randomTarget) header() string {
	function := t.name
	if t.headerRenames {
		function += "_v2"
	}
	return fmt.Sprintf("#define CALL_%s %s\nint %[2]s(void);\n", t.name, function)
}

func (t randomTarget) source() string {
	text, sum := strings.Repeat("/* a comment */\n", t.comments), "0"
	for _, called := range t.calls {
		text, sum = text+`#include "`+called+".h\"\n", sum+" + CALL_"+called+"()"
	}
	declaration := "int " + t.name
	switch {
	case t.kind == "":
		declaration = "int main"
	case t.renamed:
		declaration += "_old"
	case t.hidden:
		declaration = `__attribute__((visibility("hidden"))) ` + declaration
	}
	return text + "#ifndef COMPILED_OUT\n" + declaration + "(void) { return " + sum + "; }\n#endif\n"
}

func (t randomTarget) commands() string {
	text := fmt.Sprintf("add_library(%s %s %[1]s.c)\n", t.name, t.kind)
	if t.kind == "" {
		text = fmt.Sprintf("add_executable(%s %[1]s.c)\n", t.name)
	}
	for _, library := range slices.Sorted(maps.Keys(t.links)) {
		text += fmt.Sprintf("target_link_libraries(%s %s %s)\n", t.name, t.links[library], library)
	}
	if t.compiledOut {
		text += fmt.Sprintf("target_compile_definitions(%s PRIVATE COMPILED_OUT)\n", t.name)
	}
	if t.noRunPath {
		text += fmt.Sprintf("set_target_properties(%s PROPERTIES SKIP_BUILD_RPATH ON)\n", t.name)
	}
	return text
}
