package platform

import (
	"maps"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/replay"
	"linkgraph/linkcheck/internal/skim"
)

// elfOptions are those that GNU ld has only for ELF, and gnuOptions those that it has for PE too. Apple's linker has neither.
var (
	elfOptions = strings.Fields("z hash-style enable-new-dtags disable-new-dtags compress-debug-sections eh-frame-hdr gdb-index audit")
	gnuOptions = strings.Fields(`as-needed no-as-needed no-undefined version-script soname gc-sections no-gc-sections whole-archive
		no-whole-archive start-group end-group export-dynamic no-export-dynamic E exclude-libs Bsymbolic Bsymbolic-functions Bstatic Bdynamic
		build-id rpath-link allow-shlib-undefined no-allow-shlib-undefined unresolved-symbols warn-unresolved-symbols dynamic-list wrap
		allow-multiple-definition copy-dt-needed-entries no-copy-dt-needed-entries default-symver no-undefined-version undefined-version
		sort-common warn-common fatal-warnings push-state pop-state defsym strip-all export-dynamic-symbol relax no-relax Map dynamic-linker
		no-keep-memory`)
)

// forLinker returns the arguments that a word of a link line passes to the linker.
func forLinker(word string) []string {
	for _, prefix := range []string{"-Wl,", "LINKER:SHELL:", "LINKER:"} {
		if rest, ok := strings.CutPrefix(word, prefix); ok {
			return strings.Split(rest, ",")
		}
	}
	if word == "-z" || strings.HasPrefix(word, "--") { // the latter follows -Xlinker
		return []string{word}
	}
	return nil
}

func hasOption(word string, names []string) bool {
	return slices.ContainsFunc(forLinker(word), func(arg string) bool {
		name, _, _ := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		return strings.HasPrefix(arg, "-") && slices.Contains(names, name)
	})
}

func mingwRejects(word string) bool {
	return hasOption(word, elfOptions) || word == "-rdynamic" || word == "-fuse-ld=gold"
}

func appleRejects(word string) bool {
	return hasOption(word, elfOptions) || hasOption(word, gnuOptions) || slices.Contains([]string{"-static-libgcc", "-fuse-ld=gold", "-fuse-ld=bfd"}, word) ||
		slices.ContainsFunc(forLinker(word), func(arg string) bool { return strings.HasPrefix(arg, "-rpath=") || strings.HasPrefix(arg, "--rpath") })
}

// msvcRejects knows that link.exe only warns of an unknown option, but takes a separate value for a file.
func msvcRejects(word string) bool {
	return strings.HasPrefix(word, "LINKER:") && (hasOption(word, elfOptions) || hasOption(word, gnuOptions)) &&
		slices.ContainsFunc(forLinker(word), func(arg string) bool { return !strings.HasPrefix(arg, "-") })
}

// lacks reports whether a link item names a system library that is not there.
func (s *System) lacks(item string) bool {
	name, isOption := strings.CutPrefix(item, "-l")
	return slices.Contains(s.lacksLibraries, name) && (!isOption || s != MSVC)
}

// foreignItems finds the options and libraries that a link has here, surely has there, and fails on there.
func (p *port) foreignItems(link *replay.Link) {
	items := map[string]bool{}
	for _, property := range []string{skim.LinkOptions, skim.Options} {
		for word, is := range p.listfiles.WithInherited(link.Target.Name, property).There {
			// A bare word there is an option's value, and no library.
			items[word] = items[word] || is == yes && (strings.HasPrefix(word, "-") || forLinker(word) != nil)
		}
	}
	for _, item := range p.closure(link.Target).stated {
		for word := range strings.FieldsSeq(item) {
			items[word] = items[word] || word == item || strings.HasPrefix(word, "-")
		}
	}
	for _, word := range slices.Sorted(maps.Keys(items)) {
		foreign := p.rejects(word) || p.lacks(word) && !p.listfiles.Makes(word)
		if items[word] && foreign && isOnLine(link, word) {
			p.report(Problem{Kind: ForeignItem, Failure: &replay.Failure{Problem: linker.Problem{Kind: linker.BadOption, Name: word}, Link: link, Home: link}})
		}
	}
}

// isOnLine guards against a misreading of the listfiles.
func isOnLine(link *replay.Link, word string) bool {
	if link.Link == nil {
		return false
	}
	if args := forLinker(word); len(args) > 0 {
		name, _, _ := strings.Cut(args[0], "=")
		return slices.ContainsFunc(link.Link.Args, func(arg string) bool { return strings.Contains(arg, name) })
	}
	return slices.Contains(link.Link.Args, word) || slices.Contains(link.Link.Args, "-l"+word)
}

// mayHaveOption reports whether a link may have an option with one of some texts.
func (p *port) mayHaveOption(im *image, texts ...string) bool {
	options := p.listfiles.WithInherited(im.target.Name, skim.LinkOptions)
	if slices.ContainsFunc(options.Gained(), skim.IsUnknown) {
		return true
	}
	words := slices.Concat(slices.Collect(maps.Keys(options.There)), im.closure.flags, p.listfiles.WithInherited(im.target.Name, skim.Options).Gained())
	return slices.ContainsFunc(words, func(word string) bool {
		return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(strings.ToLower(word), strings.ToLower(text)) })
	})
}
