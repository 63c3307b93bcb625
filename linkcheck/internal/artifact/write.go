package artifact

import (
	"errors"
	"os"
	"path/filepath"
)

// finish writes the tree to a folder that does not exist yet.
func (u *unpacker) finish(dir string) error {
	if err := os.MkdirAll(filepath.Dir(dir), 0o700); err != nil {
		return err
	}
	if err := u.write(dir, u.top); err != nil {
		if cause, ok := errors.AsType[*os.LinkError](err); ok {
			return cause.Err
		}
		return err
	}
	return os.RemoveAll(u.staging())
}

func (u *unpacker) write(path string, n *node) error {
	u.access[path] = n.access
	switch {
	case u.ctx.Err() != nil:
		return u.ctx.Err()
	case n.target != "":
		return os.Symlink(n.target, path)
	case n.content != nil && n.content.placed:
		return os.Link(n.content.path, path)
	case n.content != nil:
		staged := n.content.path
		*n.content = content{path: path, placed: true}
		return os.Rename(staged, path)
	case n.children == nil:
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err != nil {
			return err
		}
		return file.Close()
	}
	if err := os.Mkdir(path, 0o700); err != nil {
		return err
	}
	for name, inner := range n.children {
		if err := u.write(child(path, name), inner); err != nil {
			return err
		}
	}
	return nil
}
