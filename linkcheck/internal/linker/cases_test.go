package linker_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/toolchaintest"
)

// scene is a set of files, and links over them that the real linkers judge.
type scene struct {
	name     string
	compiler string
	files    map[string]string
	// setup is a shell script in which $CC is the compiler.
	setup string
	// Each link is the driver's arguments, after any environment settings. $PWD is the scene's directory.
	links []string
	// verdictOnly is for links whose outputs depend on runtimes or on symbols of the linker's own.
	verdictOnly bool
	// certainWith lists the linkers with which a failure must be predicted without a doubt.
	certainWith []linker.Kind
	unoptimised bool
}

const (
	emptyMain = "int main(void) { return 0; }"
	callsA    = "int a(void); int main(void) { return a(); }"
	aCallsB   = "int b(void); int a(void) { return b(); }"
	definesB  = "int b(void) { return 0; }"
)

var scenes = []scene{
	{
		name: "kept-by-other-means", compiler: "gcc",
		files: map[string]string{
			"m.c": callsA, "a.c": aCallsB, "b.c": definesB, "weak.c": "__attribute__((weak)) " + aCallsB,
			"hidden.c": `__attribute__((visibility("hidden"))) int b(void); int unused(void) { return b(); }`,
			"old.c":    `int b(void); __attribute__((symver("gone@V1"))) int old(void) { return b(); }`, "old.map": "V1 { local: *; };",
			"other.map": "V2 { local: *; };", "unseen.c": `__attribute__((visibility("hidden"))) int old(void) { return 0; } __asm__(".symver old,gone@V1");`,
		},
		setup: "$CC -fPIC -c m.c weak.c hidden.c old.c unseen.c; ar rcs old.a old.o; $CC -fPIC -shared a.c -o liba.so; $CC -fPIC -shared b.c -o libb.so",
		links: []string{
			"-shared weak.o -Wl,-u,b", "-shared old.o -Wl,--gc-sections,--version-script=old.map",
			"-shared -Wl,--exclude-libs,ALL,--whole-archive old.a -Wl,--no-whole-archive", "-shared old.o -Wl,--version-script=other.map", "-shared unseen.o",
			"m.o hidden.o -Wl,--gc-sections,--no-as-needed libb.so liba.so",
		},
	},
	{
		name: "scripts", compiler: "gcc",
		files: map[string]string{
			"m.c": callsA, "a.c": aCallsB, "b.c": definesB, "input.so": "INPUT(libb.a liba.a)", "group.so": "/* c */ GROUP(libb.a liba.a)",
			"sub/beside.so": "GROUP(libnear.a -lb)", "lost.so": "INPUT(absent.a)", "junk.so": "not a script", "empty.so": "",
			"needed.so": "GROUP(liba.a AS_NEEDED(./libshared.so))", "assign.ld": "b = main;", "dir.so": `SEARCH_DIR("sub") INPUT(-lnear)`,
			"absent.map": "{ global: a; absent; };",
		},
		setup: "$CC -fPIC -c m.c a.c b.c; ar rcs liba.a a.o; ar rcs libb.a b.o; cp liba.a sub/libnear.a; $CC -shared b.o -Wl,-soname,libshared.so -o libshared.so",
		links: []string{
			"m.o input.so", "m.o group.so", "m.o sub/beside.so -L.", "m.o a.o b.o lost.so", "m.o a.o b.o junk.so", "m.o a.o b.o empty.so",
			"m.o needed.so", "-no-pie m.o a.o assign.ld", "m.o dir.so b.o", "-shared a.o -Wl,--version-script=none.map",
			"-shared a.o -Wl,--version-script=absent.map", "-shared a.o -Wl,--version-script=absent.map,--no-undefined-version",
			"m.o a.o b.o -labsent", "m.o a.o b.o absent.o", "m.o a.o b.o -Wl,--require-defined=absent",
		},
	},
	{
		name: "saved-scripts", compiler: "gcc", certainWith: linker.Kinds,
		files: map[string]string{
			"a.c": aCallsB, "empty.map": "", "comment.map": "/* c */\n", "cr.map": "# c\r{ a; };\r",
			"crlf.map": "# c\r\nV1 {\r\n a;\r\n};\r\n", "bom.map": "\ufeffV1 { a; };", "bom.list": "\ufeff{ a; };",
		},
		setup: "$CC -fPIC -c a.c",
		links: []string{
			"-shared a.o -Wl,--version-script=empty.map", "-shared a.o -Wl,--version-script=comment.map", "-shared a.o -Wl,--version-script=cr.map",
			"-shared a.o -Wl,--version-script=crlf.map", "-shared a.o -Wl,--version-script=bom.map",
			"-shared a.o -Wl,--dynamic-list=empty.map", "-shared a.o -Wl,--dynamic-list=bom.list",
		},
	},
	{
		name: "slim-members", compiler: "gcc", verdictOnly: true,
		files: map[string]string{"m.c": callsA, "a.c": aCallsB, "b.c": definesB},
		setup: "$CC -fPIC -c m.c a.c; $CC -flto -c b.c; gcc-ar rcs libb.a b.o; ar rcs liba.a a.o; $CC -shared a.o -o liba.so",
		links: []string{"m.o a.o libb.a", "libb.a m.o a.o", "m.o libb.a liba.a", "m.o liba.so libb.a", "m.o libb.a liba.so"},
	},
	{
		name: "archives", compiler: "gcc",
		files: map[string]string{"m.c": callsA, "a.c": aCallsB, "b.c": definesB, "empty.a": "!<arch>\n"},
		setup: `$CC -fPIC -c m.c a.c b.c; mkdir sub so; ar rcsT sub/thin.a b.o a.o; cp b.o gone.o; ar rcsT gone.a a.o gone.o; rm gone.o
			ar rcS bare.a a.o b.o; ar rcs sub/libx.a a.o b.o; $CC -shared b.o -o so/libx.so
			size=$(wc -c <b.o); head -c $size /dev/zero >blank.o; ar rcs half.a a.o blank.o; truncate -s -$size half.a; cat b.o >>half.a`,
		links: []string{
			"m.o half.a", "m.o sub/thin.a", "m.o gone.a", "m.o bare.a", "m.o -Wl,--whole-archive bare.a -Wl,--no-whole-archive", "m.o a.o b.o empty.a",
			"m.o -Lsub -Lso -lx", "m.o -lx -Lso -Lsub", "m.o -Lso -Lsub -Wl,-Bstatic -lx -Wl,-Bdynamic",
			"m.o a.o -Wl,-Bstatic so/libx.so -Wl,-Bdynamic", "m.o -Wl,--whole-archive sub/libx.a sub/libx.a -Wl,--no-whole-archive",
			"-shared -Lsub -lx -Wl,--whole-archive -lx -Wl,--no-whole-archive", "m.o -Lsub -Wl,--whole-archive -lx -lx -Wl,--no-whole-archive",
			"m.o -Lsub -lx -Wl,--whole-archive -lx -Wl,--no-whole-archive", "-shared a.o -Lso -Wl,--as-needed -lm -Wl,--no-as-needed -lm",
			"-shared m.o -Lso -Wl,--as-needed -lx -Wl,--no-as-needed -lx",
		},
	},
	{
		name: "foreign", compiler: "aarch64-linux-gnu-gcc",
		files: map[string]string{"m.c": callsA, "a.c": aCallsB, "b.c": definesB},
		setup: `mkdir own other; gcc -fPIC -c a.c b.c; ar rcs other/libx.a a.o b.o; gcc -shared b.o -o other/libb.so; mv b.o other
			$CC -fPIC -c m.c a.c b.c; ar rcs own/libx.a a.o b.o; $CC -shared b.o -o own/libb.so; $CC -shared a.o -Lown -lb -o liba.so`,
		links: []string{
			"m.o -Lother -Lown -lx", "m.o a.o other/b.o", "m.o a.o other/libb.so", "m.o a.o -Lother -lb",
			"m.o liba.so -Wl,-rpath-link,other:own", "m.o liba.so -Wl,-rpath-link,other", "m.o liba.so -Wl,-rpath,$PWD/own",
			"LD_LIBRARY_PATH=$PWD/own m.o liba.so",
		},
	},
	{
		name: "sysroot", compiler: "aarch64-linux-gnu-gcc",
		files: map[string]string{"m.c": callsA, "a.c": aCallsB, "b.c": definesB, "root/opt/libscript.so": "INPUT(/opt/libb.so)"},
		setup: "$CC -fPIC -c m.c a.c b.c; $CC -shared b.o -Wl,-soname,libb.so -o root/opt/libb.so; $CC -shared a.o root/opt/libb.so -o liba.so",
		links: []string{
			"--sysroot=$PWD/root m.o liba.so -Wl,-rpath,/opt", "--sysroot=$PWD/root m.o liba.so -Wl,-rpath-link,/opt",
			"--sysroot=$PWD/root m.o liba.so -Wl,-rpath,$PWD/root/opt", "--sysroot=$PWD/root m.o a.o -L=/opt -lb",
			"--sysroot=$PWD/root m.o a.o $PWD/root/opt/libscript.so", "m.o a.o root/opt/libscript.so",
		},
	},
	{
		name: "needed", compiler: "gcc",
		files: map[string]string{"m.c": callsA, "a.c": aCallsB, "b.c": definesB, "e.c": "int e;", "both.c": "int a(void), b(void); int main(void) { return a() + b(); }"},
		setup: `$CC -fPIC -c m.c a.c b.c e.c both.c; mkdir good bad lib stub
			$CC -shared b.o -Wl,-soname,libb.so -o good/libb.so; $CC -shared e.o -Wl,-soname,libb.so -o bad/libb.so; cp good/libb.so stub/other.so
			$CC -shared a.o -Lgood -lb -o lib/liba.so; cp lib/liba.so good; $CC -shared a.o -Lgood -lb -Wl,-rpath,'$ORIGIN/../good' -o lib/liborigin.so`,
		links: []string{
			"m.o lib/liba.so", "m.o lib/liba.so -Lgood", "m.o good/liba.so", "m.o lib/liborigin.so", "m.o lib/liba.so stub/other.so",
			"m.o lib/liba.so -Wl,-rpath,bad,-rpath-link,good", "m.o lib/liba.so -Wl,-rpath,good,-rpath-link,bad",
			"m.o lib/liborigin.so -Wl,-rpath,bad", "m.o lib/liba.so -Wl,-rpath,$ORIGIN/../good", "LD_LIBRARY_PATH=good m.o lib/liba.so",
			"LD_LIBRARY_PATH=bad m.o lib/liborigin.so", "LD_RUN_PATH=good LD_LIBRARY_PATH=bad m.o lib/liba.so",
			"LD_RUN_PATH=good m.o lib/liba.so -Wl,-rpath-link,stub", "m.o lib/liba.so -Wl,--allow-shlib-undefined",
			"both.o lib/liborigin.so", "both.o -Wl,--copy-dt-needed-entries lib/liborigin.so", "-shared both.o lib/liborigin.so",
			"-shared -Wl,-z,defs both.o lib/liborigin.so", "m.o a.o b.o -Wl,--no-as-needed,--fatal-warnings lib/liba.so",
			"m.o -Wl,--unresolved-symbols=ignore-all", "m.o -Wl,--warn-unresolved-symbols",
		},
		verdictOnly: true,
	},
	{
		name: "static", compiler: "gcc",
		files: map[string]string{"m.c": "#include <stdio.h>\n#include <math.h>\nint main(int n) { return printf(\"%f\", cos(n)); }", "b.c": definesB},
		setup: "$CC -fPIE -c m.c b.c; $CC -shared b.o -o libb.so",
		links: []string{
			"-static m.o -lm", "-static m.o", "-static m.o -lm -Wl,--gc-sections", "-static-pie m.o -lm", "-static m.o -lm libb.so",
			"-static m.o -lm -L. -lb", "m.o -lm -static-libgcc -pthread -ldl -lrt", "m.o -lm -nostdlib",
		},
		verdictOnly: true,
	},
	{
		name: "aliases", compiler: "gcc",
		files: map[string]string{
			"e.c": "extern char **environ; char **f(void) { return environ; }", "two.c": "extern char **_environ; char **g(void) { return _environ; }",
			"weak.c": "extern char **environ __attribute__((weak)); char **f(void) { return environ; }",
		},
		setup: "$CC -fPIC -c *.c", links: []string{"-shared e.o", "-shared e.o two.o", "-shared weak.o -Wl,--no-as-needed", "-shared e.o -Wl,--gc-sections"},
	},
	{
		name: "version-scripts", compiler: "gcc",
		files: map[string]string{
			"m.c": emptyMain, "a.c": aCallsB, "local.map": "{ local: *; };", "v.map": "V { global: b; };",
			"old.c": `__asm__(".symver b,b@V"); ` + aCallsB, "new.c": `__attribute__((symver("b@@V"))) int impl(void) { return 0; }`,
			"b.c": definesB,
		},
		setup: "$CC -fPIC -ffunction-sections -c *.c; ar rcs new.a new.o; $CC -shared a.o -o liba.so",
		links: []string{
			"-shared old.o new.a -Wl,--version-script=v.map",
			"-shared -Wl,--no-as-needed,-z,defs,--gc-sections,--version-script=local.map a.o liba.so",
			"-shared -Wl,--no-as-needed,-z,defs,--gc-sections,--version-script=local.map liba.so a.o",
			"-Wl,--no-as-needed,--gc-sections,--version-script=local.map m.o b.o liba.so",
			"-Wl,--no-as-needed,--gc-sections,--version-script=local.map m.o liba.so b.o",
			"-Wl,--no-as-needed,--gc-sections,--version-script=local.map,--allow-shlib-undefined m.o a.o liba.so",
		},
	},
	{
		name: "variables", compiler: "gcc",
		files: map[string]string{
			"weak.c": "extern int v __attribute__((weak)); int main(void) { return v; }", "v.c": "int v = 1; int other = 1;",
			"hides.c":  hidden + "extern int v; int main(void) { return v; }",
			"soft.c":   weak + "int v = 1;",
			"common.c": "__attribute__((common)) int v; int main(void) { return v; }",
		},
		setup: "$CC -fno-pic -c weak.c; $CC -fPIC -c v.c common.c hides.c; ar rcs v.a v.o; $CC -shared v.o -o libv.so; $CC -fPIC -shared soft.c -o libsoft.so",
		links: []string{
			"-Wl,--no-as-needed weak.o libv.so", "-no-pie -Wl,--no-as-needed weak.o libv.so",
			"-Wl,--no-as-needed common.o libv.so v.a", "-Wl,--no-as-needed libv.so common.o v.a",
			"-Wl,--no-as-needed weak.o libsoft.so", "hides.o libv.so", "-no-pie hides.o libv.so",
			"-shared common.o v.a -Wl,--wrap=other", "-shared v.o -Wl,--wrap=other", "-shared v.a -Wl,--wrap=other",
			"-shared v.a -Wl,--wrap=other,--gc-sections",
		},
	},
	{
		name: "debug-info", compiler: "gcc",
		files: map[string]string{
			"m.c": emptyMain, "v.c": hidden + "int v = 1;", "both.c": hidden + "int v = 1; " + emptyMain, "uses.c": "extern int v; int f(void) { return v; }",
		},
		setup: "$CC -fPIC -g -fdata-sections -c *.c; $CC -fdata-sections -c both.c -o bare.o; $CC -shared uses.o -o libuses.so",
		links: []string{
			"-Wl,--gc-sections,--no-as-needed both.o libuses.so", "-Wl,--gc-sections,--no-as-needed bare.o libuses.so",
			"-Wl,--gc-sections,--no-as-needed m.o v.o libuses.so",
		},
	},
	relocations("gcc"), relocations("aarch64-linux-gnu-gcc"), runtimes("gcc"), runtimes("clang"), linkerSymbols(), options(), threadLocals(), rivals(), lateArchives("gcc"), lateArchives("clang"),
	{
		name: "unused-gcc-bytecode", compiler: "gcc", unoptimised: true, certainWith: []linker.Kind{linker.BFD, linker.Gold, linker.Mold},
		files: map[string]string{"m.c": emptyMain, "a.c": aCallsB, "b.c": definesB, "v.c": "int b(void); int (*v)(void) = b;"},
		setup: "$CC -flto -c m.c a.c b.c v.c; $CC -flto -O2 -c m.c -o fast.o",
		links: []string{"-flto m.o a.o", "-flto -O2 fast.o a.o", "-flto -O2 fast.o v.o", "-flto m.o a.o b.o"}, verdictOnly: true,
	},
	{
		name: "dropped-bytecode", compiler: "g++", unoptimised: true, verdictOnly: true,
		files: map[string]string{"m.c": emptyMain, "a.c": aCallsB, "t.c": "int b(); template <class T> T t() { return b(); } template int t<int>();"},
		setup: "$CC -flto -ffunction-sections -c m.c a.c t.c",
		links: []string{"-flto m.o t.o", "-flto -ffunction-sections -Wl,--gc-sections m.o a.o"},
	},
	{
		name: "hidden-over-bytecode", compiler: "gcc", verdictOnly: true, files: map[string]string{"b.c": definesB, "h.c": hidden + definesB},
		setup: "$CC -fPIC -flto -c b.c; $CC -fPIC -c h.c; $CC -fPIC -shared b.c -o libb.so",
		links: []string{"-flto -shared -Wl,--no-as-needed libb.so b.o h.o"},
	},
	{
		name: "unused-bitcode", compiler: "clang", unoptimised: true, verdictOnly: true, files: map[string]string{"m.c": emptyMain, "a.c": aCallsB},
		setup: "$CC -flto -c m.c a.c", links: []string{"-flto m.o a.o"},
	},
	{
		name: "bytecode", compiler: "clang", files: map[string]string{"m.c": callsA, "a.c": aCallsB, "b.c": definesB},
		setup: "$CC -c m.c b.c; $CC -flto=thin -c a.c; gcc -flto -ffat-lto-objects -c a.c -o fat.o; gcc -flto -c a.c -o slim.o",
		links: []string{"m.o a.o b.o", "-flto=thin m.o a.o b.o", "-flto=thin m.o a.o", "m.o fat.o b.o", "m.o slim.o b.o"},
	},
}

func relocations(compiler string) scene {
	s := scene{
		name: "relocations-" + compiler, compiler: compiler, verdictOnly: true,
		files: map[string]string{
			"m.c": emptyMain, "own.c": "int v; int f(void) { return v; }", "address.c": "static int v; int *f(void) { return &v; }",
			"tls.c": "__thread int v; int f(void) { return v; }", "call.c": aCallsB, "extern.c": "extern int v; int f(void) { return v; }",
			"table.c": "int v; int *const p = &v;", "local.map": "{ local: *; };",
			"weak.c": "extern int v __attribute__((weak)); int f(void) { return v; }",
		},
		setup: "$CC -c -fPIE m.c; for f in own address tls call extern table weak; do $CC -c -fno-pic $f.c; $CC -c -fPIE $f.c -o pie-$f.o; done",
		links: []string{
			"-shared own.o -Wl,-Bsymbolic", "-shared own.o -Wl,--version-script=local.map", "-shared table.o -Wl,-z,text",
			"-shared table.o -Wl,-z,notext", "-pie m.o address.o", "-no-pie m.o address.o", "-pie m.o table.o", "-pie m.o tls.o",
			"-pie m.o weak.o", "-no-pie m.o weak.o",
		},
	}
	for name := range strings.FieldsSeq("own address tls call extern table") {
		s.links = append(s.links, "-shared "+name+".o", "-shared pie-"+name+".o")
	}
	return s
}

func runtimes(compiler string) scene {
	s := scene{name: "runtimes-" + compiler, compiler: compiler, verdictOnly: true, files: map[string]string{"m.c": "int main(int n, char **v) { return n + **v; }"}}
	for i, option := range []string{"-fsanitize=address", "-fsanitize=undefined", "--coverage"} {
		object := fmt.Sprintf("m%d.o", i)
		s.setup += fmt.Sprintf("$CC -fPIC -c %s m.c -o %s\n", option, object)
		s.links = append(s.links, object, option+" "+object, "-shared -Wl,-z,defs "+option+" "+object)
	}
	return s
}

func linkerSymbols() scene {
	s := scene{name: "linker-symbols", compiler: "gcc", files: map[string]string{"m.c": emptyMain}, setup: "$CC -fPIC -c *.c", verdictOnly: true}
	for name := range strings.FieldsSeq(`_end edata __etext __bss_start __ehdr_start _DYNAMIC __executable_start __init_array_start
		__start_mine __stop_absent`) {
		s.files[name+".c"] = fmt.Sprintf(`extern char %[1]s[]; __attribute__((section("mine"))) static int kept = 1; void *f(void) { return %[1]s; }`, name)
		s.links = append(s.links, "m.o "+name+".o", "-shared -Wl,-z,defs "+name+".o")
	}
	s.links = append(s.links, "-shared -Wl,-z,defs,--gc-sections __start_mine.o")
	return s
}

func options() scene {
	s := scene{name: "options", compiler: "gcc", files: map[string]string{"m.c": emptyMain}, setup: "$CC -c m.c", verdictOnly: true}
	for option := range strings.FieldsSeq("copy-dt-needed-entries icf=all gdb-index color-diagnostics warn-backrefs thinlto-cache-dir=cache") {
		s.links = append(s.links, "m.o -Wl,--"+option)
	}
	for option := range strings.FieldsSeq("--no-such-thing --no-such=/thing -all_load -z,no-such-keyword --warn-section-align --split-by-file=1") {
		s.links = append(s.links, "m.o -Wl,"+option)
	}
	s.certainWith = linker.Kinds
	return s
}

// rivals has a library and an archive offer the same symbol, which is hidden or excluded.
func rivals() scene {
	s := scene{
		name: "rivals", compiler: "gcc",
		files: map[string]string{
			"both.c": "int a(void), b(void); int main(void) { return a() + b(); }", "hides.c": hidden + callsA, "m.c": callsA, "a.c": "int a(void) { return 0; }",
			"ab.c": "int a(void) { return 0; } " + definesB, "b.c": hidden + "int a(void); int b(void) { return a(); }",
		},
		setup: "$CC -fPIC -c *.c; ar rcs ab.a ab.o; ar rcs a.a a.o; ar rcs b.a b.o; $CC -shared a.o -o liba.so",
	}
	for _, inputs := range []string{
		"both.o liba.so ab.a", "hides.o liba.so a.a", "liba.so hides.o a.a", "liba.so a.a hides.o", "a.a liba.so hides.o",
		"both.o b.a liba.so a.a",
		"both.o liba.so a.a ab.a", "m.o liba.so a.o", "liba.so m.o -Wl,--whole-archive a.a -Wl,--no-whole-archive",
	} {
		for _, option := range []string{"", ",--allow-shlib-undefined"} {
			s.links = append(s.links, "-Wl,--as-needed,--exclude-libs,ALL"+option+" "+inputs)
		}
	}
	return s
}

// lateArchives puts an archive or a library before its user, in links that have bytecode.
func lateArchives(compiler string) scene {
	s := scene{
		name: "late-archives-" + compiler, compiler: compiler, unoptimised: true,
		files: map[string]string{"m.c": callsA, "a.c": aCallsB, "b.c": definesB, "e.c": "int e;"},
		setup: `for f in m a b e; do $CC -fPIC -c $f.c; $CC -fPIC -flto -c $f.c -o lto-$f.o; ar rcs $f.a $f.o; ar rcs lto-$f.a lto-$f.o; done
			$CC -fPIC -flto -ffat-lto-objects -c b.c -o fat-b.o; ar rcs fat-b.a fat-b.o
			ar rcs mixed.a lto-m.o b.o; $CC -shared b.o -o libb.so; $CC -shared e.o -o libe.so`,
	}
	for _, line := range []string{
		"lto-m.o b.a a.a", "lto-m.o b.a lto-a.a", "lto-m.o lto-b.a lto-a.a", "lto-m.o lto-b.a a.a", "b.a lto-m.o a.o", "m.o b.a lto-a.a",
		"lto-e.o b.a m.o a.o", "lto-e.o b.a a.a m.o", "mixed.a a.a", "lto-m.o -Wl,--as-needed libb.so a.a", "m.o b.a a.a lto-e.o",
		"m.o b.a e.o lto-a.a", "m.o b.a -Wl,--as-needed libe.so lto-a.a", "m.o b.a -Wl,--no-as-needed libe.so lto-a.a",
		"m.o b.a lto-a.o", "lto-m.o fat-b.a lto-a.a", "-Wl,--as-needed m.o libb.so lto-a.a",
	} {
		s.links = append(s.links, "-flto "+line)
	}
	return s
}

func threadLocals() scene {
	s := scene{
		name: "thread-local", compiler: "gcc", verdictOnly: true, certainWith: []linker.Kind{linker.BFD, linker.Gold},
		files: map[string]string{
			"m.c": emptyMain, "uses.c": "extern int v; int f(void) { return v; }", "uses-tls.c": "extern __thread int v; int f(void) { return v; }",
			"has.c": "int v = 1;", "has-tls.c": "__thread int v = 1;", "weak.c": "__attribute__((weak)) int v = 1;",
			"errno.c": "extern int errno; int f(void) { return errno; }",
		},
		setup: "$CC -fPIC -c *.c; for f in uses uses-tls has has-tls; do $CC -shared $f.o -o $f.so; done",
		links: []string{"m.o errno.o", "m.o has-tls.o weak.o", "m.o uses-tls.o has-tls.so", "-shared uses.o has-tls.so", "m.o uses.o has-tls.o -Wl,--gc-sections"},
	}
	for _, pair := range []string{"uses.%s has-tls.%s", "has-tls.%s uses.%s", "uses-tls.%s has.%s", "has.%s uses-tls.%s"} {
		for _, forms := range [][]any{{"o", "o"}, {"o", "so"}, {"so", "o"}, {"so", "so"}} {
			s.links = append(s.links, "m.o -Wl,--no-as-needed "+fmt.Sprintf(pair, forms...))
		}
	}
	return s
}

// TestRareCases covers what random links seldom or never hit.
func TestRareCases(t *testing.T) {
	for _, s := range scenes {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			toolchaintest.Need(t, "gcc", "ar", s.compiler)
			dir := toolchaintest.NewDir(t)
			for name, text := range s.files {
				dir.Write(name, text)
			}
			dir.Run("env", "CC="+s.compiler+" -w", "sh", "-ec", s.setup)
			for _, kind := range linker.Kinds {
				t.Run(string(kind), func(t *testing.T) { s.run(t, dir, kind) })
			}
		})
	}
}

func (s *scene) run(t *testing.T, dir toolchaintest.Dir, kind linker.Kind) {
	o, chosen := newOracle(t, dir), choose(t, s.compiler, kind)
	o.dir.NeedLink(append([]string{s.compiler}, chosen...)...)
	o.unoptimised = s.unoptimised
	for _, line := range s.links {
		words := strings.Fields(strings.ReplaceAll(line, "$PWD", dir.Path))
		settings := slices.IndexFunc(words, func(word string) bool { return !strings.HasPrefix(word, "LD_") })
		o.launcher = append([]string{"env"}, words[:settings]...)
		result := o.try(slices.Concat([]string{s.compiler}, chosen, words[settings:]), "output")
		if result.fault == "" && !result.linked && slices.Contains(s.certainWith, kind) && !slices.ContainsFunc(result.link.Problems, isCertain) {
			result.fault = "needless doubt"
		}
		if result.fault != "" && (!s.verdictOnly || !strings.HasPrefix(result.fault, "wrong")) {
			t.Errorf("%s: %s\n  %s -fuse-ld=%s %s\n%.300s", result.fault, result.detail, s.compiler, kind, line, result.printed)
		}
	}
}
