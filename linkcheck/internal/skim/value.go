package skim

import (
	"fmt"
	"hash/fnv"
	"slices"
	"strings"

	"linkgraph/graph/build"
	"linkgraph/linkcheck/internal/ternary"
)

type truth = ternary.Truth

const no, maybe, yes = ternary.No, ternary.Maybe, ternary.Yes

// item is a member of a CMake list, which may only perhaps be there.
type item struct {
	text string
	is   truth
}

// value is a list. It is nil for a variable that is not defined, and is never changed in place.
type value []item

// unknownMark starts a stretch of text that only running CMake would give.
const unknownMark = "\x1a"

// unknown stands for the result of something. It is the same wherever that had the same inputs.
func unknown(inputs ...string) value {
	hash := fnv.New32a()
	_, _ = hash.Write([]byte(strings.Join(inputs, "\x00")))
	return value{{fmt.Sprintf("%s%08x", unknownMark, hash.Sum32()), yes}}
}

// IsUnknown reports whether only running CMake would give some of a text.
func IsUnknown(text string) bool { return strings.Contains(text, unknownMark) }

func list(texts ...string) value {
	v := value{}
	for _, text := range texts {
		for part := range strings.SplitSeq(text, ";") {
			if part != "" {
				v = append(v, item{part, yes})
			}
		}
	}
	return v
}

func (v value) texts() []string {
	texts := make([]string, len(v))
	for i := range v {
		texts[i] = v[i].text
	}
	return texts
}

func (v value) String() string { return strings.Join(v.texts(), ";") }

func (v value) sure() bool {
	return !slices.ContainsFunc(v, func(i item) bool { return i.is != yes })
}

func (v value) known() bool {
	return !slices.ContainsFunc(v, func(i item) bool { return i.is != yes || IsUnknown(i.text) })
}

// holds reads the value as if() does.
func (v value) holds() truth {
	switch {
	case v.known():
		return ternary.Of(build.IsTrue(v.String()))
	case slices.ContainsFunc(v, func(i item) bool { return build.IsTrue(i.text) }):
		return maybe
	}
	return no
}

func (v value) members() map[string]truth {
	members := make(map[string]truth, len(v))
	for _, i := range v {
		members[i.text] = max(members[i.text], i.is)
	}
	return members
}

// either is the value after one of two branches has run.
func either(a, b value) value {
	if slices.Equal(a, b) && (a == nil) == (b == nil) {
		return a
	}
	inA, inB, merged := a.members(), b.members(), value{}
	for _, i := range a {
		merged = append(merged, item{i.text, min(i.is, max(inB[i.text], maybe))})
	}
	for _, i := range b {
		if inA[i.text] == no {
			merged = append(merged, item{i.text, maybe})
		}
	}
	return merged
}

// arguments are those of one command. An unquoted list gives one for each item.
type arguments []value

// word returns "" past the end.
func (a arguments) word(i int) string {
	if i < 0 || i >= len(a) {
		return ""
	}
	return a[i].String()
}

func (a arguments) index(word string) int {
	return slices.IndexFunc(a, func(v value) bool { return len(v) == 1 && v[0].text == word })
}

func (a arguments) from(i int) arguments { return a[min(i, len(a)):] }

// upTo returns the arguments before a keyword, or all.
func (a arguments) upTo(word string) arguments {
	if at := a.index(word); at >= 0 {
		return a[:at]
	}
	return a
}

func (a arguments) flat() value { return append(value{}, slices.Concat(a...)...) }
