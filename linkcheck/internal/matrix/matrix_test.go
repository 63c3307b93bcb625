package matrix

import (
	"fmt"
	"strings"
	"testing"

	"linkgraph/graph/build"
	"linkgraph/linkcheck/finding"
	"linkgraph/linkcheck/internal/lists"
)

// rows reads "A=ON B=OFF; A=OFF".
func rows(text string) (all []Row) {
	for part := range strings.SplitSeq(text, ";") {
		var row Row
		for word := range strings.FieldsSeq(part) {
			name, value, _ := strings.Cut(word, "=")
			row = append(row, Setting{name, value})
		}
		all = append(all, row)
	}
	return all
}

func expect[T any](t *testing.T, got T, want string) {
	t.Helper()
	if fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func TestLeast(t *testing.T) {
	for _, c := range []struct{ broken, sound, want string }{
		{"A=ON B=ON; A=ON B=OFF", "A=OFF B=ON; A=OFF B=OFF", "A=ON"},
		{"A=ON B=OFF", "A=ON B=ON; A=OFF B=OFF", "A=ON B=OFF"},
		{"A=ON B=ON; A=ON B=OFF; A=OFF B=ON", "A=OFF B=OFF", "A=ON; B=ON"},
		{"A=ON C=ON; A=ON", "", "A=ON"},
		{"A=ON OWN=ON", "A=OFF OWN=ON", "A=ON"},
		// Nothing shows that the flip which reveals C is not needed.
		{"A=ON C=ON", "A=ON", "A=ON C=ON"},
	} {
		expect(t, strings.Join(lists.Distinct(Least(&build.Plan{Cache: map[string]string{"OWN": "1"}}, rows(c.broken), rows(c.sound)), Row.String), "; "), c.want)
	}
}

func TestCondition(t *testing.T) {
	expect(t, Condition(rows("A=ON B=off; T=Debug"), false), `(A AND NOT B) OR T STREQUAL "Debug"`)
	expect(t, Condition(rows("A=ON B=off; T=Debug"), true), `(NOT A OR B) AND NOT T STREQUAL "Debug"`)
	expect(t, Condition(rows(`T="${x}`), false), `T STREQUAL "\"\${x}"`)
	expect(t, Condition(rows("--preset=ci A=ON"), false), "")
}

func TestCombine(t *testing.T) {
	var got []string
	err := Combine(rows("A=ON; B=ON; C=ON; A=ON D=ON"), 3, func(a, b int) bool { return a+b == 1 || a+b == 3 && a*b == 2 }, func(row Row, connected bool) {
		got = append(got, fmt.Sprint(strings.ReplaceAll(row.String(), "=ON", ""), ":", connected))
	})
	expect(t, err, "<nil>")
	expect(t, strings.Join(got, ", "), "A B:true, A C:false, B C:true, B A D:false, C A D:false, A B C:true, B C A D:false")
}

// What an option adds to a fault of the tree's own is a cause of its own.
func TestCauses(t *testing.T) {
	var causes Causes
	for i, symbols := range [][]string{{"f"}, {"f", "g"}, {"g"}} {
		causes.Add(rows("; A=ON; B=ON")[i], finding.Finding{Rule: "undefined-symbol", Symbols: symbols})
	}
	expect(t, len(causes.List), "2")
	expect(t, causes.List[0].Rows, "[this tree A=ON]")
	expect(t, causes.List[1].Rows, "[A=ON B=ON]")
	expect(t, causes.List[1].OwnSymbols(), "[g]")
}

func TestRefusal(t *testing.T) {
	reason, at := Refusal(`CMake Error at /usr/share/cmake/Modules/FindPackageHandleStandardArgs.cmake:230 (message):
  Could NOT find Foo
  (missing: FOO_LIBRARY)
Call Stack (most recent call first):
  cmake/FindFoo.cmake:6 (find_package_handle_standard_args)
  my dir/CMakeLists.txt:12 (find_package)

CMake Error: another`)
	expect(t, reason, "Could NOT find Foo (missing: FOO_LIBRARY)")
	expect(t, at, "&{my dir/CMakeLists.txt 12 1}")
	reason, at = Refusal("CMake Error: CMAKE_C_COMPILER not set")
	expect(t, reason, "CMAKE_C_COMPILER not set")
	expect(t, at, "<nil>")
}
