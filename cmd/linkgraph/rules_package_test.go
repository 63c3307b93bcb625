package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"linkgraph/linkcheck"
	"linkgraph/linkcheck/finding"
)

// packages 'SEVERITY RULE FILE:LINE'... requires exactly these findings from a tree that is compiled and not linked.
// It then installs the project in ./prefix, and holds the prediction against the real files and real consumers.
// $ARGS goes to CMake. It leaves the text of the findings in stdout.
func (f *fixture) packages(want []string) {
	f.Check(os.RemoveAll(f.MkAbs("prefix")))
	f.compile(append(strings.Fields(f.Getenv("ARGS")), "-DCMAKE_INSTALL_PREFIX="+f.MkAbs("prefix"), "-DCMAKE_INSTALL_LIBDIR=lib"))
	predicted, exit := f.judgePackage()
	var got []string
	for _, found := range predicted.Findings {
		got = append(got, fmt.Sprintf("%s %s %s:%d", found.Severity, found.Rule, found.Location.File, found.Location.Line))
	}
	_ = f.Exec("linkgraph", "package")
	text := f.ReadFile("stdout")
	if !slices.Equal(got, want) {
		f.Fatalf("found %q, want %q", got, want)
	}
	expectExit(f.TestScript, map[bool]string{false: "0", true: "1"}[predicted.Fails(finding.Error)], exit)
	if _, err := os.Stat(f.MkAbs("prefix")); err == nil {
		f.Fatalf("linkgraph installed the project")
	}
	f.Check(f.Exec("ninja", "-C", "build", "install"))
	installed, _ := f.judgePackage("prefix")
	for i := range predicted.Binaries {
		predicted.Binaries[i].Component = ""
	}
	if predicted.FileCount != installed.FileCount || !reflect.DeepEqual(predicted.Binaries, installed.Binaries) {
		f.Fatalf("predicted %+v, and the real install gives %+v", predicted.Installed, installed.Installed)
	}
	for _, c := range predicted.Consumers {
		if works := f.consumerWorks(c); c.Verdict != map[bool]linkcheck.Outcome{true: linkcheck.Passes, false: linkcheck.Fails}[works] {
			f.Fatalf("the verdict on %s is %q, and the real consumer works: %t", c.Name, c.Verdict, works)
		}
		if c.Verdict == linkcheck.Passes && !slices.Contains(installed.Consumers, c) {
			f.Fatalf("%s is predicted to work, and the real prefix gives %v", c.Name, installed.Consumers)
		}
	}
	_, _ = fmt.Fprint(f.Stdout(), text)
}

func (f *fixture) judgePackage(args ...string) (judged linkcheck.Package, exit error) {
	exit = f.Exec("env", append([]string{"CMAKE_PREFIX_PATH=" + f.MkAbs("sdk"), "linkgraph", "package", "--format", "json"}, args...)...)
	f.Check(json.Unmarshal([]byte(f.ReadFile("stdout")), &judged))
	return judged, exit
}

var offeredFunction = regexp.MustCompile(` T (\w+)`)

// consumerWorks takes the library of pkg::name and of name.pc to be libname.
func (f *fixture) consumerWorks(c linkcheck.Consumer) bool {
	if c.Kind == "program" {
		return strings.HasSuffix(c.Name, ".so") || f.Exec("env", "LD_BIND_NOW=1", "prefix/"+c.Name) == nil
	}
	pkg, name, isTarget := strings.Cut(strings.TrimSuffix(c.Name, ".pc"), "::")
	if !isTarget {
		name = pkg
	}
	static := ""
	if f.Exec("nm", "-D", "prefix/lib/lib"+name+".so") != nil {
		static, _ = "--static", f.Exec("nm", "prefix/lib/lib"+name+".a")
	}
	program, used := "", ""
	for _, m := range offeredFunction.FindAllStringSubmatch(f.ReadFile("stdout"), -1) {
		program, used = program+"void "+m[1]+"(void);\n", used+m[1]+", "
	}
	dir := f.MkAbs("consumer")
	f.Check(os.RemoveAll(dir))
	f.Check(os.Mkdir(dir, 0o755))
	f.Check(os.WriteFile(filepath.Join(dir, "main.c"), []byte(program+"void (*volatile used[])(void) = {"+used+"0};\nint main(void) { return 0; }\n"), 0o644))
	if c.Kind == "pkg-config" {
		return f.Exec("env", "PKG_CONFIG_PATH=prefix/lib/pkgconfig:sdk/lib/pkgconfig", "sh", "-c",
			"flags=$(pkg-config --libs "+static+" "+name+") && cc consumer/main.c -o consumer/main $flags") == nil
	}
	f.Check(os.WriteFile(filepath.Join(dir, "CMakeLists.txt"), fmt.Appendf(nil, "cmake_minimum_required(VERSION 3.17)\nproject(example C CXX)\n"+
		"find_package(%s CONFIG REQUIRED)\nadd_executable(main main.c)\ntarget_link_libraries(main PRIVATE %s)\n", pkg, c.Name), 0o644))
	return f.configureIn(dir, "-DCMAKE_PREFIX_PATH="+f.MkAbs("prefix")+";"+f.MkAbs("sdk")) == nil &&
		f.Exec("ninja", "-C", "consumer/build") == nil && f.Exec("env", "LD_BIND_NOW=1", "consumer/build/main") == nil
}
