package dyld

import (
	"path"
	"slices"
	"strings"
	"testing"

	"linkgraph/linkcheck/internal/macho/image"
)

// file makes an image from words: +RUNPATH, =INSTALLNAME, ^REEXPORTED, and any other for a library that it needs.
func file(name, words string) *image.Image {
	m := &image.Image{Path: name, CPU: image.ARM64, Kind: image.Library, Platform: image.MacOS, SDK: noFallbacksFrom, Exports: map[string]image.Export{}}
	if path.Base(name) == "app" {
		m.Kind = image.Program
	}
	for word := range strings.FieldsSeq(words) {
		switch word[0] {
		case '+':
			m.RunPaths = append(m.RunPaths, word[1:])
		case '=':
			m.InstallName = word[1:]
		default:
			m.Needs = append(m.Needs, image.Need{Name: strings.TrimPrefix(word, "^"), Reexported: word[0] == '^'})
		}
	}
	return m
}

func load(images ...*image.Image) *Process {
	return (&Machine{Open: func(name string, _ bool) (*image.File, error) {
		if at := slices.IndexFunc(images, func(m *image.Image) bool { return m.Path == path.Clean(name) }); at >= 0 {
			return &image.File{Path: images[at].Path, Images: images[at : at+1]}, nil
		}
		return nil, nil
	}}).Load(images[0])
}

func TestSearch(t *testing.T) {
	old := file("/F.framework/Versions/A/F", "@loader_path/x")
	old.SDK = image.NewVersion(12, 3)
	for name, c := range map[string]struct {
		images []*image.Image
		want   string
	}{
		"a library's own run path comes before the program's": {
			[]*image.Image{file("/app", "+/1 /a"), file("/a", "+/2 @rpath/x"), file("/1/x", ""), file("/2/x", "")}, "/app /a /2/x"},
		"an inherited @loader_path is its owner's": {
			[]*image.Image{file("/bin/app", "+@loader_path /lib/a"), file("/lib/a", "@rpath/x"), file("/lib/x", ""), file("/bin/x", "")}, "/bin/app /lib/a /bin/x"},
		"a sibling's run path does not serve": {
			[]*image.Image{file("/app", "/a /b"), file("/a", "+/1"), file("/b", "@rpath/x"), file("/1/x", "")}, "/app /a /b"},
		"unless dyld descends from that sibling first": {
			[]*image.Image{file("/app", "/a /b"), file("/a", "+/1 /b"), file("/b", "@rpath/x"), file("/1/x", "")}, "/app /a /b /1/x"},
		"an install name that is loaded ends the search": {
			[]*image.Image{file("/app", "/1/x /a"), file("/1/x", "=@rpath/x"), file("/a", "+/2 @rpath/x"), file("/2/x", "")}, "/app /1/x /a"},
		"but not one that counts from a file": {
			[]*image.Image{file("/app", "/1/x /2/a"), file("/1/x", "=@loader_path/x"), file("/2/a", "@loader_path/x"), file("/2/x", "")}, "/app /1/x /2/a /2/x"},
		"a longer word is not expanded": {
			[]*image.Image{file("/a/app", "@loader_paths/x"), file("/as/x", "")}, "/a/app"},
		"an old framework looks above its versions": {
			[]*image.Image{old, file("/F.framework/x", "")}, "/F.framework/Versions/A/F /F.framework/x"},
	} {
		var got []string
		for _, object := range load(c.images...).Objects {
			got = append(got, object.Path)
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: loaded %v, want %s", name, got, c.want)
		}
	}
}

func TestBindings(t *testing.T) {
	app, a, b := file("/app", "/a /wrapper /broken"), file("/a", "^/b"), file("/b", "^/a")
	a.Exports["alias"], a.Exports["dangling"], b.Exports["defined"] = image.Export{From: 1, Name: "defined"}, image.Export{From: 1, Name: "dangling"}, image.Export{}
	want := map[image.Import]Outcome{
		{Name: "defined", From: 1}:                 Bound,
		{Name: "alias", From: 1}:                   Bound,
		{Name: "dangling", From: 1}:                Undefined,
		{Name: "absent", From: 1}:                  Undefined,
		{Name: "absent", From: 1, Weak: true}:      Bound,
		{Name: "absent", From: 2}:                  Trusted,
		{Name: "absent", From: 3}:                  Unknown,
		{Name: "defined", From: image.Anywhere}:    Bound,
		{Name: "absent", From: image.Anywhere}:     Unknown,
		{Name: "defined", From: image.MainProgram}: Undefined,
		{Name: "__Znwm", From: image.Coalesced}:    Trusted,
	}
	for imported := range want {
		app.Imports = append(app.Imports, imported)
	}
	p := load(app, a, b, file("/wrapper", "^/usr/lib/libc++.1.dylib"), file("/broken", "^/missing"))
	for got := range p.Bindings(p.Objects[0]) {
		if got.Outcome != want[got.Import] {
			t.Errorf("%+v has the outcome %d, want %d", got.Import, got.Outcome, want[got.Import])
		}
		delete(want, got.Import)
	}
	if len(want) > 0 {
		t.Errorf("no binding for %v", want)
	}
}
