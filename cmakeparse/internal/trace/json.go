package trace

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"linkgraph/graph"
)

// ReadJSON reads a trace in the json-v1 format.
func ReadJSON(r io.Reader) (*Trace, error) {
	lines := scanLines(r)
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
		s.trace.Files = append(s.trace.Files, file)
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
	isCall, isDefinition := mayMatter(frame.Command, line), mayDefine(frame.Command, line)
	if scope.scratch || !isCall && !isDefinition {
		return nil
	}
	var record struct{ Args []string }
	if err := json.Unmarshal(line, &record); err != nil {
		return err
	}
	if isDefinition {
		s.trace.define(record.Args, scope.callStack())
	}
	if isCall && matters(frame.Command, record.Args) {
		s.trace.Calls = append(s.trace.Calls, Call{Args: record.Args, Stack: scope.callStack(), Dir: scope.dir})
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
