package replay

import (
	"crypto/sha256"
	"encoding/binary"
	"strconv"
	"strings"

	"linkgraph/linkcheck/internal/cache"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/objfile"
)

// A replay learns nothing but through its linker.Setting. So the same command, given the same answers,
// asks the same questions and comes to the same end.

// The kinds of question. Each is written as its kind, a path or a name, and a NUL.
const (
	askLocate      = 'l'
	askOpen        = 'o'
	askText        = 't'
	askDirs        = 'd'
	askVariable    = 'v'
	askUnoptimised = 'u'
	askMayAppear   = 'm'
)

// recorder notes the questions of one replay.
type recorder struct {
	setting   linker.Setting
	questions []byte
}

func (r *recorder) note(kind byte, about string) string {
	r.questions = append(append(append(r.questions, kind), about...), 0)
	return about
}

func (r *recorder) wrap() linker.Setting {
	wrapped := r.setting
	wrapped.Files = r
	wrapped.Getenv = func(name string) string { return r.setting.Getenv(r.note(askVariable, name)) }
	wrapped.Unoptimised = func(object *objfile.Object) bool {
		r.note(askUnoptimised, object.Path)
		return r.setting.Unoptimised(object)
	}
	wrapped.MayAppear = func(candidates []string) bool {
		r.note(askMayAppear, "")
		return r.setting.MayAppear(candidates)
	}
	return wrapped
}

func (r *recorder) Locate(path string) (string, bool) {
	return r.setting.Files.Locate(r.note(askLocate, path))
}

func (r *recorder) Open(path string) (objfile.File, error) {
	return r.setting.Files.Open(r.note(askOpen, path))
}

func (r *recorder) Text(path string) (string, error) {
	return r.setting.Files.Text(r.note(askText, path))
}

func (r *recorder) ConfiguredDirs(root string) []string {
	return r.setting.Files.ConfiguredDirs(r.note(askDirs, root))
}

// answers sums up a link's command and today's answers to its questions. It fails if one cannot be compared between runs.
func (k *kept) answers(link *Link, questions string) (cache.Key, bool) {
	setting := link.setting()
	hash := sha256.New()
	all := append(make([]byte, 0, 1024), link.command[:]...)
	for question := range strings.SplitSeq(questions, "\x00") {
		if question == "" {
			return cache.Key{}, false
		}
		answer, ok := k.answer(link, &setting, question[0], question[1:])
		if !ok {
			return cache.Key{}, false
		}
		all = append(binary.AppendUvarint(all, uint64(len(answer))), answer...)
		if len(all) > cap(all)/2 {
			_, _ = hash.Write(all)
			all = all[:0]
		}
	}
	_, _ = hash.Write(all)
	return cache.Key(hash.Sum(nil)), true
}

func (k *kept) answer(link *Link, setting *linker.Setting, kind byte, about string) (string, bool) {
	switch kind {
	case askLocate:
		found, ok := setting.Files.Locate(about)
		switch {
		case !ok:
			return "-" + found, true
		case found == about:
			return "", true
		}
		return "+" + found, true
	case askOpen:
		if made := k.outputs[about]; made != nil && made.link != nil && made.link.wave >= link.wave {
			return "", false // it is not made yet
		}
		identity := k.identity(about)
		return identity, identity != ""
	case askText:
		text, err := setting.Files.Text(about)
		return text, err == nil
	case askDirs:
		return strings.Join(setting.Files.ConfiguredDirs(about), "\x00"), true
	case askVariable:
		return setting.Getenv(about), true
	case askUnoptimised:
		return strconv.FormatBool(setting.Unoptimised(&objfile.Object{Path: about})), true
	}
	return "", false
}
