package loader

import (
	"bytes"
	"debug/elf"
	"path"
	"slices"
	"strconv"
	"strings"
)

// glibcBuild is what a distribution compiled into its loader.
type glibcBuild struct {
	defaultDirs []string
	cacheFile   string
	// lib is the value of $LIB.
	lib string
	// minor is the 36 of glibc 2.36, or 0 if unknown. A loader states it from 2.33 on.
	minor          int
	hwcaps, legacy []string
}

// readGlibcBuild takes what it can from the strings in the loader's file, and the rest from the layout.
func readGlibcBuild(s *system) glibcBuild {
	var data []byte
	if file := s.absolute(s.interpreter); file != "" {
		data, _ = s.fs.ReadFile(file)
	}
	port := ports[s.arch]
	b := glibcBuild{defaultDirs: compiledDirs(data), cacheFile: "/etc/ld.so.cache"}
	if b.defaultDirs == nil {
		b.defaultDirs = usualDirs(s)
	}
	b.lib = path.Base(b.defaultDirs[0])
	if !strings.HasPrefix(b.lib, "lib") {
		b.lib = "lib/" + b.lib
	}
	if at := bytes.Index(data, []byte(b.cacheFile+"\x00")); at >= 0 {
		b.cacheFile = pathEndingAt(data, at+len(b.cacheFile))
	}
	if _, after, ok := bytes.Cut(data, []byte("release version 2.")); ok {
		b.minor, _ = strconv.Atoi(string(after[:min(2, len(after))]))
	}
	if data == nil || bytes.Contains(data, []byte("glibc-hwcaps")) {
		b.hwcaps = port.hwcaps
	}
	const legacyRemoved = 37
	if b.minor < legacyRemoved {
		b.legacy = port.legacy
		if b.legacy == nil {
			b.legacy = []string{"tls"}
		}
	}
	return b
}

// compiledDirs finds system_dirs: adjacent strings that each start and end with a slash.
func compiledDirs(data []byte) []string {
	var best, run []string
	for at := 0; ; {
		next := bytes.Index(data[at:], []byte("/\x00"))
		if next < 0 {
			return best
		}
		dir := pathEndingAt(data, at+next+1)
		if len(dir) != next+1 {
			run = nil
		}
		at += next + 2
		dir = strings.TrimSuffix(dir, "/")
		if strings.Contains(dir, "/lib") && !slices.Contains(run, dir) {
			run = append(run, dir)
			if len(run) > len(best) {
				best = run
			}
		}
	}
}

// pathEndingAt returns the longest absolute path of printable characters that ends at an offset.
func pathEndingAt(data []byte, end int) string {
	start := end
	for at := end - 1; at >= 0 && data[at] > ' ' && data[at] <= '~'; at-- {
		if data[at] == '/' {
			start = at
		}
	}
	return string(data[start:end])
}

// usualDirs errs towards more directories, so that a guess does not make a library look missing.
func usualDirs(s *system) []string {
	var dirs []string
	suffixes := []string{"32"}
	if s.arch.Class != elf.ELFCLASS32 {
		suffixes = []string{"64"}
	}
	if multiarch := ports[s.arch].multiarch; multiarch != "" {
		suffixes = slices.Insert(suffixes, 0, "/"+multiarch)
	}
	for _, suffix := range suffixes {
		if len(s.fs.List("/lib"+suffix)) > 0 || len(s.fs.List("/usr/lib"+suffix)) > 0 {
			dirs = append(dirs, "/lib"+suffix, "/usr/lib"+suffix)
		}
	}
	return append(dirs, "/lib", "/usr/lib")
}
