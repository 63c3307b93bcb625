package skim

import (
	"slices"
	"strings"

	"linkgraph/cmakeparse/listfile"
)

// Past these, an argument is unknown.
const (
	maxItems   = 100_000
	maxText    = 1 << 20
	maxNesting = 100
)

func isQuoted(arg listfile.Argument) bool { return arg.End-arg.Start > len(arg.Value) }

func (r *run) arguments(written []listfile.Argument) (args arguments) {
	for _, arg := range written {
		switch {
		case arg.End-arg.Start > len(arg.Value)+2: // in brackets
			args = append(args, list(arg.Value))
		case isQuoted(arg) && arg.Value == ";":
			args = append(args, value{{";", yes}})
		case isQuoted(arg):
			args = append(args, r.expand(arg.Value))
		default:
			for _, i := range r.expand(arg.Value) {
				args = append(args, value{i})
			}
		}
	}
	return args
}

var escapes = map[byte]string{'n': "\n", 't': "\t", 'r': "\r", '\n': ""}

// expand replaces the references to variables in a text.
func (r *run) expand(text string) value {
	v, _ := r.expandUpTo(text, 0)
	return v
}

// expandUpTo stops after the brace that closes a reference, if it is inside one.
func (r *run) expandUpTo(text string, depth int) (v value, rest string) {
	var b listBuilder
	for text != "" && !b.full && depth < maxNesting {
		switch at := strings.IndexAny(text, `$\;}`); {
		case at != 0:
			if at < 0 {
				at = len(text)
			}
			b.write(item{text[:at], yes})
			text = text[at:]
		case text[0] == '}' && depth > 0:
			return b.finish(), text[1:]
		case text[0] == ';':
			b.split()
			text = text[1:]
		case text[0] == '\\' && len(text) > 1:
			plain, special := escapes[text[1]]
			if !special {
				plain = text[1:2]
			}
			b.write(item{plain, yes})
			text = text[2:]
		case strings.HasPrefix(text, "${"), strings.HasPrefix(text, "$CACHE{"), strings.HasPrefix(text, "$ENV{"):
			kind, inner, _ := strings.Cut(text, "{")
			var name value
			name, text = r.expandUpTo(inner, depth+1)
			if kind == "$ENV" || !name.known() {
				b.join(unknown(kind, name.String()))
			} else {
				b.join(r.variable(name.String()))
			}
		default:
			b.write(item{text[:1], yes})
			text = text[1:]
		}
	}
	if r.steps += b.size / 256; b.full || text != "" {
		return unknown("too large"), ""
	}
	return b.finish(), ""
}

// listBuilder joins texts and lists as CMake's strings do.
type listBuilder struct {
	done value
	// open is the item in the making.
	open   strings.Builder
	unsure bool
	size   int
	full   bool
}

func (b *listBuilder) write(i item) {
	b.open.WriteString(i.text)
	b.size, b.unsure = b.size+len(i.text), b.unsure || i.is != yes
	b.full = b.size > maxText || len(b.done) > maxItems
}

func (b *listBuilder) join(v value) {
	for at, i := range v {
		if at > 0 || i.text == ";" {
			b.split()
		}
		if i.text != ";" {
			b.write(i)
		}
	}
}

func (b *listBuilder) split() {
	if b.open.Len() > 0 {
		b.done = append(b.done, item{b.open.String(), yes})
		if b.unsure {
			b.done[len(b.done)-1].is = maybe
		}
	}
	b.open.Reset()
	b.unsure = false
}

func (b *listBuilder) finish() value {
	b.split()
	return append(value{}, b.done...)
}

// variable also answers for what CMake and its modules would have set.
func (r *run) variable(name string) value {
	if v := r.scope.get(name); v != nil {
		return v
	}
	if v := r.cache.get(name); v != nil {
		return v
	}
	upper := strings.ToUpper(name)
	cached, isCached := r.plan.Cache[name]
	switch {
	case strings.HasPrefix(name, "CMAKE_") && strings.Contains(name, "_FLAGS"):
		return nil // the user's own are not the project's
	case strings.HasSuffix(name, "_FOUND"), slices.ContainsFunc(r.packages, func(prefix string) bool { return strings.HasPrefix(upper, prefix) }) && !isSwitch(cached):
		return unknown(name)
	case systemVariable().MatchString(name) && (!isCached || strings.HasSuffix(name, "_LIBRARIES")):
		return nil
	case isCached:
		return list(cached)
	case builtinVariable().MatchString(name):
		return unknown(name)
	}
	return nil
}

func isSwitch(value string) bool { return value == "ON" || value == "OFF" }
