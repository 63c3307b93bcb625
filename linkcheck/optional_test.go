package linkcheck_test

import "testing"

func TestFixLeavesAnOptionalLibraryOptional(t *testing.T) {
	for name, tail := range map[string]string{"plain": "", "exported": "install(TARGETS core ${LOG} EXPORT all DESTINATION lib)\n"} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, map[string]string{
				"CMakeLists.txt": preamble + `option(WITH_LOG "" ON)
if(WITH_LOG)
  add_subdirectory(log)
  add_compile_definitions(WITH_LOG)
  set(LOG logging)
endif()
add_library(core STATIC core.c)
add_executable(app app.c)
target_link_libraries(app PRIVATE core)
` + tail,
				"log/CMakeLists.txt": "add_library(logging STATIC log.c)\n", "log/log.c": function("log_open"), "app.c": function("main", "core"),
				"core.c": "#ifdef WITH_LOG\n" + function("core", "log_open") + "#else\n" + function("core") + "#endif\n",
			})
			p.fixAndWrite(p.compile())
			p.buildAndRun()
			p.must("cmake", "-DWITH_LOG=OFF", p.out)
			p.buildAndRun()
		})
	}
}
