package objects

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/objfile"
)

// UpToDate reports whether the product's present command made its output, after all its inputs. The
// inputs themselves may be stale.
func (s *Set) UpToDate(product *build.Product) bool {
	made, err := s.store.Stat(product.Output)
	if err != nil || !s.plan.History.LinkedAsPlanned(product) {
		return false
	}
	return !slices.ContainsFunc(s.options.Inputs(product), func(path string) bool {
		input, err := s.store.Stat(path)
		_, reconfigured := s.tree.overlay[path]
		return err != nil || reconfigured || s.superseded[path] || input.ModTime().After(made.ModTime())
	})
}

// OpenOutput opens an output that is up to date, and that the build will therefore not mend. It returns
// nil for one that cannot be read, and leaves alone one that a later step turned into a script.
func (s *Set) OpenOutput(product *build.Product) (objfile.File, error) {
	path := product.Output
	file, err := s.store.Open(path)
	switch file := file.(type) {
	case *objfile.Module:
		err = file.Truncation()
	case *objfile.Archive:
		if file.Len() == 0 && len(product.Members) > 0 {
			err = &objfile.DamagedError{Path: path, Cause: "it has no members"}
		}
	case *objfile.Other:
		if len(file.Text) < len("!<arch>\n") {
			err = &objfile.DamagedError{Path: path, Cause: "it is empty or ends at once"}
		}
	}
	if _, damaged := errors.AsType[*objfile.DamagedError](err); damaged {
		if s.Edited(product) != "" {
			return nil, nil // it will be made again after all
		}
		return nil, fmt.Errorf("%w; unless a build is writing it now, delete it and build again", err)
	}
	return file, nil
}

// CommandDoubt says why the next build may run other commands for a product than the plan's, or returns "".
func (s *Set) CommandDoubt(product *build.Product) string {
	if s.plan.Stale {
		return "the listfiles changed after these link lines were generated"
	}
	for _, path := range product.ResponseFiles {
		_, generated := s.plan.History.Generated(path)
		if generated && s.tree.newSearch().behindGenerated(path) != "" || !generated && s.Steps.MayMake(product, []string{path}) {
			return "the build may write the response file " + s.plan.Relative(path) + " again"
		}
	}
	return product.Doubt
}

// Edited says which edit will change the symbols that go into a product, or returns "". That is an edit to
// a source or a header, or to what a custom step makes one of them or a linked file from.
func (s *Set) Edited(product *build.Product) string {
	return s.edited.Get(product, func() string {
		for _, unit := range product.Units {
			if evidence := s.Evidence(unit); evidence.Kind == Stale {
				return evidence.Reason
			}
		}
		if edited := s.tree.newSearch().inInputs(product); edited != "" {
			return changed(edited)
		}
		return ""
	})
}

// Unproven says why a product's own commands and inputs cannot support a pass, or returns "".
func (s *Set) Unproven(product *build.Product) string {
	if reason := cmp.Or(s.CommandDoubt(product), s.Edited(product)); reason != "" {
		return reason
	}
	for _, unit := range product.Units {
		if evidence := s.Evidence(unit); !evidence.Proves() {
			return evidence.Reason
		}
	}
	return ""
}
