package winloader_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"path"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/toolchaintest"
)

// How the host opens its plugin: the flags of LoadLibraryEx.
const (
	startOnly  = "none"
	plain      = "0"
	altered    = "8"
	restricted = "4352"
)

const symbolsPerDLL = 3

// dllNames has a DLL of Windows, which a file may hide, and a KnownDLL and an API set, which none can.
var dllNames = []string{"a", "b", "c", "d", "e.1", "version", "ntdll", "api-ms-win-core-synch-l1-2-0"}

// systemSymbols are what the images take from those three.
var systemSymbols = map[string]string{"version": "VerQueryValueA", "ntdll": "RtlGetVersion", "api-ms-win-core-synch-l1-2-0": "WakeByAddressAll"}

// hostSource starts, may open the plugin, makes the delay loads of that last step, and lists what is loaded.
const hostSource = `#include <windows.h>
#include <psapi.h>
static void say(const char *text) { DWORD n; WriteFile(GetStdHandle(STD_ERROR_HANDLE), text, lstrlenA(text), &n, 0); }
static LONG WINAPI die(EXCEPTION_POINTERS *e) { ExitProcess(3); }
static HMODULE modules[256];
static int count(void) { DWORD size; K32EnumProcessModules(GetCurrentProcess(), modules, sizeof modules, &size); return size / sizeof *modules; }
static void delay(int first) {
	say("step delay\n");
	for (int i = first; i < count(); i++) {
		FARPROC late = GetProcAddress(modules[i], "late");
		if (late) late();
	}
}
void start(void) {
	static char text[1024];
	static WCHAR wide[1024];
	SetUnhandledExceptionFilter(die);
	GetEnvironmentVariableA("FLAGS", text, sizeof text);
	int first = 0;
	if (text[0] != 'n') {
		DWORD flags = 0;
		for (char *c = text; *c; c++) flags = 10 * flags + *c - '0';
		GetEnvironmentVariableA("PLUGIN", text, sizeof text);
		say("step open\n");
		first = count();
#ifdef PLAIN
		if (!LoadLibraryA(text)) ExitProcess(2);
#else
		GetEnvironmentVariableW(L"ADDED", wide, 1024);
		AddDllDirectory(wide);
		if (!LoadLibraryExA(text, 0, flags)) ExitProcess(2);
#endif
	}
	delay(first);
	say("step done\n");
	for (int i = 0; i < count(); i++) GetModuleFileNameA(modules[i], text, sizeof text), say("module "), say(text), say("\n");
	ExitProcess(0);
}`

// newParts makes the objects and import libraries from which each layout is linked.
func newParts(dir toolchaintest.Dir) toolchaintest.Dir {
	dir.Write("host.c", hostSource)
	dir.Write("stub.c", "void stub(void) {}\n")
	dir.Write("attach.c", "int attach(void) { return 1; }\n")
	dir.Run("x86_64-w64-mingw32-gcc", "-D_WIN32_WINNT=0x0A00", "-O1", "-c", "host.c", "stub.c", "attach.c")
	dir.Run("x86_64-w64-mingw32-gcc", "-D_WIN32_WINNT=0x0A00", "-DPLAIN", "-O1", "-c", "host.c", "-o", "plain.o")
	dir.Run("clang", "--target=i686-windows-msvc", "-c", "stub.c", "-o", "stub32.o")
	dir.Run("lld-link", "/dll", "/noentry", "/export:stub", "/out:x86.dll", "stub32.o")
	for _, name := range dllNames {
		exports := systemSymbols[name] + "\n"
		for n := 1; n <= symbolsPerDLL && systemSymbols[name] == ""; n++ {
			exports += fmt.Sprintf("%s\nordinal_%[1]s @%d NONAME\n", symbolName(name, n), n)
		}
		for _, spelling := range []string{name + ".dll", strings.ToUpper(name + ".dll")} {
			dir.Write("import.def", fmt.Sprintf("LIBRARY %q\nEXPORTS\n%s", spelling, exports))
			dir.Run("llvm-dlltool", "-m", "i386:x86-64", "-d", "import.def", "-l", spelling+".a")
		}
	}
	for _, library := range []string{"libkernel32.a", "libmingwex.a", "libmsvcrt.a"} {
		dir.Run("cp", strings.TrimSpace(dir.Run("x86_64-w64-mingw32-gcc", "-print-file-name="+library)), ".")
	}
	return dir
}

func symbolName(dll string, n int) string {
	if symbol := systemSymbols[dll]; symbol != "" {
		return symbol
	}
	return fmt.Sprintf("%c%d", dll[0], n)
}

// layout is a program, a plugin, and copies of DLLs that differ in what they import, export and forward.
type layout struct {
	*rand.Rand
	parts, dir toolchaintest.Dir
	opens      string
	// faults is the chance of each mishap. story says what was made.
	faults float64
	story  []string
}

func randomLayout(seed uint64, parts, dir toolchaintest.Dir) *layout {
	l := &layout{Rand: rand.New(rand.NewPCG(seed, 0)), parts: parts, dir: dir}
	l.opens = []string{startOnly, plain, altered, restricted, restricted}[l.IntN(5)]
	l.faults = []float64{0, 0.05, 0.2}[l.IntN(3)]
	density := []float64{0.4, 0.7}[l.IntN(2)]
	l.story = []string{"flags " + l.opens}
	l.link("app/host.exe", "")
	l.link(l.plugin(), "")
	if l.opens == restricted {
		dir.Write("plugins/__init__.py", "import os\nos.add_dll_directory(os.path.join(os.path.dirname(__file__), os.pardir, 'added'))\n")
	}
	for _, name := range dllNames {
		for _, folder := range []string{"app", "path1", "path2", "plugins", "added"} {
			if systemSymbols[name] == "" && l.chance(density) || l.chance(0.12) {
				l.place(path.Join(folder, l.spell(name)), name)
			}
		}
	}
	return l
}

// plugin is named as what is opened in that way: by any program, by Python 3.7 or by Python 3.12.
func (l *layout) plugin() string {
	return "plugins/plugin" + cmp.Or(map[string]string{altered: ".cp37-win_amd64.pyd", restricted: ".cp312-win_amd64.pyd"}[l.opens], ".dll")
}

func (l *layout) chance(p float64) bool { return l.Float64() < p }

func (l *layout) spell(name string) string {
	if l.chance(0.3) {
		return strings.ToUpper(name + ".dll")
	}
	return name + ".dll"
}

func (l *layout) place(file, name string) {
	switch {
	case l.chance(l.faults):
		l.dir.Write(file, string(l.parts.Read("x86.dll")))
		l.story = append(l.story, file+" is for x86")
	case l.chance(l.faults / 2):
		l.dir.Write(file, strings.Repeat("not an image\n", 20))
		l.story = append(l.story, file+" is text")
	default:
		l.link(file, name)
	}
}

// link makes an image. It has GNU ld write forwarders, and lld delay loads, which GNU ld cannot list.
func (l *layout) link(file, name string) {
	delays := l.chance(0.25)
	exports := l.exports(name, !delays)
	args := []string{"x86_64-w64-mingw32-ld", "-m", "i386pep", "-o", l.dir.Join(file), "stub.o"}
	switch {
	case path.Ext(file) != ".exe":
		args = append(args, "--shared", "-e", "attach", "attach.o")
	case l.opens == plain:
		args = append(args, "-e", "start", "plain.o")
	default:
		args = append(args, "-e", "start", "host.o")
	}
	others := slices.DeleteFunc(slices.Clone(dllNames), func(other string) bool { return other == name })
	l.Shuffle(len(others), func(i, j int) { others[i], others[j] = others[j], others[i] })
	count := l.IntN(3)
	if name == "" {
		count++
	} else if systemSymbols[name] != "" {
		count = 0 // Wine's own DLLs may load this one
	}
	for _, other := range others[:count] {
		spelling, symbol := l.spell(other), symbolName(other, 1+l.IntN(symbolsPerDLL))
		if systemSymbols[other] == "" && l.chance(0.3) {
			symbol = "ordinal_" + symbol
		}
		args = append(args, "-u", symbol, spelling+".a")
		if delays && systemSymbols[other] == "" {
			args[0], delays = "ld.lld", false
			args, exports = append(args, "--delayload="+spelling), append(exports, "late = "+symbol+" @9")
		}
	}
	l.dir.Write(file, "")
	definitions := l.dir.Write("exports.def", "EXPORTS\nstub @8\n"+strings.Join(exports, "\n")+"\n")
	l.parts.Run(append(args, definitions, "libmingwex.a", "libmsvcrt.a", "libkernel32.a")...)
	l.story = append(l.story, fmt.Sprintf("%s: %s; exports %q", file, strings.Join(args[9:], " "), exports))
}

func (l *layout) exports(name string, forwards bool) (exports []string) {
	for n := 1; n <= symbolsPerDLL && name != "" && (n == 1 || systemSymbols[name] == ""); n++ {
		target, suffix := "stub", ""
		// Only to a later name, as Wine follows a loop of forwarders until its stack is spent.
		if later := dllNames[min(slices.Index(dllNames, name)+1, 4):4]; forwards && len(later) > 0 && l.chance(0.3) {
			other, m := later[l.IntN(len(later))], 1+l.IntN(symbolsPerDLL)
			if target = fmt.Sprintf(`"%s.%s"`, other, symbolName(other, m)); l.chance(0.3) {
				target = fmt.Sprintf(`"%s.#%d"`, other, m)
			}
		}
		if l.chance(l.faults) {
			suffix = " NONAME"
		}
		if !l.chance(l.faults) {
			exports = append(exports, fmt.Sprintf("%s = %s @%d%s", symbolName(name, n), target, n, suffix))
		}
	}
	return exports
}
