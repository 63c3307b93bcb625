// Package listfile parses CMake's language, keeping the byte range of every command and argument so
// that a file can be edited in place.
package listfile

import (
	"fmt"
	"strings"
	"sync"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"
)

// MaxSize is the largest listfile that Parse accepts, in bytes.
const MaxSize = 16 << 20

// File is a parsed listfile.
type File struct {
	Text     string
	Commands []*Command
}

// Command is one command invocation. Text[Start:End] runs from its name to its closing parenthesis.
type Command struct {
	Name       string // as written
	Args       []Argument
	Start, End int
	Line       int
	// Block is the if, elseif, else, foreach, while, function, macro or block that holds the command.
	Block *Command
	// Closer is the command that ends the block this one opens.
	Closer *Command
}

// Is reports whether the command has one of these lower-case names.
func (c *Command) Is(names ...string) bool {
	for _, name := range names {
		if strings.EqualFold(c.Name, name) {
			return true
		}
	}
	return false
}

// Argument is one argument. Value has no quotes or brackets; escapes and variables stay as written.
type Argument struct {
	Value      string
	Start, End int
}

// At returns the first command that starts on a line, or nil.
func (f *File) At(line int) *Command {
	for _, c := range f.Commands {
		if c.Line == line {
			return c
		}
	}
	return nil
}

type fileNode struct {
	Commands []*commandNode `parser:"@@*"`
}

type commandNode struct {
	Name  lexer.Token `parser:"@Word Open"`
	Args  []*argNode  `parser:"@@*"`
	Close lexer.Token `parser:"@Close"`
}

type argNode struct {
	Token  lexer.Token `parser:"  @(Word | Quoted | Bracket)"`
	Nested []*argNode  `parser:"| Open @@* Close"`
}

var parser = sync.OnceValue(func() *participle.Parser[fileNode] {
	return participle.MustBuild[fileNode](participle.Lexer(tokenizer{}))
})

// Parse reads a listfile. The name is for error messages.
func Parse(name, text string) (*File, error) {
	if len(text) > MaxSize {
		return nil, fmt.Errorf("%s: larger than the limit of %d MiB for a listfile", name, MaxSize>>20)
	}
	tree, err := parser().ParseString(name, text)
	if err != nil {
		return nil, err
	}
	file := &File{Text: text}
	for _, node := range tree.Commands {
		file.Commands = append(file.Commands, &Command{
			Name: node.Name.Value, Args: flatten(nil, node.Args),
			Start: node.Name.Pos.Offset, End: node.Close.Pos.Offset + 1, Line: node.Name.Pos.Line,
		})
	}
	nestBlocks(file.Commands)
	return file, nil
}

func flatten(args []Argument, nodes []*argNode) []Argument {
	for _, node := range nodes {
		text, start := node.Token.Value, node.Token.Pos.Offset
		if text == "" {
			args = flatten(args, node.Nested)
			continue
		}
		trim := 0
		switch node.Token.Type {
		case quotedToken:
			trim = 1
		case bracketToken:
			trim = bracketOpening(text)
		}
		args = append(args, Argument{Value: text[trim : len(text)-trim], Start: start, End: start + len(text)})
	}
	return args
}

func nestBlocks(commands []*Command) {
	var open *Command
	for _, c := range commands {
		if open != nil && c.Is("elseif", "else", "endif", "endforeach", "endwhile", "endfunction", "endmacro", "endblock") {
			open.Closer, open = c, open.Block
		}
		c.Block = open
		if c.Is("if", "elseif", "else", "foreach", "while", "function", "macro", "block") {
			open = c
		}
	}
}
