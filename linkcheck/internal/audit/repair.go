package audit

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/artifact"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/memo"
)

// repair gathers what all findings want of one file's run path. Each then shows the same command, so
// that applying one does not undo another.
type repair struct {
	first, last, dropped set
	// explained holds the faulty entries that a failure has already been traced to.
	explained set
}

// mend notes that a cause calls for a change to a file's run path.
func (a *auditor) mend(c *cause, m *member) *repair {
	if !slices.Contains(c.mend, m) {
		c.mend = append(c.mend, m)
	}
	return memo.Get(&a.repairs, m, func() *repair { return &repair{} })
}

func (a *auditor) explained(m *member, entry string) bool {
	return a.repairs[m] != nil && a.repairs[m].explained.has[entry]
}

// entryFor spells a provider's folder for a file's run path: from $ORIGIN if the two move together.
func (a *auditor) entryFor(by *loader.Object, p provider) string {
	dir := path.Dir(p.path)
	if !p.shipped || inNixStore(dir) {
		return dir
	}
	relative, _ := filepath.Rel(a.realPath(path.Dir(by.Path)), a.realPath(dir))
	return canonical("$ORIGIN/" + relative)
}

// corrected gives a file's run path with what it was meant to have, less its faults.
func (a *auditor) corrected(m *member) []string {
	wanted := a.repairs[m]
	present, _ := runPathOf(m.shared)
	var entries, places set
	for _, entry := range slices.Concat(a.plan.meant(m), wanted.first.names, present, wanted.last.names) {
		if meant := unmangled(entry); meant != "" {
			entry = meant
		}
		if place := expandOrigin(entry, m); !isRelative(entry) && !wanted.dropped.has[entry] && !places.has[place] {
			places.add(place)
			entries.add(entry)
		}
	}
	return entries.names
}

// fileArgument spells a file for a command: on this machine, or from the top of what is to be unpacked.
func (a *auditor) fileArgument(m *member) string {
	if isPacked(a.Artifact) {
		return "./" + strings.TrimPrefix(strings.TrimPrefix(m.path, a.Top), "/")
	}
	if shown := a.display(m.path); !a.closed && !strings.HasPrefix(shown, "-") && hostLocation(shown) == m.path {
		return shown
	}
	return a.HostPath(m.path)
}

// mendings gives the ways to correct the run paths of some files, best first.
func (a *auditor) mendings(files []*member) []string {
	if len(files) == 0 {
		return nil
	}
	var commands []string
	var appended set
	for _, m := range files {
		entries := a.corrected(m)
		words := []string{"patchelf", "--set-rpath", strings.Join(entries, ":"), a.fileArgument(m)}
		if len(entries) == 0 {
			words = []string{"patchelf", "--remove-rpath", a.fileArgument(m)}
		} else if _, tag := runPathOf(m.shared); tag == "RPATH" {
			words = slices.Insert(words, 1, "--force-rpath")
		}
		commands = append(commands, shellCommand(words...))
		for _, entry := range a.repairs[m].last.names {
			if inNixStore(m.path) || inNixStore(entry) {
				appended.add(doubleQuoted(entry))
			}
		}
	}
	title := "set the run path"
	if a.Kind == artifact.Wheel {
		title += " in the unpacked wheel"
	} else if isPacked(a.Artifact) {
		title += " in the unpacked files"
	}
	ways := []string{title + ": " + strings.Join(commands, " && ")}
	if len(appended.names) > 0 {
		ways = append(ways, "in the Nix derivation, with autoPatchelfHook: appendRunpaths = [ "+strings.Join(appended.names, " ")+" ];")
	}
	return ways
}
