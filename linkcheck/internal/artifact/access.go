package artifact

import (
	"io/fs"
	"os"
	"syscall"
)

// Access is who may use a file, and with what privilege it runs.
type Access struct {
	// Mode holds the permissions, with the set-user-ID and set-group-ID bits.
	Mode     fs.FileMode
	UID, GID int
	// Capable is set for a file with capabilities.
	Capable bool
}

const capabilityAttribute = "security.capability"

// AccessOf follows links, and gives what the archive says of a file that was unpacked.
func (a *Artifact) AccessOf(path string) (access Access, ok bool) {
	host := a.HostPath(path)
	if access, ok = a.access[host]; ok {
		return access, true
	}
	info, err := os.Stat(host)
	if err != nil {
		return access, false
	}
	owner, _ := info.Sys().(*syscall.Stat_t)
	size, _ := syscall.Getxattr(host, capabilityAttribute, nil)
	return Access{Mode: info.Mode() &^ fs.ModeType, UID: int(owner.Uid), GID: int(owner.Gid), Capable: size > 0}, true
}

// IsDir follows links.
func (a *Artifact) IsDir(path string) bool {
	found := a.view.resolve(path)
	return found.err == nil && found.mode.IsDir()
}

// Link returns what a symbolic link holds, or "" for any other path. Its folder must be free of links.
func (a *Artifact) Link(path string) string { return a.view.lstat(path).target }
