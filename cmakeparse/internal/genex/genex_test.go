package genex

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"linkgraph/graph/build"
)

var testContext = &Context{
	Config: "Release", Platform: "Linux", LinkLanguage: "CXX",
	Compilers:    map[string]Compiler{"CXX": {ID: "GNU", Version: "12.2.0"}},
	TargetExists: func(name string) bool { return name == "ns::t" },
	Property: func(target, name string) string {
		return map[string]string{
			"ns::t LIBS": "a;$<1:b>", "ns::t LOCATION": "/x/libt.so", " TYPE": "EXECUTABLE", "ns::t LOOP": "$<TARGET_PROPERTY:ns::t,LOOP>",
		}[target+" "+name]
	},
}

func spell(result Result) string {
	var words []string
	for _, item := range result.Items {
		if item.LinkOnly {
			item.Text += "(link)"
		}
		if item.Objects {
			item.Text += "(objects)"
		}
		words = append(words, item.Text)
	}
	if result.Guessed {
		words = append(words, "?")
	}
	if result.AsksConsumer {
		words = append(words, "^")
	}
	return strings.Join(words, " ")
}

func TestEvaluate(t *testing.T) {
	for _, c := range [][2]string{
		{"a::b,c>$d", "a::b,c>$d"},
		{"$<1:-Wl,a,b>", "-Wl,a,b"},
		{"$<$<CONFIG:debug,release>:a;b>", "a b"},
		{"lib$<$<CONFIG:Debug>:d>_$<LOWER_CASE:$<CONFIG>>", "lib_release"},
		{"$<LINK_ONLY:$<BUILD_INTERFACE:ns::t;m>>", "ns::t(link) m(link)"},
		{"$<LINK_ONLY:$<0:a>>", ""},
		{"$<INSTALL_INTERFACE:a>$<COMPILE_ONLY:b>", ""},
		{"$<TARGET_OBJECTS:o>", "o(objects)"},
		{"$<TARGET_FILE:ns::t>", "/x/libt.so"},
		{"$<LINK_GROUP:RESCAN,a,$<LINK_LIBRARY:WHOLE_ARCHIVE,b>>", "a b"},
		{"$<IF:$<BOOL:x-NOTFOUND>,a,b>", "b"},
		{"$<$<AND:$<PLATFORM_ID:Linux>,$<NOT:$<CXX_COMPILER_ID:Clang>>>:a>", "a"},
		{"$<$<OR:0,$<VERSION_LESS:$<CXX_COMPILER_VERSION>,9.1>>:stdc++fs>", ""},
		{"$<$<IN_LIST:b,a;b>:x$<COMMA>y>", "x,y"},
		{"$<TARGET_NAME_IF_EXISTS:ns::t>;$<TARGET_NAME_IF_EXISTS:no>", "ns::t"},
		{"$<TARGET_PROPERTY:ns::t,LIBS>", "a b"},
		{"$<REMOVE_DUPLICATES:a;b;a>;$<JOIN:c;d,+>", "a b c+d"},
		{"$<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:a>", "a ^"},
		{"$<$<LINK_LANG_AND_ID:CXX,Clang,GNU>:a>", "a ^"},
		{"$<$<NEW_TEST:x>:a>", "a ?"},
		{"$<NEW_VALUE:x>", "?"},
		{"$<1:a", "?"},
		{"$<TARGET_PROPERTY:ns::t,LOOP>", "?"},
		{strings.Repeat("$<1:", 200) + strings.Repeat(">", 200), "?"},
	} {
		if got := spell(Evaluate(c[0], testContext)); got != c[1] {
			t.Errorf("%s: got %q, want %q", c[0], got, c[1])
		}
	}
}

func TestSplit(t *testing.T) {
	got := Split([]string{"a;;b", "", "$<$<X>:c", "d;e>", "f>"})
	if want := []string{"a", "b", "$<$<X>:c;d;e>", "f>"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestCompareVersions(t *testing.T) {
	if build.CompareVersions("3.9", "3.17") >= 0 || build.CompareVersions("4.0.0-rc1", "4") != 0 || build.CompareVersions("3.17.1", "3.17") <= 0 {
		t.Error("wrong order")
	}
}

func randomCondition(random *rand.Rand, depth int) (string, bool) {
	if depth == 0 {
		value := random.IntN(2) == 1
		return truth(value), value
	}
	a, x := randomCondition(random, random.IntN(depth))
	b, y := randomCondition(random, depth-1)
	kind := random.IntN(5)
	texts := []string{"AND:" + a + "," + b, "OR:" + a + "," + b, "NOT:" + b, "STREQUAL:" + a + "," + b, "IF:" + a + "," + b + ",1"}
	return "$<" + texts[kind] + ">", []bool{x && y, x || y, !y, x == y, !x || y}[kind]
}

func TestRandomConditions(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		text, want := randomCondition(random, 4)
		if got := spell(Evaluate("$<IF:"+text+",1,0>", testContext)); got != truth(want) {
			t.Fatalf("%s: got %q, want %v", text, got, want)
		}
	}
}

func TestMarksNeverLeak(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	pieces := []string{"$<LINK_ONLY:", "$<TARGET_OBJECTS:", "$<IF:", "$<TARGET_PROPERTY:", "$<JOIN:", "$<", ">", ">", ">", ",", ":", ";", "a", "1"}
	for range 5000 {
		var text string
		for range random.IntN(9) {
			text += pieces[random.IntN(len(pieces))]
		}
		for _, item := range Evaluate(text, testContext).Items {
			if strings.ContainsAny(item.Text, unknown+linkOnlyMark+objectsMark) {
				t.Fatalf("%s: got %q", text, item.Text)
			}
		}
	}
}
