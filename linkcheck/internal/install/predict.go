package install

import (
	"maps"
	"os"
	"path/filepath"
	"slices"

	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/replay"
)

// Predict gives what installing the finished build would, of these components or else by default. edited holds
// other text for some of the project's files.
func Predict(result *replay.Result, rules *build.Installation, components []string, edited map[string]string) *Tree {
	t := newTree(rules.Prefix, result.Files, result.Store)
	t.Build, t.Predicted, t.Scripts, t.texts = result, true, rules.Scripts, maps.Clone(rules.Texts)
	maps.Copy(t.texts, result.Plan.Overlay)
	maps.Copy(t.texts, edited)
	leftOut := func(rule build.InstalledFile) bool {
		if len(components) == 0 {
			return rule.Excluded
		}
		return rule.Component != "" && !slices.Contains(components, rule.Component)
	}
	for _, dir := range rules.Dirs {
		if !leftOut(dir) {
			t.folders = append(t.folders, dir.Path)
		}
	}
	var files []*File
	for _, rule := range rules.Files {
		file := t.predict(rule)
		switch {
		case rule.Optional && !t.willExist(file):
		case leftOut(rule):
			file.Name = filepath.Base(file.Path)
			t.Left = append(t.Left, file)
		default:
			files = append(files, file)
		}
	}
	t.setFiles(files)
	return t
}

func (t *Tree) predict(rule build.InstalledFile) *File {
	file := &File{InstalledFile: rule, Origin: rule.Source}
	source, _ := t.host.Locate(rule.Source)
	product := t.Build.ProductOf(t.Build.TargetAt(rule.Source))
	switch {
	case product == nil || product.Output == "":
		file.Link, _ = os.Readlink(rule.Source)
	case filepath.Base(source) != filepath.Base(rule.Source):
		file.Product, file.Link = product, filepath.Base(source)
	default:
		file.Product = product
	}
	return file
}

func (t *Tree) willExist(file *File) bool {
	if file.Product != nil && t.Build.Plan.History.Excluded(file.Product) {
		_, err := t.store.Stat(file.Source)
		return err == nil
	}
	_, replaced := t.texts[file.Source]
	_, there := t.host.Locate(file.Source)
	return replaced || there
}

// Built returns the names of the targets whose files the rules install.
func Built(plan *build.Plan, rules *build.Installation) (targets []string) {
	sources := map[string]bool{}
	for _, file := range rules.Files {
		sources[file.Source] = true
	}
	for _, product := range plan.Products {
		if sources[product.Output] || sources[product.NameLink] || slices.ContainsFunc(product.Units, func(unit *build.Unit) bool { return sources[filepath.Clean(unit.Object)] }) {
			targets = append(targets, product.Target.Name)
		}
	}
	return targets
}
