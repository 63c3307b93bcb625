package linkcheck

import (
	"cmp"
	"fmt"
	"strings"

	"linkgraph/cmakeparse"
	"linkgraph/graph"
	"linkgraph/linkcheck/internal/lookup"
)

// UnknownTargetError says that the project has no target of this name.
type UnknownTargetError struct {
	Name    string
	Nearest []string
}

func (e *UnknownTargetError) Error() string {
	if len(e.Nearest) == 0 {
		return fmt.Sprintf("no target is named %q", e.Name)
	}
	return fmt.Sprintf("no target is named %q; the nearest are: %s", e.Name, strings.Join(e.Nearest, ", "))
}

// FindTarget returns the target with this name or alias, or an *UnknownTargetError. It does not look into
// external projects.
func FindTarget(tree *cmakeparse.Tree, name string) (*graph.Target, error) {
	if target := tree.Graph.Find(name); target != nil && !target.Type.IsRaw() {
		return target, nil
	}
	if err := inExternal(tree, name); err != nil {
		return nil, err
	}
	const most = 3
	unknown := &UnknownTargetError{Name: name}
	candidates := lookup.Resembling(tree.Graph, name)
	for _, candidate := range candidates[:min(most, len(candidates))] {
		// Beyond the best, only names that are about as near are worth showing.
		if candidate.Distance <= cmp.Or(candidates[0].Distance, 1)*2 {
			unknown.Nearest = append(unknown.Nearest, candidate.Name)
		}
	}
	return nil, unknown
}

// inExternal returns an error for a name such as inner/app, which only the inner tree knows.
func inExternal(tree *cmakeparse.Tree, name string) error {
	for _, e := range tree.Plan().Externals {
		if strings.HasPrefix(name, e.Name+"/") {
			return fmt.Errorf("%s is in the external project %s; name its tree with -B %s", name, e.Name, e.BuildDir)
		}
	}
	return nil
}

// selectTargets returns the named targets and all that they depend on, or nil for no names.
func selectTargets(tree *cmakeparse.Tree, names []string) (map[string]bool, error) {
	if len(names) == 0 {
		return nil, nil
	}
	var queue []*graph.Target
	for _, name := range names {
		target, err := FindTarget(tree, name)
		if err != nil {
			return nil, err
		}
		queue = append(queue, target)
	}
	selected, seen := map[string]bool{}, map[*graph.Target]bool{}
	for len(queue) > 0 {
		target := queue[0]
		queue = queue[1:]
		if seen[target] {
			continue
		}
		seen[target], selected[target.Name] = true, true
		for _, edge := range tree.Graph.From(target) {
			queue = append(queue, edge.To)
		}
	}
	return selected, nil
}
