package audit

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/artifact"
	"linkgraph/linkcheck/internal/memo"
)

// An artifact may carry files for other systems as data: pip's launchers, a debugger's helpers, a JAR's native code. So
// each part is taken to be for one system, and the files for others are skipped with a note.

// formatFile is a file of the subject in a format other than ELF.
type formatFile struct {
	// path is real. aliases are the symbolic links that lead to it.
	path    string
	aliases []string
	// named is set for a file that was asked about by itself.
	named bool
}

// formatFiles is what is to be judged in one format.
type formatFiles struct {
	// files is sorted by path.
	files []*formatFile
	// besideLinux is set when only their number says that they are not the data of a Linux program.
	besideLinux bool
}

// chooseFormats moves the files that are to be judged out of skipped.
func (inv *inventory) chooseFormats() error {
	chosen := map[*artifact.Artifact]artifact.Content{}
	byPath := map[string]*formatFile{}
	for i, u := range inv.skipped {
		f := formatOf(u.content)
		if f == nil || f.content != memo.Get(&chosen, u.part, func() artifact.Content { return inv.chooseContent(u.part) }) {
			continue
		}
		if inv.skipped[i].refusal = inv.refusal(f, u.part); inv.skipped[i].refusal != "" {
			continue
		}
		file, group := inv.realPath(u.path), memo.Get(&inv.byFormat, f, func() *formatFiles { return &formatFiles{} })
		if byPath[file] == nil {
			byPath[file] = &formatFile{path: file, named: inv.named[file]}
			group.files = append(group.files, byPath[file])
		}
		group.besideLinux = group.besideLinux || inv.declared(u.part) != f && slices.ContainsFunc(inv.binaries, func(b *binary) bool {
			return b.module.Program && u.part.Contains(b.path)
		})
	}
	for _, link := range inv.formatLinks {
		if file := byPath[inv.realPath(link)]; file != nil {
			file.aliases = append(file.aliases, link)
		}
	}
	for _, group := range inv.byFormat {
		slices.SortFunc(group.files, func(x, y *formatFile) int { return strings.Compare(x.path, y.path) })
	}
	inv.skipped = slices.DeleteFunc(inv.skipped, func(u unopened) bool { return formatOf(u.content) != nil && byPath[inv.realPath(u.path)] != nil })
	for _, part := range inv.parts {
		if f := formatOf(chosen[part]); f != nil && inv.declared(part) == f {
			inv.skipELF(part)
		}
	}
	if f := formatOfTag(inv.options.Target); f != nil && inv.byFormat[f] == nil && len(inv.binaries) > 0 {
		return fmt.Errorf("the target %s is a machine with %s, and %s has only files for other systems", inv.options.Target, f.system, inv.Name)
	}
	return nil
}

// chooseContent returns the format that a part says it has, or else that of most of its files. ELF wins a tie.
func (inv *inventory) chooseContent(part *artifact.Artifact) artifact.Content {
	if slices.Contains([]artifact.Kind{artifact.Root, artifact.Image, artifact.Package, artifact.AppImage}, part.Kind) {
		return artifact.ELF
	}
	votes := map[artifact.Content]int{}
	for _, b := range inv.binaries {
		if part.Contains(b.path) || slices.ContainsFunc(b.aliases, func(link string) bool { return part.Contains(path.Dir(link)) }) {
			votes[artifact.ELF]++
		}
	}
	for _, u := range inv.skipped {
		if u.part == part && formatOf(u.content) != nil {
			// Installers carry launchers for Windows on every system, so those win only if they are alone.
			if votes[u.content] += 0; !strings.Contains(u.path, "/site-packages/") || path.Ext(u.path) != ".exe" {
				votes[u.content]++
			}
		}
	}
	if f := inv.declared(part); f != nil {
		if _, present := votes[f.content]; present {
			return f.content
		}
	} else if votes[artifact.ELF] > 0 && strings.Contains(strings.Join(append(inv.tagsOf(part), inv.condaSubdir(part)), " "), "linux") {
		return artifact.ELF
	}
	return slices.MaxFunc(slices.Sorted(maps.Keys(votes)), func(x, y artifact.Content) int { return cmp.Compare(votes[x], votes[y]) })
}

// declared returns the format that the target, a wheel's tag or conda's records name. It is nil for Linux.
func (inv *inventory) declared(part *artifact.Artifact) *format {
	for _, tag := range inv.tagsOf(part) {
		if f := formatOfTag(tag); f != nil {
			return f
		}
	}
	return formatOfSubdir(inv.condaSubdir(part))
}

// tagsOf returns a wheel's platform tags, or the one that --target gives in their place.
func (inv *inventory) tagsOf(part *artifact.Artifact) []string {
	if formatOfTag(inv.options.Target) != nil {
		return []string{inv.options.Target}
	}
	return slices.Clip(part.Tags)
}

func (inv *inventory) condaSubdir(part *artifact.Artifact) string {
	return memo.Get(&inv.subdirs, part, part.CondaSubdir)
}

// refusal names the flag or the tag that keeps a format from being judged, if there is one.
func (inv *inventory) refusal(f *format, part *artifact.Artifact) string {
	switch o := inv.options; {
	case o.Target != "" && !f.isTag(o.Target):
		return fmt.Sprintf("it is for %s, and the target %s is not", f.system, o.Target)
	case o.Root != "":
		return fmt.Sprintf("it is for %s, and --root takes a Linux system", f.system)
	case o.Target == "" && len(part.Tags) > 0 && !slices.Contains(part.Tags, "any") && !slices.ContainsFunc(part.Tags, f.isTag):
		return fmt.Sprintf("it is for %s, and the wheel's tag %s is not", f.system, part.Tags[0])
	}
	return ""
}

// skipELF sets aside the ELF files in a part that says it is for another system.
func (inv *inventory) skipELF(part *artifact.Artifact) {
	inv.unreadable = slices.DeleteFunc(inv.unreadable, func(u unreadable) bool { return part.Contains(u.path) && inv.ContentOf(u.path) == artifact.ELF })
	inv.binaries = slices.DeleteFunc(inv.binaries, func(b *binary) bool {
		if b.named || !part.Contains(b.path) {
			return false
		}
		delete(inv.byPath, b.path)
		inv.skipped = append(inv.skipped, unopened{path: b.path, content: artifact.ELF, part: part})
		return true
	})
}

// onlyELF is the error of bundle for a folder that has files for another system alone.
func (inv *inventory) onlyELF() error {
	for _, u := range inv.skipped {
		if f := formatOf(u.content); f != nil && len(inv.binaries) == 0 {
			return cannotBundle(inv.Name, f)
		}
	}
	for _, f := range formats {
		if inv.byFormat[f] != nil && len(inv.binaries) == 0 {
			return cannotBundle(inv.Name, f)
		}
	}
	return nil
}

func cannotBundle(name string, f *format) error {
	return fmt.Errorf("%s holds %s files for %s, and bundle works only on ELF; audit says what to ship", name, f.name, f.system)
}
