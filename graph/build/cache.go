package build

import (
	"path/filepath"
	"strings"
)

// CacheVariableFor returns the variable that holds the longest leading part of a path, and the rest
// of the path. The name is empty if there is none.
func (p *Plan) CacheVariableFor(path string) (name, rest string) {
	best := ""
	for variable, value := range p.Cache {
		holds := value == path || strings.Count(value, "/") >= 3 && strings.HasPrefix(path, strings.TrimSuffix(value, "/")+"/")
		if !holds || !filepath.IsAbs(value) || strings.HasPrefix(variable, "CMAKE_") || strings.HasPrefix(variable, "_") {
			continue
		}
		if len(value) > len(best) || len(value) == len(best) && variable < name {
			name, best = variable, value
		}
	}
	return name, path[len(best):]
}
