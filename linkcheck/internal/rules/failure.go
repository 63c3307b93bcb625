package rules

import (
	"slices"

	"linkgraph/graph"
	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/replay"
)

// stage says what observed a failure.
type stage uint8

const (
	byLinker stage = iota
	// bySources: the linker will probably fail once the sources are compiled.
	bySources
	// byDriver: the compiler driver rejects the command.
	byDriver
	// byNobody: the link could not be analysed.
	byNobody
	// byLoader: the program links, but will not start.
	byLoader
	// byHost: the program starts only where a driver is installed.
	byHost
	// byLooseEnd: a library leaves a symbol to whoever loads it.
	byLooseEnd
)

// failure is one symbol or file on which one target fails.
type failure struct {
	linker.Problem
	link  *replay.Link
	stage stage
	user  user
	// origin is the object behind user if that is one of the project's libraries, and otherwise user.
	// home is the link that origin is part of, and so the one that should have had a provider.
	origin  user
	home    *replay.Link
	process *loader.Process // set for byLoader
	// mention is where an uncompiled source names the symbol.
	mention *finding.Location
}

func (f *failure) homeTarget() *graph.Target { return f.home.Target }

// originKey is the same for all the objects of one target.
func (f *failure) originKey() string {
	if f.origin.target != nil {
		return f.origin.target.Name
	}
	return f.origin.path
}

func (f *failure) phase() finding.Phase {
	if f.stage == byLoader || f.stage == byHost || f.stage == byLooseEnd {
		return finding.Load
	}
	return finding.Link
}

func (f *failure) severity() finding.Severity {
	switch {
	case f.stage == byHost:
		return finding.Note
	case f.Doubt != "" || f.stage == bySources || f.stage == byNobody || f.stage == byLooseEnd:
		return finding.Warning
	}
	return finding.Error
}

// lacksSymbol reports whether the failure is a reference with no definition in reach.
func (f *failure) lacksSymbol() bool { return f.Kind == linker.Undefined && f.Symbol != "" }

// declaredHidden reports whether the reference itself rules out a definition in another file.
func (f *failure) declaredHidden() bool {
	return f.origin.object != nil && slices.ContainsFunc(f.origin.object.Symbols, func(s objfile.Symbol) bool {
		return s.Name == f.Symbol && s.Visibility != objfile.Default
	})
}

// group is the failures that share a cause. It is never empty.
type group []*failure

func (g group) symbols() []string {
	return distinct(g, func(f *failure) string { return f.Symbol })
}

func (g group) targets() []*graph.Target {
	return distinct(g, func(f *failure) *graph.Target { return f.link.Target })
}

func (g group) homes() []*graph.Target { return distinct(g, (*failure).homeTarget) }
