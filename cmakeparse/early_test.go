package cmakeparse_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

// CMake starts before a large project's folders are checked, and must not have seen an old file in them.
func TestLargeProjectIsCopiedAsItIs(t *testing.T) {
	each(t, func(p *project) {
		for i := range 600 {
			p.write(fmt.Sprintf("data/%d", i), "")
		}
		p.write("sub/name.txt", "m")
		p.write("sub/rt.lib", "")
		p.write("sub/more.cmake", "")
		p.start(`add_executable(app main.c)
file(READ sub/name.txt name)
file(GLOB found RELATIVE ${CMAKE_SOURCE_DIR}/sub sub/*.lib)
string(REPLACE .lib "" found "${found}")
target_link_libraries(app PRIVATE ${name} ${found})
include(sub/more.cmake)`)
		for _, step := range []struct {
			change func()
			want   string
		}{
			{func() {}, "PRIVATE m, PRIVATE rt"},
			{func() { p.write("sub/more.cmake", "target_link_libraries(app PRIVATE z)") }, "PRIVATE m, PRIVATE rt, PRIVATE z"},
			{func() { p.write("sub/name.txt", "dl") }, "PRIVATE dl, PRIVATE rt, PRIVATE z"},
			{func() { must(p, os.Remove(filepath.Join(p.source, "sub/rt.lib"))) }, "PRIVATE dl, PRIVATE z"},
			{func() { p.write("sub/c.lib", "") }, "PRIVATE dl, PRIVATE c, PRIVATE z"},
		} {
			step.change()
			p.edit("")
			equal(p, "edges", edges(p.load(), "app"), step.want)
		}
		p.edit("file(WRITE data/new.h new)\nfile(WRITE data/1 other)")
		overlay := p.load().Plan().Overlay
		equal(p, "written", overlay[p.source+"/data/new.h"]+" "+overlay[p.source+"/data/1"], "new other")
	}, ninja)
}
