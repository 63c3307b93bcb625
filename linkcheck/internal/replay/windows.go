package replay

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"linkgraph/graph"
	"linkgraph/linkcheck/internal/coff/system"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/objfile"
)

// addWindowsFiles adds a product's resources and its import library.
func (f *Files) addWindowsFiles(made *output) {
	product, link := made.product, made.link
	for _, path := range product.Resources {
		f.resources[f.store.Canonical(path)] = true
	}
	if link == nil || !f.hasImportLibrary(link) {
		return
	}
	path := f.store.Canonical(product.ImportLibrary)
	f.outputs[path] = &output{path: path, product: product, link: link, archive: sync.OnceValues(func() (*objfile.Archive, error) {
		if link.UpToDate {
			return link.imports, nil
		}
		library := objfile.ImportLibrary(path, link.Module)
		if library.Len() == 0 && !library.Partial && link.Module.Program && link.Linker.Kind == linker.LLD {
			return nil, &objfile.FormatError{Path: path, Cause: "will not be written, since " + product.Target.Name + " exports nothing"}
		}
		return library, nil
	})}
}

// hasImportLibrary is false of most programs, though every line asks for one, perhaps under a library's name.
func (f *Files) hasImportLibrary(link *Link) bool {
	return link.ImportLibrary != "" && (link.Target.Type != graph.Executable || len(f.plan.Graph.To(link.Target)) > 0)
}

// builtImage reads an output that is up to date. It returns nil unless that and its import library can be read.
func (l *Link) builtImage(file objfile.File) objfile.File {
	other, ok := file.(*objfile.Other)
	if !ok {
		return nil
	}
	image, err := other.AsImage()
	if err != nil {
		return nil
	}
	if files := l.shared.files; files.hasImportLibrary(l) {
		library, _ := files.store.Open(l.ImportLibrary)
		if l.imports, ok = library.(*objfile.Archive); !ok {
			return nil
		}
	}
	return image
}

// notBeside lists the DLLs that a program needs, directly or not, and that only PATH could supply.
func (c collector) notBeside(program *Link) (found []*Failure) {
	if program.Target.Type != graph.Executable || program.Line == nil {
		return nil
	}
	dir, seen := filepath.Dir(program.Output), map[string]bool{}
	queue := []User{{Path: program.Output, Target: program.Target, Module: program.Module}}
	for ; len(queue) > 0; queue = queue[1:] {
		for _, name := range queue[0].Module.Needed {
			if seen[system.FileName(name)] || system.Provides(name) {
				continue
			}
			seen[system.FileName(name)] = true
			dll, isThere := c.dllIn(dir, name)
			if own := c.DLLNamed(name); own != nil && !isThere {
				dll = User{Path: own.Output, Target: own.Target, Module: own.Module}
				isThere = !program.UpToDate && c.Objects.Steps.MayMake(program.Product, []string{filepath.Join(dir, name)})
			} else if !isThere {
				isThere = !program.UpToDate && system.RuntimeOf(name) == system.NoRuntime && c.Objects.Steps.MayTouch(program.Target)
			}
			if dll.Module != nil {
				queue = append(queue, dll)
			}
			if !isThere {
				problem := linker.Problem{Kind: linker.NotFound, Name: name, Doubt: "it does start if PATH leads there"}
				found = append(found, &Failure{Problem: problem, Link: program, How: NotBeside, User: queue[0]})
			}
		}
	}
	return found
}

// dllIn looks in a folder as the finished build leaves it. Module is nil for a file that cannot be read.
func (c collector) dllIn(dir, name string) (dll User, isThere bool) {
	if own := c.DLLNamed(name); own != nil && filepath.Dir(own.Output) == dir {
		return User{Path: own.Output, Target: own.Target, Module: own.Module}, true
	}
	names := c.List(dir)
	at := slices.IndexFunc(names, func(file string) bool { return strings.EqualFold(file, system.FileName(name)) })
	if at < 0 {
		return dll, false
	}
	if dll.Path, isThere = c.Locate(filepath.Join(dir, names[at])); isThere {
		file, _ := c.Store.Open(dll.Path)
		if other, ok := file.(*objfile.Other); ok {
			dll.Module, _ = other.AsImage()
		}
	}
	return dll, isThere
}

// DLLNamed returns the link that makes a file of this name, in any letter case, or nil.
func (r *Result) DLLNamed(name string) *Link {
	if r.dlls == nil {
		r.dlls = map[string]*Link{}
		for _, link := range slices.Backward(r.Links) {
			r.dlls[system.FileName(filepath.Base(link.Output))] = link
		}
	}
	return r.dlls[system.FileName(name)]
}
