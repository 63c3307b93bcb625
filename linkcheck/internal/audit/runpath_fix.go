package audit

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/artifact"
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/rules/load"
)

// runPaths gathers what all findings want of each file's run path. Each then shows the same command, so
// that applying one does not undo another.
type runPaths struct {
	*inventory
	plan  installPlan
	edits map[*binary]*runPathEdit
	// fixes lists the files whose run path a finding would correct.
	fixes map[*load.Diagnostic][]*binary
	// steps holds the other commands that a finding's fix needs.
	steps map[*load.Diagnostic]*steps
}

type steps struct {
	title    string
	commands diag.Set
}

// step adds a command to a finding's one fix, so that running that mends all of it.
func (rp *runPaths) step(d *load.Diagnostic, title, command string) {
	memo.Get(&rp.steps, d, func() *steps { return &steps{title: title} }).commands.Add(command)
}

type runPathEdit struct {
	first, last, dropped diag.Set
	replaced             map[string]string
	// explained holds the faulty entries that a failure has already been traced to.
	explained diag.Set
}

// edit notes that a finding calls for a change to a file's run path.
func (rp *runPaths) edit(d *load.Diagnostic, b *binary) *runPathEdit {
	if !slices.Contains(rp.fixes[d], b) {
		rp.fixes[d] = append(rp.fixes[d], b)
	}
	return memo.Get(&rp.edits, b, func() *runPathEdit { return &runPathEdit{replaced: map[string]string{}} })
}

func (rp *runPaths) explained(b *binary, entry string) bool {
	return rp.edits[b] != nil && rp.edits[b].explained.Has(entry)
}

// entryFor spells a provider's folder for a file's run path: from $ORIGIN if the two move together.
func (rp *runPaths) entryFor(by *loader.Object, p load.Copy) string {
	dir := path.Dir(p.Path)
	if p.Outside || inNixStore(dir) {
		return dir
	}
	return fromOrigin(rp.realPath(path.Dir(by.Path)), rp.realPath(dir))
}

func fromOrigin(origin, dir string) string {
	relative, _ := filepath.Rel(origin, dir)
	return canonical("$ORIGIN/" + relative)
}

// corrected gives a file's run path with what it was meant to have, less its faults.
func (rp *runPaths) corrected(b *binary) []string {
	wanted := rp.edits[b]
	present, _ := runPathOf(b.module)
	var entries, places diag.Set
	for _, entry := range slices.Concat(rp.plan.meant(b), wanted.first.Names, present, wanted.last.Names) {
		entry = cmp.Or(unmangled(entry), wanted.replaced[entry], entry)
		if place := expandOrigin(entry, b); !isRelative(entry) && !wanted.dropped.Has(entry) && !places.Has(place) {
			places.Add(place)
			entries.Add(entry)
		}
	}
	return entries.Names
}

// fileArgument is argument for a file that comes last in a command, and so must not look like an option.
func (inv *inventory) fileArgument(b *binary) string {
	if inv.Packed() {
		return "./" + inv.Member(b.path)
	}
	if shown := inv.display(b.path); !inv.closed && !strings.HasPrefix(shown, "-") && hostLocation(shown) == b.path {
		return shown
	}
	return inv.HostPath(b.path)
}

// commands gives the ways to mend a finding by changing files, best first.
func (rp *runPaths) commands(d *load.Diagnostic) []string {
	files, other := rp.fixes[d], cmp.Or(rp.steps[d], &steps{title: "set the run path"})
	commands := slices.Clone(other.commands.Names)
	if len(files)+len(commands) == 0 {
		return nil
	}
	var appended diag.Set
	// Files that get the same run path share a command.
	shared := map[string]int{}
	for _, b := range files {
		entries := rp.corrected(b)
		words := []string{"patchelf", "--set-rpath", strings.Join(entries, ":")}
		if len(entries) == 0 {
			words = []string{"patchelf", "--remove-rpath"}
		} else if _, tag := runPathOf(b.module); tag == "RPATH" {
			words = slices.Insert(words, 1, "--force-rpath")
		}
		at := memo.Get(&shared, load.ShellCommand(words...), func() int {
			commands = append(commands, load.ShellCommand(words...))
			return len(commands) - 1
		})
		commands[at] += " " + load.ShellCommand(rp.fileArgument(b))
		for _, entry := range rp.edits[b].last.Names {
			if inNixStore(b.path) || inNixStore(entry) {
				appended.Add(doubleQuoted(entry))
			}
		}
	}
	title := other.title
	if rp.Kind == artifact.Wheel {
		title += " in the unpacked wheel"
	} else if rp.Packed() {
		title += " in the unpacked files"
	}
	ways := []string{title + ": " + strings.Join(commands, " && ")}
	if len(appended.Names) > 0 {
		ways = append(ways, "in the Nix derivation, with autoPatchelfHook: appendRunpaths = [ "+strings.Join(appended.Names, " ")+" ];")
	}
	return ways
}

// doubleQuoted makes a string literal for CMake or Nix, which escape the same things.
func doubleQuoted(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "${", `\${`).Replace(text) + `"`
}
