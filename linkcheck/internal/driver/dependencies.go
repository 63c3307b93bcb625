package driver

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"linkgraph/linkcheck/internal/cache"
	"linkgraph/linkcheck/internal/memo"
)

// dependencies say how long an answer holds.
type dependencies struct {
	// Stamps holds the state of each file that was used, and of each place where another could appear.
	Stamps map[string]string
	// Volatile is set when the answer may depend on more than Stamps and Environment.
	Volatile bool
	// recent is set when a file changed so lately that it could change again and keep its stamp.
	recent bool
}

// tracker collects the dependencies of one question.
type tracker struct {
	dependencies
	prober  *Prober
	q       question
	started time.Time
}

func (p *Prober) newTracker(q question) *tracker {
	return &tracker{dependencies: dependencies{Stamps: map[string]string{}}, prober: p, q: q, started: time.Now()}
}

// abs does not clean the path, since a ".." may follow a symbolic link.
func (q question) abs(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return q.Dir + "/" + path
}

var pathOption = memo.Regexp(`^(?:-B|--prefix|--sysroot|-isysroot|--?specs|--ld-path|--config[a-z-]*|--?gcc-[a-z-]+|-resource-dir|@)=?(.*)`)

// dependsOnDir reports whether the tool may be given a relative path.
func (q question) dependsOnDir() bool {
	isRelative := func(path string) bool { return !filepath.IsAbs(path) }
	for _, name := range []string{"PATH", "LIBRARY_PATH", "COMPILER_PATH", "GCC_EXEC_PREFIX"} {
		if slices.ContainsFunc(filepath.SplitList(q.getenv(name)), isRelative) {
			return true
		}
	}
	return isRelative(q.Program) && strings.Contains(q.Program, "/") || slices.ContainsFunc(q.Options, func(option string) bool {
		match := pathOption().FindStringSubmatch(option)
		return strings.HasPrefix(option, ".") || match != nil && isRelative(match[1])
	})
}

// add records the state of a file, and returns nil if it is absent.
func (t *tracker) add(path string) fs.FileInfo {
	path = t.q.abs(path)
	info, _ := t.prober.stat(path)
	t.Stamps[path] = cache.Stamp(info)
	t.recent = t.recent || cache.ChangedSince(info, t.started.Add(-cache.Tick))
	return info
}

var (
	// GCC and Clang name each spec file and configuration file that they read.
	configFile = memo.Regexp(`(?m)^(?:Reading specs from|Configuration file:) (.+)$`)
	// With these, such a file reads variables or files that the driver does not name.
	indirection = memo.Regexp(`%:getenv|%:if-exists|%include_noerr|--config|(?m:(^|\s)@)`)
	searchList  = memo.Regexp(`(?m)^(programs|libraries|\w+ configuration file directory): =?(.+)$`)
	gccInstall  = memo.Regexp(`(?m)^Found candidate GCC installation: (.+)/[^/]+$`)
)

// addDriverFiles records what a driver read to give its output, and where it searched.
func (t *tracker) addDriverFiles(ctx context.Context, output string) {
	for _, match := range configFile().FindAllStringSubmatch(output, -1) {
		t.add(match[1])
		text, err := os.ReadFile(t.q.abs(match[1]))
		t.Volatile = t.Volatile || err != nil || indirection().Match(text)
	}
	// Start files, collect2, the LTO plugin and the folders that options name.
	words := t.q.Options
	for line := range strings.Lines(output) {
		if strings.HasPrefix(line, " ") {
			words = slices.Concat(words, splitQuoted(line))
		}
	}
	for _, word := range words {
		if start := strings.IndexByte(word, '/'); start >= 0 && !strings.Contains(word, "-plugin-opt") && !strings.Contains(word, os.DevNull) {
			t.add(word[start:])
		}
	}
	listing := t.q
	listing.Args = []string{"-v", "-print-search-dirs"}
	if slices.Equal(t.q.Args, listing.Args) {
		t.addSearchDirs(output)
		return
	}
	dirs, err := t.prober.ask(ctx, listing)
	maps.Copy(t.Stamps, dirs.Stamps)
	t.Volatile, t.recent = t.Volatile || err != nil || dirs.Volatile, t.recent || dirs.recent
}

// addSearchDirs records the folders in which a new linker, spec file or start file would be found.
func (t *tracker) addSearchDirs(listing string) {
	// Clang leaves out the folders that do not exist yet.
	dirs := slices.Concat(filepath.SplitList(t.q.getenv("PATH")), filepath.SplitList(t.q.getenv("LIBRARY_PATH")))
	for i, option := range t.q.Options {
		if option == "--sysroot" && i+1 < len(t.q.Options) {
			option += "=" + t.q.Options[i+1]
		}
		if root, ok := strings.CutPrefix(option, "--sysroot="); ok {
			dirs = append(dirs, root, root+"/lib", root+"/usr", root+"/usr/lib")
		}
		if strings.HasPrefix(option, "--config") || strings.Contains(option, "specs") {
			dirs = append(dirs, filepath.Dir(option[strings.IndexByte(option, '=')+1:]))
		}
	}
	for _, match := range searchList().FindAllStringSubmatch(listing, -1) {
		for _, dir := range filepath.SplitList(match[2]) {
			// A file that becomes executable leaves its folder's stamp as it was.
			if t.add(dir) != nil && match[1] == "programs" {
				t.add(dir + "/ld")
			}
		}
	}
	// Clang takes the newest GCC, so one more beside those matters.
	for _, match := range gccInstall().FindAllStringSubmatch(listing, -1) {
		dirs = append(dirs, match[1])
	}
	for _, dir := range dirs {
		t.add(dir)
	}
}
