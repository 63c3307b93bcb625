package cmakeparse

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"linkgraph/cmakeparse/internal/fspath"
	"linkgraph/graph/build"
)

// fileCopy is the arguments of one file(INSTALL).
type fileCopy struct {
	sources []string
	values  map[string]string
	flags   map[string]bool
	filters []copyFilter
}

type copyFilter struct {
	pattern string
	exclude bool
}

func parseCopy(args []string) fileCopy {
	c := fileCopy{values: map[string]string{}, flags: map[string]bool{}}
	keyword := "FILES"
	for _, arg := range args {
		switch arg {
		case "FILES", "DESTINATION", "TYPE", "RENAME", "FILES_FROM_DIR", "REGEX", "PERMISSIONS", "FILE_PERMISSIONS", "DIR_PERMISSIONS":
			keyword = arg
		case "OPTIONAL", "FILES_MATCHING", "FOLLOW_SYMLINK_CHAIN", "USE_SOURCE_PERMISSIONS", "NO_SOURCE_PERMISSIONS", "MESSAGE_ALWAYS", "MESSAGE_LAZY", "MESSAGE_NEVER":
			c.flags[arg] = true
		case "EXCLUDE":
			if last := len(c.filters) - 1; last >= 0 {
				c.filters[last].exclude = true
			}
		default:
			switch keyword {
			case "FILES":
				c.sources = append(c.sources, arg)
			case "REGEX":
				c.filters = append(c.filters, copyFilter{pattern: arg})
			case "PERMISSIONS", "FILE_PERMISSIONS":
				c.flags[arg] = true
			default:
				c.values[keyword] = arg
			}
		}
	}
	return c
}

func (r *installReader) install(c fileCopy, p place) error {
	destination := c.values["DESTINATION"]
	// CMake's own calls always have a type and an absolute destination.
	if c.values["TYPE"] == "" || !filepath.IsAbs(destination) {
		return nil
	}
	add := func(source, name string) {
		file := build.InstalledFile{
			Path: filepath.Join(destination, name), Source: filepath.Clean(source), Type: c.values["TYPE"],
			Component: p.component, Excluded: p.excluded, Optional: c.flags["OPTIONAL"],
		}
		file.Executable = file.Type == "EXECUTABLE" || file.Type == "PROGRAM" || c.flags["OWNER_EXECUTE"]
		if c.flags["USE_SOURCE_PERMISSIONS"] {
			info, err := os.Stat(source)
			file.Executable = err == nil && info.Mode()&0o111 != 0
		}
		if strings.Contains(source, "/CMakeFiles/CMakeRelink.dir/") {
			r.relink(&file)
		}
		r.result.Files = append(r.result.Files, file)
	}
	addDir := func(name string) {
		r.result.Dirs = append(r.result.Dirs, build.InstalledFile{Path: filepath.Join(destination, name), Component: p.component, Excluded: p.excluded})
	}
	if c.values["TYPE"] == "DIRECTORY" {
		addDir("")
	}
	for _, source := range c.sources {
		switch from := c.values["FILES_FROM_DIR"]; {
		case from != "":
			add(filepath.Join(from, source), source)
		case c.values["TYPE"] == "DIRECTORY":
			if err := r.installDirectory(c, source, add, addDir); err != nil {
				return err
			}
		default:
			add(source, cmp.Or(c.values["RENAME"], filepath.Base(source)))
			for range mostLinks {
				next, err := os.Readlink(source)
				if err != nil || !c.flags["FOLLOW_SYMLINK_CHAIN"] {
					break
				}
				source = fspath.Absolute(filepath.Dir(source), next)
				add(source, filepath.Base(source))
			}
		}
	}
	return nil
}

// mostLinks is the kernel's limit on a chain of symbolic links.
const mostLinks = 40

// relink stands the build's own output in for the one that Makefiles link again where CMake cannot edit run paths.
func (r *installReader) relink(file *build.InstalledFile) {
	dir, name, _ := strings.Cut(file.Source, "/CMakeFiles/CMakeRelink.dir/")
	file.Source, file.RunPath = filepath.Join(dir, name), &build.RunPathChange{New: r.runPaths[file.Path], Whole: true}
	for _, p := range r.plan.Products {
		if p.Link != nil && p.Link.Dir == dir && (strings.HasPrefix(filepath.Base(p.Output), name) || filepath.Base(p.NameLink) == name) {
			file.Source = filepath.Join(filepath.Dir(p.Output), name)
		}
	}
}

// installDirectory takes a source that ends in a slash for its contents, as CMake does.
func (r *installReader) installDirectory(c fileCopy, source string, add func(source, name string), addDir func(name string)) error {
	dir, under := filepath.Clean(source), source[strings.LastIndexByte(source, '/')+1:]
	leftOut, err := c.filter()
	if err != nil || source == "" {
		return err
	}
	names := map[string]bool{}
	// A folder that is not there yet has only what CMake is about to write.
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case !entry.IsDir():
			names[name] = !slices.Contains(r.plan.Absent, filepath.Join(dir, name))
		case name != "." && leftOut(filepath.Join(dir, name), true):
			return fs.SkipDir
		default:
			addDir(filepath.Join(under, name))
		}
		return nil
	})
	for path := range r.plan.Overlay {
		if name, inside := strings.CutPrefix(path, dir+"/"); inside {
			names[name] = true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		if path := filepath.Join(dir, name); names[name] && !leftOut(path, false) {
			add(path, filepath.Join(under, name))
		}
	}
	return nil
}

func (c fileCopy) filter() (leftOut func(path string, isDir bool) bool, err error) {
	patterns := make([]*regexp.Regexp, len(c.filters))
	for i, filter := range c.filters {
		if patterns[i], err = regexp.Compile(filter.pattern); err != nil {
			return nil, fmt.Errorf("cannot read the pattern of an install(DIRECTORY) to %s: %w", c.values["DESTINATION"], err)
		}
	}
	return func(path string, isDir bool) bool {
		matched := false
		for i, pattern := range patterns {
			if pattern.MatchString(path) {
				if matched = true; c.filters[i].exclude {
					return true
				}
			}
		}
		return !matched && !isDir && c.flags["FILES_MATCHING"]
	}, nil
}
