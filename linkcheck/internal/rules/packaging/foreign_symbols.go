package packaging

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/cxxname"
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/install"
	"linkgraph/linkcheck/internal/library"
	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/prose"
)

var foreignSymbols = &diag.Rule{
	Name:    "foreign-symbols",
	Command: diag.Package,
	Summary: "A library exposes names outside its own prefix or namespace, which can clash with a user's.",
	Explanation: `A user who has the same name gets a duplicate from an archive, even if the symbol is hidden, and silently
replaces a shared library's. A name counts as the library's own if an installed header has it, or if it has the name of one of
the package's libraries or a prefix of its interface. Weak symbols and names reserved to the implementation are left out.`,
}

var firstWordOf = memo.Regexp(`^_*([A-Z]+[a-z]*|[a-z]+)`)

// prefixOf returns the outermost namespace of a C++ name, or the first word of any other, in lower case.
func prefixOf(symbol string) string {
	parts := cxxname.Parts(symbol)
	if m := firstWordOf().FindStringSubmatch(parts[0]); m != nil && len(parts) == 1 {
		return strings.ToLower(m[1])
	}
	return strings.ToLower(parts[0])
}

var nameWord = memo.Regexp(`[a-z]{2,}`)

// ownPrefixes gathers them from all the libraries, which often share one.
func (p *pass) ownPrefixes() (prefixes []string) {
	if p.prefixes != nil {
		return p.prefixes
	}
	for _, file := range p.libraries {
		prefixes = append(prefixes, nameWord().FindString(strings.ToLower(library.BareName(file.Name))))
		public, all := map[string]int{}, map[string]int{}
		total := 0
		for _, symbol := range p.Survey(file).Strong {
			if all[prefixOf(symbol.Name)]++; p.IsPublic(symbol.Name) {
				public[prefixOf(symbol.Name)]++
				total++
			}
		}
		if total == 0 && !slices.ContainsFunc(slices.Collect(maps.Keys(all)), func(prefix string) bool { return hasPrefix(prefix, prefixes) }) {
			public, total = all, len(p.Survey(file).Strong)
		}
		for prefix, count := range public {
			// A few stray names in a header make no prefix.
			if count*10 >= total || count >= 10 {
				prefixes = append(prefixes, prefix)
			}
		}
	}
	p.prefixes = lists.Sorted(prefixes)
	return p.prefixes
}

// hasPrefix also takes a longer prefix anywhere in the name, as in _zip_open and Curl_hash_add.
func hasPrefix(name string, prefixes []string) bool {
	name = strings.ToLower(name)
	return slices.ContainsFunc(prefixes, func(prefix string) bool {
		return strings.HasPrefix(strings.TrimLeft(name, "_"), prefix) || len(prefix) > 2 && strings.Contains(name, prefix)
	})
}

// entryPoint matches the names that a host looks up in a library.
var entryPoint = memo.Regexp(`^(JNI_On|Java_|PyInit_|luaopen_|napi_register_)`)

func (p *pass) isForeign(symbol string) bool {
	parts := cxxname.Parts(symbol)
	reserved := strings.HasPrefix(parts[0], "__") || parts[0] == "std" || strings.HasPrefix(parts[0], "operator") || entryPoint().MatchString(symbol)
	return !reserved && !hasPrefix(parts[0], p.ownPrefixes()) && !p.IsPublic(symbol) && (len(parts) == 1 || !p.Mentions(parts[0]))
}

func (p *pass) warnOfForeignSymbols() {
	for _, file := range p.libraries {
		// A module is opened with a scope of its own.
		if module, shared := p.Binary(file).(*objfile.Module); shared && module.SONAME == "" || p.Doubt(file) != "" {
			continue
		}
		names := lists.Sorted(lists.Distinct(p.Survey(file).Strong, func(symbol objfile.Symbol) string { return symbol.Name }))
		if names = slices.DeleteFunc(names, func(name string) bool { return !p.isForeign(name) }); len(names) > 0 {
			p.warn(foreignSymbols, p.describeForeign(file, names))
		}
	}
}

func (p *pass) describeForeign(file *install.File, names []string) (found finding.Finding) {
	found.Message = file.Name + " exposes " + prose.Count(len(names), "name") + " outside its own prefix"
	found.Symbols, found.Files, found.Libraries = names, []string{file.Name}, []string{filepath.Base(file.Name)}
	// The shortest are the likeliest to clash.
	shortest := slices.SortedStableFunc(slices.Values(names), func(a, b string) int { return len(a) - len(b) })
	found.Notes = []string{"A user's own " + strings.Replace(listSymbols(shortest), " and ", " or ", 1) + " would clash."}
	if p.Build != nil {
		sources := lists.Distinct(shortest, func(name string) string {
			if defined := p.project.Providers.Compiled()[name]; len(defined) > 0 {
				return p.Plan.Relative(defined[0].Unit.Source)
			}
			return ""
		})
		if len(sources) > 0 {
			found.Notes = append(found.Notes, does(sources, "define")+" "+pronoun(len(names))+".")
		}
	}
	p.pointAtFile(&found, file, "")
	if p.IsArchive(file) {
		advise(&found, "make "+pronoun(len(names))+" static, or add the library's prefix; hiding does not help in an archive")
	} else {
		advise(&found, "hide "+pronoun(len(names))+": with a hidden visibility preset, a version script, or for a bundled archive, LINKER:--exclude-libs,ALL")
	}
	return found
}
