package linkcheck

import (
	"fmt"
	"maps"
	"testing"

	"linkgraph/cmakeparse"
	"linkgraph/linkcheck/internal/toolchaintest"
)

func TestCrossings(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	dir := toolchaintest.NewDir(t)
	dir.Write("CMakeLists.txt", `cmake_minimum_required(VERSION 3.16)
project(p C)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_library(part OBJECT part.c)
add_library(archive STATIC archive.c)
target_link_libraries(archive PRIVATE part m)
add_library(secret SHARED secret.c)
add_library(shared SHARED shared.c)
target_link_libraries(shared PRIVATE secret)
add_library(group INTERFACE)
target_link_libraries(group INTERFACE archive)
add_library(later STATIC secret.c)
add_library(user SHARED user.c)
target_link_libraries(user PRIVATE group shared later)
`)
	dir.Write("part.c", "void part(void) {}\n")
	dir.Write("archive.c", "void part(void);\nvoid archive(void) { part(); }\n")
	dir.Write("secret.c", "void secret(void) {}\n")
	dir.Write("shared.c", "void shared(void) {}\n__attribute__((visibility(\"hidden\"))) void hidden(void) {}\n")
	dir.Write("user.c", `void part(void), archive(void), secret(void), shared(void), hidden(void);
double cos(double);
double user(double x) { part(); archive(); secret(); shared(); hidden(); return cos(x); }
`)
	dir.Run("cmake", "-G", "Unix Makefiles", "-B", "build")
	dir.Run("cmake", "--build", "build", "--target", "archive", "shared", "user.o")
	tree, err := cmakeparse.Load(t.Context(), cmakeparse.Options{BuildDir: dir.Join("build")})
	if err != nil {
		t.Fatal(err)
	}
	crossings, err := Crossings(t.Context(), tree)
	if err != nil {
		t.Fatal(err)
	}
	got := map[string]string{}
	for edge, symbols := range crossings {
		got[edge.From.Name+" "+edge.To.Name] = fmt.Sprint(symbols)
	}
	// Nothing is known of later, which is not compiled, or of group, which has no objects.
	want := map[string]string{
		"archive part": "[part]", "archive m": "[]", "shared secret": "[]",
		"user group": "[archive cos part]", "user shared": "[shared]",
	}
	if !maps.Equal(got, want) {
		t.Errorf("got %v\nwant %v", got, want)
	}
}
