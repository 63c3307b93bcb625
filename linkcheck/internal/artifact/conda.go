package artifact

import (
	"archive/zip"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
)

// A .conda file is a zip of two tarballs, of the files and of info/. The older kind is one tarball of both.

// condaParts returns nil for any other zip.
func condaParts(files []*zip.File) (parts []*zip.File) {
	for _, pattern := range []string{"metadata.json", "pkg-*.tar.zst", "info-*.tar.zst"} {
		at := slices.IndexFunc(files, func(file *zip.File) bool { matched, _ := path.Match(pattern, file.Name); return matched })
		if at < 0 {
			return nil
		}
		parts = append(parts, files[at])
	}
	return parts[1:]
}

func (u *unpacker) readCondaParts(parts []*zip.File) error {
	for _, part := range parts {
		body, err := part.Open()
		if err == nil {
			err = errors.Join(u.readTar(body), body.Close())
		}
		if err != nil {
			return fmt.Errorf("%s: %w", part.Name, err)
		}
	}
	return nil
}

// condaRecord is a package's info/index.json, or its file in an environment's conda-meta.
type condaRecord struct {
	Depends []string
	Subdir  string
	Name    string
	Files   []string
}

// CondaPrefix returns the top of a conda package, or of the environment that holds Top. It is "" if there is none.
func (a *Artifact) CondaPrefix() string {
	if a.Kind == Conda {
		return a.Top
	}
	for dir := a.Top; dir != "/"; dir = path.Dir(dir) {
		if len(a.view.List(dir+"/conda-meta")) > 0 {
			return dir
		}
	}
	return ""
}

// CondaSubdir returns the platform of what is at CondaPrefix, such as osx-arm64, or "".
func (a *Artifact) CondaSubdir() string {
	prefix := a.CondaPrefix()
	if a.Kind == Conda || prefix == "" {
		return a.subdir
	}
	for _, name := range a.view.List(prefix + "/conda-meta") {
		if record, err := readDocument[condaRecord](a.view, prefix+"/conda-meta/"+name); err == nil && strings.Contains(record.Subdir, "-") {
			return record.Subdir
		}
	}
	return ""
}

// CondaFile is a file that conda has installed, and that may be gone since.
type CondaFile struct{ Path, Package string }

// CondaFiles lists what the records of the environment at CondaPrefix hold. One that cannot be read adds nothing.
func (a *Artifact) CondaFiles() (files []CondaFile) {
	prefix := a.CondaPrefix()
	if prefix == "" {
		return nil
	}
	for _, name := range a.view.List(prefix + "/conda-meta") {
		record, _ := readDocument[condaRecord](a.view, prefix+"/conda-meta/"+name)
		for _, file := range record.Files {
			files = append(files, CondaFile{path.Join(prefix, strings.ReplaceAll(file, `\`, "/")), record.Name})
		}
	}
	return files
}

// describeConda recognises the contents of either kind.
func (a *Artifact) describeConda(contents *view) error {
	if !contents.exists("/info/index.json") {
		return nil
	}
	index, err := readDocument[condaRecord](contents, "/info/index.json")
	a.Kind, a.Depends, a.subdir = Conda, index.Depends, index.Subdir
	for _, spec := range index.Depends {
		name, _, _ := strings.Cut(spec, " ")
		// GCC's runtime is part of no other system than Linux.
		if a.require(name); strings.HasPrefix(name, "libgcc") && strings.HasPrefix(index.Subdir, "osx-") && !slices.Contains(a.Requires, name) {
			a.Requires = append(a.Requires, name)
		}
		a.BringsRuntime = a.BringsRuntime || strings.HasPrefix(name, "libstdcxx")
	}
	return err
}

// require leaves out the packages of the C and C++ runtime, and what is no package.
func (a *Artifact) require(name string) {
	runtime := []string{"libc6", "libgcc", "libstdc", "__", "rpmlib(", "rtld(", "config(", "/", "libc.so", "libm.so", "ld-linux"}
	if name != "" && !slices.Contains(a.Requires, name) && !slices.ContainsFunc(runtime, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) {
		a.Requires = append(a.Requires, name)
	}
}
