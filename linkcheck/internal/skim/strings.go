package skim

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"linkgraph/linkcheck/internal/memo"
)

func (r *run) editList(operation, name string, args arguments) {
	old, given, last := r.variable(name), args.flat(), args.word(len(args)-1)
	// keep drops each item as surely as it is gone.
	keep := func(gone func(text string) truth) {
		kept := value{}
		for _, i := range old {
			if i.is = min(i.is, gone(i.text).Not()); i.is != no {
				kept = append(kept, i)
			}
		}
		r.set(r.scope, name, kept)
	}
	switch index, err := strconv.Atoi(args.word(0)); {
	case operation == "APPEND":
		r.set(r.scope, name, append(slices.Clip(old), given...))
	case operation == "PREPEND":
		r.set(r.scope, name, slices.Concat(given, old))
	case operation == "INSERT":
		r.set(r.scope, name, slices.Concat(args.from(1).flat(), old))
	case operation == "REMOVE_ITEM":
		removed := given.members()
		keep(func(text string) truth { return removed[text] })
	case operation == "FILTER" && len(args) == 3:
		keep(func(text string) truth {
			matches := (&condition{run: r}).matches(list(text), args[2])
			if args.word(0) == "INCLUDE" {
				return matches.Not()
			}
			return matches
		})
	case operation == "REMOVE_DUPLICATES" || operation == "SORT" || operation == "REVERSE":
	case operation == "LENGTH" && old.known():
		r.set(r.scope, last, list(strconv.Itoa(len(old))))
	case operation == "FIND" && old.known() && given.known():
		r.set(r.scope, last, list(strconv.Itoa(slices.Index(old.texts(), args.word(0)))))
	case operation == "GET" && old.sure() && len(args) == 2 && err == nil && index >= 0 && index < len(old):
		r.set(r.scope, last, old[index:index+1])
	case operation == "TRANSFORM" && args.word(0) == "PREPEND" && len(args) == 2:
		r.set(r.scope, name, old.each(func(text string) string { return last + text }))
	case slices.Contains([]string{"LENGTH", "FIND", "GET", "JOIN", "SUBLIST"}, operation) || args.index("OUTPUT_VARIABLE") >= 0:
		r.forget(last, append(arguments{old}, args...))
	default:
		r.forget(name, append(arguments{old}, args...))
	}
}

// each changes the items that are known.
func (v value) each(change func(string) string) value {
	changed := value{}
	for _, i := range v {
		if !IsUnknown(i.text) {
			i.text = change(i.text)
		}
		if len(i.text) > maxText {
			return unknown("too large")
		}
		for _, part := range list(i.text) {
			changed = append(changed, item{part.text, i.is})
		}
	}
	return changed
}

func concatenate(parts ...value) value {
	var b listBuilder
	for _, part := range parts {
		if b.join(part); b.full {
			return unknown("too large")
		}
	}
	return b.finish()
}

var groupReference = memo.Regexp(`\\(\d)`)

func (r *run) editString(args arguments) {
	operation := args.word(0)
	if operation == "REGEX" {
		operation, args = "REGEX "+args.word(1), args.from(1)
	}
	if len(args) < 3 {
		return
	}
	// A replacement can multiply the size of its input.
	replaceable := len(args) > 4 && args[1:3].flat().known() && len(args.word(2))*len(args.from(4).flat().String()) < maxText
	switch operation {
	case "APPEND":
		r.set(r.scope, args.word(1), concatenate(append(arguments{r.variable(args.word(1))}, args[2:]...)...))
	case "PREPEND":
		r.set(r.scope, args.word(1), concatenate(append(slices.Clone(args[2:]), r.variable(args.word(1)))...))
	case "CONCAT":
		r.set(r.scope, args.word(1), concatenate(args[2:]...))
	case "TOLOWER":
		r.set(r.scope, args.word(2), args[1].each(strings.ToLower))
	case "TOUPPER":
		r.set(r.scope, args.word(2), args[1].each(strings.ToUpper))
	case "STRIP":
		r.set(r.scope, args.word(2), args[1].each(strings.TrimSpace))
	case "REPLACE":
		input, replace := concatenate(args.from(4)...), strings.NewReplacer(args.word(1), args.word(2)).Replace
		if r.forget(args.word(3), args); replaceable && input.known() {
			r.set(r.scope, args.word(3), list(replace(input.String())))
		} else if replaceable && len(args[1]) == 1 {
			r.set(r.scope, args.word(3), input.each(replace))
		}
	case "REGEX REPLACE":
		r.forget(args.word(3), args)
		if re := r.compile(args[1]); replaceable && re != nil {
			with := groupReference().ReplaceAllString(strings.ReplaceAll(args.word(2), "$", "$$"), "$${$1}")
			r.set(r.scope, args.word(3), concatenate(args[4:]...).each(func(text string) string { return re.ReplaceAllString(text, with) }))
		}
	case "REGEX MATCH", "REGEX MATCHALL", "JOIN":
		r.forget(args.word(2), args)
		if re := r.compile(args[1]); operation == "REGEX MATCH" && re != nil && args.flat().known() {
			r.set(r.scope, args.word(2), list(re.FindString(concatenate(args[3:]...).String())))
		}
	case "FIND":
		if r.forget(args.word(3), args); args.flat().known() && len(args) == 4 {
			r.set(r.scope, args.word(3), list(strconv.Itoa(strings.Index(args.word(1), args.word(2)))))
		}
	case "TIMESTAMP", "JSON", "UUID", "MD5", "SHA1", "SHA256":
		r.forget(args.word(1), args)
	default:
		r.forget(args.upTo("@ONLY").word(len(args.upTo("@ONLY"))-1), args)
	}
}

func (r *run) filenameComponent(args arguments) {
	part := map[string]func(string) string{
		"NAME": filepath.Base, "DIRECTORY": filepath.Dir, "PATH": filepath.Dir, "ABSOLUTE": r.sourcePath, "REALPATH": r.sourcePath,
		"NAME_WE": func(path string) string { name, _, _ := strings.Cut(filepath.Base(path), "."); return name },
	}[args.word(2)]
	if r.forget(args.word(0), args); part != nil && len(args) == 3 {
		r.set(r.scope, args.word(0), args[1].each(part))
	}
}

func (r *run) file(args arguments) {
	switch operation := args.word(0); operation {
	case "READ", "STRINGS", "TO_CMAKE_PATH", "TO_NATIVE_PATH", "REAL_PATH", "MD5", "SHA1", "SHA256", "SIZE":
		r.forget(args.word(2), args)
	case "RELATIVE_PATH":
		r.forget(args.word(1), args)
	case "GLOB", "GLOB_RECURSE":
		r.set(r.scope, args.word(1), r.glob(args.from(2), operation == "GLOB_RECURSE"))
	}
}

func (r *run) glob(args arguments, recurse bool) value {
	found, base := value{}, ""
	if at := args.index("RELATIVE"); at >= 0 {
		base = filepath.Clean(args.word(at+1)) + "/"
	}
	for _, pattern := range args.flat() {
		path := r.sourcePath(pattern.text)
		if IsUnknown(path) {
			found = append(found, unknown(path)...)
		}
		if !strings.ContainsAny(path, "*?[") || !strings.HasPrefix(path, r.plan.SourceDir) && !strings.HasPrefix(path, r.plan.BuildDir) {
			continue
		}
		for _, match := range memo.Get(&r.globs, glob{path, recurse}, glob{path, recurse}.matches) {
			found = append(found, item{strings.TrimPrefix(match, base), pattern.is})
		}
	}
	return found
}

type glob struct {
	pattern string
	recurse bool
}

func (g glob) matches() (paths []string) {
	if !g.recurse {
		paths, _ = filepath.Glob(g.pattern)
		return paths
	}
	_ = filepath.WalkDir(filepath.Dir(g.pattern), func(path string, entry fs.DirEntry, err error) error {
		if matches, _ := filepath.Match(filepath.Base(g.pattern), filepath.Base(path)); matches && err == nil && !entry.IsDir() {
			paths = append(paths, path)
		}
		return nil
	})
	return paths
}
