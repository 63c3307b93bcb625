package artifact

import (
	"archive/zip"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/fspath"
)

// wheelLayout says where under a prefix an installer puts a wheel's files. Its methods accept a nil one.
type wheelLayout struct {
	// site is such as lib/python3.12/site-packages, and data the wheel's NAME.data.
	site, data string
	members    map[string]string // by installed name
}

// readWheel asks for exactly one distribution, as pip does: a zip of site-packages holds several.
func (a *Artifact) readWheel(files []*zip.File) error {
	described := slices.DeleteFunc(slices.Clone(files), func(file *zip.File) bool {
		dir, name, _ := strings.Cut(file.Name, "/")
		return !strings.HasSuffix(dir, ".dist-info") || name != "WHEEL"
	})
	if len(described) != 1 {
		return nil
	}
	tags, err := wheelTags(a.Name, described[0])
	if err != nil {
		return fmt.Errorf("entry %q: %w", described[0].Name, err)
	}
	a.Kind, a.wheel = Wheel, &wheelLayout{site: "lib/python3/site-packages", members: map[string]string{}}
	a.wheel.data = strings.TrimSuffix(path.Dir(described[0].Name), "dist-info") + "data"
	for _, tag := range tags {
		parts := strings.Split(tag, "-")
		if minor, isCPython := strings.CutPrefix(parts[0], "cp3"); isCPython && regexp.MustCompile(`^\d+$`).MatchString(minor) {
			a.wheel.site = "lib/python3." + minor + "/site-packages"
		}
		a.Tags = append(a.Tags, strings.Split(parts[len(parts)-1], ".")...)
	}
	slices.Sort(a.Tags)
	a.Tags = slices.Compact(a.Tags)
	return nil
}

// wheelTags prefers the file's name, which is all that an installer goes by.
func wheelTags(name string, description *zip.File) (tags []string, err error) {
	const leastParts = 5
	if stem, named := strings.CutSuffix(path.Base(name), ".whl"); named {
		if parts := strings.Split(stem, "-"); len(parts) >= leastParts && !strings.ContainsAny(stem, " (") {
			return []string{strings.Join(parts[len(parts)-3:], "-")}, nil
		}
	}
	body, err := description.Open()
	if err != nil {
		return nil, err
	}
	defer func() { _ = body.Close() }()
	text, err := io.ReadAll(io.LimitReader(body, maxDocumentSize))
	for line := range strings.Lines(string(text)) {
		if field, value, _ := strings.Cut(strings.TrimPrefix(line, "\ufeff"), ":"); strings.EqualFold(field, "Tag") {
			tags = append(tags, strings.TrimSpace(value))
		}
	}
	return tags, err
}

// installed takes a member's name.
func (w *wheelLayout) installed(name string) string {
	if w == nil {
		return name
	}
	dir, rest, _ := strings.Cut(name, "/")
	scheme, inner, _ := strings.Cut(rest, "/")
	folder, known := map[string]string{"platlib": w.site, "purelib": w.site, "scripts": "bin", "headers": "include", "data": "."}[scheme]
	if known && strings.HasSuffix(dir, ".data") {
		return path.Join(folder, inner)
	}
	return path.Join(w.site, name)
}

func (w *wheelLayout) install(name string) string {
	installed := w.installed(name)
	w.members[installed] = name
	return installed
}

func (w *wheelLayout) member(installed string) (name string, ok bool) {
	if w != nil {
		name, ok = w.members[installed]
	}
	return name, ok
}

// shown names a file from site-packages if it is there, and otherwise as the wheel does.
func (w *wheelLayout) shown(installed string) string {
	if w == nil || strings.HasPrefix(installed, "..") {
		return installed
	}
	if rest, ok := fspath.Below("/"+w.site, "/"+installed); ok {
		return path.Clean(rest)
	}
	if name, ok := w.members[installed]; ok {
		return name
	}
	if rest, ok := fspath.Below("/bin", "/"+installed); ok {
		return path.Join(w.data, "scripts", rest)
	}
	return path.Join(w.data, "data", installed)
}
