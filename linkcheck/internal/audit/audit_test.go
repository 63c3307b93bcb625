package audit

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"linkgraph/linkcheck/internal/artifact"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/testdata/loadtest"
)

type files = []loadtest.File

// auditFiles audits a folder, whose files exist only in a fake file system. Their paths start at its top.
func auditFiles(t *testing.T, layout files, options Options) (got []string) {
	t.Helper()
	store := &objfile.Store{}
	defer store.Close()
	options.Progress = oneAtATime(nil)
	parts, err := openParts(t.Context(), store, []string{t.TempDir()}, options)
	defer closeParts(parts)
	if err != nil {
		t.Fatal(err)
	}
	layout = slices.Clone(layout)
	for i := range layout {
		layout[i].Path = parts[0].Top + "/" + layout[i].Path
	}
	fs := loadtest.New(layout...)
	parts[0].FS = fs
	inv := newInventory(groupSubjects(parts, options)[0])
	for _, file := range layout {
		module, _ := fs[file.Path].(*objfile.Module)
		inv.enter(&candidate{path: file.Path, real: file.Path, part: &artifact.Artifact{Kind: artifact.Folder}, module: module})
	}
	search, _ := newSearchIndex(store, nil)
	l, err := loadAll(t.Context(), inv, search)
	if err != nil {
		t.Fatal(err)
	}
	for _, found := range newPass(l, nil).run() {
		text := fmt.Sprintf("%s %s %s", found.Severity, found.Rule, strings.Join(slices.Concat(found.Libraries, found.Symbols), ","))
		if len(found.Fixes) > 0 {
			if _, command, ok := strings.Cut(found.Fixes[0].Title, "--set-rpath "); ok {
				text += " " + strings.Fields(command)[0]
			}
		}
		got = append(got, text)
	}
	return got
}

// The scripts in testdata/rules hold the same rules against the real loader.
func TestFindings(t *testing.T) {
	const lib = "$ORIGIN/../lib"
	app := func(needs, uses, runPath string) loadtest.File {
		return loadtest.File{Path: "bin/app", Needs: needs, Uses: uses, RunPath: runPath}
	}
	x := loadtest.File{Path: "lib/libx.so", Defines: "f"}
	for _, test := range []struct {
		name    string
		layout  files
		options Options
		want    []string
	}{
		{name: "sound", layout: files{app("libx.so", "f", lib), x}},
		{
			name: "shipped, but out of reach", layout: files{app("libx.so", "f", ""), x},
			want: []string{"error missing-library libx.so,f '$ORIGIN/../lib'"},
		},
		{
			name: "a mangled run path is reported once", layout: files{app("libx.so", "f", "RIGIN/../lib"), x},
			want: []string{"error missing-library libx.so,f '$ORIGIN/../lib'"},
		},
		{name: "a plugin's host may have the library", layout: files{{Path: "plugin.so", Needs: "liby.so"}}, want: []string{"warning missing-library liby.so"}},
		{
			name: "unless the folder is self-contained", layout: files{{Path: "plugin.so", Needs: "liby.so"}}, options: Options{SelfContained: true},
			want: []string{"error missing-library liby.so"},
		},
		{
			name: "a shipped host has it", layout: files{app("libx.so", "dlopen", lib), {Path: "lib/libx.so", Defines: "dlopen"}, {Path: "plugin.so", Needs: "libx.so"}},
			want: []string{"note found-by-accident libx.so '$ORIGIN/lib'"},
		},
		{name: "driver", layout: files{app("libcuda.so.1", "cuInit", "")}, want: []string{"note needs-driver libcuda.so.1"}},
		{name: "symbol", layout: files{app("libx.so", "g", lib), x}, want: []string{"error missing-symbol libx.so,g"}},
		{name: "plugin's symbol", layout: files{{Path: "plugin.so", Uses: "g PyList_New Tcl_Eval"}}, want: []string{"warning plugin-symbol g"}},
		{
			name:   "a better copy outranks the missing version",
			layout: files{app("libx.so", "f@V2", lib), {Path: "lib/libx.so", Defines: "f@V1"}, {Path: "new/libx.so", Defines: "f@V2"}},
			want:   []string{"error shadowed-library libx.so,f '$ORIGIN/../new:$ORIGIN/../lib'"},
		},
		{
			name: "stub", layout: files{app("libx.so", "f", lib+"/stubs "+lib), x, {Path: "lib/stubs/libx.so", Defines: "f"}},
			want: []string{"warning stub-loaded libx.so '$ORIGIN/../lib'"},
		},
		{
			name:   "late sanitizer",
			layout: files{app("libx.so", "", lib), {Path: "lib/libx.so", Needs: "libasan.so.8", RunPath: "$ORIGIN"}, {Path: "lib/libasan.so.8"}},
			want:   []string{"error sanitizer-not-first libasan.so.8"},
		},
		{
			name:   "found through a sibling",
			layout: files{app("liby.so libx.so", "", lib), x, {Path: "lib/liby.so", Needs: "libx.so"}},
			want:   []string{"note found-by-accident libx.so '$ORIGIN'"},
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			if got := auditFiles(t, test.layout, test.options); !slices.Equal(got, test.want) {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}
