package words

import (
	"fmt"
	"strings"
)

const (
	maxResponseDepth = 16
	maxResponseFiles = 1000
	maxResponseBytes = 16 << 20
)

// Expand replaces each @FILE with the words of that file, also within -Wl. As in GCC, a word whose
// file cannot be read stays as it is.
func Expand(args []string, read func(name string) (string, error)) ([]string, error) {
	return (&expander{read: read}).expand(nil, args, 0)
}

type expander struct {
	read         func(name string) (string, error)
	files, bytes int
}

func (e *expander) expand(out, args []string, depth int) (_ []string, err error) {
	for _, arg := range args {
		switch {
		case strings.HasPrefix(arg, "@"):
			out, err = e.include(out, arg[1:], depth)
		case strings.HasPrefix(arg, "-Wl,") && strings.Contains(arg, ",@"):
			var forLinker []string
			forLinker, err = e.expand(nil, strings.Split(arg, ",")[1:], depth)
			for _, word := range forLinker {
				out = append(out, "-Xlinker", word)
			}
		default:
			out = append(out, arg)
		}
		if err != nil {
			return nil, err
		}
	}
	return out, nil
}

func (e *expander) include(out []string, name string, depth int) ([]string, error) {
	if e.files++; depth == maxResponseDepth || e.files > maxResponseFiles {
		return nil, fmt.Errorf("%s: response files include each other more than %d deep or %d times", name, maxResponseDepth, maxResponseFiles)
	}
	text, err := e.read(name)
	if err != nil {
		return append(out, "@"+name), nil
	}
	if e.bytes += len(text); e.bytes > maxResponseBytes {
		return nil, fmt.Errorf("%s: response files come to more than %d MiB", name, maxResponseBytes>>20)
	}
	return e.expand(out, Split(text), depth+1)
}
