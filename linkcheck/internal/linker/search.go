package linker

import (
	"path/filepath"
	"slices"
	"strings"
)

func (l *Link) setSearchDirs() {
	dirs := l.line.SearchDirs
	if l.does.has(rootsOnlyOwnDirs) {
		dirs = slices.DeleteFunc(slices.Clone(dirs), func(dir string) bool { return strings.HasPrefix(dir, "=") })
	}
	if !l.line.noStandardDirs {
		dirs = slices.Concat(dirs, l.setting.Linker.SearchDirs)
	}
	for _, dir := range dirs {
		l.addSearchDir(dir)
	}
}

func (l *Link) addSearchDir(dir string) {
	if dir = l.line.abs(l.underSysroot(dir)); !slices.Contains(l.SearchDirs, dir) {
		l.SearchDirs = append(l.SearchDirs, dir)
	}
}

func (l *Link) underSysroot(path string) string {
	for _, mark := range []string{"=", "$SYSROOT"} {
		if rest, ok := strings.CutPrefix(path, mark); ok {
			return l.sysroot + rest
		}
	}
	return path
}

func (l *Link) libraryCandidates(it item) []string {
	names := []string{"lib" + it.name + ".so", "lib" + it.name + ".a"}
	if exact, ok := strings.CutPrefix(it.name, ":"); ok {
		names = []string{exact}
	} else if l.arch.Windows {
		names = l.windowsLibraryNames(it)
	} else if it.mode.static {
		names = names[1:]
	}
	candidates := make([]string, 0, len(names)*len(l.SearchDirs))
	for _, dir := range l.SearchDirs {
		for _, name := range names {
			candidates = append(candidates, dir+"/"+name)
		}
	}
	return candidates
}

// searchLibrary returns "" if -lname is not found.
func (l *Link) searchLibrary(it item) (found string, tried []string) {
	tried = l.libraryCandidates(it)
	for _, candidate := range tried {
		if path, ok := l.setting.Files.Locate(candidate); ok {
			file, err := l.setting.Files.Open(path)
			if err != nil || l.does.has(rejectsForeignLibrary) || l.arch.Accepts(archOf(file)) {
				return candidate, tried
			}
		}
	}
	return "", tried
}

// searchFile finds a file that a script or an option names. It returns "" if there is none.
func (l *Link) searchFile(name, script string) (found string, tried []string) {
	switch rooted := l.underSysroot(name); {
	case rooted != name:
		tried = []string{rooted}
	case filepath.IsAbs(name) && l.inSysroot(script):
		tried = []string{l.sysroot + name}
	case filepath.IsAbs(name):
		tried = []string{name}
	default:
		if script != "" && l.does.has(searchesBesideScript) {
			tried = append(tried, filepath.Dir(script)+"/"+name)
		}
		tried = append(tried, l.line.abs(name))
		for _, dir := range l.SearchDirs {
			tried = append(tried, dir+"/"+name)
		}
	}
	for _, candidate := range tried {
		if _, ok := l.setting.Files.Locate(candidate); ok {
			return candidate, tried
		}
	}
	return "", tried
}

func (l *Link) inSysroot(script string) bool {
	if l.sysroot == "" || script == "" {
		return false
	}
	if l.does.has(rootsOnlyOwnDirs) && slices.ContainsFunc(l.line.items, func(it item) bool { return it.kind == pathItem && l.line.abs(it.name) == script }) {
		return false
	}
	path, _ := l.setting.Files.Locate(script)
	root, _ := l.setting.Files.Locate(l.sysroot + "/.")
	return strings.HasPrefix(path, root+"/")
}
