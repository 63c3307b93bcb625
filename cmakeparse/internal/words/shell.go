package words

import (
	"errors"
	"fmt"
	"runtime"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// errSubstitution says that a command's words depend on running something.
var errSubstitution = errors.New("it uses shell substitution")

// The shell parser recurses on these, and a generated command has no use for many.
const maxNesting = 1000

const maxFrames = 10_000

var errTooDeep = errors.New("its commands are nested or chained too deeply")

// shallowReader fails when called from too deep a stack. The shell parser has no limit of its own and
// recurses on too many constructs to count beforehand, but it reads only a little at a time.
type shallowReader struct{ text *strings.Reader }

func (r shallowReader) Read(buffer []byte) (int, error) {
	if runtime.Callers(maxFrames, make([]uintptr, 1)) > 0 {
		return 0, errTooDeep
	}
	return r.text.Read(buffer)
}

// Shell returns the simple commands of a shell line, in order.
func Shell(line string, getenv func(string) string) ([][]string, error) {
	var commands [][]string
	if !strings.ContainsAny(line, "\"'\\$`;|<>(#") {
		for command := range strings.SplitSeq(line, "&&") {
			commands = append(commands, strings.FieldsFunc(command, isBlank))
		}
		return commands, nil
	}
	if strings.Count(line, "$(")+strings.Count(line, "((")+strings.Count(line, "${") > maxNesting {
		return nil, errSubstitution
	}
	file, err := syntax.NewParser(syntax.Variant(syntax.LangPOSIX)).Parse(shallowReader{strings.NewReader(line)}, "")
	if err != nil {
		return nil, fmt.Errorf("the shell cannot read it: %w", err)
	}
	depth := 0 // a chain of && is parsed in a loop, but makes a deep tree
	syntax.Walk(file, func(node syntax.Node) bool {
		call, ok := node.(*syntax.CallExpr)
		switch {
		case node == nil:
			depth--
			return true
		case depth == maxFrames:
			err = errTooDeep
			return false
		case !ok:
			depth++
			return true
		}
		var command []string
		for _, arg := range call.Args {
			word, literal := unquote(arg.Parts, false, getenv)
			if !literal {
				err = errSubstitution
			}
			command = append(command, word)
		}
		commands = append(commands, command)
		return false
	})
	return commands, err
}

func unquote(parts []syntax.WordPart, quoted bool, getenv func(string) string) (string, bool) {
	var word strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			for i := 0; i < len(part.Value); i++ {
				if part.Value[i] == '\\' && i+1 < len(part.Value) && (!quoted || strings.IndexByte("$`\"\\", part.Value[i+1]) >= 0) {
					i++
				}
				word.WriteByte(part.Value[i])
			}
		case *syntax.SglQuoted:
			word.WriteString(part.Value)
		case *syntax.DblQuoted:
			inner, literal := unquote(part.Parts, true, getenv)
			if !literal {
				return "", false
			}
			word.WriteString(inner)
		case *syntax.ParamExp:
			// An unescaped $ORIGIN really does vanish here.
			if part.Param == nil || part.Exp != nil || getenv(part.Param.Value) != "" {
				return "", false
			}
		default:
			return "", false
		}
	}
	return word.String(), true
}
