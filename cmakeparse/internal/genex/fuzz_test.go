package genex

import (
	"strings"
	"testing"
)

func FuzzEvaluate(f *testing.F) {
	f.Add("a;$<$<AND:$<CONFIG:Release>,$<NOT:$<BOOL:x>>>:$<LINK_ONLY:b;c>>;$<TARGET_PROPERTY:ns::t,LOOP>")
	f.Add("$<IF:$<VERSION_LESS:$<CXX_COMPILER_VERSION>,1.2>,$<JOIN:a;b,$<COMMA>>,$<GENEX_EVAL:$<TARGET_OBJECTS:t>>>")
	f.Add("$<LINK_GROUP:R,a,b>$<LINK_LANG_AND_ID:CXX,GNU>$<REMOVE_DUPLICATES:a;a>$<TARGET_GENEX_EVAL:t,$<TARGET_PROPERTY:TYPE>>")
	f.Fuzz(func(t *testing.T, text string) {
		for _, item := range Evaluate(text, testContext).Items {
			if item.Text == "" || strings.ContainsAny(item.Text, ";"+unknown+linkOnlyMark+objectsMark) {
				t.Fatalf("item %+v", item)
			}
		}
		if got := strings.Join(Split([]string{text}), ""); strings.ReplaceAll(got, ";", "") != strings.ReplaceAll(text, ";", "") {
			t.Fatalf("splitting leaves %q", got)
		}
	})
}

func TestExpressionsWithoutEnd(t *testing.T) {
	nest := func(open string, depth int) string {
		return strings.Repeat(open, depth) + "x" + strings.Repeat(">", depth)
	}
	for _, text := range []string{nest("$<", 1_000_000), nest("$<JOIN:a;b;c;d,", 90), "$<TARGET_PROPERTY:ns::t,LOOP>"} {
		if !Evaluate(text, testContext).Guessed {
			t.Errorf("%.30s is not a guess", text)
		}
	}
}
