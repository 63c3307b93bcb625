package build

import (
	"cmp"
	"strconv"
	"strings"
)

// IsTrue reads a value as CMake's if() reads a constant.
func IsTrue(value string) bool {
	switch strings.ToUpper(value) {
	case "", "0", "FALSE", "OFF", "N", "NO", "IGNORE", "NOTFOUND":
		return false
	}
	return !strings.HasSuffix(value, "-NOTFOUND")
}

// CompareVersions orders dotted versions, reading a missing part as 0.
func CompareVersions(a, b string) int {
	for a != "" || b != "" {
		var left, right string
		left, a, _ = strings.Cut(a, ".")
		right, b, _ = strings.Cut(b, ".")
		if order := cmp.Compare(leadingNumber(left), leadingNumber(right)); order != 0 {
			return order
		}
	}
	return 0
}

func leadingNumber(text string) int {
	number, _ := strconv.Atoi(text[:len(text)-len(strings.TrimLeft(text, "0123456789"))])
	return number
}

// CMakeAtLeast reports whether the tree's CMake has this version or a later one.
func (p *Plan) CMakeAtLeast(version string) bool {
	return CompareVersions(p.CMakeVersion, version) >= 0
}
