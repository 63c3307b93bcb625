package consumer

import (
	"path/filepath"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/fspath"
	"linkgraph/linkcheck/internal/install"
	"linkgraph/linkcheck/internal/memo"
)

// cmakePackage is a file that find_package can load, with the targets that it may define.
type cmakePackage struct {
	name    string
	config  *install.File
	targets []*importedTarget
	// hasComponents is set if what it defines can depend on the components asked for.
	hasComponents bool
}

type importedTarget struct {
	name string
	file *install.File
	// exported is set if install(EXPORT) wrote the file. Any other may define targets only for some users.
	exported bool
}

var (
	configName   = memo.Regexp(`^(.+)(Config|-config)\.cmake$`)
	importedLine = memo.Regexp(`(?im)^\s*add_library\(\s*"?([\w:.+-]+)"?\s+(STATIC|SHARED|INTERFACE|OBJECT|UNKNOWN)\s+IMPORTED`)
	// These end the paths that find_package tries under a prefix.
	packageFolder = memo.Regexp(`(^|/)(cmake(/[^/]+)?|CMake|(lib\w*(/[^/]+)?|share)/[^/]+)$`)
)

// findPackages gives each package the targets in its own folder, and those of the export files that are in none.
func (r *Result) findPackages() (packages []*cmakePackage, strays []*importedTarget) {
	var targets []*importedTarget
	withComponents := map[string]bool{}
	for _, file := range r.Files {
		name, dir := filepath.Base(file.Name), filepath.Dir(file.Name)
		if !strings.HasSuffix(name, ".cmake") || strings.HasPrefix(name, "Find") || strings.Contains(dir+"/", "/doc/") {
			continue
		}
		text, _ := r.Text(file.Path)
		if strings.Contains(withoutCheckMacro(text), "_FIND_COMPONENTS") {
			withComponents[filepath.Dir(file.Path)] = true
		}
		if m := configName().FindStringSubmatch(name); m != nil && (r.Predicted || isNamedAfter(dir, m[1])) {
			packages = append(packages, &cmakePackage{name: spelling(m[1], dir), config: file})
		}
		for _, m := range importedLine().FindAllStringSubmatch(text, -1) {
			targets = append(targets, &importedTarget{name: strings.Clone(m[1]), file: file, exported: strings.Contains(text, "# Generated CMake target import file")})
		}
	}
	for _, target := range targets {
		owned := false
		for _, p := range packages {
			if fspath.Within(filepath.Dir(p.config.Path), target.file.Path) {
				p.targets, owned = append(p.targets, target), true
			}
		}
		if !owned && target.exported {
			strays = append(strays, target)
		}
	}
	for _, p := range packages {
		p.hasComponents, p.targets = withComponents[filepath.Dir(p.config.Path)], append(p.targets, strays...)
	}
	return packages, strays
}

var checkMacro = memo.Regexp(`(?s)macro\(check_required_components.*?endmacro`)

// withoutCheckMacro drops what configure_package_config_file writes into every package file.
func withoutCheckMacro(text string) string { return checkMacro().ReplaceAllString(text, "") }

// isNamedAfter tells a package file from a module or a template that has such a name by chance.
func isNamedAfter(dir, name string) bool {
	folders := strings.Split(strings.ToLower(dir), "/")
	last := folders[len(folders)-1]
	return dir == "." || packageFolder().MatchString(dir) && (last == "cmake" || strings.HasPrefix(last, strings.ToLower(name)) || slices.Contains(folders, "cmake"))
}

// spelling takes the letter case from the folder, since NAME-config.cmake has none.
func spelling(name, dir string) string {
	if folder := filepath.Base(dir); name == strings.ToLower(name) && strings.HasPrefix(strings.ToLower(folder), name) {
		return folder[:len(name)]
	}
	return name
}
