package audit

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// installPlan is Meson's meson-info/intro-install_plan.json, by the name of each installed file.
type installPlan map[string][]installed

type installed struct {
	// Destination starts with a placeholder such as {py_platlib}.
	Destination string `json:"destination"`
	RPath       string `json:"install_rpath"`
	// built is its path in the build tree.
	built string
}

func readInstallPlan(buildDir string) (installPlan, error) {
	if buildDir == "" {
		return nil, nil
	}
	name := filepath.Join(buildDir, "meson-info", "intro-install_plan.json")
	if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", name)
	}
	data, err := os.ReadFile(name)
	if err != nil {
		return nil, fmt.Errorf("%s is not a Meson build tree: %w", buildDir, err)
	}
	var document struct {
		Targets map[string]installed `json:"targets"`
	}
	if err := json.Unmarshal(data, &document); err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", name, err)
	}
	plan := installPlan{}
	for built, target := range document.Targets {
		target.built = built
		base := path.Base(target.Destination)
		plan[base] = append(plan[base], target)
	}
	for _, targets := range plan {
		slices.SortFunc(targets, func(x, y installed) int {
			return cmp.Or(len(y.tail())-len(x.tail()), cmp.Compare(x.Destination, y.Destination))
		})
	}
	return plan, nil
}

// tail is the part of the destination that is the same wherever the file is installed.
func (i installed) tail() string {
	return path.Join("/", i.Destination[strings.LastIndexByte(i.Destination, '}')+1:])
}

// meant returns the install_rpath of the target whose destination fits a file most closely.
func (p installPlan) meant(b *binary) []string {
	for _, target := range p[path.Base(b.path)] {
		if strings.HasSuffix(b.path, target.tail()) {
			return slices.DeleteFunc(strings.Split(target.RPath, ":"), func(entry string) bool { return entry == "" })
		}
	}
	return nil
}

// lost returns the entries of install_rpath that a file lacks.
func (p installPlan) lost(b *binary) []string {
	present, _ := runPathOf(b.module)
	return slices.DeleteFunc(p.meant(b), func(entry string) bool {
		return slices.ContainsFunc(present, func(have string) bool { return expandOrigin(have, b) == expandOrigin(entry, b) })
	})
}
