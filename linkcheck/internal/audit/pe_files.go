package audit

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/artifact"
	"linkgraph/linkcheck/internal/coff/image"
	"linkgraph/linkcheck/internal/coff/system"
	"linkgraph/linkcheck/internal/coff/winloader"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/rules/load"
)

// winFile is a program or DLL of the subject. Its binary has no module, and serves the wording that ELF's rules share.
type winFile struct {
	*binary
	image *image.Image
}

func (f *winFile) isExtension() bool { return f.image.DLL && hasExt(f.path, ".pyd") }

func hasExt(name string, extensions ...string) bool {
	return slices.Contains(extensions, strings.ToLower(path.Ext(name)))
}

// dllName is the file that a name means, in lower case.
func dllName(name string) string {
	return system.FileName(path.Base(strings.ReplaceAll(name, `\`, "/")))
}

// winFiles is the subject's file system, as the loader model asks for it.
type winFiles struct {
	*formatPass
	images memo.Results[string, *image.Image]
	// inside and searched list by dllName the files of the subject, and those under --search.
	inside   map[string][]string
	searched func() map[string][]string
	// outside holds what was read under --search, whose paths are this machine's whatever the subject.
	outside memo.Results[string, *image.Image]
	copied  map[*image.Image]bool
	// recorded gives by dllName the file that conda has installed.
	recorded func() map[string]artifact.CondaFile
}

func newWinFiles(p *formatPass) *winFiles {
	w := &winFiles{formatPass: p, inside: map[string][]string{}, copied: map[*image.Image]bool{}}
	w.searched = sync.OnceValue(func() map[string][]string {
		found, names := map[string][]string{}, p.loads.providers.search.names()
		for _, stem := range slices.Sorted(maps.Keys(names)) {
			found[dllName(stem)] = append(found[dllName(stem)], names[stem]...)
		}
		return found
	})
	w.recorded = sync.OnceValue(func() map[string]artifact.CondaFile {
		found := map[string]artifact.CondaFile{}
		for _, file := range p.CondaFiles() {
			found[dllName(file.Path)] = file
		}
		return found
	})
	return w
}

func (w *winFiles) List(dir string) []string { return w.FS.List(dir) }

func (w *winFiles) Image(name string) (*image.Image, error) {
	return w.images.Get(path.Clean(name), func() (*image.Image, error) {
		data, err := w.Bytes(name)
		if _, special := errors.AsType[*objfile.FormatError](err); special {
			return nil, fs.ErrNotExist
		} else if err != nil {
			return nil, err
		}
		return readImage(path.Clean(name), data)
	})
}

func readImage(name string, data []byte) (*image.Image, error) {
	m, err := image.Read(name, data)
	if err != nil {
		return nil, &objfile.DamagedError{Path: name, Cause: strings.TrimPrefix(err.Error(), name+": ")}
	}
	return m, nil
}

// copies lists the files of a name that would suit another image, the subject's first.
func (w *winFiles) copies(name string, user *image.Image) (found []*image.Image) {
	for _, file := range w.inside[dllName(name)] {
		if m, err := w.Image(file); err == nil && winloader.Suits(m, user) {
			found = append(found, m)
		}
	}
	for _, file := range w.searched()[dllName(name)] {
		m, err := w.outside.Get(file, func() (*image.Image, error) {
			data, err := w.loads.providers.search.store.Bytes(file)
			if err != nil {
				return nil, err
			}
			return image.Read(file, data)
		})
		if err == nil && winloader.Suits(m, user) {
			found, w.copied[m] = append(found, m), true
		}
	}
	return found
}

// name spells an image's path for a person.
func (w *winFiles) name(m *image.Image) string {
	if w.copied[m] {
		return m.Path
	}
	return w.display(m.Path)
}

func (p *winPass) standIn(name string, by *winloader.Object) *image.Image {
	copies := p.disk.copies(name, by.Image)
	// A driver is not for shipping, and so neither is what it needs.
	if len(copies) == 0 || p.disk.copied[copies[0]] && p.leftToMachine(name) {
		return nil
	}
	return copies[0]
}

func (p *winPass) readAll(ctx context.Context) error {
	var names []string
	for _, f := range p.files {
		names = append(names, path.Base(f.path))
	}
	err := p.inParallel(ctx, "reading", names, func(i int) error {
		if _, err := p.disk.Image(p.files[i].path); errors.Is(err, objfile.ErrChanged) {
			return err
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, f := range p.files {
		m, err := p.disk.Image(f.path)
		if err != nil {
			continue
		}
		for _, name := range append([]string{f.path}, f.aliases...) {
			p.disk.inside[dllName(name)] = append(p.disk.inside[dllName(name)], name)
		}
		if otherLoader(m) == "" {
			file := &winFile{&binary{path: f.path, aliases: f.aliases, named: f.named}, m}
			p.shipped, p.byFile[f.path] = append(p.shipped, file), file
		}
	}
	p.judged += len(p.shipped)
	return nil
}

// otherLoader says why the ordinary loader does not decide whether an image loads.
func otherLoader(m *image.Image) string {
	switch {
	case m.Managed:
		return "the references of a .NET assembly are not read"
	case !m.UserMode():
		return "a driver or an EFI program has a loader of its own"
	}
	return ""
}

func (p *winPass) skip(file, reason string) {
	c, _ := p.under(load.NotJudged.Audit).cause(finding.Note, reason)
	c.Reason = "skipped, as " + reason
	c.Files.Add(p.display(file))
}

// reportUnreadFiles comes last, since an unusable library may have blamed a file already.
func (p *winPass) reportUnreadFiles() {
	for _, f := range p.files {
		m, err := p.disk.Image(f.path)
		data, _ := p.Bytes(f.path)
		switch damaged, isDamaged := errors.AsType[*objfile.DamagedError](err); {
		case isDamaged && !image.Is(data) && !hasExt(f.path, ".exe", ".dll", ".pyd"):
			p.skip(f.path, "it starts as a DOS program does, and is no PE image")
		case isDamaged:
			p.judged++
			reportDamage(p.under(damagedFile.Rule), f.path, damaged.Cause, f.named || hasExt(f.path, ".exe", ".pyd"))
		case err != nil:
			reportUnread(p.under(load.NotJudged.Audit), f.path, err)
		case otherLoader(m) != "":
			p.skip(f.path, otherLoader(m))
		}
	}
	for _, file := range p.windowsNames {
		if p.ContentOf(file) == artifact.Data && !p.host.blamed.Has(file) && openError(p.HostPath(file)) == nil {
			p.reportNoImage(file)
		}
	}
}

// reportNoImage makes one finding of the files that are only named as DLLs, since a checkout without Git LFS has many.
func (p *winPass) reportNoImage(file string) {
	severity := finding.Warning
	if hasExt(file, ".pyd") {
		severity = finding.Error
	}
	c, _ := p.under(damagedFile.Rule).failure(&loadContext{file: &binary{path: file}, kind: plugin}, severity, "")
	c.Reason = "it is not a PE image"
	data, _ := p.Bytes(file)
	c.ExplainContent(data, p.argument(file))
	p.judged++
}
