package linker_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// line returns the arguments of a random link, in parts that can each be left out.
func (s *series) line(made *unit, shared bool) [][]string {
	var line [][]string
	option := func(percent int, args ...string) {
		if s.chance(percent) {
			line = append(line, args)
		}
	}
	symbol := func() string { return fmt.Sprint("s", s.IntN(poolSymbols)) }
	function := func() string { return fmt.Sprint("s", 2*s.IntN(poolSymbols/2)) }
	if shared {
		option(100, "-shared")
		option(90, "-Wl,-soname,"+filepath.Base(made.path))
	}
	option(100, pick(s.dice, []string{"-Wl,--as-needed", "-Wl,--no-as-needed"}))
	option(25, "-Wl,--no-undefined")
	option(45, "-Wl,--gc-sections")
	option(20, "-Wl,--exclude-libs,ALL")
	option(25, "-Wl,--disable-new-dtags")
	option(10, "-rdynamic")
	if s.rich {
		if !shared {
			option(25, "-no-pie")
		}
		option(10, pick(s.dice, []string{"-Wl,--allow-shlib-undefined", "-Wl,--no-allow-shlib-undefined"}))
		option(5, "-Wl,-z,muldefs")
		option(10, pick(s.dice, []string{"-Wl,-Bsymbolic", "-Wl,-Bsymbolic-functions"}))
		option(10, "-Wl,-u,"+symbol())
		option(6, "-Wl,--defsym,"+function()+"="+pick(s.dice, []string{"4096", "_init"}))
		wrapped := function()
		option(6, "-Wl,--wrap="+wrapped, "-Wl,--defsym,__wrap_"+wrapped+"=_init")
		option(5, "-Wl,--exclude-libs,"+pick(s.dice, s.archives).path)
	}
	inputs := s.inputs(shared)
	if s.versions && (shared || s.chance(10)) || s.rich && s.chance(10) {
		s.oracle.dir.Write(made.path+".map", s.versionScript(inputs[0]))
		option(90, "-Wl,--version-script="+made.path+".map")
	}
	grouped := s.chance(15)
	var parts [][]string
	for _, in := range inputs {
		parts = append(parts, s.spell(in))
		if dir := filepath.Dir(in.path); dir != "." {
			option(65, "-Wl,-rpath,"+pick(s.dice, []string{s.oracle.dir.Join(dir), "$ORIGIN/../" + filepath.Base(dir)}))
		}
	}
	if len(s.libraries) > 0 {
		option(15, "-Wl,-rpath-link,"+filepath.Dir(pick(s.dice, s.libraries).path))
	}
	if grouped {
		parts = [][]string{slices.Concat([]string{"-Wl,--start-group"}, slices.Concat(parts...), []string{"-Wl,--end-group"})}
	}
	line = append(line, parts...)
	option(10, "-lm")
	return line
}

// inputs mostly finds a provider for each need, so that a fair share of links succeed.
func (s *series) inputs(shared bool) []unit {
	inputs := []unit{pick(s.dice, s.mains)}
	if shared {
		inputs[0] = pick(s.dice, s.objects)
	}
	kinds := [][]unit{s.objects, s.archives, s.archives, s.libraries, s.libraries, s.libraries}
	for next := 0; next < len(inputs) && len(inputs) < 8; next++ {
		for _, symbol := range inputs[next].needs {
			defines := func(u unit) bool { return slices.Contains(u.defines, symbol) }
			if slices.ContainsFunc(inputs, defines) && s.chance(85) || s.chance(8) || shared && s.chance(25) {
				continue
			}
			for range 40 {
				if kind := pick(s.dice, kinds); len(kind) > 0 {
					if candidate := pick(s.dice, kind); defines(candidate) {
						inputs = append(inputs, candidate)
						break
					}
				}
			}
		}
	}
	for s.chance(35) {
		if kind := pick(s.dice, kinds); len(kind) > 0 {
			inputs = slices.Insert(inputs, 1+s.IntN(len(inputs)), pick(s.dice, kind))
		}
	}
	switch {
	case s.chance(15):
		s.Shuffle(len(inputs), func(i, j int) { inputs[i], inputs[j] = inputs[j], inputs[i] })
	case s.chance(60): // objects first, as build systems put them
		isObject := func(u unit) bool { return strings.HasSuffix(u.path, ".o") }
		objects := slices.DeleteFunc(slices.Clone(inputs), func(u unit) bool { return !isObject(u) })
		inputs = slices.Concat(objects, slices.DeleteFunc(inputs, isObject))
	}
	return inputs
}

func (s *series) spell(in unit) []string {
	name, search := filepath.Base(in.path), "-L"+filepath.Dir(in.path)
	extension := filepath.Ext(name)
	short := "-l" + strings.TrimSuffix(strings.TrimPrefix(name, "lib"), extension)
	args := []string{in.path}
	switch {
	case extension == ".o":
		return args
	case s.chance(20):
		args = []string{search, short}
	case s.rich && s.chance(10):
		args = []string{search, "-l:" + name}
	case s.rich && s.chance(5):
		args = []string{search, "-Wl,-Bstatic", short, "-Wl,-Bdynamic"}
	}
	switch {
	case extension == ".a" && s.chance(8):
		return slices.Concat([]string{"-Wl,--whole-archive"}, args, []string{"-Wl,--no-whole-archive"})
	case s.rich && s.chance(15):
		return slices.Concat([]string{"-Wl,--push-state," + pick(s.dice, []string{"--as-needed", "--no-as-needed"})}, args, []string{"-Wl,--pop-state"})
	}
	return args
}

func (s *series) versionScript(first unit) string {
	listed := fmt.Sprint("s", s.IntN(poolSymbols))
	if len(first.defines) > 0 && s.chance(85) {
		listed = fmt.Sprint("s", pick(s.dice, first.defines))
	}
	rest := pick(s.dice, []string{"", "local: *;", "local: s1?;", "s[2-5];"})
	if !s.versions {
		return fmt.Sprintf("{ global: %s; %s };", listed, rest)
	}
	return fmt.Sprintf("V1 { global: %s; }; V2 { global: %s; %s } V1;", listed, pick(s.dice, []string{"s*", "s?", "old*"}), rest)
}
