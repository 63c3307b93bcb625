package linkcheck_test

import (
	"testing"

	"linkgraph/linkcheck/finding"
)

// linkedThroughAFile has a program that finds its library only by the words of the response file.
func linkedThroughAFile(t *testing.T, file, steps string) *project {
	t.Helper()
	return newProject(t, map[string]string{
		"CMakeLists.txt": `cmake_minimum_required(VERSION 3.16)
			project(p C)
			add_library(a STATIC a.c)
			add_executable(app main.c)
			add_dependencies(app a)
			target_link_libraries(app -Wl,@` + file + `)
			set_property(TARGET app PROPERTY LINK_DEPENDS ${CMAKE_BINARY_DIR}/` + file + `)
			` + steps + "\n",
		"a.c": function("a"), "main.c": function("main", "a"), "libs.in": "-L. -la\n",
	})
}

func TestEditedResponseFile(t *testing.T) {
	p := linkedThroughAFile(t, "../libs.in", "")
	p.buildAndRun()
	p.wantSeverities()
	p.write("libs.in", "-L. -labsent\n")
	p.wantSeverities(finding.Error)
}

func TestGeneratedResponseFile(t *testing.T) {
	p := linkedThroughAFile(t, "libs.rsp", `target_sources(app PRIVATE libs.rsp)
		add_custom_command(OUTPUT libs.rsp COMMAND cp ../libs.in libs.rsp DEPENDS libs.in)`)
	p.write("libs.in", "-L.\n")
	p.compile()
	p.must("ninja", "-C", p.out, "libs.rsp")
	p.wantSeverities(finding.Error)
	p.write("libs.in", "-L. -la\n")
	p.wantSeverities(finding.Warning)
	p.buildAndRun()
	p.wantSeverities()
}

func TestResponseFileWrittenJustBeforeTheLink(t *testing.T) {
	p := linkedThroughAFile(t, "libs.rsp", `file(WRITE ${CMAKE_BINARY_DIR}/libs.rsp "")
		add_custom_command(TARGET app PRE_LINK COMMAND cp ../libs.in libs.rsp)`)
	p.compile()
	p.wantSeverities(finding.Warning)
	p.buildAndRun()
}
