package skim

import (
	"slices"

	"linkgraph/linkcheck/internal/lists"
)

// scope holds the variables of a directory or a call, or the properties of a target.
type scope struct {
	values map[string]value
	parent *scope
}

func newScope(parent *scope) *scope { return &scope{values: map[string]value{}, parent: parent} }

func (s *scope) get(name string) value {
	for ; s != nil; s = s.parent {
		if v, ok := s.values[name]; ok {
			return v
		}
	}
	return nil
}

type slot struct {
	*scope
	name string
}

// write is what a slot held before it was set.
type write struct {
	slot
	old value
	had bool
}

func (r *run) set(s *scope, name string, v value) {
	if s == nil {
		return
	}
	r.steps += len(v) / 16
	if r.forks > 0 {
		old, had := s.values[name]
		r.journal = append(r.journal, write{slot{s, name}, old, had})
	}
	s.values[name] = v
}

func (r *run) add(s *scope, name string, v value) {
	r.set(s, name, append(slices.Clip(s.get(name)), v...))
}

// exit says how surely a block is left early, and by which command.
type exit struct {
	by string
	is truth
}

// fork runs both of two branches, of which only one would run, and keeps what either leaves.
func (r *run) fork(a, b func() exit) exit {
	var written []slot
	branch := func(body func() exit) (exit, map[slot]value) {
		start, results := len(r.journal), map[slot]value{}
		r.forks++
		left := body()
		r.forks--
		for _, w := range r.journal[start:] {
			results[w.slot], written = w.values[w.name], append(written, w.slot)
		}
		for _, w := range slices.Backward(r.journal[start:]) {
			if w.values[w.name] = w.old; !w.had {
				delete(w.values, w.name)
			}
		}
		r.journal, r.steps = r.journal[:start], r.steps+len(results)
		return left, results
	}
	leftA, afterA := branch(a)
	leftB, afterB := branch(b)
	for _, at := range lists.Unique(written) {
		after := func(results map[slot]value) value {
			if v, ok := results[at]; ok {
				return v
			}
			return at.get(at.name)
		}
		r.set(at.scope, at.name, either(after(afterA), after(afterB)))
	}
	switch {
	case leftA == leftB:
		return leftA
	case leftA.is == no || leftB.by == "return":
		return exit{leftB.by, maybe}
	}
	return exit{leftA.by, maybe}
}

// when runs a body surely, perhaps or not at all.
func (r *run) when(holds truth, body func() exit) exit {
	switch holds {
	case yes:
		return body()
	case maybe:
		return r.fork(body, func() exit { return exit{} })
	}
	return exit{}
}
