package cmakeparse

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/cmakeparse/internal/fileapi"
)

// match is how the copy's commands compared with those of the user's tree when that was last up to date.
type match struct {
	// Generated is the stamp of the tree's mainFile if it was compared with this very record.
	Generated stamp
	// Differing names the targets whose commands differed, or that only one side had.
	Differing []string
	// Variables holds a sum of each environment variable that the listfiles mention.
	Variables map[string][sha256.Size]byte
}

// CMake pads a run path to the length of the installed one, so the padding depends on the length of the tree's path.
var runPathPadding = lazyRegexp(`:+([ \]])`)

// commands sums up how each target is compiled and linked.
func (s *buildSystem) commands() map[string][sha256.Size]byte {
	sums := map[string][sha256.Size]byte{}
	for _, p := range s.products {
		text := runPathPadding().ReplaceAll(fmt.Appendln(nil, p.Output, p.Link, p.Members), []byte("$1"))
		for i, unit := range p.Units {
			text = fmt.Appendln(text, unit.Source, unit.Object)
			if step := s.units[unit.Object]; step.statement != nil {
				text = fmt.Appendln(text, step.statement.Variable("command"))
			} else if i == 0 {
				flags, _ := s.files.read(step.commandFiles[0])
				text = append(text, flags...)
			}
		}
		sums[p.Target.Name] = sha256.Sum256(text)
	}
	return sums
}

func differing(a, b *buildSystem) []string {
	first, second := a.commands(), b.commands()
	names := slices.Sorted(maps.Keys(merged(first, second)))
	return slices.DeleteFunc(names, func(name string) bool { return first[name] == second[name] })
}

var variableRead = lazyRegexp(`ENV\{(\w+)\}`)

func (r *record) variables(t *buildTree) map[string][sha256.Size]byte {
	sums := map[string][sha256.Size]byte{}
	for _, in := range r.Inputs {
		if in.Own {
			text, _ := t.files.text(in.Path)
			for _, m := range variableRead().FindAllStringSubmatch(text, -1) {
				sums[m[1]] = sha256.Sum256([]byte(t.preset.getenv(m[1])))
			}
		}
	}
	// PATH differs under every editor, and what was found on it is in the cache.
	delete(sums, "PATH")
	return sums
}

// variablesChanged reports whether a variable has another value than at the comparison.
func (m match) variablesChanged(t *buildTree) bool {
	for name, sum := range m.Variables {
		if sum != sha256.Sum256([]byte(t.preset.getenv(name))) {
			return true
		}
	}
	return false
}

// environmentSum leaves out what a shell changes by itself.
func environmentSum() [sha256.Size]byte {
	entries := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains([]string{"_", "PWD", "OLDPWD", "SHLVL"}, name)
	})
	slices.Sort(entries)
	return sha256.Sum256([]byte(strings.Join(entries, "\x00")))
}

// hasHash reports whether a part of an object's name is a hash.
func hasHash(name string) bool {
	for part := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == '/' || r == '.' }) {
		if len(part) >= 8 && strings.Trim(part, "0123456789abcdef") == "" {
			return true
		}
	}
	return false
}

// plannedSystem reads the copy's build system. Where CMake named an object by a hash of a path that
// held the copy's root, it takes the name that the user's tree has.
func (r *record) plannedSystem(t *buildTree, reply *fileapi.Reply) (*buildSystem, error) {
	planned := r.planned(t)
	system, err := readBuildSystem(t, planned, reply)
	if err != nil {
		return nil, err
	}
	objects := system.objectNames()
	if !slices.ContainsFunc(slices.Collect(maps.Values(objects)), hasHash) {
		return system, nil
	}
	var renames []string
	present, _ := readBuildSystem(t, t.files, reply)
	for key, name := range present.objectNames() {
		if copied := objects[key]; copied != name && hasHash(copied) {
			renames = append(renames, copied, name)
		}
	}
	if renames == nil {
		return system, nil
	}
	rename := strings.NewReplacer(renames...)
	for path, read := range planned.replaced {
		planned.replaced[path] = func() ([]byte, error) {
			data, err := read()
			return []byte(rename.Replace(string(data))), err
		}
	}
	return readBuildSystem(t, planned, reply)
}

// objectNames returns each object's path from the build folder of its target, by target and source.
func (s *buildSystem) objectNames() map[[2]string]string {
	names := map[[2]string]string{}
	for _, p := range s.products {
		for _, unit := range p.Units {
			_, name, long := strings.Cut(unit.Object, "/CMakeFiles/")
			if !long {
				name = filepath.Base(unit.Object)
			}
			names[[2]string{p.Target.Name, unit.Source}] = name
		}
	}
	return names
}
