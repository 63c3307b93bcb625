package replay

import (
	"slices"

	"linkgraph/graph/build"
)

// upToDate reports whether the product's present command made its output, after all these inputs.
func (f *Result) upToDate(product *build.Product, inputs []string) bool {
	made, err := f.Store.Stat(product.Output)
	if err != nil || !f.Plan.History.LinkedAsPlanned(product) {
		return false
	}
	return !slices.ContainsFunc(inputs, func(path string) bool {
		input, err := f.Store.Stat(path)
		return err != nil || input.ModTime().After(made.ModTime())
	})
}

func (f *Result) isCurrent(link *Link) bool {
	return f.upToDate(link.Product, link.inputs) && !slices.ContainsFunc(link.inputs, func(path string) bool {
		switch made := f.outputs[path]; {
		case made == nil:
			return false
		case made.link == nil:
			return !made.current()
		default:
			return made.link.wave >= link.wave || !made.link.UpToDate
		}
	})
}

// EditedAfter is EditedBefore for one unit's object.
func (f *Result) EditedAfter(unit *build.Unit) string {
	return edits{f, map[string]bool{}}.inUnit(unit)
}
