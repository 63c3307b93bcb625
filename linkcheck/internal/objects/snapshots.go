package objects

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/cache"
	"linkgraph/linkcheck/internal/memo"
)

// An object stays good after an edit if the preprocessed text is the same, and to know that takes the text
// that it was compiled from. Preprocessing every source ahead of time would take minutes, so a check only
// copies the project's own files that it has not seen. The old text is then made from those when it is needed.

const (
	largestSnapshot = 8 << 20
	// snapshotBytes bounds what one run copies. Later runs go on with the rest.
	snapshotBytes = 64 << 20
	mostVersions  = 4
)

// snapshots keeps the past texts and commands of one tree.
type snapshots struct {
	*tree
	compiler *Compiler
	started  time.Time
	index    func() snapshotIndex
	onDisk   *view
	oldViews memo.Table[string, *view]
}

func newSnapshots(t *tree, compiler *Compiler) *snapshots {
	s := &snapshots{tree: t, compiler: compiler, started: time.Now(), onDisk: newView(&compiler.disk, t.store, nil)}
	s.index = sync.OnceValue(s.load)
	return s
}

// snapshotIndex lists the versions of each file of one tree, newest first.
type snapshotIndex struct {
	Files map[string][]version
	// Commands holds, by object, the command that made it. The user's next run of CMake overwrites the build's own.
	Commands map[string]version
	// Taken is when the versions with no Until were last seen.
	Taken int64
}

// version is the text that a file had between two times, in nanoseconds. Since is its change time, for mv and
// cp -p keep the modification time of another text.
type version struct {
	Since, Until int64
	cache.Piece
}

func (s *snapshots) key() cache.Key { return cache.NewKey("snapshots 3", s.plan.BuildDir) }

func (s *snapshots) load() snapshotIndex {
	saved, _ := cache.GetValue[snapshotIndex](s.compiler.blobs, s.key())
	if saved.Files == nil {
		saved.Files = map[string][]version{}
	}
	return saved
}

// take copies the files behind the tree's current objects.
func (s *snapshots) take(current []*build.Unit) {
	saved, now := s.index(), s.started.UnixNano()
	next := snapshotIndex{Files: maps.Clone(saved.Files), Commands: map[string]version{}, Taken: now}
	packs := map[cache.Key]bool{}
	kept := func(v version) bool {
		return memo.Get(&packs, v.Pack, func() bool { return s.compiler.blobs.Touch(v.Pack) })
	}
	for object, v := range saved.Commands {
		if info, err := s.store.Stat(object); err == nil && cache.ChangeTime(info) == v.Since && kept(v) {
			next.Commands[object] = v
		}
	}
	for path, versions := range saved.Files {
		info, err := s.store.Stat(path)
		if !kept(versions[0]) {
			delete(next.Files, path)
		} else if versions[0].Until == 0 && (err != nil || cache.ChangeTime(info) != versions[0].Since) {
			next.Files[path] = slices.Clone(versions)
			next.Files[path][0].Until = saved.Taken
		}
	}
	pack, seen := s.compiler.blobs.NewPack(), map[string]bool{}
	add := func(content []byte, of fs.FileInfo) version {
		return version{Since: cache.ChangeTime(of), Piece: pack.Add(content)}
	}
	for _, unit := range current {
		if _, known := next.Commands[unit.Object]; !known && pack.Size() < snapshotBytes {
			object, _ := s.store.Stat(unit.Object)
			if command, err := s.plan.History.Command(unit); err == nil {
				text, _ := json.Marshal(command)
				next.Commands[unit.Object] = add(text, object)
			}
		}
		for _, path := range s.read(unit) {
			if seen[path] {
				continue
			}
			seen[path] = true
			versions := next.Files[path]
			if len(versions) > 0 && versions[0].Until == 0 || !s.isOwn(path) {
				continue
			}
			info, err := s.store.Stat(path)
			if err != nil || !info.Mode().IsRegular() || info.Size() > largestSnapshot || pack.Size() > snapshotBytes {
				continue
			}
			content, err := os.ReadFile(path)
			if after, _ := os.Stat(path); err == nil && cache.Stamp(after) == cache.Stamp(info) {
				next.Files[path] = append([]version{add(content, info)}, versions[:min(len(versions), mostVersions-1)]...)
			}
		}
	}
	pack.Close()
	if len(next.Files) > 0 {
		cache.PutValue(s.compiler.blobs, s.key(), next)
	}
}

// versionAt returns the version that a file had at a time, if it was seen.
func (s *snapshots) versionAt(path string, when time.Time) (version, bool) {
	saved := s.index()
	for _, v := range saved.Files[path] {
		if v.Since <= when.UnixNano() && when.UnixNano() <= cmp.Or(v.Until, saved.Taken) {
			return v, true
		}
	}
	return version{}, false
}

// viewAtCompile returns the files as they were when the tree's object of a unit was made, or nil if that is not known.
func (s *snapshots) viewAtCompile(unit *build.Unit) *view {
	object, err := s.store.Stat(unit.Object)
	if err != nil {
		return nil
	}
	var key string
	versions := map[string]version{}
	for _, path := range s.read(unit) {
		if info, err := s.store.Stat(path); err == nil && !cache.ChangedSince(info, object.ModTime()) {
			continue
		}
		v, known := s.versionAt(path, object.ModTime())
		if !known {
			return nil
		}
		versions[path], key = v, fmt.Sprintln(key, path, v.Since)
	}
	return s.oldViews.Get(key, func() *view {
		texts := map[string]string{}
		for path, v := range versions {
			old, ok := s.compiler.blobs.Piece(v.Piece)
			if !ok {
				return nil
			}
			// A file that was only touched needs no stand-in.
			if now := s.onDisk.text(path); now == nil || now.content != string(old) {
				texts[s.store.Canonical(path)] = string(old)
			}
		}
		return newView(&s.compiler.disk, s.store, texts)
	})
}

// lastCommand returns the command that made the tree's object of a unit.
func (s *snapshots) lastCommand(unit *build.Unit) (*build.Command, error) {
	object, err := s.store.Stat(unit.Object)
	if v := s.index().Commands[unit.Object]; err == nil && v.Since == cache.ChangeTime(object) {
		if text, ok := s.compiler.blobs.Piece(v.Piece); ok {
			command := &build.Command{}
			return command, json.Unmarshal(text, command)
		}
	}
	return s.plan.History.LastCommand(unit)
}
