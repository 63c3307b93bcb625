package artifact

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"linkgraph/linkcheck/internal/objfile"
)

// unpacker builds the tree of names in memory, while contents wait in numbered files. Only the finished
// tree is written, each name once and into a real folder, so no entry can write through a link.
type unpacker struct {
	ctx           context.Context
	store         *objfile.Store
	name, scratch string
	progress      func(message string)

	limits           limits
	entries, names   int
	packed, unpacked int64

	top *node
	// layer counts from 1 within an image, and is 0 for any other archive.
	layer  int
	buffer []byte
	// under is the system that a Package is installed on, whose linked folders its entries go through. It may be nil.
	under  *view
	access map[string]Access
}

// node is a folder if it has children, a file if it has content, and a symbolic link if it has a target.
// With none it is a device or a pipe, which is written as an empty file.
type node struct {
	children map[string]*node
	content  *content
	target   string
	layer    int
	access   Access
}

// content is shared by hard links.
type content struct {
	path   string
	placed bool
}

const keepWholeUpTo = 64 << 10

// KeptHead is how many bytes are unpacked of a long file that is neither ELF nor configuration.
const KeptHead = 4 << 10

func (u *unpacker) report(message string) {
	if u.progress != nil {
		u.progress(message)
	}
}

func (u *unpacker) staging() string { return filepath.Join(u.scratch, "staging") }

func (u *unpacker) newFolder() *node {
	return &node{children: map[string]*node{}, layer: u.layer, access: Access{Mode: 0o755}}
}

func (u *unpacker) begin() error {
	u.top, u.buffer = u.newFolder(), make([]byte, bufferSize)
	u.access = map[string]Access{}
	return os.Mkdir(u.staging(), 0o700)
}

// split returns no elements for the top itself.
func (u *unpacker) split(name string) ([]string, error) {
	elements := slices.DeleteFunc(strings.Split(name, "/"), func(e string) bool { return e == "" || e == "." })
	if len(elements) > u.limits.depth {
		return nil, fmt.Errorf("a name is %w of %d elements", errLimit, u.limits.depth)
	}
	if slices.Contains(elements, "..") {
		return nil, fmt.Errorf("entry %q could lead outside the archive", name)
	}
	return elements, nil
}

// folder follows links as a root would. Unless it may create folders, it returns nil for an absent one.
func (u *unpacker) folder(elements []string, create bool) (*node, error) {
	trail := []*node{u.top}
	for pending, links := elements, 0; len(pending) > 0; {
		name, at := pending[0], trail[len(trail)-1]
		pending = pending[1:]
		next := at.children[name]
		switch {
		case name == "" || name == ".":
			continue
		case name == "..":
			trail = trail[:max(len(trail)-1, 1)]
			continue
		case next != nil && next.target != "":
			if links++; links > maxLinks {
				return nil, fmt.Errorf("%q is a loop of symbolic links", strings.Join(elements, "/"))
			}
			if filepath.IsAbs(next.target) {
				trail = trail[:1]
			}
			pending = append(strings.Split(next.target, "/"), pending...)
			continue
		case next != nil && next.children != nil:
		case !create:
			return nil, nil
		case next != nil && next.layer == u.layer:
			return nil, fmt.Errorf("%q is both a file and a folder", strings.Join(elements, "/"))
		default:
			if err := u.countEntry(); err != nil {
				return nil, err
			}
			next = u.newFolder()
			at.children[name] = next
		}
		if create {
			next.layer = u.layer
		}
		if trail = append(trail, next); len(trail) > u.limits.depth {
			return nil, fmt.Errorf("a name is %w of %d elements", errLimit, u.limits.depth)
		}
	}
	return trail[len(trail)-1], nil
}

// add replaces what had the name, except that two folders merge.
func (u *unpacker) add(name string, added *node) error {
	if err := cmp.Or(u.countName(name), u.countName(added.target)); err != nil {
		return err
	}
	elements, err := u.split(name)
	if err != nil || len(elements) == 0 {
		return err
	}
	if elements, err = u.throughLinks(elements, added.children != nil); err != nil || len(elements) == 0 {
		return err
	}
	last := len(elements) - 1
	parent, err := u.folder(elements[:last], true)
	if err != nil {
		return err
	}
	if u.layer > 0 && u.whiteOut(parent, elements[last]) {
		return nil
	}
	if old := parent.children[elements[last]]; old != nil && old.children != nil && added.children != nil {
		old.access, added = added.access, old
	}
	added.layer = u.layer
	parent.children[elements[last]] = added
	return nil
}

// throughLinks puts /lib/x under /usr/lib where the system has merged the two, as dpkg and rpm do.
func (u *unpacker) throughLinks(elements []string, isFolder bool) ([]string, error) {
	switch path := "/" + strings.Join(elements, "/"); {
	case u.under == nil:
		return elements, nil
	case isFolder:
		return u.split(u.under.locate(path))
	default:
		return u.split(child(u.under.locate(filepath.Dir(path)), filepath.Base(path)))
	}
}

func (u *unpacker) addHardLink(name, target string) error {
	elements, err := u.split(target)
	if err == nil {
		elements, err = u.throughLinks(elements, false)
	}
	if err != nil {
		return err
	}
	if last := len(elements) - 1; last >= 0 {
		parent, err := u.folder(elements[:last], false)
		if err != nil {
			return err
		}
		if parent != nil {
			if old := parent.children[elements[last]]; old != nil && old.children == nil {
				return u.add(name, &node{content: old.content, target: old.target, access: old.access})
			}
		}
	}
	return fmt.Errorf("entry %q is a hard link to %q, which is not a file in the archive", name, target)
}

func (u *unpacker) addFile(name string, access Access, size int64, from io.Reader) error {
	if err := u.afford(size); err != nil {
		return err
	}
	head := u.buffer[:min(size, KeptHead)]
	if _, err := io.ReadFull(from, head); err != nil {
		return fmt.Errorf("entry %q: %w", name, err)
	}
	staged := &content{path: filepath.Join(u.staging(), strconv.Itoa(u.entries))}
	file, err := os.OpenFile(staged.path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, access.Mode.Perm()&0o755|0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(head)
	if err == nil && (size <= keepWholeUpTo || u.needsWhole(name, head)) {
		// The wrapper hides ReadFrom, which would allocate a buffer for each file.
		_, err = io.CopyBuffer(struct{ io.Writer }{file}, from, u.buffer)
	}
	if err := errors.Join(err, file.Close()); err != nil {
		return fmt.Errorf("entry %q: %w", name, err)
	}
	return u.add(name, &node{content: staged, access: access})
}

func (u *unpacker) needsWhole(name string, head []byte) bool {
	name = "/" + name
	switch format := sniff(head); {
	case format == elfFormat, strings.Contains(name, "/etc/"), strings.Contains(name, "/ld.so."), strings.Contains(name, ".dist-info/"),
		name == "/AppRun", name == "/info/index.json", strings.HasSuffix(name, "/__init__.py"):
		return true
	case u.layer > 0:
		return false
	default:
		// Only the last entry may show that the archive is an image, and these its parts.
		return format != unknownFormat || strings.Contains(name, "/blobs/") || strings.HasSuffix(name, ".json") || head[0] == '{'
	}
}
