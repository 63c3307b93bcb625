// Package trace turns CMake's trace of a configure run into targets and edges.
//
// The JSON trace has one line per executed command, with expanded arguments and the depth of the
// call stack. The stack itself, and the directory a command ran in, are rebuilt from those depths.
package trace

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"linkgraph/graph"
)

const maxLine = 256 << 20

// Call is one executed command that bears on linking.
type Call struct {
	Args  []string
	Stack graph.Stack // never empty
	Dir   int         // index into Trace.Dirs
}

// Dir is one directory scope.
type Dir struct {
	Path   string
	Parent int // -1 for the top
	Start  int // how many calls came before it was entered
}

// Trace is the part of a configure run that bears on linking.
type Trace struct {
	Calls []Call
	Dirs  []Dir
	// Rough is set for the text trace of CMake 3.16, which has no stacks and no argument boundaries.
	Rough bool
}

var linkCommands = []string{
	"add_library", "add_executable", "target_link_libraries", "link_libraries", "set_property",
	"set_target_properties", "add_link_options", "target_link_options", "link_directories",
	"target_link_directories", "add_compile_options", "target_compile_options", "add_definitions",
	"add_compile_definitions", "target_compile_definitions", "add_custom_command", "add_custom_target",
	"install", "export", "target_include_directories", "target_compile_features", "target_sources",
	"target_precompile_headers",
}

var linkVariable = regexp.MustCompile(`^(CMAKE_\w*(_FLAGS\w*|RPATH\w*|VISIBILITY_PRESET|STANDARD_LIBRARIES|POSITION_INDEPENDENT_CODE|LINKER_TYPE|INCLUDE_CURRENT_DIR_IN_INTERFACE)|BUILD_SHARED_LIBS)$`)

// mayMatter is a cheap test on the raw line, which spares most lines from being decoded.
func mayMatter(command string, line []byte) bool {
	switch command {
	case "set", "string", "list":
		return bytes.Contains(line[:min(len(line), 32)], []byte("CMAKE_")) || bytes.Contains(line, []byte(`"BUILD_SHARED_LIBS"`))
	case "file":
		return bytes.Contains(line, []byte("CONFIGURE_DEPENDS"))
	}
	return slices.Contains(linkCommands, builtin(command))
}

// builtin undoes the renaming of a command that a function of the same name replaced, as vcpkg's do.
func builtin(command string) string { return strings.TrimLeft(command, "_") }

func matters(command string, args []string) bool {
	switch command {
	case "set":
		return len(args) > 0 && linkVariable.MatchString(args[0])
	case "string", "list":
		return len(args) > 1 && strings.HasSuffix(args[0], "PEND") && linkVariable.MatchString(args[1])
	}
	return len(args) > 0
}

// ReadJSON reads a trace in the json-v1 format.
func ReadJSON(r io.Reader) (*Trace, error) {
	lines := bufio.NewScanner(r)
	lines.Buffer(make([]byte, 1<<20), maxLine)
	scopes := &scopes{trace: &Trace{}}
	files := map[string]string{}
	for number := 1; lines.Scan(); number++ {
		line := lines.Bytes()
		if len(line) == 0 || bytes.HasPrefix(line, []byte(`{"version"`)) {
			continue
		}
		if err := scopes.readLine(line, files); err != nil {
			return nil, fmt.Errorf("line %d: %w", number, err)
		}
	}
	return scopes.trace, lines.Err()
}

func (s *scopes) readLine(line []byte, files map[string]string) error {
	// Keys come in sorted order, and an unescaped quote cannot occur inside the arguments.
	at := bytes.LastIndex(line, []byte(`"cmd":"`))
	if at < 0 {
		return errors.New("not a trace record")
	}
	tail := line[at:]
	quotedFile := between(tail, `"file":`, `,"frame":`)
	file, known := files[string(quotedFile)]
	if !known {
		if err := json.Unmarshal(quotedFile, &file); err != nil {
			return fmt.Errorf("no file name: %w", err)
		}
		files[string(quotedFile)] = file
	}
	frame := graph.Frame{File: file, Line: number(tail, `"line":`), Command: strings.ToLower(string(between(tail, `"cmd":"`, `"`)))}
	switch frame.Command {
	case "else", "elseif":
		return nil // older versions trace these one level too shallow
	case "function", "macro":
		s.define(string(between(line, `["`, `"`)), frame)
	}
	scope := s.enter(frame, number(tail, `"frame":`), number(tail, `"global_frame":`))
	if s.recorded == scope && len(scope.stack) > len(s.trace.Calls[len(s.trace.Calls)-1].Stack) && !bytes.Contains(tail, []byte(`"defer":`)) {
		// The last call has a body, so it was a function with a command's name.
		s.trace.Calls = s.trace.Calls[:len(s.trace.Calls)-1]
	}
	s.recorded = nil
	if scope.scratch || !mayMatter(frame.Command, line) {
		return nil
	}
	var record struct{ Args []string }
	if err := json.Unmarshal(line, &record); err != nil {
		return err
	}
	if matters(frame.Command, record.Args) {
		stack := slices.Clone(scope.stack)
		slices.Reverse(stack)
		for i := len(stack) - 2; i >= 0; i-- {
			// Code from cmake_language(EVAL) is in no file.
			if strings.HasSuffix(stack[i].File, ":EVAL") {
				stack[i].File, stack[i].Line = stack[i+1].File, stack[i+1].Line
			}
		}
		s.trace.Calls = append(s.trace.Calls, Call{Args: record.Args, Stack: stack, Dir: scope.dir})
		s.recorded = scope
	}
	return nil
}

func between(text []byte, before, after string) []byte {
	_, rest, _ := bytes.Cut(text, []byte(before))
	value, _, _ := bytes.Cut(rest, []byte(after))
	return value
}

func number(text []byte, key string) int {
	value, _ := strconv.Atoi(string(bytes.TrimRight(between(text, key, ","), "}\r")))
	return value
}

var textRecord = regexp.MustCompile(`^(/.*?)\((\d+)\):  (\w+)\((.*)$`)

// ReadText reads the trace of CMake 3.16.
func ReadText(r io.Reader) (*Trace, error) {
	lines := bufio.NewScanner(r)
	lines.Buffer(make([]byte, 1<<20), maxLine)
	scopes := &scopes{trace: &Trace{Rough: true}}
	for lines.Scan() {
		m := textRecord.FindStringSubmatch(lines.Text())
		if m == nil {
			continue
		}
		line, _ := strconv.Atoi(m[2])
		frame := graph.Frame{File: m[1], Line: line, Command: strings.ToLower(m[3])}
		// With no depths, only a CMakeLists.txt tells which directory is being configured.
		if len(scopes.open) == 0 || filepath.Base(frame.File) == "CMakeLists.txt" {
			scopes.enter(frame, 1, 0)
		}
		if strings.Contains(frame.File, "/CMakeFiles/CMakeTmp/") || !mayMatter(frame.Command, []byte(m[4])) {
			continue
		}
		if args := strings.Fields(strings.TrimSuffix(m[4], ")")); matters(frame.Command, args) {
			scopes.trace.Calls = append(scopes.trace.Calls, Call{Args: args, Stack: graph.Stack{frame}, Dir: scopes.top().dir})
		}
	}
	return scopes.trace, lines.Err()
}
