package ldscript

import (
	"path/filepath"
	"strings"
)

// A file on the link line that is neither object nor library is read as a script. libc.so is one: it
// names the real inputs with GROUP, INPUT and AS_NEEDED.

// Input is one file that a script names: a path, or -lname.
type Input struct {
	Name     string
	AsNeeded bool
}

// List is one INPUT or GROUP command.
type List struct {
	Inputs []Input
	Group  bool
}

// Script is what a linker script does to symbol resolution.
type Script struct {
	Lists      []List
	SearchDirs []string
	Format     string // OUTPUT_FORMAT
	Entry      string
	Externs    []string
	Defines    []string
	Versions   *VersionScript
	// Unmodelled names a command whose effect is not known here, such as SECTIONS.
	Unmodelled string
}

// Paths returns every input as a path, taking a relative one to lie in dir and an absolute one under sysroot. A
// linker also searches for the former; this is for callers that have no link to search with.
func (s *Script) Paths(dir, sysroot string) []string {
	var paths []string
	for _, list := range s.Lists {
		for _, input := range list.Inputs {
			path := strings.TrimPrefix(strings.TrimPrefix(input.Name, "="), "$SYSROOT")
			if filepath.IsAbs(path) {
				path = sysroot + path
			} else {
				path = filepath.Join(dir, path)
			}
			paths = append(paths, path)
		}
	}
	return paths
}

const scriptPunctuation = "(){};,="

// Parse reads a linker script.
func Parse(text string) (*Script, error) {
	t, s := newTokens(text, scriptPunctuation), &Script{}
	for token := t.next(); token != ""; token = t.next() {
		switch token {
		case ";":
		case "INPUT", "GROUP", "STARTUP":
			s.Lists = append(s.Lists, List{Inputs: inputs(t), Group: token == "GROUP"})
		case "SEARCH_DIR":
			s.SearchDirs = append(s.SearchDirs, arguments(t)...)
		case "EXTERN":
			s.Externs = append(s.Externs, arguments(t)...)
		case "ENTRY":
			s.Entry = first(arguments(t))
		case "OUTPUT_FORMAT":
			s.Format = first(arguments(t))
		case "PROVIDE", "PROVIDE_HIDDEN", "HIDDEN":
			s.Defines = append(s.Defines, first(arguments(t)))
		case "OUTPUT", "OUTPUT_ARCH", "TARGET", "ASSERT", "REGION_ALIAS", "NOCROSSREFS", "LD_FEATURE":
			arguments(t)
		case "VERSION":
			t.expect("{")
			t.punctuation = versionPunctuation
			s.Versions = &VersionScript{}
			s.Versions.read(t, "}")
			t.punctuation = scriptPunctuation
		case "SECTIONS", "MEMORY", "PHDRS":
			s.Unmodelled = token
			s.readBlock(t)
		case "INCLUDE":
			s.Unmodelled = token + " " + t.next()
		case "INSERT":
			t.next()
			t.next()
		default:
			if !t.accept("=") {
				t.unexpected(token)
			}
			s.Defines = append(s.Defines, unquote(token))
			for more := true; more; {
				_, more = t.until(";")
			}
		}
	}
	return s, t.err
}

func first(words []string) string {
	if len(words) == 0 {
		return ""
	}
	return words[0]
}

func inputs(t *tokens) []Input {
	var found []Input
	t.expect("(")
	for depth := 1; depth > 0; {
		switch token := t.next(); token {
		case ",":
		case ")":
			depth--
		case "AS_NEEDED":
			t.expect("(")
			depth++
		case "=":
			found = append(found, Input{Name: "=" + unquote(t.next()), AsNeeded: depth > 1})
		case "", "(", "{", "}", ";":
			t.unexpected(token)
			return nil
		default:
			found = append(found, Input{Name: unquote(token), AsNeeded: depth > 1})
		}
	}
	return found
}

// arguments returns the words between a pair of parentheses.
func arguments(t *tokens) []string {
	var words []string
	t.expect("(")
	for depth := 1; depth > 0; {
		switch token := t.next(); token {
		case "":
			t.unexpected(token)
			return nil
		case "(":
			depth++
		case ")":
			depth--
		case ",", "=":
		default:
			words = append(words, unquote(token))
		}
	}
	return words
}

// readBlock skips a block in braces, but for the symbols that it assigns.
func (s *Script) readBlock(t *tokens) {
	t.expect("{")
	previous := ""
	for depth := 1; depth > 0; {
		token := t.next()
		switch token {
		case "":
			t.unexpected(token)
			return
		case "{":
			depth++
		case "}":
			depth--
		case "=":
			if !strings.ContainsAny(previous, ".+-"+scriptPunctuation) {
				s.Defines = append(s.Defines, unquote(previous))
			}
		}
		previous = token
	}
}
