package audit

import (
	"errors"
	"io/fs"
	"slices"

	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/coff/image"
	"linkgraph/linkcheck/internal/coff/winloader"
	"linkgraph/linkcheck/internal/diag"
	"linkgraph/linkcheck/internal/loader"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/rules/load"
)

func (p *winPass) reportFailure(f winFailure) {
	severity, doubt := p.severity(f)
	switch {
	case f.Kind == winloader.NoExport:
		p.reportNoExport(f, severity, doubt)
	case f.Kind == winloader.Unusable:
		p.reportUnusable(f, severity, doubt)
	case p.leftToMachine(f.Name) && p.shippedCopy(f) == "":
		c, _ := p.under(load.HostDriver.Audit).failure(f.in.context(), finding.Note, dllName(f.Name))
		c.FromMachine(dllName(f.Name))
	case doubt == requiredPackage:
		p.under(load.MissingLibrary.Audit).reportRequired(f.in.context(), loader.Failure{Name: dllName(f.Name)})
	default:
		p.reportMissing(f, severity, doubt)
	}
}

// failure returns the finding that a failure belongs to.
func (p *winPass) failure(rule *diag.Rule, f winFailure, severity finding.Severity, key, doubt string) (c *cause, isNew bool) {
	if f.Delayed {
		key += "\x00later"
	}
	c, isNew = p.under(rule).failure(f.in.context(), severity, key)
	if f.Delayed && severity == finding.Warning {
		c.effect = "may fail"
	}
	if c.Users.Add(p.disk.name(f.By.Image)); isNew {
		c.Note(doubt)
	}
	return c, isNew
}

func (p *winPass) reportMissing(f winFailure, severity finding.Severity, doubt string) {
	rule, key := load.MissingLibrary.Audit, dllName(f.Name)
	// A library that stops a program and is nowhere to be had is the same fault for a plugin.
	if !f.Delayed && p.shippedCopy(f) == "" && severity == finding.Warning && f.in.python == nil && p.causes.Has(p.under(rule).key(finding.Error, key)) {
		severity = finding.Error
	}
	c, isNew := p.failure(rule, f, severity, key, doubt)
	for _, need := range f.By.Needs {
		for _, symbol := range need.Symbols {
			if need.Name == f.Name {
				c.Symbols.Add(symbol.String())
			}
		}
	}
	if c.NotFound(f.Name); isNew {
		c.Searched = p.placesTried(f)
		p.explainAbsence(c, f)
	}
}

func (p *winPass) reportUnusable(f winFailure, severity finding.Severity, doubt string) {
	refused := f.Refused[len(f.Refused)-1]
	c, isNew := p.failure(load.UnusableLibrary.Audit, f, severity, refused.Path, doubt)
	if p.host.blamed.Add(p.realPath(refused.Path)); !isNew {
		return
	}
	c.CannotUse(f.Name)
	c.Libraries.Add(f.Name)
	c.Searched = p.placesTried(f)
	file, wanted := p.display(refused.Path), "a sound copy"
	if damaged, ok := errors.AsType[*objfile.DamagedError](refused.Err); ok {
		c.Note(file + ": " + damaged.Cause + ".")
		data, _ := p.Bytes(refused.Path)
		c.ExplainContent(data, p.argument(refused.Path))
	} else if failed, ok := errors.AsType[*fs.PathError](refused.Err); ok {
		c.Note(file + ": " + failed.Err.Error() + ".")
	} else if refused.Image != nil {
		wanted = "a build for " + image.CPU(f.in.Entry.Image.Machine)
		c.Note(file + " is for " + image.CPU(refused.Image.Machine) + ", and the process for " + image.CPU(f.in.Entry.Image.Machine) + ".")
	}
	if f.StandIn != nil {
		wanted = p.disk.name(f.StandIn.Image)
	}
	c.Advice.Add("replace " + file + " with " + wanted)
}

// reportNoExport knows the culprit, since each import names its DLL.
func (p *winPass) reportNoExport(f winFailure, severity finding.Severity, doubt string) {
	taken, copies := f.In.Image, p.disk.copies(f.Name, f.By.Image)
	better := slices.IndexFunc(copies, func(other *image.Image) bool { return other != taken && p.loader.Export(other, f.Symbol) != nil })
	rule := load.MissingSymbol
	if better >= 0 {
		rule = load.WrongCopy.Audit
	}
	c, isNew := p.failure(rule, f, severity, taken.Path, doubt)
	if better < 0 {
		c.Undefined(p.disk.name(f.By.Image), f.Symbol.String())
	}
	if c.Symbols.Add(f.Symbol.String()); !isNew {
		return
	}
	c.Note("The loader takes " + p.disk.name(taken) + " (" + whyFound(f.In) + ").")
	if better < 0 {
		c.Libraries.Add(f.Name)
		p.explainNoExport(c, f)
		return
	}
	c.WrongCopy(f.Name)
	c.Note(p.disk.name(copies[better]) + " has what that copy lacks.")
	c.Advice.Add("replace " + p.disk.name(taken) + " with " + p.disk.name(copies[better]))
}

func whyFound(o *winloader.Object) string {
	if o.Parent == nil {
		return "already loaded"
	}
	return string(o.Found.Rule)
}

func (p *winPass) placesTried(f winFailure) []string {
	var tried diag.Set
	for _, place := range f.Tried {
		if place.Dir == "" {
			tried.Add(string(place.Rule) + " (by name)")
		} else {
			tried.Add(p.display(place.Dir) + " (" + string(place.Rule) + ")")
		}
	}
	return tried.Names
}
