package audit

import (
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/objfile"
)

// user is who an image runs as.
type user struct {
	*subject
	uid    int
	groups []int
}

const (
	mayRead fs.FileMode = 4
	mayRun  fs.FileMode = 1
)

// records splits /etc/passwd or /etc/group.
func (s *subject) records(file string) (records [][]string) {
	const leastFields = 4
	data, _ := s.FS.ReadFile(file)
	for line := range strings.Lines(string(data)) {
		if fields := strings.Split(strings.TrimSpace(line), ":"); len(fields) >= leastFields {
			records = append(records, fields)
		}
	}
	return records
}

// imageUser reads USER or USER:GROUP as a container runtime does. unknown is a name that the image lacks.
func (s *subject) imageUser() (u user, unknown string) {
	name, group, _ := strings.Cut(s.User, ":")
	uid, notNumber := strconv.Atoi(name)
	u = user{subject: s, uid: uid, groups: []int{0}}
	users, groups := s.records("/etc/passwd"), s.records("/etc/group")
	if at := slices.IndexFunc(users, func(fields []string) bool { return fields[0] == name || fields[2] == name }); at >= 0 {
		u.uid, _ = strconv.Atoi(users[at][2])
		u.groups[0], _ = strconv.Atoi(users[at][3])
		name = users[at][0]
	} else if notNumber != nil && name != "" {
		return u, "the user " + name + " is not in /etc/passwd"
	}
	gid, notNumber := strconv.Atoi(group)
	for _, fields := range groups {
		id, _ := strconv.Atoi(fields[2])
		if fields[0] == group {
			gid, notNumber = id, nil
		} else if group == "" && name != "" && slices.Contains(strings.Split(fields[3], ","), name) {
			u.groups = append(u.groups, id)
		}
	}
	if group != "" && notNumber != nil {
		return u, "the group " + group + " is not in /etc/group"
	} else if group != "" {
		u.groups[0] = gid
	}
	return u, ""
}

// barrier returns the file, or the folder above it, that keeps the user out, or "".
func (u user) barrier(file string, wanted fs.FileMode) string {
	for at := u.realPath(file); at != "/"; at, wanted = path.Dir(at), mayRun {
		access, exists := u.AccessOf(at)
		mode := access.Mode.Perm()
		switch {
		case !exists:
			continue
		case u.uid == 0 && (wanted == mayRead || u.IsDir(at) || mode&0o111 != 0):
			continue
		case access.UID == u.uid:
			mode >>= 6
		case slices.Contains(u.groups, access.GID):
			mode >>= 3
		}
		if mode&wanted == 0 {
			return at
		}
	}
	return ""
}

// userFS is the image as its user may read it.
type userFS struct {
	loader.FS
	user user
}

func (f userFS) Open(name string) (objfile.File, error) {
	file, err := f.FS.Open(name)
	// The kernel needs only the right to run a program.
	if module, _ := file.(*objfile.Module); module != nil && !module.Program && f.user.barrier(name, mayRead) != "" {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrPermission}
	}
	return file, err
}
