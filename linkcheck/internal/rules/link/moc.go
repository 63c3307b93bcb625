package link

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/cxxname"
	"linkgraph/linkcheck/internal/memo"
	"linkgraph/linkcheck/internal/patch"
)

var mocMembers = []string{"staticMetaObject", "metaObject", "qt_metacast", "qt_metacall", "qt_static_metacall"}

// diagnoseMoc finds a class with Q_OBJECT for which Qt's moc has written nothing.
func diagnoseMoc(p *pass, f *failure) *cause {
	unit, class := p.unitOf(f), cxxname.Parts(f.Symbol)
	if !cxxname.IsClassData(f.Symbol) {
		class = class[:len(class)-1]
	}
	if !f.LacksSymbol() || unit == nil || len(class) == 0 || len(p.Providers.Compiled()[f.Symbol]) > 0 {
		return nil
	}
	name := class[len(class)-1]
	at := memo.Get(&p.mocClasses, name, func() sourceLine { return p.unmoccedClass(unit, name) })
	if at.line == 0 || !cxxname.IsClassData(f.Symbol) && !slices.Contains(mocMembers, cxxname.Base(f.Symbol)) && !p.isSignal(at, f.Symbol) {
		return nil
	}
	return &cause{key: at.file, describe: func(g group) diagnostic { return describeMoc(p, g, name, at) }}
}

// unmoccedClass returns the place of the class's Q_OBJECT, unless it has none or some object has its meta-object.
func (p *pass) unmoccedClass(unit *build.Unit, name string) sourceLine {
	pattern := regexp.MustCompile(`(?:class|struct)\s+(?:\w+\s+)?` + regexp.QuoteMeta(name) + `\b[^;{]*\{[^{}]*?\bQ_(?:OBJECT|GADGET)\b`)
	for _, file := range append([]string{unit.Source}, p.ownHeaders(unit)...) {
		text := p.Objects.Text(file)
		if !strings.Contains(text, "Q_") {
			continue
		}
		if found := pattern.FindStringIndex(text); found != nil {
			for symbol := range p.Providers.Compiled() {
				if strings.HasSuffix(symbol, name+"16staticMetaObjectE") {
					return sourceLine{}
				}
			}
			return sourceLine{file, strings.Count(text[:found[1]], "\n") + 1}
		}
	}
	return sourceLine{}
}

var signalSection = memo.Regexp(`(?s)\b(?:signals|Q_SIGNALS)\s*:.*?(?:\b(?:public|protected|private)\b|\};)`)

func (p *pass) isSignal(class sourceLine, symbol string) bool {
	return slices.ContainsFunc(signalSection().FindAllString(p.Objects.Text(class.file), -1), func(section string) bool {
		return slices.Contains(identifier().FindAllString(section, -1), cxxname.Base(symbol))
	})
}

func describeMoc(p *pass, g group, class string, at sourceLine) diagnostic {
	owner, shown := g[0].Origin.Target, p.Plan.Relative(at.file)
	stem := strings.TrimSuffix(filepath.Base(at.file), filepath.Ext(at.file))
	for _, product := range p.Prerequisites(g[0].Home.Target) {
		if slices.ContainsFunc(product.Units, func(unit *build.Unit) bool { return strings.HasPrefix(filepath.Base(unit.Source), stem+".") }) {
			owner = product.Target
		}
	}
	d := diagnostic{reason: "moc has not run on " + shown + ", where " + class + " has Q_OBJECT", at: definitionOf(owner), notes: []string{p.uses(g)}, places: p.related(at, "needs moc")}
	product := p.ProductOf(owner)
	automoc := slices.ContainsFunc(product.Units, func(unit *build.Unit) bool { return strings.HasPrefix(filepath.Base(unit.Source), "mocs_compilation") })
	switch {
	case !automoc:
		d.notes = append(d.notes, "AUTOMOC is off for "+owner.Name+". CMAKE_AUTOMOC counts only for targets that are made after it is set.")
		d.fixes = []fix{newFix("turn on AUTOMOC for "+owner.Name, patch.SetProperty{Target: owner, Name: "AUTOMOC", Value: "ON"})}
	case languageOf[filepath.Ext(at.file)] != "":
		d.fixes = []fix{newFix(`end ` + shown + ` with #include "` + stem + `.moc"`)}
	default:
		d.notes = append(d.notes, "AUTOMOC reads a header only if the target lists it, or it lies beside a source of the same name.")
		option := p.editor.AddSource(patch.NewSource{Product: product, Path: at.file})[0]
		d.fixes = []fix{newFix("add "+shown+" to "+option.Where, option.Change)}
	}
	return d
}
