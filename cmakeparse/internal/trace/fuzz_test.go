package trace

import (
	"fmt"
	"strings"
	"testing"
)

func FuzzTrace(f *testing.F) {
	var asJSON, asText string
	for i, call := range []string{
		"add_library a STATIC a.c", "add_library i SHARED IMPORTED GLOBAL", "add_library n::a ALIAS a", "function f", "f x",
		"target_link_libraries a PRIVATE debug i $<TARGET_PROPERTY:TYPE>", "link_libraries -lm",
		"set_target_properties i PROPERTIES IMPORTED_LOCATION /i.so", "set_property TARGET a APPEND PROPERTY LINK_LIBRARIES i",
	} {
		command, args, _ := strings.Cut(call, " ")
		asJSON += fmt.Sprintf(`{"args":["%s"],"cmd":%q,"file":"/p/CMakeLists.txt","frame":%d,"global_frame":%[3]d,"line":%d}`+"\n",
			strings.ReplaceAll(args, " ", `","`), command, 1+i/5%2, i+1)
		asText += fmt.Sprintf("/p/CMakeLists.txt(%d):  %s(%s )\n", i+1, command, args)
	}
	f.Add(asJSON, false)
	f.Add(asText, true)
	f.Fuzz(func(t *testing.T, text string, rough bool) {
		read := ReadJSON
		if rough {
			read = ReadText
		}
		trace, err := read(strings.NewReader(text))
		if err != nil {
			return
		}
		for i, dir := range trace.Dirs {
			if dir.Parent >= i {
				t.Fatalf("directory %d comes before its parent: %+v", i, dir)
			}
		}
		for _, call := range trace.Calls {
			if len(call.Stack) == 0 || call.Dir < 0 || call.Dir >= len(trace.Dirs) {
				t.Fatalf("call %+v, with %d directories", call, len(trace.Dirs))
			}
		}
		trace.Graph(Settings{Config: "Debug"})
	})
}
