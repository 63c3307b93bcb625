package consumer

import (
	"cmp"
	"slices"
	"strings"

	"linkgraph/linkcheck/internal/install"
	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/lists"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/memo"
)

const scriptDoubt = "an install script, which was not looked at, may see to it"

// Reads returns the installed files on which a consumer's verdict rests.
func (r *Result) Reads(c *Consumer) []*install.File {
	files := []*install.File{c.File, c.Config}
	if c.Link != nil {
		for _, in := range c.Link.Inputs {
			files = append(files, r.At(in.Path))
		}
	}
	if c.Process != nil {
		for _, object := range c.Process.Objects {
			files = append(files, r.At(object.Path))
		}
	}
	return lists.Unique(files)
}

// Borrowed names the targets whose borrowed objects are behind a failure.
func (r *Result) Borrowed() (targets []string) {
	for _, c := range r.Consumers {
		if !r.Predicted || !slices.ContainsFunc(c.Failures, (*Failure).restsOnObjects) {
			continue
		}
		for _, file := range r.Reads(c) {
			if file.Product == nil {
				continue
			}
			for _, product := range r.Build.Prerequisites(file.Product.Target) {
				if r.Build.Objects.Borrows(product) {
					targets = append(targets, product.Target.Name)
				}
			}
		}
	}
	return lists.Unique(targets)
}

func (f *Failure) restsOnObjects() bool {
	return f.Step == Load || f.Step == Link && f.Kind != linker.NotFound && f.Kind != linker.BadOption
}

// qualify weighs a consumer's inputs.
func (r *Result) qualify(c *Consumer) {
	weak := ""
	for _, file := range r.Reads(c) {
		weak = cmp.Or(weak, r.Doubt(file))
	}
	c.Doubt = cmp.Or(weak, c.Doubt)
	for _, f := range c.Failures {
		switch {
		case f.Doubt != "":
		case f.restsOnObjects() && weak != "":
			f.Doubt = weak
		case !f.restsOnObjects() && c.Config != nil && r.Doubt(c.Config) != "":
			f.Doubt = r.Doubt(c.Config)
		case r.scriptMayMend(f):
			f.Doubt = scriptDoubt
		}
	}
}

var fileName = memo.Regexp(`[\w.+-]+\.(cmake|pc|a|so)\b`)

func (r *Result) scriptMayMend(f *Failure) bool {
	if len(r.Scripts) == 0 {
		return false
	}
	c := f.Consumer
	var lacking []string
	switch {
	case f.Step == NoPackageFile:
		return r.ScriptMentions("onfig.cmake")
	case f.Step == Refused:
		lacking = fileName().FindAllString(f.Detail, -1)
	case f.Load != nil && f.Load.Kind == loader.NotFound:
		lacking = []string{f.Name}
	case f.Step == Link && f.Kind == linker.NotFound:
		lacking = []string{strings.Replace(f.Name, "-l", "lib", 1)}
	case f.Step == Link:
		lacking = lists.Distinct(c.Link.Missing, func(m linker.MissingNeeded) string { return m.Name })
	}
	if f.Step != Refused && f.Kind != linker.NotFound && len(lacking) > 0 && r.ScriptEditsRunPath() {
		return true
	}
	// A script may write the package file once more, as some do to learn the prefix.
	for _, file := range lists.Unique([]*install.File{c.File, c.Config}) {
		if file.IsPackageFile() {
			lacking = append(lacking, file.Name)
		}
	}
	return slices.ContainsFunc(lacking, r.ScriptMentions)
}
