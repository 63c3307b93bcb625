package loader_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"linkgraph/linkcheck/internal/loader"
)

var (
	layouts   = flag.Uint64("layouts", 10, "how many random layouts to hold against each real loader")
	firstSeed = flag.Uint64("seed", 1, "the seed of the first random layout")
)

type dice struct{ *rand.Rand }

func (d dice) pick(choices ...string) string { return choices[d.IntN(len(choices))] }

func (d dice) some(most int, choices ...string) []string {
	choices = slices.Clone(choices)
	d.Shuffle(len(choices), func(i, j int) { choices[i], choices[j] = choices[j], choices[i] })
	return choices[:d.IntN(most+1)]
}

var libraryNames = []string{"lib1", "lib2", "lib3", "lib4"}

func (d dice) file(path string) file {
	f := file{path: path, needs: strings.Join(d.some(2, libraryNames...), " ")}
	if strings.HasSuffix(path, "app") {
		f.needs = d.pick(libraryNames...) + " " + f.needs
	} else if d.IntN(6) == 0 {
		f.soname = d.pick("-", d.pick(libraryNames...))
	}
	dirs := strings.Join(append(d.some(3, "$ORIGIN", "$ORIGIN/../x", "${ORIGIN}/../y", "z", ""), d.pick("x", "$ORIGIN/../y", "$ORIGIN/../z")), ":")
	switch d.IntN(5) {
	case 0, 1:
		f.rpath = dirs
	case 2, 3:
		f.runpath = dirs
	}
	versioned := d.IntN(2) == 0
	for _, symbol := range []string{"f", "g", "h"} {
		switch roll := d.IntN(5); {
		case roll < 3 && versioned && !strings.HasSuffix(path, "app"):
			f.defines += " " + symbol + d.pick("", "@@V1", "@@V2", "@V1", "@V2")
		case roll < 2:
			f.defines += " " + symbol
		case roll == 3 && f.needs != "":
			f.uses += " " + symbol + d.pick("", "", "?", "@V1", "@V2")
		}
	}
	return f
}

func (d dice) layout(musl bool) []file {
	files := []file{d.file("x/app"), d.file("y/app"), d.file("z/app")}
	for _, dir := range []string{"x", "y", "z"} {
		for _, name := range libraryNames {
			switch f, roll := d.file(dir+"/"+name), d.IntN(40); {
			case roll < 26:
				// musl maps a file of another CPU, with no defined result.
				f.foreign = roll < 2 && !musl
				files = append(files, f)
			case roll < 31 && dir != "x":
				files = append(files, file{path: f.path, link: "../x/" + d.pick(libraryNames...)})
			case roll == 31:
				files = append(files, file{path: f.path, text: "not a library"})
			}
		}
	}
	return files
}

func TestRandomLayouts(t *testing.T) {
	for _, compiler := range []string{"gcc", "musl-gcc"} {
		t.Run(compiler, func(t *testing.T) {
			t.Parallel()
			base := newLayout(t, compiler)
			for seed := *firstSeed; seed < *firstSeed+*layouts; seed++ {
				t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
					l, d := base.fresh(t), dice{rand.New(rand.NewPCG(seed, 0))}
					files := d.layout(l.musl)
					l.build(files...)
					options := loader.Options{LibraryPath: d.some(2, "x", "y", l.Join("z")), WorkDir: l.Path}
					// The programs share a Loader, so that what it remembers is tested too.
					model := loader.New(newDisk(t, ""), options)
					for _, program := range files[:3] {
						process, err := model.Load(l.Join(program.path))
						l.must(err)
						l.compare(process, options)
					}
				})
			}
		})
	}
}
