package consumer

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"linkgraph/linkcheck/internal/linker"
	"linkgraph/linkcheck/internal/memo"
)

var (
	// CMake 3.23 changed the first form to the second.
	unknownTarget = memo.Regexp(`(?:links to target "([^" ]+)"|(?:contains|links to): (\S+)) but the target was not found`)
	errorPlace    = memo.Regexp(`(?m)^(?:CMake Error at |  )(/.+):(\d+) \(\w+\):?$`)
)

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// learnUnknown reports whether CMake names a missing target that it did not before.
func (u *packageUse) learnUnknown(output string) bool {
	known := len(u.unknown)
	for _, m := range unknownTarget().FindAllStringSubmatch(oneLine(output), -1) {
		if name := cmp.Or(m[1], m[2]); !slices.Contains(u.unknown, name) {
			u.unknown = append(u.unknown, name)
		}
	}
	return len(u.unknown) > known
}

// refusal reads CMake's first error, and finds the innermost line of the package in its call stack.
func (u *packageUse) refusal(output string) Failure {
	first, _, _ := strings.Cut(u.Stage.Cut(output), "\nCMake ")
	_, message, _ := strings.Cut(first, ":\n")
	message, _, _ = strings.Cut(cmp.Or(message, first), "Call Stack (most recent call first):")
	f := Failure{Step: Refused, Problem: linker.Problem{Detail: oneLine(message)}}
	for _, m := range errorPlace().FindAllStringSubmatch(first, -1) {
		if f.At = u.At(m[1]); f.At != nil && strings.HasPrefix(m[1], u.Prefix) && (u.Predicted || !strings.Contains(m[1], "/Modules/")) {
			f.Line, _ = strconv.Atoi(m[2])
			return f
		}
	}
	f.At = nil
	return f
}
