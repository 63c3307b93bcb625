package linker_test

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/toolchaintest"
)

// windowsMix is a CPU, a compiler and a linker. GCC and Clang write weak symbols, COMDATs and directives differently.
type windowsMix struct {
	name, target string
	clang, lld   bool
}

var windowsMixes = []windowsMix{
	{"mingw", "x86_64-w64-mingw32", false, false}, {"mingw32", "i686-w64-mingw32", false, false},
	{"mingw-lld", "x86_64-w64-mingw32", true, true}, {"mingw32-lld", "i686-w64-mingw32", false, true},
	{"mingw-clang", "x86_64-w64-mingw32", true, false}, {"mingw-gcc-lld", "x86_64-w64-mingw32", false, true},
}

const usualWindowsMixes = 4

// TestRandomWindowsLinks is TestRandomLinks for MinGW.
func TestRandomWindowsLinks(t *testing.T) {
	var good, bad, doubted atomic.Int64
	t.Cleanup(func() {
		t.Logf("%d links succeeded and %d failed; %d ended in doubt", good.Load(), bad.Load(), doubted.Load())
	})
	run, pools := windowsMixes[:usualWindowsMixes], uint64(1)
	if *chosen != "" {
		run, pools = slices.DeleteFunc(slices.Clone(windowsMixes), func(m windowsMix) bool { return !slices.Contains(strings.Split(*chosen, ","), m.name) }), *seeds
	}
	for _, m := range run {
		for seed := *firstSeed; seed < *firstSeed+pools; seed++ {
			t.Run(fmt.Sprintf("%s/%d", m.name, seed), func(t *testing.T) {
				t.Parallel()
				dir := toolchaintest.NewDir(t)
				p := &windowsPool{windowsMix: m, dice: dice{rand.New(rand.NewPCG(seed, uint64(objfile.Hash(m.name))))}, oracle: newOracle(t, dir), about: map[string]string{}}
				p.compile()
				for round := range *rounds {
					p.libraries = nil
					for i := range 16 {
						link, linked := p.link(fmt.Sprint("r", round, "d", i), p.chance(85-5*i))
						map[bool]*atomic.Int64{true: &good, false: &bad}[linked].Add(1)
						if len(link.Unmodelled) > 0 && !slices.ContainsFunc(link.Problems, isCertain) {
							doubted.Add(1)
						}
					}
				}
			})
		}
	}
}

// windowsPool holds objects over a few symbols, of which the even ones are functions and the odd ones variables.
type windowsPool struct {
	windowsMix
	dice
	*oracle
	driver                       []string
	objects, archives, libraries []string
	// about describes each file, and defines lists the symbols of each object.
	about   map[string]string
	defines map[string][]int
}

const windowsSymbols = 14

func (p *windowsPool) compile() {
	compiler := []string{p.target + "-gcc"}
	toolchaintest.Need(p.t, compiler[0])
	clang := []string{"clang", "--target=" + p.target, "-L" + filepath.Dir(strings.TrimSpace(p.dir.Run(compiler[0], "-print-libgcc-file-name")))}
	if p.driver = compiler; p.lld {
		toolchaintest.Need(p.t, "clang", filepath.Join(*linkerDir, "ld.lld"))
		lld, _ := exec.LookPath(filepath.Join(*linkerDir, "ld.lld"))
		p.driver = append(slices.Clone(clang), "--ld-path="+lld)
	}
	if p.clang {
		compiler = clang[:2]
	}
	p.defines = map[string][]int{}
	sources := []string{p.dir.Write("main.c", "int main(void) { return 0; }\n")}
	for i := range 14 {
		name := fmt.Sprint("o", i)
		p.about[name+".o"] = p.source(name)
		sources, p.objects = append(sources, p.dir.Write(name+".c", p.about[name+".o"])), append(p.objects, name+".o")
	}
	flags := []string{"-c", "-w", "-fcommon", "-O" + fmt.Sprint(p.IntN(2))}
	if p.chance(40) {
		flags = append(flags, "-ffunction-sections", "-fdata-sections")
	}
	if p.chance(40) && !p.clang {
		flags = append(flags, "-Wa,-mbig-obj")
	}
	p.dir.Run(slices.Concat(compiler, flags, sources)...)
	for i := range 5 {
		name, members := fmt.Sprintf("liba%d.a", i), p.some(p.objects, 2+p.IntN(4))
		archiver := p.target + "-ar"
		if p.clang && p.chance(50) {
			archiver = "llvm-ar"
		}
		p.dir.Run(slices.Concat([]string{archiver, "rcs", name}, members)...)
		p.archives, p.about[name] = append(p.archives, name), fmt.Sprint(archiver, members)
	}
}

func (p *windowsPool) some(list []string, count int) (picked []string) {
	for _, i := range p.Perm(len(list))[:min(count, len(list))] {
		picked = append(picked, list[i])
	}
	return picked
}

// oneOf takes choices, each after its chance in percent, and returns "" if none comes up.
func (p *windowsPool) oneOf(chances []int, choices ...string) string {
	roll := p.IntN(100)
	for i, chance := range chances {
		if roll -= chance; roll < 0 {
			return choices[i]
		}
	}
	return ""
}

// signature now and then gives a function another calling convention than its usual one.
func (p *windowsPool) signature(symbol int) string {
	if symbol%2 == 1 {
		return fmt.Sprint("int s", symbol)
	}
	conventions := []string{"", "", "__stdcall ", "", "__fastcall "}
	convention := conventions[symbol/2%len(conventions)]
	if p.chance(10) {
		convention = conventions[p.IntN(len(conventions))]
	}
	return fmt.Sprintf("int %ss%d(int n)", convention, symbol)
}

func (p *windowsPool) source(name string) string {
	var text strings.Builder
	symbols, defined, marks := p.Perm(windowsSymbols), 1+p.IntN(2), p.chance(25)
	p.defines[name+".o"] = symbols[:defined]
	for _, symbol := range symbols[:defined] {
		attribute := p.oneOf([]int{8, 8, 8}, "__attribute__((weak)) ", `__attribute__((visibility("hidden"))) `, []string{"", "__declspec(selectany) "}[symbol%2])
		if marks && p.chance(70) {
			attribute = "__declspec(dllexport) "
		}
		body := []string{" { return n; }", " = 1;"}[symbol%2]
		if symbol%2 == 1 && attribute == "" && p.chance(25) {
			body = ";"
		}
		text.WriteString(attribute + p.signature(symbol) + body + " ")
	}
	uses := "0"
	for _, symbol := range symbols[defined : defined+p.IntN(3)] {
		text.WriteString(p.oneOf([]int{20, 8}, "__declspec(dllimport) ", "__attribute__((weak)) ") + "extern " + p.signature(symbol) + "; ")
		uses += fmt.Sprint(" + s", symbol, []string{"(1)", ""}[symbol%2])
	}
	return fmt.Sprintf("%sint use_%s(void) { return %s; }\n", text.String(), name, uses)
}

func (p *windowsPool) line(name string, shared bool) (line [][]string) {
	objects := p.some(p.objects, 1+p.IntN(2))
	for _, object := range objects {
		line = append(line, []string{object})
	}
	for _, library := range slices.Concat(p.some(p.libraries, p.IntN(6)), p.some(p.archives, p.IntN(6))) {
		bare, _, _ := strings.Cut(strings.TrimPrefix(library, "lib"), ".")
		switch p.oneOf([]int{20, 4, 12}, "-l", "whole", "dll") {
		case "-l":
			line = append(line, []string{"-L.", "-l" + bare})
		case "whole":
			line = append(line, []string{"-Wl,--whole-archive", p.archives[p.IntN(len(p.archives))], "-Wl,--no-whole-archive"})
		case "dll":
			line = append(line, []string{strings.Replace(library, ".dll.a", ".dll", 1)})
		default:
			line = append(line, []string{library})
		}
	}
	if p.chance(15) {
		p.Shuffle(len(line), func(i, j int) { line[i], line[j] = line[j], line[i] })
	}
	if shared && p.chance(25) {
		text := "EXPORTS\r\n"
		for _, symbol := range append(slices.Clone(p.defines[objects[0]]), p.Perm(windowsSymbols)[:p.IntN(2)]...) {
			text += fmt.Sprint(p.oneOf([]int{10}, fmt.Sprint("s", p.IntN(windowsSymbols), " = ")), "s", symbol, p.oneOf([]int{20, 5}, " DATA", " PRIVATE"), p.oneOf([]int{3}, " ; note"), "\r\n  ; comment\r\n")
		}
		p.about[name+".def"] = text
		p.dir.Write(name+".def", text)
		line = slices.Insert(line, p.IntN(len(line)+1), []string{name + ".def"})
	}
	symbol := fmt.Sprint("s", p.IntN(windowsSymbols))
	for _, option := range []string{
		"--export-all-symbols", "--exclude-all-symbols", "--exclude-libs,ALL", "--exclude-symbols," + symbol, "--disable-auto-import", "--kill-at",
		"--disable-stdcall-fixup", "--gc-sections", "--allow-multiple-definition", "-u," + symbol, "--wrap," + symbol, "-z,defs",
	} {
		if p.chance(3) {
			line = append(line, []string{"-Wl," + option})
		}
	}
	return line
}

func (p *windowsPool) link(name string, shared bool) (*linker.Link, bool) {
	output, start := name+".exe", []string{"main.o"}
	if shared {
		output, start = "lib"+name+".dll", []string{"-shared"}
	}
	command := func(line [][]string) []string {
		return slices.Concat(p.driver, start, slices.Concat(line...), []string{"-o", output, "-Wl,--out-implib," + output + ".a"})
	}
	line := p.line(name, shared)
	result := p.tryForWindows(command(line), output)
	if result.fault == "" {
		if result.linked && shared && len(result.link.Unmodelled) == 0 {
			p.libraries, p.predicted[p.dir.Join(output+".a")] = append(p.libraries, output+".a"), objfile.ImportLibrary(output+".a", result.link.Output)
			p.about[output] = fmt.Sprint(offered(objfile.ImportLibrary("", result.link.Output)))
		}
		return result.link, result.linked
	}
	for i := len(line) - 1; i >= 0; i-- {
		shorter := slices.Delete(slices.Clone(line), i, i+1)
		if again := p.tryForWindows(command(shorter), output); again.fault == result.fault {
			line, result = shorter, again
		}
	}
	text := fmt.Sprintf("%s: %s\n  %s\n", result.fault, result.detail, slices.Concat(line...))
	for file, about := range p.about {
		if strings.Contains(fmt.Sprint(line), file) || slices.ContainsFunc(result.link.Pulls(), func(pull linker.Pull) bool { return strings.HasSuffix(pull.Member.Object.Path, "("+file+")") }) {
			text += fmt.Sprintf("    %s: %s\n", file, strings.Join(strings.Fields(about), " "))
		}
	}
	p.t.Errorf("%s%.400s", text, result.printed)
	return result.link, result.linked
}

// offered lists the pool's symbols in an import library.
func offered(library *objfile.Archive) (names []string) {
	for _, entry := range library.Index() {
		if name := strings.TrimLeft(strings.TrimPrefix(entry.Name, objfile.ImportPrefix), "@"); strings.HasPrefix(name, "use_") || len(name) > 1 && name[0] == 's' && name[1] <= '9' {
			names = append(names, entry.Name)
		}
	}
	return names
}

// tryForWindows replays the link over the real import libraries, and then over the predicted ones.
func (p *windowsPool) tryForWindows(command []string, output string) (result trial) {
	result.printed, result.linked = p.dir.Try(command...)
	for _, predicted := range []map[string]objfile.File{nil, p.predicted} {
		result.link = p.replay(command, predicted)
		if result.fault, result.detail = p.compare(result, output); result.fault != "" {
			break
		}
	}
	return result
}

func (p *windowsPool) compare(result trial, output string) (fault, detail string) {
	if !result.linked {
		return compare(result.link, nil)
	}
	if len(result.link.Unmodelled) > 0 || len(result.link.Problems) > 0 {
		return compare(result.link, result.link.Output)
	}
	file, _ := objfile.Parse(output, p.dir.Read(output), nil)
	image, err := file.(*objfile.Other).AsImage()
	if err != nil {
		p.t.Fatal(err)
	}
	// A DLL that no kept code uses may be left out.
	if missing := without(image.Needed, result.link.Output.Needed); len(missing) > 0 {
		return "wrong DLLs", fmt.Sprint("only real ", missing)
	}
	if !image.Program {
		file, _ = objfile.Parse(output, p.dir.Read(output+".a"), nil)
		model, truth := offered(objfile.ImportLibrary("", result.link.Output)), offered(file.(*objfile.Archive))
		if extra, missing := without(model, truth), without(truth, model); len(extra)+len(missing) > 0 {
			return "wrong exports", fmt.Sprintf("only predicted %q, only real %q", extra, missing)
		}
	}
	return "", ""
}
