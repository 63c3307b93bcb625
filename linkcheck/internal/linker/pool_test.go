package linker_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/toolchaintest"
)

// mix is a kind of project: how its objects are compiled, and what its links may say.
type mix struct {
	name string
	// driver compiles and links.
	driver []string
	// One of compile is chosen for each object.
	compile []string
	// rich adds variables, common symbols, rival definitions and the rarer link options.
	rich, cxx, versions bool
	unoptimised         bool
	// link holds the options that only a link is given.
	link  string
	links int // per seed and linker
}

const (
	sectioned   = "-fPIC -ffunction-sections -fdata-sections"
	poolObjects = 12
	poolMains   = 3
	poolSymbols = 18
)

var mixes = []mix{
	{name: "plain", driver: []string{"gcc"}, compile: []string{sectioned}, links: 40},
	{name: "rich", driver: []string{"gcc"}, compile: []string{sectioned, "-fPIC -O2 -g"}, rich: true, links: 30},
	{name: "versions", driver: []string{"gcc"}, compile: []string{sectioned}, versions: true, links: 16},
	{name: "nonpic", driver: []string{"gcc"}, compile: []string{sectioned, "-fPIC", "-fPIE -ffunction-sections", "-fno-pic -ffunction-sections"}, rich: true, links: 16},
	{name: "cxx", driver: []string{"g++"}, compile: []string{sectioned, sectioned + " -O2", "-fPIC"}, cxx: true, links: 12},
	{name: "clang", driver: []string{"clang"}, compile: []string{sectioned}, rich: true, links: 8},
	{name: "x86", driver: []string{"gcc", "-m32"}, compile: []string{sectioned}, links: 8},
	{name: "aarch64", driver: []string{"aarch64-linux-gnu-gcc"}, compile: []string{sectioned}, links: 8},
	{name: "gcclto", driver: []string{"gcc", "-flto"}, compile: []string{sectioned, sectioned + " -O2", sectioned + " -fno-lto"}, links: 6},
	{name: "gcclto0", driver: []string{"gcc", "-flto"}, compile: []string{sectioned, sectioned + " -fno-lto"}, unoptimised: true, links: 6},
	{name: "bitcode", driver: []string{"clang", "-flto"}, compile: []string{sectioned, sectioned + " -fno-lto"}, unoptimised: true, links: 6},
	{name: "ipo", driver: []string{"gcc", "-flto=auto", "-O3"}, compile: []string{"-fPIC", sectioned}, links: 6},
	{name: "thin", driver: []string{"clang", "-flto=thin", "-O2"}, compile: []string{"-fPIC", sectioned}, links: 6},
}

// extraMixes run only when -mixes names them. The first five have a distribution's default flags.
var extraMixes = []mix{
	{
		name: "debian", driver: strings.Fields("gcc -g -O2 -fstack-protector-strong -fstack-clash-protection -fcf-protection -D_FORTIFY_SOURCE=2"),
		compile: []string{"-fPIC"}, link: "-Wl,-z,relro -Wl,-z,now", rich: true, links: 16,
	},
	{
		name: "ubuntu", driver: strings.Fields("gcc -g -O2 -fno-omit-frame-pointer -flto=auto -ffat-lto-objects -fstack-protector-strong -fcf-protection"),
		compile: []string{"-fPIC"}, link: "-Wl,-Bsymbolic-functions -Wl,-z,relro", links: 8,
	},
	{
		name: "fedora", driver: strings.Fields("gcc -O2 -flto=auto -ffat-lto-objects -fexceptions -g -grecord-gcc-switches -fstack-protector-strong -fcf-protection"),
		compile: []string{"-fPIC"}, link: "-Wl,-z,relro -Wl,--as-needed -Wl,-z,now -specs=" + hardeningSpecs + " -Wl,--build-id=sha1", links: 8,
	},
	{
		name: "arch", driver: strings.Fields("gcc -O2 -pipe -fno-plt -fexceptions -fstack-clash-protection -fcf-protection -g -flto=auto"),
		compile: []string{"-fPIC"}, link: "-Wl,-O1 -Wl,--sort-common -Wl,--as-needed -Wl,-z,relro -Wl,-z,now -Wl,-z,pack-relative-relocs", links: 8,
	},
	{
		name: "conda", driver: strings.Fields("gcc -ftree-vectorize -fstack-protector-strong -fno-plt -O2 -pipe"), compile: []string{"-fPIC -ffunction-sections"},
		link: "-Wl,-O2 -Wl,--sort-common -Wl,--as-needed -Wl,-z,relro -Wl,-z,now -Wl,--disable-new-dtags -Wl,--gc-sections -Wl,--allow-shlib-undefined", rich: true, links: 16,
	},
	// These need Clang 19.
	{name: "crel", driver: []string{"clang"}, compile: []string{sectioned + " -Wa,--crel,--allow-experimental-crel"}, rich: true, links: 16},
	{name: "fatbitcode", driver: strings.Fields("clang -O2 -flto=thin -ffat-lto-objects"), compile: []string{"-fPIC"}, links: 8},
}

// hardeningSpecs makes programs position-independent in the way that Fedora does, through a file.
const hardeningSpecs = "hardening.specs"

func (m mix) optimises() bool {
	return slices.ContainsFunc(m.driver, func(word string) bool { return strings.HasPrefix(word, "-flto") })
}

type dice struct{ *rand.Rand }

func (d dice) chance(percent int) bool { return d.IntN(100) < percent }

func pick[T any](d dice, list []T) T { return list[d.IntN(len(list))] }

// unit is something to put on a link line, with the symbols that it may bring and need.
type unit struct {
	path           string
	defines, needs []int
	about          string
}

// pool holds the objects and archives from which a seed's links draw. Symbols are named s0, s1 and so on.
type pool struct {
	mix
	objects, mains, archives []unit
	rivalled                 [poolSymbols]bool
}

func (m mix) isVariable(symbol int) bool { return m.rich && symbol%4 == 3 }

func (m mix) isThreadLocal(symbol int) bool { return m.rich && symbol == 7 }

func (m mix) declare(symbol int) string {
	switch {
	case m.isThreadLocal(symbol):
		return fmt.Sprintf("__thread int s%d", symbol)
	case m.isVariable(symbol):
		return fmt.Sprintf("int s%d", symbol)
	}
	return fmt.Sprintf("int s%d(void)", symbol)
}

func newPool(m mix, d dice, dir toolchaintest.Dir) *pool {
	p := &pool{mix: m}
	dir.Write(hardeningSpecs, "*self_spec:\n+ %{!static:%{!shared:%{!r:%{!no-pie:-pie}}}}\n")
	units := make([]unit, poolObjects+poolMains)
	for symbol := range poolSymbols {
		home := symbol * poolObjects / poolSymbols
		units[home].defines = append(units[home].defines, symbol)
		if rival := d.IntN(len(units)); rival != home && (d.chance(15) || m.rich && d.chance(20)) {
			units[rival].defines, p.rivalled[symbol] = append(units[rival].defines, symbol), true
		}
	}
	batches := make([][]string, len(m.compile))
	for i := range units {
		u, source, batch := &units[i], fmt.Sprintf("o%d.c", i), d.IntN(len(batches))
		dir.Write(source, p.source(d, u, i >= poolObjects))
		u.path, u.about = fmt.Sprintf("o%d.o", i), u.about+"("+strings.TrimPrefix(m.compile[batch], sectioned)+")"
		batches[batch] = append(batches[batch], source)
	}
	for i, sources := range batches {
		if sources != nil {
			dir.Run(slices.Concat(m.driver, strings.Fields(m.compile[i]), []string{"-w", "-c"}, sources)...)
		}
	}
	p.objects, p.mains = units[:poolObjects], units[poolObjects:]
	for i := range 6 {
		archive, members := unit{path: fmt.Sprintf("liba%d.a", i)}, []string{}
		for _, at := range d.Perm(poolObjects)[:1+d.IntN(4)] {
			member := p.objects[at]
			archive.defines, archive.needs = append(archive.defines, member.defines...), append(archive.needs, member.needs...)
			archive.about, members = archive.about+"\n      "+member.path+": "+member.about, append(members, member.path)
		}
		if i%2 == 0 {
			members = append(members, m.filler(dir, i))
		}
		dir.Run(append([]string{"ar", "rcs", archive.path}, members...)...)
		p.archives = append(p.archives, archive)
	}
	return p
}

const (
	weak   = "__attribute__((weak)) "
	hidden = `__attribute__((visibility("hidden"))) `
)

var guards = regexp.MustCompile(`#.*\n`)

var shorten = strings.NewReplacer(weak, "weak ", hidden, "hidden ", "__attribute__", "", "(void)", "", "int ", "", "return ", "", "\n", " ", "extern ", "")

// source writes the text of one object, and notes what it needs.
func (p *pool) source(d dice, u *unit, isMain bool) string {
	var declarations, definitions string
	expression := func(uses int) string {
		text := "1"
		for range uses {
			symbol := d.IntN(poolSymbols)
			if !isMain && d.chance(75) { // mostly layered, as real projects are
				symbol = d.IntN(u.defines[0] + 1)
			}
			if slices.Contains(u.defines, symbol) && !p.isVariable(symbol) {
				continue
			}
			if !slices.Contains(u.needs, symbol) && !slices.Contains(u.defines, symbol) {
				u.needs, declarations = append(u.needs, symbol), declarations+p.reference(d, symbol)
			}
			if text += fmt.Sprint("+s", symbol); !p.isVariable(symbol) {
				text += "()"
			}
		}
		return text
	}
	for _, symbol := range u.defines {
		attributes := p.attributes(d)
		switch {
		case p.isVariable(symbol) && !p.isThreadLocal(symbol) && attributes == "" && d.chance(40):
			declarations += "__attribute__((common)) " + p.declare(symbol) + ";\n"
		case p.isVariable(symbol):
			declarations += attributes + p.declare(symbol) + " = 1;\n"
		default:
			definitions += p.function(d, symbol, attributes, expression(d.IntN(3)))
		}
	}
	if isMain {
		definitions += "int main(void) { return " + expression(1+d.IntN(3)) + "; }\n"
	}
	if isMain && d.chance(50) {
		definitions += "int spare(void) { return " + expression(1) + "; }\n"
	}
	if p.rich && d.chance(10) {
		definitions += "__attribute__((constructor)) static int setup(void) { return " + expression(1) + "; }\n"
	}
	u.about = shorten.Replace(guards.ReplaceAllString(declarations+definitions, ""))
	if p.cxx {
		return "extern \"C\" {\n" + declarations + definitions + "}\n"
	}
	return declarations + definitions
}

func (p *pool) attributes(d dice) string {
	text := ""
	if d.chance(14) {
		text += weak
	}
	if d.chance(10) {
		text += hidden
	}
	return text
}

func (p *pool) reference(d dice, symbol int) string {
	text := "extern " + p.declare(symbol) + ";\n"
	switch {
	case d.chance(12) && !p.isThreadLocal(symbol):
		return weak + text
	case p.rich && d.chance(4):
		return hidden + text
	case p.versions && d.chance(8):
		return text + fmt.Sprintf("__asm__(\".symver s%[1]d,s%[1]d@V%d\");\n", symbol, 1+d.IntN(2))
	}
	return text
}

func (p *pool) function(d dice, symbol int, attributes, value string) string {
	head := attributes + p.declare(symbol)
	switch {
	case p.versions && attributes == "" && !p.rivalled[symbol] && d.chance(15):
		return fmt.Sprintf("__attribute__((symver(\"s%[1]d%sV%d\"))) int old%[1]d(void) { return %[4]s; }\n", symbol, pick(d, []string{"@", "@@"}), 1+d.IntN(2), value)
	case p.cxx && d.chance(30):
		return fmt.Sprintf("%s { try { if (%s) throw 1; } catch (int) {} return 0; }\n", head, value)
	case p.cxx && d.chance(50):
		// Copies of an inline function differ on purpose: only the first one's references count.
		name := fmt.Sprint("shared", symbol%5)
		return fmt.Sprintf("#ifndef %[1]s\n#define %[1]s %[1]s\n__attribute__((noinline)) inline int %[1]s(void) { static int calls; return ++calls+%[2]s; }\n#endif\n%[3]s { return %[1]s(); }\n", name, value, head)
	}
	return fmt.Sprintf("%s { return %s; }\n", head, value)
}

// filler makes a member that nothing needs. It gives its archive more names than a link lacks, as C++
// does, and such an index is searched in a way of its own.
func (m mix) filler(dir toolchaintest.Dir, number int) string {
	source := ".section .note.GNU-stack; .data\n"
	for i := range 200 {
		source += fmt.Sprintf(".weak filler%d_%d; .hidden filler%[1]d_%[2]d; filler%[1]d_%[2]d:\n", number, i)
	}
	name := fmt.Sprintf("filler%d.o", number)
	dir.Run(slices.Concat(m.driver, []string{"-c", dir.Write(name+".s", source), "-o", name})...)
	return name
}
