package loader_test

import (
	"cmp"
	"strings"
	"testing"

	"linkgraph/linkcheck/internal/loader"
)

type rule struct {
	name string
	// files starts with the one to load.
	files                []file
	libraryPath, preload string
	// musl is empty where it agrees with glibc, and "-" where it is not tested.
	glibc, musl string
}

var searchRules = []rule{{
	name: "breadth first",
	files: []file{
		{path: "app", needs: "liba liba2", rpath: "$ORIGIN"}, {path: "liba", needs: "libb"}, {path: "liba2"}, {path: "libb", needs: "liba"},
	},
	glibc: "liba by RPATH, liba2 by RPATH, libb by RPATH",
}, {
	name:  "RPATH against the library path",
	files: []file{{path: "app", needs: "liba", rpath: "$ORIGIN/x"}, {path: "x/liba"}, {path: "y/liba"}}, libraryPath: "y",
	glibc: "x/liba by RPATH", musl: "y/liba by LD_LIBRARY_PATH",
}, {
	name:  "RUNPATH against the library path",
	files: []file{{path: "app", needs: "liba", runpath: "$ORIGIN/x"}, {path: "x/liba"}, {path: "y/liba"}}, libraryPath: "y",
	glibc: "y/liba by LD_LIBRARY_PATH",
}, {
	name:  "inherited RUNPATH",
	files: []file{{path: "app", needs: "liba", runpath: "${ORIGIN}/x/"}, {path: "x/liba", needs: "libb"}, {path: "x/libb"}},
	glibc: "x/liba by RUNPATH, missing libb", musl: "x/liba by RUNPATH, x/libb by RUNPATH",
}, {
	name:  "RUNPATH turns inherited RPATH off",
	files: []file{{path: "app", needs: "liba", rpath: "$ORIGIN"}, {path: "liba", needs: "libb", runpath: "$ORIGIN/x"}, {path: "libb"}},
	glibc: "liba by RPATH, missing libb", musl: "liba by RPATH, libb by RPATH",
}, {
	name: "RPATH passes through an object with RUNPATH",
	files: []file{
		{path: "app", needs: "liba", rpath: "$ORIGIN"}, {path: "liba", needs: "libb", runpath: "$ORIGIN/x"},
		{path: "x/libb", needs: "libd"}, {path: "x/libd"}, {path: "libd"},
	},
	glibc: "liba by RPATH, x/libb by RUNPATH, libd by RPATH", musl: "liba by RPATH, x/libb by RUNPATH, x/libd by RUNPATH",
}, {
	name: "a name already loaded",
	files: []file{
		{path: "app", needs: "liba libb", runpath: "$ORIGIN"}, {path: "liba", needs: "libb", runpath: "$ORIGIN/x"}, {path: "libb"}, {path: "x/libb"},
	},
	glibc: "liba by RUNPATH, libb by RUNPATH",
}, {
	name:  "a SONAME already loaded",
	files: []file{{path: "app", needs: "liba libb", runpath: "$ORIGIN"}, {path: "liba", soname: "libb"}},
	glibc: "liba by RUNPATH", musl: "liba by RUNPATH, missing libb",
}, {
	name:  "one file under two names",
	files: []file{{path: "app", needs: "liba libb", runpath: "$ORIGIN"}, {path: "liba", soname: "-"}, {path: "libb", link: "liba"}},
	glibc: "liba by RUNPATH",
}, {
	name: "the second name of a file",
	files: []file{
		{path: "app", needs: "liba libb", runpath: "$ORIGIN"}, {path: "liba", needs: "libb", runpath: "$ORIGIN/x"},
		{path: "libb", link: "liba"}, {path: "x/libb"},
	},
	glibc: "liba by RUNPATH", musl: "liba by RUNPATH, x/libb by RUNPATH",
}, {
	name:  "a name with a slash",
	files: []file{{path: "app", needs: "x/liba", runpath: "$ORIGIN/y"}, {path: "x/liba"}, {path: "y/x/liba"}},
	glibc: "x/liba by path",
}, {
	name:  "ORIGIN in a name",
	files: []file{{path: "app", needs: "$ORIGIN/x/liba"}, {path: "x/liba"}},
	glibc: "x/liba by path", musl: "missing $ORIGIN/x/liba",
}, {
	name:  "ORIGIN of a program is its real directory",
	files: []file{{path: "y/app", link: "../x/app"}, {path: "x/app", needs: "liba", runpath: "$ORIGIN"}, {path: "x/liba"}, {path: "y/liba"}},
	glibc: "x/liba by RUNPATH", musl: "-", // musl can list a program only by another route to $ORIGIN
}, {
	name: "ORIGIN of a library is where it was found",
	files: []file{
		{path: "app", needs: "liba", runpath: "$ORIGIN/y"}, {path: "y/liba", link: "../x/liba"},
		{path: "x/liba", needs: "libb", runpath: "$ORIGIN"}, {path: "x/libb"}, {path: "y/libb"},
	},
	glibc: "y/liba by RUNPATH, y/libb by RUNPATH",
}, {
	name:  "an unknown token",
	files: []file{{path: "app", needs: "liba", runpath: "$ORIGIN/$X:$ORIGIN"}, {path: "$X/liba"}, {path: "liba"}},
	glibc: "$X/liba by RUNPATH", musl: "missing liba",
}, {
	name:  "an empty entry",
	files: []file{{path: "x/app", needs: "liba", runpath: "$ORIGIN:"}, {path: "liba"}},
	glibc: "liba by RUNPATH", musl: "missing liba",
}, {
	name:  "another CPU",
	files: []file{{path: "app", needs: "liba", runpath: "$ORIGIN/x:$ORIGIN/y"}, {path: "x/liba", foreign: true}, {path: "y/liba"}},
	glibc: "y/liba by RUNPATH", musl: "-",
}, {
	name:  "not ELF",
	files: []file{{path: "app", needs: "liba", runpath: "$ORIGIN/x:$ORIGIN/y"}, {path: "x/liba", text: "INPUT(liba.1)"}, {path: "y/liba"}},
	glibc: "missing liba: x/liba is not an ELF file",
}, {
	name:  "a directory",
	files: []file{{path: "app", needs: "liba", runpath: "$ORIGIN/x:$ORIGIN/y"}, {path: "x/liba/file", text: "text"}, {path: "y/liba"}},
	glibc: "missing liba: x/liba is not a regular file",
}, {
	name:  "a dangling link",
	files: []file{{path: "app", needs: "liba", runpath: "$ORIGIN/x:$ORIGIN/y"}, {path: "x/liba", link: "gone"}, {path: "y/liba"}},
	glibc: "y/liba by RUNPATH",
}, {
	name:  "a program as a library",
	files: []file{{path: "app", needs: "libapp", runpath: "$ORIGIN"}, {path: "libapp"}},
	glibc: "missing libapp: libapp is a program, not a library", musl: "libapp by RUNPATH",
}, {
	name:  "preload",
	files: []file{{path: "app", needs: "liba", uses: "f", runpath: "$ORIGIN"}, {path: "liba"}, {path: "x/libb", defines: "f"}}, preload: "x/libb",
	glibc: "x/libb by path, liba by RUNPATH",
}, {
	name:  "a library as the root",
	files: []file{{path: "liba", needs: "libb", uses: "f g", runpath: "$ORIGIN"}, {path: "libb", needs: "liba", defines: "f"}},
	glibc: "libb by RUNPATH, undefined g", musl: "-",
}}

func binding(name, uses, defines, glibc, musl string) rule {
	const found = "liba by RUNPATH"
	files := []file{{path: "app", needs: "liba", uses: uses, runpath: "$ORIGIN"}, {path: "liba", defines: defines}}
	return rule{name: name, files: files, glibc: found + glibc, musl: found + musl}
}

var symbolRules = []rule{
	binding("strong and weak", "f g h?", "f", ", undefined g", ", undefined g"),
	binding("a default version", "f", "g@@V1 f@@V2", "", ""),
	binding("the oldest version, hidden", "f", "f@V1 g@@V2", "", ", undefined f"),
	binding("a later version, hidden", "f", "g@@V1 f@V2", ", undefined f", ", undefined f"),
	binding("a hidden version by name", "f@V2", "g@@V1 f@V2", "", ", undefined f"),
	binding("a missing version", "f@V2", "f@@V1", ", no V2 for [f], undefined f", ""),
	binding("a symbol at another version", "f@V2", "f@@V1 g@@V2", ", undefined f", ""),
	binding("a symbol that lost its version", "f@V1", "f g@@V1", "", ""),
	{
		name: "no version information",
		files: []file{
			{path: "app", needs: "liba", uses: "f@V1", rpath: "$ORIGIN"},
			{path: "liba", needs: "libb", defines: "f", uses: "g@V2"}, {path: "libb", defines: "g@@V2"},
		},
		glibc: "liba by RPATH, libb by RPATH",
	}, {
		name: "a versioned symbol that moved",
		files: []file{
			{path: "app", needs: "liba libb", uses: "f@V1", rpath: "$ORIGIN"}, {path: "liba", defines: "g@@V1"}, {path: "libb", defines: "f@@V1"},
		},
		glibc: "liba by RPATH, libb by RPATH",
	}, {
		name:  "a symbol from the program",
		files: []file{{path: "app", needs: "liba", defines: "f", rpath: "$ORIGIN"}, {path: "liba", uses: "f"}},
		glibc: "liba by RPATH",
	},
}

func TestRules(t *testing.T) {
	for _, compiler := range []string{"gcc", "musl-gcc"} {
		t.Run(compiler, func(t *testing.T) {
			base := newLayout(t, compiler)
			for _, r := range append(searchRules, symbolRules...) {
				want := r.glibc
				if base.musl {
					want = cmp.Or(r.musl, want)
				}
				if want == "-" {
					continue
				}
				t.Run(r.name, func(t *testing.T) {
					l := base.fresh(t)
					l.build(r.files...)
					options := loader.Options{LibraryPath: strings.Fields(r.libraryPath), Preload: strings.Fields(r.preload), WorkDir: l.Path}
					process := l.load(newDisk(t, ""), l.Join(r.files[0].path), options)
					if got := l.describe(process); got != want {
						t.Errorf("got  %s\nwant %s", got, want)
					}
					l.compare(process, options)
				})
			}
		})
	}
}
