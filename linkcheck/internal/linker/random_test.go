package linker_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/toolchaintest"
)

var (
	seeds     = flag.Uint64("seeds", 1, "how many pools of objects to compile for each mix")
	firstSeed = flag.Uint64("first-seed", 1, "the seed of the first pool")
	keep      = flag.String("keep", "", "copy the files of each pool that shows a disagreement into this `directory`")
	chosen    = flag.String("mixes", "", "run the mixes with these `names`, parted by commas, in place of the usual ones")
	rounds    = flag.Int("rounds", 1, "how many series of links to run over each pool")
)

// TestRandomLinks builds series of libraries and programs with each real linker, and requires the
// model to agree on every verdict and every output.
func TestRandomLinks(t *testing.T) {
	counts := map[bool]*tally{false: {}, true: {}}
	t.Cleanup(func() {
		for optimised, c := range counts {
			t.Logf("LTO %t: %d links succeeded and %d failed; %d ended in doubt", optimised, c.good.Load(), c.bad.Load(), c.doubted.Load())
		}
	})
	run := mixes
	if *chosen != "" {
		run = slices.DeleteFunc(slices.Concat(mixes, extraMixes), func(m mix) bool { return !slices.Contains(strings.Split(*chosen, ","), m.name) })
	}
	for _, m := range run {
		for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
			t.Run(fmt.Sprintf("%s/%d", m.name, seed), func(t *testing.T) {
				t.Parallel()
				dir, stream := toolchaintest.NewDir(t), uint64(objfile.Hash(m.name))
				dir.NeedLink(slices.Concat(m.driver, []string{"-fno-lto"})...)
				p := newPool(m, dice{rand.New(rand.NewPCG(seed, stream))}, dir)
				t.Cleanup(func() {
					if t.Failed() && *keep != "" {
						if err := os.CopyFS(filepath.Join(*keep, t.Name()), os.DirFS(dir.Path)); err != nil {
							t.Error(err)
						}
					}
				})
				for _, kind := range linker.Kinds {
					t.Run(string(kind), func(t *testing.T) {
						command := slices.Concat(m.driver, choose(t, m.driver[0], kind))
						dir.For(t).NeedLink(slices.Concat(command, []string{"-fno-lto"})...)
						command = append(command, strings.Fields(m.link)...)
						d := dice{rand.New(rand.NewPCG(seed, stream+uint64(objfile.Hash(string(kind)))))}
						for round := range *rounds {
							s := &series{pool: p, dice: d, oracle: newOracle(t, dir), command: command, home: fmt.Sprint(kind, round)}
							s.run(counts[m.optimises()])
						}
					})
				}
			})
		}
	}
}

type tally struct{ good, bad, doubted atomic.Int64 }

// series is a run of links in which each may use the libraries made before it.
type series struct {
	*pool
	dice
	oracle    *oracle
	command   []string
	home      string
	libraries []unit
}

func (s *series) run(counts *tally) {
	s.oracle.unoptimised = s.unoptimised
	for i := range s.links {
		// Each output has a directory of its own, so that only a search path can find it.
		made := unit{path: fmt.Sprintf("%s/%d/program", s.home, i)}
		shared := s.chance(85 - 70*i/s.links)
		if shared {
			made.path = fmt.Sprintf("%s/%[2]d/libd%[2]d.so", s.home, i)
		}
		s.oracle.dir.Write(made.path, "")
		line := s.line(&made, shared)
		result := s.try(line, made.path)
		if len(result.link.Problems)+len(result.link.Unmodelled) > 0 && !slices.ContainsFunc(result.link.Problems, isCertain) {
			counts.doubted.Add(1)
		}
		if result.linked {
			counts.good.Add(1)
		} else {
			counts.bad.Add(1)
		}
		if result.fault != "" {
			s.report(line, made.path, result)
		} else if result.linked && shared {
			s.keep(made, result.link.Output)
			// The replay passes no user of a library that it could not model.
			if len(result.link.Unmodelled) > 0 {
				delete(s.oracle.predicted, s.oracle.dir.Join(made.path))
			}
		}
	}
}

func (s *series) try(line [][]string, output string) trial {
	return s.oracle.try(slices.Concat(s.command, slices.Concat(line...)), output)
}

func (s *series) keep(made unit, predicted *objfile.Module) {
	s.oracle.predicted[s.oracle.dir.Join(made.path)] = predicted
	ours := func(list []string) []string {
		return slices.DeleteFunc(list, func(name string) bool { return name[0] == '_' })
	}
	for symbol := range poolSymbols {
		if name := fmt.Sprint("s", symbol); predicted.Defines(name) {
			made.defines = append(made.defines, symbol)
		} else if importOf(predicted, name) != nil {
			made.needs = append(made.needs, symbol)
		}
	}
	var offered []string
	for export := range predicted.Exports() {
		offered = append(offered, spell(export)+map[bool]string{true: " weak"}[export.Weak])
	}
	made.about = fmt.Sprintf("exports %q imports %q needs %v soname %q paths %v", ours(offered), ours(imports(predicted, predicted)),
		predicted.Needed, predicted.SONAME, slices.Concat(predicted.RunPath, predicted.RPath))
	s.libraries = append(s.libraries, made)
}

// report first drops every part of the line that the disagreement does not depend on.
func (s *series) report(line [][]string, output string, result trial) {
	for i := len(line) - 1; i >= 0; i-- {
		shorter := slices.Delete(slices.Clone(line), i, i+1)
		if !slices.ContainsFunc(slices.Concat(shorter...), func(arg string) bool { return strings.HasSuffix(arg, ".o") }) {
			continue
		}
		if again := s.try(shorter, output); again.fault == result.fault {
			line, result = shorter, again
		}
	}
	text := fmt.Sprintf("%s: %s\n  %s\n", result.fault, result.detail, strings.Join(slices.Concat(s.command, slices.Concat(line...)), " "))
	for _, u := range slices.Concat(s.mains, s.objects, s.archives, s.libraries) {
		if slices.ContainsFunc(result.link.Inputs, func(in *linker.Input) bool { return in.Path == s.oracle.dir.Join(u.path) }) {
			text += fmt.Sprintf("    %s: %s\n", filepath.Base(u.path), u.about)
		}
	}
	for _, arg := range slices.Concat(line...) {
		if script, ok := strings.CutPrefix(arg, "-Wl,--version-script="); ok {
			text += fmt.Sprintf("    script: %s\n", s.oracle.dir.Read(script))
		}
	}
	s.oracle.t.Error(strings.ReplaceAll(fmt.Sprintf("%s%.600s", text, result.printed), s.oracle.dir.Path, "$PWD"))
}
