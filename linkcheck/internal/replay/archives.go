package replay

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/objects"
	"linkgraph/linkcheck/internal/objfile"
)

func (f *Files) predictArchive(made *output) (*objfile.Archive, error) {
	if archive := f.indexedOnDisk(made); archive != nil {
		return archive, nil
	}
	paths := made.product.Members
	members, errs := make([]*objfile.Object, len(paths)), make([]error, len(paths))
	// Most links of a wave may be waiting for this one archive.
	err := objfile.InParallel(context.Background(), len(paths), func(i int) error {
		members[i], errs[i] = f.openObject(paths[i])
		return nil
	})
	if err = cmp.Or(err, cmp.Or(errs...)); err != nil {
		return nil, err
	}
	members = slices.DeleteFunc(members, func(member *objfile.Object) bool { return member == nil })
	archive := objfile.NewArchive(made.path, members, len(members) < len(paths))
	archive.ListsAliases = len(made.product.Indexer) > 0 && strings.Contains(filepath.Base(made.product.Indexer[0]), "llvm-")
	unread := func(member *objfile.Object) bool {
		return !member.IR.HasMachineCode() && !f.canIndex(made.product.Indexer, member)
	}
	if slices.ContainsFunc(members, unread) {
		archive.Unindex(unread)
	}
	return archive, nil
}

// readAhead reads a link's objects on every core, since after an edit it is often the only one to replay.
// The replay meets any failure again.
func (f *Files) readAhead(link *Link) {
	var paths []string
	for _, unit := range link.Units {
		if f.objects.Evidence(unit).Kind == objects.Missing {
			return // it will take few members, if any
		}
		paths = append(paths, unit.Object)
	}
	for _, input := range link.inputs {
		if made := f.outputs[input]; made != nil && made.link == nil && made.readAhead.CompareAndSwap(false, true) {
			paths = append(paths, made.product.Members...)
		}
	}
	const worthwhile = 4
	if len(paths) < worthwhile {
		return
	}
	_ = objfile.InParallel(context.Background(), len(paths), func(i int) error {
		if object, _ := f.openObject(paths[i]); object != nil {
			object.Uses()
		}
		return nil
	})
}

// indexedOnDisk takes the index of an up-to-date archive, so that a link that is not compiled yet need not
// read its members. The members are still the object files, by which findings know their sources.
func (f *Files) indexedOnDisk(made *output) *objfile.Archive {
	if !made.upToDate() || f.objects.Steps.MayTouch(made.product.Target) {
		return nil
	}
	paths := made.product.Members
	file, _ := f.store.Open(made.path)
	archive, ok := file.(*objfile.Archive)
	if !ok || !slices.EqualFunc(archive.Names, paths, sameFileName) {
		return nil
	}
	return archive.WithMembers(func(i int) (*objfile.Object, error) {
		member, err := f.openObject(paths[i])
		if member == nil && err == nil {
			err = objfile.ErrChanged
		}
		return member, err
	})
}

func sameFileName(a, b string) bool { return filepath.Base(a) == filepath.Base(b) }

// openObject returns nil for an object that is not made yet.
func (f *Files) openObject(path string) (*objfile.Object, error) {
	// The tree's device link names each CUDA object by a hash, which changes when that is compiled again.
	if strings.HasSuffix(path, deviceLinkObject) {
		return f.deviceLink(), nil
	}
	if f.resources[f.store.Canonical(path)] {
		return objfile.Resources(path), nil
	}
	return f.objects.Open(cmp.Or(f.units[f.store.Canonical(path)].Unit, &build.Unit{Object: path}))
}
