package query

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/graph"
	"linkgraph/linkcheck/internal/fspath"
	"linkgraph/linkcheck/internal/library"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/prose"
)

func (q question) aboutTarget(name string) []Answer {
	found := q.Plan.Graph.Find(name)
	if found == nil || found.Type.IsRaw() {
		return nil
	}
	if found == q.root {
		return []Answer{{Kind: "target", Name: found.Name, Status: inLink, Summary: found.Name + " is the target itself"}}
	}
	// Each directory that finds a package has its own target of the name.
	item := q.nearestItem(func(t *graph.Target) bool { return t.Name == found.Name && !t.Type.IsRaw() })
	inputs := q.inputsWhere(func(in *linker.Input) bool {
		return q.Libraries.TargetOf(in) == item || item.File != "" && q.sameFile(item.File, in.Path)
	})
	return []Answer{q.describe("target", item.Name, item, inputs, func(path string) bool { return item.File != "" && q.sameFile(item.File, path) })}
}

func (q question) sameFile(a, b string) bool {
	first, _ := q.Locate(a)
	second, _ := q.Locate(b)
	return first == second || fspath.Resolved(first) == fspath.Resolved(second)
}

// fileTest matches files against m, -lm, libm, libm.so.6 or a path.
func (q question) fileTest(name string) func(path string) bool {
	if strings.Contains(name, "/") {
		absolute, _ := filepath.Abs(name)
		return func(path string) bool {
			return path == name || strings.Contains(path, "/") && slices.ContainsFunc(
				[]string{absolute, filepath.Join(q.Plan.BuildDir, name), filepath.Join(q.Plan.SourceDir, name)},
				func(meant string) bool { return q.sameFile(meant, path) })
		}
	}
	short := strings.TrimPrefix(strings.TrimPrefix(name, "-l"), ":")
	return func(path string) bool {
		base := filepath.Base(strings.TrimPrefix(path, "-l"))
		bare := library.BareName(base)
		return path != "" && (base == short || bare == short || "lib"+bare == short ||
			strings.HasSuffix(short, ".so") && strings.HasPrefix(base, short+".") ||
			// A bare item stands for whichever file the linker finds.
			base == bare && strings.HasPrefix(short, "lib") && library.BareName(short) == bare)
	}
}

func (q question) aboutLibrary(name string) []Answer {
	if strings.HasPrefix(name, "-") && !strings.HasPrefix(name, "-l") {
		return nil
	}
	matches := q.fileTest(name)
	inputs := q.inputsWhere(func(in *linker.Input) bool {
		return matches(in.Path) || matches(in.Script) || in.Module() != nil && matches(in.NeededName())
	})
	item := q.nearestItem(func(t *graph.Target) bool {
		return t.Type == graph.RawName && matches(t.Name) || t.Type != graph.Executable && (matches(t.File) || matches(q.sonameOf(t))) ||
			slices.ContainsFunc(inputs, func(in *linker.Input) bool { return q.Libraries.TargetOf(in) == t })
	})
	if item == nil && len(inputs) == 0 && len(q.neededChain(matches)) == 0 {
		return nil
	}
	return []Answer{q.describe("library", name, item, inputs, matches)}
}

// describe answers for a node of the graph, the inputs that stand for it, or both.
func (q question) describe(kind, name string, item *graph.Target, inputs []*linker.Input, matches func(string) bool) Answer {
	a := Answer{Kind: kind, Name: name, Status: inLink, Chain: q.route(item)}
	subject := fmt.Sprintf("%s is in the link of %s", name, q.root.Name)
	onLine := slices.DeleteFunc(slices.Clone(inputs), func(in *linker.Input) bool { return in.NeededBy != nil })
	needed := q.neededChain(matches)
	switch {
	case item != nil && item.Type == graph.ObjectLibrary && q.link != nil && !slices.Contains(q.InputTargets(q.root), item) && len(a.Chain) > 0 && len(a.Chain.Stops()) == 0:
		a.Summary = fmt.Sprintf("%s reaches %s, but its objects go only into the target that links it directly", name, q.root.Name)
		a.Status = notInLink
		if holder := a.Chain[len(a.Chain)-1].From; holder.Type == graph.StaticLibrary {
			a.Status, a.Summary = inLink, subject+", as members of "+holder.Name
		}
	case item != nil && q.Routes.Closure(q.root).Has(item):
		a.Summary = subject
	case len(onLine) > 0:
		a.Chain = nil
		a.Summary = subject + ": " + q.originOf(&a, onLine[0])
	case len(needed) > 0:
		a.Status, a.Summary = byNeeded, fmt.Sprintf("%s is not on the link line of %s, but DT_NEEDED brings it", name, q.root.Name)
		a.Notes = append(a.Notes, "DT_NEEDED: "+strings.Join(needed, " -> "))
		if len(a.Chain) == 0 {
			a.Chain = q.route(q.carrierOf(needed))
		}
		if slices.ContainsFunc(q.link.Process.Missing, func(m loader.Missing) bool { return matches(m.Name) }) {
			a.Notes = append(a.Notes, "The loader finds no file of that name.")
		}
	default:
		a.Status, a.Summary = notInLink, fmt.Sprintf("%s is not in the link of %s", name, q.root.Name)
		if len(a.Chain) == 0 {
			a.Summary += ": no edge leads to it"
			if users := lists.Distinct(q.Plan.Graph.To(item), func(e *graph.Edge) string { return e.From.Name }); len(users) > 0 {
				a.Notes = append(a.Notes, "It is linked by "+prose.List(users, 5)+".")
			}
		}
		if q.link != nil && q.isPartial() && len(a.Chain) > 0 {
			a.Notes = append(a.Notes, "DT_NEEDED may still bring it.")
		}
	}
	if stops := a.Chain.Stops(); len(stops) > 0 {
		a.Notes = slices.Insert(a.Notes, 0, stopNote(stops[0]))
	}
	q.addUse(&a, item, inputs)
	return a
}

// addUse adds what the link takes from the inputs.
func (q question) addUse(a *Answer, item *graph.Target, inputs []*linker.Input) {
	if q.ld == nil {
		return
	}
	holds := func(place linker.Place) bool {
		return slices.Contains(inputs, place.Input) || item != nil && place.Object != nil && q.UserAt(place).Target == item
	}
	var users []string
	for reference := range q.ld.References() {
		if holds(reference.User) {
			continue
		}
		unreached := reference.Provider.Input == nil && !reference.Symbol.Weak && item != nil && item.File != "" && q.Libraries.Defines(item.File, reference.Symbol.Name)
		if holds(reference.Provider) || unreached {
			a.Symbols, users = append(a.Symbols, reference.Symbol.Name), append(users, q.placeName(reference.User))
		}
	}
	if users = lists.Unique(users); len(users) > 0 {
		a.Notes = append(a.Notes, "Used by "+prose.List(users, 4)+".")
	}
	pulls := q.ld.Pulls()
	if at := slices.IndexFunc(pulls, func(pull linker.Pull) bool { return holds(pull.Member) }); at >= 0 {
		q.addPulls(a, pulls[at].Member)
		return
	}
	switch {
	case q.ld.Partial:
		for _, in := range inputs {
			for _, mention := range q.Sources.Mentioned(q.root, in.Module()) {
				a.Symbols = append(a.Symbols, mention.Name)
			}
		}
	case len(inputs) > 0 && len(a.Symbols) == 0 && a.Status == inLink:
		a.Notes = append(a.Notes, "Nothing in the link takes a symbol from it.")
		if !slices.ContainsFunc(inputs, func(in *linker.Input) bool { return in.Module() != nil && !in.Dropped }) &&
			slices.ContainsFunc(inputs, func(in *linker.Input) bool { return in.Dropped }) {
			a.Notes = append(a.Notes, "--as-needed leaves it out of DT_NEEDED.")
		}
	}
}

// aboutUnlinked covers a library or flag that is plainly one, and that nothing in the project names.
func (q question) aboutUnlinked(name string) []Answer {
	kind := "library"
	if strings.HasPrefix(name, "-") && !strings.HasPrefix(name, "-l") {
		kind = "flag"
	} else if _, err := q.Store.Stat(name); err != nil || !strings.Contains(name, "/") {
		if q.ld == nil || !slices.ContainsFunc(q.ld.SearchDirs, func(dir string) bool { return slices.ContainsFunc(q.List(dir), q.libraryTest(name)) }) {
			return nil
		}
	}
	return []Answer{{Kind: kind, Name: name, Status: notInLink, Summary: fmt.Sprintf("%s is not in the link of %s, and no edge names it", name, q.root.Name)}}
}

func (q question) libraryTest(name string) func(string) bool {
	matches := q.fileTest(name)
	return func(file string) bool {
		return strings.HasPrefix(file, "lib") && (strings.Contains(file, ".so") || strings.HasSuffix(file, ".a")) && matches(file)
	}
}
