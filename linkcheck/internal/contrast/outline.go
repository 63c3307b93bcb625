package contrast

import (
	"fmt"
	"slices"
	"strings"
	"unique"

	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/objfile"
	"linkgraph/linkcheck/internal/replay"
)

// Outline is what is kept of a replay to compare it with others. Its texts are interned, since most are the same
// in every configuration.
type Outline struct {
	units    map[unitKey]unitOutline
	products map[string]productOutline
	overlay  map[string]string
}

type unitKey struct{ target, source string }

type text = unique.Handle[string]

// unitOutline holds lists as lines.
type unitOutline struct {
	flags, defines, includeDirs text
	// symbols starts each name with "U " for a reference, and otherwise with the traits of the definition.
	symbols text
	// pulledBy names the links that take it from an archive.
	pulledBy text
	known    bool
}

type productOutline struct {
	// line is its link command without the objects, and its edges.
	line text
	// inputs names the targets that a link is made from, itself included.
	inputs []string
	// collects is set for a link that drops unused code, in which any change can make another matter.
	collects bool
}

func intern(lines []string) text { return unique.Make(strings.Join(lines, "\n")) }

func linesOf(t text) []string {
	if t == (text{}) || t.Value() == "" {
		return nil
	}
	return strings.Split(t.Value(), "\n")
}

// NewOutline holds no mapped memory.
func NewOutline(r *replay.Result) *Outline {
	o := &Outline{units: map[unitKey]unitOutline{}, products: map[string]productOutline{}, overlay: r.Plan.Overlay}
	pulledBy := map[*build.Unit][]string{}
	for _, link := range r.Links {
		if ld := link.Replay(); ld != nil {
			for _, pull := range ld.Pulls() {
				if object, ok := r.ObjectAt(pull.Member.Object.Path); ok {
					pulledBy[object.Unit] = append(pulledBy[object.Unit], link.Target.Name)
				}
			}
		}
	}
	for _, product := range r.Plan.Products {
		o.products[product.Target.Name] = outlineProduct(r, product)
		for _, unit := range product.Units {
			scanned, object := replay.Scanned(unit), r.Objects.Peek(unit)
			flags := slices.DeleteFunc(slices.Clone(unit.Flags), func(flag string) bool { return len(flag) > 2 && strings.HasPrefix(flag, "-D") })
			o.units[unitKey{product.Target.Name, unit.Source}] = unitOutline{
				flags: intern(flags), defines: intern(scanned.Defines), includeDirs: intern(scanned.IncludeDirs),
				symbols: intern(symbolLines(object)), pulledBy: intern(pulledBy[unit]), known: r.Objects.Evidence(unit).Proves(),
			}
		}
	}
	return o
}

func outlineProduct(r *replay.Result, product *build.Product) (p productOutline) {
	line := []string{string(product.Target.Type)}
	for _, edge := range r.Plan.Graph.From(product.Target) {
		line = append(line, edge.To.Name+" "+string(edge.Visibility))
	}
	if product.Link != nil {
		for _, arg := range product.Link.Args {
			if !strings.HasSuffix(arg, ".o") {
				line = append(line, arg)
			}
			p.collects = p.collects || strings.Contains(arg, "-gc-sections") || strings.HasPrefix(arg, "-flto")
		}
	}
	for _, input := range r.Prerequisites(product.Target) {
		p.inputs = append(p.inputs, strings.Clone(input.Target.Name))
	}
	p.line = intern(line)
	return p
}

const referenceMark = "U"

func symbolLines(object *objfile.Object) (lines []string) {
	if object == nil {
		return nil
	}
	for _, s := range object.Symbols {
		traits := referenceMark
		if s.Kind != objfile.Undefined {
			traits = fmt.Sprint(s.Kind, "-", s.Visibility, "-", s.Weak)
		}
		lines = append(lines, traits+" "+s.Name)
	}
	return lines
}
